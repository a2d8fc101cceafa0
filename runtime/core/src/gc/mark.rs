//! The course of marking: roots, a first pass, rescans, and the last step.
//!
//! The barrier says that an object is written, not where. So a large object that is written between
//! any two steps must be read whole in the step that ends marking. That pass is made as short as it can
//! be: earlier steps have marked what it finds, it only tests one bit for each reference, and it starts
//! its step.

use super::filter::{ColumnCursor, Filter};
use super::scan::{self, BATCH, ScanContext, Scanner, Work};
use super::white::White;
use super::{Budget, Collector, Gc, Reporters, young};
use crate::reflect::ObjectId;
use crate::reflect::trace::Cursor;
use crate::store::{Bitmap, PAGE_WORDS, Store, Watch, slots_in, word_and_bit};

/// Rounds of rescans after which marking finishes in one step, whatever the budget.
const MOST_ROUNDS: u32 = 24;

/// Marking also finishes in one step after this many rounds that rescanned more than the one before.
/// Rounds of a steady length do not count: each holds one frame's writes, and may still fit a step.
const MOST_GROWING_ROUNDS: u32 = 3;

/// Roots moved to the work list at a time.
const FEED: usize = 256;

/// Marking that has begun and not ended.
#[derive(Default)]
pub(super) struct Marking {
    white: White,
    work: Work,
    /// The next words of the root set and of the pool's remembered set to read.
    next_root: usize,
    next_remembered: usize,
    /// Marked objects that were written, and objects that were made, since the current round began.
    dirty: Bitmap,
    dirty_len: usize,
    /// The current round of rescans, and the next of its words to read.
    round: Bitmap,
    next_rescan: usize,
    rounds: u32,
    growing_rounds: u32,
    last_round_len: usize,
    shortest_round_len: usize,
    /// Marked objects with `add_referenced_objects`.
    reporters: Bitmap,
    /// Those of them whose columns are being read.
    columns: Vec<(ObjectId, ColumnCursor)>,
    /// Large objects that were written, and so have been queued to be read again.
    reread: Bitmap,
    /// Those that were then written once more. They wait for the step that ends marking.
    deferred: Bitmap,
    /// Whether the last pass has much to read, and whether it has been put off to the start of a step.
    is_last_step_long: bool,
    has_waited: bool,
    /// Whether the program has run since marking began. Until then no barrier is needed.
    paused: bool,
}

impl Marking {
    pub(super) fn shade(&mut self, id: ObjectId) {
        self.work.found.add_even_if_garbage(id);
    }

    /// Marks the slot of an object that was killed, so that a new object in it is not freed as unreached.
    pub(super) fn forget(&mut self, index: u32) {
        let (word, bit) = word_and_bit(index);
        self.white.claim::<false>(word, bit);
    }

    /// Queues a slot for a rescan, unless its first scan is still to come.
    #[inline(never)]
    pub(super) fn note_change(&mut self, store: &mut Store, index: u32) {
        if self.white.contains(index) {
            // Scans arm nothing, which keeps them read-only, so the watch must outlast this write.
            store.watches.arm(index, Watch::Marking);
        } else {
            self.dirty_len += usize::from(self.dirty.insert(index));
            if self.reread.remove(index) {
                self.deferred.insert(index);
                self.is_last_step_long = true;
                self.work.large.retain(|(id, _)| id.index() != index);
            }
        }
    }

    /// Runs an object's `add_referenced_objects`, for one stretch of its columns if it has any.
    fn run_reporter(
        &mut self,
        id: ObjectId,
        from: (ColumnCursor, bool),
        store: &Store,
        reporters: &Reporters<'_>,
    ) {
        let Some(object) = store.object(id, true) else { return };
        let report = |found: &mut Collector| (reporters.object)(object, found);
        if let Some(rest) = Filter::around(&mut self.work.found, &mut self.white, from, report) {
            self.columns.push((id, rest));
            self.is_last_step_long = true;
        }
    }

    /// Counts a round, and says whether the program keeps marking from ever catching up.
    fn is_outrun(&mut self, round_len: Option<usize>) -> bool {
        self.rounds += 1;
        if let Some(len) = round_len {
            let last = std::mem::replace(&mut self.last_round_len, len);
            self.shortest_round_len = self.shortest_round_len.min(len);
            let has_grown = len >= last && len - len / 8 > self.shortest_round_len;
            // Doubling counts twice, to stop runaway growth before the last step gets long.
            self.growing_rounds += u32::from(has_grown) + u32::from(len / 2 > last);
        }
        self.rounds > MOST_ROUNDS || self.growing_rounds > MOST_GROWING_ROUNDS
    }
}

