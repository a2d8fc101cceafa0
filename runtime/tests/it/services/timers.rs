//! Timers in one run.

use TimerMode::{Looping, Once};

use super::*;

#[test]
fn timers_fire_in_the_order_of_their_times_and_a_long_frame_loses_none() {
    for step in [3.0, 0.5, 0.1] {
        let mut run = Run::new();
        run.ringing("c", 3.0, Once);
        run.ringing("a", 1.0, Looping);
        run.ringing("b", 1.5, Looping);
        run.ringing("d", 2.0, Once);
        (0..(3.0 / step) as u32).for_each(|_| run.world.tick(&mut run.heap, step));
        assert_eq!(heard(), "a, b, a, d, c, a, b");
    }
}

#[test]
fn ticks_that_add_up_to_the_period_never_drift() {
    let mut run = Run::new();
    run.ringing("a", 0.7, Looping);
    assert!((0..5000).all(|_| run.tick(0.7) == "a"));
}

#[test]
fn a_timer_can_be_paused_and_cleared() {
    let mut run = Run::new();
    let (timer, world) = (run.ringing("a", 2.0, Looping), run.world);
    run.tick(0.5);
    assert!(world.pause_timer(&mut run.heap, timer) && world.is_timer_paused(&run.heap, timer));
    assert_eq!((run.tick(60.0), run.left(timer)), (String::new(), Some(1.5)));
    assert!(world.unpause_timer(&mut run.heap, timer));
    assert_eq!((run.tick(2.0), run.left(timer)), ("a".into(), Some(1.5)));

    let other = run.heap.add(World::default());
    other.tick(&mut run.heap, 60.0);
    assert!(!other.clear_timer(&mut run.heap, timer) && world.clear_timer(&mut run.heap, timer));
    let bell = run.bell("a");
    let later = world.set_timer(&mut run.heap, bell, SvBell::FN_KNOCK, 1);
    assert!(!world.clear_timer(&mut run.heap, timer) && !world.pause_timer(&mut run.heap, timer));
    assert_eq!((run.tick(60.0), run.left(later)), ("knock".into(), None));
}

#[test]
fn a_timer_can_clear_itself_or_one_that_is_due_too() {
    let mut run = Run::new();
    let (bell, world) = (run.spawn("a"), run.world);
    run.heap[bell].timer = world.set_looping_timer(&mut run.heap, bell, SvBell::FN_CLEAR, 1.0);
    assert_eq!(run.tick(5.0), "true");
    world.set_timer(&mut run.heap, bell, SvBell::FN_CLEAR, 1.0);
    run.heap[bell].timer = world.set_timer(&mut run.heap, bell, SvBell::FN_RING, 1.0);
    assert_eq!(run.tick(5.0), "true");
}

#[test]
fn a_timer_that_sets_itself_fires_once_a_tick() {
    let mut run = Run::new();
    let bell = run.spawn("a");
    run.world.set_timer(&mut run.heap, bell, SvBell::FN_AGAIN, 0.0);
    assert_eq!([run.tick(0.0), run.tick(9.0)], ["again", "again"]);
}

#[test]
fn bad_timers_are_errors() {
    let mut run = Run::new();
    let (bell, world) = (run.spawn("a"), run.world);
    let mut fault = |target: ObjectPtr<SvBell>, name, seconds: f64, mode| {
        world.try_set_timer(&mut run.heap, target, name, seconds, mode).unwrap_err().kind()
    };
    for seconds in [f64::NAN, f64::INFINITY, -1.0] {
        assert_eq!(fault(bell, "ring", seconds, Once), ErrorKind::OutOfRange);
    }
    for seconds in [f64::NAN, f64::INFINITY, -1.0, 0.0, 1e-12] {
        assert_eq!(fault(bell, "ring", seconds, Looping), ErrorKind::OutOfRange);
    }
    assert_eq!(fault(bell, "rung", 1.0, Once), ErrorKind::NotFound);
    assert_eq!(fault(bell, "tell", 1.0, Once), ErrorKind::TypeMismatch);
    assert_eq!(fault(ObjectPtr::null(), "ring", 1.0, Once), ErrorKind::InvalidHandle);
    assert!(world.set_looping_timer(&mut run.heap, bell, SvBell::FN_RING, 0.0).is_null());
    assert_eq!(Scheduler::count(&run.heap), 0);
}

