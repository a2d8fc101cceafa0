//! Saving packages to their mounts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::PACKAGE_EXTENSION;
use super::contents::Contents;
use super::file::Stamp;
use super::folders::fold;
use super::mount::Mounts;
use super::package_files::{Origin, PackageFiles};
use super::transaction::{Change, FileKind, Transaction};
use crate::heap::{Heap, ObjectFlags, Package};
use crate::reflect::{Object, ObjectId, ObjectPtr};
use crate::serial::table::Omitted;
use crate::serial::{Format, Report, SaveOptions};
use crate::world::Level;
use crate::{Error, ErrorKind, Name, Result};

/// The packages of one save.
#[derive(Default)]
struct Plan {
    packages: BTreeMap<Name, (ObjectId, Contents)>,
    /// Imports that have still to be found a place in their own packages' files.
    pending: Vec<ObjectId>,
    /// The `assets` of each package before the plan changed them.
    old_assets: HashMap<ObjectId, Vec<ObjectPtr<Object>>>,
}

impl Plan {
    fn include(&mut self, heap: &mut Heap, package: ObjectId) -> Result<()> {
        let name = heap.name_of(package);
        if self.packages.contains_key(&name) {
            return Ok(());
        }
        heap.check_is_savable(package)?;
        Mounts::of(heap).folder(name.as_str())?;
        let contents = Contents::of(heap, package);
        // The file must go on holding what other files import from it.
        let mut imported = heap.imported_members(package);
        imported.retain(|id| !contents.members.contains_key(id));
        imported.sort_by_key(|&id| heap.name_of(id));
        self.pending.extend(contents.imports.iter().copied().chain(imported).rev());
        // The overrides of an inherited child need the base that adds that child to have it on disk.
        let is_inherited = |id: &ObjectId| heap.is_inherited_child(*id);
        let mut origins =
            Vec::from_iter(contents.members.keys().chain(&contents.imports).filter_map(|&id| {
                let templates = std::iter::successors(Some(id), |it| {
                    Some(*it).filter(is_inherited).and_then(|it| heap.saved_template(it, package))
                });
                let origin = templates.skip(1).last().filter(|&it| !heap.is_on_disk(it))?;
                let is_written =
                    heap.package_id(id) != package || !heap.overrides_of(id).is_empty();
                is_written.then_some(origin)
            }));
        origins.sort_unstable();
        self.pending.extend(origins);
        self.packages.insert(name, (package, contents));

        // A program may have listed what `duplicate` had listed already.
        let mut seen = foldhash::HashSet::default();
        let mut assets = heap[ObjectPtr::<Package>::from_id(package)].assets.clone();
        let count = assets.len();
        assets.retain(|asset| asset.is_null() || seen.insert(asset.id()));
        if assets.len() < count {
            *self.assets_mut(heap, package) = assets;
        }
        Ok(())
    }

    fn assets_mut<'h>(
        &mut self,
        heap: &'h mut Heap,
        package: ObjectId,
    ) -> &'h mut Vec<ObjectPtr<Object>> {
        let assets = &mut heap[ObjectPtr::<Package>::from_id(package)].assets;
        self.old_assets.entry(package).or_insert_with(|| assets.clone());
        assets
    }

    /// Adds packages, and lists objects in them, until every import would load.
    fn complete(&mut self, heap: &mut Heap, options: &SaveOptions) -> Result<()> {
        while let Some(import) = self.pending.pop() {
            if heap.unloaded_path(import).is_some() {
                continue;
            }
            let package = heap.package_id(import);
            let name = heap.name_of(package);
            if self.packages.get(&name).is_none_or(|it| it.0 != package) {
                let is_savable = heap.is_valid(package) && Mounts::of(heap).covers(name.as_str());
                if heap.is_on_disk(import) || options.overwrite && !is_savable {
                    continue;
                }
                if !is_savable {
                    let message = format!(
                        "this object is imported, but `{name}` is garbage or under no mount, so the \
                         reference would load as null; mount it, clear the reference, or insist \
                         with `SaveOptions::overwrite`"
                    );
                    let error = Error::new(ErrorKind::DataLoss, message);
                    return Err(error.in_object(heap.path_of(import)));
                }
                self.include(heap, package)?;
            }
            let (_, contents) = self.packages.get_mut(&name).expect("it has been included");
            if !contents.members.contains_key(&import) {
                let known = contents.imports.len();
                contents.add(heap, package, import);
                self.pending.extend(&contents.imports[known..]);
                self.assets_mut(heap, package).push(import.into());
            }
        }
        Ok(())
    }
}

