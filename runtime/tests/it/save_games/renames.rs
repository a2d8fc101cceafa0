//! Placed actors that are renamed in play.

use super::references::{expect_link, link};
use super::*;

impl Run {
    fn rename(&mut self, path: &str, name: &str) {
        self.heap.rename(self.find::<Object>(path).expect(path), name).unwrap();
    }
}

#[test]
fn a_rename_is_saved_and_a_later_one_is_taken_back() {
    for format in FORMATS {
        let mut run = Run::with(&["Cave", "Town"]);
        let before = run.save(format);
        run.rename("Cave.A", "Ada");
        run.rename("Cave.B.vitals", "Heart");
        link(&mut run, "Town.A", "Cave.Ada");
        let after = run.save(format);
        run.restore(&before);
        assert_eq!((&run.actors()[0][..], run.save(format)), ("Cave.A", before));
        for mut run in [run, Run::new(), Run::with(&["Cave"])] {
            run.restore(&after);
            assert_eq!(run.save(format), after);
            run.stream_out("Cave");
            run.restore(run.save(format));
            run.stream_in("Cave");
            expect_link(&mut run, "Town.A", "Cave.Ada");
            assert_eq!(Some(run.at("Cave.B").vitals), run.find("Cave.B.Heart"));
        }
    }
}

#[test]
fn names_pass_among_placed_spawned_and_destroyed_actors() {
    let plays: [fn(&mut Run); 3] = [
        |run| {
            [("A", "C"), ("B", "A"), ("C", "B")]
                .iter()
                .for_each(|(from, to)| run.rename(&format!("Cave.{from}"), to))
        },
        |run| {
            run.rename("Cave.A", "Ada");
            run.spawn_in(run.find("Cave").unwrap(), "A");
        },
        |run| {
            run.destroy("Cave.B");
            run.rename("Cave.A", "B");
        },
    ];
    let describe = |run: &Run| {
        let speeds =
            run.world.actors_of::<SgMob>(&run.heap).into_iter().map(|it| run.heap[it].speed);
        (run.actors(), Vec::from_iter(speeds))
    };
    let played = |play: Option<fn(&mut Run)>| {
        let mut run = Run::with(&["Cave"]);
        play.inspect(|play| play(&mut run));
        run
    };
    let all = || plays.into_iter().map(Some).chain([None]);
    for (saved, live) in all().flat_map(|saved| all().map(move |live| (saved, live))) {
        let (saved, mut live) = (played(saved), played(live));
        live.restore(saved.save(Format::Binary));
        assert_eq!(describe(&live), describe(&saved));
    }
}

#[test]
fn a_patch_that_takes_the_name_wins_and_is_reported() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    run.rename("Cave.A", "C");
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    run.spawn_in(run.design("Cave"), "C");
    assert!(run.try_restore(save)?.to_string().contains("`C` is taken"));
    assert_eq!(run.actors(), ["Cave.A", "Cave.B", "Cave.C"]);
    Ok(())
}

#[test]
fn a_restore_that_fails_renames_nothing() {
    let mut run = Run::with(&["Cave"]);
    run.rename("Cave.A", "Ada");
    run.at("Cave.B").kills = 77;
    let (save, mut run) =
        (run.json().replace("\"kills\": 77", "\"kills\": true"), Run::with(&["Cave"]));
    let options = LoadOptions::new().existing(run.world).strict();
    assert!(run.heap.load_with::<World>(save.as_bytes(), &options).is_err());
    assert_eq!(run.actors(), ["Cave.A", "Cave.B"]);
}

#[test]
fn a_spawned_actor_loses_the_name_that_it_got_since() -> Result<()> {
    let mut run = Run::new();
    let mob = run.world.spawn_actor::<SgSquib>(&mut run.heap)?;
    let save = run.save(Format::Binary);
    run.heap.rename(mob, "Late")?;
    run.restore(&save);
    assert_eq!((run.find::<SgSquib>("Late"), run.save(Format::Binary)), (None, save));
    Ok(())
}

/// Unlike a mob, it never asks for its name.
#[uclass(module = "Games", extends = Actor)]
struct SgSquib {}
