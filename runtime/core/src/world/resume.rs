//! What an object sets up as it begins play, and how that meets restored state.

use super::World;
use crate::heap::{Extension, FirstPanic};
use crate::{Heap, ObjectId, ObjectPtr};

#[derive(Clone, Copy, Default)]
struct Beginning {
    /// The innermost object whose `begin_play` or `initialize` is running.
    object: ObjectId,
    /// One of those events, or a `post_load`, of a restored object is running.
    is_resuming: bool,
}

impl Extension for Beginning {}

/// Runs the `begin_play` or the `initialize` of an object. `event` must not panic.
#[inline]
pub(super) fn run(
    heap: &mut Heap,
    (object, is_restored): (ObjectId, bool),
    panics: &mut FirstPanic,
    event: impl FnOnce(&mut Heap, &mut FirstPanic),
) {
    let state = heap.extension_mut::<Beginning>();
    let before = *state;
    *state = Beginning { object, is_resuming: before.is_resuming || is_restored };
    heap.rebinding_closures(object, panics, event);
    *heap.extension_mut() = before;
}

/// Returns what it was before.
#[cfg(feature = "saving")]
pub(super) fn set(heap: &mut Heap, is_resuming: bool) -> bool {
    std::mem::replace(&mut heap.extension_mut::<Beginning>().is_resuming, is_resuming)
}

/// Whether what is set for `owner` now is its own doing as it begins play, or that of an Outer's.
pub(super) fn is_beginning(heap: &Heap, owner: ObjectId) -> bool {
    let object = heap.extension::<Beginning>().map(|it| it.object).filter(|it| !it.is_null());
    object.is_some_and(|it| it == owner || heap.is_inside(owner, it))
}

/// How many ticks the world has begun, or 0 if there is none.
pub(super) fn ticks(heap: &Heap, world: ObjectPtr<World>) -> u64 {
    heap.get(world).map_or(0, |it| it.ticks_run)
}

/// State wins now if it was restored when the world had begun this many [`ticks`] or more. All that a
/// restore has made begins play by the next tick, so older state is like any other.
pub(super) fn winning_since(heap: &Heap, world: ObjectPtr<World>) -> Option<u64> {
    heap.extension::<Beginning>()?.is_resuming.then(|| ticks(heap, world).saturating_sub(1))
}
