//! Giving a template what its instance overrides.

use super::*;

#[test]
fn one_override_goes_to_the_base_and_the_others_stay() {
    for path in ["speed", "stats.attack", "effect.attack", "vitals.hp", "perks[1].power"] {
        let (mut heap, [base, elite, placed]) = family();
        let sibling = instance(&mut heap, elite);
        heap.edit_property(placed, path, 5).unwrap();
        heap.edit_property(placed, "stats.defence", 6).unwrap();
        heap.edit(placed, path, Edit::ApplyToBase).unwrap();
        assert_eq!([elite, sibling, placed].map(|it| number(&heap, it, path)), [5; 3]);
        assert_ne!(number(&heap, base, path), 5);
        assert_eq!(heap.overrides(elite), [path]);
        assert_eq!(heap.overrides(placed), ["stats.defence"]);

        heap.undo();
        assert!(heap.overrides(elite).is_empty() && heap.is_overridden(placed, path));
        assert_ne!(number(&heap, sibling, path), 5);
    }
}

#[test]
fn a_whole_variant_goes_to_the_base_and_keeps_its_objects() {
    let (mut heap, [base, elite, placed]) = family();
    let sibling = instance(&mut heap, base);
    heap.edit(elite, "perks[0]", Edit::Remove).unwrap();
    heap.edit(elite, "perks[0]", Edit::SetClass(PrefabAura::class())).unwrap();
    heap.edit_property(elite, "perks[1].power", 30).unwrap();
    add_perk(&mut heap, elite, 4);
    heap.edit_property(elite, "best", heap[elite].perks[2]).unwrap();
    heap.edit_property(elite, "rival", elite).unwrap();
    let perks = [elite, placed].map(|it| heap[it].perks.clone());

    heap.edit(elite, "", Edit::ApplyToBase).unwrap();
    assert_eq!([elite, placed].map(|it| heap[it].perks.clone()), perks);
    heap.edit_property(base, "perks[2].tag", 5).unwrap();
    for mob in [base, elite, placed, sibling] {
        let it = &heap[mob];
        assert_eq!((tags(&heap, mob), heap[it.perks[1]].power), (vec![2, 3, 5], 30));
        assert_eq!((it.best.get(&heap), it.rival), (Some(it.perks[2]), mob));
        assert_eq!(heap.class_of(it.perks[0]), PrefabAura::class());
        assert_eq!(heap.overrides(mob), [""; 0]);
    }
}

#[test]
fn what_belongs_to_a_placed_actor_stays_there() {
    let (mut heap, [base, ..]) = family();
    let level = heap.add(Level::default());
    let [guard, other] =
        [(); 2].map(|()| heap.create(NewObject::from_template(base).outer(level)).unwrap());
    heap.edit_property(guard, "rival", other).unwrap();
    heap.edit_property(guard, "post", 1).unwrap();
    heap.edit_property(guard, "speed", 2).unwrap();
    for (mob, path) in [(guard, "rival"), (guard, "post"), (base, "speed")] {
        heap.edit(mob, path, Edit::ApplyToBase).unwrap_err();
    }
    heap.edit(guard, "", Edit::ApplyToBase).unwrap();
    assert_eq!(
        (heap[other].speed, heap.overrides(guard)),
        (2, vec!["post".into(), "rival".into()])
    );
}
