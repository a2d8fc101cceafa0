//! What the heap knows about the files that it has read and written.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::contents::Contents;
use super::file::Stamp;
use super::lock::real_path;
use crate::heap::{Extension, Heap, Package};
use crate::reflect::{ObjectId, ObjectPtr};
use crate::serial::{Format, Report};
use crate::{Error, ErrorKind, Name, Result};

/// The file that a package was last read from or written to.
#[derive(Clone)]
pub(super) struct Origin {
    /// The name that the package had then.
    pub(super) name: Name,
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp,
    pub(super) format: Format,
}

pub(super) struct Entry {
    pub(super) origin: Origin,
    pub(super) report: Report,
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

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) loaded_names: LoadedNames,
    pub(super) packages: HashMap<ObjectId, Entry>,
    /// Files whose packages have been saved under other names, or deleted and collected, each with
    /// that package. The next save of all packages removes them.
    pub(super) outdated: HashMap<PathBuf, (ObjectId, Origin)>,
    /// The first loss of each file that was loaded with any. It is kept by file, since it must
    /// outlive the objects, and is locked, since saving borrows the heap shared.
    losses: Mutex<HashMap<PathBuf, String>>,
}

impl Ledger {
    fn losses(&self) -> MutexGuard<'_, HashMap<PathBuf, String>> {
        self.losses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets a package that has been collected.
    pub(super) fn forget(&mut self, package: ObjectId, was_deleted: bool) {
        let Some(Entry { origin, .. }) = self.packages.remove(&package) else { return };
        self.loaded_names.lock().remove(&origin.name);
        if was_deleted {
            self.outdated.insert(origin.path.clone(), (package, origin));
        }
    }
}

impl Extension for Ledger {
    const NAME: &'static str = "package files";
}

impl Heap {
    /// Records that `package` now equals its file.
    pub(super) fn record_clean(&mut self, package: ObjectId, entry: Entry, contents: Contents) {
        self.track_clean(package, contents);
        let (name, path) = (entry.origin.name, entry.origin.path.clone());
        let ledger = self.extension_mut::<Ledger>();
        let old = ledger.packages.insert(package, entry).map(|old| old.origin);
        if let Some(old) = old.filter(|old| old.name != name) {
            ledger.loaded_names.lock().remove(&old.name);
            ledger.outdated.insert(old.path.clone(), (package, old));
        }
        ledger.loaded_names.lock().insert(name);
        ledger.outdated.remove(&path);
    }

    pub(super) fn ledger_entry(&self, package: ObjectId) -> Option<&Entry> {
        self.extension::<Ledger>()?.packages.get(&package).filter(|_| self.is_valid(package))
    }

    /// Records the report of a load from `path`.
    pub(super) fn record_losses(&mut self, path: &Path, report: &Report) {
        self.forget_losses(path);
        if let Some(first) = report.losses().next() {
            self.extension_mut::<Ledger>().losses().insert(real_path(path), first.to_string());
        }
    }

    /// The losses, if there are any. Usually there are none, and no path needs to be resolved.
    fn losses(&self) -> Option<MutexGuard<'_, HashMap<PathBuf, String>>> {
        self.extension::<Ledger>().map(Ledger::losses).filter(|losses| !losses.is_empty())
    }

    /// Records that the file has been replaced.
    pub(super) fn forget_losses(&self, path: &Path) {
        self.losses().map(|mut losses| losses.remove(&real_path(path)));
    }

    pub(super) fn check_no_losses(&self, path: &Path) -> Result<()> {
        let first = self.losses().and_then(|losses| losses.get(&real_path(path)).cloned());
        let Some(first) = first.filter(|_| path.exists()) else { return Ok(()) };
        let message = format!(
            "this file loaded with losses, which saving would make final ({first}); \
             fix the cause and reload, or insist with `SaveOptions::overwrite`"
        );
        Err(Error::new(ErrorKind::DataLoss, message).in_file(path))
    }

    pub(super) fn sort_packages(&self, packages: &mut [ObjectPtr<Package>]) {
        packages.sort_by_key(|&package| self.name_of(package));
    }

    /// What the last load of `package` had to skip or convert, also if it was loaded as an import.
    /// It is `None` for a package that has no file, and is empty after a save.
    #[must_use]
    pub fn load_report(&self, package: ObjectPtr<Package>) -> Option<&Report> {
        self.ledger_entry(package.id()).map(|entry| &entry.report)
    }
}