impl Gc {
    fn start(&mut self, store: &mut Store) -> Box<Marking> {
        self.abandon_marking(store);
        self.cluster_pass.start_next(self.settings.dump_analytics);
        self.owners.start_cycle();
        let mut white = store.all_existing();
        let mut round = Bitmap::default();
        let old = self.generations.old().filter(|_| self.stats.young);
        self.stats.young = old.is_some();
        self.sizes.cycle_started(store, self.stats.young);
        self.pacer.cycle_started(self.allocated(store), store.allocated(), self.stats.young);
        if let Some(old) = old {
            white.subtract(old);
            round = young::remembered(old, store);
        } else {
            let weight = |word: usize| store.page_weight(word / PAGE_WORDS) as u64;
            let bytes = |word| u64::from(white.word(word).count_ones()) * weight(word);
            self.bytes_at_start =
                (0..white.word_count()).map(bytes).sum::<u64>() + self.sizes.total();
        }
        white.subtract(&self.pool.members);
        Box::new(Marking {
            white: White::new(white),
            round,
            last_round_len: usize::MAX,
            shortest_round_len: usize::MAX,
            ..Marking::default()
        })
    }

    pub(crate) fn abandon_marking(&mut self, store: &mut Store) {
        self.marking = None;
        store.watches.disarm_all(Watch::Marking);
    }

    /// Starts or continues marking. At its end, returns the unreached.
    ///
    /// The state is taken out meanwhile, so if user code panics the next call starts afresh.
    pub(super) fn mark(
        &mut self,
        store: &mut Store,
        reporters: &mut Reporters<'_>,
        budget: &mut Budget,
    ) -> Option<Bitmap> {
        let mut marking = self.marking.take().unwrap_or_else(|| {
            let mut marking = self.start(store);
            self.report_owners(&mut marking.work.found, reporters);
            self.roots_reported = marking.work.found.strong.len();
            marking
        });
        // Owners bypass the barrier, so marking may end only in a step in which they have reported.
        let mut owners_reported = !marking.paused;
        let mut unlimited = Budget::UNLIMITED;
        let mut outrun = false;
        loop {
            let budget = if outrun { &mut unlimited } else { &mut *budget };
            if self.has_work(&marking) {
                if budget.is_spent() {
                    return self.pause(marking, store);
                }
                self.advance(&mut marking, store, reporters, budget);
            } else if marking.dirty_len > 0 {
                (marking.round, marking.next_rescan) = (std::mem::take(&mut marking.dirty), 0);
                let len = std::mem::take(&mut marking.dirty_len);
                outrun |= marking.is_outrun(Some(len));
            } else if !owners_reported {
                let may_wait = !std::mem::take(&mut marking.has_waited);
                if marking.is_last_step_long && may_wait && budget.end_unless_early() {
                    marking.has_waited = true;
                    return self.pause(marking, store);
                }
                owners_reported = true;
                self.report_owners_again(&mut marking, store, reporters);
                outrun |= marking.work.has_scans() && marking.is_outrun(None);
            } else {
                break;
            }
        }
        if outrun {
            budget.charge_unknown();
        }
        store.watches.disarm_all(Watch::Marking);
        self.stats.scanned = marking.work.scanned;
        (self.stats.clusters_marked, self.stats.mark_clusters) = self.cluster_pass.cost();
        Some(marking.white.into_bitmap())
    }

    fn pause(&mut self, mut marking: Box<Marking>, store: &mut Store) -> Option<Bitmap> {
        if !std::mem::replace(&mut marking.paused, true) {
            store.watch_all(Watch::Marking);
        }
        self.marking = Some(marking);
        None
    }

    fn report_owners(&mut self, found: &mut Collector, reporters: &mut Reporters<'_>) {
        self.owners.report_changes(found);
        (reporters.roots)(found);
    }