#[test]
fn a_timer_that_panics_stops_no_other() {
    let mut run = Run::new();
    let bell = run.spawn("a");
    run.world.set_timer(&mut run.heap, bell, SvBell::FN_CRACK, 1.0);
    run.ringing("b", 1.0, Looping);
    assert!(catch_unwind(AssertUnwindSafe(|| run.tick(2.0))).is_err());
    assert_eq!([heard(), run.tick(1.0)], ["b, b", "b"]);
}

#[uclass(module = "Services", extends = ActorComponent)]
struct SvClapper {}

#[uclass]
impl SvClapper {
    #[ufunction]
    fn swing(&mut self) {
        say("swing");
    }
}

#[test]
fn a_timer_ends_with_its_object_and_leaves_nothing() -> Result<()> {
    let mut run = Run::with_tower();
    let (bell, world) = (run.spawn("a"), run.world);
    let clapper = bell.add_component::<SvClapper>(&mut run.heap)?;
    let loose = run.heap.add(SvClapper::default());
    world.set_looping_timer(&mut run.heap, clapper, SvClapper::FN_SWING, 1.0);
    world.set_timer(&mut run.heap, loose, SvClapper::FN_SWING, 1e9);
    let paused = world.set_timer(&mut run.heap, bell, SvBell::FN_RING, 1.0);
    world.pause_timer(&mut run.heap, paused);
    bell.destroy(&mut run.heap);
    assert_eq!((run.tick(2.0), run.left(paused)), ("Placed".into(), None));
    run.heap.collect();
    assert!(!run.heap.is_valid(loose) && Scheduler::count(&run.heap) == 1);

    run.heap.remove_from_root(world);
    run.heap.collect();
    assert!(!run.heap.is_valid(world) && Scheduler::count(&run.heap) == 0);
    Ok(())
}

#[test]
fn a_timer_ends_with_the_actor_around_its_object_unless_that_went_first() {
    let mut run = Run::new();
    let (bell, world) = (run.spawn("a"), run.world);
    let part = run.heap.new_object::<Object>(bell);
    let loot = run.heap.new_object::<SvClapper>(part);
    world.set_timer(&mut run.heap, loot, SvClapper::FN_SWING, 1.0);
    bell.destroy(&mut run.heap);
    assert_eq!(run.tick(1.0), "");
    world.set_timer(&mut run.heap, loot, SvClapper::FN_SWING, 1.0);
    assert_eq!(run.tick(1.0), "swing");
}

#[test]
fn an_actor_that_undo_brings_back_has_its_timer_once() -> Result<()> {
    let mut run = Run::with_tower();
    let (world, tower) = (run.world, run.heap.typed_outer(run.bell("Placed")).unwrap());
    run.heap.transact("Unload", |heap| world.unload_level(heap, tower))?;
    run.heap.undo();
    assert_eq!([run.tick(0.0), run.tick(2.0)], ["", "Placed"]);
    Ok(())
}

#[test]
fn a_tick_of_years_ends_and_the_next_ones_catch_up() {
    let mut run = Run::new();
    let bell = run.spawn("a");
    run.world.set_looping_timer(&mut run.heap, bell, SvBell::FN_COUNT, 1.0);
    bell.set_tick_enabled(&mut run.heap, false);
    run.tick(1_048_580.0);
    assert_eq!(run.heap[bell].ticks, 1_048_576);
    run.tick(0.0);
    assert_eq!(run.heap[bell].ticks, 1_048_580);
}

struct Holding(ObjectPtr<Object>);

