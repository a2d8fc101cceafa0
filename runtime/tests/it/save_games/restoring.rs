//! What a restore brings back, and what it takes away.

use super::*;

/// Plays a little of everything.
fn played() -> Run {
    let mut run = Run::with(&["Cave"]);
    let boss = run.spawn("Boss");
    let town = run.load("Town");
    run.spawn_in(town, "Guard");
    run.destroy("Cave.B");
    let vitals = run.at("Cave.A").vitals;
    (run.heap[vitals].hp, run.at("Cave.A").kills, run.at("Cave.A").team) = (40, 7, 9);
    (run.heap[boss].kills, run.heap[boss].team, run.heap[boss].speed) = (2, 5, 8);
    run.world.tick(&mut run.heap, 1.5);
    log();
    run
}

const PLAYED: [&str; 5] = ["Cave.A", "Boss", "Town.A", "Town.B", "Town.Guard"];

#[test]
fn a_fresh_world_gets_its_levels_and_actors_before_they_begin_play() {
    for format in FORMATS {
        let (save, mut run) = (played().save(format), Run::new());
        run.restore(&save);
        assert_eq!(run.actors(), PLAYED);
        let begun = ["A is back with 7", "Boss is back with 2", "A is back with 0"];
        assert_eq!(log(), [&begun[..], &["B is back with 0", "Guard is back with 0"]].concat());
        let vitals = run.at("Cave.A").vitals;
        assert_eq!((run.heap[vitals].hp, run.heap[run.world].time_seconds()), (40, 1.5));
        // Only a spawned actor gets what it was spawned with.
        assert_eq!((run.at("Cave.A").team, run.at("Cave.A").speed), (0, 3));
        assert_eq!((run.at("Boss").team, run.at("Boss").speed), (5, 0));
        run.at("Cave.A").team = 9;
        assert_eq!(run.save(format), save);
    }
}

#[test]
fn the_same_world_goes_back_and_keeps_the_handles_of_what_has_stayed() {
    for format in FORMATS {
        let mut run = played();
        let (save, kept) = (run.save(format), ["Cave.A", "Town.A"].map(|it| run.mob(it)));
        (run.at("Cave.A").kills, run.at("Cave.A").speed) = (99, 4);
        run.destroy("Town.B");
        run.destroy("Boss");
        run.mob("Town.A").destroy(&mut run.heap);
        run.spawn("Boss2");
        run.world.add_level(&mut run.heap, "Arena").unwrap();
        let spark = run.world.spawn_actor::<SgSpark>(&mut run.heap).unwrap();
        run.heap.collect();
        log();

        run.restore(&save);
        assert_eq!(log(), ["Boss2 ends", "Boss is back with 2", "B is back with 0"]);
        run.world.tick(&mut run.heap, 0.0);
        assert_eq!(run.actors(), [&PLAYED[..], &["SgSpark_0"]].concat());
        assert!(run.heap[spark].is_playing() && run.find::<Level>("Arena").is_none());
        assert_eq!(["Cave.A", "Town.A"].map(|it| run.mob(it)), kept);
        assert_eq!((run.at("Cave.A").kills, run.at("Cave.A").speed), (7, 4));
        assert_eq!(run.mob("Town.B"), run.at("Town.A").partner);
        assert_eq!(run.save(format), save);
    }
}

#[test]
fn levels_are_matched_by_name_in_whatever_order_they_were_loaded() {
    let (save, mut run) = (played().save(Format::Binary), Run::with(&["Town", "Cave"]));
    let loaded = run.mob("Cave.A");
    run.restore(save);
    assert_eq!((run.actors(), run.heap[loaded].kills), (PLAYED.map(String::from).into(), 7));
}

#[test]
fn one_design_can_be_loaded_twice() {
    let mut run = Run::with(&["Cave", "Cave"]);
    let design = run.design("Cave");
    run.world.load_level_as(&mut run.heap, design, "Deep").unwrap();
    (run.at("Cave_2.A").kills, run.at("Deep.A").kills) = (2, 3);
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    run.restore(save);
    assert_eq!(["Cave.A", "Cave_2.A", "Deep.A"].map(|it| run.at(it).kills), [0, 2, 3]);
}

