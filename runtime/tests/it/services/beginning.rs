//! What a `begin_play` sets up, when it meets restores, copies and undo.

use super::*;

/// A run in which a patch has given the placed bell its timer, and a save from before that.
fn patched() -> (Run, Vec<u8>) {
    let mut old = Run::new();
    let design = old.heap.find::<SvBell>("/Game/Tower.Tower:Placed").unwrap();
    old.heap[design].period = 0.0;
    let tower = old.heap.typed_outer(design).unwrap();
    old.world.load_level(&mut old.heap, tower).unwrap();
    (Run::with_tower(), old.save(Format::Binary))
}

#[test]
fn a_restore_keeps_what_a_patched_begin_play_has_set_up() {
    let (mut playing, save) = patched();
    playing.tick(1.5);
    for mut run in [playing, Run::new()] {
        run.restore(&save);
        let bell = run.bell("Placed");
        assert_eq!(run.left(run.heap[bell].unsaved_timer), Some(2.0));
        assert_eq!((run.tick(4.0), run.heap[bell].ticks), ("Placed, Placed".into(), 0));
    }
}

#[test]
fn a_cleared_timer_stays_cleared() -> Result<()> {
    for format in FORMATS {
        let mut run = Run::with_tower();
        let (ringing, timer) = (run.save(format), run.heap[run.bell("Placed")].unsaved_timer);
        run.world.clear_timer(&mut run.heap, timer);
        let save = run.save(format);
        for mut run in [run, Run::new(), Run::with_tower()] {
            run.restore(&save);
            assert_eq!(run.tick(9.0), "");
            let tower = run.heap.typed_outer(run.bell("Placed")).unwrap();
            run.world.stream_out(&mut run.heap, tower)?;
            run.world.stream_in(&mut run.heap, "Tower")?;
            assert_eq!(run.tick(9.0), "");
            run.restore(&ringing);
            assert_eq!(run.tick(2.0), "Placed");
        }
    }
    Ok(())
}

#[uclass(module = "Services", extends = Actor)]
struct SvEar {
    #[uproperty]
    on_sound: MulticastDelegate<(i32,)>,
    #[uproperty(save_game)]
    timer: TimerHandle,
}

#[uclass]
impl SvEar {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap.listen(this, |it| &mut it.on_sound, this, |_, _| say("own")).unwrap();
        let (world, old) = (heap.world_of(this).unwrap(), heap[this].timer);
        world.clear_timer(heap, old);
        heap[this].timer = world.set_timer(heap, this, Self::FN_TWITCH, 5.0);
    }

    #[ufunction]
    fn twitch(&mut self) {
        say("twitch");
    }
}

#[test]
fn a_restored_begin_play_may_clear_its_timer_and_set_it_again() -> Result<()> {
    let mut run = Run::new();
    run.world.spawn_actor::<SvEar>(&mut run.heap)?;
    let mut next = Run::new();
    next.restore(run.save(Format::Binary));
    assert_eq!(next.tick(9.0), "twitch");
    Ok(())
}

#[test]
fn beginning_play_anew_after_an_undo_doubles_no_closure() -> Result<()> {
    let Run { mut heap, world } = Run::new();
    let level = world.add_level(&mut heap, "Cave")?;
    let ear = level.spawn_actor::<SvEar>(&mut heap)?;
    heap.listen(ear, |it| &mut it.on_sound, ear, |_, _| say("later"))?;
    heap.transact("Unload", |heap| world.unload_level(heap, level))?;
    assert!(heap.undo());
    world.tick(&mut heap, 0.0);
    heap.broadcast(ear, |it| &it.on_sound, (1,));
    assert_eq!(heard(), "later, own");
    Ok(())
}

#[test]
fn the_handle_in_a_copy_names_none_of_its_timers() -> Result<()> {
    let mut run = Run::new();
    run.ringing("a", 1.0, TimerMode::Once);
    let original = run.bell("a");
    let copy = run.world.spawn_actor_from(&mut run.heap, original)?;
    run.world.set_timer(&mut run.heap, copy, SvBell::FN_KNOCK, 1.0);
    let copied = run.heap[copy].timer;
    assert!(!run.world.clear_timer(&mut run.heap, copied));
    assert_eq!(run.tick(1.0), "a, knock");
    Ok(())
}

#[uclass(module = "Services", extends = Actor)]
struct SvHerald {}

#[uclass]
impl SvHerald {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        if !heap[this].was_restored() {
            heap.world_of(this).unwrap().set_timer(heap, this, Self::FN_GREET, 1.0);
        }
    }

    #[ufunction]
    fn greet(&mut self) {
        say("greeting");
    }
}

#[test]
fn a_timer_that_fired_after_one_restore_is_not_started_by_the_next() -> Result<()> {
    let start = || -> Result<Run> {
        let mut run = Run::new();
        let request = NewObject::<SvHerald>::new().name("Herald");
        run.world.spawn_actor_with(&mut run.heap, request, |_, _| Ok(())).map(|_| run)
    };
    let (mut second, mut third) = (Run::new(), start()?);
    second.restore(start()?.save(Format::Binary));
    assert_eq!(second.tick(1.0), "greeting");
    third.restore(second.save(Format::Binary));
    assert_eq!(third.tick(9.0), "");
    Ok(())
}
