//! Reading and copying by reflection, beside bevy_reflect and facet.

use std::hint::black_box;

use bevy_reflect::{FromReflect, GetPath, ParsedPath, PartialReflect, structs::Struct};
use facet::{Facet, Peek};
use facet_path::{Path, PathStep};
use uobject::{Heap, ObjectPtr, PropertyPath, uclass, ustruct};
use uobject_benches::{Case, Target, time};

#[ustruct]
#[derive(bevy_reflect::Reflect, Facet, PartialEq)]
struct Leaf {
    #[uproperty]
    c: u32,
    #[uproperty]
    weight: f32,
}

#[ustruct]
#[derive(bevy_reflect::Reflect, Facet, PartialEq)]
struct Branch {
    #[uproperty]
    depth: u32,
    #[uproperty]
    b: Vec<Leaf>,
}

/// One declaration serves all three libraries, so they work on the same layout.
#[uclass]
#[derive(bevy_reflect::Reflect, Facet, Clone, PartialEq)]
struct Subject {
    #[uproperty]
    id: u64,
    #[uproperty]
    name: String,
    #[uproperty]
    health: f32,
    #[uproperty]
    alive: bool,
    #[uproperty]
    level: u32,
    #[uproperty]
    max_stack: u32,
    #[uproperty]
    speed: f64,
    #[uproperty]
    tags: Vec<u32>,
    #[uproperty]
    team: u8,
    #[uproperty]
    a: Branch,
}

const WANTED: u32 = 7;

fn subject() -> (Heap, ObjectPtr<Subject>, Subject) {
    let leaves = (4..10).map(|c| Leaf { c, weight: 0.5 }).collect();
    let value = Subject {
        id: 1,
        name: "a short name".into(),
        max_stack: WANTED,
        tags: vec![1, 2, 3, 4],
        a: Branch { depth: 1, b: leaves },
        ..Subject::default()
    };
    let mut heap = Heap::new();
    let object = heap.add(value.clone());
    (heap, object, value)
}

/// Times many runs of `read`, which must give [`WANTED`].
fn reads(times: usize, read: impl Fn() -> u32) -> impl FnMut() -> f64 {
    move || {
        let (ns, sum) = time(times, || (0..times).map(|_| read() as usize).sum::<usize>());
        assert_eq!(sum, times * WANTED as usize);
        ns
    }
}

fn field() {
    let (heap, object, value) = subject();
    let name = || black_box("max_stack");
    let ours = || *black_box(&heap).property(black_box(object), name()).unwrap();
    let bevy = || {
        let fields = black_box(&value as &dyn Struct);
        *fields.field(name()).unwrap().try_downcast_ref().unwrap()
    };
    let facet = || {
        let fields = black_box(Peek::new(&value)).into_struct().unwrap();
        *fields.field_by_name(name()).unwrap().get().unwrap()
    };
    Case::new("Read the sixth of ten fields by name")
        .contender("uobject", reads(2_000_000, ours))
        .contender("bevy_reflect", reads(2_000_000, bevy))
        .contender("facet", reads(2_000_000, facet))
        .target("uobject", Target::Faster(1.0), &["bevy_reflect", "facet"])
        .run();
}

fn path() {
    let (heap, object, value) = subject();
    let text = || black_box("a.b[3].c");
    let ours = || *black_box(&heap).property(black_box(object), text()).unwrap();
    let bevy = || *black_box(&value).path(text()).unwrap();
    Case::new("Read `a.b[3].c` from a string")
        .contender("uobject", reads(500_000, ours))
        .contender("bevy_reflect", reads(500_000, bevy))
        .target("uobject", Target::Faster(3.0), &["bevy_reflect"])
        .run();
}

fn parsed_path() {
    let (heap, object, value) = subject();
    let our_path = PropertyPath::parse("a.b[3].c").unwrap();
    let bevy_path = ParsedPath::parse("a.b[3].c").unwrap();
    let mut facet_path = Path::new(Subject::SHAPE);
    for step in [PathStep::Field(9), PathStep::Field(1), PathStep::Index(3), PathStep::Field(0)] {
        facet_path.push(step);
    }
    let ours = || *black_box(&heap).property(black_box(object), black_box(&our_path)).unwrap();
    let bevy = || *black_box(&value).path(black_box(&bevy_path)).unwrap();
    let facet =
        || *black_box(Peek::new(&value)).at_path(black_box(&facet_path)).unwrap().get().unwrap();
    Case::new("Read `a.b[3].c`, parsed beforehand")
        .contender("uobject", reads(1_000_000, ours))
        .contender("bevy_reflect", reads(1_000_000, bevy))
        .contender("facet", reads(1_000_000, facet))
        .target("uobject", Target::Faster(5.0), &["bevy_reflect", "facet"])
        .run();
}

fn copy() {
    let (heap, object, value) = subject();
    let ours = || black_box(&heap).object(black_box(object)).unwrap().to_value();
    let bevy = || black_box(&value as &dyn PartialReflect).reflect_clone().unwrap();
    assert!(ours().downcast_ref() == Some(&value));
    assert!(Subject::from_reflect(bevy().as_partial_reflect()).as_ref() == Some(&value));
    let check = |copy: Option<&Subject>| black_box(copy.unwrap()).a.b[3].c;
    Case::new("Copy the object deeply by reflection")
        .contender("uobject", reads(200_000, || check(ours().downcast_ref())))
        .contender("Clone", reads(200_000, || check(Some(&black_box(&value).clone()))))
        .contender("bevy_reflect", reads(200_000, || check(bevy().downcast_ref())))
        .target("uobject", Target::Within(2.0), &["Clone"])
        .run();
}

fn main() {
    uobject_benches::main(&[
        ("field", field),
        ("path", path),
        ("parsed-path", parsed_path),
        ("copy", copy),
    ]);
}
