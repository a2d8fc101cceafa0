//! An index of what a world keeps as data, so that streaming a level out reads none of the others.

use foldhash::{HashMap, HashSet};

use crate::world::{KeptState, World};
use crate::{Extension, Heap, Name, ObjectId};

#[derive(Default)]
struct Indexes(HashMap<ObjectId, KeptIndex>);

impl Extension for Indexes {
    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|Self(all), heap| all.retain(|&world, _| heap.exists(world)));
    }
}

#[derive(Default)]
pub(super) struct KeptIndex {
    /// How many states it covers, and the first handle of the last. The list is a property, so an undo
    /// or a load may change it unseen.
    covered: (usize, ObjectId),
    pub(super) levels: HashSet<Name>,
    pub(super) handles: HashSet<ObjectId>,
    /// The places of the states that are of no level.
    pub(super) unknown: Vec<usize>,
}

impl KeptIndex {
    /// Brings that of `world` up to date, which is quick if states have only been appended.
    pub(super) fn update(heap: &mut Heap, world: ObjectId) -> &Self {
        let mut index = heap.extension_mut::<Indexes>().0.remove(&world).unwrap_or_default();
        let all = heap.cast::<World>(world).map(|it| &*heap[it].kept_state).unwrap_or_default();
        let stamp = |states: &[KeptState]| {
            let first = states.last().and_then(|it| it.handles.first());
            (states.len(), first.map_or(ObjectId::NULL, |it| it.id()))
        };
        if all.get(..index.covered.0).map(stamp) != Some(index.covered) {
            index = Self::default();
        }
        for (at, state) in all.iter().enumerate().skip(index.covered.0) {
            index.levels.insert(state.level);
            index.handles.extend(state.handles.iter().map(|it| it.id()));
            index.unknown.extend(state.level.is_none().then_some(at));
        }
        index.covered = stamp(all);
        heap.extension_mut::<Indexes>().0.entry(world).or_insert(index)
    }

    /// That of `world` as it was last [updated](Self::update).
    pub(super) fn of(heap: &Heap, world: ObjectId) -> &Self {
        let found = heap.extension::<Indexes>().and_then(|it| it.0.get(&world));
        found.expect("it is updated before a level is streamed out")
    }

    pub(super) fn forget(heap: &mut Heap, world: ObjectId) {
        heap.extension_mut::<Indexes>().0.remove(&world);
    }
}
