//! Strong references that the collector would not see.

use uobject::prelude::*;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[uclass]
struct Item {
    #[uproperty]
    next: ObjectPtr<Item>,
}

#[ustruct]
struct Slot {
    #[uproperty]
    item: ObjectPtr<Item>,
}

#[uenum]
enum Tree {
    Branch(Vec<Tree>),
    Leaf(Slot),
}

#[ustruct]
struct Forest {
    #[uproperty]
    trees: Vec<Tree>,
}

type Alias = ObjectPtr<Item>;
type Shared = Arc<Mutex<Vec<Alias>>>;

#[uclass]
struct Owner {
    direct: ObjectPtr<Item>,
    aliased: Alias,
    in_containers: Vec<Option<Alias>>,
    beside_a_foreign_type: HashMap<Instant, Alias>,
    behind_a_lock: Shared,
    in_a_struct: Slot,
    deeply_nested: Forest,
    in_a_payload: InstancedStruct<Slot>,
    in_a_class: Item,

    // None of these keeps anything alive by itself.
    weak: WeakObjectPtr<Item>,
    soft: Vec<SoftObjectPtr<Item>>,
    class: SubclassOf<Item>,
    pinned: Option<StrongObjectPtr<Item>>,
    marker: std::marker::PhantomData<ObjectPtr<Item>>,
    callback: Option<fn(ObjectPtr<Item>)>,
}

type MaybeShared = Option<Arc<Mutex<Alias>>>;
type Locks = Vec<Mutex<Alias>>;
type LockedValues = HashMap<u8, Mutex<Alias>>;
type LocksByObject = HashMap<Alias, Mutex<u8>>;
type Counters = HashMap<u8, Arc<Mutex<u8>>>;

#[uclass]
struct Locksmith {
    maybe_shared: MaybeShared,
    locks: Locks,
    locked_values: LockedValues,
    locks_by_object: LocksByObject,

    counters: Counters,
}

fn main() {}
