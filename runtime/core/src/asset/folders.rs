//! Finding a file whatever its case and however its accents are encoded, on every file system.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::file::list_folder;

/// A name without its case and the encoding of its accents.
pub(super) fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

struct FolderListing {
    modified: SystemTime,
    /// By folded name.
    entries: HashMap<String, PathBuf>,
}

/// The listings of folders, each good for as long as its folder's time stays the same.
#[derive(Default)]
pub(super) struct Folders(Mutex<HashMap<PathBuf, FolderListing>>);

fn modified(folder: &Path) -> Option<SystemTime> {
    fs::metadata(folder).and_then(|it| it.modified()).ok()
}

fn key_of(path: &Path) -> Option<String> {
    path.file_name()?.to_str().map(fold)
}

fn list(folder: &Path) -> HashMap<String, PathBuf> {
    // In reverse, so that the first wins of several that fold alike.
    let paths = list_folder(folder).unwrap_or_default().into_iter().rev();
    paths.filter_map(|it| Some((key_of(&it)?, it))).collect()
}

/// Whether the file system's clock has moved on, so that another change would give another time.
fn is_settled(time: SystemTime) -> bool {
    let is_coarse =
        time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
    let tick = Duration::from_millis(if is_coarse { 2000 } else { 20 });
    time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > tick
}

impl Folders {
    fn listings(&self) -> MutexGuard<'_, HashMap<PathBuf, FolderListing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The entry of `folder` that is called `name`, or else where it would be.
    pub(super) fn entry(&self, folder: &Path, name: &str) -> PathBuf {
        let exact = folder.join(name);
        if exact.exists() {
            return exact;
        }
        let Some(modified) = modified(folder) else { return exact };
        let mut listings = self.listings();
        if let Some(listing) = listings.get(folder).filter(|it| it.modified == modified) {
            return listing.entries.get(&fold(name)).cloned().unwrap_or(exact);
        }
        let is_lasting = is_settled(modified);
        let entries = list(folder);
        let found = entries.get(&fold(name)).cloned();
        if is_lasting {
            listings.insert(folder.to_owned(), FolderListing { modified, entries });
        }
        found.unwrap_or(exact)
    }

    /// Runs `write`, which makes or removes `files` in their mounted folders, and brings the listings
    /// up to date. To list a folder again after each save would take quadratic time.
    pub(super) fn update<R>(&self, files: &[(&Path, &Path)], write: impl FnOnce() -> R) -> R {
        let mut changed = HashMap::<&Path, Vec<&Path>>::default();
        for &(mount, file) in files {
            for path in file.ancestors().take_while(|&it| it != mount) {
                changed.entry(path.parent().unwrap_or(mount)).or_default().push(path);
            }
        }
        let is_current = |folder: &Path| {
            self.listings().get(folder).is_some_and(|it| Some(it.modified) == modified(folder))
        };
        let before =
            Vec::from_iter(changed.into_iter().map(|it| (is_current(it.0), modified(it.0), it)));
        let result = write();
        for (was_current, time, (folder, paths)) in before {
            if modified(folder) == time && paths.iter().all(|it| it.is_dir()) {
                continue;
            }
            // A time that is finer than the file system's clock, so that any later change shows.
            drop(File::open(folder).and_then(|it| it.set_modified(SystemTime::now())));
            let Some(modified) = modified(folder) else { continue };
            let mut listings = self.listings();
            let old = listings.remove(folder).filter(|_| was_current);
            let mut entries = old.map_or_else(|| list(folder), |it| it.entries);
            for (key, path) in paths.into_iter().filter_map(|it| Some((key_of(it)?, it))) {
                if path.exists() {
                    entries.insert(key, path.to_owned());
                } else if entries.get(&key).is_some_and(|it| it == path) {
                    entries.remove(&key);
                }
            }
            listings.insert(folder.to_owned(), FolderListing { modified, entries });
        }
        result
    }
}
