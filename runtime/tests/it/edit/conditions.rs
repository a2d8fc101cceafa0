//! `edit_condition`.

use uobject::edit::Access;
use uobject::prelude::*;

use super::types::*;

#[uenum(module = "Edit", meta(bitflags))]
#[derive(Copy)]
enum EdMode {
    Off,
    Slow,
    Fast,
}

#[uclass(module = "Edit")]
struct EdSwitches {
    #[uproperty(edit_anywhere)]
    on: bool,
    #[uproperty(edit_anywhere)]
    mode: EdMode,
    #[uproperty(edit_anywhere)]
    count: u8,
    #[uproperty(edit_anywhere)]
    ratio: f32,
    #[uproperty(edit_anywhere)]
    target: ObjectPtr<EdItem>,
    #[uproperty(edit_anywhere)]
    stats: EdStats,
    #[uproperty(edit_anywhere, meta(bitmask, bitmask_enum = EdMode))]
    bits: u8,

    #[uproperty(edit_anywhere, meta(edit_condition = "!on || mode == EdMode::Fast && count > 1"))]
    logic: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = "(count - 5) * -2 >= stats.attack / 4"))]
    arithmetic: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = "ratio == 0.1"))]
    float: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = "target != null", edit_condition_hides))]
    reference: EdStats,
    #[uproperty(edit_anywhere, meta(edit_condition = "bits & EdMode::Fast && on"))]
    mask: i32,
}

#[test]
fn conditions_follow_their_siblings() {
    let (mut heap, item) = item();
    let it = heap.add(EdSwitches::default());
    let open = |heap: &Heap| -> Vec<_> {
        let names = ["logic", "arithmetic", "float", "reference", "mask"].into_iter();
        names.filter(|name| heap.field(it, *name).unwrap().access() == Access::Editable).collect()
    };
    assert_eq!(open(&heap), ["logic", "arithmetic"]);
    assert_eq!(heap.field(it, "reference.attack").unwrap().access(), Access::Hidden);
    refused(heap.edit_property(it, "reference.attack", 1), "only while `target != null`");

    heap[it] =
        EdSwitches { on: true, count: 4, ratio: 0.1, target: item, bits: 4, ..Default::default() };
    assert_eq!(open(&heap), ["float", "reference", "mask"]);

    heap[it].mode = EdMode::Slow;
    assert!(!open(&heap).contains(&"logic"));

    (heap[it].mode, heap[it].stats.attack, heap[it].bits) = (EdMode::Fast, 8, 2);
    heap.mark_as_garbage(item);
    assert_eq!(open(&heap), ["logic", "arithmetic", "float"]);
    assert_eq!(heap.field(it, "bits").unwrap().bits()[2], ("Fast".to_owned(), 4));
}

#[test]
fn a_condition_in_a_list_of_instanced_structs_reads_its_own_element() {
    let (mut heap, item) = item();
    heap[item].effects = vec![InstancedStruct::new(EdHeal::default()); 2];
    heap.edit_property(item, "effects[1].over_time", true).unwrap();
    refused(heap.edit_property(item, "effects[0].seconds", 2.0), "only while `over_time`");

    let seconds = heap.field(item, "effects[1].seconds").unwrap();
    seconds.edit(&mut heap, Edit::Set(2.0.into())).unwrap();
    assert_eq!(heap[item].effects[1].get::<EdHeal>().unwrap().seconds, 2.0);

    heap.edit_property(item, "effects[1].over_time", false).unwrap();
    refused(seconds.edit(&mut heap, Edit::Set(3.0.into())), "only while");
}

#[uclass(module = "Edit")]
struct EdUnusualConditions {
    #[uproperty]
    null: bool,
    /// This name has a combining mark, which is neither a letter nor a digit.
    #[uproperty]
    सत्य: bool,
    #[uproperty]
    mode: EdMode,
    #[uproperty]
    bits: u8,

    #[uproperty(edit_anywhere, meta(edit_condition = self.null))]
    keyword: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = सत्य))]
    script: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = bits & mode))]
    bit_of_field: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = EdMode::Fast == EdMode::Fast))]
    same: i32,
    #[uproperty(edit_anywhere, meta(edit_condition = EdMode::Fast == EdMode::Slow))]
    different: i32,
}

#[test]
fn a_condition_means_at_run_time_what_the_compiler_checked() {
    let mut heap = Heap::new();
    let it = heap.add(EdUnusualConditions { mode: EdMode::Fast, bits: 3, ..Default::default() });
    let open = |heap: &Heap| -> Vec<_> {
        let names = ["keyword", "script", "bit_of_field", "same", "different"].into_iter();
        names.filter(|name| heap.field(it, *name).unwrap().access() == Access::Editable).collect()
    };
    assert_eq!(open(&heap), ["same"]);
    (heap[it].null, heap[it].सत्य, heap[it].bits) = (true, true, 4);
    assert_eq!(open(&heap), ["keyword", "script", "bit_of_field", "same"]);
}
