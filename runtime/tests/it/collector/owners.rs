//! Roots that are not objects, and collections asked for at a bad time.

use std::sync::{Arc, Mutex};

use super::*;

#[derive(Default)]
pub struct Cache(pub Mutex<Vec<Ptr>>);

impl GcObject for Cache {
    fn name(&self) -> String {
        "Cache".to_owned()
    }

    fn add_referenced_objects(&self, collector: &mut Collector) {
        collector.add_value(&*self.0.lock().unwrap());
    }
}

#[test]
fn a_pin_holds_until_its_last_clone_is_dropped_on_any_thread() {
    let mut heap = Heap::new();
    let target = node(&mut heap);
    let pin = WeakObjectPtr::from(target).pin(&heap).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            let pin = pin.clone();
            scope.spawn(move || (0..1000).for_each(|_| drop(pin.clone())));
        }
        (0..20).for_each(|_| assert_eq!(heap.collect().freed, 0));
    });
    let last = std::thread::spawn(move || pin.clone()).join().unwrap();
    assert_eq!(heap.collect().freed, 0);
    std::thread::spawn(move || drop(last)).join().unwrap();
    assert_eq!(heap.collect().freed, 1);
}

#[test]
fn a_native_owner_holds_until_it_is_removed_or_dropped() {
    let mut heap = Heap::new();
    let caches = [(); 2].map(|()| Arc::new(Cache(Mutex::new(vec![node(&mut heap)]))));
    caches.iter().for_each(|cache| heap.add_gc_object(cache));
    assert_eq!(heap.collect().freed, 0);
    assert!(heap.remove_gc_object(&caches[0]) && !heap.remove_gc_object(&caches[0]));
    assert_eq!(heap.collect().freed, 1);
    drop(caches);
    assert_eq!(heap.collect().freed, 1);
}

#[test]
fn a_rooted_value_belongs_to_one_heap_and_can_be_taken_back() {
    let (mut heap, mut other) = (Heap::new(), Heap::new());
    let target = node(&mut heap);
    let rooted = heap.root((1_u8, Some(target)));
    let _same_slot = other.root((2_u8, Some(target)));
    assert_eq!(heap.collect().freed, 0);
    assert!(panic_message(|| other[&rooted].0).contains("another heap"));
    assert_eq!(heap.unroot(rooted), (1, Some(target)));
    assert_eq!(heap.collect().freed, 1);
}

#[test]
fn roots_given_to_one_call_last_for_that_call() {
    let mut heap = Heap::new();
    let nodes = chain(&mut heap, 3);
    assert_eq!(heap.collect_with(|roots| roots.add(nodes[1])).freed, 1);
    assert_eq!(heap.collect().freed, 2);
}

#[test]
fn a_chain_of_objects_that_report_their_own_references_is_followed() {
    let mut heap = Heap::new();
    let mut head = node(&mut heap);
    for _ in 0..50 {
        let reporter =
            heap.add(GcReporter { hidden: Mutex::new(vec![head]), ..GcReporter::default() });
        head = reporter.upcast();
    }
    heap.add_to_root(head);
    assert_eq!(heap.collect().live, 51);
    assert_eq!(finish_by_steps(&mut heap).live, 51);
}

#[uclass(module = "Collector")]
struct GcImpatient {
    #[uproperty]
    panics: bool,
}

#[uclass]
impl ObjectHooks for GcImpatient {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        let local = node(heap);
        assert!(heap.collect().deferred);
        assert!(heap.collect_step(Duration::MAX).is_none() && heap.tick_gc(100.0).is_none());
        assert!(heap.is_valid(local));
        assert!(!heap[this].panics, "post_init");
    }
}

#[test]
fn a_collection_asked_for_in_a_hook_runs_afterwards_and_keeps_the_result() {
    let mut heap = Heap::new();
    let made = heap.add(GcImpatient { panics: false });
    assert_eq!(heap.objects::<Object>().collect::<Vec<_>>(), [made.upcast()]);
}

#[test]
fn a_hook_that_panics_does_not_defer_collection_for_ever() {
    let mut heap = Heap::new();
    assert_eq!(panic_message(|| heap.add(GcImpatient { panics: true })), "post_init");
    assert!(!heap.collect().deferred);
    assert!(heap.is_empty());
}
