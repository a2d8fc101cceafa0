//! Bringing a world into line after a load, a duplication or an undo has changed its lists.
//!
//! A load says who belongs, so whoever it leaves out is ended. Undo takes back only its own step, and
//! makes garbage of what that created, so whoever else it leaves out is put back.

use super::members::world_listing;
use super::{Actor, ActorComponent, GameInstance, Level, World, actor, identity, level, subsystem};
use crate::heap::{ChangeCause, FirstPanic, ObjectFlags, PropertyChange};
use crate::{Heap, ObjectHooks, ObjectId, ObjectPtr, uclass};

#[uclass]
impl ObjectHooks for Actor {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        actor::close_gap(heap, this);
        let had_components = heap.get(this).is_some_and(|it| !it.joined_components.is_empty());
        let dropped = if had_components { repair_components(heap, this) } else { Vec::new() };
        join_level(heap, this);
        end_each(dropped, |component| component.destroy(heap));
    }

    fn post_duplicate(this: ObjectPtr<Self>, heap: &mut Heap) {
        identity::note_missing_components(heap, this);
        join_level(heap, this);
    }

    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        if change.cause() == ChangeCause::Propagation && change.path() == Self::COMPONENTS.property
        {
            // What its template has lost is ended, as after a load.
            let dropped = repair_components(heap, this);
            return end_each(dropped, |component| component.destroy(heap));
        }
        if !is_replay(change) {
            return;
        }
        repair_components(heap, this);
        if let Some(level) = heap.cast(heap.raw_outer(this.id())).filter(|_| !heap[this].is_listed)
        {
            restore_level(heap, level);
        }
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

    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        if change.cause() == ChangeCause::Propagation && change.path() == Self::ACTORS.property {
            // It has followed its design, which says who belongs as a load does.
            join_world(heap, this);
        } else if is_replay(change) && !is_only_actors(change, Self::ACTORS.property) {
            restore_level(heap, this);
        }
    }
}

#[uclass]
impl ObjectHooks for World {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        let mut dropped = World::LEVELS.repair(heap, this, &[]);
        identity::note_world(heap, this);
        repair_world_actors(heap, this);
        // The file may have brought another persistent level, and the old one had never joined that list.
        for actor in heap[this].actors().to_vec() {
            if let Some(home) = heap.cast::<Level>(heap.raw_outer(actor.id()))
                && heap.raw_outer(home.id()) == this.id()
                && world_listing(heap, home).is_none()
            {
                World::LEVELS.push(heap, this, home);
                dropped.push(home);
            }
        }
        // It fails only for a level that an `end_play` has unloaded first.
        end_each(dropped, |level| _ = this.unload_level(heap, level));
        end_dropped_subsystems(heap, this.id());
    }

    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        if change.cause() == ChangeCause::Propagation {
            Self::post_load(this, heap);
        } else if is_replay(change) && !is_only_actors(change, Self::ACTORS.property) {
            restore_world(heap, this);
        }
    }
}

#[uclass]
impl ObjectHooks for GameInstance {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        end_each(GameInstance::WORLDS.repair(heap, this, &[]), |dropped| dropped.shut_down(heap));
        end_dropped_subsystems(heap, this.id());
    }

    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        if is_replay(change) {
            GameInstance::WORLDS.repair(heap, this, &[]);
            subsystem::repair(heap, this.id());
        }
    }
}

fn is_replay(change: &PropertyChange) -> bool {
    matches!(change.cause(), ChangeCause::Undo | ChangeCause::Redo)
}

/// Whether actors have only come or gone together with their places on `list`, as when a spawn is
/// undone. Then all is in order, and no list need be searched.
fn is_only_actors(change: &PropertyChange, list: &str) -> bool {
    change.is_only_members && change.path() == list
}

/// Ends all that a load has left out, even if one of them panics.
fn end_each<T>(dropped: Vec<T>, mut end: impl FnMut(T)) {
    FirstPanic::scope(|panics| dropped.into_iter().for_each(|it| _ = panics.catch(|| end(it))));
}

fn end_dropped_subsystems(heap: &mut Heap, owner: ObjectId) {
    let dropped = subsystem::repair(heap, owner);
    FirstPanic::scope(|panics| dropped.into_iter().for_each(|it| subsystem::end(heap, it, panics)));
}

pub(super) fn join_level(heap: &mut Heap, actor: ObjectPtr<Actor>) {
    if heap.get(actor).is_none_or(|it| it.is_listed) {
        return;
    }
    let level = heap.cast::<Level>(heap.raw_outer(actor.id()));
    // A new actor can be on the list only of a level that is new or reloaded too, and whose hook is
    // yet to run. Searching any other would make a paste quadratic.
    let came_with = |&level: &ObjectPtr<Level>| {
        let is_reloading = heap.flags(level.id()).contains(ObjectFlags::RELOADING);
        (is_reloading || heap[level].joined_actors.is_empty())
            && heap[level].actors().contains(&actor)
    };
    if let Some(level) = level.filter(came_with) {
        // Or each would search the list, and a large level would load in quadratic time.
        return mark_listed(heap, level);
    }
    actor::clear_doomed(heap, actor);
    if let Some(level) = level.filter(|&level| !heap[level].is_closed) {
        level::enlist(heap, level, actor);
    }
}

