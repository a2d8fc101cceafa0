//! Virtual calls from Rust.

#![allow(missing_docs, reason = "only the macros name these")]

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Function;
use crate::Heap;
use crate::reflect::{Class, ObjectId, ObjectMethods};

/// The place in generated code where one virtual function is called.
pub struct CallSite {
    name: &'static str,
    /// Where the function was last found. That never changes, except for an interface's function.
    slot: AtomicUsize,
}

impl CallSite {
    #[must_use]
    pub const fn new(name: &'static str) -> Self {
        Self { name, slot: AtomicUsize::new(0) }
    }

    /// The version that the object runs. Panics where `heap[this]` would, naming the `Handle`.
    #[inline]
    #[track_caller]
    pub fn on<Handle>(&self, heap: &Heap, this: ObjectId) -> &'static Function {
        self.in_class(heap.class_through::<Handle>(this))
    }

    /// The version that `class` would run if it had no override.
    #[inline]
    #[track_caller]
    pub fn inherited(&self, class: &'static Class) -> &'static Function {
        self.in_class(class.parent().unwrap_or(class))
    }

    #[inline]
    #[track_caller]
    fn in_class(&self, class: &'static Class) -> &'static Function {
        match class.function_at(self.slot.load(Ordering::Relaxed)) {
            // Both names are usually one literal, which saves reading them.
            Some(function)
                if std::ptr::eq(function.name, self.name) || function.name == self.name =>
            {
                function
            }
            _ => self.search(class),
        }
    }

    #[track_caller]
    fn search(&self, class: &'static Class) -> &'static Function {
        let Some(function) = class.exact_function(self.name) else {
            panic!("the handle points at a `{class}`, which has no function `{}`", self.name);
        };
        self.slot.store(function.slot, Ordering::Relaxed);
        function
    }
}

/// The handle that a method was called on. `Deref` gets here from the methods of any class.
#[inline]
#[must_use]
pub fn this(methods: &ObjectMethods) -> ObjectId {
    methods.0
}

/// The body as a pointer of type `F`, if it is written in Rust with that signature.
#[inline]
#[must_use]
pub fn direct_body<F: Copy + 'static>(function: &Function, _: &Heap) -> Option<F> {
    function.direct.downcast_ref().copied()
}

/// As [`direct_body`], unless a hook must see the call, which takes a frame.
#[inline]
#[must_use]
pub fn direct<F: Copy + 'static>(function: &Function, heap: &Heap) -> Option<F> {
    if function.is_hooked(heap) { None } else { direct_body(function, heap) }
}
