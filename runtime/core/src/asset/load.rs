//! Mounting folders, and loading and reloading the packages in them.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::PACKAGE_EXTENSION;
use super::bases::note_following;
use super::contents::Contents;
use super::file::{Observer, file_error, folder_of, read_observed};
use super::mount::Mounts;
use super::package_files::{Origin, PackageFiles};
use crate::heap::{Heap, Package, check_package_name};
use crate::name::lookup;
use crate::reflect::{
    Class, ObjectId, ObjectPtr, SoftClassPtr, SoftObjectPtr, SubclassOf, UClass, registry,
};
use crate::serial::table::package_part;
use crate::serial::{Archive, Limits, LoadOptions, Loaded, Redirects, Report, Resolver};
use crate::{Error, ErrorKind, Name, Result};

/// A package's file, read and checked.
#[derive(Clone)]
pub(super) struct Opened {
    archive: Arc<Archive<'static>>,
    origin: Origin,
}

/// Files that have been read ahead of their load, by lower-case name.
pub(super) type ReadAhead = Arc<HashMap<String, Opened>>;

/// Reads the package `name`, or gives `None` if it has no file. It needs no heap.
fn open(
    mounts: &Mounts,
    name: &str,
    limits: Limits,
    observer: &dyn Observer,
) -> Result<Option<Opened>> {
    if !mounts.covers(name) {
        return Ok(None);
    }
    let path = mounts.file(name, PACKAGE_EXTENSION)?;
    if !path.is_file() {
        return Ok(None);
    }
    let (bytes, stamp) = read_observed(&path, limits, observer)?;
    let archive = Archive::parse(bytes, limits).map_err(|error| error.in_file(&path))?;
    let origin = Origin {
        name: name.into(),
        path,
        stamp,
        format: archive.format(),
        is_delta: archive.is_delta(),
    };
    Ok(Some(Opened { archive: Arc::new(archive), origin }))
}

/// Reads the packages `pending` and all that they import, with no save in between. One that
/// cannot be read is left out, for the load that needs it to report.
pub(super) fn read_ahead(
    mounts: &Mounts,
    mut pending: Vec<String>,
    (redirects, limits): (&Redirects, Limits),
    is_resident: &dyn Fn(&str) -> bool,
    observer: &dyn Observer,
) -> Result<ReadAhead> {
    let _locks = mounts.lock_for_reading()?;
    let (mut files, mut seen) = (HashMap::default(), HashSet::default());
    while let Some(name) = pending.pop() {
        observer.advance(0)?;
        let key = name.to_lowercase();
        if seen.insert(key.clone())
            && let Ok(Some(opened)) = open(mounts, &name, limits, observer)
        {
            let paths = opened.archive.imports().map(|path| redirects.object_path(path));
            let names = paths.map(|path| package_part(&path).to_owned());
            pending.extend(names.filter(|name| !is_resident(name)));
            files.insert(key, opened);
        }
    }
    Ok(Arc::new(files))
}

impl Opened {
    pub(super) fn is_outdated(&self) -> bool {
        let Origin { path, mut stamp, .. } = self.origin.clone();
        // A save may remove the file, but never its folder.
        stamp.has_changed(&path) || !path.exists() && folder_of(&path).exists()
    }
}

/// Serves packages from the heap's mounts, or from what was read ahead.
#[derive(Default)]
struct Disk {
    limits: Limits,
    read_ahead: ReadAhead,
    /// Where each package that has been served came from, by lower-case name, until it is published.
    origins: Mutex<HashMap<String, Origin>>,
}

impl Disk {
    fn origins(&self) -> MutexGuard<'_, HashMap<String, Origin>> {
        self.origins.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Resolver for Disk {
    fn open(&self, heap: &Heap, package: &str) -> Result<Option<Arc<Archive<'static>>>> {
        let ahead = self.read_ahead.get(&package.to_lowercase()).cloned();
        let opened = match ahead {
            None => {
                let mounts = Mounts::of(heap);
                let _locks = mounts.lock_for_reading()?;
                open(&mounts, package, self.limits, &())?
            }
            ahead => ahead,
        };
        Ok(opened.map(|Opened { archive, origin }| {
            self.origins().insert(package.to_lowercase(), origin);
            archive
        }))
    }

