//! What the heap knows about each package's file, and whether the package has changed since.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::file::Stamp;
use crate::compact::{NumberMap, SharedSort};
use crate::heap::{Extension, Heap, ObjectFlags, Package, Watch};
use crate::reflect::{ObjectId, ObjectPtr, trace};
use crate::serial::{Format, Report};
use crate::{Error, ErrorKind, Result};

/// The file that a package was last read from or written to.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp,
    pub(super) format: Format,
}

pub(super) struct Entry {
    pub(super) origin: Origin,
    /// The files that it had under earlier names, which it may go back to.
    former: Vec<Origin>,
    pub(super) report: Report,
    is_dirty: bool,
    /// The objects of other packages that the file refers to, each with the path that it gives.
    imports: Vec<(ObjectId, String)>,
}

impl Entry {
    /// What the file at `path` was like when this package last read or wrote it.
    pub(super) fn stamp_of(&mut self, path: &Path) -> Option<&mut Stamp> {
        let mut origins = std::iter::once(&mut self.origin).chain(&mut self.former);
        origins.find(|origin| origin.path == path).map(|origin| &mut origin.stamp)
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) packages: HashMap<ObjectId, Entry>,
    /// The packages whose files hold each object that is not inside them.
    embedded_in: HashMap<ObjectId, Vec<ObjectId>>,
    /// The first loss of each file that was loaded with any. It is kept by file, since it must
    /// outlive the package, and is locked, since saving borrows the heap shared.
    losses: Mutex<Vec<(PathBuf, String)>>,
}

impl Ledger {
    fn losses(&self) -> MutexGuard<'_, Vec<(PathBuf, String)>> {
        self.losses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Extension for Ledger {
    const NAME: &'static str = "package files";

    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|ledger: &mut Self, heap| {
            ledger.packages.retain(|&package, _| heap.exists(package));
            ledger.embedded_in.retain(|&object, _| heap.exists(object));
        });
    }
}

fn note_write(heap: &mut Heap, object: ObjectId) {
    let home = heap.package_of(object).map(ObjectId::from);
    let ledger = heap.extension_mut::<Ledger>();
    let mut packages = ledger.embedded_in.remove(&object).unwrap_or_default();
    packages.extend(home);
    for package in packages {
        ledger.packages.entry(package).and_modify(|entry| entry.is_dirty = true);
    }
}

fn file_key(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

impl Heap {
    /// Records that `package` now equals its file, and watches every object that the file holds.
    pub(super) fn record_clean(&mut self, package: ObjectId, origin: Origin, report: Report) {
        self.on_write(Watch::Package, note_write);
        // Whether each object is inside the package, as opposed to only embedded in its file.
        let (mut members, mut embedded) = (NumberMap::default(), Vec::new());
        members.insert(package.bits().into(), true);
        let (mut pending, mut found, mut seen) = (vec![package], Vec::new(), HashSet::default());
        let mut imports = Vec::new();
        while let Some(object) = pending.pop() {
            self.watch(object, Watch::Package);
            self.object(object)
                .into_iter()
                .for_each(|it| trace::for_each_reference(it, |id| found.push(id)));
            found.push(self.raw_outer(object));
            for target in found.drain(..) {
                if target == package || !self.is_valid(target) || !seen.insert(target) {
                    continue;
                }
                // The nearest Outer that is already placed spares a walk up a long chain.
                let known =
                    self.outers(target).find_map(|outer| members.get(outer.bits().into()).copied());
                let is_loose = || {
                    self.package_of(target) == Some(self.transient()) && !self.is_package(target)
                };
                if let Some(is_inside) = known.or_else(|| is_loose().then_some(false)) {
                    members.insert(target.bits().into(), is_inside);
                    embedded.extend((!is_inside).then_some(target));
                    pending.push(target);
                } else if target != self.transient {
                    imports.push((target, self.path_of(target)));
                }
            }
        }
        let ledger = self.extension_mut::<Ledger>();
        for object in embedded {
            let holders = ledger.embedded_in.entry(object).or_default();
            holders.retain(|&holder| holder != package);
            holders.push(package);
        }
        let mut former = Vec::new();
        if let Some(old) = ledger.packages.remove(&package) {
            former.extend(old.former.into_iter().chain([old.origin]));
            former.retain(|old| old.path != origin.path);
        }
        ledger.packages.insert(package, Entry { origin, former, report, is_dirty: false, imports });
    }

    pub(super) fn ledger_entry(&self, package: ObjectId) -> Option<&Entry> {
        self.extension::<Ledger>()?.packages.get(&package).filter(|_| self.is_valid(package))
    }

    /// Records the report of a package that was loaded from `path`.
    pub(super) fn record_losses(&mut self, path: &Path, report: &Report) {
        self.forget_losses(path);
        if let Some(first) = report.losses().next() {
            self.extension_mut::<Ledger>().losses().push((file_key(path), first.to_string()));
        }
    }

    /// Records that the file has been replaced.
    pub(super) fn forget_losses(&self, path: &Path) {
        if let Some(ledger) = self.extension::<Ledger>() {
            let key = file_key(path);
            ledger.losses().retain(|(file, _)| *file != key);
        }
    }

    pub(super) fn check_no_losses(&self, path: &Path) -> Result<()> {
        let Some(ledger) = self.extension::<Ledger>().filter(|_| path.exists()) else {
            return Ok(());
        };
        let (losses, key) = (ledger.losses(), file_key(path));
        let Some((_, first)) = losses.iter().find(|(file, _)| *file == key) else { return Ok(()) };
        let message = format!(
            "this file loaded with losses, which saving would make final ({first}); \
             mend the cause and reload, or insist with `SaveOptions::overwrite`"
        );
        Err(Error::new(ErrorKind::DataLoss, message).in_file(path))
    }

    /// Whether the package of `object` may differ from its file.
    ///
    /// It does if it has never been loaded or saved, or if any object that its file holds has been
    /// borrowed for writing, renamed or marked as garbage since, or one that it imports has another
    /// path now. The transient package never does.
    #[must_use]
    pub fn is_dirty(&self, object: impl Into<ObjectId>) -> bool {
        let package = self.package_of(object).map(ObjectId::from);
        let package =
            package.filter(|&package| !self.flags(package).contains(ObjectFlags::UNLISTED));
        let has_moved = |(id, path): &(_, String)| self.is_valid(*id) && self.path_of(*id) != *path;
        let differs = |entry: &Entry| entry.is_dirty || entry.imports.iter().any(has_moved);
        package.is_some_and(|package| self.ledger_entry(package).is_none_or(differs))
    }

    /// The packages that [are dirty](Self::is_dirty), sorted by name.
    #[must_use]
    pub fn dirty_packages(&self) -> Vec<ObjectPtr<Package>> {
        let mut dirty: Vec<_> =
            self.objects::<Package>().filter(|&package| self.is_dirty(package)).collect();
        self.sort_packages(&mut dirty);
        dirty
    }

    pub(super) fn sort_packages(&self, packages: &mut [ObjectPtr<Package>]) {
        packages.shared_sort_by_key(|&package| self.name_of(package));
    }

    /// What the last load of `package` had to skip or convert, also if it was loaded as an import.
    /// It is `None` for a package that has no file, and is empty after a save.
    #[must_use]
    pub fn load_report(&self, package: ObjectPtr<Package>) -> Option<&Report> {
        self.ledger_entry(package.id()).map(|entry| &entry.report)
    }
}
