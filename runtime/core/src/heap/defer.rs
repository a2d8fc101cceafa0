//! Collections that have been asked for and must wait.

use std::time::Duration;

use super::Heap;
use crate::gc::{Collector, GcStats};

/// How much collecting is wanted. A greater one serves a lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    /// Whatever `tick_gc` finds due.
    Paced,
    Step(Duration),
    Full,
}

/// What the next `tick_gc` has been asked to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Request {
    Cycle,
    FullPurge,
}

/// A call that was made while collection was deferred.
pub(super) struct Deferred {
    pub(super) effort: Effort,
    /// The roots that were given to it.
    pub(super) roots: Collector,
}

#[derive(Default)]
pub(super) struct Schedule {
    /// Hooks and reflected calls in progress.
    depth: usize,
    pub(super) deferred: Option<Box<Deferred>>,
    pub(super) request: Option<Request>,
    pub(super) last_cycle: Option<GcStats>,
}

impl Schedule {
    #[inline]
    pub(super) fn is_deferring(&self) -> bool {
        self.depth > 0
    }

    pub(super) fn defer(&mut self, effort: Effort, roots: &mut dyn FnMut(&mut Collector)) {
        let deferred = || Box::new(Deferred { effort, roots: Collector::new() });
        let deferred = self.deferred.get_or_insert_with(deferred);
        deferred.effort = deferred.effort.max(effort);
        roots(&mut deferred.roots);
    }
}

impl Heap {
    /// Runs code during which no collection may happen, because locals hold handles.
    ///
    /// One that is asked for meanwhile waits for [`Self::run_deferred_collection`], or failing that
    /// for the next call of the collector. Calls may nest. Hooks and reflected calls already run this way.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// let mut heap = Heap::new();
    /// let (result, scratch) = heap.defer_collection(|heap| {
    ///     let made = (heap.add(Object::default()), heap.add(Object::default()));
    ///     assert!(heap.collect().deferred);
    ///     made
    /// });
    /// heap.run_deferred_collection(|roots| roots.add(result));
    /// assert!(heap.is_valid(result) && !heap.is_valid(scratch));
    /// ```
    #[inline]
    pub fn defer_collection<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        struct Scope<'a>(&'a mut Heap);

        impl Drop for Scope<'_> {
            #[inline]
            fn drop(&mut self) {
                // User code may have swapped the whole heap for another.
                self.0.schedule.depth = self.0.schedule.depth.saturating_sub(1);
            }
        }

        self.schedule.depth += 1;
        let scope = Scope(self);
        run(scope.0)
    }

    /// Runs the collection that was asked for, if any was and nothing defers it any more. `keep`
    /// reports what the caller is about to return.
    ///
    /// # Panics
    ///
    /// As [`collect`](Self::collect) does.
    #[inline]
    pub fn run_deferred_collection(&mut self, mut keep: impl FnMut(&mut Collector)) {
        if self.schedule.deferred.is_some() && !self.schedule.is_deferring() {
            self.run_collector(Effort::Paced, &mut keep);
        }
    }
}
