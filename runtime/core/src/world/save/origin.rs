//! Where the objects of a game came from: which are inherited, and from which template.

use super::class::{ClassInfo, Part};
use crate::heap::{ObjectFlags, SubobjectKey};
use crate::reflect::Hold;
use crate::serial::Redirects;
use crate::serial::table::package_part;
use crate::world::{Actor, Level, World, actor};
use crate::{Heap, Object, ObjectId, ObjectPtr};

/// The key of an object in a save game that lacks its Outer. Children of different ones may share theirs.
pub(super) fn key_without_outer(heap: &Heap, id: ObjectId) -> SubobjectKey {
    let outers = heap.outers(id).filter(|_| !heap.raw_outer(id).is_null());
    let mix = |bits: u64, outer| bits.rotate_left(21) ^ heap.raw_key(outer).to_bits();
    SubobjectKey::from_bits(
        outers.filter(|&it| !heap.is_package(it)).fold(heap.raw_key(id).to_bits(), mix),
    )
}

/// The template of an object, unless that is a class's default object or lies inside one.
#[inline]
pub(super) fn template_of(heap: &Heap, id: ObjectId) -> Option<ObjectId> {
    heap.template_of(id).filter(|&it| !heap.flags(it).contains(ObjectFlags::UNLISTED))
}

/// Whether the object came with its Outer, from that one's design, template or class.
pub(super) fn is_inherited(heap: &Heap, id: ObjectId) -> bool {
    let Some(template) = heap.template_of(id) else { return false };
    let (outer, owner) = (heap.raw_outer(id), heap.raw_outer(template));
    heap.raw_key(template) == heap.raw_key(id)
        && !outer.is_null()
        && (heap.is_default_object(owner) || heap.existing_archetype(outer) == Some(owner))
}

/// Whether an inherited object has been given another name than its template has.
#[inline]
pub(super) fn is_renamed(heap: &Heap, id: ObjectId) -> bool {
    heap.flags(id).contains(ObjectFlags::WAS_RENAMED)
        && heap.template_of(id).is_some_and(|it| heap.stored_name(it) != heap.stored_name(id))
}

/// What the object refers to that is `level` or lies in it.
pub(super) fn targets_in(heap: &Heap, id: ObjectId, level: ObjectId) -> Vec<ObjectId> {
    let (mut found, mut paths) = (Vec::new(), Vec::new());
    if let Some(values) = heap.object(id) {
        values.for_each_reference(&mut |it, _| found.push(it), &mut |it| paths.push(it));
    }
    found.extend(paths.into_iter().filter_map(|it| heap.find::<Object>(it)).map(ObjectId::from));
    found.retain(|&it| it == level || heap.is_inside(it, level));
    found
}

/// Whether this is an actor that refers to the level which its template lies in. A copy of a placed
/// actor has the same template, but refers to the level that plays.
pub(super) fn uses_design(heap: &Heap, id: ObjectId) -> bool {
    let design = template_of(heap, id).and_then(|it| heap.cast::<Level>(heap.raw_outer(it)));
    design.zip(heap.cast(id)).is_some_and(|(design, actor)| {
        let mut parts = actor::gather(heap, actor).into_iter().map(ObjectId::from).chain([id]);
        parts.any(|it| !targets_in(heap, it, design.id()).is_empty())
    })
}

/// The inline objects that `owner` came with and holds in fields that are not saved, if they or their
/// own children have marked fields.
pub(super) fn inline_with_state(heap: &Heap, owner: ObjectId) -> Vec<ObjectId> {
    let mut found = inherited_inline(heap, owner);
    found.retain(|&top| {
        let mut pending = vec![top];
        while let Some(id) = pending.pop() {
            if ClassInfo::of_object(heap, id).has_marked {
                return true;
            }
            let subobjects = heap.default_subobjects(id);
            pending.extend(subobjects.filter(|&it| heap.is_valid(it) && heap.raw_outer(it) == id));
            pending.extend(inherited_inline(heap, id));
        }
        false
    });
    found
}

