//! Telling which packages have changed since they were loaded or saved, and keeping those alive.
//!
//! The write barrier records what an object was like before its first write. A cycle begins by
//! comparing just the objects that have been written since the last one.

use std::iter::once;

use foldhash::{HashMap, HashSet};

use super::contents::{Contents, hash_of};
use super::ledger::Ledger;
use super::mount::Mounts;
use crate::Result;
use crate::gc::Collector;
use crate::heap::{Extension, Heap, Location, ObjectFlags, Package};
use crate::reflect::{ObjectId, ObjectPtr};

/// What an object was like when a file that names it was loaded or saved.
#[derive(Clone, Copy)]
struct Before {
    location: Option<Location>,
    /// `None` for an import, of which the file has only the path.
    values: Option<u64>,
    is_suspect: bool,
}

/// Where files expect an object that they import, or an Outer of one.
#[derive(Clone)]
struct Import {
    package: ObjectId,
    /// `None` for an Outer that no file names by itself.
    path: Option<Box<str>>,
}

impl Import {
    fn of(heap: &Heap, id: ObjectId, is_named: bool) -> Self {
        Self { package: heap.package_id(id), path: is_named.then(|| heap.path_of(id).into()) }
    }
}

/// How the heap differs from the file of one package.
#[derive(Default)]
struct Tracked {
    members: HashMap<ObjectId, bool>,
    /// Its imports and their Outers, and the garbage that it refers to.
    import_links: Vec<ObjectId>,
    before: HashMap<ObjectId, Before>,
    /// The members and the import links that have been written, and not found to be as before.
    suspects: [Vec<ObjectId>; 2],
    is_borrowed: bool,
    /// It had been deleted when it was last reviewed.
    is_deleted: bool,
}

#[derive(Default)]
pub(super) struct Changes {
    packages: HashMap<ObjectId, Tracked>,
    /// The packages whose files name each object that is not inside them.
    users: HashMap<ObjectId, HashSet<ObjectId>>,
    /// What must be remembered of those objects in case their packages are unloaded.
    imports: HashMap<ObjectId, Import>,
    /// Packages that were made in this heap, and have no file.
    new: HashSet<ObjectId>,
    /// Packages with writes that have not been reviewed.
    written: HashSet<ObjectId>,
    /// Packages on writable mounts that had changes when they were last reviewed.
    unsaved: HashSet<ObjectId>,
}

impl Extension for Changes {
    const NAME: &'static str = "packages with unsaved changes";

    fn add_roots(&self, collector: &mut Collector) {
        self.unsaved.union(&self.written).for_each(|&package| self.keep(package, collector));
        // A deletion must be reviewed before the package is gone.
        self.written.iter().for_each(|&package| collector.add_even_if_garbage(package));
    }

    fn explain_roots(&self, heap: &Heap, collector: &mut Collector) {
        let has_changes = |package: &ObjectId| match self.packages.get(package) {
            Some(it) => it.suspects.iter().flatten().any(|&id| self.differs(heap, it, id)),
            None => self.new.contains(package),
        };
        let unsaved = self.unsaved.union(&self.written).copied().filter(has_changes);
        unsaved.filter(|&it| can_be_saved(heap, it)).for_each(|it| self.keep(it, collector));
    }

    fn cycle_starting(heap: &mut Heap, _: &mut dyn FnMut(&mut Collector), _: Option<usize>) {
        heap.with_extension(|changes: &mut Self, heap| {
            for package in Vec::from_iter(changes.written.iter().copied()) {
                let has_changes = changes.review(heap, package);
                watch(heap, package);
                if has_changes && can_be_saved(heap, package) {
                    changes.unsaved.insert(package);
                } else {
                    changes.unsaved.remove(&package);
                }
                // Only now, since an adapter may have panicked.
                changes.written.remove(&package);
            }
            changes.written.shrink_to_fit();
        });
    }

    fn cycle_ended(heap: &mut Heap) {
        let changes = heap.extension::<Self>().expect("the heap has called its extension");
        let known = changes.packages.keys().chain(&changes.new).copied();
        for package in Vec::from_iter(known.filter(|&package| !heap.exists(package))) {
            let was_deleted = heap.is_deleted(package);
            let changes = heap.extension_mut::<Self>();
            if was_deleted {
                changes.forget_imports_from(package);
            }
            changes.forget(package);
            heap.extension_mut::<Ledger>().forget(package, was_deleted);
        }
    }
}

/// Whether the name that the package has, or the one that it had, is on a writable mount.
fn can_be_saved(heap: &Heap, package: ObjectId) -> bool {
    let old = heap.extension::<Ledger>().and_then(|it| it.packages.get(&package));
    let mut names = once(heap.name_of(package)).chain(old.map(|entry| entry.origin.name));
    names.any(|name| Mounts::of(heap).is_writable(name.as_str()))
}