    fn loaded(&self, heap: &mut Heap, package: ObjectId, name: &str, report: &Report) {
        let origin = self.origins().remove(&name.to_lowercase());
        if let Some(origin) = origin {
            heap.record_losses(&origin.path, package, report);
            heap.record_clean(package, origin, report.clone(), Contents::of(heap, package));
            heap.adopt_instances(package, heap.name_of(package));
            heap.keep_package_outside_undo(package);
        }
    }

    fn is_mounted(&self, heap: &Heap, package: &str) -> bool {
        heap.extension::<Mounts>().is_some_and(|mounts| mounts.covers(package))
    }

    fn unloaded_path<'h>(&self, heap: &'h Heap, object: ObjectId) -> Option<&'h str> {
        heap.extension::<PackageFiles>()?.unloaded_path(heap, object)
    }
}

/// A package to load again, with what it would save now if its file does not have that.
type WaitingPackage = (ObjectPtr<Package>, Option<Vec<u8>>);

impl Heap {
    /// Makes `folder` the home of the packages under `root`.
    ///
    /// After `heap.mount("/Game", "content")`, the package `/Game/Items/Potions` is the file
    /// `content/Items/Potions.uobj`, and any load that needs it reads it. The folder need not exist
    /// yet. Where mounts nest, the deepest counts. Mounting a root again replaces its folder.
    ///
    /// # Errors
    ///
    /// If `root` is not like `/Game`, or `folder` is a file.
    pub fn mount(&mut self, root: &str, folder: impl AsRef<Path>) -> Result<()> {
        self.mount_folder(root, folder.as_ref())
    }

    fn mount_folder(&mut self, root: &str, folder: &Path) -> Result<()> {
        let root = check_package_name(root.strip_suffix('/').unwrap_or(root))?;
        if folder.is_file() {
            let message = "this is a file; mount the folder that it is in";
            return Err(Error::new(ErrorKind::Io, message).in_file(folder));
        }
        let folder = std::path::absolute(folder)
            .map_err(|error| file_error(error, "mount the folder", folder))?;
        self.unmount(root.as_str());
        self.extension_mut::<Mounts>().insert(root, folder);
        self.set_resolver(Arc::new(Disk::default()));
        self.on_following(note_following);
        // This rolls back a save that was killed. If it cannot, each load says why.
        drop(Mounts::of(self).lock_for_reading());
        Ok(())
    }

    /// Removes a mount, and tells whether there was one. Packages that are loaded stay.
    pub fn unmount(&mut self, root: &str) -> bool {
        self.mounts_changed();
        self.extension_mut::<Mounts>().remove(root.strip_suffix('/').unwrap_or(root))
    }

    /// The package `name`, which is loaded from its mount unless it is in the heap already.
    ///
    /// The packages that it imports are loaded with it, all or none, even if they form a cycle.
    /// Like any new object it is not a root: keep it, or one of its assets, reachable.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// # let content = tempfile::tempdir()?;
    /// let mut heap = Heap::new();
    /// heap.mount("/Game", &content)?;
    /// let items = heap.new_package("/Game/Items")?;
    /// heap.add_asset(items, "Potion", DataAsset::default())?;
    /// heap.save_package(items)?;
    /// heap.collect();
    ///
    /// let items = heap.load_package("/Game/Items")?.root;
    /// assert_eq!(heap.path_of(heap[items].assets[0]), "/Game/Items.Potion");
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it has no file, or that or the file of an import cannot be loaded.
    pub fn load_package(&mut self, name: &str) -> Result<Loaded<Package>> {
        self.load_package_with(name, &LoadOptions::new())
    }

