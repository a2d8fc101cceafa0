//! Levels that leave a world and come back as they were.

use super::references::{expect_link, link};
use super::*;

const PAIRS: [(&str, &str); 4] =
    [("Cave.A", "Town.B"), ("Town.A", "Cave.Imp"), ("Hero", "Cave.A"), ("Cave.Imp", "Hero")];

fn played() -> Run {
    let mut run = Run::with(&["Cave", "Town"]);
    run.spawn("Hero");
    run.spawn_in(run.find("Cave").unwrap(), "Imp");
    run.destroy("Cave.B");
    PAIRS.iter().for_each(|(from, to)| link(&mut run, from, to));
    let bag = run.heap.add(SgBag { coins: 12 });
    (run.at("Cave.A").bag, run.at("Town.A").bag, run.at("Cave.A").kills) = (bag, bag, 7);
    run
}

#[track_caller]
fn expect_played(run: &mut Run) {
    PAIRS.iter().for_each(|(from, to)| expect_link(run, from, to));
    let bag = run.at("Cave.A").bag;
    assert_eq!((run.at("Town.A").bag, run.heap[bag].coins), (bag, 12));
    assert_eq!((run.at("Cave.A").kills, run.find::<SgMob>("Cave.B")), (7, None));
    assert_eq!(run.heap[run.world].streamed_out_levels().count(), 0);
}

#[test]
fn a_level_comes_back_with_its_state_and_the_references_to_it() {
    let mut run = played();
    log();
    run.stream_out("Cave");
    assert_eq!(run.actors(), ["Town.A", "Town.B", "Hero"]);
    assert_eq!(Vec::from_iter(run.heap[run.world].streamed_out_levels()), ["Cave"]);
    run.stream_in("Cave");
    assert_eq!(log(), ["A ends", "Imp ends", "A is back with 7", "Imp is back with 0"]);
    expect_played(&mut run);
}

#[test]
fn levels_go_out_and_in_in_any_order_and_through_saves() {
    let orders = [["Cave", "Town"], ["Town", "Cave"]];
    for (out, back) in orders.iter().flat_map(|out| orders.map(|back| (out, back))) {
        for format in [None, Some(Format::Binary), Some(Format::Json)] {
            let mut run = played();
            for (name, is_in) in
                out.iter().map(|it| (it, false)).chain(back.iter().map(|it| (it, true)))
            {
                if is_in {
                    run.stream_in(name)
                } else {
                    run.stream_out(name)
                }
                if let Some(save) = format.map(|format| run.save(format)) {
                    // With a second world, so that the paths differ from those in the save.
                    let has_moved = run.heap.name_of(run.world) == "World_1";
                    run = Run::with(&["Cave"]);
                    if !has_moved {
                        run.world = run.heap.add(World::default());
                        run.heap.add_to_root(run.world);
                    }
                    run.restore(save);
                }
            }
            expect_played(&mut run);
        }
    }
}

#[test]
fn a_restore_streams_levels_in_and_out() {
    let mut run = played();
    let loaded = run.save(Format::Binary);
    run.stream_out("Cave");
    let out = run.save(Format::Binary);
    run.restore(&loaded);
    expect_played(&mut run);
    run.restore(&out);
    assert_eq!(run.actors(), ["Town.A", "Town.B", "Hero"]);
    run.stream_in("Cave");
    expect_played(&mut run);
}

#[test]
fn loading_a_level_again_starts_it_fresh() {
    let mut run = played();
    run.stream_out("Cave");
    run.load("Cave");
    assert_eq!((run.at("Cave.A").kills, run.at("Cave.B").was_restored()), (0, false));
    let error = run.world.stream_in(&mut run.heap, "Cave").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
}

#[test]
fn a_design_that_no_file_has_lives_while_its_level_is_out() {
    let mut run = played();
    let design = run.design("Cave");
    run.heap.remove_from_root(design);
    run.stream_out("Cave");
    run.stream_in("Cave");
    expect_played(&mut run);
}

#[test]
fn a_soft_reference_follows_an_actor_that_was_renamed_while_its_level_was_out() {
    let mut run = played();
    run.stream_out("Cave");
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    let placed = run.heap.find::<SgMob>("/Game/Cave.Cave:A").unwrap();
    run.heap.rename(placed, "Alpha").unwrap();
    run.restore(save);
    run.stream_in("Cave");
    expect_link(&mut run, "Hero", "Cave.Alpha");
}

#[test]
fn an_object_that_a_level_shares_comes_back_as_one() {
    for format in FORMATS {
        let mut run = Run::with(&["Cave", "Town"]);
        let bag = run.heap.add_in(run.mob("Cave.A"), SgBag { coins: 4 });
        run.at("Cave.A").bag = bag;
        run.at("Town.A").bag = bag;
        run.stream_out("Cave");
        let (save, mut next) = (run.save(format), Run::new());
        next.restore(save);
        for mut run in [run, next] {
            run.stream_in("Cave");
            let bag = run.at("Cave.A").bag;
            assert_eq!((run.at("Town.A").bag, run.heap[bag].coins), (bag, 4));
        }
    }
}

