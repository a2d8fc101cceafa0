//! Running the collector: whole, by steps, or paced.

use std::time::{Duration, Instant};

use super::defer::{Effort, Request};
use super::destroy::POLL_INTERVAL;
use super::extension::Roots;
use super::{Heap, hooks};
use crate::gc::{Budget, Collector, DeltaTime, Due, GcSettings, GcStats, Reporters};

/// Runs one phase inside its `tracing` span, and adds its time to its field of the statistics.
macro_rules! phase {
    ($heap:ident . $name:ident, $work:expr) => {{
        #[cfg(feature = "tracing")]
        let _span = tracing::debug_span!(target: "uobject::gc", stringify!($name)).entered();
        let start = Instant::now();
        let result = $work;
        $heap.gc.stats.$name += start.elapsed();
        result
    }};
}

impl Heap {
    /// Destroys and frees every object that no root reaches.
    ///
    /// Roots are the [root set](Self::add_to_root), [pins](Self::pin), [rooted values](Self::root),
    /// [native owners](Self::add_gc_object) and the [permanent pool](Self::make_permanent). A handle
    /// in a local variable is not one.
    ///
    /// Inside a hook or a reflected call this only asks: the collection runs when that returns.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Room {
    ///     #[uproperty]
    ///     exit: ObjectPtr<Room>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let hall = heap.add(Room::default());
    /// let cellar = heap.add(Room { exit: hall });
    /// heap[hall].exit = cellar;
    /// heap.add_to_root(hall);
    /// assert_eq!(heap.collect().freed, 0);
    ///
    /// heap.remove_from_root(hall);
    /// assert_eq!(heap.collect().freed, 2);
    /// ```
    ///
    /// # Panics
    ///
    /// If a hook or a `Drop` does. The heap stays usable, and the next call goes on from there.
    pub fn collect(&mut self) -> GcStats {
        self.collect_with(|_| {})
    }

    /// As [`collect`](Self::collect), with more roots for this one call.
    ///
    /// This suits handles that are kept elsewhere, as in another engine's components.
    ///
    /// ```
    /// # use uobject::prelude::*;
    /// # #[uclass]
    /// # struct Mesh {}
    /// let mut heap = Heap::new();
    /// let components = vec![heap.add(Mesh::default())];
    /// heap.collect_with(|roots| roots.extend(&components));
    /// assert!(heap.is_valid(components[0]));
    /// ```
    ///
    /// # Panics
    ///
    /// As [`collect`](Self::collect) does.
    pub fn collect_with(&mut self, mut roots: impl FnMut(&mut Collector)) -> GcStats {
        let stats = self.run_collector(Effort::Full, &mut roots);
        stats.unwrap_or(GcStats { deferred: true, ..GcStats::default() })
    }

    /// Works on a cycle for about `budget`, starting one if there is none. It returns `Some` when the
    /// cycle ends. A zero budget does the least work that makes progress.
    ///
    /// The program may do anything between steps. What becomes unreachable during a cycle may last
    /// until the end of the next.
    ///
    /// Inside a hook or a reflected call this returns `None`, and the step runs when that returns.
    ///
    /// ```
    /// # use uobject::prelude::*;
    /// # #[uclass]
    /// # struct Spark {}
    /// let mut heap = Heap::new();
    /// let spark = heap.add(Spark::default());
    /// while heap.collect_step(std::time::Duration::from_millis(1)).is_none() {
    ///     // The rest of a frame.
    /// }
    /// assert!(!heap.is_valid(spark));
    /// ```
    ///
    /// # Panics
    ///
    /// As [`collect`](Self::collect) does.
    pub fn collect_step(&mut self, budget: Duration) -> Option<GcStats> {
        self.collect_step_with(budget, |_| {})
    }

    /// As [`collect_step`](Self::collect_step), with more roots.
    ///
    /// Give every step of a cycle all such roots as they are then. `roots` is called only by the steps
    /// that start marking or try to end it.
    ///
    /// # Panics
    ///
    /// As [`collect`](Self::collect) does.
    pub fn collect_step_with(
        &mut self,
        budget: Duration,
        mut roots: impl FnMut(&mut Collector),
    ) -> Option<GcStats> {
        self.run_collector(Effort::Step(budget), &mut roots)
    }

