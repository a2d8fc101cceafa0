//! Bringing the lists of worlds, levels, actors and components into line with a save game.

use foldhash::HashMap;

use super::class::{ClassInfo, Part};
use super::file::Role;
use super::link::Linker;
use super::origin;
use crate::heap::FirstPanic;
use crate::world::members::world_listing;
use crate::world::{
    Actor, ActorComponent, EndPlayReason, GameInstance, Level, World, actor, component, join, level,
};
use crate::world::{Subsystem, resume, subsystem};
use crate::{Heap, ObjectId, ObjectPtr};

/// An `end_play` may spawn actors, which must go too. After this many rounds they get no `end_play`.
const ROUNDS: usize = 16;

/// The members of `owner` that were made since the save.
fn newer_members(linker: &Linker<'_>, owner: ObjectId, found: &mut Vec<ObjectId>) {
    let heap = &*linker.changes.heap;
    let mut look = |id: ObjectId| {
        let is_newer = !linker.restored.has_slot_of(id)
            && heap.resolve(id).is_some_and(|class| ClassInfo::of(class).is_saved)
            && !origin::is_inherited(heap, id);
        found.extend(is_newer.then_some(id));
    };
    if let Some(actor) = heap.cast::<Actor>(owner) {
        heap[actor].components().iter().for_each(|it| look(it.id()));
    } else if let Some(level) = heap.cast::<Level>(owner) {
        heap[level].actors().iter().for_each(|it| look(it.id()));
    } else if let Some(world) = heap.cast::<World>(owner) {
        heap[world].levels().skip(1).for_each(|it| look(it.id()));
        subsystem::members(heap, owner).iter().for_each(|it| look(it.id()));
    } else if let Some(game) = heap.cast::<GameInstance>(owner) {
        heap[game].worlds().iter().for_each(|it| look(it.id()));
        subsystem::members(heap, owner).iter().for_each(|it| look(it.id()));
    }
}

fn end(heap: &mut Heap, id: ObjectId, panics: &mut FirstPanic) {
    let Some(class) = heap.resolve(id) else { return };
    let world = ObjectPtr::<World>::from_id(heap.raw_outer(id));
    panics.catch(|| match ClassInfo::of(class).part {
        Part::World => ObjectPtr::<World>::from_id(id).shut_down(heap),
        // It fails only for a level that is being unloaded already.
        Part::Level => _ = world.unload_level(heap, ObjectPtr::from_id(id)),
        Part::Actor => FirstPanic::scope(|panics| {
            actor::end(heap, ObjectPtr::from_id(id), EndPlayReason::Destroyed, panics);
        }),
        Part::Component => ObjectPtr::<ActorComponent>::from_id(id).destroy(heap),
        Part::Subsystem => {
            FirstPanic::scope(|panics| subsystem::end(heap, ObjectPtr::from_id(id), panics));
        }
        Part::GameInstance | Part::Other => {}
    });
}

/// Ends what the save has as destroyed, and what was made since.
pub(super) fn end_absent(linker: &mut Linker<'_>, panics: &mut FirstPanic) {
    let (file, mut leaving) = (linker.file, std::mem::take(&mut linker.changes.leaving));
    let heap = &mut *linker.changes.heap;
    for &owner in &linker.owners {
        if let Some(level) =
            heap.cast::<Level>(owner).filter(|&it| !heap[it].removed_and_destroyed.is_empty())
        {
            heap[level].removed_and_destroyed.clear();
        }
    }
    for entry in (0..).zip(&file.roles).filter(|it| *it.1 == Role::Destroyed).map(|it| it.0) {
        let Some(owner) = file.outer(entry).and_then(|outer| linker.object(outer)) else {
            continue;
        };
        let (heap, key) = (&mut *linker.changes.heap, file.key(entry));
        let found = heap.keyed_child(owner, key).filter(|&it| !linker.restored.has_slot_of(it));
        leaving.extend(found.filter(|&it| {
            matches!(ClassInfo::of_object(heap, it).part, Part::Actor | Part::Component)
        }));
        // It stays destroyed if a later design has it again.
        let is_in_design =
            origin::template_of(heap, owner).and_then(|it| heap.keyed_child(it, key));
        let is_in_design = is_in_design.is_some_and(|it| !heap.is_stand_in(it));
        if let Some(level) = heap.cast::<Level>(owner).filter(|_| !is_in_design) {
            heap[level].removed_and_destroyed.insert(key);
        }
    }
    let mut touched = Vec::new();
    for round in 0.. {
        linker.owners.iter().for_each(|&owner| newer_members(linker, owner, &mut leaving));
        if leaving.is_empty() {
            break;
        }
        let heap = &mut *linker.changes.heap;
        for id in leaving.drain(..) {
            touched.push(heap.raw_outer(id));
            if round < ROUNDS { end(heap, id, panics) } else { heap.retire(id) }
        }
    }
    let heap = &mut *linker.changes.heap;
    touched.sort_unstable_by_key(|it| it.index());
    touched.dedup();
    let levels: Vec<_> = touched.into_iter().filter_map(|it| heap.cast::<Level>(it)).collect();
    levels.iter().for_each(|&it| level::forget_dead(heap, it));
    let mut worlds: Vec<_> = levels.iter().filter_map(|&it| world_listing(heap, it)).collect();
    worlds.dedup();
    worlds.into_iter().for_each(|world| join::forget_dead(heap, world));
}

