//! The one map from source to copy, behind duplicates, instances, pastes, loads and edits.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::{Heap, SubobjectKey};
use crate::reflect::{Hold, ObjectId, ObjectPtr};

/// Tells which object is the copy of which.
///
/// [`Heap::duplicate_with_map`] returns one that lists each copy that it made.
/// [`between`](Self::between) gives one for a copy or an instance of any age, and follows
/// [keys](super::SubobjectKey).
#[derive(Clone, Debug, Default)]
pub struct CopyMap {
    /// Copies by their sources. An object that is its own copy stays, with all that is inside it.
    pairs: HashMap<ObjectId, ObjectId>,
    /// A source and its copy, then those of their Outers that are source and copy too. If there are
    /// any, what `pairs` lacks is found by key.
    owners: Vec<(ObjectId, ObjectId)>,
    /// The inline objects of the source that have the wrong Outer, each with the object that holds
    /// it. Their copies are inside the copies of the holders.
    holders: OnceLock<HashMap<ObjectId, ObjectId>>,
}

impl CopyMap {
    /// Maps `source` to `copy`, and each object inside `source` to the one with the same keys inside
    /// `copy`. Where an Outer of `source` is the archetype of an Outer of `copy`, those are mapped too.
    #[must_use]
    pub fn between(heap: &Heap, source: impl Into<ObjectId>, copy: impl Into<ObjectId>) -> Self {
        let (source, copy) = (source.into(), copy.into());
        let mut above: HashSet<_> =
            heap.outers(source).filter(|&it| !heap.is_package(it)).collect();
        let defaults = heap.outers(source).find(|&outer| heap.is_default_object(outer));
        let mut owners = Vec::from_iter((!source.is_null()).then_some((source, copy)));
        for outer in heap.outers(copy) {
            if above.is_empty() {
                break;
            }
            let is_derived = |&it: &ObjectId| heap.can_stand_for(outer, it);
            let mut sources =
                heap.existing_archetype(outer).into_iter().chain(defaults.filter(is_derived));
            owners.extend(sources.find(|it| above.remove(it)).map(|source| (source, outer)));
        }
        Self { owners, ..Self::default() }
    }

    /// The copy of `source`, if it has one that is a valid `T`.
    #[must_use]
    pub fn get<T: crate::UClass>(&self, heap: &Heap, source: ObjectPtr<T>) -> Option<ObjectPtr<T>> {
        heap.cast(self.copy_of(heap, source.id())?)
    }

    /// The sources and copies that the map lists, in no order. Those that it would find by key are
    /// not among them.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, ObjectId)> {
        self.pairs.iter().map(|(&source, &copy)| (source, copy))
    }

    /// Lists the pairs, and finds nothing by key.
    pub(crate) fn of(pairs: impl IntoIterator<Item = (ObjectId, ObjectId)>) -> Self {
        Self { pairs: pairs.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn extend(&mut self, pairs: impl IntoIterator<Item = (ObjectId, ObjectId)>) {
        self.pairs.extend(pairs);
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        self.pairs.reserve(additional);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pairs.is_empty() && self.owners.is_empty()
    }

    pub(super) fn follows_keys(&self) -> bool {
        !self.owners.is_empty()
    }

    /// The copy of `source`, if it is known without a look at keys.
    #[inline]
    pub(crate) fn listed(&self, source: ObjectId) -> Option<ObjectId> {
        let owner = || self.owners.iter().find(|pair| pair.0 == source).map(|pair| pair.1);
        self.pairs.get(&source).copied().or_else(owner)
    }

    #[inline]
    pub(crate) fn copy_of(&self, heap: &Heap, source: ObjectId) -> Option<ObjectId> {
        self.listed(source).or_else(|| self.find_by_keys(heap, source))
    }

    /// Whether `id` may be the copy of anything. It is much cheaper than finding of what.
    pub(crate) fn may_hold(&self, heap: &Heap, id: ObjectId) -> bool {
        self.owners.last().is_none_or(|&(_, top)| id == top || heap.is_inside(id, top))
    }

    fn find_by_keys(&self, heap: &Heap, source: ObjectId) -> Option<ObjectId> {
        let &(top, _) = self.owners.last()?;
        let holders = (!heap.is_inside(source, top))
            .then(|| self.holders.get_or_init(|| holders_of_outsiders(heap, top)));
        let (mut chain, mut at) = (Vec::new(), source);
        let outer = loop {
            match self.listed(at) {
                Some(copy) => break copy,
                None if at.is_null() => return None,
                None => chain.push(at),
            }
            at = holders.and_then(|it| it.get(&at).copied()).unwrap_or_else(|| heap.raw_outer(at));
        };
        chain.into_iter().try_rfold(outer, |outer, child| self.child_in(heap, outer, child))
    }

    /// The copy of `source` that `outer` has already, where `outer` is the copy of its Outer.
    pub(super) fn child_in(
        &self,
        heap: &Heap,
        outer: ObjectId,
        source: ObjectId,
    ) -> Option<ObjectId> {
        if !self.follows_keys() {
            return None;
        }
        // A plain write can put an object with any key in a `default_subobject` property.
        let found = heap.same_default_subobject(source, outer);
        let found = found.or_else(|| heap.keyed_child(outer, heap.raw_key(source)));
        found.filter(|&copy| heap.can_stand_for(copy, source))
    }

    /// The listed copies that lack the keys of their sources, each with that key.
    fn wanted_keys(&self, heap: &Heap) -> Vec<(ObjectId, SubobjectKey)> {
        let wanted = self.iter().map(|(source, copy)| (copy, heap.raw_key(source)));
        wanted.filter(|&(copy, key)| heap.raw_key(copy) != key).collect()
    }

    /// The siblings that have those keys, each with the copy that wants its key.
    pub(super) fn displaced(&self, heap: &Heap) -> Vec<(ObjectId, ObjectId)> {
        let holder = |(copy, key)| Some((heap.keyed_child(heap.raw_outer(copy), key)?, copy));
        self.wanted_keys(heap).into_iter().filter_map(holder).collect()
    }

    /// Gives each listed copy the key of its source.
    pub(super) fn give_keys(&self, heap: &mut Heap) {
        self.wanted_keys(heap).into_iter().for_each(|(copy, key)| heap.take_key(copy, key));
    }
}

fn holders_of_outsiders(heap: &Heap, top: ObjectId) -> HashMap<ObjectId, ObjectId> {
    let (mut holders, mut owned) = (HashMap::default(), HashSet::from_iter([top]));
    let mut pending = vec![top];
    while let Some(holder) = pending.pop() {
        let Some(values) = heap.object(holder) else { continue };
        values.for_each_handle(&mut |id, hold| {
            let is_inside = owned.contains(&heap.raw_outer(id));
            if (is_inside || hold == Hold::Instanced) && owned.insert(id) {
                holders.extend((!is_inside).then_some((id, holder)));
                pending.push(id);
            }
        });
    }
    holders
}

impl Heap {
    /// Whether every reference that may point at `original` may point at `other` too.
    pub(crate) fn can_stand_for(&self, other: ObjectId, original: ObjectId) -> bool {
        self.resolve(other).zip(self.resolve(original)).is_some_and(|(a, b)| a.is_a(b))
    }
}
