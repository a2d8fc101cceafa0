//! Reading files within limits, and writing them whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use super::lock::{FolderLock, real_path, unless_unsupported};
use crate::heap::Heap;
use crate::reflect::{ObjectId, UClass};
use crate::serial::{Limits, LoadOptions, Loaded, SaveOptions};
use crate::{Error, ErrorKind, Result};

/// The error of an operation on a file, in the user's terms.
pub(crate) fn file_error(error: io::Error, doing: &str, path: &Path) -> Error {
    let (kind, cure) = match error.kind() {
        io::ErrorKind::NotFound => (ErrorKind::NotFound, "; check the path"),
        io::ErrorKind::PermissionDenied => (ErrorKind::Io, "; check its permissions"),
        io::ErrorKind::StorageFull => (ErrorKind::Io, "; free some space"),
        _ => (ErrorKind::Io, ""),
    };
    Error::new(kind, format!("cannot {doing}: {error}{cure}")).in_file(path).caused_by(error)
}

/// What is in `folder`, in an order that does not depend on the file system.
pub(super) fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let (failed, mut paths) = (|error| file_error(error, "list the folder", folder), Vec::new());
    for entry in folder.read_dir().map_err(failed)? {
        paths.push(entry.map_err(failed)?.path());
    }
    paths.sort_unstable();
    Ok(paths)
}

/// What a file was like when it was last read or written.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    len: u64,
    /// `None` if it was so recent that another write might have left it the same.
    modified: Option<SystemTime>,
    checksum: u32,
}

impl Stamp {
    /// The coarsest clock of a common file system.
    const TICK: Duration = Duration::from_secs(2);

    pub(super) fn new(bytes: &[u8], modified: Option<SystemTime>) -> Self {
        let modified = modified.filter(|time| time.elapsed().is_ok_and(|age| age > Self::TICK));
        // A binary file ends in its own CRC, which cancels any change in a CRC that also ends there.
        let (body, end) = bytes.split_at(bytes.len().saturating_sub(4));
        let mut hasher = crc32fast::Hasher::new();
        [end, body].into_iter().for_each(|part| hasher.update(part));
        let checksum = hasher.finalize();
        Self { len: bytes.len() as u64, modified, checksum }
    }

    /// The length and the checksum in one number.
    pub(super) fn checksum(self) -> u64 {
        self.len << 32 | u64::from(self.checksum)
    }

    /// Whether the file now holds other bytes. One that is gone or unreadable has not changed.
    pub(super) fn has_changed(&mut self, path: &Path) -> bool {
        let Ok(now) = fs::metadata(path) else { return false };
        if now.len() != self.len {
            return true;
        }
        if self.modified.is_some() && self.modified == now.modified().ok() {
            return false;
        }
        let Ok(bytes) = fs::read(path) else { return false };
        let current = Self::new(&bytes, now.modified().ok());
        if current.checksum != self.checksum {
            return true;
        }
        *self = current;
        false
    }
}

/// Hears how a read is going, and may stop it.
pub(super) trait Observer {
    fn expect(&self, _bytes: u64) {}

    fn advance(&self, _bytes: u64) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}

/// Reads a file.
///
/// # Errors
///
/// With the file's path, if it cannot be read or is larger than `limits` allow.
pub fn read(path: &Path, limits: Limits) -> Result<Vec<u8>> {
    read_observed(path, limits, &()).map(|(bytes, _)| bytes)
}

pub(super) fn read_observed(
    path: &Path,
    limits: Limits,
    observer: &dyn Observer,
) -> Result<(Vec<u8>, Stamp)> {
    const CHUNK: u64 = 1 << 20;
    let failed = |error| file_error(error, "read the file", path);
    let check = |len: u64| {
        limits.check_size(len.try_into().unwrap_or(usize::MAX)).map_err(|error| error.in_file(path))
    };
    let file = File::open(path).map_err(failed)?;
    let about = file.metadata().map_err(failed)?;
    check(about.len())?;
    observer.expect(about.len());
    let mut bytes = Vec::with_capacity(about.len() as usize);
    loop {
        let count = (&file).take(CHUNK).read_to_end(&mut bytes).map_err(failed)?;
        check(bytes.len() as u64)?;
        observer.advance(count as u64)?;
        if count == 0 {
            let stamp = Stamp::new(&bytes, about.modified().ok());
            return Ok((bytes, stamp));
        }
    }
}

/// Writes `bytes` to `path`, so that a crash or a full disk leaves the old file whole.
///
/// The bytes go to a temporary file in the same folder, which is synced and then renamed. Missing
/// folders are made. A file that is there keeps its permissions, and a link keeps its place. Other
/// writers to the folder wait their turn.
///
/// # Errors
///
/// If the operating system refuses, or the file is read-only.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let write = |path: &Path| {
        let _lock = FolderLock::exclusive(&make_folder(folder_of(&real_path(path)))?)?;
        replace(&real_path(path), bytes)
    };
    write(path.as_ref()).map_err(|error| write_error(error, path.as_ref()))
}

