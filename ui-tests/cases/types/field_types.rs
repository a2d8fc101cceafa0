//! Types that cannot be properties.

use uobject::prelude::*;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Mutex;

struct Plain;

#[uclass]
struct Item;

#[ustruct]
#[derive(PartialEq, Eq)]
struct Unhashable;

#[ustruct]
struct Forgotten {
    #[uproperty]
    plain: Plain,
    #[uproperty]
    class_by_value: Vec<Item>,
    #[uproperty]
    pointer_to_struct: ObjectPtr<Unhashable>,
    #[uproperty]
    key_without_hash: HashSet<Unhashable>,
}

#[ustruct]
struct Unsuitable {
    #[uproperty]
    borrowed: &'static str,
    #[uproperty]
    raw: *const u8,
    #[uproperty]
    shared: Vec<Rc<i32>>,
    #[uproperty]
    locked: Mutex<i32>,
    #[uproperty]
    pinned: Option<StrongObjectPtr<Item>>,
    #[uproperty]
    by_text: HashSet<Text>,
    #[uproperty]
    by_instanced_struct: HashMap<InstancedStruct<Unhashable>, i32>,
    not_a_property: Rc<i32>,
}

fn main() {}
