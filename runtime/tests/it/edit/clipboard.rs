//! Copy and paste.

use uobject::prelude::*;

use super::types::*;

fn copy(heap: &Heap, object: ObjectPtr<EdItem>, path: &str) -> Edit {
    Edit::Paste(heap.field(object, path).unwrap().copy(heap).unwrap())
}

#[test]
fn pasted_text_is_clamped_and_leaves_fixed_fields_alone() {
    let (mut heap, item) = item();
    heap[item].stats.rating = 3;
    heap.edit(item, "stats", Edit::Paste("(Attack=80,Defence=2,Rating=9)".into())).unwrap();
    assert_eq!(heap[item].stats, EdStats { attack: 50, defence: 2, rating: 3, views: 0 });

    for bad in ["(Attack=1,Luck=2)", "(Attack=strong)", "(Attack=1"] {
        assert!(heap.edit(item, "stats", Edit::Paste(bad.into())).is_err(), "{bad}");
    }
    assert_eq!((heap[item].stats.attack, heap.undo_labels().count()), (50, 1));
}

#[test]
fn inline_objects_travel_in_the_text_and_other_references_by_path() {
    let (mut source_heap, source) = item();
    let rule = add_rule::<EdLimit>(&mut source_heap, source);
    source_heap[rule].amount = 500;
    source_heap.edit(source, "rules[0].next", Edit::SetClass(EdLevel::class())).unwrap();
    source_heap.edit(source, "rules", Edit::Add).unwrap();

    let (mut heap, item) = item();
    heap.edit(item, "rules", copy(&source_heap, source, "rules")).unwrap();
    heap.edit(item, "rules[1]", copy(&source_heap, source, "rules[0]")).unwrap();
    assert_ne!(heap[item].rules[0], heap[item].rules[1]);
    for rule in heap[item].rules.clone() {
        let rule = heap.cast::<EdLimit>(rule).unwrap();
        assert_eq!((heap.outer(rule), heap[rule].amount), (Some(item.upcast()), 99));
        assert_eq!(heap.class_of(heap[rule].next), EdLevel::class());
    }

    let other = heap.add(EdItem { friend: item, ..EdItem::default() });
    heap.edit(item, "friend", copy(&heap, other, "friend")).unwrap();
    assert_eq!(heap[item].friend, item);
}

#[test]
fn a_path_to_an_inline_object_pastes_a_copy_of_it() {
    let (mut heap, item) = item();
    let rule = add_rule::<EdLimit>(&mut heap, item);
    heap.edit(item, "rules", Edit::Add).unwrap();
    heap.edit(item, "rules[1]", Edit::Paste(heap.export_text(&rule).unwrap())).unwrap();
    assert!(heap.is_valid(heap[item].rules[1]) && heap[item].rules[1] != rule.upcast());
}

#[test]
fn an_object_is_pasted_over_another_and_leaves_nothing_behind() {
    let (mut heap, source) = item();
    add_rule::<EdLimit>(&mut heap, source);
    (heap[source].price, heap[source].friend) = (8, source);
    let target = heap.add(EdWeapon::default());
    let (text, before) = (copy(&heap, source, ""), heap.len());

    heap.edit(target, "", text.clone()).unwrap();
    assert_eq!(
        (heap[target].price, heap[target].friend, heap.len()),
        (8, target.upcast(), before + 1)
    );
    assert_eq!(heap.outer(heap[target].rules[0]), Some(target.upcast()));

    refused(heap.edit(source, "rules[0]", text.clone()), "is not a `EdRule`");
    refused(heap.edit(heap[source].rules[0], "", text), "no property");
    heap.undo();
    assert_eq!((heap[target].price, heap.len()), (5, before));
}
