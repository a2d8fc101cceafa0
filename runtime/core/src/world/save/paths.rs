//! The paths by which the save game of a plain object refers to objects in play.
//!
//! Such a path names a world and a level, and goes on by keys, so that it outlasts renames and needs
//! no generated name: `/Engine/Transient.World_0:Cave#1f0c..#9a41..`.

use std::fmt::Write;

use foldhash::HashMap;

use super::class::{ClassInfo, Part};
use super::file::child_path;
use super::kept::{self, AbsentObject};
use crate::heap::SubobjectKey;
use crate::serial::walk::in_play::PlayPaths;
use crate::world::World;
use crate::{Heap, Object, ObjectId};

crate::__submit!(PlayPaths { path_of, find, absent });

fn path_of(heap: &Heap, id: ObjectId, root: ObjectId) -> Option<String> {
    // An object that must be `within` another cannot be made without that.
    let mut chain = std::iter::once(id).chain(heap.outers(id));
    let needed = chain.find(|&it| {
        ClassInfo::of_object(heap, it).part != Part::Other || heap.class_of(it).within().is_none()
    })?;
    let is_in_play = match ClassInfo::of_object(heap, needed).part {
        Part::GameInstance | Part::Other => false,
        Part::World => needed != root && !heap.is_inside(needed, root),
        Part::Level | Part::Actor | Part::Component | Part::Subsystem => true,
    };
    let is_owned = || {
        let mut below_world = heap.outers(id).take_while(|&it| heap.cast::<World>(it).is_none());
        below_world.any(|it| it == root)
    };
    (is_in_play && !is_owned()).then(|| keyed_path(heap, id, &HashMap::default()))?
}

fn keyed_path(
    heap: &Heap,
    mut id: ObjectId,
    absent: &HashMap<ObjectId, AbsentObject>,
) -> Option<String> {
    let (mut keys, mut level) = (Vec::new(), None);
    while heap.cast::<World>(id).is_none() {
        let (outer, key, name) = match absent.get(&id) {
            Some(it) => (it.outer, it.key, it.name.as_deref()),
            None if !heap.is_valid(id) => return None,
            None => {
                (heap.raw_outer(id), heap.raw_key(id), heap.given_name(id).map(|it| it.as_str()))
            }
        };
        level = name.filter(|_| heap.cast::<World>(outer).is_some());
        keys.extend(level.is_none().then_some(key));
        id = outer;
    }
    let mut path = level.into_iter().fold(heap.path_of(id), |world, name| child_path(&world, name));
    // Writing to a `String` cannot fail.
    keys.iter().rev().for_each(|key| _ = write!(path, "#{:016x}", key.to_bits()));
    Some(path)
}

fn find(heap: &Heap, mut path: &str) -> Option<ObjectId> {
    let mut keys = Vec::new();
    while let Some((rest, digits)) = path.rsplit_once('#').filter(|it| it.1.len() == 16)
        && let Ok(bits) = u64::from_str_radix(digits, 16)
    {
        keys.push(SubobjectKey::from_bits(bits));
        path = rest;
    }
    let top = heap.find::<Object>(path)?.id();
    keys.into_iter().try_rfold(top, |outer, key| heap.keyed_child(outer, key))
}

fn absent(heap: &Heap) -> HashMap<ObjectId, String> {
    let mut paths = HashMap::default();
    for world in heap.objects::<World>() {
        // What a world keeps was written by this process, unless a damaged plain save has brought it.
        let all = kept::absent_objects(heap, world.id()).unwrap_or_default();
        paths.extend(all.keys().filter_map(|&id| Some((id, keyed_path(heap, id, &all)?))));
    }
    paths
}