/// A file that a save writes or removes.
struct Target {
    name: Name,
    path: PathBuf,
    /// What it was like when this heap last read or wrote it.
    known: Option<Stamp>,
    overwrites: bool,
    /// The caller has named this package, so it is written even if its file has been removed.
    is_asked_for: bool,
    /// `None` for a removal.
    written: Option<(ObjectId, Format, Vec<u8>)>,
}

impl Target {
    /// Takes the path of the package's present file, if that has these very bytes.
    fn find_equal_file(&mut self, heap: &Heap) -> bool {
        let Some((id, _, bytes)) = &self.written else { return false };
        let origin = heap.loaded_file(*id).map(|it| &it.origin).filter(|it| {
            it.stamp.checksum() == Stamp::new(bytes, None).checksum()
                && heap.package_file(self.name.as_str()).is_ok_and(|path| path == it.path)
                && std::fs::read(&it.path).is_ok_and(|old| old == *bytes)
        });
        origin.inspect(|it| self.path.clone_from(&it.path)).is_some()
    }

    fn check(&self, heap: &Heap, options: &SaveOptions) -> Result<()> {
        let conflict = match self.known {
            _ if self.overwrites || options.names_file(&self.path) => return Ok(()),
            Some(_) if !(self.is_asked_for || self.path.exists()) => Some(
                "something else has moved or removed this file since it was loaded; unload the \
                 package with `mark_as_garbage`, write it again with `save_package`",
            ),
            Some(mut stamp) => stamp.has_changed(&self.path).then_some(
                "something else has changed this file since it was loaded; reload the package",
            ),
            None => self.path.is_file().then_some(
                "this file exists, and the package was not loaded from it; use `load_package` in \
                 place of `new_package`",
            ),
        };
        let Some(conflict) = conflict else { return heap.check_no_losses(&self.path, None) };
        let message = format!("{conflict}, or insist with `SaveOptions::overwrite`");
        Err(Error::new(ErrorKind::DataLoss, message).in_file(&self.path))
    }
}

/// Gives each target the path of its file. Folders that do not exist yet get the case
/// of their first mention.
fn find_files(mounts: &Mounts, targets: &mut [Target]) -> Result<()> {
    let mut new_paths = HashMap::<String, PathBuf>::default();
    for target in targets {
        let path = mounts.file(target.name.as_str(), PACKAGE_EXTENSION)?;
        let existing = path.ancestors().find(|it| it.exists()).unwrap_or(&path);
        let new_parts = path.iter().skip(existing.iter().count());
        target.path = new_parts.fold(existing.to_owned(), |folder, part| {
            let path = folder.join(part);
            new_paths.entry(fold(&path.to_string_lossy())).or_insert(path).clone()
        });
    }
    Ok(())
}

impl Heap {
    /// Writes a package to its mount, in the format that it had, or else in binary. A delta stays one.
    ///
    /// An object that has a template in a mounted package, or a class that was made at run time, is
    /// written as that link and its overrides. Any other is written in full.
    ///
    /// The file holds the package's `assets` and all that they reach, except that objects in other
    /// packages go by path. If such an object is not in its own package's file under that path, that
    /// package is saved too, all or none, and lists the object if nothing else there reaches it.
    ///
    /// # Errors
    ///
    /// As for [`save_package_with`](Self::save_package_with).
    pub fn save_package(&mut self, package: ObjectPtr<Package>) -> Result<()> {
        self.save_package_with(package, &self.options_of_file(package.id()).unwrap_or_default())
    }

    /// The options that give the package the kind of file that it had.
    pub(super) fn options_of_file(&self, package: ObjectId) -> Option<SaveOptions> {
        let Origin { format, is_delta, .. } = self.loaded_file(package)?.origin;
        Some(if is_delta { SaveOptions::new(format).delta() } else { format.into() })
    }

