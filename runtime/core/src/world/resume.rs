//! Letting restored state win over what a restored object sets up again as it begins play.

use super::World;
use crate::heap::Extension;
use crate::{Heap, ObjectPtr};

/// Whether the `begin_play`, `initialize` or `post_load` of a restored object is running.
#[derive(Default)]
struct Resuming(bool);

impl Extension for Resuming {}

/// Runs the event of an object that may have been restored. `event` must not panic.
#[inline]
pub(super) fn run(heap: &mut Heap, is_restored: bool, event: impl FnOnce(&mut Heap)) {
    let before = is_restored.then(|| set(heap, true));
    event(heap);
    before.map(|before| set(heap, before));
}

/// Returns what it was before.
pub(super) fn set(heap: &mut Heap, is_resuming: bool) -> bool {
    std::mem::replace(&mut heap.extension_mut::<Resuming>().0, is_resuming)
}

/// How many ticks the world has begun, or 0 if there is none.
pub(super) fn ticks(heap: &Heap, world: ObjectPtr<World>) -> u64 {
    heap.get(world).map_or(0, |it| it.ticks_run)
}

/// State wins now if it was restored when the world had begun this many [`ticks`] or more. All that a
/// restore has made begins play by the next tick, so older state is like any other.
pub(super) fn winning_since(heap: &Heap, world: ObjectPtr<World>) -> Option<u64> {
    heap.extension::<Resuming>()?.0.then(|| ticks(heap, world).saturating_sub(1))
}
