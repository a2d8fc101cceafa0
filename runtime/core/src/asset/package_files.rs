//! The file of each package, and what has changed since it was loaded or saved.
//!
//! A listener records what an object was like before its first write. A cycle begins by comparing
//! just the objects that have been written since the last one, and keeps changed packages alive.

use std::iter::once;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::contents::{Contents, hash_of, structure_of};
use super::file::Stamp;
use super::mount::Mounts;
use crate::Name;
use crate::gc::Collector;
use crate::heap::{Extension, Heap, Location, ObjectFlags, Package};
use crate::reflect::{ObjectId, ObjectPtr};
use crate::serial::{Format, Report};

/// The file that a package was last read from or written to.
#[derive(Clone)]
pub(super) struct Origin {
    /// The name that the package had then.
    pub(super) name: Name,
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp,
    pub(super) format: Format,
    pub(super) is_delta: bool,
}

/// The names of the files that are loaded, for the thread that reads ahead to pass over. It may be
/// out of date, which costs a read that was not needed, or one on the caller's thread.
#[derive(Clone, Default)]
pub(super) struct LoadedNames(Arc<Mutex<HashSet<Name>>>);

impl LoadedNames {
    fn lock(&self) -> MutexGuard<'_, HashSet<Name>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        Name::existing(name).is_some_and(|name| self.lock().contains(&name))
    }
}

/// What an object was like when a file that names it was loaded or saved.
#[derive(Clone, Copy)]
pub(super) struct Before {
    pub(super) location: Option<Location>,
    /// `None` for an import, of which the file has only the path.
    pub(super) values: Option<u64>,
    pub(super) structure: u64,
    /// By [`Heap::link_clock`]: when it was first written, and when it last became a suspect.
    pub(super) first_written: u64,
    pub(super) last_written: u64,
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

/// The file of one package, and how the heap differs from it.
pub(super) struct PackageFile {
    pub(super) origin: Origin,
    pub(super) report: Report,
    /// The objects that it holds, with whether each is inside the package and not only embedded.
    pub(super) members: HashMap<ObjectId, bool>,
    /// The objects that it has got from bases since.
    pub(super) gained: HashSet<ObjectId>,
    /// Its imports and their Outers, and the garbage that it refers to.
    import_links: Vec<ObjectId>,
    pub(super) before: HashMap<ObjectId, Before>,
    /// The members and the import links that have been written, and not found to be as before.
    pub(super) suspects: [Vec<ObjectId>; 2],
    /// How many members have been written, other than by following their bases.
    pub(super) borrowed: usize,
    /// It is there if following may have changed what a save writes. The first to ask finds that out.
    pub(super) differs_by_following: Option<OnceLock<bool>>,
    /// It had been deleted when it was last reviewed.
    is_deleted: bool,
}

/// The positions in [`PackageFile::suspects`].
pub(super) const MEMBERS: usize = 0;
const IMPORTS: usize = 1;

impl PackageFile {
    pub(super) fn holds(&self, id: ObjectId) -> bool {
        self.members.contains_key(&id) || self.gained.contains(&id)
    }

    /// The objects that it names, and that are not inside its package.
    fn outside_objects(&self) -> impl Iterator<Item = ObjectId> {
        let embedded = self.members.iter().filter(|(_, is_inside)| !**is_inside).map(|(id, _)| id);
        embedded.chain(&self.import_links).copied()
    }
}

#[derive(Default)]
pub(super) struct PackageFiles {
    pub(super) packages: HashMap<ObjectId, PackageFile>,
    pub(super) loaded_names: LoadedNames,
    /// The keys of `packages`, by the names of their files. All but one of a name are unloaded.
    pub(super) by_name: HashMap<Name, Vec<ObjectId>>,
    /// Files whose packages have been saved under other names, or deleted and collected, each with
    /// that package. The next save of all packages removes them.
    pub(super) outdated: HashMap<PathBuf, (ObjectId, Origin)>,
    /// The packages whose files name each object that is not inside them.
    users: HashMap<ObjectId, HashSet<ObjectId>>,
    /// What must be remembered of those objects in case their packages are unloaded.
    imports: HashMap<ObjectId, Import>,
    /// Packages that were made in this heap, and have no file.
    new: HashSet<ObjectId>,
    /// Packages with writes that have not been reviewed.
    pub(super) written: HashSet<ObjectId>,
    /// Packages on writable mounts that had changes when they were last reviewed.
    unsaved: HashSet<ObjectId>,
}

impl Extension for PackageFiles {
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
        unsaved.filter(|&it| self.can_be_saved(heap, it)).for_each(|it| self.keep(it, collector));
    }

