//! The reference graph, walked plainly: no batches, no barrier and no threads.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Collector, Gc, Reporters, Root};
use crate::reflect::{ObjectId, trace};
use crate::store::{Bitmap, ClassTraits, ObjectRef, PAGE_SLOTS, Store};

/// How one object keeps another alive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edge {
    Property,
    Reported,
    Outer,
    Cluster,
}

/// How the search first came to an object.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A position in [`Graph::roots`].
    Root(usize),
    Object(ObjectId, Edge),
}

pub(crate) struct Graph<'a> {
    pub(super) store: &'a Store,
    gc: &'a Gc,
    report: fn(ObjectRef<'_>, &mut Collector),
    /// Each root with the objects that it keeps.
    pub(super) roots: Vec<(Root, Vec<ObjectId>)>,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(store: &'a Store, gc: &'a Gc, reporters: &mut Reporters<'_>) -> Self {
        let mut found = Collector::explaining();
        for (root, slots) in
            [(Root::RootSet, &gc.root_set), (Root::PermanentPool, &gc.pool.members)]
        {
            found.begin(|| root);
            slots.iter().for_each(|index| found.add_id(store.id_at(index)));
        }
        gc.owners.report(&mut found, true);
        (reporters.roots)(&mut found);
        let roots = found
            .by_root()
            .map(|(root, strong, kept)| (root.clone(), honoured(store, strong, kept).collect()));
        Self { store, gc, report: reporters.object, roots: roots.collect() }
    }

    /// Calls `each` with every object that this one keeps alive.
    pub(super) fn edges(&self, id: ObjectId, each: &mut dyn FnMut(ObjectId, Edge)) {
        let store = self.store;
        let Some(object) = store.object(id, true) else { return };
        let mut found = Collector::new();
        trace::append_references(object.value(), &mut found.strong);
        honoured(store, &found.strong, &[]).for_each(|target| each(target, Edge::Property));
        if store.traits(id.index()).contains(ClassTraits::REPORTS_REFERENCES) {
            found.strong.clear();
            (self.report)(object, &mut found);
            honoured(store, &found.strong, &found.kept)
                .for_each(|target| each(target, Edge::Reported));
        }
        honoured(store, &[], &[store.outer(id.index())]).for_each(|outer| each(outer, Edge::Outer));
        // The root reaches every member by references, so this one edge stands for the whole unit.
        if let Some(cluster) =
            self.gc.clusters.of(id.index()).filter(|cluster| cluster.root() != id)
        {
            each(cluster.root(), Edge::Cluster);
        }
    }

    /// Goes breadth first from the roots, and returns a shortest chain to the first object that
    /// passes the test: each object on it, with what holds it.
    pub(super) fn search(
        &self,
        through_clusters: bool,
        is_wanted: impl Fn(ObjectId) -> bool,
    ) -> Option<Vec<(Source, ObjectId)>> {
        let mut sources = HashMap::default();
        let mut queue = VecDeque::new();
        let mut reach = |queue: &mut VecDeque<_>, id, source| {
            sources.entry(id).or_insert_with(|| {
                queue.push_back(id);
                source
            });
        };
        for (position, (_, targets)) in self.roots.iter().enumerate() {
            targets.iter().for_each(|&id| reach(&mut queue, id, Source::Root(position)));
        }
        let wanted = loop {
            let holder = queue.pop_front()?;
            if is_wanted(holder) {
                break holder;
            }
            self.edges(holder, &mut |id, edge| {
                if through_clusters || edge != Edge::Cluster {
                    reach(&mut queue, id, Source::Object(holder, edge));
                }
            });
        };
        let mut chain = vec![(sources[&wanted], wanted)];
        while let Some(&(Source::Object(holder, _), _)) = chain.last() {
            chain.push((sources[&holder], holder));
        }
        chain.reverse();
        Some(chain)
    }

    /// The objects that the roots keep alive, but for the root `ignored`.
    pub(crate) fn reached_without(&self, ignored: &Root) -> Bitmap {
        let (mut reached, mut all) = (Bitmap::default(), Collector::new());
        let others = self.roots.iter().filter(|(root, _)| root != ignored);
        others.for_each(|(_, targets)| all.kept.extend(targets));
        self.visit_new(&all, &mut reached, &mut |_| true);
        reached
    }

    /// Calls `visit` with each object that `holder` keeps alive and that is not yet `reached`, for
    /// as long as it returns `true`.
    pub(crate) fn visit_new(
        &self,
        holder: &Collector,
        reached: &mut Bitmap,
        visit: &mut dyn FnMut(ObjectId) -> bool,
    ) {
        let targets = honoured(self.store, &holder.strong, &holder.kept);
        let mut pending = Vec::from_iter(targets.filter(|id| reached.insert(id.index())));
        while let Some(id) = pending.pop().filter(|&id| visit(id)) {
            self.edges(id, &mut |next, _| {
                pending.extend(reached.insert(next.index()).then_some(next))
            });
        }
    }

    /// # Panics
    ///
    /// If marking left out a reachable object.
    pub(super) fn verify(&self, unreached: &Bitmap) {
        if let Some(chain) = self.search(false, |id| unreached.contains(id.index())) {
            let class_name =
                |id| self.store.object(id, true).map_or("", |object| object.class().name());
            let chain = self.explain(chain, &|id| format!("{} {id:?}", class_name(id)));
            panic!("collector verification failed: marking missed a reachable object.\n{chain}");
        }
    }
}

impl Gc {
    /// Roughly the memory of all objects, as far as pacing has measured it.
    pub(crate) fn measured_bytes(&self, store: &Store) -> usize {
        let pages = (0..store.page_count()).filter(|&page| store.page_class(page).is_some());
        let slots: usize = pages.map(|page| store.page_weight(page) * PAGE_SLOTS).sum();
        slots.saturating_add(self.sizes.total() as usize)
    }
}

/// The references that marking would follow.
fn honoured<'a>(
    store: &'a Store,
    strong: &'a [ObjectId],
    kept: &'a [ObjectId],
) -> impl Iterator<Item = ObjectId> {
    let strong = strong.iter().filter(|&&id| store.is_valid(id));
    strong.chain(kept.iter().filter(|&&id| store.exists(id))).copied()
}
