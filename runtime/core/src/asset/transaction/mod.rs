//! Writing and removing several files of mounted folders, all or none.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::file::{
    Stamp, check_writable, create_synced, file_error, folder_of, make_folder, remove_temporaries,
    replace, sync_folder, write_error,
};
use super::journal::{Journal, MARKER_PREFIX, Record, STAGING, backup, recover, relative};
use super::lock::{FolderLock, real_path};
use crate::Result;
use crate::compact::SharedSort;

#[cfg(test)]
mod tests;

/// A point between two changes on disk, at which this crate's own tests kill or fail a save.
#[inline]
pub(super) fn step() -> io::Result<()> {
    #[cfg(test)]
    tests::step()?;
    Ok(())
}

/// New bytes for a file, or its removal.
pub(super) struct Change<'a> {
    /// The mounted folder.
    pub(super) mount: &'a Path,
    pub(super) path: &'a Path,
    pub(super) bytes: Option<&'a [u8]>,
}

/// The sole right to save into some mounted folders, and to load from them.
pub(super) struct Transaction {
    /// Real paths, sorted.
    roots: Vec<PathBuf>,
    _locks: Vec<FolderLock>,
}

impl Transaction {
    /// Waits for other saves and loads, and rolls back a save that was killed.
    pub(super) fn begin(mut mounts: Vec<&Path>) -> Result<Self> {
        mounts.shared_sort();
        mounts.dedup();
        let failed = |error, folder: &Path| file_error(error, "save into the folder", folder);
        let roots = mounts.into_iter().map(|it| make_folder(it).map_err(|error| failed(error, it)));
        let mut roots = roots.collect::<Result<Vec<_>>>()?;
        roots.shared_sort();
        roots.dedup();
        let lock =
            |root: &PathBuf| FolderLock::exclusive(root).map_err(|error| failed(error, root));
        let locks = roots.iter().map(lock).collect::<Result<_>>()?;
        recover(&roots).map(|()| Self { roots, _locks: locks })
    }

    /// Makes all the changes or none. `check` may refuse the change of the given number.
    pub(super) fn commit(
        &self,
        changes: &[Change<'_>],
        check: &dyn Fn(usize) -> Result<()>,
    ) -> Result<()> {
        if let [Change { path, bytes: Some(bytes), .. }] = changes {
            // One rename is all or none by itself.
            let real = real_path(path);
            let _lock = self.lock_folder_of(&real).map_err(|error| write_error(error, path))?;
            check(0)?;
            return replace(&real, bytes).map_err(|error| write_error(error, path));
        }
        (0..changes.len()).try_for_each(check)?;
        let result = if changes.is_empty() { Ok(()) } else { self.apply(changes, check) };
        // If this fails too, the journal stays, and the next load or save tries again.
        drop(recover(&self.roots));
        result
    }

    /// Keeps out writers that know nothing of the mount, such as `write_file`.
    fn lock_folder_of(&self, file: &Path) -> io::Result<Option<FolderLock>> {
        let folder = folder_of(file);
        if self.roots.iter().any(|root| root == folder) {
            return Ok(None);
        }
        fs::create_dir_all(folder)?;
        FolderLock::exclusive_out_of_order(folder).map(Some)
    }

    fn apply(&self, changes: &[Change<'_>], check: &dyn Fn(usize) -> Result<()>) -> Result<()> {
        let failed = |error, path: &Path| file_error(error, "save, so no file has changed", path);
        let first = &self.roots[0];
        let name =
            format!("{MARKER_PREFIX}{:016x}", RandomState::new().hash_one(std::process::id()));
        let marker = first.join(STAGING).join(name);
        let mut journals = Vec::new();
        let mut begin = || {
            let mut ways = Vec::new();
            for root in &self.roots {
                step()?;
                make_staging(root)?;
                journals.push(Journal { marker: relative(root, &marker)?, records: Vec::new() });
                ways.push(relative(first, root)?);
            }
            create_synced(&marker, &serde_json::to_vec(&ways)?, None)
        };
        begin().map_err(|error| failed(error, first))?;

        let mut staged = Vec::new();
        for change in changes {
            let root = real_path(change.mount);
            let at = self.roots.iter().position(|it| *it == root);
            let at =
                at.ok_or_else(|| failed(io::Error::other("its mount has moved"), change.path))?;
            let paths = stage(change, &root, &mut journals[at].records);
            staged.push(paths.map_err(|error| failed(error, change.path))?);
        }
        // The marker's folder comes first, so no journal is on the disk without the marker.
        for (journal, root) in journals.iter().zip(&self.roots) {
            step().and_then(|()| journal.write(root)).map_err(|error| failed(error, root))?;
        }

        let mut folders = Vec::new();
        for (number, (path, new)) in staged.iter().enumerate() {
            let failed = |error| failed(error, changes[number].path);
            let _lock = self.lock_folder_of(path).map_err(failed)?;
            check(number)?;
            step().map_err(failed)?;
            remove_temporaries(folder_of(path));
            new.as_ref()
                .map_or_else(|| fs::remove_file(path), |new| fs::rename(new, path))
                .map_err(failed)?;
            // A new folder must be durable in its parent too.
            let is_mounted =
                |folder: &&Path| self.roots.iter().any(|root| folder.starts_with(root));
            folders.extend(path.ancestors().skip(1).take_while(is_mounted));
        }
        folders.shared_sort();
        folders.dedup();
        folders.into_iter().for_each(sync_folder);
        step().and_then(|()| fs::remove_file(&marker)).map_err(|error| failed(error, &marker))?;
        sync_folder(folder_of(&marker));
        Ok(())
    }
}

/// A link in its place would lead the save out of the mount.
fn make_staging(root: &Path) -> io::Result<()> {
    let staging = root.join(STAGING);
    if staging.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        Ok(())
    } else {
        fs::create_dir(staging)
    }
}

/// Puts the new bytes and the old file in the staging folder. Returns the real path of the file, and
/// the path of what is to replace it.
fn stage(
    change: &Change<'_>,
    root: &Path,
    records: &mut Vec<Record>,
) -> io::Result<(PathBuf, Option<PathBuf>)> {
    let (path, old) = (real_path(change.path), backup(root, records.len()));
    let (permissions, new) = (check_writable(&path)?, old.with_extension("new"));
    let existed = permissions.is_some();
    step()?;
    // Some file systems have no links.
    if existed && fs::hard_link(&path, &old).is_err() {
        create_synced(&old, &fs::read(&path)?, permissions.clone())?;
    }
    step()?;
    change.bytes.map(|bytes| create_synced(&new, bytes, permissions)).transpose()?;
    let checksum = change.bytes.map(|bytes| Stamp::new(bytes, None).checksum());
    records.push(Record { path: relative(root, &path)?, existed, checksum });
    Ok((path, change.bytes.map(|_| new)))
}
