//! The inner loop of marking.
//!
//! A batch goes through four stages, each over the whole batch before the next begins: drop the ids
//! that are already marked, prefetch the rest, scan them and prefetch their lists, copy the lists.
//! So the cache misses of a batch overlap instead of following one another.

use super::cluster::Clusters;
use super::white::White;
use super::{Budget, Collector};
use crate::reflect::ObjectId;
use crate::reflect::trace::{ListPosition, Tracer};
use crate::store::{ClassTraits, Store, word_and_bit};

/// Objects in a batch. Their lines must stay in the first-level cache from one stage to the next.
const BATCH: usize = 64;

/// Ids examined for one batch, at most, so that a long run of marked ones cannot overrun a step.
const MOST_EXAMINED: usize = 32 * BATCH;

/// What has been found and not yet scanned. It holds no pointers, so it can wait between steps.
pub(super) struct Work {
    pub(super) found: Collector,
    /// Lists too long to copy at once, and how far each has been read.
    pub(super) long_lists: Vec<(ObjectId, ListPosition)>,
    /// Marked objects whose `add_referenced_objects` has yet to run, on the collecting thread.
    pub(super) reporters: Vec<ObjectId>,
    pub(super) scanned: usize,
}

impl Work {
    pub(super) const fn new() -> Self {
        Self { found: Collector::new(), long_lists: Vec::new(), reporters: Vec::new(), scanned: 0 }
    }

    /// Whether a [`Scanner`] has anything to do.
    #[inline]
    pub(super) fn has_scans(&self) -> bool {
        !self.found.is_empty() || !self.long_lists.is_empty()
    }
}

/// What all scanning threads read.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub(super) store: &'a Store,
    pub(super) white: &'a White,
    pub(super) clusters: &'a Clusters,
    pub(super) cycle: u64,
}

/// One thread's buffers. `SHARED` says that other threads scan at the same time.
pub(super) struct Scanner<'a, const SHARED: bool> {
    scene: Scene<'a>,
    tracer: Tracer<'a>,
    batch: [ObjectId; 2 * BATCH],
}

impl<'a, const SHARED: bool> Scanner<'a, SHARED> {
    pub(super) fn new(scene: Scene<'a>) -> Self {
        Self { scene, tracer: Tracer::new(), batch: [ObjectId::NULL; 2 * BATCH] }
    }

    /// Scans one batch, or one part of a long list.
    #[inline]
    pub(super) fn advance(&mut self, work: &mut Work, budget: &mut Budget) {
        if !work.found.kept.is_empty() {
            self.scan_batch::<true>(work, budget);
        } else if !work.found.strong.is_empty() {
            self.scan_batch::<false>(work, budget);
        } else {
            self.resume_list(work, budget);
        }
    }

    fn scan_batch<const KEPT: bool>(&mut self, work: &mut Work, budget: &mut Budget) {
        let Scene { store, white, clusters, .. } = self.scene;
        let stack = if KEPT { &mut work.found.kept } else { &mut work.found.strong };
        let wanted = if budget.is_least() { 1 } else { BATCH };
        let (mut len, mut examined) = (0, 0);
        while len < wanted && examined < MOST_EXAMINED && !stack.is_empty() {
            // Within a chunk the order is kept, so objects made in order are read in order.
            let rest = stack.len().saturating_sub(wanted);
            for &id in &stack[rest..] {
                // Without a branch: in a dense graph this one could not be predicted.
                self.batch[len % (2 * BATCH)] = id;
                len += usize::from(white.contains(id.index()));
            }
            examined += stack.len() - rest;
            stack.truncate(rest);
        }

        let batch = &self.batch[..len];
        batch.iter().for_each(|id| store.prefetch(id.index()));

        let mut units = 0;
        for &id in batch {
            let Some((object, traits)) = store.traced(id, KEPT) else { continue };
            let (word, bit) = word_and_bit(id.index());
            if white.claim::<SHARED>(word, bit) == 0 {
                continue;
            }
            if let Some(cluster) = clusters.of(id.index()) {
                units += cluster.mark::<SHARED>(self.scene, &mut work.found);
                continue;
            }
            units += 1;
            work.scanned += 1;
            self.tracer
                .scan(object, &mut work.found.strong, |list| work.long_lists.push((id, list)));
            let outer = store.outer(id.index());
            if !outer.is_null() && white.contains(outer.index()) {
                work.found.kept.push(outer);
            }
            if traits.contains(ClassTraits::REPORTS_REFERENCES) {
                work.reporters.push(id);
            }
        }

        let before = work.found.strong.len();
        let nested = self.tracer.finish(&mut work.found.strong);
        let copied = work.found.strong.len() - before;
        budget.charge_overhead(examined / 4);
        if units > 0 {
            budget.charge(units + nested + copied / 8);
        }
    }

    #[inline(never)]
    fn resume_list(&mut self, work: &mut Work, budget: &mut Budget) {
        let Some((id, position)) = work.long_lists.pop() else { return };
        let Some((object, _)) = self.scene.store.traced(id, true) else { return };
        if let Some(next) = self.tracer.resume(object, position, &mut work.found.strong) {
            work.long_lists.push((id, next));
        }
        budget.charge_unknown();
    }
}
