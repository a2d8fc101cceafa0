use uobject::ErrorKind;

use super::*;

#[ustruct(module = "MassTests")]
struct Alarm;

#[ustruct(module = "MassTests")]
struct Whistle;

#[uclass(module = "MassTests", extends = OptIn)]
struct WakeEarly;

#[uclass]
impl Processor for WakeEarly {
    type Trigger = OnSignal<(Alarm, Whistle)>;
    type Thread = GameThread;
    type Query = (Entity, &Spot, Without<Asleep>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (entity, spot, ()) in chunk.fragments {
            note(chunk.heap, format!("early {}", spot.x));
            if spot.x == 100 {
                chunk.commands.signal::<Alarm>(entity);
            }
        }
    }
}

#[uclass(module = "MassTests", extends = OptIn, defaults(phase = Phase::PostPhysics))]
struct WakeLate;

#[uclass]
impl Processor for WakeLate {
    type Trigger = OnSignal<Alarm>;
    type Thread = GameThread;
    type Query = &Spot;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|spot| note(chunk.heap, format!("late {}", spot.x)));
    }
}

fn listen(heap: &mut Heap, mass: ObjectPtr<EntityManager>) {
    heap[mass].add_processor::<WakeEarly>().add_processor::<WakeLate>();
}

/// What each of `count` ticks of a tenth of a second has woken.
fn ticks(heap: &mut Heap, mass: ObjectPtr<EntityManager>, count: usize) -> Vec<String> {
    let tick = |_| mass.tick(heap, 0.1).map(|()| notes(heap).join(", ")).unwrap();
    (0..count).map(tick).collect()
}

#[test]
fn a_signal_wakes_an_entity_once_for_each_processor_that_it_matches() {
    let (mut heap, mass) = setup();
    listen(&mut heap, mass);
    let all = mass.spawn_batch(&mut heap, spots(0..6)).unwrap();
    mass.signal_batch::<Alarm>(&mut heap, &[all[4], all[1], all[4], all[5]], 0.0).unwrap();
    mass.signal_batch::<Whistle>(&mut heap, &all[1..3], 0.0).unwrap();
    mass.add(&mut heap, all[4], Asleep).unwrap();
    mass.destroy(&mut heap, all[5]).unwrap();
    mass.spawn(&mut heap, Spot { x: 9 }).unwrap();
    assert_eq!(ticks(&mut heap, mass, 2), ["early 1, early 2, late 1, late 4", ""]);
}

#[test]
fn a_processors_signal_reaches_a_later_phase_of_the_same_tick() {
    let (mut heap, mass) = setup();
    listen(&mut heap, mass);
    let entity = heap[mass].defer().spawn(Spot { x: 100 });
    heap[mass].defer().signal::<Whistle>(entity);
    heap[mass].defer().signal::<Whistle>(Entity::null());
    mass.flush(&mut heap).unwrap();
    assert_eq!(ticks(&mut heap, mass, 2), ["early 100, late 100"; 2]);
    assert_eq!(heap[mass].skipped_commands(), 1);
}

#[test]
fn a_delay_counts_the_ticks_whichever_phases_run() {
    let (mut heap, mass) = setup();
    listen(&mut heap, mass);
    let all = mass.spawn_batch(&mut heap, spots(0..2)).unwrap();
    mass.signal_after::<Whistle>(&mut heap, all[0], 0.3).unwrap();
    mass.signal_after::<Whistle>(&mut heap, all[1], 0.15).unwrap();
    assert_eq!(ticks(&mut heap, mass, 4), ["", "early 1", "early 0", ""]);

    mass.signal_after::<Alarm>(&mut heap, all[0], 2.0).unwrap();
    let run =
        |_| mass.run_phase(&mut heap, Phase::PostPhysics, 1.0).map(|()| notes(&mut heap).len());
    assert_eq!([0, 1].map(run).map(Result::unwrap), [0, 1]);

    for seconds in [-1.0, f32::NAN, f32::INFINITY] {
        let error = mass.signal_after::<Alarm>(&mut heap, all[0], seconds).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArguments);
        assert!(
            panic_of(|| heap[mass].defer().signal_after::<Alarm>(all[0], seconds))
                .contains("finite")
        );
    }
}

/// One signal has woken a processor that has yet to run, and another waits.
fn pending(heap: &mut Heap, mass: ObjectPtr<EntityManager>) {
    listen(heap, mass);
    let all = [mass.spawn(heap, Spot { x: 0 }).unwrap(), heap[mass].defer().spawn(Spot { x: 1 })];
    mass.flush(heap).unwrap();
    mass.signal::<Alarm>(heap, all[0]).unwrap();
    mass.signal_after::<Whistle>(heap, all[1], 0.3).unwrap();
    mass.run_phase(heap, Phase::PrePhysics, 0.1).unwrap();
    assert_eq!(notes(heap), ["early 0"]);
}

const REST: [&str; 3] = ["late 0", "early 1", ""];

#[test]
fn pending_signals_go_on_after_every_kind_of_save() {
    for format in [Format::Binary, Format::Json, Format::Text] {
        let (mut heap, mass) = setup();
        pending(&mut heap, mass);
        let (file, snapshot) =
            (mass.save(&mut heap, format).unwrap(), heap[mass].snapshot().unwrap());
        mass.destroy_all::<()>(&mut heap).unwrap();
        mass.restore(&mut heap, snapshot).unwrap();
        assert_eq!(ticks(&mut heap, mass, 3), REST);

        let (mut heap, mass) = setup();
        listen(&mut heap, mass);
        mass.spawn_batch(&mut heap, spots(5..9)).unwrap();
        mass.load(&mut heap, &file).unwrap();
        assert_eq!(ticks(&mut heap, mass, 3), REST);
    }
    for format in [Format::Binary, Format::Json] {
        let (mut heap, world, mass) = playing();
        pending(&mut heap, mass);
        let game = save_game(&heap, world, format);
        heap.load_with::<World>(&game, &LoadOptions::new().existing(world)).unwrap();
        assert_eq!(ticks(&mut heap, mass, 3), REST);
        let (mut heap, _, mass) = resumed(&game);
        listen(&mut heap, mass);
        assert_eq!(ticks(&mut heap, mass, 3), REST);
    }
}

#[test]
fn signals_of_unknown_types_are_kept_and_a_bad_time_is_refused() {
    let (mut heap, mass) = setup();
    pending(&mut heap, mass);
    let json = String::from_utf8(mass.save(&mut heap, Format::Json).unwrap()).unwrap();
    let (mut heap, mass) = setup();
    let off = json.replace(".Whistle", ".ModWhistle").replace(".WakeLate", ".ModLate");
    mass.load(&mut heap, off.as_bytes()).unwrap();
    ticks(&mut heap, mass, 9);
    let again = String::from_utf8(mass.save(&mut heap, Format::Json).unwrap()).unwrap();

    let (mut heap, mass) = setup();
    listen(&mut heap, mass);
    let error = mass.load(&mut heap, json.replace("0.19", "-0.19").as_bytes()).unwrap_err();
    assert!(error.kind() == ErrorKind::Corrupt && heap[mass].is_empty(), "{error}");
    let on = again.replace(".ModWhistle", ".Whistle").replace(".ModLate", ".WakeLate");
    mass.load(&mut heap, on.as_bytes()).unwrap();
    assert_eq!(ticks(&mut heap, mass, 3), REST);
}