fn inherited_inline(heap: &Heap, owner: ObjectId) -> Vec<ObjectId> {
    let (mut found, Some(values)) = (Vec::new(), heap.object(owner)) else { return Vec::new() };
    for place in &ClassInfo::of_object(heap, owner).unsaved_strong {
        place.of(values).for_each_handle(&mut |id, hold| {
            let is_child = hold != Hold::Weak && heap.is_valid(id) && heap.raw_outer(id) == owner;
            found.extend((is_child && is_inherited(heap, id)).then_some(id));
        });
    }
    // Sets and maps have given them in no order.
    found.sort_unstable_by_key(|&id| heap.raw_key(id));
    found
}

/// The key of each component that the actor came with and has lost, with its handle if that is known.
pub(super) fn lost_components(heap: &Heap, id: ObjectPtr<Actor>) -> Vec<(SubobjectKey, ObjectId)> {
    let (destroyed, components) = (&heap[id].destroyed_components, heap[id].components());
    if destroyed.is_empty() && components.iter().all(|&it| heap.is_valid(it)) {
        return Vec::new();
    }
    let archetype = heap.existing_archetype(id.id()).and_then(|it| heap.cast(it));
    let sources = archetype.map(|it| actor::gather(heap, it)).unwrap_or_default();
    let saved = sources.into_iter().filter(|&it| ClassInfo::of_object(heap, it).is_saved);
    let keys = saved.map(|it| heap.raw_key(it.id()));
    let lost = keys.filter(|&key| heap.keyed_child(id.id(), key).is_none());
    lost.map(|key| (key, destroyed.get(&key).copied().unwrap_or_default())).collect()
}

/// Whether the actor that the level's design has under `key` is of a class that is saved. One that a
/// patch has removed counts as such.
pub(super) fn is_saved_in_design(heap: &Heap, level: ObjectPtr<Level>, key: SubobjectKey) -> bool {
    let source = template_of(heap, level.id()).and_then(|design| heap.keyed_child(design, key));
    source.is_none_or(|it| ClassInfo::of_object(heap, it).is_saved)
}

/// The path by which a save game names a template. That of an unnamed one in the transient package
/// may be another's in the next run, and an actor of a design may be renamed, so theirs end in `#` and
/// the key.
pub(super) fn template_path(heap: &Heap, template: ObjectId) -> String {
    let path = heap.path_of(template);
    let is_named = heap.package_id(template) != heap.transient || heap.has_stored_name(template);
    if is_named && heap.cast::<Level>(heap.raw_outer(template)).is_none() {
        return path;
    }
    format!("{path}#{:016x}", heap.raw_key(template).to_bits())
}

/// Whether a [`template_path`] is in a package that other runs can load.
pub(super) fn is_lasting(heap: &Heap, path: &str) -> bool {
    heap.name_of(heap.transient) != package_part(path)
}

/// The resident object that a [`template_path`] names.
pub(super) fn find_template(heap: &Heap, path: &str, redirects: &Redirects) -> Option<ObjectId> {
    let find = |path: &str| heap.find::<Object>(redirects.object_path(path)).map(ObjectId::from);
    find(path).or_else(|| {
        let (path, key) = path.rsplit_once('#')?;
        let key = SubobjectKey::from_bits(u64::from_str_radix(key, 16).ok()?);
        let in_level = || {
            let level = heap.cast::<Level>(find(path.rsplit_once([':', '.'])?.0)?)?;
            heap.keyed_child(level.id(), key)
        };
        find(path).filter(|&it| heap.raw_key(it) == key).or_else(in_level)
    })
}

/// The path of the world that the object is or lies in, or else its own.
pub(super) fn world_path(heap: &Heap, id: ObjectId) -> String {
    let world = heap.cast::<World>(id).or_else(|| heap.typed_outer(id));
    match world {
        Some(world) => heap.path_of(world),
        None if ClassInfo::of_object(heap, id).part == Part::GameInstance => heap.path_of(id),
        None => String::new(),
    }
}