fn join_world(heap: &mut Heap, level: ObjectPtr<Level>) {
    // An earlier hook may have ended it.
    if !heap.is_valid(level) {
        return;
    }
    heap[level].key_counts.is_shared = true;
    let dropped = repair_level(heap, level);
    if heap.cast::<World>(heap.raw_outer(level.id())).is_some() {
        identity::note_design(heap, level);
    }
    match heap.cast::<World>(heap.raw_outer(level.id())) {
        Some(world) if world_listing(heap, level).is_some() => repair_world_actors(heap, world),
        Some(world) if !heap[world].is_shutting_down => enlist_level(heap, world, level),
        _ => {}
    }
    FirstPanic::scope(|panics| {
        dropped.into_iter().for_each(|actor| _ = panics.catch(|| actor.destroy(heap)));
        // In a design they have gone at once, and no tick will clear up.
        level::forget_dead(heap, level);
    });
}

fn restore_level(heap: &mut Heap, level: ObjectPtr<Level>) {
    repair_level(heap, level);
    if let Some(world) = heap.cast(heap.raw_outer(level.id())) {
        restore_world(heap, world);
    }
}

pub(super) fn restore_world(heap: &mut Heap, world: ObjectPtr<World>) {
    World::LEVELS.repair(heap, world, &[]);
    subsystem::repair(heap, world.id());
    repair_world_actors(heap, world);
}

fn repair_world_actors(heap: &mut Heap, world: ObjectPtr<World>) {
    // A tick looks for the dead on the world's list only, so they must leave the levels' with that.
    forget_dead(heap, world);
    let levels = heap[world].levels().filter_map(|level| heap.get(level));
    let actors: Vec<_> = levels.flat_map(Level::actors).copied().collect();
    World::ACTORS.repair(heap, world, &actors);
    // Undo may take a level from under actors that came later. `Joined` keeps them for a redo.
    let mut actors = std::mem::take(&mut heap[world].all_actors);
    actors.retain(|actor| heap.is_valid(heap.raw_outer(actor.id())));
    heap[world].all_actors = actors;
}

/// Returns the actors that its list had lost.
pub(super) fn repair_level(heap: &mut Heap, level: ObjectPtr<Level>) -> Vec<ObjectPtr<Actor>> {
    level::forget_dead(heap, level);
    let lost = Level::ACTORS.repair(heap, level, &[]);
    mark_listed(heap, level);
    // The new list may have left out garbage, which must rejoin if undo brings it back.
    let dead = heap[level].joined_actors.iter().map(|&id| ObjectPtr::<Actor>::from_id(id));
    let dead: Vec<_> = dead.filter(|&it| heap.is_garbage(it) && heap[it].is_listed).collect();
    dead.into_iter().for_each(|actor| heap[actor].is_listed = false);
    lost
}

fn mark_listed(heap: &mut Heap, level: ObjectPtr<Level>) {
    for actor in heap[level].actors().to_vec() {
        if heap.get(actor).is_some_and(|it| !it.is_listed) {
            heap[actor].is_listed = true;
        }
    }
}

/// Returns the components that the actor had lost.
pub(super) fn repair_components(
    heap: &mut Heap,
    actor: ObjectPtr<Actor>,
) -> Vec<ObjectPtr<ActorComponent>> {
    let held = if heap[actor].is_playing() { actor::gather(heap, actor) } else { Vec::new() };
    let mut lost = Actor::COMPONENTS.repair(heap, actor, &held);
    heap[actor].component_gap = 0;
    // One that had not begun play may have been moved out.
    let is_inside = |it: &ObjectPtr<ActorComponent>| heap.raw_outer(it.id()) == actor.id();
    lost.retain(is_inside);
    let inside = heap[actor].components().iter().copied().filter(is_inside).collect();
    heap[actor].owned_components = inside;
    lost
}

/// Puts a level and its actors on the world's lists.
pub(super) fn enlist_level(heap: &mut Heap, world: ObjectPtr<World>, level: ObjectPtr<Level>) {
    World::LEVELS.push(heap, world, level);
    for actor in heap.valid_among(heap[level].actors()) {
        World::ACTORS.push(heap, world, actor);
    }
}

/// Drops destroyed actors from the lists, with any that were marked as garbage directly.
pub(super) fn forget_dead(heap: &mut Heap, world: ObjectPtr<World>) {
    heap[world].all_actors = heap.valid_among(&heap[world].all_actors);
    let levels: Vec<_> = heap[world].levels().collect();
    heap.valid_among(&levels).into_iter().for_each(|level| level::forget_dead(heap, level));
}