#[test]
fn a_level_and_an_actor_are_saved_by_themselves() -> Result<()> {
    for format in FORMATS {
        let old = played();
        let level = old.heap.save_with(old.find::<Level>("Cave").unwrap(), &game(format))?;
        let actor = old.heap.save_with(old.mob("Cave.A"), &game(format))?;

        let mut run = Run::with(&["Town", "Cave"]);
        let (cave, other) = (run.find::<Level>("Cave").unwrap(), run.mob("Town.B"));
        run.heap.load_with::<Level>(&level, &LoadOptions::new().existing(cave))?;
        run.heap.load_with::<SgMob>(&actor, &LoadOptions::new().existing(other))?;
        assert_eq!(run.actors(), ["Town.A", "Town.B", "Cave.A"]);
        for mob in [run.mob("Cave.A"), other, run.heap.load::<SgMob>(&actor)?.root] {
            assert_eq!((run.heap[mob].kills, run.heap[run.heap[mob].vitals].hp), (7, 40));
        }
    }
    Ok(())
}

#[test]
fn an_actor_outside_any_world_keeps_its_components_marked_fields() -> Result<()> {
    let mut heap = Heap::new();
    let mob = heap.add(SgMob::default());
    heap.set_property(mob, "vitals.hp", 40)?;
    let save = heap.save_with(mob, &game(Format::Json))?;
    let copy = heap.load::<SgMob>(&save)?.root;
    assert_eq!((heap[heap[copy].vitals].hp, heap.len()), (40, 4));
    Ok(())
}

#[uclass(module = "Games", extends = GameInstance)]
struct SgGame {
    #[uproperty(save_game)]
    hero: ObjectPtr<SgMob>,
}

#[test]
fn a_game_instance_holds_its_worlds() -> Result<()> {
    for format in FORMATS {
        let mut run = Run::new();
        let instance = run.heap.add(SgGame::default());
        run.world = instance.create_world(&mut run.heap)?;
        run.load("Cave");
        (run.heap[instance].hero, run.at("Cave.B").kills) = (run.mob("Cave.B"), 4);
        let save = run.heap.save_with(instance, &game(format))?;

        for worlds in 0..3 {
            let mut run = Run::new();
            let instance = run.heap.add(SgGame::default());
            (0..worlds).try_for_each(|_| instance.create_world(&mut run.heap).map(drop))?;
            run.heap.load_with::<SgGame>(&save, &LoadOptions::new().existing(instance).strict())?;
            let &[world] = run.heap[instance].worlds() else { panic!("there is one world") };
            run.world = world;
            assert_eq!(run.heap[instance].hero, run.mob("Cave.B"));
            assert_eq!(log(), ["A is back with 0", "B is back with 4"]);
        }
    }
    Ok(())
}

#[test]
fn components_that_were_added_and_removed_are_so_again() -> Result<()> {
    for format in FORMATS {
        let mut run = Run::with(&["Cave"]);
        let (before, mob) = (run.save(format), run.mob("Cave.A"));
        let shield = mob.add_component::<SgShield>(&mut run.heap)?;
        run.heap[shield].charge = 6;
        run.at("Cave.A").vitals.clone().destroy(&mut run.heap);
        let after = run.save(format);
        let parts = |run: &Run| {
            let all = run.heap[run.mob("Cave.A")].components().iter();
            assert!(all.clone().all(|&it| run.heap[it].is_playing()));
            all.map(|&it| run.heap.class_of(it).name()).collect::<Vec<_>>()
        };

        run.heap.collect();
        run.restore(&before);
        assert_eq!(parts(&run), ["SgVitals"]);
        assert_eq!(run.heap[run.heap[mob].vitals].hp, 100);
        for mut run in [run, Run::new(), Run::with(&["Cave"])] {
            run.restore(&after);
            assert_eq!(parts(&run), ["SgShield"]);
            let shield = run.mob("Cave.A").find_component::<SgShield>(&run.heap).unwrap();
            assert_eq!((run.heap[shield].charge, run.save(format)), (6, after.clone()));
        }
    }
    Ok(())
}

