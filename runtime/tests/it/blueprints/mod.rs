//! Classes made at run time, and their graphs.

mod components;
mod defaults;
mod faults;
mod features;
mod files;
mod latent;
mod library;
mod loaders;
mod model;
mod nodes;
mod objects;
mod scale;
mod specifiers;
mod vectors_and_tags;

use std::sync::atomic::{AtomicUsize, Ordering};

use model::*;
use uobject::Result;
use uobject::blueprint::{Blueprint, Graph, Node, Registered, TypeDef};
use uobject::prelude::*;

/// A package that no other test uses, since the registry is shared.
fn package() -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("/Game/Scripted{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// Registers types by way of their JSON, so that every test also checks the file format.
fn register(types: impl IntoIterator<Item = TypeDef>) -> Result<Registered> {
    let built = types.into_iter().fold(Blueprint::new(&package()), Blueprint::with);
    let read = Blueprint::from_json(built.to_json()?)?;
    assert_eq!(read, built);
    read.register()
}

#[track_caller]
fn class_of(definition: TypeDef) -> &'static Class {
    let registered = register([definition]).unwrap();
    assert!(registered.warnings().is_empty(), "{:#?}", registered.warnings());
    registered.classes().next().unwrap()
}

/// A subclass of [`Golem`].
fn golem() -> TypeDef {
    TypeDef::class("ScriptedGolem", "Golem")
}

struct Stage {
    heap: Heap,
    world: ObjectPtr<World>,
    golem: ObjectPtr<Golem>,
}

impl Stage {
    /// A world with one actor of this class.
    #[track_caller]
    fn with(definition: TypeDef) -> Self {
        Self::of(class_of(definition))
    }

    fn of(class: &'static Class) -> Self {
        let mut heap = Heap::new();
        let world = heap.add(World::default());
        heap.add_to_root(world);
        let golem = world.spawn_actor_of(&mut heap, SubclassOf::new(class).unwrap()).unwrap();
        Self { heap, world, golem }
    }

    /// What the graph `go` notes.
    #[track_caller]
    fn run(&mut self) -> Vec<String> {
        self.heap.call::<()>(self.golem, "go", ()).unwrap();
        self.notes()
    }

    fn notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.heap[self.golem].notes)
    }
}

/// A function `go`, which starts at the node `first`.
fn go() -> Graph {
    Graph::new("go").start("first")
}

fn note(text: &str) -> Node {
    Node::call("note").value("text", text)
}

trait Noting {
    /// Adds the node `id`, which notes the output `from` and then runs `then`.
    fn noting(self, id: &str, from: &str, then: Option<&str>) -> Self;
}

impl Noting for Graph {
    fn noting(self, id: &str, from: &str, then: Option<&str>) -> Self {
        let text = format!("{id}_text");
        let noted = then.into_iter().fold(Node::call("note").link("text", &text), Node::then);
        self.node(&text, Node::call("string.from").link("value", from)).node(id, noted)
    }
}

/// Checks that registering fails with one fault for each of `expected`, which holds those words.
#[track_caller]
fn assert_faults(definition: TypeDef, expected: &[&str]) {
    assert_listed(&register([definition]).unwrap_err(), expected);
}

#[track_caller]
fn assert_listed(error: &uobject::Error, expected: &[&str]) {
    for words in expected {
        assert!(
            error.faults().iter().any(|it| it.to_string().contains(words)),
            "no {words:?} in {error}"
        );
    }
    assert_eq!(error.faults().len(), expected.len(), "{error}");
}
