//! Pointing references of every strength at other objects. A soft one counts if its target is loaded.

use foldhash::{HashMap, HashSet};

use super::{Heap, ObjectFlags};
use crate::reflect::{Hold, Object, ObjectId, SoftReferences, ValueMut};
use crate::{Name, Result};

type HandleVisitor<'a> = &'a mut dyn FnMut(&mut ObjectId, Hold);

impl Heap {
    /// Lets `visit` read and replace the target of every reference in `value`.
    ///
    /// # Errors
    ///
    /// If an adapter refuses its new references.
    pub(crate) fn remap(&self, mut value: ValueMut<'_>, visit: HandleVisitor<'_>) -> Result<()> {
        let paths = remap_handles(value.reborrow(), visit)?;
        if paths.is_empty() {
            return Ok(());
        }
        replace_paths(value, &self.moved_paths(paths, visit))
    }

    /// As [`Self::remap`], for a valid object.
    pub(crate) fn remap_object(&mut self, id: ObjectId, visit: HandleVisitor<'_>) -> Result<()> {
        let paths = remap_handles(self.object_mut(id).expect("the object is valid"), visit)?;
        if paths.is_empty() {
            return Ok(());
        }
        let moved = self.moved_paths(paths, visit);
        replace_paths(self.object_mut(id).expect("the object is valid"), &moved)
    }

    /// Lets `rename` change the path of `top`. The soft references among it and the objects that it
    /// holds inside it follow.
    pub(crate) fn keeping_inner_paths(&mut self, top: ObjectId, rename: impl FnOnce(&mut Self)) {
        let (mut inside, mut pending) = (HashSet::from_iter([top]), vec![top]);
        let (mut holders, mut targets) = (Vec::new(), HashMap::default());
        let has_children = self.flags(top).contains(ObjectFlags::HAS_CHILDREN);
        while let Some(id) = pending.pop() {
            let object = self.object(id);
            let object = object.filter(|it| has_children || it.ty().can_hold::<SoftReferences>());
            let Some(object) = object else { continue };
            let (mut found, mut paths) = (Vec::new(), Vec::new());
            object
                .for_each_reference(&mut |target, _| found.push(target), &mut |it| paths.push(it));
            for path in paths {
                let target = self.find::<Object>(path).map(ObjectId::from);
                if let Some(target) = target.filter(|&it| it == top || self.is_inside(it, top)) {
                    targets.insert(path, target);
                    found.push(target);
                    holders.push(id);
                }
            }
            for target in found {
                if self.outers(target).any(|it| inside.contains(&it)) && inside.insert(target) {
                    pending.push(target);
                }
            }
        }
        rename(self);
        holders.dedup();
        let moved = targets.into_iter().map(|(path, id)| (path, self.path_of(id).into())).collect();
        for id in holders {
            // An adapter that refuses its new references keeps the old.
            _ = replace_paths(self.object_mut(id).expect("the object is valid"), &moved);
        }
    }

    /// The new path for each of `paths` whose target `visit` replaces.
    fn moved_paths(&self, paths: Vec<Name>, visit: HandleVisitor<'_>) -> HashMap<Name, Name> {
        let moved = paths.into_iter().filter_map(|path| {
            let old = self.find::<Object>(path)?.id();
            let mut new = old;
            visit(&mut new, Hold::Weak);
            (new != old).then(|| (path, self.path_of(new).into()))
        });
        moved.collect()
    }
}

/// Returns the paths of the soft references, which only the heap can resolve.
#[inline]
fn remap_handles(value: ValueMut<'_>, visit: HandleVisitor<'_>) -> Result<Vec<Name>> {
    let mut paths = Vec::new();
    value.remap_references(visit, &mut |path| paths.push(*path)).map(|()| paths)
}

fn replace_paths(value: ValueMut<'_>, moved: &HashMap<Name, Name>) -> Result<()> {
    if moved.is_empty() {
        return Ok(());
    }
    value.remap_references(&mut |_, _| {}, &mut |path| *path = *moved.get(path).unwrap_or(path))
}
