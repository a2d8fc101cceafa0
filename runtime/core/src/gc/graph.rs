//! The reference graph, walked plainly: no batches, no barrier and no threads.

use std::collections::VecDeque;
use std::fmt;

use foldhash::HashMap;

use super::{Collector, Gc, Reporters, Root};
use crate::reflect::{ObjectId, trace};
use crate::store::{Bitmap, ClassTraits, ObjectRef, PAGE_SLOTS, Store, word_and_bit};

/// How one object keeps another alive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Via {
    /// A property with this path, such as `slots[2].item`.
    Property(String),
    /// Its `add_referenced_objects` reports the other.
    Reported,
    /// What a load could not place in it, and has kept, refers to the other.
    UnknownData,
    /// The other is its Outer.
    Outer,
    /// The other is the root of its cluster.
    Cluster,
    /// The other is its template.
    Template,
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Property(path) => path,
            Self::Reported => "(add_referenced_objects)",
            Self::UnknownData => "(unknown data)",
            Self::Outer => "(outer)",
            Self::Template => "(template)",
            Self::Cluster => "(cluster)",
        })
    }
}

/// How the search first came to an object.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A position in [`Graph::roots`].
    Root(usize),
    Object(ObjectId),
}

pub(crate) struct Graph<'a> {
    pub(super) store: &'a Store,
    pub(super) gc: &'a Gc,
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
    pub(super) fn targets(
        &self,
        id: ObjectId,
        through_clusters: bool,
        each: &mut dyn FnMut(ObjectId),
    ) {
        let Some(object) = self.store.object(id, true) else { return };
        let mut found = Vec::new();
        trace::append_references(object.value(), &mut found);
        honoured(self.store, &found, &[]).for_each(&mut *each);
        self.other_edges(id, &mut |target, via| {
            if through_clusters || via != Via::Cluster {
                each(target);
            }
        });
    }

    /// Calls `each` with every object that this one keeps alive other than by a property.
    pub(super) fn other_edges(&self, id: ObjectId, each: &mut dyn FnMut(ObjectId, Via)) {
        let store = self.store;
        let Some(object) = store.object(id, true) else { return };
        let mut attached = Vec::new();
        store.trace_attachments(word_and_bit(id.index()), &mut attached);
        honoured(store, &attached, &[]).for_each(|target| each(target, Via::UnknownData));
        if store.traits(id.index()).contains(ClassTraits::REPORTS_REFERENCES) {
            let mut found = Collector::new();
            (self.report)(object, &mut found);
            honoured(store, &found.strong, &found.kept)
                .for_each(|target| each(target, Via::Reported));
        }
        honoured(store, &[], &[store.outer(id.index())]).for_each(|outer| each(outer, Via::Outer));
        let template = [store.kept_template(id.index())];
        honoured(store, &template, &[]).for_each(|template| each(template, Via::Template));
        // The root reaches every member by references, so this one edge stands for the whole unit.
        if let Some(cluster) =
            self.gc.clusters.of(id.index()).filter(|cluster| cluster.root() != id)
        {
            each(cluster.root(), Via::Cluster);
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
            self.targets(holder, through_clusters, &mut |id| {
                reach(&mut queue, id, Source::Object(holder))
            });
        };
        let mut chain = vec![(sources[&wanted], wanted)];
        while let Some(&(Source::Object(holder), _)) = chain.last() {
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
            self.targets(id, true, &mut |next| {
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
