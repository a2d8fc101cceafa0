//! `post_init` sets up copies and loaded objects, and leaves them their values.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};

use uobject::prelude::*;

use super::{Cog, Mounting};

#[uclass(module = "Objects")]
struct Winch {
    #[uproperty(default_subobject = Cog)]
    drum: ObjectPtr<Cog>,
    #[uproperty(default_subobject = Cog, transient)]
    ratchet: ObjectPtr<Cog>,
    #[uproperty]
    mounting: Mounting,
    #[uproperty]
    pattern: ObjectPtr<Winch>,
    #[uproperty]
    is_jammed: bool,
}

#[uclass]
impl ObjectHooks for Winch {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        let Self { drum, ratchet, pattern, is_jammed, .. } = heap[this];
        heap[drum].teeth = 50;
        heap[ratchet].teeth = 51;
        if heap.is_valid(pattern) {
            heap.duplicate(pattern, this).unwrap();
        }
        heap[drum].link = this.upcast();
        heap[this].mounting = Mounting { cog: drum, wear: 7, note: 8 };
        assert!(!is_jammed);
    }
}

fn worn(heap: &mut Heap) -> ObjectPtr<Winch> {
    let winch = heap.add(Winch::default());
    let drum = heap[winch].drum;
    assert_eq!(heap[drum].teeth, 50);
    heap[drum] = Cog { teeth: 3, ..Cog::default() };
    heap[winch].mounting.cog = ObjectPtr::null();
    winch
}

fn copy_and_load(heap: &mut Heap, winch: ObjectPtr<Winch>) -> [ObjectPtr<Winch>; 2] {
    let bytes = heap.save(winch, Format::Binary).unwrap();
    [heap.duplicate(winch, heap.transient()).unwrap(), heap.load(&bytes).unwrap().root]
}

#[test]
fn an_owner_cannot_overwrite_its_copied_or_loaded_subobjects() {
    let mut heap = Heap::new();
    let winch = worn(&mut heap);
    for copy in copy_and_load(&mut heap, winch) {
        let Winch { drum, ratchet, .. } = heap[copy];
        assert_eq!((heap[drum].teeth, heap[drum].link), (3, ObjectPtr::null()));
        assert_eq!(heap[ratchet].teeth, 51, "a transient child is new");
        heap[drum].teeth = 4;
        copy_and_load(&mut heap, winch);
        assert_eq!(heap[drum].teeth, 4, "later writes stay");
    }
}

#[test]
fn passing_state_inside_a_struct_is_set_up() {
    let mut heap = Heap::new();
    let winch = worn(&mut heap);
    for copy in copy_and_load(&mut heap, winch) {
        let Mounting { cog, wear, note } = heap[copy].mounting;
        assert_eq!((cog, wear, note), (ObjectPtr::null(), 7, 8));
    }
}

#[test]
fn the_hook_may_duplicate_in_its_turn() {
    let mut heap = Heap::new();
    let (winch, pattern) = (worn(&mut heap), worn(&mut heap));
    heap[winch].pattern = pattern;
    copy_and_load(&mut heap, winch);
    assert!(heap.objects::<Winch>().len() >= 7);
    for winch in heap.objects::<Winch>() {
        let drum = &heap[heap[winch].drum];
        assert_eq!((drum.teeth, drum.link), (3, ObjectPtr::null()));
    }
}

#[test]
fn a_panic_in_the_hook_ends_the_watch() {
    let mut heap = Heap::new();
    let (jammed, sound) = (worn(&mut heap), worn(&mut heap));
    heap[jammed].is_jammed = true;
    assert!(catch_unwind(AssertUnwindSafe(|| heap.duplicate(jammed, heap.transient()))).is_err());
    let cogs = heap.objects::<Cog>();
    cogs.clone().for_each(|cog| heap[cog].teeth = 9);
    heap.duplicate(sound, heap.transient()).unwrap();
    assert!(cogs.into_iter().all(|cog| heap[cog].teeth == 9));
}

static DROPPED: AtomicU32 = AtomicU32::new(0);

#[uclass(module = "Objects")]
struct Lease;

#[uclass]
impl ObjectHooks for Lease {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        assert!(heap.get_mut(this).is_some());
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn keeping_values_makes_no_extra_instance() {
    let mut heap = Heap::new();
    let lease = heap.add(Lease);
    heap.duplicate(lease, heap.transient()).unwrap();
    assert_eq!(DROPPED.load(Ordering::Relaxed), 0);
}

#[test]
fn an_instance_keeps_the_values_of_its_template() {
    let mut heap = Heap::new();
    let winch = worn(&mut heap);
    let instance = heap.create(NewObject::from_template(winch)).unwrap();
    let Winch { drum, ratchet, ref mounting, .. } = heap[instance];
    assert_eq!((heap[drum].teeth, heap[ratchet].teeth), (3, 51));
    assert_eq!((mounting.cog, mounting.wear), (ObjectPtr::null(), 7));

    let defaults = heap.default_object::<Winch>();
    let fresh = heap.create(NewObject::from_template(defaults)).unwrap();
    assert_eq!(heap[heap[fresh].drum].teeth, 50, "a class default is no more than a start");
}

#[uclass(module = "Objects", extends = Cog)]
struct Sprocket {
    #[uproperty]
    pitch: u32,
}

#[uclass]
impl ObjectHooks for Sprocket {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        (heap[this].teeth, heap[this].pitch) = (20, 4);
    }
}

#[test]
fn what_a_template_lacks_gets_its_starting_value() {
    let mut heap = Heap::new();
    let template = super::cog(&mut heap, 3);
    let sprocket = heap.create(NewObject::<Sprocket>::new().template(template)).unwrap();
    assert_eq!((heap[sprocket].teeth, heap[sprocket].pitch), (3, 4));
}
