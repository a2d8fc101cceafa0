//! The inner loop of marking.
//!
//! A batch goes through four stages, each over the whole batch before the next begins: drop the ids
//! that are already marked, prefetch the rest, scan them and prefetch their lists, copy the lists.
//! So the cache misses of a batch overlap instead of following one another.

use super::cluster::{ClusterPass, Clusters};
use super::white::White;
use super::{Budget, Collector};
use crate::reflect::ObjectId;
use crate::reflect::trace::{Cursor, LONG, Tracer};
use crate::store::{ClassTraits, Group, ObjectRef, Store, ones, slots_in};

/// Objects in a batch. Their lines must stay in the first-level cache from one stage to the next.
pub(super) const BATCH: usize = 64;

/// Ids examined for one batch, at most, so that a long run of marked ones cannot overrun a step.
const MOST_EXAMINED: usize = 32 * BATCH;

/// To pass over this many entries of a hash map takes a tenth of a millisecond or more.
const SLOW_SKIPS: usize = 100_000;

/// What has been found and not yet scanned. It holds no pointers, so it can wait between steps.
pub(super) struct Work {
    pub(super) found: Collector,
    /// Objects too large to read at once, and how far each has been read.
    pub(super) large: Vec<(ObjectId, Cursor)>,
    /// Marked objects whose `add_referenced_objects` has yet to run, on the collecting thread.
    pub(super) reporters: Vec<ObjectId>,
    pub(super) scanned: usize,
}

impl Default for Work {
    fn default() -> Self {
        Self { found: Collector::new(), large: Vec::new(), reporters: Vec::new(), scanned: 0 }
    }
}

impl Work {
    /// Whether a [`Scanner`] has anything to do.
    #[inline]
    pub(super) fn has_scans(&self) -> bool {
        !self.found.is_empty() || !self.large.is_empty()
    }
}

/// What all scanning threads read.
#[derive(Clone, Copy)]
pub(super) struct ScanContext<'a> {
    pub(super) store: &'a Store,
    pub(super) white: &'a White,
    pub(super) clusters: &'a Clusters,
    pub(super) pass: &'a ClusterPass,
}

/// One thread's buffers. `SHARED` says that other threads scan at the same time.
pub(super) struct Scanner<'a, const SHARED: bool> {
    context: ScanContext<'a>,
    tracer: Tracer<'a>,
    batch: [ObjectId; 2 * BATCH],
    /// The batch as runs of ids that share a bitmap word.
    group_sizes: [usize; 2 * BATCH],
}

impl<'a, const SHARED: bool> Scanner<'a, SHARED> {
    pub(super) fn new(context: ScanContext<'a>) -> Self {
        Self {
            context,
            tracer: Tracer::default(),
            batch: [ObjectId::NULL; 2 * BATCH],
            group_sizes: [0; 2 * BATCH],
        }
    }

    /// Scans one batch, or one stretch of a large object.
    #[inline]
    pub(super) fn advance(&mut self, work: &mut Work, budget: &mut Budget) {
        if !work.found.kept.is_empty() {
            self.scan_batch::<true>(work, budget);
        } else if !work.found.strong.is_empty() {
            self.scan_batch::<false>(work, budget);
        } else {
            self.read_large(work, budget);
        }
    }

    fn scan_batch<const KEPT: bool>(&mut self, work: &mut Work, budget: &mut Budget) {
        let stack = if KEPT { &mut work.found.kept } else { &mut work.found.strong };
        let wanted = if budget.is_least() { 1 } else { BATCH };
        let (len, examined) = take_unmarked(stack, self.context.white, wanted, &mut self.batch);
        let groups = self.batch[..len].chunk_by(|a, b| a.index() / 64 == b.index() / 64);

        let mut count = 0;
        for ids in groups {
            self.context.store.prefetch(ids);
            if SHARED {
                self.context.white.prefetch(ids[0].index());
            }
            self.group_sizes[count % (2 * BATCH)] = ids.len();
            count += 1;
        }

        let (mut rest, mut units) = (&self.batch[..len], 0);
        for &size in &self.group_sizes[..count] {
            let ids;
            (ids, rest) = rest.split_at(size);
            units += scan_group::<SHARED, KEPT>(self.context, ids, &mut self.tracer, work);
        }

        budget.charge_overhead(examined / 4);
        finish_batch(self.context.store, &mut self.tracer, units, work, budget);
    }

    #[inline(never)]
    fn read_large(&mut self, work: &mut Work, budget: &mut Budget) {
        let Some((id, cursor)) = work.large.last_mut() else { return };
        if cursor.skips() > SLOW_SKIPS && budget.end_unless_early() {
            return;
        }
        cursor.allow(LONG, !budget.is_unlimited());
        let ScanContext { store, white, .. } = self.context;
        let read = |object: ObjectRef<'_>| {
            cursor.read(object.value(), white.unmarked(), &mut work.found.strong)
        };
        if store.object(*id, true).is_none_or(read) {
            work.large.pop();
        }
        budget.charge_unknown();
    }
}