    /// [`load_package`](Self::load_package), with the limits, redirects and strictness of `options`.
    ///
    /// # Errors
    ///
    /// As for `load_package`. A strict load also refuses a package that is in the heap already, if
    /// that loaded with losses.
    pub fn load_package_with(
        &mut self,
        name: &str,
        options: &LoadOptions,
    ) -> Result<Loaded<Package>> {
        let name = self.redirects_for(options).object_path(name).into_owned();
        self.load_package_from(&name, options, &ReadAhead::default())
    }

    fn load_package_from(
        &mut self,
        name: &str,
        options: &LoadOptions,
        files: &ReadAhead,
    ) -> Result<Loaded<Package>> {
        let checked = check_package_name(name)?;
        if let Some(root) = self.find::<Package>(name) {
            let report = self.load_report(root).cloned().unwrap_or_default();
            report.check(options.tolerance)?;
            return Ok(Loaded { root, report });
        }
        let options =
            LoadOptions { outer: None, existing: None, template: None, ..options.clone() };
        self.outside_undo(|heap| heap.read_package(name, &options.name(checked), files))
    }

    /// Reads the packages `names`, and those of their imports that the heap lacks.
    fn read_ahead(&self, names: Vec<String>, options: &LoadOptions) -> Result<ReadAhead> {
        let rules = (&*self.redirects_for(options), options.limits);
        let is_resident = |name: &str| self.find::<Package>(name).is_some();
        read_ahead(&Mounts::of(self), names, rules, &is_resident, &())
    }

    fn read_package(
        &mut self,
        name: &str,
        options: &LoadOptions,
        files: &ReadAhead,
    ) -> Result<Loaded<Package>> {
        let read_ahead = match files.contains_key(&name.to_lowercase()) {
            true => Arc::clone(files),
            false => self.read_ahead(vec![name.to_owned()], options)?,
        };
        let disk = Disk { limits: options.limits, read_ahead, ..Disk::default() };
        let archive = disk.open(self, name)?.ok_or_else(|| self.no_such_package(name))?;
        let path = self.package_file(name)?;
        // Deferred, so that no collection can come between the load and its record.
        let loaded = self.defer_collection(|heap| {
            let Loaded { root, report } =
                heap.load_archive(&archive, Package::CLASS, options, Some(&disk))?;
            disk.loaded(heap, root.id(), name, &report);
            Ok::<_, Error>(Loaded { root: ObjectPtr::from_id(root.id()), report })
        });
        let loaded = loaded.map_err(|error| error.in_file(path))?;
        self.run_deferred_collection(|roots| roots.add(loaded.root));
        Ok(loaded)
    }

    #[cold]
    fn no_such_package(&self, name: &str) -> Error {
        let path = match self.package_file(name) {
            Ok(path) => path,
            Err(error) => return error,
        };
        let error = Error::new(ErrorKind::NotFound, format!("there is no package `{name}`"));
        let (mounts, name) = (Mounts::of(self), name.to_owned());
        error.in_file(path).with_hint(move || {
            let folder = name.rsplit_once('/').map(|(folder, _)| folder);
            let known = folder.and_then(|folder| mounts.list(folder, PACKAGE_EXTENSION).ok());
            lookup::suggest(&name, known.unwrap_or_default().iter().map(|name| name.as_str()))
        })
    }

    /// The object at `path`, such as `/Game/Items.Potion`, whose package is loaded if it must be.
    ///
    /// What that load skipped is logged, and kept in [`load_report`](Self::load_report).
    ///
    /// # Errors
    ///
    /// If the package cannot be loaded, or has no such object, or the object is not a `T`.
    pub fn load_object<T: UClass>(&mut self, path: &str) -> Result<ObjectPtr<T>> {
        let path = self.redirects_for(&LoadOptions::new()).object_path(path).into_owned();
        self.load_object_from(&path, T::CLASS, &ReadAhead::default()).map(ObjectPtr::from_id)
    }

