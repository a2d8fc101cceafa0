//! The last handles of saved objects that have ended, for a restore that makes them anew.
//!
//! Only what a save or a restore has held is noted, so a game's bullets cost one bit test each.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::heap::{Attachment, Extension};
use crate::store::Bitmap;
use crate::{Class, Heap, Object, ObjectId};

/// Fewer handles than this are not worth a look at the whole heap.
const FEW: usize = 1024;

/// It is there once the heap has had a world. The lock is for saves, which only read the heap.
#[derive(Default)]
pub(super) struct Ended(Mutex<Handles>);

impl Extension for Ended {}

#[derive(Default)]
struct Handles {
    /// The slots of the objects that a save game may have.
    saved: Bitmap,
    by_place: HashMap<u64, (ObjectId, &'static Class)>,
    /// With more than this, a save drops those that nothing holds.
    to_prune: usize,
}

fn lock(heap: &Heap) -> Option<MutexGuard<'_, Handles>> {
    Some(heap.extension::<Ended>()?.0.lock().unwrap_or_else(PoisonError::into_inner))
}

/// A hash of the outermost object around this one, and of the keys that lead down from there.
fn place(heap: &Heap, mut id: ObjectId) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    while !heap.raw_outer(id).is_null() {
        heap.raw_key(id).hash(&mut hasher);
        id = heap.raw_outer(id);
    }
    id.hash(&mut hasher);
    hasher.finish()
}

/// Notes an object that is about to become garbage.
#[inline]
pub(super) fn note(heap: &Heap, id: ObjectId) {
    if let Some(mut handles) = lock(heap)
        && handles.saved.remove(id.index())
        && let Some(class) = heap.class_even_if_garbage(id)
    {
        handles.by_place.insert(place(heap, id), (id, class));
    }
}

/// Notes the slots of the objects of a save or a restore.
pub(super) fn note_saved(heap: &Heap, slots: &Bitmap) {
    let Some(mut handles) = lock(heap) else { return };
    handles.saved.union_with(slots);
    if handles.by_place.len() <= handles.to_prune.max(heap.len()).max(FEW) {
        return;
    }
    // Adapters run in the walk, and may save.
    drop(handles);
    let mut held = HashSet::default();
    let mut look = |id, _| held.extend((!heap.is_valid(id)).then_some(id));
    for id in heap.objects::<Object>().map(ObjectId::from) {
        heap.object(id).into_iter().for_each(|it| it.for_each_handle(&mut look));
        heap.unknown(id).into_iter().for_each(|it| it.for_each_handle(&mut look));
    }
    let Some(mut handles) = lock(heap) else { return };
    handles.by_place.retain(|_, it| held.contains(&it.0));
    handles.to_prune = 2 * handles.by_place.len();
}

/// Pairs the handle of each object that has ended with the one of `new` that has taken its place.
pub(super) fn take_over(
    heap: &Heap,
    new: &mut dyn Iterator<Item = ObjectId>,
    pairs: &mut HashMap<ObjectId, ObjectId>,
) {
    let Some(mut handles) = lock(heap).filter(|it| !it.by_place.is_empty()) else { return };
    for id in new {
        let Some(class) = heap.resolve(id) else { continue };
        // Undo may have brought the old one back.
        if let Some((old, was)) = handles.by_place.remove(&place(heap, id))
            && (was == class || was.path() == class.path())
            && !heap.is_valid(old)
        {
            pairs.entry(old).or_insert(id);
        }
    }
}
