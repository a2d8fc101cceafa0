//! Actors and components whose tick is off.

use super::*;

#[uclass(module = "Services", extends = ActorComponent)]
struct SvWheel {
    /// Its tick turns this one's on.
    #[uproperty]
    wakes: ObjectPtr<SvBell>,
}

#[uclass]
impl SvWheel {
    #[ufunction(override)]
    fn tick(this: ObjectPtr<Self>, heap: &mut Heap, _delta_seconds: f32) {
        say(heap.name_of(this.get_owner(heap)).to_string());
        if let Some(bell) = heap.cast::<SvBell>(heap[this].wakes) {
            bell.set_tick_enabled(heap, true);
        }
    }
}

/// A bell that has been left out of a tick.
fn sleeper(run: &mut Run, name: &str) -> ObjectPtr<SvBell> {
    let bell = run.spawn(name);
    bell.set_tick_enabled(&mut run.heap, false);
    (0..2).for_each(|_| _ = run.tick(1.0));
    bell
}

#[test]
fn actors_and_components_are_turned_off_apart_and_keep_their_order() -> Result<()> {
    let mut run = Run::new();
    let bells = ["a", "b", "c"].map(|name| sleeper(&mut run, name));
    let [c, b, a] = [2, 1, 0].map(|at| bells[at].add_component::<SvWheel>(&mut run.heap).unwrap());
    assert_eq!(run.tick(1.0), "a, b, c");
    [a, b].iter().for_each(|it| it.set_tick_enabled(&mut run.heap, false));
    assert_eq!([run.tick(1.0), run.tick(1.0)], ["c", "c"]);
    a.set_tick_enabled(&mut run.heap, true);
    assert_eq!(run.tick(1.0), "a, c");
    assert!(bells.iter().all(|&it| run.heap[it].ticks == 0) && c.is_tick_enabled(&run.heap));
    Ok(())
}

#[test]
fn one_that_is_turned_on_in_a_tick_has_its_first_next_time() -> Result<()> {
    for has_slept in [false, true] {
        let mut run = Run::new();
        let wheel = run.spawn("a").add_component::<SvWheel>(&mut run.heap)?;
        let bell = if has_slept { sleeper(&mut run, "b") } else { run.spawn("b") };
        bell.set_tick_enabled(&mut run.heap, false);
        run.heap[wheel].wakes = bell;
        (0..2).for_each(|_| _ = run.tick(1.0));
        assert_eq!(run.heap[bell].ticks, 1);
    }
    Ok(())
}

#[test]
fn one_whose_tick_is_off_still_ends_and_gets_components() -> Result<()> {
    let mut run = Run::new();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| sleeper(&mut run, name));
    run.heap[d].ticks = 7;
    run.heap.mark_as_garbage(b);
    run.heap.collect();
    assert_eq!((run.tick(1.0), run.heap[run.world].actors().len()), (String::new(), 3));
    a.destroy(&mut run.heap);
    run.heap.new_object::<SvWheel>(c);
    assert_eq!((run.tick(1.0), run.heap[run.world].actors().len()), ("c".into(), 2));

    run.heap.transact("Destroy", |heap| d.destroy(heap))?;
    run.heap.undo();
    (0..2).for_each(|_| _ = run.tick(1.0));
    run.heap.redo();
    run.tick(1.0);
    assert!(!run.heap.is_valid(d) && run.heap[d].ticks == 7);
    Ok(())
}

#[test]
fn the_saved_choice_wins_over_that_of_begin_play() {
    let mut run = Run::with_tower();
    let (placed, late) = (run.bell("Placed"), run.spawn("late"));
    sleeper(&mut run, "a");
    placed.set_tick_enabled(&mut run.heap, true);
    let save = run.save(Format::Binary);
    [placed, late].iter().for_each(|it| it.set_tick_enabled(&mut run.heap, false));
    (0..2).for_each(|_| _ = run.tick(1.0));
    for mut run in [run, Run::new(), Run::with_tower()] {
        run.restore(&save);
        run.tick(0.0);
        assert_eq!(["Placed", "late", "a"].map(|it| run.heap[run.bell(it)].ticks), [1, 3, 0]);
    }
}