    fn report_owners_again(
        &mut self,
        marking: &mut Marking,
        store: &Store,
        reporters: &mut Reporters<'_>,
    ) {
        let found = &mut marking.work.found;
        let object_at = |index| store.object(store.id_at(index), true);
        Filter::around(found, &mut marking.white, (ColumnCursor::whole(), false), |found| {
            self.report_owners(found, reporters);
            marking
                .reporters
                .iter()
                .filter_map(object_at)
                .for_each(|it| (reporters.object)(it, found));
        });
        for object in marking.deferred.iter().filter_map(object_at) {
            Cursor::whole().read(object.value(), marking.white.unmarked(), &mut found.strong);
        }
        let is_unmarked = |id: &ObjectId| marking.white.contains(id.index());
        found.strong.retain(|id| is_unmarked(id) && store.is_valid(*id));
        found.kept.retain(|id| is_unmarked(id) && store.exists(*id));
    }

    fn has_work(&self, marking: &Marking) -> bool {
        marking.work.has_scans()
            || !marking.work.reporters.is_empty()
            || !marking.columns.is_empty()
            || marking.next_root < self.root_set.word_count()
            || marking.next_remembered < self.pool.remembered.word_count()
            || marking.next_rescan < marking.round.word_count()
    }

    fn advance(
        &mut self,
        marking: &mut Marking,
        store: &mut Store,
        reporters: &Reporters<'_>,
        budget: &mut Budget,
    ) {
        if marking.work.has_scans() {
            let context = self.context(store, &marking.white);
            drain(context, &mut marking.work, budget, self.settings.parallel_marking);
        } else if let Some((id, rest)) = marking.columns.pop() {
            marking.run_reporter(id, (rest.stretch(), true), store, reporters);
            budget.charge_unknown();
        } else if !marking.work.reporters.is_empty() {
            let rest = marking.work.reporters.len().saturating_sub(budget.burst());
            for id in marking.work.reporters.split_off(rest) {
                // One that has been written since reports again before marking ends.
                if marking.reporters.insert(id.index()) {
                    marking.run_reporter(
                        id,
                        (ColumnCursor::default().stretch(), false),
                        store,
                        reporters,
                    );
                }
            }
            budget.charge_unknown();
        } else if marking.next_root < self.root_set.word_count() {
            // With no limit on time, all at once: that gives other threads something to share.
            let most = budget.burst().saturating_mul(FEED);
            for (word, mask) in self.root_set.next_words(&mut marking.next_root, most) {
                let mask = mask & marking.white.word(word);
                marking
                    .work
                    .found
                    .strong
                    .extend(slots_in(word, mask).map(|index| store.id_at(index)));
            }
        } else if marking.next_remembered < self.pool.remembered.word_count() {
            let words = self.pool.remembered.next_words(&mut marking.next_remembered, 1);
            let reviewed =
                words.iter().map(|&(word, mask)| (word, self.pool.review(store, word, mask)));
            let words: Vec<_> = reviewed.collect();
            budget.charge_overhead(FEED / 4);
            scan::rescan(self.context(store, &marking.white), &words, &mut marking.work, budget);
        } else {
            let most = if budget.is_least() { 1 } else { BATCH };
            let words = marking.round.next_words(&mut marking.next_rescan, most);
            words
                .iter()
                .for_each(|&(word, mask)| store.watches.arm_word(word, mask, Watch::Marking));
            scan::rescan(self.context(store, &marking.white), &words, &mut marking.work, budget);
            // A young cycle's round 0 is its first look at the old objects.
            if marking.rounds > 0 {
                marking.work.large.retain(|(id, _)| !marking.deferred.contains(id.index()));
                marking.work.large.iter().for_each(|(id, _)| _ = marking.reread.insert(id.index()));
            }
        }
    }

    fn context<'a>(&'a self, store: &'a Store, white: &'a White) -> ScanContext<'a> {
        ScanContext { store, white, clusters: &self.clusters, pass: &self.cluster_pass }
    }
}

/// Scans until the work or the budget runs out.
fn drain(context: ScanContext<'_>, work: &mut Work, budget: &mut Budget, parallel: bool) {
    /// Objects scanned alone before other threads are woken, which costs about as much as these.
    /// The model test's heaps are small, and must reach the threads too.
    const SOLO: usize = if cfg!(test) { 8 } else { 2048 };

    let mut scanner = Scanner::<false>::new(context);
    let mut next_share = if parallel { work.scanned + SOLO } else { usize::MAX };
    while work.has_scans() && !budget.is_spent() {
        if work.scanned >= next_share {
            #[cfg(feature = "parallel")]
            if work.found.strong.len() >= super::parallel::SPLIT
                && budget.is_worth_sharing()
                && super::parallel::is_available()
            {
                return super::parallel::drain(context, work, budget);
            }
            next_share = work.scanned + SOLO / 8;
        }
        scanner.advance(work, budget);
    }
}
