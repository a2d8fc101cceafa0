//! Lists, maps, sets and options.

use uobject::prelude::*;

use super::types::*;

#[test]
fn list_elements_come_go_and_move() {
    let (mut heap, item) = item();
    for (path, edit, expected) in [
        ("numbers", Edit::Push(7_u8.into()), &[7][..]),
        ("numbers", Edit::Add, &[7, 0]),
        ("numbers[0]", Edit::Duplicate, &[7, 7, 0]),
        ("numbers", Edit::Insert(1), &[7, 0, 7, 0]),
        ("numbers[0]", Edit::MoveTo(3), &[0, 7, 0, 7]),
        ("numbers[2]", Edit::Remove, &[0, 7, 7]),
    ] {
        heap.edit(item, path, edit).unwrap();
        assert_eq!(heap[item].numbers, expected);
    }
    refused(heap.edit(item, "numbers", Edit::Insert(4)), "past the end");
    refused(heap.edit(item, "numbers[0]", Edit::MoveTo(3)), "past the end");
    refused(heap.edit(item, "numbers", Edit::Remove), "for an element");
    refused(heap.edit(item, "price", Edit::Add), "does not apply");
    heap.edit(item, "numbers", Edit::Clear).unwrap();
    assert!(heap[item].numbers.is_empty());
}

#[test]
fn maps_get_free_keys_and_never_lose_an_entry() {
    let (mut heap, item) = item();
    let keys = |heap: &Heap, path| format!("{:?}", heap.field(item, path).unwrap().keys(heap));
    heap.edit(item, "prices", Edit::Add).unwrap();
    heap.edit_property(item, "prices[New]", 3).unwrap();
    heap.edit(item, "prices[New]", Edit::Duplicate).unwrap();
    heap.edit(item, "prices", Edit::Push("Gem".into())).unwrap();
    assert_eq!(keys(&heap, "prices"), r#"["Gem", "New", "New_1"]"#);

    refused(heap.edit(item, "prices[New]", Edit::SetKey("gem".into())), "there already");
    refused(heap.edit(item, "prices", Edit::Push("GEM".into())), "there already");
    heap.edit(item, "prices[New_1]", Edit::SetKey("Ore".into())).unwrap();
    heap.edit(item, "prices[Gem]", Edit::SetKey("GEM".into())).unwrap();
    heap.edit(item, "prices[New]", Edit::Remove).unwrap();
    assert_eq!(keys(&heap, "prices"), r#"["GEM", "Ore"]"#);
    assert_eq!(heap[item].prices[&Name::from("Ore")], 3);

    (0..3).for_each(|_| heap.edit(item, "by_level", Edit::Add).unwrap());
    assert_eq!(keys(&heap, "by_level"), "[0, 1, 2]");
}

#[test]
fn set_elements_are_edited_as_keys() {
    let (mut heap, item) = item();
    heap.edit(item, "tags", Edit::Push("a".into())).unwrap();
    heap.edit(item, "tags", Edit::Push("b".into())).unwrap();
    let tags = heap.field(item, "tags").unwrap();
    let [a, b] = ["a", "b"].map(|tag| tags.key(&heap, &tag.into()).unwrap());
    refused(a.edit(&mut heap, Edit::Set("b".into())), "there already");
    a.edit(&mut heap, Edit::Set("c".into())).unwrap();
    b.edit(&mut heap, Edit::Remove).unwrap();
    assert_eq!(Vec::from_iter(&heap[item].tags), ["c"]);
}

#[test]
fn an_option_is_filled_and_then_passed_over() {
    let (mut heap, item) = item();
    heap.edit(item, "spare", Edit::Add).unwrap();
    heap.edit(item, "spare", Edit::Push(4.into())).unwrap();
    heap.edit(item, "spare[0]", Edit::Duplicate).unwrap();
    assert_eq!(heap[item].spare, Some(vec![4, 4]));
    heap.edit(item, "spare", Edit::Clear).unwrap();
    assert_eq!(heap[item].spare, None);
}

#[test]
fn a_packed_container_is_edited_like_a_list() {
    let (mut heap, item) = item();
    heap.edit(item, "packed", Edit::Push(EdHeal::default().into())).unwrap();
    heap.edit(item, "packed", Edit::Push(EdStats::default().into())).unwrap();
    heap.edit(item, "packed[1]", Edit::MoveTo(0)).unwrap();
    heap.edit_property(item, "packed[0].attack", 99).unwrap();
    heap.edit(item, "packed[1]", Edit::Remove).unwrap();
    assert_eq!(
        (heap[item].packed.len(), heap[item].packed.get::<EdStats>(0).unwrap().attack),
        (1, 50)
    );
}

#[test]
fn reset_finds_the_nearest_default() {
    let mut heap = Heap::new();
    let relic = heap.add(EdRelic::default());
    let changed = |heap: &mut Heap, path| heap.field(relic, path).unwrap().is_changed(heap);
    (heap[relic].price, heap[relic].levels) =
        (1, vec![EdStats { attack: 2, ..EdStats::default() }]);
    assert!(changed(&mut heap, "price") && changed(&mut heap, "levels[0].attack"));
    assert!(!changed(&mut heap, "levels[0]") && !changed(&mut heap, "title"));

    heap.edit(relic, "levels[0].attack", Edit::Reset).unwrap();
    assert_eq!(heap[relic].levels[0].attack, 10);
    heap.edit(relic, "", Edit::Reset).unwrap();
    assert_eq!((heap[relic].price, heap[relic].levels.len()), (900, 0));
}
