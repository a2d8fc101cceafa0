//! `why_alive`, `referencers`, counts and Graphviz.

use std::sync::{Arc, Mutex};

use uobject::Root;

use super::owners::Cache;
use super::*;

fn named(heap: &mut Heap, name: &str) -> Ptr {
    heap.create(NewObject::<GcNode>::new().name(name)).unwrap()
}

#[test]
fn the_chain_is_a_shortest_one_and_prints_a_link_a_line() {
    let mut heap = Heap::new();
    let [level, room, chest] = ["Level", "Room", "Chest"].map(|name| named(&mut heap, name));
    let detour = chain(&mut heap, 3);
    heap[detour[2]].next = chest;
    heap[level].edges = vec![detour[0], room];
    heap[room].next = chest;
    let cache = Arc::new(Cache(Mutex::new(vec![level])));
    heap.add_gc_object(&cache);
    assert_eq!(
        heap.why_alive(chest).unwrap().to_string(),
        "the GcObject `Cache` -> GcNode /Engine/Transient.Level\n  \
         edges[1] -> GcNode /Engine/Transient.Room\n  \
         next -> GcNode /Engine/Transient.Chest"
    );
    heap.mark_as_garbage(level);
    assert!(heap.why_alive(chest).is_none() && heap.why_alive(Ptr::null()).is_none());
}

#[uclass(module = "Collector")]
struct GcLeak {
    pin: Option<StrongObjectPtr<GcLeak>>,
}

#[test]
fn a_cycle_through_a_pin_is_blamed_on_the_line_that_made_it() {
    let mut heap = Heap::new();
    let leak = heap.add(GcLeak::default());
    let (pin, line) = (heap.pin(leak), line!());
    heap[leak].pin = pin;
    heap.collect();
    let chain = heap.why_alive(leak).unwrap();
    assert!(matches!(chain.root(), Root::Pin(place) if place.line() == line));
    assert!(
        chain.to_string().starts_with(&format!("a StrongObjectPtr made at {}:{line}", file!()))
    );
}

#[test]
fn referencers_are_all_the_strong_ones() {
    let mut heap = Heap::new();
    let [target, holder] = ["Target", "Holder"].map(|name| named(&mut heap, name));
    heap[holder] =
        GcNode { value: 0, next: target, edges: vec![holder, target], weak: target.into() };
    let reporter = heap.create(NewObject::<GcReporter>::new().outer(target).name("Child")).unwrap();
    heap[reporter].hidden.lock().unwrap().push(target);
    heap.add_to_root(target);
    let mut found: Vec<_> = heap.referencers(target).iter().map(ToString::to_string).collect();
    found.sort();
    let holders = [
        "GcNode /Engine/Transient.Holder: edges[1]",
        "GcNode /Engine/Transient.Holder: next",
        "GcReporter /Engine/Transient.Target:Child: (add_referenced_objects)",
        "GcReporter /Engine/Transient.Target:Child: (outer)",
        "the root set",
    ];
    assert_eq!(found, holders.map(|holder| format!("{holder} -> GcNode /Engine/Transient.Target")));
}

#[test]
fn counts_are_by_exact_class_with_the_largest_first() {
    let mut heap = Heap::new();
    heap.add(GcReporter::default());
    chain(&mut heap, 300);
    let counts = heap.class_counts();
    let summary: Vec<_> = counts.iter().map(|count| (count.class.name(), count.objects)).collect();
    assert_eq!(summary, [("GcNode", 300), ("GcReporter", 1)]);
    assert_eq!(counts[0].bytes, 300 * (size_of::<GcNode>() + 4));
    assert_eq!(heap.collect().freed_bytes, counts[0].bytes + counts[1].bytes);
}

#[test]
fn graphviz_has_roots_objects_and_labelled_edges() {
    let mut heap = Heap::new();
    let [from, to] = ["From", "To"].map(|name| named(&mut heap, name));
    heap[from].edges.push(to);
    let _rooted = heap.root(from);
    let dot = heap.to_graphviz();
    let node = |label: &str| {
        let line = dot.lines().find(|line| line.contains(label)).unwrap();
        line.split_whitespace().next().unwrap()
    };
    assert!(dot.starts_with("digraph heap {\n") && dot.ends_with("}\n"));
    assert!(dot.contains(&format!("{} -> {};", node("a Rooted value"), node(".From\""))));
    assert!(dot.contains(&format!(
        "{} -> {} [label=\"edges[0]\"];",
        node(".From\""),
        node(".To\"")
    )));
}

#[cfg(feature = "tracing")]
#[test]
fn each_phase_has_a_span() {
    use tracing::span::{Attributes, Id, Record};
    use tracing::{Event, Metadata, Subscriber};

    struct Names(Arc<Mutex<Vec<&'static str>>>);

    impl Subscriber for Names {
        fn enabled(&self, metadata: &Metadata<'_>) -> bool {
            metadata.target() == "uobject::gc"
        }

        fn new_span(&self, span: &Attributes<'_>) -> Id {
            self.0.lock().unwrap().push(span.metadata().name());
            Id::from_u64(1)
        }

        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &Event<'_>) {}
        fn enter(&self, _: &Id) {}
        fn exit(&self, _: &Id) {}
    }

    // With one subscriber, `tracing` asks only the current thread's whether a span is wanted, and
    // another test's thread would then switch it off for all.
    let _second = tracing::Dispatch::new(Names(Arc::default()));
    let names = Arc::default();
    tracing::subscriber::with_default(Names(Arc::clone(&names)), || Heap::new().collect());
    let mut names = names.lock().unwrap();
    names.dedup();
    assert_eq!(*names, ["collect", "mark", "gather", "destroy", "free"]);
}
