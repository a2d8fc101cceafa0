//! Storage, watches and extension slots.

use std::alloc::Layout;
use std::time::Duration;

use crate::heap::Extension;
use crate::prelude::*;
use crate::reflect::dynamic::{Draft, FieldSpec};
use crate::reflect::{Meta, type_of};

#[uclass(module = "CollectorInternals")]
struct Counter {
    #[uproperty]
    count: u32,
    #[uproperty]
    next: ObjectPtr<Counter>,
}

fn counters(heap: &mut Heap, count: usize) -> Vec<ObjectPtr<Counter>> {
    (0..count).map(|_| heap.add(Counter::default())).collect()
}

#[test]
fn memory_is_returned_after_a_spike() {
    let mut heap = Heap::new();
    let kept = heap.add(Counter::default());
    heap.add_to_root(kept);
    let before = heap.store.page_bytes();
    assert!(before < 1024, "a class starts small");
    for _ in 0..200_000 {
        heap.add_in(kept, Counter::default());
    }
    assert!(heap.store.page_bytes() > 200_000 * size_of::<Counter>());
    heap.collect();
    assert_eq!(heap.store.page_bytes(), before);
}

#[test]
fn steady_churn_keeps_its_pages_until_it_stops() {
    let mut heap = Heap::new();
    let empty = heap.store.page_bytes();
    for _ in 0..3 {
        counters(&mut heap, 5000);
        heap.collect();
    }
    assert!(heap.store.page_bytes() > 4000 * size_of::<Counter>());
    heap.collect();
    assert_eq!(heap.store.page_bytes(), empty);
}

#[test]
fn the_holes_of_a_page_are_filled_before_a_new_one_is_made() {
    let mut heap = Heap::new();
    let all = counters(&mut heap, 3000);
    let bytes = heap.store.page_bytes();
    heap.collect_with(|roots| roots.extend(all.iter().step_by(2)));
    counters(&mut heap, 1500);
    assert_eq!(heap.store.page_bytes(), bytes);
}

#[test]
fn a_slot_whose_serial_would_wrap_is_retired() {
    let mut heap = Heap::new();
    let [kept, first] = counters(&mut heap, 2)[..] else { unreachable!() };
    heap.add_to_root(kept);
    counters(&mut heap, 6);
    heap.collect();
    let index = first.id().index();
    heap.store.set_highest_serial(index, u32::MAX - 1);
    let in_slot =
        |all: Vec<ObjectPtr<Counter>>| all.into_iter().find(|it| it.id().index() == index);
    let last = in_slot(counters(&mut heap, 20)).expect("the slot has one serial left");
    assert_eq!(last.id().serial(), u32::MAX);
    heap.collect();
    assert!(in_slot(counters(&mut heap, 20)).is_none() && !heap.is_valid(last));

    drop(heap);
    assert!(in_slot(counters(&mut Heap::new(), 1000)).is_none(), "the page is retired too");
}

#[test]
fn a_handle_with_the_wrong_type_or_any_bits_resolves_to_nothing() {
    #[uclass(module = "CollectorInternals")]
    struct Larger {
        #[uproperty]
        bytes: [u64; 32],
    }
    let mut heap = Heap::new();
    let id = heap.add(Counter::default()).id();
    assert!(heap.get(ObjectPtr::<Larger>::from_id(id)).is_none());
    for index in (id.index() + 1..id.index() + 256).chain([u32::MAX]) {
        for serial in [0, id.serial() - 1, id.serial(), u32::MAX] {
            assert!(
                heap.get(ObjectPtr::<Counter>::from_id(ObjectId::from_parts(index, serial)))
                    .is_none()
            );
        }
    }
}

#[test]
fn five_thousand_classes_stay_small_and_are_traced_through_their_tails() {
    let mut heap = Heap::new();
    let mut head = heap.add(Counter::default());
    for n in 0..5000 {
        let (name, fields) = (format!("Many{n}").leak(), [Layout::new::<ObjectPtr<Counter>>()]);
        let draft =
            Draft::new("/Test/Many", name, Meta::default(), Some(Counter::class()), &fields)
                .unwrap();
        let tail =
            FieldSpec { name: "tail", ty: type_of::<ObjectPtr<Counter>>(), meta: Meta::default() };
        let object =
            heap.insert_value(Value::default_of(draft.define(&[tail]).ty()), ObjectId::NULL);
        heap.set_property(object, "tail", head).unwrap();
        head = heap.cast(object).unwrap();
    }
    assert!(heap.store.page_bytes() < 5000 * 256);
    assert_eq!(heap.collect_with(|roots| roots.add(head)).live, 5001);
    assert_eq!(heap.class_counts().len(), 5001);
    assert_eq!(heap.collect().freed, 5001);
}

#[test]
fn a_discarded_object_leaves_no_trace_in_a_cycle() {
    let mut heap = Heap::new();
    let all = counters(&mut heap, 8);
    all[..4].iter().for_each(|&it| heap.add_to_root(it));
    assert!(heap.collect_step(Duration::ZERO).is_none());
    all[2..6].iter().for_each(|it| heap.discard(it.id()));
    let new = counters(&mut heap, 4);
    assert_eq!(heap.collect_step(Duration::MAX).map(|stats| stats.freed), Some(2));
    assert!(new.iter().all(|&it| heap.is_valid(it) && !heap.is_rooted(it)));
}

#[derive(Default)]
struct OldCounts(Vec<(ObjectId, u32)>, Vec<ObjectId>);

impl Extension for OldCounts {
    const NAME: &'static str = "old counts";

    fn add_roots(&self, collector: &mut Collector) {
        self.0.iter().for_each(|&(id, _)| collector.add_even_if_garbage(id));
    }
}

#[test]
fn each_reason_fires_once_and_before_the_write() {
    let mut heap = Heap::new();
    let watched = heap.add(Counter { count: 1, ..Counter::default() });
    let counts = heap.listener_calling(|heap, id| {
        let count = heap[ObjectPtr::<Counter>::from_id(id)].count;
        heap.extension_mut::<OldCounts>().0.push((id, count));
    });
    heap.watch(watched.id(), counts);
    let all = heap.listener_calling(|heap, id| heap.extension_mut::<OldCounts>().1.push(id));
    heap.watch_class(Object::class(), all);
    let later = *counters(&mut heap, 300).last().unwrap();
    for object in [watched, later, watched] {
        heap[object].count += 1;
    }
    assert_eq!(heap.extension::<OldCounts>().unwrap().1, [watched.id(), later.id()]);
    assert_eq!(heap.extension::<OldCounts>().unwrap().0, [(watched.id(), 1)]);

    heap.mark_as_garbage(watched);
    heap.collect();
    assert_eq!(heap.why_alive(watched).unwrap().root().to_string(), "the runtime's old counts");
}
