//! What a cycle did, and what a heap holds.

use std::fmt;
use std::time::Duration;

use super::sizes::{Measure, Sizes};
use crate::reflect::{Class, Sizer};
use crate::store::{ClassTraits, PAGE_WORDS, Store, slots_in};

/// The record of one collection cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GcStats {
    /// What `Heap::len` was when marking ended.
    pub live: usize,
    /// Objects that this cycle found dead.
    pub freed: usize,
    /// The bytes of those objects, with the buffers that they owned. When hundreds die together,
    /// their buffers are estimated.
    pub freed_bytes: usize,
    /// Dead objects that are not yet ready for `finish_destroy`. Later calls poll them again.
    pub waiting: usize,
    /// Objects that marking visited one by one, which leaves out clusters and the permanent pool.
    pub scanned: usize,
    /// Time spent finding what is reachable.
    pub mark: Duration,
    /// Time spent listing the dead.
    pub gather: Duration,
    /// Time spent in destruction hooks.
    pub destroy: Duration,
    /// Time spent dropping values and releasing pages.
    pub free: Duration,
    /// The part of `mark` that went to clusters, summed over threads. Like the three fields that
    /// follow, it is measured only with [`dump_analytics`](super::GcSettings::dump_analytics).
    pub mark_clusters: Duration,
    /// The part of `gather` that went to dissolving dead clusters.
    pub gather_clusters: Duration,
    /// Clusters that were marked as one.
    pub clusters_marked: usize,
    /// Clusters that died.
    pub clusters_freed: usize,
    /// The calls that the cycle took.
    pub steps: usize,
    /// The longest of those calls.
    pub longest_step: Duration,
    /// It was a young cycle of `tick_gc`, which frees nothing that has survived an earlier cycle.
    pub young: bool,
    /// The call was made inside a hook or a reflected call, so it only asked for a collection.
    pub deferred: bool,
}

impl GcStats {
    /// The time of all four phases.
    #[must_use]
    pub fn total(&self) -> Duration {
        self.mark + self.gather + self.destroy + self.free
    }

    /// The costs of marking, gathering, purging and clusters, a line for each, as
    /// `gc.DumpAnalyticsToLog` logs them. The first two are without the time of clusters.
    #[must_use]
    pub fn analytics(&self) -> String {
        let Self { live, freed, freed_bytes, waiting, scanned, destroy, free, steps, .. } = *self;
        let Self { longest_step, clusters_marked, clusters_freed, .. } = *self;
        let (kind, total) = (if self.young { "young" } else { "whole" }, self.total());
        let mark = self.mark.saturating_sub(self.mark_clusters);
        let gather = self.gather.saturating_sub(self.gather_clusters);
        let (purge, clusters) = (destroy + free, self.mark_clusters + self.gather_clusters);
        format!(
            "{kind} cycle: {total:.1?}, {steps} steps of at most {longest_step:.1?}\n  \
             mark     {mark:>8.1?}  {scanned} scanned, {live} live\n  \
             gather   {gather:>8.1?}  {freed} dead, {freed_bytes} bytes\n  \
             purge    {purge:>8.1?}  hooks {destroy:.1?}, freeing {free:.1?}, {waiting} waiting\n  \
             clusters {clusters:>8.1?}  {clusters_marked} marked, {clusters_freed} freed"
        )
    }
}

impl fmt::Display for GcStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.deferred {
            return f.write_str("deferred until the current hook or call returns");
        }
        let Self { live, freed, mark, gather, destroy, free, steps, longest_step, .. } = self;
        write!(f, "{live} live, {freed} freed in {:.1?} ", self.total())?;
        write!(
            f,
            "(mark {mark:.1?}, gather {gather:.1?}, destroy {destroy:.1?}, free {free:.1?})"
        )?;
        if *steps > 1 {
            write!(f, " over {steps} steps of at most {longest_step:.1?}")?;
        }
        Ok(())
    }
}

/// How many objects of exactly one class a heap holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClassCount {
    /// The class.
    pub class: &'static Class,
    /// Its objects, counted as `Heap::len` counts.
    pub objects: usize,
    /// The bytes of their slots, with the buffers that they own.
    pub bytes: usize,
}

/// Most bytes first, then by name.
pub(crate) fn class_counts(store: &Store, sizes: &Sizes, measure: Measure) -> Vec<ClassCount> {
    let owned = |index| {
        sizes.known(index).unwrap_or_else(|| {
            let mut sizer = Sizer::estimating();
            store.object(store.id_at(index), false).inspect(|&object| measure(object, &mut sizer));
            sizer.bytes()
        })
    };
    let mut counts = foldhash::HashMap::default();
    for page in 0..store.page_count() {
        let words = page * PAGE_WORDS..(page + 1) * PAGE_WORDS;
        let objects: usize =
            words.clone().map(|word| store.listed_word(word).count_ones() as usize).sum();
        if let Some(class) = store.page_class(page).filter(|_| objects > 0) {
            let count =
                counts.entry(class.index()).or_insert(ClassCount { class, objects: 0, bytes: 0 });
            count.objects += objects;
            count.bytes += objects * store.page_weight(page);
            if store.page_traits(page).contains(ClassTraits::OWNS_MEMORY) {
                let slots = words.flat_map(|word| slots_in(word, store.listed_word(word)));
                count.bytes += slots.map(owned).sum::<usize>();
            }
        }
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|count| (std::cmp::Reverse(count.bytes), count.class.name()));
    counts
}