    fn cycle_starting(heap: &mut Heap, _: &mut dyn FnMut(&mut Collector), _: Option<usize>) {
        heap.with_extension(|files: &mut Self, heap| {
            for package in Vec::from_iter(files.written.iter().copied()) {
                let has_changes = files.review(heap, package);
                watch(heap, package);
                if has_changes && files.can_be_saved(heap, package) {
                    files.unsaved.insert(package);
                } else {
                    files.unsaved.remove(&package);
                }
                // Only now, since an adapter may have panicked.
                files.written.remove(&package);
            }
            files.written.shrink_to_fit();
        });
    }

    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|files: &mut Self, heap| {
            let known = files.packages.keys().chain(&files.new).copied();
            for package in Vec::from_iter(known.filter(|&package| !heap.exists(package))) {
                let was_deleted = files.is_deleted(heap, package);
                if was_deleted {
                    files.forget_imports_from(package);
                }
                if let Some(origin) = files.forget(package).filter(|_| was_deleted) {
                    files.outdated.insert(origin.path.clone(), (package, origin));
                }
            }
        });
    }
}

impl PackageFiles {
    /// Whether the name that the package has, or the one that it had, is on a writable mount.
    fn can_be_saved(&self, heap: &Heap, package: ObjectId) -> bool {
        let old = self.packages.get(&package).map(|file| file.origin.name);
        let mut names = once(heap.name_of(package)).chain(old);
        names.any(|name| Mounts::of(heap).is_writable(name.as_str()))
    }

    pub(super) fn is_dirty(&self, heap: &Heap, package: ObjectId) -> bool {
        let followed = self.packages.get(&package).and_then(|it| it.differs_by_following.as_ref());
        let differs = || !heap.saves_as_it_was(ObjectPtr::from_id(package));
        self.has_own_changes(heap, package) || followed.is_some_and(|it| *it.get_or_init(differs))
    }

    /// Whether it has been written in a way that loading its file again would not repeat.
    pub(super) fn has_own_changes(&self, heap: &Heap, package: ObjectId) -> bool {
        self.packages.get(&package).is_none_or(|file| {
            file.borrowed > 0
                || file.suspects[IMPORTS].iter().any(|&id| self.differs(heap, file, id))
        })
    }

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

    fn differs(&self, heap: &Heap, file: &PackageFile, id: ObjectId) -> bool {
        let Before { location, values, .. } = file.before[&id];
        match values {
            Some(values) => location != heap.location(id) || values != hash_of(heap, id),
            None => location != heap.location(id) && self.unloaded(heap, id).is_none(),
        }
    }