impl Task for Holding {
    fn describe(&self) -> String {
        "a coroutine".into()
    }

    fn run(self: Box<Self>, heap: &mut Heap, _: ObjectId) {
        say(format!("holds {}", heap.is_valid(self.0)));
    }

    fn add_roots(&self, collector: &mut Collector) {
        collector.add(self.0);
    }
}

#[test]
fn a_task_keeps_what_it_holds_only_while_its_owner_lives() -> Result<()> {
    let mut run = Run::new();
    let bells = [("a", 1.0), ("b", 1e9)].map(|(name, seconds)| {
        let bell = run.spawn(name);
        let task = Box::new(Holding(run.heap.new_object(bell)));
        Scheduler::schedule(&mut run.heap, run.world, bell.into(), seconds, task).unwrap();
        bell
    });
    let options = SaveOptions::new(Format::Binary).save_game();
    let report = run.heap.save_with_report(run.world, &options)?.1;
    assert!(report.to_string().contains("a coroutine cannot be saved"), "{report}");

    bells[1].destroy(&mut run.heap);
    run.tick(0.0);
    run.heap.collect();
    assert!(!run.heap.is_garbage(bells[1]) && Scheduler::count(&run.heap) == 1);
    assert_eq!(run.tick(1.0), "holds true");
    Ok(())
}

#[test]
fn pause_and_dilation_apply_to_actors_and_timers() -> Result<()> {
    let mut run = Run::new();
    let (timer, world) = (run.ringing("a", 4.0, Once), run.world);
    let doomed = run.spawn("b");
    run.heap[world].set_paused(true);
    doomed.destroy(&mut run.heap);
    assert_eq!((run.tick(60.0), run.heap[run.bell("a")].ticks), (String::new(), 0));
    assert!(!run.heap.is_valid(doomed));

    world.set_paused(&mut run.heap, false);
    world.set_time_dilation(&mut run.heap, 0.25)?;
    run.tick(4.0);
    assert_eq!((run.heap[world].time_seconds(), run.left(timer)), (1.0, Some(3.0)));
    for factor in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(world.set_time_dilation(&mut run.heap, factor).is_err());
    }
    assert_eq!(run.tick(12.0), "a");
    Ok(())
}

struct Grip([ObjectId; 2]);

impl Task for Grip {
    fn describe(&self) -> String {
        "a grip".into()
    }

    fn run(self: Box<Self>, _: &mut Heap, _: ObjectId) {}

    fn add_roots(&self, collector: &mut Collector) {
        self.0.into_iter().for_each(|id| collector.add_id(id));
    }
}

#[test]
fn a_task_keeps_its_objects_alive_but_not_its_abandoned_world() -> Result<()> {
    let mut run = Run::new();
    let (owner, other, loose) = (run.spawn("a"), run.spawn("b"), run.heap.add(Object::default()));
    let Run { mut heap, world } = run;
    Scheduler::schedule(
        &mut heap,
        world,
        owner.into(),
        1.0,
        Box::new(Grip([other.into(), loose.into()])),
    )?;
    heap.collect();
    let file = heap.save(world, Format::Binary)?;
    // So many that marking takes several steps.
    (0..20_000).for_each(|_| {
        let it = heap.add(Object::default());
        heap.add_to_root(it);
    });
    assert!(heap.collect_step(std::time::Duration::ZERO).is_none());
    heap.load_with::<World>(&file, &LoadOptions::new().existing(world))?;
    assert_eq!(heap.property::<Vec<ObjectPtr<Object>>>(world, "task_references")?.len(), 2);
    while heap.collect_step(std::time::Duration::ZERO).is_none() {
        world.tick(&mut heap, 0.0);
    }
    assert!(heap.is_valid(loose));
    heap.remove_from_root(world);
    heap.collect();
    assert!(!heap.is_valid(world) && !heap.is_valid(loose) && Scheduler::count(&heap) == 0);
    Ok(())
}