    /// Whether a save would write what the file had.
    pub(super) fn saves_as_it_was(&self, package: ObjectPtr<Package>) -> bool {
        let saved =
            self.options_of_file(package.id()).and_then(|it| self.save_with(package, &it).ok());
        let file = self.loaded_file(package.id()).map(|it| it.origin.stamp.checksum());
        saved.is_some_and(|bytes| Some(Stamp::new(&bytes, None).checksum()) == file)
    }

    /// The format of the file that a package was last loaded from or saved to.
    #[must_use]
    pub fn package_format(&self, package: ObjectPtr<Package>) -> Option<Format> {
        self.loaded_file(package.id()).map(|entry| entry.origin.format)
    }

    /// [`save_package`](Self::save_package), with options. Packages that are saved along with it take
    /// only the limits from them, and the format if they have none yet.
    ///
    /// # Errors
    ///
    /// If the package is under no mount, or saving or writing fails. Unless the options say to
    /// [`overwrite`](SaveOptions::overwrite), also if there is a file that the package was not
    /// loaded from, that has data which would be lost, or that has changed since; or if it imports from a
    /// package that cannot be saved. No file has changed then.
    pub fn save_package_with(
        &mut self,
        package: ObjectPtr<Package>,
        options: &SaveOptions,
    ) -> Result<()> {
        self.save_packages(Some(package.id()), options)
    }

    /// Writes every [dirty](Self::is_dirty) package, and removes the files of those that have been
    /// renamed or [deleted](Self::delete_package). All of that happens or none, even if the process is killed.
    ///
    /// Each package keeps its format, and a new one is binary. New packages under `/Temp` are left
    /// out, unless that is mounted.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// # let content = tempfile::tempdir()?;
    /// let mut heap = Heap::new();
    /// heap.mount("/Game", &content)?;
    /// let package = heap.new_package("/Game/Axe")?;
    /// let axe = heap.add_asset(package, "Axe", DataAsset::default())?;
    /// heap.save_dirty_packages()?;
    ///
    /// heap.rename_asset(axe, "Maul")?;
    /// heap.save_dirty_packages()?;
    /// assert_eq!(heap.list_packages("/Game")?, ["/Game/Maul"]);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`save_package_with`](Self::save_package_with), for any of the files; and if
    /// something else has removed the file of one of the packages.
    pub fn save_dirty_packages(&mut self) -> Result<()> {
        self.save_dirty_packages_with(&SaveOptions::default())
    }

    /// [`save_dirty_packages`](Self::save_dirty_packages), with options for every package. Their
    /// format is for those that have no file yet.
    ///
    /// # Errors
    ///
    /// As for `save_dirty_packages`.
    pub fn save_dirty_packages_with(&mut self, options: &SaveOptions) -> Result<()> {
        self.save_packages(None, options)
    }

    pub(super) fn check_is_savable(&self, package: ObjectId) -> Result<()> {
        self.resolve(package).ok_or_else(|| self.invalid_handle(package))?;
        if !self.flags(package).contains(ObjectFlags::UNLISTED) {
            return Ok(());
        }
        let message =
            "a built-in package is never saved; move the objects to one from `new_package`";
        Err(Error::new(ErrorKind::NotAllowed, message).in_object(self.path_of(package)))
    }

    /// Whether the package is meant to stay in memory. Any other that is under no mount is likelier
    /// to have a mistake in its name, and to skip it would lose it.
    fn is_temporary(&self, package: ObjectId) -> bool {
        let name = self.name_of(package).as_str();
        name.split('/').nth(1).is_some_and(|root| root.eq_ignore_ascii_case("Temp"))
            && !Mounts::of(self).covers(name)
            && self.loaded_file(package).is_none()
    }

    /// Checks that a file outside the packages would find these objects after a restart. A package
    /// that is under no mount is left to the program, which may build it at each start.
    pub(super) fn check_imports_are_saved(&self, imports: &[ObjectId]) -> Result<()> {
        let mounts = Mounts::of(self);
        let is_unsaved = |&import: &ObjectId| {
            let package = self.package_id(import);
            !(self.flags(package).contains(ObjectFlags::UNLISTED) || self.is_on_disk(import))
                && mounts.covers(self.name_of(package).as_str())
        };
        let Some(import) = imports.iter().copied().find(is_unsaved) else { return Ok(()) };
        let message = "this object is referred to, but its package's file does not hold it, so the \
                       reference would load as null; save that package first, make the reference \
                       weak, or insist with `SaveOptions::overwrite`";
        Err(Error::new(ErrorKind::DataLoss, message).in_object(self.path_of(import)))
    }

