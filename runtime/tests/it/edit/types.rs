//! The types that the edit tests share.

use std::collections::{BTreeMap, HashMap, HashSet};

use uobject::edit::ChangeCause;
use uobject::prelude::*;

#[uclass(abstract, edit_inline_new, default_to_instanced, module = "Edit")]
pub struct EdRule {
    #[uproperty(edit_anywhere)]
    pub label: Name,
}

#[uclass(extends = EdRule, module = "Edit")]
pub struct EdLimit {
    #[uproperty(edit_anywhere, default = 1, meta(clamp_min = 1, clamp_max = 99))]
    pub amount: i32,
    #[uproperty(edit_anywhere)]
    pub next: ObjectPtr<EdRule>,
}

#[uclass(extends = EdRule, module = "Edit")]
pub struct EdLevel {
    #[uproperty(edit_anywhere, meta(clamp_max = 60))]
    pub amount: i32,
    #[uproperty(edit_anywhere)]
    pub next: ObjectPtr<EdRule>,
    #[uproperty(edit_anywhere)]
    pub item: WeakObjectPtr<EdItem>,
}

#[uclass(extends = EdRule, not_edit_inline_new, module = "Edit")]
pub struct EdNative {}

#[uclass(extends = EdRule, hide_dropdown, module = "Edit")]
pub struct EdSecret {}

#[ustruct(module = "Edit")]
pub struct EdEffect {
    #[uproperty(edit_anywhere)]
    pub delay: f32,
}

#[ustruct(extends = EdEffect, module = "Edit")]
pub struct EdHeal {
    #[uproperty(edit_anywhere)]
    pub power: i32,
    #[uproperty(edit_anywhere)]
    pub over_time: bool,
    #[uproperty(edit_anywhere, meta(edit_condition = "over_time"))]
    pub seconds: f32,
}

#[ustruct(extends = EdEffect, module = "Edit")]
pub struct EdHurt {
    #[uproperty(edit_anywhere)]
    pub power: i32,
    #[uproperty(edit_anywhere, default = 7)]
    pub seconds: i32,
}

#[ustruct(module = "Edit")]
#[derive(Debug, PartialEq)]
pub struct EdStats {
    #[uproperty(edit_anywhere, default = 10, meta(clamp_max = 50))]
    pub attack: i32,
    #[uproperty(edit_anywhere)]
    pub defence: i32,
    #[uproperty(visible_anywhere)]
    pub rating: i32,
    #[uproperty(non_transactional)]
    pub views: i32,
}

#[uclass(module = "Edit")]
pub struct EdItem {
    #[uproperty(edit_anywhere, default = 5)]
    pub price: i32,
    #[uproperty(edit_anywhere)]
    pub title: String,
    #[uproperty(edit_anywhere)]
    pub stats: EdStats,
    #[uproperty(edit_anywhere)]
    pub numbers: Vec<i32>,
    #[uproperty(edit_anywhere)]
    pub levels: Vec<EdStats>,
    #[uproperty(edit_anywhere, meta(title_property = label))]
    pub rules: Vec<ObjectPtr<EdRule>>,
    #[uproperty(edit_anywhere, meta(exclude_base_struct))]
    pub effects: Vec<InstancedStruct<EdEffect>>,
    #[uproperty(edit_anywhere)]
    pub packed: InstancedStructContainer,
    #[uproperty(edit_anywhere)]
    pub prices: HashMap<Name, i32>,
    #[uproperty(edit_anywhere)]
    pub by_level: BTreeMap<u8, String>,
    #[uproperty(edit_anywhere)]
    pub tags: HashSet<String>,
    #[uproperty(edit_anywhere)]
    pub spare: Option<Vec<i32>>,
    #[uproperty(edit_anywhere)]
    pub friend: ObjectPtr<EdItem>,
    #[uproperty(edit_anywhere, non_transactional)]
    pub zoom: i32,
    pub heard: Vec<(String, ChangeCause)>,
}

#[uclass]
impl ObjectHooks for EdItem {
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        heap[this].heard.push((change.path().to_owned(), change.cause()));
    }
}

#[uclass(extends = EdItem, module = "Edit")]
pub struct EdWeapon {}

#[uclass(extends = EdItem, defaults(price = 900), module = "Edit")]
pub struct EdRelic {}

/// A heap with one rooted item.
pub fn item() -> (Heap, ObjectPtr<EdItem>) {
    let mut heap = Heap::new();
    let item = heap.add(EdItem::default());
    heap.add_to_root(item);
    (heap, item)
}

/// Appends a rule of the class `T`, as a designer would.
pub fn add_rule<T: UClass>(heap: &mut Heap, item: ObjectPtr<EdItem>) -> ObjectPtr<T> {
    let index = heap[item].rules.len();
    heap.edit(item, "rules", Edit::Add).unwrap();
    heap.edit(item, &format!("rules[{index}]"), Edit::SetClass(T::class())).unwrap();
    heap.cast(heap[item].rules[index]).unwrap()
}

/// Asserts that an edit failed with a message that has these words.
#[track_caller]
pub fn refused(result: uobject::Result<()>, words: &str) {
    let message = result.expect_err("the edit must be refused").to_string();
    assert!(message.contains(words), "{message}");
}