impl Changes {
    /// What is known of an import whose package has left the heap and kept its file.
    fn unloaded(&self, heap: &Heap, id: ObjectId) -> Option<&Import> {
        self.imports.get(&id).filter(|&&Import { package, .. }| {
            let has_moved_out = || heap.is_valid(id) && heap.package_id(id) != package;
            !(heap.is_valid(package) || self.is_deleted(heap, package) || has_moved_out())
        })
    }

    pub(super) fn unloaded_path(&self, heap: &Heap, id: ObjectId) -> Option<&str> {
        self.unloaded(heap, id)?.path.as_deref()
    }

    fn is_deleted(&self, heap: &Heap, package: ObjectId) -> bool {
        heap.flags(package).contains(ObjectFlags::DELETED)
            || !heap.exists(package) && self.packages.get(&package).is_some_and(|it| it.is_deleted)
    }

    fn differs(&self, heap: &Heap, tracked: &Tracked, id: ObjectId) -> bool {
        let Before { location, values, .. } = tracked.before[&id];
        match values {
            Some(values) => location != heap.location(id) || values != hash_of(heap, id),
            None => location != heap.location(id) && self.unloaded(heap, id).is_none(),
        }
    }

    /// Clears the package's suspects until one has really changed, and tells whether one has.
    fn review(&mut self, heap: &mut Heap, package: ObjectId) -> bool {
        let is_deleted = self.is_deleted(heap, package);
        let Some(tracked) = self.packages.get_mut(&package) else {
            return self.new.contains(&package);
        };
        tracked.is_deleted = is_deleted;
        for kind in [1, 0] {
            while let Some(&id) = self.packages[&package].suspects[kind].last() {
                watch(heap, id);
                if self.differs(heap, &self.packages[&package], id) {
                    return true;
                }
                let tracked = self.packages.get_mut(&package).expect("it is being reviewed");
                tracked.suspects[kind].pop();
                tracked.before.entry(id).and_modify(|before| before.is_suspect = false);
            }
        }
        false
    }

    /// Forgets the paths that the package's file has given to its objects.
    fn forget_imports_from(&mut self, package: ObjectId) {
        for id in self.packages.get(&package).into_iter().flat_map(|it| it.members.keys()) {
            if self.imports.get(id).is_some_and(|it| it.package == package) {
                self.imports.remove(id);
            }
        }
    }

    fn keep(&self, package: ObjectId, collector: &mut Collector) {
        collector.add_id(package);
        // A weak import that has moved must last until its new path is written.
        let moved = self.packages.get(&package).into_iter().flat_map(|it| &it.suspects[1]);
        moved.for_each(|&id| collector.add_id(id));
    }

    fn forget(&mut self, package: ObjectId) {
        let old = self.packages.remove(&package).unwrap_or_default();
        let embedded = old.members.iter().filter(|(_, is_inside)| !**is_inside).map(|(id, _)| id);
        for id in embedded.chain(&old.import_links) {
            if self
                .users
                .get_mut(id)
                .is_some_and(|users| users.remove(&package) && users.is_empty())
            {
                self.users.remove(id);
                self.imports.remove(id);
            }
        }
        self.new.remove(&package);
        self.written.remove(&package);
        self.unsaved.remove(&package);
    }
}

fn watch(heap: &mut Heap, object: ObjectId) {
    let listener = heap.listener_calling(note_write);
    heap.watch(object, listener);
}

fn note_write(heap: &mut Heap, object: ObjectId) {
    let (home, location) = (heap.package_id(object), heap.location(object));
    let Some(changes) = heap.extension::<Changes>() else { return };
    let users = changes.users.get(&object).into_iter().flatten().copied();
    let is_used_at_home = changes.users.get(&object).is_some_and(|users| users.contains(&home));
    let mut hash = None;
    for package in Vec::from_iter(users.chain([home])) {
        let tracked = heap.extension::<Changes>().and_then(|it| it.packages.get(&package));
        let is_member = tracked.is_some_and(|it| it.members.contains_key(&object));
        let is_first = tracked.is_some_and(|it| !it.before.contains_key(&object));
        let values =
            (is_first && is_member).then(|| *hash.get_or_insert_with(|| hash_of(heap, object)));
        let changes = heap.extension_mut::<Changes>();
        match changes.packages.get_mut(&package) {
            Some(tracked) if is_member || package != home || is_used_at_home => {
                let before = Before { location, values, is_suspect: false };
                let before = tracked.before.entry(object).or_insert(before);
                if !std::mem::replace(&mut before.is_suspect, true) {
                    tracked.suspects[usize::from(!is_member)].push(object);
                }
                tracked.is_borrowed |= is_member;
            }
            None if changes.new.contains(&package) => {}
            _ => continue,
        }
        changes.written.insert(package);
    }
}

impl Heap {
    /// Starts to keep new packages alive, or reviews every package since the mounts have changed.
    pub(super) fn mounts_changed(&mut self) {
        let is_first = self.extension::<Changes>().is_none();
        self.on_new_package(Self::track_new);
        let changes = self.extension_mut::<Changes>();
        changes.written.extend(changes.packages.keys().chain(&changes.new));
        if is_first {
            self.objects::<Package>().for_each(|package| self.track_new(package.id()));
        }
    }

