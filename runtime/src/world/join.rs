//! Actors and levels that arrive in a world by duplication, pasting or loading, not by spawning.

use foldhash::HashSet;

use super::{Actor, Level, World};
use crate::heap::Extension;
use crate::prelude::*;

#[uclass]
impl ObjectHooks for Actor {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        join_level(heap, this);
    }

    fn post_duplicate(this: ObjectPtr<Self>, heap: &mut Heap) {
        join_level(heap, this);
    }
}

#[uclass]
impl ObjectHooks for Level {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        join_world(heap, this);
    }

    fn post_duplicate(this: ObjectPtr<Self>, heap: &mut Heap) {
        join_world(heap, this);
    }
}

/// Actors that came with their level, and whose hooks have yet to run. Without this, each would
/// search the level's list, and a large level would load in quadratic time.
#[derive(Default)]
struct Listed(HashSet<ObjectId>);

impl Extension for Listed {
    const NAME: &'static str = "arriving actors";

    fn cycle_ended(heap: &mut Heap) {
        *heap.extension_mut::<Self>() = Self::default();
    }
}

fn join_level(heap: &mut Heap, actor: ObjectPtr<Actor>) {
    let Some(level) = heap.outer(actor).and_then(|outer| heap.cast::<Level>(outer)) else { return };
    if heap.extension_mut::<Listed>().0.remove(&actor.id()) || heap[level].is_closed {
        return;
    }
    if heap[level].actors().contains(&actor) {
        let others = heap[level].actors().iter().filter(|&&other| other != actor);
        let others: Vec<_> = others.map(|other| other.id()).collect();
        heap.extension_mut::<Listed>().0.extend(others);
        return;
    }
    heap[level].level_actors.push(actor);
    // A level that has yet to join brings all its actors when it does.
    if let Some(world) = world_around(heap, level).filter(|&world| has_level(heap, world, level)) {
        heap[world].all_actors.push(actor);
    }
}

fn join_world(heap: &mut Heap, level: ObjectPtr<Level>) {
    let Some(world) = world_around(heap, level) else { return };
    if !has_level(heap, world, level) && !heap[world].is_shutting_down {
        super::play::enlist(heap, world, level);
    }
}

fn world_around(heap: &Heap, level: ObjectPtr<Level>) -> Option<ObjectPtr<World>> {
    heap.cast(heap.outer(level)?)
}

fn has_level(heap: &Heap, world: ObjectPtr<World>, level: ObjectPtr<Level>) -> bool {
    heap[world].levels().any(|known| known == level)
}
