//! What a package's file holds and imports, and a hash of what is saved of one object.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::{HashMap, HashSet};

use crate::heap::{Attachment, Heap, ObjectFlags};
use crate::reflect::{ClassFlags, Hold, ObjectId};
use crate::serial::layout::{find_saved_handles, is_saved};

/// A hash of the saved values of an object, in which a reference counts by its identity.
pub(super) fn hash_of(heap: &Heap, id: ObjectId) -> u64 {
    let mut state = DefaultHasher::new();
    if let Some(object) = heap.object(id) {
        object.content_hash(&is_saved).hash(&mut state);
        heap.attachment(id).map(|it| std::sync::Arc::as_ptr(it).addr()).hash(&mut state);
        hash_marks(heap, id, &mut state);
        heap.raw_template(id).hash(&mut state);
    }
    state.finish()
}

/// A hash of all that following a base can change in what is saved of an object.
pub(super) fn structure_of(heap: &Heap, id: ObjectId) -> u64 {
    let mut state = DefaultHasher::new();
    if !heap.raw_template(id).is_null() {
        hash_marks(heap, id, &mut state);
        (heap.raw_template(id), heap.raw_key(id), heap.inline_in(id)).hash(&mut state);
    }
    state.finish()
}

fn hash_marks(heap: &Heap, id: ObjectId, state: &mut DefaultHasher) {
    for mark in heap.marks_of(id) {
        let list = mark.list.as_ref().map(|it| (&it.removed, it.order.is_some()));
        (crate::heap::path_text(&mark.path), list).hash(state);
    }
}

/// The objects that the file of a package names.
#[derive(Default)]
pub(super) struct Contents {
    /// What it holds, with whether that is inside the package and not only embedded.
    pub(super) members: HashMap<ObjectId, bool>,
    /// The objects of other named packages that it refers to, strongly or weakly.
    pub(super) imports: Vec<ObjectId>,
    /// Garbage that it refers to. The file has null there, which is wrong once undo revives it.
    pub(super) garbage: Vec<ObjectId>,
}

impl Contents {
    /// What a save of `package` would write now.
    pub(super) fn of(heap: &Heap, package: ObjectId) -> Self {
        let mut contents = Self::default();
        contents.add(heap, package, package);
        contents
    }

    /// Adds `object`, which is inside `package`, and all that it reaches.
    pub(super) fn add(&mut self, heap: &Heap, package: ObjectId, object: ObjectId) {
        let (mut pending, mut found, mut seen) = (vec![object], Vec::new(), HashSet::default());
        self.members.insert(object, true);
        while let Some(object) = pending.pop() {
            heap.object(object).into_iter().for_each(|it| find_saved_handles(it, &mut found));
            if let Some((unknown, values)) = heap.unknown(object).zip(heap.object(object)) {
                let each = &mut |id, hold| found.push((id, hold != Hold::Weak));
                unknown.current(values, &mut 0).for_each_handle(each);
            }
            // An inherited child goes by its key, so the file names only its owner's template.
            let template = heap.saved_template(object, package);
            found
                .extend(template.filter(|_| !heap.is_inherited_child(object)).map(|it| (it, true)));
            if self.members[&object] {
                found.push((heap.raw_outer(object), true));
            }
            for (target, is_strong) in found.drain(..) {
                if heap.unloaded_path(target).is_some() {
                    self.imports.extend(seen.insert(target).then_some(target));
                    continue;
                }
                self.garbage.extend(heap.is_garbage(target).then_some(target));
                let unsaved = ClassFlags::TRANSIENT | ClassFlags::DEPRECATED;
                if heap.resolve(target).is_none_or(|class| class.flags().intersects(unsaved))
                    || self.members.contains_key(&target)
                    || heap.flags(target).contains(ObjectFlags::UNLISTED)
                {
                    continue;
                }
                let top = heap.package_id(target);
                if top == package || top == heap.transient {
                    if is_strong {
                        self.members.insert(target, top == package);
                        pending.push(target);
                    }
                } else if !heap.flags(top).contains(ObjectFlags::UNLISTED) && seen.insert(target) {
                    self.imports.push(target);
                }
            }
        }
    }
}