    /// Records that `package` has no file.
    pub(super) fn track_new(&mut self, package: ObjectId) {
        if !self.flags(package).contains(ObjectFlags::UNLISTED) {
            let changes = self.extension_mut::<Changes>();
            changes.forget_imports_from(package);
            changes.forget(package);
            changes.new.insert(package);
            changes.written.insert(package);
        }
    }

    /// Records that `package` equals its file, and watches every object that the file names.
    pub(super) fn track_clean(&mut self, package: ObjectId, contents: Contents) {
        let Contents { members, imports, garbage } = contents;
        self.extension_mut::<Changes>();
        let changes = self.extension::<Changes>().expect("it has just been added");
        let (mut import_links, mut seen, mut known) = (Vec::new(), HashSet::default(), Vec::new());
        for import in imports.into_iter().filter(|&it| self.placeholder_path(it).is_none()) {
            if let Some(unloaded) = changes.unloaded(self, import) {
                import_links.extend(seen.insert(import).then_some(import));
                known.push((import, unloaded.clone()));
                continue;
            }
            known.push((import, Import::of(self, import, true)));
            for link in once(import).chain(self.outers(import)).take_while(|&it| seen.insert(it)) {
                import_links.push(link);
                known.push((link, Import::of(self, link, false)));
            }
        }
        import_links.extend(garbage.into_iter().filter(|&id| seen.insert(id)));
        // Its own objects may have moved since other files named them.
        for (&id, _) in members.iter().filter(|(_, is_inside)| **is_inside) {
            let is_named = changes.imports.get(&id).map(|it| it.path.is_some());
            known.extend(is_named.map(|is_named| (id, Import::of(self, id, is_named))));
        }
        members.keys().chain(&import_links).for_each(|&id| watch(self, id));
        let changes = self.extension_mut::<Changes>();
        changes.forget_imports_from(package);
        changes.forget(package);
        let embedded = members.iter().filter(|(_, is_inside)| !**is_inside).map(|(id, _)| id);
        for &id in embedded.chain(&import_links) {
            changes.users.entry(id).or_default().insert(package);
        }
        for (id, import) in known.into_iter().filter(|(id, _)| changes.users.contains_key(id)) {
            if import.path.is_some() || !changes.imports.contains_key(&id) {
                changes.imports.insert(id, import);
            }
        }
        changes.packages.insert(package, Tracked { members, import_links, ..Tracked::default() });
    }

    fn tracked(&self, package: ObjectId) -> Option<&Tracked> {
        self.extension::<Changes>()?.packages.get(&package)
    }

    /// Whether the package was deleted. It may have been collected in this cycle.
    pub(super) fn is_deleted(&self, package: ObjectId) -> bool {
        self.extension::<Changes>().is_some_and(|it| it.is_deleted(self, package))
    }

    /// Whether the file of the object's package holds it, under the path that it has now.
    pub(super) fn is_on_disk(&self, object: ObjectId) -> bool {
        let package = self.package_id(object);
        let Some(tracked) = self.tracked(package).filter(|_| !self.is_deleted(package)) else {
            return false;
        };
        // An Outer that is garbage has been unloaded, if the package is garbage too.
        let location = |id| match self.is_garbage(package) {
            true => Some(self.location_even_if_garbage(id)),
            false => self.location(id),
        };
        let is_in_place = |id| tracked.before.get(&id).is_none_or(|it| it.location == location(id));
        tracked.members.get(&object) == Some(&true)
            && once(object).chain(self.outers(object)).all(is_in_place)
    }

    /// The objects that are in `package` and in its file, and that other packages' files name.
    pub(super) fn imported_members(&self, package: ObjectId) -> Vec<ObjectId> {
        let Some(changes) = self.extension::<Changes>() else { return Vec::new() };
        let members = self.tracked(package).into_iter().flat_map(|it| it.members.keys().copied());
        let imported = members.filter(|id| changes.users.contains_key(id) && self.is_valid(*id));
        imported.filter(|&id| self.package_id(id) == package).collect()
    }

    /// Whether the package of `object` may differ from its file.
    ///
    /// It does if it has never been loaded or saved, or if any object that its file holds has been
    /// borrowed for writing, renamed or marked as garbage since, or one that it refers to in another
    /// package has moved or been deleted. The transient package never does.
    #[must_use]
    pub fn is_dirty(&self, object: impl Into<ObjectId>) -> bool {
        let package = self.package_of(object).map(ObjectId::from);
        let package =
            package.filter(|&package| !self.flags(package).contains(ObjectFlags::UNLISTED));
        let Some(package) = package else { return false };
        let Some((changes, tracked)) = self.extension::<Changes>().zip(self.tracked(package))
        else {
            return true;
        };
        tracked.is_borrowed
            || tracked.suspects[1].iter().any(|&id| changes.differs(self, tracked, id))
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
        let entry = self.extension::<Ledger>().and_then(|it| it.packages.get(&id));
        let origin = entry.map(|entry| &entry.origin).filter(|it| it.path.exists());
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
