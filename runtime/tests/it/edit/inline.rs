//! Inline objects and instanced structs.

use uobject::prelude::*;

use super::types::*;

#[test]
fn only_concrete_edit_inline_new_classes_can_be_picked() {
    let (mut heap, item) = item();
    heap.edit(item, "rules", Edit::Add).unwrap();
    assert_eq!(
        heap.field(item, "rules[0]").unwrap().class_choices(),
        [EdLevel::class(), EdLimit::class()]
    );
    for (class, words) in [
        (EdRule::class(), "abstract"),
        (EdNative::class(), "`edit_inline_new`"),
        (EdItem::class(), "is not a `EdRule`"),
    ] {
        refused(heap.edit(item, "rules[0]", Edit::SetClass(class)), words);
    }
    refused(heap.edit(item, "friend", Edit::SetClass(EdItem::class())), "`instanced`");
    assert!(heap[item].rules[0].is_null());
}

#[test]
fn a_new_class_keeps_shared_properties_within_its_own_clamps() {
    let (mut heap, item) = item();
    let limit = add_rule::<EdLimit>(&mut heap, item);
    assert_eq!(heap.outer(limit), Some(item.upcast()));
    heap.edit_property(item, "rules[0].label", "Cap").unwrap();
    heap.edit_property(item, "rules[0].amount", 80).unwrap();
    heap.edit(item, "rules[0].next", Edit::SetClass(EdLimit::class())).unwrap();

    heap.edit(item, "rules[0]", Edit::SetClass(EdLevel::class())).unwrap();
    let level = heap.cast::<EdLevel>(heap[item].rules[0]).unwrap();
    assert_eq!((heap[level].label.as_str(), heap[level].amount), ("Cap", 60));
    assert_eq!(heap.outer(heap[level].next), Some(level.upcast()));

    heap.collect();
    heap.undo();
    assert_eq!(heap[item].rules[0], limit.upcast());
    assert!(heap.is_valid(heap[limit].next) && !heap.is_valid(level));
}

#[test]
fn a_duplicated_element_has_its_own_object() {
    let (mut heap, item) = item();
    add_rule::<EdLimit>(&mut heap, item);
    heap.edit_property(item, "rules[0].amount", 8).unwrap();
    heap.edit(item, "rules[0]", Edit::Duplicate).unwrap();
    heap.edit_property(item, "rules[0].amount", 9).unwrap();
    assert_eq!(heap.property::<i32>(item, "rules[1].amount").unwrap(), &8);
}

#[test]
fn a_new_payload_keeps_the_fields_that_both_types_have() {
    let (mut heap, item) = item();
    let heal = EdHeal { base: EdEffect { delay: 0.5 }, power: 3, over_time: true, seconds: 2.0 };
    heap[item].effects.push(InstancedStruct::new(heal));
    let choices = heap.field(item, "effects[0]").unwrap().struct_choices();
    assert_eq!(choices, [EdHeal::static_struct(), EdHurt::static_struct()]);
    refused(
        heap.edit(item, "effects[0]", Edit::SetStruct(EdEffect::static_struct())),
        "`exclude_base_struct`",
    );

    heap.edit(item, "effects[0]", Edit::SetStruct(EdHurt::static_struct())).unwrap();
    let hurt = heap[item].effects[0].get::<EdHurt>().unwrap();
    assert_eq!((hurt.delay, hurt.power, hurt.seconds), (0.5, 3, 7));
}

#[test]
fn an_object_that_owns_itself_is_shown_once() {
    let (mut heap, item) = item();
    let rule = add_rule::<EdLimit>(&mut heap, item);
    heap[rule].next = rule.upcast();
    let next = heap.field(item, "rules[0].next").unwrap();
    assert!(next.content(&heap).is_none() && next.is_changed(&mut heap));
}