    /// Clears the package's suspects until one has really changed, and tells whether one has.
    fn review(&mut self, heap: &mut Heap, package: ObjectId) -> bool {
        let is_deleted = self.is_deleted(heap, package);
        let Some(file) = self.packages.get_mut(&package) else {
            return self.new.contains(&package);
        };
        file.is_deleted = is_deleted;
        for kind in [IMPORTS, MEMBERS] {
            while let Some(&id) = self.packages[&package].suspects[kind].last() {
                watch(heap, id);
                if self.differs(heap, &self.packages[&package], id) {
                    return true;
                }
                let file = self.packages.get_mut(&package).expect("it is being reviewed");
                file.suspects[kind].pop();
                file.before.entry(id).and_modify(|before| before.is_suspect = false);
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
        let moved = self.packages.get(&package).into_iter().flat_map(|it| &it.suspects[IMPORTS]);
        moved.for_each(|&id| collector.add_id(id));
    }

    /// Returns the file that the package had.
    fn forget(&mut self, package: ObjectId) -> Option<Origin> {
        self.new.remove(&package);
        self.written.remove(&package);
        self.unsaved.remove(&package);
        let old = self.packages.remove(&package)?;
        for id in old.outside_objects() {
            let users = self.users.get_mut(&id);
            if users.is_some_and(|users| users.remove(&package) && users.is_empty()) {
                self.users.remove(&id);
                self.imports.remove(&id);
            }
        }
        let namesakes = self.by_name.get_mut(&old.origin.name).expect("each file is listed");
        namesakes.retain(|&it| it != package);
        if namesakes.is_empty() {
            self.by_name.remove(&old.origin.name);
        }
        self.loaded_names.lock().remove(&old.origin.name);
        Some(old.origin)
    }
}

pub(super) fn watch(heap: &mut Heap, object: ObjectId) {
    let listener = heap.listener_calling(note_write);
    heap.watch(object, listener);
}

fn note_write(heap: &mut Heap, object: ObjectId) {
    let (home, location) = (heap.package_id(object), heap.location(object));
    let Some(files) = heap.extension::<PackageFiles>() else { return };
    let users = files.users.get(&object).into_iter().flatten().copied();
    let is_used_at_home = files.users.get(&object).is_some_and(|users| users.contains(&home));
    let mut hash = None;
    for package in Vec::from_iter(users.chain([home])) {
        let file = heap.extension::<PackageFiles>().and_then(|it| it.packages.get(&package));
        let is_member = file.is_some_and(|it| it.holds(object));
        let is_first = file.is_some_and(|it| !it.before.contains_key(&object));
        let values =
            (is_first && is_member).then(|| *hash.get_or_insert_with(|| hash_of(heap, object)));
        let (structure, now) = (values.map_or(0, |_| structure_of(heap, object)), heap.link_time());
        let files = heap.extension_mut::<PackageFiles>();
        match files.packages.get_mut(&package) {
            Some(file) if is_member || package != home || is_used_at_home => {
                let before = Before {
                    location,
                    values,
                    structure,
                    first_written: now,
                    last_written: now,
                    is_suspect: false,
                };
                let before = file.before.entry(object).or_insert(before);
                if !std::mem::replace(&mut before.is_suspect, true) {
                    before.last_written = now;
                    file.suspects[if is_member { MEMBERS } else { IMPORTS }].push(object);
                }
                file.borrowed += usize::from(values.is_some());
            }
            None if files.new.contains(&package) => {}
            _ => continue,
        }
        files.written.insert(package);
    }
}

impl Heap {
    /// Starts to keep new packages alive, or reviews every package since the mounts have changed.
    pub(super) fn mounts_changed(&mut self) {
        self.on_new_package(Self::track_new);
        for package in self.objects::<Package>().map(ObjectId::from) {
            if self.file_even_if_garbage(package).is_none() {
                self.track_new(package);
            }
        }
        let files = self.extension_mut::<PackageFiles>();
        files.written.extend(files.packages.keys());
    }

    /// Records that `package` has no file.
    pub(super) fn track_new(&mut self, package: ObjectId) {
        if !self.flags(package).contains(ObjectFlags::UNLISTED) {
            let files = self.extension_mut::<PackageFiles>();
            files.forget_imports_from(package);
            files.forget(package);
            files.new.insert(package);
            files.written.insert(package);
        }
    }

    /// Records that `package` equals its file, and watches every object that the file names.
    pub(super) fn record_clean(
        &mut self,
        package: ObjectId,
        origin: Origin,
        report: Report,
        contents: Contents,
    ) {
        let Contents { members, imports, garbage } = contents;
        self.extension_mut::<PackageFiles>();
        let files = self.extension::<PackageFiles>().expect("it has just been added");
        let (mut import_links, mut seen, mut known) = (Vec::new(), HashSet::default(), Vec::new());
        for import in imports.into_iter().filter(|&it| self.placeholder_path(it).is_none()) {
            if let Some(unloaded) = files.unloaded(self, import) {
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
            let is_named = files.imports.get(&id).map(|it| it.path.is_some());
            known.extend(is_named.map(|is_named| (id, Import::of(self, id, is_named))));
        }
        members.keys().chain(&import_links).for_each(|&id| watch(self, id));
        let files = self.extension_mut::<PackageFiles>();
        files.forget_imports_from(package);
        if let Some(old) = files.forget(package).filter(|old| old.name != origin.name) {
            files.outdated.insert(old.path.clone(), (package, old));
        }
        files.outdated.remove(&origin.path);
        files.loaded_names.lock().insert(origin.name);
        files.by_name.entry(origin.name).or_default().push(package);
        let (before, suspects, borrowed, is_deleted, gained, differs_by_following) =
            Default::default();
        let file = PackageFile {
            origin,
            report,
            members,
            import_links,
            before,
            suspects,
            borrowed,
            gained,
            differs_by_following,
            is_deleted,
        };
        for id in file.outside_objects() {
            files.users.entry(id).or_default().insert(package);
        }
        for (id, import) in known.into_iter().filter(|(id, _)| files.users.contains_key(id)) {
            if import.path.is_some() || !files.imports.contains_key(&id) {
                files.imports.insert(id, import);
            }
        }
        files.packages.insert(package, file);
    }

    /// Watches the objects that the paths in the file of `package` have come to lead to.
    pub(super) fn add_imports(&mut self, package: ObjectId, imports: &[ObjectId]) {
        for &import in imports {
            if !self.is_valid(import) || self.unloaded_path(import).is_some() {
                continue;
            }
            for link in Vec::from_iter(once(import).chain(self.outers(import))) {
                let known = Import::of(self, link, link == import);
                watch(self, link);
                let files = self.extension_mut::<PackageFiles>();
                let Some(file) = files.packages.get_mut(&package) else { return };
                file.import_links
                    .extend(files.users.entry(link).or_default().insert(package).then_some(link));
                if files.imports.get(&link).is_none_or(|it| it.path.is_none()) {
                    files.imports.insert(link, known);
                }
            }
        }
    }

    /// The file of a package that is valid.
    pub(super) fn loaded_file(&self, package: ObjectId) -> Option<&PackageFile> {
        self.file_even_if_garbage(package).filter(|_| self.is_valid(package))
    }

    pub(super) fn file_even_if_garbage(&self, package: ObjectId) -> Option<&PackageFile> {
        self.extension::<PackageFiles>()?.packages.get(&package)
    }

    /// Whether the package was deleted. It may have been collected in this cycle.
    pub(super) fn is_deleted(&self, package: ObjectId) -> bool {
        self.extension::<PackageFiles>().is_some_and(|it| it.is_deleted(self, package))
    }

    /// Whether the file of the object's package holds it, under the path that it has now.
    pub(super) fn is_on_disk(&self, object: ObjectId) -> bool {
        let package = self.package_id(object);
        let Some(file) = self.file_even_if_garbage(package).filter(|_| !self.is_deleted(package))
        else {
            return false;
        };
        // An Outer that is garbage has been unloaded, if the package is garbage too.
        let location = |id| match self.is_garbage(package) {
            true => Some(self.location_even_if_garbage(id)),
            false => self.location(id),
        };
        let is_in_place = |id| file.before.get(&id).is_none_or(|it| it.location == location(id));
        file.members.get(&object) == Some(&true)
            && once(object).chain(self.outers(object)).all(is_in_place)
    }

    /// The objects that are in `package` and in its file, and that other packages' files name.
    pub(super) fn imported_members(&self, package: ObjectId) -> Vec<ObjectId> {
        let Some(files) = self.extension::<PackageFiles>() else { return Vec::new() };
        let members = self
            .file_even_if_garbage(package)
            .into_iter()
            .flat_map(|it| it.members.keys().copied());
        let imported = members.filter(|id| files.users.contains_key(id) && self.is_valid(*id));
        imported.filter(|&id| self.package_id(id) == package).collect()
    }
}