/// The one temporary file of a folder. Only the holder of the folder's lock uses it, so one that is
/// found there was left by a kill.
const TEMPORARY: &str = ".uobject-new";

/// Removes what kills have left in a folder whose lock the caller holds.
pub(super) fn remove_temporaries(folder: &Path) {
    drop(fs::remove_file(folder.join(TEMPORARY)));
    // Those of version 0.1 have random names. To look for them at each save would be quadratic.
    static SEARCHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SEARCHED.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        return;
    }
    for path in list_folder(folder).unwrap_or_default() {
        let random = path.file_name().and_then(|it| it.to_str()?.strip_prefix(".uobject-"));
        if random.is_some_and(|it| it.len() == 6 && it.bytes().all(|c| c.is_ascii_alphanumeric())) {
            drop(fs::remove_file(path));
        }
    }
}

/// Makes a folder, and gives its real path. Only one that exists is sure to have just one,
/// and to lock it under two would wait for ever.
pub(super) fn make_folder(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder).map(|()| real_path(folder))
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub(super) fn write_error(error: io::Error, path: &Path) -> Error {
    file_error(error, "write the file, so it is left as it was", path)
}

/// The permissions of the file, if there is one and it may be replaced or removed.
pub(super) fn check_writable(path: &Path) -> io::Result<Option<fs::Permissions>> {
    let old = fs::metadata(path).ok().map(|old| old.permissions());
    if old.as_ref().is_some_and(fs::Permissions::readonly) {
        // A rename would succeed, but version control marks files so to protect them.
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    Ok(old)
}

/// Makes the file `path`, and returns once its bytes are on the disk.
pub(super) fn create_synced(
    path: &Path,
    bytes: &[u8],
    permissions: Option<fs::Permissions>,
) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
    file.write_all(bytes)?;
    unless_unsupported(file.sync_all())
}

/// Makes the folder's entries durable. Not every system can, and they are in place regardless.
pub(super) fn sync_folder(folder: &Path) {
    drop(File::open(folder).and_then(|folder| folder.sync_all()));
}

/// The caller holds the lock of the folder.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (permissions, new) = (check_writable(path)?, folder_of(path).join(TEMPORARY));
    remove_temporaries(folder_of(path));
    create_synced(&new, bytes, permissions)
        .and_then(|()| fs::rename(&new, path))
        .inspect_err(|_| drop(fs::remove_file(&new)))?;
    sync_folder(folder_of(path));
    Ok(())
}

impl Heap {
    /// Saves an object to a file, by [`write_file`]. `options` may be just a [`Format`](crate::Format).
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Progress {
    ///     #[uproperty]
    ///     level: u32,
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let file = folder.path().join("slot1.sav");
    /// let mut heap = Heap::new();
    /// let progress = heap.add(Progress { level: 3 });
    /// heap.save_file(progress, &file, Format::Binary)?;
    /// let loaded = heap.load_file::<Progress>(&file)?;
    /// assert_eq!(heap[loaded.root].level, 3);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If saving or writing fails. Unless the options say to [`overwrite`](SaveOptions::overwrite),
    /// also if this heap has loaded data from this file that the save would not write back, or if a
    /// strong reference leads to an object of a mounted package that is not in that package's file.
    pub fn save_file(
        &self,
        object: impl Into<ObjectId>,
        path: impl AsRef<Path>,
        options: impl Into<SaveOptions>,
    ) -> Result<()> {
        self.save_to(object.into(), path.as_ref(), &options.into())
    }

    fn save_to(&self, object: ObjectId, path: &Path, options: &SaveOptions) -> Result<()> {
        let in_file = |error: Error| error.in_file(path);
        let saved = self.save_object(object, options).map_err(in_file)?;
        if !(options.overwrite || options.names_file(path)) {
            self.check_no_losses(path, Some((object, &saved)))?;
            self.check_imports_are_saved(&saved.imports).map_err(in_file)?;
        }
        write_file(path, &saved.bytes)?;
        self.record_save(path, object, &saved);
        Ok(())
    }

    /// Loads a fresh copy of the object in a file of any format.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or as for [`load`](Self::load).
    pub fn load_file<T: UClass>(&mut self, path: impl AsRef<Path>) -> Result<Loaded<T>> {
        self.load_file_with(path, &LoadOptions::new())
    }

    /// [`load_file`](Self::load_file), with options.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or as for [`load_with`](Self::load_with).
    pub fn load_file_with<T: UClass>(
        &mut self,
        path: impl AsRef<Path>,
        options: &LoadOptions,
    ) -> Result<Loaded<T>> {
        let path = path.as_ref();
        let bytes = read(path, options.limits)?;
        let loaded = self.load_with::<T>(&bytes, options).map_err(|error| error.in_file(path))?;
        self.record_losses(path, loaded.root.id(), &loaded.report);
        Ok(loaded)
    }
}