    /// Saves `only` one package and what it needs, or else all that has changed.
    fn save_packages(&mut self, only: Option<ObjectId>, options: &SaveOptions) -> Result<()> {
        if options.format == Format::Text {
            let message = "object text is for the clipboard; save a package as `Binary` or `Json`";
            return Err(Error::new(ErrorKind::NotAllowed, message));
        }
        let dirty = || {
            let all = self.dirty_packages().into_iter().map(ObjectPtr::id);
            all.filter(|&it| !self.is_temporary(it)).collect()
        };
        let (first, mut plan) = (only.map_or_else(dirty, |id| vec![id]), Plan::default());
        only.map(|id| self.check_is_savable(id)).transpose()?;
        let result = first
            .into_iter()
            .try_for_each(|package| plan.include(self, package))
            .and_then(|()| plan.complete(self, options))
            .and_then(|()| self.write_packages(&mut plan, only, options));
        if result.is_err() {
            for (package, assets) in plan.old_assets {
                self[ObjectPtr::<Package>::from_id(package)].assets = assets;
            }
        }
        result
    }

    /// The old names of the packages that have been renamed or deleted, sorted. The next
    /// [`save_dirty_packages`](Self::save_dirty_packages) removes their files.
    #[must_use]
    pub fn removed_packages(&self) -> Vec<Name> {
        let mut names = Vec::from_iter(self.outdated_files().into_values().map(|it| it.1.name));
        names.retain(|name| self.find::<Package>(name.as_str()).is_none());
        names.sort();
        names
    }

    /// The files that their packages have left, by renaming or deletion, each with that package.
    fn outdated_files(&self) -> BTreeMap<PathBuf, (ObjectId, Origin)> {
        let Some(known) = self.extension::<PackageFiles>() else { return BTreeMap::new() };
        let has_left = |id, origin: &Origin| match self.is_valid(id) {
            true => self.name_of(id) != origin.name,
            false => self.is_deleted(id),
        };
        let current = known.packages.iter().map(|(&id, entry)| (id, &entry.origin));
        let (left, held): (Vec<_>, Vec<_>) =
            current.partition(|&(id, origin)| has_left(id, origin));
        let earlier = known.outdated.values().map(|(id, origin)| (*id, origin));
        let all =
            earlier.chain(left).map(|(id, origin)| (origin.path.clone(), (id, origin.clone())));
        let mut files: BTreeMap<_, _> = all.collect();
        // The file has been loaded again since, as another package.
        for (_, origin) in held.into_iter().filter(|&(id, _)| self.is_valid(id)) {
            files.remove(&origin.path);
        }
        let is_mounted = |name: Name, path: &Path| {
            Mounts::of(self).folder(name.as_str()).is_ok_and(|folder| path.starts_with(folder))
        };
        files.retain(|path, (_, origin)| is_mounted(origin.name, path));
        files
    }

    fn keep_order_of_actors(&mut self, contents: &Contents) {
        for &member in contents.members.keys() {
            let Some(level) = self.cast::<Level>(member) else { continue };
            let actors = self[level].actors().iter().map(|actor| actor.id());
            self.keep_list_order(&Vec::from_iter(
                actors.filter(|it| contents.members.contains_key(it)),
            ));
        }
    }

