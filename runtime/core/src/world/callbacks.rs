//! Callbacks that run in each tick of a world.

use super::World;
use crate::heap::{Extension, FirstPanic};
use crate::{Heap, ObjectPtr};

/// Is given a world that is ticking, and the seconds of that tick.
pub type TickCallback = fn(&mut Heap, ObjectPtr<World>, f32);

#[derive(Default)]
struct TickCallbacks(Vec<TickCallback>);

impl Extension for TickCallbacks {}

impl Heap {
    /// Has `callback` run in each tick of each world, after the actors and before any is destroyed.
    ///
    /// Adding one again changes nothing. A callback keeps its state in an [`Extension`].
    pub fn on_world_tick(&mut self, callback: TickCallback) {
        let callbacks = &mut self.extension_mut::<TickCallbacks>().0;
        if !callbacks.iter().any(|&known| std::ptr::fn_addr_eq(known, callback)) {
            callbacks.push(callback);
        }
    }
}

pub(super) fn run(heap: &mut Heap, world: ObjectPtr<World>, seconds: f32, panics: &mut FirstPanic) {
    let Some(TickCallbacks(callbacks)) = heap.extension() else { return };
    for callback in callbacks.clone() {
        panics.catch(|| callback(heap, world, seconds));
    }
}
