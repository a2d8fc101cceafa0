//! Writing and removing several files, all or none.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

pub(super) use self::journal::FileKind;
use self::journal::{Journal, MARKER_PREFIX, Record, relative};
use super::file::{
    Stamp, check_writable, create_synced, file_error, folder_of, make_folder, remove_temporaries,
    replace, sync_folder, write_error,
};
use super::lock::{FolderLock, real_path};
use crate::Result;
use crate::serial::json::Json;

mod journal;
#[cfg(test)]
mod tests;

/// A point between two changes on disk, at which this crate's own tests kill or fail a save.
#[inline]
fn step() -> io::Result<()> {
    #[cfg(test)]
    tests::step()?;
    Ok(())
}

/// New bytes for a file, or its removal.
pub(super) struct Change<'a> {
    /// The one of the transaction's folders that it is in.
    pub(super) root: &'a Path,
    pub(super) path: &'a Path,
    pub(super) bytes: Option<&'a [u8]>,
}

/// Keeps saves out of these folders, once no save in them is half done.
pub(super) fn lock_for_reading<'p>(
    kind: FileKind,
    folders: impl IntoIterator<Item = &'p Path>,
) -> Result<Vec<FolderLock>> {
    let roots = BTreeSet::from_iter(folders.into_iter().map(real_path));
    // A folder that cannot be locked is missing or is closed to us, which the reading will report.
    let locks = Vec::from_iter(roots.iter().filter_map(|root| FolderLock::shared(root).ok()));
    if !roots.iter().any(|root| kind.has_staging(root)) {
        return Ok(locks);
    }
    drop(locks);
    let locks = roots.iter().filter_map(|root| FolderLock::exclusive(root).ok()).collect();
    kind.recover(&roots).map(|()| locks)
}

/// The sole right to save into some folders, and to load from them.
pub(super) struct Transaction {
    kind: FileKind,
    /// Real paths, which are locked in this order.
    roots: BTreeSet<PathBuf>,
    _locks: Vec<FolderLock>,
}

impl Transaction {
    /// Waits for other saves and loads, and rolls back a save that was killed.
    pub(super) fn begin(kind: FileKind, mut folders: Vec<&Path>) -> Result<Self> {
        folders.sort_unstable();
        folders.dedup();
        let failed = |error, folder: &Path| file_error(error, "save into the folder", folder);
        let roots =
            folders.into_iter().map(|it| make_folder(it).map_err(|error| failed(error, it)));
        let roots = roots.collect::<Result<BTreeSet<_>>>()?;
        let locks = roots.iter().map(|it| FolderLock::exclusive(it).map_err(|e| failed(e, it)));
        let _locks = locks.collect::<Result<_>>()?;
        kind.recover(&roots).map(|()| Self { kind, roots, _locks })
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
        drop(self.kind.recover(&self.roots));
        result
    }

    /// Keeps out writers that know nothing of the mount, such as `write_file`.
    fn lock_folder_of(&self, file: &Path) -> io::Result<Option<FolderLock>> {
        let folder = folder_of(file);
        if self.roots.contains(folder) {
            return Ok(None);
        }
        fs::create_dir_all(folder)?;
        FolderLock::exclusive_out_of_order(folder).map(Some)
    }

    fn apply(&self, changes: &[Change<'_>], check: &dyn Fn(usize) -> Result<()>) -> Result<()> {
        let failed = |error, path: &Path| file_error(error, "save, so no file has changed", path);
        let first = self.roots.first().expect("a change is in one of the folders");
        let id = RandomState::new().hash_one(std::process::id());
        let marker = self.kind.staging(first).join(format!("{MARKER_PREFIX}{id:016x}"));
        let mut journals = self.start_journals(first, &marker).map_err(|it| failed(it, first))?;
        let mut staged = Vec::new();
        for change in changes {
            staged.push(self.stage(change, &mut journals).map_err(|it| failed(it, change.path))?);
        }
        // The marker's folder comes first, so no journal is on the disk without the marker.
        for (root, journal) in self.roots.iter().zip(&journals) {
            let written = step().and_then(|()| self.kind.write_journal(root, journal));
            written.map_err(|error| failed(error, root))?;
        }

        let mut folders = BTreeSet::new();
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
            let is_inside = |folder: &&Path| self.roots.iter().any(|root| folder.starts_with(root));
            folders.extend(path.ancestors().skip(1).take_while(is_inside).map(PathBuf::from));
        }
        folders.iter().for_each(|folder| sync_folder(folder));
        step().and_then(|()| fs::remove_file(&marker)).map_err(|error| failed(error, &marker))?;
        sync_folder(folder_of(&marker));
        Ok(())
    }

    /// Makes the staging folders and the marker, and returns an empty journal for each folder.
    fn start_journals(&self, first: &Path, marker: &Path) -> io::Result<Vec<Journal>> {
        let mut journals = Vec::new();
        for root in &self.roots {
            step()?;
            if !self.kind.has_staging(root) {
                fs::create_dir(self.kind.staging(root))?;
            }
            journals.push(Journal { marker: relative(root, marker)?, records: Vec::new() });
        }
        let list =
            self.roots.iter().map(|root| relative(first, root)).collect::<io::Result<Json>>()?;
        create_synced(marker, list.to_string().as_bytes(), None).map(|()| journals)
    }

    /// Puts the new bytes and the old file in the staging folder. Returns the real path of the file,
    /// and the path of what is to replace it.
    fn stage(
        &self,
        change: &Change<'_>,
        journals: &mut [Journal],
    ) -> io::Result<(PathBuf, Option<PathBuf>)> {
        let (root, path) = (real_path(change.root), real_path(change.path));
        let at = self.roots.iter().position(|it| *it == root);
        let journal = &mut journals[at.ok_or(io::Error::other("its folder has moved"))?];
        let [old, new] = self.kind.copies(&root, journal.records.len());
        let permissions = check_writable(&path)?;
        let existed = permissions.is_some();
        step()?;
        // Some file systems have no links.
        if existed && fs::hard_link(&path, &old).is_err() {
            create_synced(&old, &fs::read(&path)?, permissions.clone())?;
        }
        step()?;
        change.bytes.map(|bytes| create_synced(&new, bytes, permissions)).transpose()?;
        let checksum = change.bytes.map(|bytes| Stamp::new(bytes, None).checksum());
        journal.records.push(Record { path: relative(&root, &path)?, existed, checksum });
        Ok((path, change.bytes.map(|_| new)))
    }
}
