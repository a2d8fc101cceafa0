//! Asking which packages have unsaved changes, and deleting or reverting one.

use super::contents::Contents;
use super::package_files::PackageFiles;
use crate::Result;
use crate::heap::{Heap, ObjectFlags, Package};
use crate::reflect::{ObjectId, ObjectPtr};
use crate::serial::Report;

impl Heap {
    pub(super) fn sort_packages(&self, packages: &mut [ObjectPtr<Package>]) {
        packages.sort_unstable_by_key(|&package| self.name_of(package));
    }

    /// What the last load of `package` had to skip or convert, also if it was loaded as an import.
    /// It is `None` for a package that has no file, and is empty after a save.
    #[must_use]
    pub fn load_report(&self, package: ObjectPtr<Package>) -> Option<&Report> {
        self.loaded_file(package.id()).map(|file| &file.report)
    }

    /// Whether the package of `object` may differ from its file.
    ///
    /// It does if it has never been loaded or saved, or if any object that its file holds has been
    /// borrowed for writing, renamed or marked as garbage since, or one that it refers to in another
    /// package has moved or been deleted. Following a base counts only if it changes what a save
    /// would write. The transient package never does.
    #[must_use]
    pub fn is_dirty(&self, object: impl Into<ObjectId>) -> bool {
        let package = self
            .package_of(object)
            .map(ObjectId::from)
            .filter(|&it| !self.flags(it).contains(ObjectFlags::UNLISTED));
        package.is_some_and(|package| {
            self.extension::<PackageFiles>().is_none_or(|files| files.is_dirty(self, package))
        })
    }

    /// Whether reloading the package would lose something. It would follow its bases again.
    pub(super) fn has_unsaved_changes(&self, package: ObjectPtr<Package>) -> bool {
        self.extension::<PackageFiles>().is_none_or(|it| it.has_own_changes(self, package.id()))
            && !self.saves_as_it_was(package)
    }

    /// The packages that [are dirty](Self::is_dirty), sorted by name.
    #[must_use]
    pub fn dirty_packages(&self) -> Vec<ObjectPtr<Package>> {
        let mut dirty: Vec<_> =
            self.objects::<Package>().filter(|&package| self.is_dirty(package)).collect();
        self.sort_packages(&mut dirty);
        dirty
    }

    /// Marks a package and the objects that it would save as garbage, and has the next
    /// [`save_dirty_packages`](Self::save_dirty_packages) remove its file. A transaction records this.
    ///
    /// Loaded packages that refer to those objects become dirty, and save the references as null.
    /// Files that are not loaded keep the paths.
    ///
    /// # Errors
    ///
    /// If the package is not valid or is built in.
    pub fn delete_package(&mut self, package: ObjectPtr<Package>) -> Result<()> {
        let id = package.id();
        self.check_is_savable(id)?;
        let members = Contents::of(self, id).members.into_iter();
        let inside = members.filter_map(|(member, is_inside)| is_inside.then_some(member));
        for member in Vec::from_iter(inside.chain(self.imported_members(id))) {
            self.mark_as_garbage(member);
        }
        self.set_flags(id, ObjectFlags::DELETED, true);
        Ok(())
    }

    /// Gives up the unsaved changes of a package, which would otherwise keep it alive.
    ///
    /// A package that has a file gets that file's name and values back, even after it was marked as
    /// garbage or deleted. One that has none is [deleted](Self::delete_package).
    ///
    /// # Errors
    ///
    /// If the package is not valid or is built in, its old name has been taken, or its file cannot
    /// be loaded. Then nothing changes.
    pub fn discard_changes(&mut self, package: ObjectPtr<Package>) -> Result<()> {
        let (id, name) = (package.id(), self.name_of(package));
        let (was_garbage, was_deleted) = (self.is_garbage(id), self.is_deleted(id));
        let origin =
            self.file_even_if_garbage(id).map(|file| &file.origin).filter(|it| it.path.exists());
        let Some(old_name) = origin.map(|it| it.name).filter(|_| self.exists(id)) else {
            return self.delete_package(package);
        };
        self.check_name_is_free(ObjectId::NULL, old_name, id)?;
        self.clear_garbage(id);
        self.place(id, ObjectId::NULL, Some(old_name));
        self.reload_package(package).map(drop).inspect_err(|_| {
            self.place(id, ObjectId::NULL, Some(name));
            if was_garbage {
                self.mark_as_garbage(id);
                self.set_flags(id, ObjectFlags::DELETED, was_deleted);
            }
        })
    }
}
