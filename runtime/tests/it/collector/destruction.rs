//! The order of the last hooks, waiting for readiness, and panics.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::*;

/// What the objects of one test have been through.
#[derive(Default)]
struct Diary {
    events: Mutex<Vec<(&'static str, u8)>>,
    busy: AtomicBool,
}

impl Diary {
    fn of(&self, number: u8) -> Vec<&'static str> {
        let events = self.events.lock().unwrap();
        events.iter().filter(|event| event.1 == number).map(|event| event.0).collect()
    }

    fn len(&self) -> usize {
        self.events.lock().unwrap().len()
    }
}

#[derive(Default)]
struct Witness {
    diary: Arc<Diary>,
    number: u8,
    panics_in: &'static str,
}

impl Witness {
    fn check(&self, event: &'static str) {
        assert!(event != self.panics_in, "{event}");
    }

    fn note(&self, event: &'static str) {
        self.diary.events.lock().unwrap().push((event, self.number));
        self.check(event);
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.note("drop");
    }
}

#[uclass(module = "Collector")]
struct GcMortal {
    witness: Witness,
}

#[uclass]
impl ObjectHooks for GcMortal {
    fn add_referenced_objects(&self, _: &mut Collector) {
        self.witness.check("report");
    }

    fn begin_destroy(&mut self) {
        self.witness.note("begin");
    }

    fn is_ready_for_finish_destroy(&self) -> bool {
        self.witness.check("ready");
        self.witness.number != SLOW || !self.witness.diary.busy.load(Relaxed)
    }

    fn finish_destroy(&mut self) {
        self.witness.note("finish");
    }
}

#[uclass(module = "Collector", extends = GcMortal)]
struct GcDerived {}

#[uclass]
impl ObjectHooks for GcDerived {
    fn begin_destroy(&mut self) {
        self.witness.note("derived begins");
    }

    fn finish_destroy(&mut self) {
        self.witness.note("derived finishes");
    }
}

/// The one object that is not ready while the diary is busy.
const SLOW: u8 = 1;
const WHOLE_LIFE: [&str; 3] = ["begin", "finish", "drop"];

/// A heap with three dead objects, of which the middle one may panic.
fn three_mortals(panics_in: &'static str) -> (Heap, Arc<Diary>, [ObjectPtr<GcMortal>; 3]) {
    let (mut heap, diary) = (Heap::new(), Arc::<Diary>::default());
    let mortals = [(0, ""), (1, panics_in), (2, "")].map(|(number, panics_in)| {
        heap.add(GcMortal { witness: Witness { diary: Arc::clone(&diary), number, panics_in } })
    });
    (heap, diary, mortals)
}

#[test]
fn all_begin_before_any_finishes_however_they_die() {
    let endings: [fn(Heap); 3] =
        [|mut heap| _ = heap.collect(), |mut heap| _ = finish_by_steps(&mut heap), drop];
    for end in endings {
        let (heap, diary, _) = three_mortals("");
        end(heap);
        let events: Vec<_> = diary.events.lock().unwrap().iter().map(|event| event.0).collect();
        assert_eq!(events, WHOLE_LIFE.map(|event| [event; 3]).concat());
    }
}

#[test]
fn every_level_is_destroyed_derived_first() {
    let (mut heap, diary) = (Heap::new(), Arc::<Diary>::default());
    let witness = Witness { diary: Arc::clone(&diary), number: 0, panics_in: "" };
    heap.add(GcDerived { base: GcMortal { witness } });
    heap.collect();
    assert_eq!(diary.of(0), ["derived begins", "begin", "derived finishes", "finish", "drop"]);
}

#[test]
fn the_smallest_step_runs_at_most_one_hook_or_drop() {
    let (mut heap, diary, _) = three_mortals("");
    let mut seen = 0;
    while heap.collect_step(Duration::ZERO).is_none() {
        assert!(diary.len() - std::mem::replace(&mut seen, diary.len()) <= 1);
    }
    assert_eq!((seen, diary.len()), (8, 9));
}

#[test]
fn a_heap_dropped_at_any_step_destroys_everything_once() {
    for steps in 0..20 {
        let (mut heap, diary, mortals) = three_mortals("");
        heap.add_to_root(mortals[0]);
        (0..steps).for_each(|_| _ = heap.collect_step(Duration::ZERO));
        drop(heap);
        (0..3).for_each(|number| assert_eq!(diary.of(number), WHOLE_LIFE));
    }
}

#[test]
fn an_object_that_is_not_ready_blocks_no_step_and_no_other_object() {
    let (mut heap, diary, mortals) = three_mortals("");
    heap.gc_settings_mut().finish_destroy_wait = Duration::MAX;
    diary.busy.store(true, Relaxed);
    (0..10).for_each(|_| assert!(heap.collect_step(Duration::MAX).is_none()));
    assert!(!heap.is_valid(mortals[1]));
    assert_eq!((diary.of(SLOW), diary.of(2)), (vec!["begin"], WHOLE_LIFE.to_vec()));

    diary.busy.store(false, Relaxed);
    assert_eq!(heap.collect_step(Duration::MAX).map(|stats| stats.freed), Some(3));
    assert_eq!(diary.of(SLOW), WHOLE_LIFE);
}

