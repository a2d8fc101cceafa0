//! Clusters: groups of objects that are marked as one.
//!
//! A cluster records its members as bitmap words and its outgoing references as a list. Both are
//! true only while no member changes, so a write to a member dissolves it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::white::White;
use super::{Collector, Gc};
use crate::reflect::{ObjectId, trace};
use crate::store::{
    ClassTraits, ObjectFlags, ObjectRef, SideArray, Store, Watch, slots_in, word_and_bit,
};

pub(crate) struct Cluster {
    root: ObjectId,
    members: Box<[(usize, u64)]>,
    outgoing: Collector,
    /// The last cycle that marked it.
    marked: AtomicU64,
}

/// The marking of clusters in one cycle.
#[derive(Default)]
pub(super) struct ClusterPass {
    cycle: u64,
    /// Whether the rest is counted. Reading the clock costs more than marking a small cluster.
    pub(super) is_timed: bool,
    marked: AtomicUsize,
    nanos: AtomicU64,
}

impl ClusterPass {
    pub(super) fn start_next(&mut self, is_timed: bool) {
        *self = Self { cycle: self.cycle + 1, is_timed, ..Self::default() };
    }

    /// How many clusters it has marked, and in what time.
    pub(super) fn cost(&self) -> (usize, Duration) {
        (self.marked.load(Relaxed), Duration::from_nanos(self.nanos.load(Relaxed)))
    }
}

impl Cluster {
    pub(crate) fn root(&self) -> ObjectId {
        self.root
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = u32> {
        self.members.iter().flat_map(|&(word, mask)| slots_in(word, mask))
    }

    /// Marks every member, once a cycle. Returns the units of work that it took.
    #[inline(never)]
    pub(super) fn mark<const SHARED: bool>(
        &self,
        pass: &ClusterPass,
        white: &White,
        found: &mut Collector,
    ) -> usize {
        if self.marked.swap(pass.cycle, Relaxed) == pass.cycle {
            return 1;
        }
        let start = pass.is_timed.then(Instant::now);
        for &(word, mask) in &self.members {
            white.claim::<SHARED>(word, mask);
        }
        found.add_all(&self.outgoing);
        if let Some(start) = start {
            pass.nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            pass.marked.fetch_add(1, Relaxed);
        }
        1 + (self.members.len() + self.outgoing.strong.len()) / 4
    }
}

#[derive(Default)]
pub(crate) struct Clusters {
    all: Vec<Option<Cluster>>,
    vacant: Vec<usize>,
    /// One more than the position in `all`, or zero.
    numbers: SideArray<u32>,
}

impl Clusters {
    #[inline(always)]
    pub(crate) fn of(&self, index: u32) -> Option<&Cluster> {
        let position = self.numbers.entry(index)?.checked_sub(1)?;
        self.all[position as usize].as_ref()
    }

    /// Whether any slot of this bitmap word may be in a cluster.
    #[inline(always)]
    pub(super) fn touches(&self, word: usize) -> bool {
        self.numbers.word(word).is_some()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Cluster> {
        self.all.iter().flatten()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn add(&mut self, store: &mut Store, cluster: Cluster) {
        let position = self.vacant.pop().unwrap_or_else(|| {
            self.all.push(None);
            self.all.len() - 1
        });
        for index in cluster.members() {
            self.numbers.set(index, position as u32 + 1);
            store.watches.arm(index, Watch::Frozen);
        }
        self.all[position] = Some(cluster);
    }

    /// Makes ordinary objects of the slot's cluster. Returns whether it had one.
    pub(crate) fn dissolve(&mut self, store: &mut Store, index: u32) -> bool {
        let Some(position) = self.numbers.get(index).checked_sub(1) else { return false };
        let Some(cluster) = self.all[position as usize].take() else { return false };
        for &(word, mask) in &cluster.members {
            self.numbers.reset(word, mask);
            store.watches.disarm_word(word, mask, Watch::Frozen);
        }
        self.vacant.push(position as usize);
        if self.vacant.len() == self.all.len() {
            *self = Self::default();
        }
        true
    }
}

impl Gc {
    /// Whether a cluster or the pool may take the object, which is then not scanned until it is written.
    pub(crate) fn can_freeze(&self, store: &Store, id: ObjectId) -> bool {
        store.is_valid(id)
            && !store.traits(id.index()).contains(ClassTraits::REPORTS_REFERENCES)
            && !self.pool.members.contains(id.index())
    }

    /// Clusters `root` with what it reaches through objects that may join, if that makes at least
    /// the smallest size. Returns the size of the cluster, or zero.
    pub(crate) fn create_cluster(
        &mut self,
        store: &mut Store,
        root: ObjectId,
        is_willing: fn(ObjectRef<'_>) -> bool,
    ) -> usize {
        let may_join = |id: ObjectId| {
            self.can_freeze(store, id)
                && self.clusters.of(id.index()).is_none()
                && !self.root_set.contains(id.index())
                && !store.flags(id.index()).intersects(ObjectFlags::UNLISTED | ObjectFlags::PACKAGE)
                && store.object(id, false).is_some_and(is_willing)
        };
        let mut seen = foldhash::HashSet::from_iter([root]);
        let mut members = vec![root];
        let mut outgoing = Collector::new();
        let mut references = Vec::new();
        let mut next = 0;
        while let Some(object) = members.get(next).and_then(|&id| store.object(id, false)) {
            store.trace_attachments(word_and_bit(members[next].index()), &mut references);
            next += 1;
            trace::append_references(object.value(), &mut references);
            for id in references.drain(..).filter(|&id| store.exists(id) && seen.insert(id)) {
                if may_join(id) { members.push(id) } else { outgoing.add_id(id) }
            }
        }
        if members.len() < self.settings.min_cluster_size {
            return 0;
        }

        let index = |id: &ObjectId| id.index();
        members.sort_unstable_by_key(index);
        let is_member = |id: &ObjectId| members.binary_search_by_key(&id.index(), index).is_ok();
        let outers = members.iter().map(|id| store.outer(id.index()));
        outgoing.kept.extend(outers.filter(|outer| !outer.is_null() && !is_member(outer)));
        let templates = members.iter().map(|id| store.kept_template(id.index()));
        let templates = templates.filter(|&it| store.is_valid(it) && seen.insert(it));
        templates.for_each(|template| outgoing.add_id(template));
        outgoing.kept.sort_unstable_by_key(index);
        outgoing.kept.dedup();

        let words = members.chunk_by(|a, b| a.index() / 64 == b.index() / 64).map(|ids| {
            let bits = ids.iter().map(|id| word_and_bit(id.index()));
            bits.fold((0, 0), |(_, mask), (word, bit)| (word, mask | bit))
        });
        let cluster =
            Cluster { root, members: words.collect(), outgoing, marked: AtomicU64::new(0) };
        // A cycle that has already marked some members would not see the cluster, and might free the rest.
        self.shade(root);
        cluster.members().for_each(|index| self.generations.make_old(index));
        self.clusters.add(store, cluster);
        members.len()
    }
}
