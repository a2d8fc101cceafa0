//! Fields that are not properties, and hide no strong reference.

#![allow(dead_code, reason = "the fields only have to compile")]

use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

use uobject::prelude::*;
use uobject::reflect::Class;

#[uclass(module = "Declarations")]
struct PlainTarget {
    #[uproperty]
    next: ObjectPtr<PlainTarget>,
}

/// Names a class, as a typed id of another library does.
struct Id<T>(PhantomData<fn() -> T>);

#[derive(Default)]
struct Harmless {
    weak: Vec<(Instant, WeakObjectPtr<PlainTarget>)>,
    soft: SoftObjectPtr<PlainTarget>,
    class: SubclassOf<PlainTarget>,
    pins: Vec<StrongObjectPtr<PlainTarget>>,
    rooted: Option<Rooted<ObjectPtr<PlainTarget>>>,
    listeners: MulticastDelegate<(ObjectPtr<PlainTarget>,)>,
    description: Option<(&'static Class, uobject::PropertyPath, uobject::Error)>,
}

type Event<T> = MulticastDelegate<(T,)>;
type RootedList<T> = Rooted<Vec<T>>;
type Callback = Box<dyn Fn(ObjectPtr<PlainTarget>) + Send + Sync>;

#[uclass(module = "Declarations")]
struct PlainOwner {
    harmless: Harmless,
    lock: Arc<(Mutex<std::cell::Cell<u8>>, Condvar)>,
    counter: AtomicU32,
    worker: Option<JoinHandle<Vec<u8>>>,
    channel: Option<(mpsc::Sender<String>, Mutex<mpsc::Receiver<String>>)>,
    callback: Option<Callback>,
    id: Option<Id<PlainTarget>>,
    marker: Vec<Id<ObjectPtr<PlainTarget>>>,
    on_hit: Delegate<(ObjectPtr<PlainTarget>,), ObjectPtr<PlainTarget>>,
    events: Mutex<Vec<Event<ObjectPtr<PlainTarget>>>>,
    rooted: Option<RootedList<ObjectPtr<PlainTarget>>>,
    function: Option<&'static Function>,
    #[uproperty(untraced)]
    last_seen: Vec<(Instant, ObjectPtr<PlainTarget>)>,
}

#[test]
fn a_pin_in_a_plain_field_keeps_its_target_and_an_untraced_field_does_not() {
    let mut heap = Heap::new();
    let (pinned, seen) = (heap.add(PlainTarget::default()), heap.add(PlainTarget::default()));
    let mut owner = PlainOwner::default();
    owner.harmless.pins.extend(heap.pin(pinned));
    owner.last_seen.push((Instant::now(), seen));
    let owner = heap.add(owner);
    heap.add_to_root(owner);
    heap.collect();
    assert!(heap.is_valid(pinned) && !heap.is_valid(seen));
    assert!(PlainOwner::class().properties().is_empty());
}

#[test]
fn a_handle_has_every_auto_trait_and_crosses_threads_and_awaits() {
    fn ordinary<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(value: T) -> T {
        value
    }
    fn sendable(_: impl Future + Send) {}
    let handle = ordinary(ObjectPtr::<PlainTarget>::null());
    sendable(async move {
        let held = (&handle, uobject::Value::new(handle));
        std::future::ready(()).await;
        drop(held);
    });
    assert_eq!(std::thread::spawn(move || handle).join().unwrap(), handle);
    assert_eq!(size_of_val(&handle), 8);
    ordinary(None::<Collector>);
}