#[test]
fn an_object_that_stays_unready_is_left_to_later_calls() {
    let (mut heap, diary, _) = three_mortals("");
    heap.gc_settings_mut().finish_destroy_wait = Duration::ZERO;
    diary.busy.store(true, Relaxed);
    assert_eq!((heap.collect().waiting, heap.collect().waiting), (1, 1));
    diary.busy.store(false, Relaxed);
    assert!(heap.tick_gc(0.0).is_none() && !heap.is_collecting());
    assert_eq!(diary.of(SLOW), WHOLE_LIFE);
}

#[test]
fn collect_waits_for_another_thread_to_make_an_object_ready() {
    let (mut heap, diary, _) = three_mortals("");
    heap.gc_settings_mut().finish_destroy_wait = Duration::MAX;
    diary.busy.store(true, Relaxed);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while diary.of(2) != WHOLE_LIFE {
                std::thread::yield_now();
            }
            diary.busy.store(false, Relaxed);
        });
        assert_eq!(heap.collect().waiting, 0);
    });
    assert_eq!(diary.of(SLOW), WHOLE_LIFE);
}

#[test]
fn after_a_panic_the_next_collection_goes_on_and_nothing_runs_twice() {
    for place in ["begin", "ready", "finish", "drop"] {
        let (mut heap, diary, _) = three_mortals(place);
        let kept = rooted_chain(&mut heap, 2);
        assert_eq!(panic_message(|| heap.collect()), place);
        heap.add(GcMortal::default());
        assert_eq!(heap.collect().freed, 4);
        (0..3).for_each(|number| assert_eq!(diary.of(number), WHOLE_LIFE, "{place}"));
        assert_eq!(count_valid(&heap, &kept), 2);
    }
}

#[test]
fn a_panic_while_a_heap_is_dropped_stops_no_other_destruction() {
    for place in ["begin", "ready", "finish", "drop"] {
        let (heap, diary, _) = three_mortals(place);
        assert_eq!(panic_message(|| drop(heap)), place);
        (0..3).for_each(|number| assert_eq!(diary.of(number), WHOLE_LIFE, "{place}"));
    }
}

#[test]
fn a_panic_during_marking_frees_nothing() {
    let (mut heap, diary, mortals) = three_mortals("report");
    let kept = rooted_chain(&mut heap, 100);
    heap.add_to_root(mortals[1]);
    assert_eq!(panic_message(|| finish_by_steps(&mut heap)), "report");
    assert_eq!((diary.len(), heap.len()), (0, 103));
    heap[mortals[1]].witness.panics_in = "";
    assert_eq!(finish_by_steps(&mut heap).freed, 2);
    assert_eq!(count_valid(&heap, &kept), 100);
}

#[test]
fn a_slot_that_is_refilled_after_a_panicking_drop_gets_every_hook() {
    let (mut heap, diary, _) = three_mortals("drop");
    heap.gc_settings_mut().finish_destroy_wait = Duration::ZERO;
    diary.busy.store(true, Relaxed);
    assert_eq!(heap.collect().waiting, 1);
    // Between cycles, so that the next one starts with this drop still on its list.
    diary.busy.store(false, Relaxed);
    assert_eq!(panic_message(|| heap.tick_gc(0.0)), "drop");

    let diary = Arc::<Diary>::default();
    diary.busy.store(true, Relaxed);
    for _ in 0..20 {
        let witness = Witness { diary: Arc::clone(&diary), number: SLOW, panics_in: "" };
        heap.add(GcMortal { witness });
    }
    assert_eq!(heap.collect().waiting, 20);
    assert_eq!(diary.of(SLOW), ["begin"; 20]);
    diary.busy.store(false, Relaxed);
}

#[test]
fn a_panic_at_one_level_does_not_skip_the_hook_of_its_base() {
    for panics_in in ["derived begins", "derived finishes"] {
        let (mut heap, diary) = (Heap::new(), Arc::<Diary>::default());
        let witness = Witness { diary: Arc::clone(&diary), number: 0, panics_in };
        heap.add(GcDerived { base: GcMortal { witness } });
        assert_eq!(panic_message(|| heap.collect()), panics_in);
        heap.collect();
        assert_eq!(diary.of(0), ["derived begins", "begin", "derived finishes", "finish", "drop"]);
    }
}

#[test]
fn a_default_object_is_destroyed_with_its_heap() {
    let (mut heap, diary) = (Heap::new(), Arc::<Diary>::default());
    let default = heap.default_object::<GcMortal>();
    heap[default].witness.diary = Arc::clone(&diary);
    drop(heap);
    assert_eq!(diary.of(0), WHOLE_LIFE);
}
