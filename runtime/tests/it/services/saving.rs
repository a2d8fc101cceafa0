//! Timers in save games.

use TimerMode::{Looping, Once};

use super::*;

#[test]
fn timers_go_on_in_their_order_and_none_is_doubled() -> Result<()> {
    for format in FORMATS {
        let mut run = Run::with_tower();
        run.spawn("older");
        run.ringing("a", 2.0, Once);
        let (older, paused) = (run.bell("older"), run.ringing("b", 1.0, Looping));
        run.world.set_timer(&mut run.heap, older, SvBell::FN_RING, 2.0);
        run.tick(0.5);
        run.world.pause_timer(&mut run.heap, paused);
        run.world.set_time_dilation(&mut run.heap, 2.0)?;
        let save = run.save(format);
        run.world.set_time_dilation(&mut run.heap, 1.0)?;
        run.world.set_looping_timer(&mut run.heap, older, SvBell::FN_KNOCK, 1.0);
        run.bell("Placed").destroy(&mut run.heap);
        run.tick(7.0);

        let mut made = Run::new();
        made.world = made.heap.load::<World>(&save)?.root;
        let mut runs = [run, Run::new(), Run::with_tower(), made];
        runs[..3].iter_mut().for_each(|run| run.restore(&save));
        for mut run in runs {
            assert_eq!([run.tick(0.5), run.tick(0.25)], ["", "Placed, a, older"]);
            let (placed, paused) = (run.bell("Placed"), run.heap[run.bell("b")].timer);
            assert_eq!(run.left(run.heap[placed].unsaved_timer), Some(2.0));
            assert!(run.world.unpause_timer(&mut run.heap, paused));
            assert_eq!(run.tick(1.0), "b, b, Placed");
        }
    }
    Ok(())
}

#[test]
fn a_restored_game_saves_as_the_same_bytes() {
    let mut run = Run::with_tower();
    run.ringing("a", 0.25, Once);
    run.ringing("b", 3.0, Looping);
    run.tick(0.5);
    let (save, mut next) = (run.save(Format::Json), Run::new());
    next.restore(&save);
    assert_eq!(String::from_utf8(next.save(Format::Json)), String::from_utf8(save));
}

#[test]
fn the_saved_handle_of_an_ended_timer_names_no_later_one() {
    let mut run = Run::new();
    run.ringing("a", 1.0, Once);
    run.tick(1.0);
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    run.restore(save);
    let bell = run.bell("a");
    let (old, new) =
        (run.heap[bell].timer, run.world.set_timer(&mut run.heap, bell, SvBell::FN_RING, 1));
    assert_eq!([run.left(old), run.left(new)], [None, Some(1.0)]);
}

#[test]
fn timers_wait_while_their_level_is_streamed_out() -> Result<()> {
    let mut run = Run::with_tower();
    let (keeper, placed) = (run.spawn("keeper"), run.bell("Placed"));
    run.heap[keeper].timer = run.heap[placed].unsaved_timer;
    run.tick(1.5);
    let tower = run.heap.typed_outer(placed).unwrap();
    run.world.stream_out(&mut run.heap, tower)?;
    assert_eq!(run.tick(60.0), "");
    let mut next = Run::new();
    next.restore(run.save(Format::Json));
    for mut run in [run, next] {
        run.world.stream_in(&mut run.heap, "Tower")?;
        let timer = run.heap[run.bell("keeper")].timer;
        assert_eq!((run.left(timer), run.tick(2.5)), (Some(0.5), "Placed, Placed".into()));
        assert!(run.world.clear_timer(&mut run.heap, timer) && run.tick(9.0).is_empty());
    }
    Ok(())
}

#[test]
fn a_patch_may_rename_or_remove_the_function_or_the_class() {
    let mut run = Run::new();
    let bell = run.spawn("a");
    run.world.set_timer(&mut run.heap, bell, SvBell::FN_KNOCK, 1.0);
    let save = String::from_utf8(run.save(Format::Json)).unwrap();
    run.restore(save.replace("knock", "bang"));
    assert_eq!(run.tick(1.0), "knock");

    let faults = [("knock", "gone"), ("knock", "tell"), (r#""period": 0.0"#, r#""period": 1e-30"#)];
    for (from, to) in faults {
        let report = run.try_restore(save.replace(from, to));
        assert!(report.has_losses() && report.to_string().contains("has ended"), "{report}");
        assert_eq!(run.tick(9.0), "");
    }

    let mut off = Run::new();
    assert!(off.try_restore(save.replace("Services.SvBell", "Mod.Gone")).has_losses());
    let kept = String::from_utf8(off.save(Format::Json)).unwrap();
    run.restore(kept.replace("Mod.Gone", "Services.SvBell"));
    assert_eq!(run.tick(1.0), "knock");
}

#[uclass(module = "Services")]
struct SvRope {
    slot: Vec<u8>,
}

#[uclass]
impl SvRope {
    #[ufunction]
    fn autosave(this: ObjectPtr<Self>, heap: &mut Heap) -> Result<()> {
        let options = SaveOptions::new(Format::Binary).save_game();
        let (slot, report) = heap.save_with_report(heap.world_of(this).unwrap(), &options)?;
        heap[this].slot = slot;
        say(report.iter().map(|it| it.message()).collect::<String>());
        Ok(())
    }
}

#[test]
fn a_save_from_a_timer_holds_those_that_are_due_and_reports_what_it_lacks() {
    let mut run = Run::new();
    let rope = run.heap.new_object::<SvRope>(run.world);
    run.world.set_looping_timer(&mut run.heap, rope, SvRope::FN_AUTOSAVE, 2.5);
    run.ringing("a", 1.0, Looping);
    let lines = run.tick(4.0);
    assert!(lines.starts_with("a, a, a timer of `autosave` is not saved"), "{lines}");
    let mut next = Run::new();
    next.restore(&run.heap[rope].slot);
    assert_eq!(next.tick(0.0), "a, a");
}

#[test]
fn a_restore_does_not_move_a_timer_that_it_leaves_alone() {
    let mut run = Run::new();
    let (save, rope) = (run.save(Format::Binary), run.heap.add(SvRope::default()));
    run.heap.add_to_root(rope);
    let timer = run.world.set_timer(&mut run.heap, rope, SvRope::FN_AUTOSAVE, 60.0);
    run.tick(50.0);
    run.restore(save);
    assert_eq!((run.heap[run.world].time_seconds(), run.left(timer)), (0.0, Some(10.0)));
}

#[test]
fn a_small_save_of_a_large_game_has_its_own_timers_and_reports_those_it_lacks() -> Result<()> {
    let mut run = Run::with_tower();
    (0..50).for_each(|number| _ = run.ringing(&format!("b{number}"), 99.0, Once));
    let placed = run.bell("Placed");
    let (tower, rope) =
        (run.heap.typed_outer::<Level>(placed).unwrap(), run.heap.new_object::<SvRope>(placed));
    run.world.set_timer(&mut run.heap, rope, SvRope::FN_AUTOSAVE, 99.0);
    let report = run.heap.save_with_report(tower, &SaveOptions::new(Format::Json).save_game())?.1;
    assert!(report.to_string().contains("`autosave` is not saved"), "{report}");
    run.tick(1.5);
    run.world.stream_out(&mut run.heap, tower)?;
    run.world.stream_in(&mut run.heap, "Tower")?;
    assert_eq!(run.tick(0.5), "Placed");
    Ok(())
}
