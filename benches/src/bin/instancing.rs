//! What an instanced object costs beside an instanced struct. There is no peer and no target.

use uobject::prelude::*;
use uobject_benches::{Case, time};

const COUNT: usize = 100_000;

#[uclass(default_to_instanced)]
struct RuleObject {
    #[uproperty]
    limit: u32,
    #[uproperty]
    weight: f32,
    #[uproperty]
    target: ObjectPtr<Object>,
}

#[ustruct]
struct RuleStruct {
    #[uproperty]
    limit: u32,
    #[uproperty]
    weight: f32,
    #[uproperty]
    target: ObjectPtr<Object>,
}

#[uclass]
struct Owner {
    #[uproperty]
    objects: Vec<ObjectPtr<RuleObject>>,
    #[uproperty]
    structs: Vec<InstancedStruct<RuleStruct>>,
}

type Fill = fn(&mut Heap, ObjectPtr<Owner>, u32);

fn add_object(heap: &mut Heap, owner: ObjectPtr<Owner>, limit: u32) {
    let rule = heap.add_in(owner, RuleObject { limit, ..RuleObject::default() });
    heap[owner].objects.push(rule);
}

fn add_struct(heap: &mut Heap, owner: ObjectPtr<Owner>, limit: u32) {
    heap[owner].structs.push(InstancedStruct::new(RuleStruct { limit, ..RuleStruct::default() }));
}

/// An owner with its rules, and the time that each took to add.
fn filled(fill: Fill) -> (Heap, ObjectPtr<Owner>, f64) {
    let mut heap = Heap::new();
    let owner = heap.add(Owner::default());
    heap.add_to_root(owner);
    let (ns, ()) = time(COUNT, || (0..COUNT as u32).for_each(|n| fill(&mut heap, owner, n)));
    (heap, owner, ns)
}

/// Times `work`, which returns an owner that must have all the rules.
fn compare(title: &str, work: fn(&mut Heap, ObjectPtr<Owner>) -> ObjectPtr<Owner>) {
    let measure = move |fill: Fill| {
        let (mut heap, owner, _) = filled(fill);
        let (ns, result) = time(COUNT, || work(&mut heap, owner));
        assert_eq!(heap[result].objects.len() + heap[result].structs.len(), COUNT);
        ns
    };
    Case::new(title)
        .contender("instanced object", move || measure(add_object))
        .contender("instanced struct", move || measure(add_struct))
        .run();
}

fn allocate() {
    Case::new("Add a rule to its owner")
        .contender("instanced object", || filled(add_object).2)
        .contender("instanced struct", || filled(add_struct).2)
        .run();
}

fn copy() {
    compare("Duplicate the owner", |heap, owner| heap.duplicate(owner, heap.transient()).unwrap());
}

fn collect() {
    compare("Collect with the owner alive", |heap, owner| {
        assert_eq!(heap.collect().freed, 0);
        owner
    });
}

fn save() {
    compare("Save the owner in binary", |heap, owner| {
        assert!(heap.save(owner, Format::Binary).unwrap().len() > COUNT);
        owner
    });
}

fn main() {
    uobject_benches::main(&[
        ("allocate", allocate),
        ("copy", copy),
        ("collect", collect),
        ("save", save),
    ]);
}