#[test]
fn a_component_that_this_run_has_added_too_is_not_doubled() -> Result<()> {
    let [(mut old, saved), (mut run, shield)] = [(); 2].map(|()| {
        let mut run = Run::with(&["Cave"]);
        let shield = run.mob("Cave.A").add_component::<SgShield>(&mut run.heap).unwrap();
        (run, shield)
    });
    old.heap[saved].charge = 6;
    run.restore(old.save(Format::Binary));
    assert_eq!((run.heap[shield].charge, run.at("Cave.A").components().len()), (6, 2));
    Ok(())
}

#[test]
fn a_spawned_actor_comes_from_its_template_and_keeps_a_generated_name() -> Result<()> {
    let mut run = Run::new();
    let prefab = run.heap.find::<SgMob>("/Game/Cave.Cave:A").unwrap();
    run.world.spawn_actor::<SgMob>(&mut run.heap)?;
    run.world.spawn_actor_from(&mut run.heap, prefab)?;
    run.destroy("SgMob_0");
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    run.restore(save);
    run.world.spawn_actor::<SgMob>(&mut run.heap)?;
    assert_eq!(
        (run.actors(), run.at("SgMob_1").speed),
        (vec!["SgMob_1".into(), "SgMob_2".into()], 3)
    );
    Ok(())
}

#[test]
fn a_spawned_actor_may_have_the_name_of_a_destroyed_placed_one() {
    let mut run = Run::with(&["Cave"]);
    run.destroy("Cave.A");
    run.spawn_in(run.find("Cave").unwrap(), "A");
    let save = run.save(Format::Json);
    for mut run in [run, Run::new(), Run::with(&["Cave"])] {
        run.restore(&save);
        assert_eq!(
            (run.actors(), run.at("Cave.A").speed),
            (vec!["Cave.B".into(), "Cave.A".into()], 0)
        );
        assert_eq!(run.save(Format::Json), save);
    }
}

#[test]
fn unnamed_actors_of_a_design_that_code_builds_are_found_in_the_next_run() -> Result<()> {
    let start = || {
        let mut run = Run::new();
        let design = run.heap.add(Level::default());
        (0..3).try_for_each(|_| design.spawn_actor::<SgMob>(&mut run.heap).map(drop))?;
        run.world.load_level(&mut run.heap, design)?;
        run.heap.collect();
        let mobs = run.world.actors_of::<SgMob>(&run.heap);
        Result::<_>::Ok((run, mobs))
    };
    let ((mut old, mobs), (mut run, same)) = (start()?, start()?);
    old.heap[mobs[2]].kills = 5;
    mobs[0].destroy(&mut old.heap);
    run.restore(old.save(Format::Binary));
    assert_eq!((&run.world.actors_of(&run.heap)[..], run.heap[same[2]].kills), (&same[1..], 5));
    Ok(())
}

#[uclass(module = "Games", extends = Actor)]
struct SgPinata {
    #[uproperty]
    scorer: ObjectPtr<SgMob>,
}

#[uclass]
impl SgPinata {
    #[ufunction(override)]
    fn end_play(this: ObjectPtr<Self>, heap: &mut Heap, _reason: EndPlayReason) {
        let scorer = heap[this].scorer;
        heap[scorer].kills += 1;
        let next = heap.world_of(this).unwrap().spawn_actor::<Self>(heap).unwrap();
        heap[next].scorer = scorer;
    }
}

#[test]
fn nothing_that_an_end_play_does_outlasts_the_restore() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    let save = run.save(Format::Binary);
    let pinata = run.world.spawn_actor::<SgPinata>(&mut run.heap)?;
    run.heap[pinata].scorer = run.mob("Cave.A");
    run.restore(&save);
    assert_eq!(run.save(Format::Binary), save);
    Ok(())
}