    /// Does this frame's share of collecting, which is usually none. Call it once a frame, with the
    /// frame's time as a [`Duration`] or in seconds. It returns `Some` when a cycle ends.
    ///
    /// A cycle starts when enough time has passed, enough has been allocated, or one was requested;
    /// see [`GcSettings`]. Allocation takes in the buffers that objects own.
    /// Steps grow longer if allocation threatens to outrun them. In a large heap
    /// most cycles are [young](GcStats::young) ones.
    ///
    /// # Panics
    ///
    /// As [`collect`](Self::collect) does.
    pub fn tick_gc(&mut self, dt: impl Into<DeltaTime>) -> Option<GcStats> {
        self.tick_gc_with(dt, |_| {})
    }

    /// As [`tick_gc`](Self::tick_gc), with more roots, as for
    /// [`collect_step_with`](Self::collect_step_with).
    ///
    /// # Panics
    ///
    /// As [`collect`](Self::collect) does.
    pub fn tick_gc_with(
        &mut self,
        dt: impl Into<DeltaTime>,
        mut roots: impl FnMut(&mut Collector),
    ) -> Option<GcStats> {
        let dt = dt.into();
        self.gc.sizes.tick(dt.0);
        let whole = self.gc.pacer.tick(dt, &self.gc.settings);
        self.run_collector(if whole { Effort::Full } else { Effort::Paced }, &mut roots)
    }

    /// Asks [`tick_gc`](Self::tick_gc) to start a cycle as soon as it can. Nothing is collected now.
    pub fn request_collection(&mut self) {
        self.schedule.request = self.schedule.request.max(Some(Request::Cycle));
    }

    /// Asks the next [`tick_gc`](Self::tick_gc) to run a whole collection, with no time limit.
    pub fn request_full_purge(&mut self) {
        self.schedule.request = Some(Request::FullPurge);
    }

    /// Whether a cycle has started and not ended.
    #[must_use]
    pub fn is_collecting(&self) -> bool {
        self.gc.is_marking() || self.is_purging()
    }

    /// The record of the last cycle that ended.
    #[must_use]
    pub fn last_gc_stats(&self) -> Option<GcStats> {
        self.schedule.last_cycle
    }

    /// How this heap collects.
    #[must_use]
    pub fn gc_settings(&self) -> &GcSettings {
        &self.gc.settings
    }

    /// The settings, to change. That is allowed at any time, even in mid-cycle.
    #[must_use]
    pub fn gc_settings_mut(&mut self) -> &mut GcSettings {
        &mut self.gc.settings
    }

    fn is_purging(&self) -> bool {
        self.gc.is_gathering() || self.destruction.is_open
    }

