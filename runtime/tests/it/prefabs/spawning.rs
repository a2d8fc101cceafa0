//! Repeated spawning reuses what it knows of a template, and must notice when that has changed.

use super::*;

/// Spawns often enough for the last to take the fast way, and checks that all are alike.
fn spawn(heap: &mut Heap, template: Mob) -> Mob {
    let all = [(); 3].map(|()| instance(heap, template));
    for mob in all {
        assert_eq!((tags(heap, mob), heap.overrides(mob)), (tags(heap, template), vec![]));
        assert_eq!(heap.name_of(heap[mob].vitals), "vitals");
        for (&own, &source) in heap[mob].perks.iter().zip(&heap[template].perks) {
            assert_eq!(heap.child_by_key(mob, heap.key_of(source).unwrap()), Some(own.upcast()));
        }
    }
    all[2]
}

#[test]
fn each_instance_has_the_template_as_it_is_then() {
    let (mut heap, [base, elite, _]) = family();
    let first = spawn(&mut heap, elite);
    heap.edit(base, "perks[0]", Edit::Remove).unwrap();
    let (spawned, count) = heap.created_by(|heap| instance(heap, elite));
    assert_eq!(
        (tags(&heap, first), tags(&heap, spawned), count.len()),
        (vec![2, 3], vec![2, 3], 4)
    );

    spawn(&mut heap, elite);
    let perk = heap[elite].perks[0];
    heap[elite].best = perk.into();
    heap.rename(perk, "Best").unwrap();
    let last = spawn(&mut heap, elite);
    assert_eq!(
        heap[last].best.get(&heap),
        heap.find_child(last, "Best").and_then(|it| heap.cast(it))
    );
    heap.edit_property(base, "perks[0].power", 4).unwrap();
    assert_eq!(number(&heap, last, "perks[0].power"), 4);
}

#[test]
fn an_object_that_moves_into_the_template_is_copied_from_then_on() {
    let (mut heap, [base, ..]) = family();
    let rival = heap.add(PrefabMob::default());
    heap[base].rival = rival;
    let sharing = spawn(&mut heap, base);
    heap.reparent(rival, base).unwrap();
    let owning = spawn(&mut heap, base);
    assert!(heap[sharing].rival == rival && heap.is_inside(heap[owning].rival, owning));
}