#[test]
fn a_world_can_be_made_from_its_save() -> Result<()> {
    let (save, mut run) = (played().save(Format::Json), Run::new());
    run.world = run.heap.load::<World>(&save)?.root;
    assert_eq!((run.actors(), log().len()), (PLAYED.map(String::from).into(), 0));
    run.world.tick(&mut run.heap, 0.0);
    assert_eq!(log()[..2], ["A is back with 7", "Boss is back with 2"]);
    Ok(())
}

#[test]
fn a_copy_of_a_playing_actor_outlasts_that_actor() -> Result<()> {
    for (format, is_destroyed) in FORMATS.into_iter().zip([true, false]) {
        let [mut run, mut next] = [(); 2].map(|()| {
            let mut run = Run::new();
            let placed = run.heap.find::<SgMob>("/Game/Cave.Cave:A").unwrap();
            let request = NewObject::<ActorComponent>::new().outer(placed).name("Horn");
            run.heap.create(request).unwrap();
            run
        });
        run.load("Cave");
        let (source, level) = (run.mob("Cave.A"), run.heap[run.world].persistent_level());
        let shield = source.add_component::<SgShield>(&mut run.heap)?;
        run.heap[shield].charge = 6;
        let first = run.world.spawn_actor_from(&mut run.heap, source)?;
        let horn = run.heap.find_child(first, "Horn").and_then(|it| run.heap.cast(it));
        ActorComponent::destroy(horn.unwrap(), &mut run.heap);
        run.heap.create(NewObject::from_template(first).outer(level))?;
        run.heap.duplicate(first, level)?;
        first.destroy(&mut run.heap);
        run.world.spawn_actor_from(&mut run.heap, source)?;
        run.heap.rename(source, "Other")?;
        is_destroyed.then(|| run.destroy("Cave.Other"));
        run.heap.collect();

        next.restore(run.save(format));
        let run = next;
        let copies = run.heap[run.world].persistent_level().actors_of::<SgMob>(&run.heap);
        let describe = |&it: &ObjectPtr<SgMob>| {
            let shield = it.find_component::<SgShield>(&run.heap).unwrap();
            (run.heap[it].speed, run.heap[it].components().len(), run.heap[shield].charge)
        };
        assert_eq!(Vec::from_iter(copies.iter().map(describe)), [(3, 2, 6), (3, 2, 6), (3, 3, 6)]);
    }
    Ok(())
}

#[test]
fn many_copies_of_a_design_are_numbered_in_turn() {
    let mut run = Run::with(&["Cave"]);
    for number in 2..100 {
        let level = run.load("Cave");
        assert_eq!(run.heap.name_of(level).as_str(), format!("Cave_{number}"));
    }
}

#[uclass(module = "Games", extends = Actor)]
struct SgAnt {
    #[uproperty(save_game)]
    trail: Vec<u32>,
    #[uproperty(save_game)]
    follows: ObjectPtr<SgAnt>,
}

/// A game this large is written and read with a look ahead.
#[test]
fn a_crowd_keeps_its_references() -> Result<()> {
    let (mut run, mut next, count) = (Run::new(), Run::new(), 17_000);
    (0..count).try_for_each(|_| run.world.spawn_actor::<SgAnt>(&mut run.heap).map(drop))?;
    let expected = |ants: &[ObjectPtr<SgAnt>], at: usize| {
        let follows = ants.get(at * 7919 % (2 * count)).copied().unwrap_or_default();
        (vec![at as u32; at % 4], follows)
    };
    let ants = run.world.actors_of::<SgAnt>(&run.heap);
    for (at, &ant) in ants.iter().enumerate() {
        (run.heap[ant].trail, run.heap[ant].follows) = expected(&ants, at);
    }
    next.restore(run.save(Format::Binary));
    let ants = next.world.actors_of::<SgAnt>(&next.heap);
    let found = ants.iter().map(|&it| (next.heap[it].trail.clone(), next.heap[it].follows));
    assert!(found.eq((0..count).map(|at| expected(&ants, at))));
    Ok(())
}