    pub(super) fn run_collector(&mut self, effort: Effort, roots: Roots<'_>) -> Option<GcStats> {
        if self.schedule.is_deferring() {
            self.schedule.defer(effort, roots);
            return None;
        }
        let deferred = self.schedule.deferred.take();
        let roots: Roots<'_> = &mut |collector| {
            roots(collector);
            deferred.iter().for_each(|deferred| collector.add_all(&deferred.roots));
        };
        match deferred.as_ref().map_or(effort, |deferred| deferred.effort.max(effort)) {
            Effort::Paced if self.schedule.request != Some(Request::FullPurge) => {
                self.paced_step(roots)
            }
            Effort::Step(time) => {
                if !self.is_collecting() {
                    self.tell_extensions_cycle_starting(roots, None);
                }
                self.step(time, Due::Whole, roots)
            }
            Effort::Paced | Effort::Full => Some(self.full_cycle(roots)),
        }
    }

    fn full_cycle(&mut self, roots: Roots<'_>) -> GcStats {
        // Marks made earlier may be out of date, and this call promises a precise result.
        self.gc.abandon_marking(&mut self.store);
        let earlier = if self.is_purging() { self.finish_cycle(roots) } else { GcStats::default() };
        self.schedule.request = None;
        self.tell_extensions_cycle_starting(roots, None);
        let mut stats = self.finish_cycle(roots);
        stats.freed += earlier.freed;
        stats.freed_bytes += earlier.freed_bytes;
        stats
    }

    fn finish_cycle(&mut self, roots: Roots<'_>) -> GcStats {
        loop {
            match self.step(Duration::MAX, Due::Whole, roots) {
                Some(stats) => return stats,
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }

    fn paced_step(&mut self, roots: Roots<'_>) -> Option<GcStats> {
        let spent = self.gc.measure(&mut self.store, hooks::measure);
        let (settings, allocated) = (&self.gc.settings, self.gc.allocated(&self.store));
        if self.is_collecting() {
            let marking = self.gc.is_marking();
            let usual =
                if marking { settings.marking_time_limit } else { settings.purge_time_limit };
            return self.step(
                self.gc.pacer.step_time(usual, allocated, settings).saturating_sub(spent),
                Due::Whole,
                roots,
            );
        }
        if let Some(due) = self.schedule.request.map(|_| Due::Whole).or(self.gc.due(&self.store)) {
            let time = settings.marking_time_limit.saturating_sub(spent);
            if due != Due::Young {
                let bytes = self.gc.measured_bytes(&self.store);
                self.tell_extensions_cycle_starting(roots, Some(bytes));
            }
            return self.step(time, due, roots);
        }
        if !self.destruction.is_empty() {
            self.destruction.poll_again();
            self.purge(&mut Budget::new(Instant::now(), self.gc.settings.purge_time_limit));
        }
        None
    }

    /// `kind` matters only if this step starts a cycle.
    pub(super) fn step(&mut self, time: Duration, kind: Due, roots: Roots<'_>) -> Option<GcStats> {
        #[cfg(feature = "tracing")]
        let _span = tracing::debug_span!(target: "uobject::gc", "collect").entered();
        let start = Instant::now();
        if !self.is_collecting() {
            self.gc.stats = GcStats { young: kind == Due::Young, ..GcStats::default() };
            self.schedule.request.take_if(|request| *request == Request::Cycle);
        }
        let ended = self.advance(&mut Budget::new(start, time), roots);
        if ended {
            self.gc.stats.waiting = self.destruction.waiting();
            phase!(self.free, {
                self.destruction.close();
                self.gc.trim(&mut self.store);
                self.tell_extensions_cycle_ended();
            });
        }
        let stats = &mut self.gc.stats;
        stats.steps += 1;
        stats.longest_step = stats.longest_step.max(start.elapsed());
        if ended {
            log::debug!(target: "uobject::gc", "{stats}");
            if self.gc.settings.dump_analytics {
                log::info!(target: "uobject::gc", "{}", stats.analytics());
            }
            self.schedule.last_cycle = Some(*stats);
        }
        ended.then_some(*stats)
    }

    /// Goes through the phases while the budget lasts. Returns whether the cycle is over.
    fn advance(&mut self, budget: &mut Budget, roots: Roots<'_>) -> bool {
        let GcSettings { incremental_marking, incremental_gathering, .. } = self.gc.settings;
        if !self.is_purging() {
            self.remove_dropped_listeners();
            self.store.deaths = self.listeners.has_logs().then(Vec::new);
            let roots: Roots<'_> = &mut |collector| {
                self.extensions.add_roots(collector);
                roots(collector);
            };
            let reporters = &mut Reporters { roots, object: hooks::add_referenced_objects };
            let mark = |budget: &mut _| self.gc.mark_step(&mut self.store, reporters, budget);
            let has_ended = phase!(self.mark, budget.phase(incremental_marking, mark));
            for (word, mask) in self.store.deaths.take().into_iter().flatten() {
                self.tell_of_deaths(word, mask);
            }
            if !has_ended {
                return false;
            }
        }
        if self.gc.is_gathering() {
            let gather = |budget: &mut _| self.gc.gather(&mut self.store, hooks::measure, budget);
            match phase!(self.gather, budget.phase(incremental_gathering, gather)) {
                Some(dead) => self.destruction.open(dead),
                None => return false,
            }
        }
        if !self.purge(budget) {
            return false;
        }
        if self.destruction.is_worth_waiting(self.gc.settings.finish_destroy_wait) {
            self.destruction.poll_again();
            return false;
        }
        true
    }

    /// Returns whether all is done, but for objects that are not ready.
    fn purge(&mut self, budget: &mut Budget) -> bool {
        budget.phase(self.gc.settings.incremental_destruction, |budget| {
            phase!(self.destroy, self.destruction.run_hooks(&mut self.store, budget))
                && phase!(self.free, self.destruction.free(&mut self.store, budget))
        })
    }
}