/// Moves ids from the top of the stack to the batch, leaving out those that are marked. Returns how
/// many it moved, and how many it took.
#[inline(never)]
fn take_unmarked(
    stack: &mut Vec<ObjectId>,
    white: &White,
    wanted: usize,
    batch: &mut [ObjectId; 2 * BATCH],
) -> (usize, usize) {
    let (mut len, mut rest) = (0, &stack[..]);
    let white = white.reader();
    while len < wanted && stack.len() - rest.len() < MOST_EXAMINED && !rest.is_empty() {
        // Within a chunk the order is kept, so objects made in order are read in order.
        let chunk;
        (rest, chunk) = rest.split_at(rest.len().saturating_sub(wanted));
        for &id in chunk {
            // Without a branch: in a dense graph this one could not be predicted.
            batch[len % (2 * BATCH)] = id;
            len += usize::from(white(id.index()));
        }
    }
    let examined = stack.len() - rest.len();
    stack.truncate(rest.len());
    (len, examined)
}

/// Marks and scans objects that share a bitmap word. Returns the units of work that it took.
#[inline(always)]
fn scan_group<'a, const SHARED: bool, const KEPT: bool>(
    context: ScanContext<'a>,
    ids: &[ObjectId],
    tracer: &mut Tracer<'a>,
    work: &mut Work,
) -> usize {
    let ScanContext { store, white, clusters, .. } = context;
    let word = ids[0].index() as usize / 64;
    let Some(group) = store.group(word, KEPT) else { return 0 };
    let mut claimed = white.claim::<SHARED>(word, group.resolve(ids));
    let mut units = 0;
    if clusters.touches(word) {
        for index in slots_in(word, claimed) {
            if let Some(cluster) = clusters.of(index) {
                units += cluster.mark::<SHARED>(context.pass, white, &mut work.found);
                claimed ^= 1 << (index % 64);
            }
        }
    }
    if claimed == 0 {
        return units;
    }
    scan_marked(context, word, group, claimed, tracer, work);
    let scanned = if ids.len() == 1 { 1 } else { claimed.count_ones() as usize };
    work.scanned += scanned;
    units + scanned
}

/// Scans the selected objects, which count as marked already.
pub(super) fn rescan(
    context: ScanContext<'_>,
    words: &[(usize, u64)],
    work: &mut Work,
    budget: &mut Budget,
) {
    let groups = words
        .iter()
        .filter_map(|&(word, mask)| Some((word, context.store.group(word, true)?, mask)));
    groups.clone().for_each(|(_, group, mask)| group.traced(mask).prefetch());
    let (mut tracer, mut units) = (Tracer::default(), 0);
    for (word, group, mask) in groups {
        let mask = mask & context.store.existing(word);
        scan_marked(context, word, group, mask, &mut tracer, work);
        units += mask.count_ones() as usize;
    }
    work.scanned += units;
    finish_batch(context.store, &mut tracer, units, work, budget);
}

#[inline(always)]
fn finish_batch(
    store: &Store,
    tracer: &mut Tracer<'_>,
    units: usize,
    work: &mut Work,
    budget: &mut Budget,
) {
    let before = work.found.strong.len();
    let nested = tracer.finish(&mut work.found.strong);
    if !tracer.large.is_empty() {
        queue_large(store, &mut tracer.large, work);
    }
    if units > 0 {
        budget.charge(units + nested + (work.found.strong.len() - before) / 8);
    }
}

#[cold]
fn queue_large(store: &Store, slots: &mut Vec<u32>, work: &mut Work) {
    slots.sort_unstable();
    slots.dedup();
    work.large.extend(slots.drain(..).map(|slot| (store.id_at(slot), Cursor::default())));
}

#[inline(always)]
fn scan_marked<'a>(
    ScanContext { store, white, .. }: ScanContext<'a>,
    word: usize,
    group: Group<'a>,
    claimed: u64,
    tracer: &mut Tracer<'a>,
    work: &mut Work,
) {
    let id_at = |position: u32| store.id_at(word as u32 * 64 + position);
    tracer.scan(group.traced(claimed), word as u32 * 64, &mut work.found.strong);
    store.trace_attachments((word, claimed), &mut work.found.strong);
    if let Some(outers) = store.outers(word) {
        let outers = ones(claimed).map(|position| outers[position as usize]);
        work.found.kept.extend(outers.filter(|it| !it.is_null() && white.contains(it.index())));
    }
    if let Some(templates) = store.kept_templates(word) {
        let templates = ones(claimed).map(|position| templates[position as usize]);
        let is_due =
            |&it: &ObjectId| !it.is_null() && white.contains(it.index()) && store.is_valid(it);
        work.found.kept.extend(templates.filter(is_due));
    }
    if group.traits().contains(ClassTraits::REPORTS_REFERENCES) {
        work.reporters.extend(ones(claimed).map(id_at));
    }
}