    pub(super) fn load_object_from(
        &mut self,
        path: &str,
        class: &'static Class,
        files: &ReadAhead,
    ) -> Result<ObjectId> {
        if Name::NONE == path {
            let message = "the reference is null; give it a path first";
            return Err(Error::new(ErrorKind::InvalidHandle, message));
        }
        let package = self.load_package_from(package_part(path), &LoadOptions::new(), files)?.root;
        let object =
            self.find::<crate::Object>(path).ok_or_else(|| self.no_such_object(package, path))?;
        self.class_of(object).expect_a(class).map_err(|error| error.in_object(path))?;
        Ok(object.id())
    }

    /// Reads a package's file again, into its live objects. Unsaved changes are lost.
    ///
    /// Handles to the objects inside the package that the file still has stay valid, and `post_load`
    /// runs on them again. Objects that it embeds from the transient package are replaced.
    ///
    /// # Errors
    ///
    /// If the file cannot be loaded. Then nothing changes.
    pub fn reload_package(&mut self, package: ObjectPtr<Package>) -> Result<Report> {
        self.reload_from(package, &ReadAhead::default())
    }

    fn reload_from(&mut self, package: ObjectPtr<Package>, files: &ReadAhead) -> Result<Report> {
        self.get(package).ok_or_else(|| self.invalid_handle(package.id()))?;
        let options = |it| LoadOptions { reset_missing: true, ..LoadOptions::new() }.existing(it);
        let waiting = self.waiting_for_base(package, files)?;
        let report = self.defer_collection(|heap| {
            let loaded =
                heap.read_package(heap.name_of(package).as_str(), &options(package), files)?;
            for (other, bytes) in waiting {
                match bytes {
                    Some(bytes) => heap.load_with::<Package>(&bytes, &options(other)).map(drop),
                    None => heap
                        .read_package(heap.name_of(other).as_str(), &options(other), files)
                        .map(drop),
                }?;
            }
            Ok::<_, Error>(loaded.report)
        })?;
        self.run_deferred_collection(|roots| roots.add(package));
        Ok(report)
    }

    /// The other packages with objects that lack a base because one in `package` does, bases first.
    /// Only a load can put back the overrides that they keep for it. So each comes with what it
    /// would save now, unless its file has that.
    fn waiting_for_base(
        &mut self,
        package: ObjectPtr<Package>,
        files: &ReadAhead,
    ) -> Result<Vec<WaitingPackage>> {
        let members = Contents::of(self, package.id()).members.into_keys();
        let lacks_base = |id: &ObjectId| self.missing_base(*id).is_some();
        let mut pending = Vec::from_iter(members.filter(lacks_base));
        let (mut seen, mut packages) = (HashSet::default(), HashSet::default());
        while let Some(id) = pending.pop() {
            let instances = self.possible_instances(id).into_iter().filter(lacks_base);
            pending.extend(instances.filter(|&it| seen.insert(it)));
            packages.extend(self.package_of(id).filter(|&it| it != package));
        }
        let mut packages = Vec::from_iter(packages);
        self.sort_packages(&mut packages);
        let mut waiting = Vec::new();
        for other in self.imports_first(&packages, files) {
            let Some(options) = self.options_of_file(other.id()) else { continue };
            let is_saved = !self.has_unsaved_changes(other);
            waiting
                .push((other, (!is_saved).then(|| self.save_with(other, &options)).transpose()?));
        }
        Ok(waiting)
    }

    /// The `changed` packages, each after those that it needs. A variant may override a child that
    /// only the new file of its base has.
    fn imports_first(
        &self,
        changed: &[ObjectPtr<Package>],
        files: &ReadAhead,
    ) -> Vec<ObjectPtr<Package>> {
        let redirects = self.redirects_for(&LoadOptions::new());
        let imports = |name: &str| match (files.get(name), self.find::<Package>(name)) {
            (Some(file), _) => Vec::from_iter(
                file.archive
                    .imports()
                    .map(|it| package_part(&redirects.object_path(it)).to_lowercase()),
            ),
            (None, Some(package)) if changed.len() > 1 => {
                let imports = Contents::of(self, package.id())
                    .imports
                    .into_iter()
                    .filter_map(|it| self.package_of(it));
                imports.map(|it| self.name_of(it).as_str().to_lowercase()).collect()
            }
            _ => Vec::new(),
        };
        let names = changed.iter().rev().map(|&it| (self.name_of(it).as_str().to_lowercase(), it));
        let mut pending = Vec::from_iter(names.clone().map(|(name, _)| (name, false)));
        let (by_name, mut seen, mut order) =
            (HashMap::from_iter(names), HashSet::default(), Vec::new());
        while let Some((name, is_done)) = pending.pop() {
            if is_done {
                order.extend(by_name.get(&name));
            } else if seen.insert(name.clone()) {
                let imports = imports(&name);
                pending.push((name, true));
                pending.extend(imports.into_iter().map(|name| (name, false)));
            }
        }
        order
    }