    fn write_packages(
        &mut self,
        plan: &mut Plan,
        only: Option<ObjectId>,
        options: &SaveOptions,
    ) -> Result<()> {
        let (mounts, mut targets, mut deltas) =
            (Mounts::of(self), Vec::new(), foldhash::HashSet::default());
        for (&name, &(id, ref contents)) in &plan.packages {
            let own = self.options_of_file(id).filter(|_| only != Some(id));
            let format = own.as_ref().map_or(options.format, |own| own.format);
            let mut options = match only.is_none_or(|only| only == id) {
                true => SaveOptions { format, ..options.clone() },
                false => SaveOptions::new(format).limits(options.limits),
            };
            options.omitted |= own.map(|own| own.omitted).unwrap_or_default();
            deltas.extend(options.omitted.contains(Omitted::DELTA).then_some(id));
            if format == Format::Json {
                self.keep_order_of_actors(contents);
            }
            let saved = self.save_object(id, &options).map_err(|error| {
                self.package_file(name.as_str()).into_iter().fold(error, Error::in_file)
            })?;
            if let Some(path) = self.loaded_file(id).map(|file| &file.origin.path)
                && !(options.overwrite || options.names_file(path))
            {
                saved.check_is_whole(path)?;
            }
            let (written, overwrites) = (Some((id, format, saved.bytes)), options.overwrite);
            targets.push(Target {
                name,
                path: PathBuf::new(),
                known: None,
                overwrites,
                is_asked_for: only == Some(id),
                written,
            });
        }
        // A package that was only borrowed must not stop the others, as it would if it is read-only.
        let mut unchanged = Vec::new();
        if only.is_none() {
            unchanged.extend(targets.extract_if(.., |target| target.find_equal_file(self)));
        }
        let mut outdated = if only.is_none() { self.outdated_files() } else { BTreeMap::new() };
        let departed = Vec::from_iter(outdated.iter().map(|(path, it)| (path.clone(), it.0)));
        let names = targets.iter().map(|it| it.name).chain(outdated.values().map(|it| it.1.name));
        let folders = names.map(|name| mounts.folder(name.as_str())).collect::<Result<_>>()?;

        let transaction = Transaction::begin(FileKind::Packages, folders)?;
        find_files(&mounts, &mut targets)?;
        let mut names = HashMap::default();
        for target in &mut targets {
            let Some((id, ..)) = target.written else { continue };
            if let Some(other) = names.insert(target.path.clone(), target.name) {
                let message =
                    format!("`{other}` and `{}` share this file; rename one", target.name);
                return Err(Error::new(ErrorKind::NameTaken, message).in_file(&target.path));
            }
            let own = self.loaded_file(id).map(|it| &it.origin).filter(|it| it.path == target.path);
            let earlier =
                self.extension::<PackageFiles>().and_then(|it| it.outdated.get(&target.path));
            let earlier = earlier.filter(|it| it.0 == id).map(|it| &it.1);
            let vacated = outdated.remove(&target.path).map(|it| it.1.stamp);
            target.known = own.or(earlier).map(|it| it.stamp).or(vacated);
        }
        for (_, Origin { name, path, stamp, .. }) in outdated.into_values() {
            if path.exists() {
                // No link may have come to lead out of the mount.
                mounts.file(name.as_str(), PACKAGE_EXTENSION)?;
                let overwrites = options.overwrite;
                targets.push(Target {
                    name,
                    path,
                    known: Some(stamp),
                    overwrites,
                    is_asked_for: false,
                    written: None,
                });
            }
        }
        let mut changes = Vec::new();
        for Target { name, path, written, .. } in &targets {
            let bytes = written.as_ref().map(|it| &*it.2);
            changes.push(Change { root: mounts.folder(name.as_str())?, path, bytes });
        }
        let files = Vec::from_iter(changes.iter().map(|it| (it.root, it.path)));
        let commit =
            || transaction.commit(&changes, &|number| targets[number].check(self, options));
        mounts.folders().update(&files, commit)?;
        drop(transaction);

        for (path, package) in departed {
            let files = self.extension_mut::<PackageFiles>();
            files.outdated.remove(&path);
            if files.packages.get(&package).is_some_and(|it| it.origin.path == path) {
                // Undo may bring back one that was deleted.
                self.track_new(package);
            }
        }
        for Target { name, path, written, .. } in targets.into_iter().chain(unchanged) {
            self.forget_losses(&path);
            if let Some(((id, format, bytes), (_, contents))) =
                written.zip(plan.packages.remove(&name))
            {
                let origin = Origin {
                    name,
                    path,
                    stamp: Stamp::new(&bytes, None),
                    format,
                    is_delta: deltas.contains(&id),
                };
                self.record_clean(id, origin, Report::default(), contents);
            }
        }
        Ok(())
    }
}
