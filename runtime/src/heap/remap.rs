//! Pointing references of every strength at other objects. A soft one counts if its target is loaded.

use foldhash::HashMap;

use super::Heap;
use crate::reflect::{Hold, Object, ObjectId, ValueMut};
use crate::{Name, Result};

type Visit<'a> = &'a mut dyn FnMut(&mut ObjectId, Hold);

impl Heap {
    /// Calls `visit` with the target of every reference in `value`, which stays as it is.
    pub(crate) fn visit_targets(&self, value: ValueMut<'_>, visit: &mut dyn FnMut(ObjectId, Hold)) {
        self.remap(value, &mut |id, hold| visit(*id, hold)).expect("nothing is replaced");
    }

    /// Lets `visit` read and replace the target of every reference in `value`.
    ///
    /// # Errors
    ///
    /// If an adapter refuses its new references.
    pub(crate) fn remap(&self, mut value: ValueMut<'_>, visit: Visit<'_>) -> Result<()> {
        let paths = remap_handles(value.reborrow(), visit)?;
        replace_paths(value, &self.moved_paths(paths, visit))
    }

    /// As [`Self::remap`], for a valid object.
    pub(super) fn remap_object(&mut self, id: ObjectId, visit: Visit<'_>) -> Result<()> {
        let paths = remap_handles(self.object_mut(id).expect("the object is valid"), visit)?;
        if paths.is_empty() {
            return Ok(());
        }
        let moved = self.moved_paths(paths, visit);
        replace_paths(self.object_mut(id).expect("the object is valid"), &moved)
    }

    /// The new path for each of `paths` whose target `visit` replaces.
    fn moved_paths(&self, paths: Vec<Name>, visit: Visit<'_>) -> HashMap<Name, Name> {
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
fn remap_handles(value: ValueMut<'_>, visit: Visit<'_>) -> Result<Vec<Name>> {
    let mut paths = Vec::new();
    value.remap_references(visit, &mut |path| paths.push(*path)).map(|()| paths)
}

fn replace_paths(value: ValueMut<'_>, moved: &HashMap<Name, Name>) -> Result<()> {
    if moved.is_empty() {
        return Ok(());
    }
    value.remap_references(&mut |_, _| {}, &mut |path| *path = *moved.get(path).unwrap_or(path))
}