    /// Reloads each package whose file has changed, and returns them by name with their results.
    ///
    /// One that has unsaved changes is left alone, with an error. Files that have not changed cost
    /// one `stat` each, so an editor may call this every second.
    pub fn reload_changed_packages(&mut self) -> Vec<(ObjectPtr<Package>, Result<Report>)> {
        let locks = Mounts::of(self).lock_for_reading();
        let entries = self.extension_mut::<PackageFiles>().packages.iter_mut();
        let changed = entries.filter_map(|(&id, entry)| {
            entry.origin.stamp.has_changed(&entry.origin.path).then_some(id)
        });
        let mut changed: Vec<ObjectPtr<Package>> = changed.map(ObjectPtr::from_id).collect();
        drop(locks);
        changed.retain(|&package| self.is_valid(package));
        self.sort_packages(&mut changed);
        if changed.is_empty() {
            return Vec::new();
        }
        let names = changed.iter().map(|&package| self.name_of(package).to_string()).collect();
        let files = self.read_ahead(names, &LoadOptions::new()).unwrap_or_default();
        // Asked first, since the reload of a base can change what a borrowed descendant would save.
        let unsaved = changed.iter().copied();
        let unsaved = HashSet::from_iter(unsaved.filter(|&it| self.has_unsaved_changes(it)));
        let reload = |heap: &mut Self, package| {
            if unsaved.contains(&package) {
                let message = "its file has changed, but it has unsaved changes too; choose with \
                               `reload_package` or `SaveOptions::overwrite`";
                return Err(
                    Error::new(ErrorKind::DataLoss, message).in_object(heap.path_of(package))
                );
            }
            heap.reload_from(package, &files)
        };
        let results: Vec<_> = self.defer_collection(|heap| {
            let mut results = HashMap::default();
            for package in heap.imports_first(&changed, &files) {
                results.insert(package, reload(heap, package));
            }
            changed.into_iter().filter_map(|it| Some((it, results.remove(&it)?))).collect()
        });
        self.run_deferred_collection(|roots| {
            results.iter().for_each(|(package, _)| roots.add(*package))
        });
        results
    }
}

impl<T: UClass> SoftObjectPtr<T> {
    /// The target, whose package is loaded if it must be. The result does not keep it alive.
    ///
    /// # Errors
    ///
    /// If this is null, or as for [`Heap::load_object`].
    pub fn load(self, heap: &mut Heap) -> Result<ObjectPtr<T>> {
        heap.load_object(self.path().as_str())
    }
}

impl<T: UClass> SoftClassPtr<T> {
    /// The class, which is loaded from its mount if it is a Blueprint that is not known yet.
    ///
    /// # Errors
    ///
    /// If this is null, or there is no such class, or it does not derive from `T`.
    pub fn load(self, heap: &mut Heap) -> Result<SubclassOf<T>> {
        if self.is_null() {
            let message = "the class reference is null; give it a path first";
            return Err(Error::new(ErrorKind::InvalidHandle, message));
        }
        let path =
            heap.redirects_for(&LoadOptions::new()).type_path(self.path().as_str()).into_owned();
        let class = heap.find_or_load_type(&path, || registry().find_class(&path))?;
        SubclassOf::new(class?)
    }
}
