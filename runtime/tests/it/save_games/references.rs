//! References to actors lead to those that play.

use super::*;

/// Gives `from` a reference of every strength to `to`.
pub(super) fn link(run: &mut Run, from: &str, to: &str) {
    let (from, to) = (run.mob(from), run.mob(to));
    let friend = SoftObjectPtr::to(&run.heap, to);
    let mob = &mut run.heap[from];
    (mob.target, mob.watched, mob.friend, mob.grudges) = (to, to.into(), friend, [(to, 1)].into());
    mob.on_hit.add(to, SgMob::FN_COUNT);
}

#[track_caller]
pub(super) fn expect_link(run: &mut Run, from: &str, to: &str) {
    let (from, to) = (run.mob(from), run.mob(to));
    let (heap, mob) = (&run.heap, &run.heap[from]);
    assert_eq!([Some(mob.target), mob.watched.get(heap), mob.friend.get(heap)], [Some(to); 3]);
    assert_eq!(mob.grudges, [(to, 1)].into());
    let kills = heap[to].kills;
    run.heap.broadcast(from, |it| &it.on_hit, (2,));
    assert_eq!(std::mem::replace(&mut run.heap[to].kills, kills), kills + 2);
}

#[test]
fn references_of_every_strength_cross_levels_and_runs() {
    for format in FORMATS {
        let mut run = Run::with(&["Cave", "Town"]);
        run.spawn("Boss");
        let pairs = [("Cave.A", "Town.B"), ("Town.B", "Boss"), ("Boss", "Cave.A")];
        pairs.iter().for_each(|(from, to)| link(&mut run, from, to));
        let save = run.save(format);
        // The first world stays, so that a reference which led back to it would show.
        run.world = run.heap.add(World::default());
        run.heap.add_to_root(run.world);
        for mut run in [run, Run::with(&["Town"])] {
            run.restore(&save);
            pairs.iter().for_each(|(from, to)| expect_link(&mut run, from, to));
        }
    }
}

#[test]
fn restoring_an_actor_clones_none_of_its_targets() -> Result<()> {
    for format in FORMATS {
        let mut run = Run::with(&["Cave", "Town"]);
        link(&mut run, "Cave.A", "Town.B");
        run.at("Town.B").kills = 5;
        let save = run.heap.save_with(run.mob("Cave.A"), &game(format).only_owned())?;

        let mut run = Run::with(&["Town", "Cave"]);
        let (options, objects) = (LoadOptions::new().existing(run.mob("Cave.A")), run.heap.len());
        assert!(run.heap.load_with::<SgMob>(&save, &options)?.report.is_empty());
        expect_link(&mut run, "Cave.A", "Town.B");
        assert_eq!((run.heap.len(), run.at("Town.B").kills), (objects, 0));

        run.destroy("Town.B");
        let report = run.heap.load_with::<SgMob>(&save, &options)?.report;
        assert_eq!(Vec::from_iter(report.iter().map(|it| it.kind()))[0], NoteKind::Missing);
        assert!(run.at("Cave.A").target.is_null());
    }
    Ok(())
}

#[test]
fn a_soft_reference_finds_its_actor_in_the_next_run() -> Result<()> {
    let run = Run::with(&["Cave", "Town"]);
    let saved = uobject::to_bytes(&SoftObjectPtr::to(&run.heap, run.mob("Town.B")))?;
    let soft: SoftObjectPtr<SgMob> = uobject::from_bytes(&saved)?;

    // This run has had another world first, and loads its levels in another order.
    let mut run = Run::with(&["Cave"]);
    run.world.shut_down(&mut run.heap);
    run.world = run.heap.add(World::default());
    let design = run.design("Town");
    let mobs = run.world.load_level(&mut run.heap, design)?.actors_of::<SgMob>(&run.heap);
    assert_eq!(soft.get(&run.heap), Some(mobs[1]));
    Ok(())
}

#[test]
fn a_soft_reference_in_a_design_finds_the_playing_actor() {
    let mut run = Run::new();
    let mobs = run.design("Cave").actors_of::<SgMob>(&run.heap);
    run.heap[mobs[0]].friend = SoftObjectPtr::to(&run.heap, mobs[1]);
    run.load("Cave");
    let friend = run.at("Cave.A").friend;
    assert_eq!(friend.get(&run.heap), Some(run.mob("Cave.B")));
}

#[test]
fn a_soft_reference_into_a_level_that_is_not_loaded_follows_the_world() {
    let mut run = Run::with(&["Cave", "Town"]);
    run.at("Cave.A").friend = SoftObjectPtr::to(&run.heap, run.mob("Town.B"));
    let town = run.find("Town").unwrap();
    run.world.unload_level(&mut run.heap, town).unwrap();
    let save = run.save(Format::Binary);
    run.world = run.heap.add(World::default());
    run.heap.add_to_root(run.world);
    run.restore(save);
    run.load("Town");
    let friend = run.at("Cave.A").friend;
    assert_eq!(friend.get(&run.heap), Some(run.mob("Town.B")));
}

#[test]
fn an_object_that_actors_share_stays_one() {
    for format in FORMATS {
        let mut run = Run::with(&["Cave"]);
        let bag = run.heap.add(SgBag { coins: 12 });
        (run.at("Cave.A").bag, run.at("Cave.B").bag) = (bag, bag);
        let save = run.save(format);
        let error = run.heap.save_with(run.world, &game(format).only_owned()).unwrap_err();
        assert_eq!((error.kind(), error.property_path()), (ErrorKind::NotAllowed, Some("bag")));

        run.heap[bag].coins = 0;
        run.restore(&save);
        assert_eq!((run.at("Cave.B").bag, run.heap[bag].coins), (bag, 12));
        let mut run = Run::new();
        run.restore(&save);
        let bag = run.at("Cave.A").bag;
        assert_eq!((run.at("Cave.B").bag, run.heap[bag].coins), (bag, 12));
    }
}

#[test]
fn a_reference_that_cannot_be_saved_is_reported() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    let other = run.heap.add(World::default());
    let (stranger, doomed) = (other.spawn_actor::<SgMob>(&mut run.heap)?, run.mob("Cave.B"));
    doomed.destroy(&mut run.heap);
    (run.at("Cave.A").target, run.at("Cave.A").grudges) = (stranger, [(doomed, 1)].into());
    let (save, report) = run.heap.save_with_report(run.world, &game(Format::Binary))?;
    let notes: Vec<_> = report.iter().map(|it| (it.kind(), it.property_path())).collect();
    assert_eq!(notes, [(NoteKind::NotSaved, Some("target"))]);
    run.restore(save);
    assert!(run.at("Cave.A").target.is_null() && run.at("Cave.A").grudges.is_empty());
    Ok(())
}
