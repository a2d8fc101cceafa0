//! State outside properties: that of a user's system, Blueprint delays and entities.

use uobject::Extension;
use uobject::world::{RestoredObjects, RestoredState, SavedState, Saving};

use super::*;

#[derive(Default)]
struct Quests(Vec<(ObjectId, SgQuest)>);

impl Extension for Quests {}

#[ustruct(module = "Games")]
#[derive(Debug, PartialEq)]
struct SgQuest {
    #[uproperty]
    giver: ObjectPtr<SgMob>,
    #[uproperty]
    prize: ObjectPtr<SgBag>,
}

impl SavedState for SgQuest {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        for (owner, quest) in heap.extension::<Quests>().into_iter().flat_map(|it| &it.0) {
            match saving.contains(*owner) {
                true if quest.giver.is_null() => saving.skip(*owner, "a quest has no giver"),
                true => saving.attach(*owner, quest.clone()),
                false => {}
            }
        }
        Ok(())
    }

    fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        let Quests(all) = heap.extension_mut();
        all.retain(|(owner, _)| !objects.contains(*owner));
        all.extend(states.into_iter().map(|it| (it.owner, it.state)));
    }
}

uobject::saved_state!(SgQuest);

#[test]
fn attached_state_is_saved_reported_and_kept_while_its_type_is_gone() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    let quest = SgQuest { giver: run.mob("Cave.B"), prize: run.heap.add(SgBag { coins: 5 }) };
    let quests = vec![(run.mob("Cave.A").into(), quest), (run.world.into(), SgQuest::default())];
    run.heap.extension_mut::<Quests>().0 = quests;
    let (save, report) = run.heap.save_with_report(run.world, &game(Format::Json))?;
    assert_eq!(Vec::from_iter(report.iter().map(|it| it.message())), ["a quest has no giver"]);

    let off = String::from_utf8(save).unwrap().replace("Games.SgQuest", "Mod.Gone");
    assert!(run.try_restore(off)?.has_losses() && run.heap.extension_mut::<Quests>().0.is_empty());
    run.heap.collect();
    let (save, mut run) = (run.json().replace("Mod.Gone", "Games.SgQuest"), Run::new());
    assert!(run.try_restore(save)?.is_empty());
    let [(owner, quest)] = &run.heap.extension::<Quests>().unwrap().0[..] else { panic!() };
    assert_eq!((*owner, quest.giver), (run.mob("Cave.A").into(), run.mob("Cave.B")));
    assert_eq!(run.heap[quest.prize].coins, 5);
    Ok(())
}

/// A class whose `aim(victim, points)` waits two seconds, and then gives the victim that many kills.
#[cfg(feature = "blueprint")]
fn sniper(package: &str, first_node: &str, wait: &str) -> SubclassOf<SgMob> {
    let json = r#"{"$blueprint": 1, "package": "/Temp/PACKAGE", "classes": {"Sniper": {"extends": "SgMob",
        "functions": {"aim": {"inputs": {"victim": "ObjectPtr<SgMob>", "points": "Vec<i32>"},
        "start": "each", "nodes": {FIRST
            "each": {"kind": "for_each", "inputs": {"list": {"$from": "entry.points"}}, "next": {"body": "WAIT"}},
            "WAIT": {"kind": "delay", "inputs": {"seconds": 2}, "next": "hit"},
            "size": {"kind": "call", "name": "list.length", "inputs": {"list": {"$from": "entry.points"}}},
            "sum": {"kind": "call", "name": "math.add", "inputs": {"a": {"$from": "each"}, "b": {"$from": "size"}}},
            "hit": {"kind": "set", "name": "kills", "inputs": {"target": {"$from": "entry.victim"}, "value": {"$from": "sum"}}}
        }}}}}}"#;
    let json = json.replace("PACKAGE", package).replace("FIRST", first_node).replace("WAIT", wait);
    let registered = uobject::blueprint::Blueprint::from_json(json).unwrap().register().unwrap();
    registered.subclass("Sniper").unwrap()
}

#[cfg(feature = "blueprint")]
fn aiming(class: SubclassOf<SgMob>) -> Result<Run> {
    let mut run = Run::with(&["Cave", "Town"]);
    let (cave, victim) = (run.find::<Level>("Cave").unwrap(), run.mob("Town.A"));
    let sniper = cave.spawn_actor_with(&mut run.heap, NewObject::of(class), |_, _| Ok(()))?;
    run.heap.call::<()>(sniper, "aim", (victim, vec![40, 50]))?;
    run.world.tick(&mut run.heap, 1.5);
    Ok(run)
}

#[cfg(feature = "blueprint")]
#[track_caller]
fn expect_a_hit_in_half_a_second(run: &mut Run) {
    run.world.tick(&mut run.heap, 0.25);
    assert_eq!(run.at("Town.A").kills, 0);
    run.world.tick(&mut run.heap, 0.25);
    assert_eq!(run.at("Town.A").kills, 42);
}

#[test]
#[cfg(feature = "blueprint")]
fn a_delay_goes_on_after_a_restore_and_after_streaming() -> Result<()> {
    let class = sniper("SgDelays", "", "wait");
    for format in FORMATS {
        let mut run = aiming(class)?;
        let save = run.save(format);
        run.world.tick(&mut run.heap, 0.25);
        for mut run in [run, Run::new()] {
            run.restore(&save);
            expect_a_hit_in_half_a_second(&mut run);
        }
        let mut run = aiming(class)?;
        run.stream_out("Cave");
        run.world.tick(&mut run.heap, 60.0);
        let (save, mut run) = (run.save(format), Run::new());
        run.restore(save);
        run.stream_in("Cave");
        expect_a_hit_in_half_a_second(&mut run);
    }
    Ok(())
}

