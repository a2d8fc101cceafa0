//! What makes a world, a level and an actor the same one in another run of the game.

use super::members::world_listing;
use super::{Actor, GameInstance, Level, World, actor};
use crate::heap::{ObjectFlags, SubobjectKey, is_generated_name};
use crate::reflect::Class;
use crate::{Heap, Name, Object, ObjectId, ObjectPtr, WeakObjectPtr, ustruct};

/// Entries of a save game that have no objects now: a level that is streamed out, or unknown data.
#[ustruct(module = "Engine")]
pub(super) struct KeptState {
    /// The name of the level, if they are those of one.
    #[uproperty]
    pub(super) level: Name,
    /// A binary save game.
    #[uproperty]
    pub(super) file: Vec<u8>,
    /// What references to each entry hold, and then what else must stay alive for it.
    #[uproperty]
    pub(super) handles: Vec<ObjectPtr<Object>>,
    /// The kept entries that lie in no other, each with the object that it belongs to.
    #[uproperty]
    pub(super) tops: Vec<(u32, WeakObjectPtr<Object>)>,
    /// Those that the restore was given. The level has yet to be read with them.
    #[cfg(feature = "saving")]
    pub(super) redirects: std::sync::Arc<crate::serial::Redirects>,
}

impl std::fmt::Debug for KeptState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("KeptState").field("level", &self.level).finish_non_exhaustive()
    }
}

/// Gives an unnamed object the generated name with the lowest number that is free, even if an earlier
/// object has had it.
fn give_first_free_name(heap: &mut Heap, id: ObjectId) {
    if heap.has_stored_name(id) || heap.on_demand_name(id).is_some() {
        return;
    }
    let (class, outer) = (heap.class_of(id), heap.outer(id).map_or(heap.transient, Into::into));
    let mut names = (0u64..).map(|number| format!("{}_{number}", class.name()));
    let free = names.find(|name| heap.find_child(outer, name).is_none());
    heap.set_on_demand_name(id, Name::new(&free.expect("the numbers do not end")));
}

/// Names a new world, so that a path into it which another run has saved leads into it too.
pub(super) fn note_world(heap: &mut Heap, world: ObjectPtr<World>) {
    #[cfg(feature = "saving")]
    heap.extension_mut::<super::ended::Ended>();
    give_first_free_name(heap, world.id());
    if let Some(game) = heap.cast::<GameInstance>(heap.raw_outer(world.id())) {
        give_first_free_name(heap, game.id());
    }
    let levels: Vec<_> = heap[world].levels().collect();
    heap.valid_among(&levels).into_iter().for_each(|level| note_design(heap, level));
}

/// Records which actors a level has come with, or has got from its design since.
pub(super) fn note_design(heap: &mut Heap, level: ObjectPtr<Level>) {
    let design = heap.template_of(level.id());
    let design = design.filter(|&it| !heap.flags(it).contains(ObjectFlags::UNLISTED));
    let Some(design) = design.and_then(|it| heap.cast::<Level>(it)) else { return };
    let known: foldhash::HashMap<_, _> = heap[level].placed_actors.iter().copied().collect();
    let mut copies = heap[level].actors().iter().map(|it| it.id());
    let sources = heap[design].actors().iter().filter(|&&it| heap.is_valid(it));
    let placed = sources.filter_map(|source| {
        let key = heap.raw_key(source.id());
        let next = copies.next().filter(|&it| heap.is_valid(it) && heap.raw_key(it) == key);
        let copy = next.or_else(|| heap.keyed_child(level.id(), key));
        // One that the design has got since the level was loaded has not been destroyed.
        let gone = known.get(&key).copied().or(known.is_empty().then_some(ObjectId::NULL));
        Some((key, copy.or(gone)?))
    });
    let placed = placed.collect();
    // A level of another world would keep all of that world alive.
    let design = Some(design).filter(|&it| world_listing(heap, it).is_none()).unwrap_or_default();
    heap.write_unrecorded(level, |it| (it.placed_actors, it.loaded_design) = (placed, design));
}