#[uclass(module = "Games")]
struct SgHud {
    #[uproperty]
    shows: ObjectPtr<SgMob>,
}

#[test]
fn an_object_that_the_world_does_not_hold_finds_its_actor_again() {
    let mut run = Run::with(&["Cave"]);
    let hud = run.heap.add(SgHud { shows: run.mob("Cave.A") });
    run.heap.add_to_root(hud);
    run.stream_out("Cave");
    run.stream_in("Cave");
    assert_eq!(run.heap[hud].shows, run.mob("Cave.A"));
}

#[test]
fn the_redirects_of_a_restore_reach_its_levels_that_are_out() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    run.spawn_in(run.find("Cave").unwrap(), "Rat");
    run.stream_out("Cave");
    let (save, mut run) = (run.json().replace("Games.SgMob", "Games.SgBeast"), Run::new());
    let mut redirects = uobject::serial::Redirects::new();
    redirects.add_type("SgBeast", "SgMob");
    let options = LoadOptions::new().existing(run.world).redirects(redirects);
    run.heap.load_with::<World>(save.as_bytes(), &options)?;
    assert!(!run.world.stream_in(&mut run.heap, "Cave")?.report.has_losses());
    assert_eq!(run.actors(), ["Cave.A", "Cave.B", "Cave.Rat"]);
    Ok(())
}

#[test]
fn levels_that_are_out_count_in_telling_whose_save_it_is() -> Result<()> {
    let mut run = Run::with(&["Cave", "Town"]);
    run.stream_out("Town");
    let in_a_mods_level = run.json().replace("/Game/Cave", "/Mod/Cave");
    run.stream_out("Cave");
    let foreign = run.json().replace("/Game/", "/Other/");

    let mut run = Run::with(&["Cave"]);
    assert!(run.try_restore(foreign).is_err());
    assert_eq!(run.actors(), ["Cave.A", "Cave.B"]);
    assert!(run.try_restore(in_a_mods_level)?.losses().all(|it| it.is_kept()));
    run.stream_in("Town");
    assert_eq!(run.actors(), ["Town.A", "Town.B"]);
    Ok(())
}

#[test]
fn the_save_of_one_level_refers_to_actors_of_another_that_is_out() -> Result<()> {
    for format in FORMATS {
        for (is_out_when_saved, is_out_when_restored) in
            [(true, true), (true, false), (false, true)]
        {
            let mut run = Run::with(&["Cave", "Town"]);
            let target = run.mob("Town.B");
            let friend = SoftObjectPtr::to(&run.heap, target);
            let mob = run.at("Cave.A");
            (mob.target, mob.watched, mob.friend) = (target, target.into(), friend);
            is_out_when_saved.then(|| run.stream_out("Town"));
            let save = run.heap.save_with(run.find::<Level>("Cave").unwrap(), &game(format))?;

            let mut run = Run::with(&["Town", "Cave"]);
            is_out_when_restored.then(|| run.stream_out("Town"));
            let options = LoadOptions::new().existing(run.find::<Level>("Cave").unwrap());
            assert!(run.heap.load_with::<Level>(&save, &options)?.report.is_empty());
            is_out_when_restored.then(|| run.stream_in("Town"));
            let (mob, target) = (&run.heap[run.mob("Cave.A")], Some(run.mob("Town.B")));
            let found = [Some(mob.target), mob.watched.get(&run.heap), mob.friend.get(&run.heap)];
            assert_eq!(found, [target; 3]);
        }
    }
    Ok(())
}

#[test]
fn unmarked_pointers_follow_a_level_through_restores() {
    let states = [false, true];
    for (is_out_in_save, is_out_now) in states.into_iter().flat_map(|a| states.map(|b| (a, b))) {
        let mut run = played();
        let hud = run.heap.add(SgHud { shows: run.mob("Cave.Imp") });
        run.heap.add_to_root(hud);
        run.at("Hero").partner = run.mob("Cave.A");
        is_out_in_save.then(|| run.stream_out("Cave"));
        let save = run.save(Format::Binary);
        is_out_in_save.then(|| run.stream_in("Cave"));
        is_out_now.then(|| run.stream_out("Cave"));
        run.restore(&save);
        run.restore(&save);
        is_out_in_save.then(|| run.stream_in("Cave"));
        assert_eq!(run.heap[hud].shows, run.mob("Cave.Imp"));
        assert_eq!(run.mob("Cave.A"), run.at("Hero").partner);
        expect_played(&mut run);
    }
}
