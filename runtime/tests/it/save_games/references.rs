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

#[uclass(module = "Games", default_to_instanced)]
struct SgCharm {
    #[uproperty(save_game)]
    uses: i32,
}

#[uclass(module = "Games")]
struct SgBelt {
    #[uproperty(instanced)]
    charm: ObjectPtr<SgCharm>,
}

#[uclass(module = "Games", extends = Actor)]
struct SgWitch {
    #[uproperty]
    charms: Vec<ObjectPtr<SgCharm>>,
    #[uproperty(instanced)]
    belt: ObjectPtr<SgBelt>,
}

#[test]
fn inline_objects_keep_their_marked_fields_behind_unmarked_pointers() -> Result<()> {
    let start = || {
        let mut run = Run::new();
        let (cave, heap) = (run.design("Cave"), &mut run.heap);
        let witch = heap.create(NewObject::<SgWitch>::new().outer(cave).name("Witch")).unwrap();
        let belt = heap.create(NewObject::<SgBelt>::new().outer(witch).name("Belt")).unwrap();
        let [own, worn] = [ObjectId::from(witch), belt.into()]
            .map(|outer| heap.create(NewObject::new().outer(outer).name("Charm")).unwrap());
        (heap[witch].charms, heap[witch].belt, heap[belt].charm) = (vec![own], belt, worn);
        run
    };
    let charms = |run: &Run| {
        let witch = &run.heap[run.find::<SgWitch>("Cave.Witch").unwrap()];
        [witch.charms[0], run.heap[witch.belt].charm]
    };
    for format in FORMATS {
        let mut run = start();
        run.load("Cave");
        let [own, worn] = charms(&run);
        (run.heap[own].uses, run.heap[worn].uses) = (4, 5);
        let save = run.save(format);
        run.heap[own].uses = 0;
        for mut run in [run, start()] {
            run.restore(&save);
            run.stream_out("Cave");
            run.stream_in("Cave");
            assert_eq!(charms(&run).map(|it| run.heap[it].uses), [4, 5]);
        }
    }
    Ok(())
}

#[test]
fn loot_is_saved_when_the_actor_that_it_was_made_in_has_gone() -> Result<()> {
    for format in FORMATS {
        let mut run = Run::with(&["Cave", "Town"]);
        let bags = [("Cave.A", "Town.A", 1), ("Cave.B", "Town.B", 2)].map(|(from, to, coins)| {
            let request = NewObject::<SgBag>::new().outer(run.mob(from)).name("Purse");
            let bag = run.heap.create(request).unwrap();
            (run.heap[bag].coins, run.at(to).bag) = (coins, bag);
            bag
        });
        run.destroy("Cave.A");
        run.stream_out("Cave");
        let save = run.save(format);
        run.restore(&save);
        assert_eq!(["Town.A", "Town.B"].map(|it| run.at(it).bag), bags);

        let mut run = Run::new();
        run.restore(&save);
        let bags = ["Town.A", "Town.B"].map(|it| run.at(it).bag);
        assert_eq!(bags.map(|it| run.heap[it].coins), [1, 2]);
    }
    Ok(())
}

#[test]
fn a_copy_of_a_placed_actor_refers_to_the_level_that_plays() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    let (placed, designed) = (run.mob("Cave.A"), run.heap.find("/Game/Cave.Cave:A").unwrap());
    run.world.spawn_actor_from(&mut run.heap, placed)?;
    run.world.spawn_actor_from::<SgMob>(&mut run.heap, designed)?;
    let (save, mut run) = (run.save(Format::Json), Run::new());
    run.restore(save);
    let spawned = run.heap[run.world].persistent_level().actors_of::<SgMob>(&run.heap);
    let partners = Vec::from_iter(spawned.iter().map(|&it| run.heap[it].partner));
    assert_eq!(partners, [run.mob("Cave.B"), run.heap.find("/Game/Cave.Cave:B").unwrap()]);
    Ok(())
}
