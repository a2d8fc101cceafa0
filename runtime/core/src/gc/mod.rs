//! Marking, gathering, pacing, clusters and reports.
//!
//! The collector finds the dead and returns them; the heap runs their hooks and drops them.

mod budget;
mod cluster;
mod cluster_stats;
mod collector;
mod explain;
mod filter;
mod graph;
mod mark;
mod owners;
mod pace;
#[cfg(feature = "parallel")]
mod parallel;
mod pool;
mod scan;
mod settings;
mod sizes;
mod stats;
mod white;
mod young;

pub(crate) use budget::Budget;
pub use cluster_stats::ClusterStats;
pub use collector::{Collector, Root};
pub use explain::{Holder, Reference, ReferenceChain};
pub(crate) use graph::Graph;
pub use graph::Via;
pub use owners::{GcObject, Rooted, StrongObjectPtr};
pub use pace::DeltaTime;
pub(crate) use pace::Due;
pub use settings::GcSettings;
pub(crate) use stats::class_counts;
pub use stats::{ClassCount, GcStats};

use std::time::{Duration, Instant};

use crate::reflect::ObjectId;
use crate::store::{Bitmap, ClassTraits, ObjectRef, PAGE_WORDS, Store, slots_in, word_and_bit};

/// The references that only the heap can report.
pub(crate) struct Reporters<'a> {
    /// Extension slots, and the roots given for one call.
    pub(crate) roots: &'a mut dyn FnMut(&mut Collector),
    /// Runs an object's `add_referenced_objects`.
    pub(crate) object: fn(ObjectRef<'_>, &mut Collector),
}

/// Objects that no handle reaches any more, and that still hold their values.
#[derive(Default)]
pub(crate) struct Dead {
    /// The slots of those with destruction hooks.
    pub(crate) hooked: Vec<u32>,
    /// The rest, as bitmap words. An empty word stands for a page that may have no objects left.
    pub(crate) plain: Vec<(usize, u64)>,
}

struct Gathering {
    killed: Bitmap,
    next_word: usize,
    /// The bytes of the dead so far, as pacing had counted them.
    counted: u64,
    dead: Dead,
}

#[derive(Default)]
pub(crate) struct Gc {
    pub(crate) settings: GcSettings,
    pub(crate) owners: owners::Owners,
    pub(crate) clusters: cluster::Clusters,
    pub(crate) pool: pool::Pool,
    pub(crate) pacer: pace::Pacer,
    /// Of the cycle in progress. Setting `young` before it starts asks for a young cycle.
    pub(crate) stats: GcStats,
    pub(crate) sizes: sizes::Sizes,
    root_set: Bitmap,
    marking: Option<Box<mark::Marking>>,
    gathering: Option<Gathering>,
    generations: young::Generations,
    cluster_pass: cluster::ClusterPass,
    /// How many references the owners reported when this cycle began.
    roots_reported: usize,
    bytes_at_start: u64,
}

impl Gc {
    pub(crate) fn is_marking(&self) -> bool {
        self.marking.is_some()
    }

    /// A running count of the bytes that objects have taken, in slots and outside them.
    pub(crate) fn allocated(&self, store: &Store) -> u64 {
        store.allocated() + self.sizes.grown()
    }

    /// Measures what new and written objects own, in part of a step's time. Returns how long it took.
    pub(crate) fn measure(&mut self, store: &mut Store, measure: sizes::Measure) -> Duration {
        let time = self.settings.marking_time_limit.min(self.settings.purge_time_limit) / 2;
        let (spent, old_bytes) = self.sizes.measure(store, measure, time);
        self.bytes_at_start += old_bytes;
        self.pacer.add_survivors(old_bytes);
        spent
    }

    /// The cycle that `tick_gc` should start now, if any.
    pub(crate) fn due(&self, store: &Store) -> Option<Due> {
        self.pacer.due(self.allocated(store), self.generations.old().is_some(), &self.settings)
    }

    pub(crate) fn is_gathering(&self) -> bool {
        self.gathering.is_some()
    }

    /// The slot's object is new or about to change, so marking must look at it again.
    #[inline]
    pub(crate) fn note_change(&mut self, store: &mut Store, index: u32) {
        if let Some(marking) = &mut self.marking {
            marking.note_change(store, index);
        }
    }

    /// A member of a cluster or of the pool is about to change, so its recorded references are stale.
    pub(crate) fn thaw(&mut self, store: &mut Store, index: u32) {
        if self.pool.members.contains(index) {
            self.pool.remembered.insert(index);
        }
        self.clusters.dissolve(store, index);
    }

    /// Makes sure that marking in progress reaches the object.
    pub(crate) fn shade(&mut self, id: ObjectId) {
        if let Some(marking) = &mut self.marking {
            marking.shade(id);
        }
    }

    pub(crate) fn set_rooted(&mut self, id: ObjectId, rooted: bool) {
        if !rooted {
            self.root_set.remove(id.index());
        } else if self.root_set.insert(id.index()) {
            self.shade(id);
        }
    }