/// Gives a new copy of an actor in play that one's templates, as a duplicate would have. The actor
/// itself may be renamed or gone by the time that a save game of the copy is restored.
pub(super) fn share_template(heap: &mut Heap, copy: ObjectPtr<Actor>) {
    let is_in_play = |&it: &ObjectPtr<Actor>| {
        let level = heap.cast::<Level>(heap.raw_outer(it.id()));
        let world = level.filter(|_| heap[it].is_listed).and_then(|it| world_listing(heap, it));
        world.is_some() && (heap[it].is_playing() || heap.package_id(it.id()) == heap.transient)
    };
    let Some(source) = heap.cast(heap.raw_template(copy.id())).filter(is_in_play) else { return };
    let (mut pending, mut seen) = (vec![copy.id()], foldhash::HashSet::default());
    while let Some(id) = pending.pop() {
        let Some(values) = heap.object(id) else { continue };
        let mut meet =
            |id| pending.extend((heap.is_inside(id, copy) && seen.insert(id)).then_some(id));
        values.for_each_handle(&mut |target, _| meet(target));
        meet(heap.raw_outer(id));
        let original = heap.raw_template(id);
        if original == source.id() || heap.is_inside(original, source) {
            // The copy may be of a sibling class of that template's.
            let is_related = |it| heap.can_stand_for(id, it) || heap.can_stand_for(it, id);
            let fits = heap.template_of(original).is_none_or(is_related);
            let link = if fits { heap.inheritance(original) } else { Default::default() };
            heap.set_inheritance(id, link);
        }
    }
    note_missing_components(heap, copy);
}

/// Records as destroyed the components that a new copy lacks, because its source had lost them.
pub(super) fn note_missing_components(heap: &mut Heap, copy: ObjectPtr<Actor>) {
    let archetype = heap.existing_archetype(copy.id()).and_then(|it| heap.cast(it));
    for source in archetype.map(|it| actor::gather(heap, it)).unwrap_or_default() {
        let key = heap.raw_key(source.id());
        if heap.keyed_child(copy.id(), key).is_none() {
            heap[copy].destroyed_components.insert(key, ObjectId::NULL);
        }
    }
}

/// The name that a copy of `design` gets in `world`. It depends on the design alone, unless the world
/// has a level of that name.
pub(super) fn instance_name(
    heap: &Heap,
    world: ObjectPtr<World>,
    design: ObjectPtr<Level>,
) -> String {
    let (own, package) = (heap.name_of(design), heap.package_id(design.id()));
    let file = heap.name_of(package).as_str().rsplit('/').next().unwrap_or_default();
    let is_asset = package != heap.transient && world_listing(heap, design).is_none();
    let stem = if is_asset && own != file { format!("{file}_{own}") } else { own.to_string() };
    let stem = stem.replace(' ', "_");
    let name = |number: u64| if number == 1 { stem.clone() } else { format!("{stem}_{number}") };
    let is_taken = |number| heap.find_child(world, name(number)).is_some();
    // Past the first few it bisects, or loading one design many times would take quadratic time.
    let (mut taken, mut free) = (0, 1);
    while is_taken(free) {
        (taken, free) = (free, if free < 32 { free + 1 } else { 2 * free });
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        if is_taken(middle) { taken = middle } else { free = middle }
    }
    name(free)
}

/// How many unnamed actors of each class a design has been given, while it is built from nothing.
#[derive(Debug, Default)]
pub(super) struct KeyCounts {
    by_class: Vec<(&'static Class, u64)>,
    /// It was loaded or copied, so that others may be adding actors to their copies of it.
    pub(super) is_shared: bool,
}

/// Gives an unnamed actor of a design that code builds the key which it had in the last run.
pub(super) fn give_repeatable_key(
    heap: &mut Heap,
    design: ObjectPtr<Level>,
    actor: ObjectPtr<Actor>,
) {
    let Some(class) = heap.resolve(actor.id()) else { return };
    let is_named = heap.given_name(actor.id()).is_some_and(|it| !is_generated_name(it, class));
    let is_in_world = heap.cast::<World>(heap.raw_outer(design.id())).is_some();
    let is_copy = heap[design].key_counts.is_shared
        || heap.flags(design.id()).contains(ObjectFlags::WAS_LOADED)
        || heap.template_of(design.id()).is_some();
    if is_named || is_in_world || is_copy {
        return;
    }
    let count = heap.write_unrecorded(design, |design| {
        let counts = &mut design.key_counts.by_class;
        let place = counts.iter().position(|it| it.0 == class).unwrap_or_else(|| {
            counts.push((class, 0));
            counts.len() - 1
        });
        counts[place].1 += 1;
        counts[place].1
    });
    let key = SubobjectKey::from_name(&format!("{} {count}", class.name()));
    heap.init_key_if_free(actor.id(), key);
}
