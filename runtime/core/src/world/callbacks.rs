//! Callbacks that run in each tick of a world.

use super::World;
use crate::heap::{Extension, FirstPanic};
use crate::{Heap, ObjectPtr};

/// Is given a world that is ticking, and the seconds of that tick in the world's time.
pub type TickCallback = fn(&mut Heap, ObjectPtr<World>, f32);

/// When in a tick a [`TickCallback`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TickGroup {
    /// When every actor has begun play, and none has ticked.
    BeforeActors,
    /// When every actor has ticked, and none has been destroyed.
    AfterActors,
}

#[derive(Default)]
struct TickCallbacks(Vec<(TickGroup, TickCallback)>);

impl Extension for TickCallbacks {}

impl Heap {
    /// Has `callback` run in each tick of each world, after the actors and before any is destroyed.
    ///
    /// Adding one again changes nothing. A callback keeps its state in an [`Extension`].
    pub fn on_world_tick(&mut self, callback: TickCallback) {
        self.on_world_tick_in(TickGroup::AfterActors, callback);
    }

    /// As [`on_world_tick`](Self::on_world_tick), at another point of the tick. The callbacks of a
    /// group run in the order in which they were added.
    pub fn on_world_tick_in(&mut self, group: TickGroup, callback: TickCallback) {
        let callbacks = &mut self.extension_mut::<TickCallbacks>().0;
        if !callbacks.iter().any(|it| it.0 == group && std::ptr::fn_addr_eq(it.1, callback)) {
            callbacks.push((group, callback));
        }
    }
}

pub(super) fn run(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    group: TickGroup,
    seconds: f32,
    panics: &mut FirstPanic,
) {
    let count = heap.extension::<TickCallbacks>().map_or(0, |it| it.0.len());
    for at in 0..count {
        let (its_group, callback) = heap.extension_mut::<TickCallbacks>().0[at];
        if its_group == group {
            panics.catch(|| callback(heap, world, seconds));
        }
    }
}