    pub(crate) fn is_rooted(&self, index: u32) -> bool {
        self.root_set.contains(index)
    }

    /// Takes a slot out of its cluster or the pool, so that it can die alone.
    pub(crate) fn release(&mut self, store: &mut Store, index: u32) {
        self.clusters.dissolve(store, index);
        self.pool.remove(index);
    }

    /// Kills one object at once, outside any cycle, and leaves it to be dropped.
    pub(crate) fn kill(&mut self, store: &mut Store, index: u32) {
        self.release(store, index);
        self.root_set.remove(index);
        if let Some(marking) = &mut self.marking {
            marking.forget(index);
        }
        let (word, bit) = word_and_bit(index);
        store.kill(word, bit);
        self.sizes.forget(word, bit);
        store.strip(word, bit);
    }

    /// Starts or continues marking. Returns whether it ended: then every unreached object is
    /// already invalid, and [`Self::gather`] comes next.
    pub(crate) fn mark_step(
        &mut self,
        store: &mut Store,
        reporters: &mut Reporters<'_>,
        budget: &mut Budget,
    ) -> bool {
        let Some(unreached) = self.mark(store, reporters, budget) else { return false };
        if self.settings.verify {
            Graph::new(store, self, reporters).verify(&unreached);
        }
        self.kill_all(store, unreached);
        if self.pacer.expects_young_cycles(self.bytes_at_start, &self.settings) {
            self.generations.make_all_old(store);
        } else {
            self.generations.stop(store);
        }
        true
    }

    pub(crate) fn kill_all(&mut self, store: &mut Store, mut killed: Bitmap) {
        for word in 0..killed.word_count() {
            let unreached = killed.word(word);
            if unreached != 0 {
                killed.remove_word(word, !store.kill(word, unreached));
            }
        }
        self.stats.live = store.listed();
        self.gathering =
            Some(Gathering { killed, next_word: 0, counted: 0, dead: Dead::default() });
    }

    /// Continues to sort the dead and to clear what was recorded about them. Returns them at the end.
    pub(crate) fn gather(
        &mut self,
        store: &mut Store,
        measure: sizes::Measure,
        budget: &mut Budget,
    ) -> Option<Dead> {
        let gathering = self.gathering.as_mut()?;
        for word in gathering.next_word..gathering.killed.word_count() {
            let mask = gathering.killed.word(word);
            if mask == 0 {
                continue;
            }
            if budget.is_spent() {
                gathering.next_word = word;
                return None;
            }
            let mut units = 8;
            if !self.clusters.is_empty() {
                let start = self.cluster_pass.is_timed.then(Instant::now);
                let dissolved = slots_in(word, mask)
                    .filter(|&index| self.clusters.dissolve(store, index))
                    .count();
                units += 256 * dissolved;
                if let Some(start) = start {
                    self.stats.gather_clusters += start.elapsed();
                    self.stats.clusters_freed += dissolved;
                }
            }
            self.root_set.remove_word(word, mask);
            store.strip(word, mask);
            let (page, count) = (word / PAGE_WORDS, mask.count_ones() as usize);
            self.stats.freed += count;
            self.stats.freed_bytes += count * store.page_weight(page);
            gathering.counted += (count * store.page_weight(page)) as u64;
            if store.page_traits(page).contains(ClassTraits::HAS_DESTROY_HOOKS) {
                gathering.dead.hooked.extend(slots_in(word, mask));
            } else {
                gathering.dead.plain.push((word, mask));
            }
            if store.page_traits(page).contains(ClassTraits::OWNS_MEMORY) {
                // A young cycle must stay cheap, so it makes do with what `tick_gc` has measured.
                let mut known = if self.stats.young { mask } else { 0 };
                if self.sizes.is_started() {
                    known |= self.sizes.up_to_date(word, mask);
                    self.stats.freed_bytes += self.sizes.recorded(word, known);
                    gathering.counted += self.sizes.forget(word, mask);
                }
                // Measuring runs user code, which may panic.
                gathering.next_word = word + 1;
                if known != mask {
                    self.stats.freed_bytes +=
                        self.sizes.measure_dead(store, measure, (word, mask ^ known), budget);
                }
            }
            budget.charge(units);
        }
        let freed = gathering.counted;
        if self.stats.young {
            self.pacer.young_cycle_ended(freed, self.stats.scanned + self.roots_reported);
        } else {
            self.pacer.whole_cycle_ended(self.bytes_at_start.saturating_sub(freed));
        }
        let retained = store.reconsider_retained_pages(self.pacer.steady_demand());
        gathering.dead.plain.extend(retained.iter().map(|page| (page as usize * PAGE_WORDS, 0)));
        self.gathering.take().map(|gathering| gathering.dead)
    }

    /// Shortens the tables after pages were released.
    pub(crate) fn trim(&mut self, store: &mut Store) {
        store.trim();
        self.root_set.trim(store.page_count());
    }
}