#[test]
#[cfg(feature = "blueprint")]
fn a_delay_finds_an_actor_whose_level_was_out() -> Result<()> {
    let mut run = aiming(sniper("SgStreamed", "", "wait"))?;
    run.stream_out("Town");
    let mut next = Run::new();
    next.restore(run.save(Format::Binary));
    for mut run in [run, next] {
        run.stream_in("Town");
        expect_a_hit_in_half_a_second(&mut run);
    }
    Ok(())
}

#[test]
#[cfg(feature = "blueprint")]
fn a_delay_is_found_by_its_node_in_a_changed_graph() -> Result<()> {
    let save = aiming(sniper("SgPatched", "", "wait"))?.save(Format::Binary);
    let extra = r#""first": {"kind": "call", "name": "math.add", "inputs": {"a": 1, "b": 2}},"#;
    sniper("SgPatched", extra, "wait");
    let mut run = Run::new();
    run.restore(&save);
    expect_a_hit_in_half_a_second(&mut run);

    sniper("SgPatched", "", "pause");
    let report = Run::new().try_restore(&save)?;
    assert!(report.has_losses() && report.to_string().contains("no delay `wait`"), "{report}");
    Ok(())
}

#[cfg(feature = "mass")]
mod entities {
    use uobject::mass::{Entity, EntityManager, Shared};

    use super::*;

    #[ustruct(module = "Games")]
    #[derive(Debug, PartialEq)]
    struct SgRat {
        #[uproperty]
        follows: Entity,
        #[uproperty]
        bites: ObjectPtr<SgMob>,
    }

    #[uclass(module = "Games", extends = Actor)]
    struct SgNest {
        #[uproperty(save_game)]
        mass: ObjectPtr<EntityManager>,
        #[uproperty(save_game)]
        king: Entity,
    }

    #[test]
    fn fragments_find_an_actor_whose_level_was_out() -> Result<()> {
        let mut run = Run::with(&["Town"]);
        let mass = run.heap.add(EntityManager::default());
        run.heap.add_to_root(mass);
        let rat = |run: &Run| SgRat { bites: run.mob("Town.A"), ..SgRat::default() };
        let (own, shared) = (rat(&run), Shared(rat(&run)));
        let (one, other) = (mass.spawn(&mut run.heap, own)?, mass.spawn(&mut run.heap, shared)?);
        run.stream_out("Town");
        run.stream_in("Town");
        assert_eq!(run.heap[mass].get(one), Some(&rat(&run)));
        assert_eq!(run.heap[mass].get_shared(other), Some(&rat(&run)));
        Ok(())
    }

    #[test]
    fn handles_of_a_level_that_was_streamed_in_outlast_the_next_save() -> Result<()> {
        for format in FORMATS {
            let mut run = Run::with(&["Cave"]);
            let nest = run.find::<Level>("Cave").unwrap().spawn_actor::<SgNest>(&mut run.heap)?;
            let mass = run.heap.add_in(nest, EntityManager::default());
            let follows = mass.spawn(&mut run.heap, SgRat::default())?;
            let king = mass.spawn(&mut run.heap, SgRat { follows, ..SgRat::default() })?;
            (run.heap[nest].mass, run.heap[nest].king) = (mass, king);
            run.stream_out("Cave");
            run.stream_in("Cave");

            let (save, mut run) = (run.save(format), Run::new());
            run.restore(save);
            let nest = &run.heap[run.world.actors_of::<SgNest>(&run.heap)[0]];
            let king = run.heap[nest.mass].get::<SgRat>(nest.king).unwrap();
            assert_eq!(run.heap[nest.mass].get(king.follows), Some(&SgRat::default()));
        }
        Ok(())
    }

    #[test]
    fn a_manager_in_a_marked_property_is_saved_with_its_entities() -> Result<()> {
        for format in FORMATS {
            let mut run = Run::with(&["Cave", "Town"]);
            let (mass, bites) = (run.heap.add(EntityManager::default()), run.mob("Town.A"));
            let dead = mass.spawn(&mut run.heap, SgRat::default())?;
            let follows = mass.spawn(&mut run.heap, SgRat::default())?;
            mass.destroy(&mut run.heap, dead)?;
            let king = mass.spawn(&mut run.heap, SgRat { follows, bites })?;
            for level in ["persistent_level", "Cave"] {
                let nest =
                    run.find::<Level>(level).unwrap().spawn_actor::<SgNest>(&mut run.heap)?;
                (run.heap[nest].mass, run.heap[nest].king) = (mass, king);
            }
            run.stream_out("Cave");
            let save = run.save(format);
            mass.destroy(&mut run.heap, king)?;
            let later = mass.spawn(&mut run.heap, SgRat::default())?;

            for (mut run, is_same) in [(run, true), (Run::new(), false)] {
                run.restore(&save);
                run.stream_in("Cave");
                let nests = run.world.actors_of::<SgNest>(&run.heap);
                assert_eq!(nests.len(), 2);
                for nest in nests.into_iter().map(|it| &run.heap[it]) {
                    assert_eq!(nest.mass == mass, is_same);
                    let manager = &run.heap[nest.mass];
                    let king = manager.get::<SgRat>(nest.king).unwrap();
                    assert_eq!((manager.len(), king.bites), (2, run.mob("Town.A")));
                    assert_eq!(manager.get(king.follows), Some(&SgRat::default()));
                    assert_eq!(manager.get::<SgRat>(later), None);
                }
            }
        }
        Ok(())
    }
}