/// Puts new objects on their Outers' lists, and the lists in the order of the save.
pub(super) fn join(linker: &mut Linker<'_>, made: &[ObjectId]) {
    let heap = &mut *linker.changes.heap;
    let mut grown = Vec::new();
    linker.owners.iter().for_each(|&owner| _ = subsystem::repair(heap, owner));
    for &id in made {
        let (Some(class), outer) = (heap.resolve(id), heap.raw_outer(id)) else { continue };
        match ClassInfo::of(class).part {
            Part::World if let Some(game) = heap.cast(outer) => {
                GameInstance::WORLDS.push(heap, game, ObjectPtr::from_id(id));
            }
            Part::Level if let Some(world) = heap.cast(outer) => {
                join::enlist_level(heap, world, ObjectPtr::from_id(id));
            }
            Part::Actor if let Some(level) = heap.cast(outer) => {
                level::enlist(heap, level, ObjectPtr::from_id(id));
            }
            Part::Component if let Some(actor) = heap.cast(outer) => {
                Actor::COMPONENTS.push(heap, actor, ObjectPtr::from_id(id));
            }
            Part::Subsystem => {
                let made = ObjectPtr::<Subsystem>::from_id(id);
                heap[made].is_restored = true;
                subsystem::enlist(heap, outer, made);
                continue;
            }
            _ => continue,
        }
        if grown.last() != Some(&outer) {
            grown.push(outer);
        }
    }
    if grown.is_empty() && !linker.is_reordered {
        return;
    }
    grown.extend(linker.owners.iter().filter(|&&it| heap.cast::<Actor>(it).is_none()));
    grown.extend(made.iter().filter(|&&it| heap.cast::<World>(it).is_some()));
    grown.sort_unstable_by_key(|it| it.index());
    grown.dedup();
    let saved = linker.loader.links.iter().zip(&linker.file.roles).zip(0..);
    let saved = saved.filter(|((_, role), _)| **role != Role::Outside);
    let ranks = saved.filter_map(|((link, _), rank)| Some((link.object()?.0, rank))).collect();
    // The rest of a list that is only partly restored keeps its order.
    for owner in grown.into_iter().filter(|&it| linker.restored.has_slot_of(it)) {
        if let Some(actor) = heap.cast::<Actor>(owner) {
            let mut components = actor::gather(heap, actor);
            sort(heap, &mut components, &ranks);
            heap[actor].owned_components = components;
        } else if let Some(level) = heap.cast::<Level>(owner) {
            let mut actors = std::mem::take(&mut heap[level].level_actors);
            sort(heap, &mut actors, &ranks);
            let mut placed = std::mem::take(&mut heap[level].placed_actors);
            for (key, id) in placed.iter_mut().filter(|it| !heap.is_valid(it.1)) {
                let back =
                    heap.keyed_child(owner, *key).filter(|&it| origin::is_inherited(heap, it));
                *id = back.unwrap_or(*id);
            }
            (heap[level].level_actors, heap[level].placed_actors) = (actors, placed);
        } else if let Some(world) = heap.cast::<World>(owner) {
            let mut actors = std::mem::take(&mut heap[world].all_actors);
            let mut levels = std::mem::take(&mut heap[world].added_levels);
            sort(heap, &mut actors, &ranks);
            sort(heap, &mut levels, &ranks);
            (heap[world].all_actors, heap[world].added_levels) = (actors, levels);
        } else if let Some(game) = heap.cast::<GameInstance>(owner) {
            let mut worlds = std::mem::take(&mut heap[game].owned_worlds);
            sort(heap, &mut worlds, &ranks);
            heap[game].owned_worlds = worlds;
        }
    }
}

/// Leaves each valid member once: first those of the save in its order, and then the others.
fn sort<T>(heap: &Heap, list: &mut Vec<ObjectPtr<T>>, ranks: &HashMap<ObjectId, u32>) {
    let mut seen = foldhash::HashSet::default();
    list.retain(|&it| heap.is_valid(it) && seen.insert(it.id()));
    list.sort_by_cached_key(|it| ranks.get(&it.id()).copied().unwrap_or(u32::MAX));
}

/// Starts the subsystems that have not begun. Then lets the new actors and components of worlds begin
/// play, in the order in which they tick.
pub(super) fn begin(linker: &mut Linker<'_>, made: &[ObjectId], panics: &mut FirstPanic) {
    let heap = &mut *linker.changes.heap;
    linker.owners.iter().chain(made).for_each(|&owner| subsystem::start(heap, owner, panics));
    let (mut actors, mut components) = (Vec::new(), Vec::new());
    for &id in made {
        if let Some(world) = heap.cast::<World>(id) {
            actors.extend(heap[world].actors());
        } else if let Some(level) = heap.cast::<Level>(id) {
            actors.extend(heap[level].actors());
        }
        actors.extend(heap.cast::<Actor>(id));
        components.extend(heap.cast::<ActorComponent>(id));
    }
    for component in components {
        if heap.get(component.get_owner(heap)).is_some_and(Actor::is_playing) {
            let was_resuming = resume::set(heap, true);
            component::begin(heap, component, panics);
            resume::set(heap, was_resuming);
        }
    }
    let mut is_new = crate::store::Bitmap::default();
    let mut worlds = Vec::new();
    for actor in actors.into_iter().filter(|&it| heap.is_valid(it)) {
        is_new.insert(actor.id().index());
        let world = heap.cast::<World>(heap.raw_outer(heap.raw_outer(actor.id())));
        worlds.extend(world.filter(|it| !worlds.contains(it)));
    }
    for world in worlds {
        subsystem::start(heap, world.id(), panics);
        let listed = heap.get(world).map(World::actors).unwrap_or_default().iter().copied();
        for actor in Vec::from_iter(listed.filter(|it| is_new.contains(it.id().index()))) {
            actor::begin(heap, actor, panics);
        }
    }
}
