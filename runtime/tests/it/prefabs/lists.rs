//! Lists of inline objects are merged element by element.

use super::*;

#[test]
fn a_variant_changes_removes_and_adds_and_still_follows() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(elite, "perks[2].power", 30).unwrap();
    heap.edit(elite, "perks[1]", Edit::Remove).unwrap();
    add_perk(&mut heap, elite, 8);
    add_perk(&mut heap, placed, 9);
    heap.edit(placed, "perks[3]", Edit::MoveTo(0)).unwrap();
    let third = heap[placed].perks[2];
    assert_eq!(heap.overrides(elite), ["perks", "perks[1].power"]);

    add_perk(&mut heap, base, 4);
    assert_eq!(tags(&heap, placed), [9, 1, 3, 4, 8]);
    heap.edit(base, "perks[0]", Edit::Remove).unwrap();
    heap.edit(base, "perks[2]", Edit::MoveTo(0)).unwrap();
    assert_eq!(tags(&heap, base), [4, 2, 3]);
    assert_eq!((tags(&heap, elite), tags(&heap, placed)), (vec![4, 3, 8], vec![4, 9, 3, 8]));
    assert_eq!((heap[placed].perks[2], heap[third].power), (third, 30));

    heap.edit(elite, "perks", Edit::Reset).unwrap();
    assert_eq!((tags(&heap, placed), heap.overrides(elite)), (vec![4, 2, 9, 3], vec![]));
}

#[test]
fn an_element_is_added_as_null_and_then_given_a_class() {
    let (mut heap, [base, elite, placed]) = family();
    for (mob, tag) in [(elite, 8), (base, 4)] {
        let at = format!("perks[{}]", heap[mob].perks.len());
        heap.edit(mob, "perks", Edit::Add).unwrap();
        heap.edit(mob, &at, Edit::SetClass(PrefabPerk::class())).unwrap();
        heap.edit_property(mob, &format!("{at}.tag"), tag).unwrap();
    }
    assert_eq!((tags(&heap, placed), heap.overrides(placed)), (vec![1, 2, 3, 4, 8], vec![]));
}

#[test]
fn a_variant_that_has_reordered_keeps_its_order() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit(elite, "perks[2]", Edit::MoveTo(0)).unwrap();
    heap.edit(base, "perks[2]", Edit::MoveTo(0)).unwrap();
    heap.edit(base, "perks[0]", Edit::MoveTo(1)).unwrap();
    add_perk(&mut heap, base, 4);
    assert_eq!((tags(&heap, base), tags(&heap, placed)), (vec![1, 3, 2, 4], vec![3, 1, 2, 4]));
}

#[test]
fn a_removal_lasts_while_the_base_lacks_the_element_too() {
    for is_checked in [true, false] {
        let (mut heap, [base, elite, _]) = family();
        let second = heap[base].perks[1];
        match is_checked {
            true => heap.edit(elite, "perks[1]", Edit::Remove).unwrap(),
            false => _ = heap[elite].perks.remove(1),
        }
        heap.edit(base, "perks[1]", Edit::Remove).unwrap();
        heap.edit(base, "perks", Edit::Push(second.into())).unwrap();
        assert_eq!(tags(&heap, elite), [1, 3]);
    }
}

#[test]
fn a_list_that_is_marked_gets_no_elements_but_its_own_follow() {
    let (mut heap, [base, elite, placed]) = family();
    heap.set_overridden(elite, "perks", true).unwrap();
    heap.edit_property(base, "perks[0].tag", 5).unwrap();
    heap.edit(base, "perks[0]", Edit::Remove).unwrap();
    add_perk(&mut heap, base, 4);
    assert_eq!(tags(&heap, placed), [5, 2, 3]);
    // It has outlived its template, and holds its values itself.
    let (first, defaults) = (heap[elite].perks[0], heap.default_object::<PrefabPerk>());
    assert_eq!(heap.archetype_of(first), Some(defaults.upcast()));
}

#[test]
fn a_new_class_in_the_base_keeps_overrides_and_references() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(base, "best", heap[base].perks[1]).unwrap();
    heap.edit_property(elite, "perks[1].power", 20).unwrap();
    for (mob, tag) in [(base, 5), (placed, 6)] {
        let extra = heap.add(PrefabPerk { tag, ..PrefabPerk::default() });
        heap.edit(mob, "perks[1].extras", Edit::Push(extra.into())).unwrap();
    }
    heap.edit_property(placed, "perks[1].extras[0].power", 7).unwrap();
    let before = [elite, placed].map(|it| heap.overrides(it));

    heap.edit(base, "perks[1]", Edit::SetClass(PrefabAura::class())).unwrap();
    let aura = heap[placed].perks[1];
    assert_eq!((heap.class_of(aura), heap[aura].power), (PrefabAura::class(), 20));
    let extras = heap[aura].extras.iter().map(|&it| (heap[it].tag, heap[it].power));
    assert_eq!(Vec::from_iter(extras), [(5, 7), (6, 0)]);
    assert_eq!(heap[placed].best.get(&heap), Some(aura));
    assert_eq!([elite, placed].map(|it| heap.overrides(it)), before);
}

#[test]
fn a_replaced_element_is_the_variants_own_until_it_is_reset() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit(elite, "perks[0]", Edit::Remove).unwrap();
    heap.edit(elite, "perks[0]", Edit::SetClass(PrefabAura::class())).unwrap();
    heap.edit_property(base, "perks[1].tag", 5).unwrap();
    add_perk(&mut heap, base, 4);
    assert_eq!(tags(&heap, placed), [2, 3, 4]);
    assert!(heap.is_overridden(elite, "perks[0].tag"));

    heap.edit(elite, "perks[0]", Edit::Reset).unwrap();
    heap.edit(base, "perks[1]", Edit::MoveTo(3)).unwrap();
    assert_eq!(tags(&heap, placed), [3, 4, 5]);
}

#[uclass(module = "Prefabs", extends = ActorComponent)]
struct PrefabLight {
    #[uproperty(edit_anywhere)]
    range: i32,
}

#[test]
fn components_come_and_go_with_those_of_the_template() {
    let (mut heap, [base, elite, _]) = family();
    let world = heap.add(World::default());
    let playing = world.spawn_actor_from(&mut heap, elite).unwrap();
    let own = playing.add_component::<PrefabLight>(&mut heap).unwrap();
    let light = base.add_component::<PrefabLight>(&mut heap).unwrap();
    heap.edit_property(light, "range", 5).unwrap();
    world.tick(&mut heap, 0.1);
    let inherited = playing.find_component::<PrefabLight>(&heap).unwrap();
    assert_eq!(heap[playing].components(), [inherited.upcast(), own.upcast()]);
    assert!(heap[inherited].range == 5 && heap[inherited].is_playing());

    heap.transact("Remove", |heap| light.destroy(heap)).unwrap();
    assert!(heap[elite].components().is_empty() && !heap.is_valid(inherited));
    assert_eq!(heap[playing].components(), [own.upcast()]);
    heap.undo();
    assert_eq!(heap[playing].components(), [inherited.upcast(), own.upcast()]);
    assert_eq!(heap.overrides(elite), [""; 0]);
}
