//! Telling which objects are new, and which of those undo must leave alone.

use super::{Extension, Heap, Watch};
use crate::reflect::ObjectId;
use crate::store::Census;

/// Objects that were built on demand while a transaction was open.
#[derive(Default)]
struct Exempt {
    objects: Vec<ObjectId>,
    /// What existed when the outermost open transaction began.
    before: Option<Census>,
}

impl Extension for Exempt {
    const NAME: &'static str = "objects built on demand";
}

impl Heap {
    pub(crate) fn census(&mut self) -> Census {
        self.store.census()
    }

    pub(crate) fn made_since(&self, census: &Census) -> Vec<ObjectId> {
        self.store.made_since(census)
    }

    /// Runs code that builds something on demand, such as a default object. An open transaction
    /// treats the objects that it makes as if they had always been there.
    pub(crate) fn outside_undo<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.is_recording().then(|| self.census());
        let result = build(self);
        if let Some(before) = before {
            self.exempt_from_undo(self.made_since(&before));
        }
        result
    }

    /// The same for a package that has just been loaded as an import, and all that is inside it.
    pub(crate) fn keep_package_outside_undo(&mut self, package: ObjectId) {
        if let Some(before) = self.extension::<Exempt>().and_then(|it| it.before.as_ref()) {
            let mut members = self.made_since(before);
            members.retain(|&id| id == package || self.is_inside(id, package));
            self.exempt_from_undo(members);
        }
    }

    /// Gives the census of the outermost open transaction, or says that none is open.
    pub(crate) fn set_undo_census(&mut self, before: Option<Census>) {
        self.extension_mut::<Exempt>().before = before;
    }

    fn exempt_from_undo(&mut self, objects: Vec<ObjectId>) {
        objects.iter().for_each(|&id| self.watch(id, Watch::Undo));
        self.extension_mut::<Exempt>().objects.extend(objects);
    }

    /// What [`Self::outside_undo`] has made since the last call.
    pub(crate) fn take_exempt_from_undo(&mut self) -> Vec<ObjectId> {
        std::mem::take(&mut self.extension_mut::<Exempt>().objects)
    }
}
