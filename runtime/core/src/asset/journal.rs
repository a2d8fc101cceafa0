//! The record by which a save of several files is rolled back, after a failure or a kill.
//!
//! Each mounted folder has its own journal, which names only files in that folder. One marker file
//! says for all of them that the save is not complete. See `docs/formats.md`.

use std::fs;
use std::io::{self, ErrorKind::NotFound};
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::PACKAGE_EXTENSION;
use super::file::{Stamp, create_synced, file_error, folder_of, list_folder, sync_folder};
use super::lock::{FolderLock, real_path};
use super::transaction::step;
use crate::Result;

/// Where a save keeps its files, in a mounted folder. No package name has a dot.
pub(super) const STAGING: &str = ".uobject-save";
const JOURNAL: &str = "journal";
pub(super) const MARKER_PREFIX: &str = "pending-";

/// A file that a save writes or removes.
pub(super) struct Record {
    /// From the mounted folder.
    pub(super) path: String,
    pub(super) existed: bool,
    /// The checksum of what is written; `None` if the file is removed.
    pub(super) checksum: Option<u64>,
}

pub(super) struct Journal {
    /// From the mounted folder.
    pub(super) marker: String,
    pub(super) records: Vec<Record>,
}

/// The way from one real path to another. It is relative, so that a copy of a project stays whole.
pub(super) fn relative(from: &Path, to: &Path) -> io::Result<String> {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Some(".."));
    let parts: Option<Vec<_>> = match shared {
        0 => to.to_str().map(|whole| vec![whole]),
        _ => up.chain(to.iter().skip(shared).map(|part| part.to_str())).collect(),
    };
    parts.map(|parts| parts.join("/")).ok_or_else(|| io::Error::other("its path is not Unicode"))
}

/// Follows what [`relative`] gave. The verbatim paths of Windows take no `/`.
fn follow(from: &Path, way: &str) -> PathBuf {
    way.split('/').fold(from.to_owned(), |path, part| path.join(part))
}

pub(super) fn backup(root: &Path, record: usize) -> PathBuf {
    root.join(STAGING).join(format!("{record}.old"))
}

fn damaged() -> io::Error {
    let why = "its journal is damaged or is not ours; check the packages, and delete this folder";
    io::Error::new(io::ErrorKind::InvalidData, why)
}

impl Journal {
    pub(super) fn write(&self, root: &Path) -> io::Result<()> {
        let record = |it: &Record| json!({ "path": it.path, "existed": it.existed, "checksum": it.checksum });
        let files = Vec::from_iter(self.records.iter().map(record));
        let text = json!({ "version": 1, "marker": self.marker, "files": files }).to_string();
        let staging = root.join(STAGING);
        create_synced(&staging.join("journal.new"), text.as_bytes(), None)?;
        step()?;
        fs::rename(staging.join("journal.new"), staging.join(JOURNAL))?;
        [&staging, root].into_iter().for_each(sync_folder);
        Ok(())
    }

    fn read(root: &Path) -> io::Result<Option<Self>> {
        let path = root.join(STAGING).join(JOURNAL);
        if !path.is_file() {
            return Ok(None);
        }
        let json: Value = serde_json::from_slice(&fs::read(path)?).map_err(|_| damaged())?;
        let record = |it: &Value| {
            let (path, existed) = (it["path"].as_str()?.to_owned(), it["existed"].as_bool()?);
            Some(Record { path, existed, checksum: it["checksum"].as_u64() })
        };
        let parse = || {
            let records = json["files"].as_array()?.iter().map(record).collect::<Option<_>>()?;
            Some(Self { marker: json["marker"].as_str()?.to_owned(), records })
        };
        parse().filter(|_| json["version"] == 1).map(Some).ok_or_else(damaged)
    }

    /// Only a marker that is missing from a folder that is there shows that the save was completed.
    fn is_complete(&self, root: &Path) -> io::Result<bool> {
        let marker = follow(root, &self.marker);
        Ok(!marker.try_exists()? && folder_of(folder_of(&marker)).is_dir())
    }

    fn roll_back(&self, root: &Path) -> io::Result<()> {
        // Anybody can put a journal among the content, so it may name only packages of this folder.
        let is_package = |it: &Record| {
            let path = Path::new(&it.path);
            path.components().all(|part| matches!(part, Component::Normal(_)))
                && path.extension().is_some_and(|it| it.eq_ignore_ascii_case(PACKAGE_EXTENSION))
                && real_path(&follow(root, &it.path)).starts_with(root)
        };
        if !self.records.iter().all(is_package) {
            return Err(damaged());
        }
        for (number, record) in self.records.iter().enumerate() {
            let (path, old) = (real_path(&follow(root, &record.path)), backup(root, number));
            let checksum = match fs::read(&path) {
                Err(error) if error.kind() == NotFound => None,
                bytes => Some(Stamp::new(&bytes?, None).checksum()),
            };
            // The save did not get this far, or somebody has replaced the file since.
            if checksum != record.checksum || old.with_extension("new").exists() {
                continue;
            }
            step()?;
            if !record.existed {
                fs::remove_file(&path)?;
            } else if old.symlink_metadata().is_ok_and(|it| it.is_file()) {
                fs::rename(old, &path)?;
            }
            sync_folder(folder_of(&path));
        }
        Ok(())
    }
}

fn has_staging(root: &Path) -> bool {
    root.join(STAGING).symlink_metadata().is_ok_and(|it| it.is_dir())
}

/// Whether some folder that the marker lists has still to be rolled back.
fn is_needed(root: &Path, marker: &Path) -> bool {
    let text = marker.is_file().then(|| fs::read(marker).ok()).flatten().unwrap_or_default();
    let others: Vec<String> = serde_json::from_slice(&text).unwrap_or_default();
    others.iter().map(|way| follow(root, way)).any(|other| match Journal::read(&other) {
        Ok(it) => it.is_some_and(|it| Path::new(&it.marker).file_name() == marker.file_name()),
        Err(_) => true,
    })
}

/// Rolls back what is incomplete in these real folders, whose locks the caller holds, and removes
/// what saves have left there.
pub(super) fn recover(roots: &[PathBuf]) -> Result<()> {
    let roots = Vec::from_iter(roots.iter().filter(|root| has_staging(root)));
    for root in &roots {
        let staging = root.join(STAGING);
        let finish = |journal: Option<Journal>| {
            let Some(journal) = journal else { return Ok(()) };
            if !journal.is_complete(root)? {
                journal.roll_back(root)?;
            }
            step()?;
            drop(fs::remove_file(staging.join(JOURNAL)));
            sync_folder(&staging);
            Ok(())
        };
        Journal::read(root)
            .and_then(finish)
            .map_err(|error| file_error(error, "roll back an unfinished save", &staging))?;
    }
    // What cannot be removed does no harm, and read-only content must still load.
    for root in roots {
        for path in list_folder(&root.join(STAGING)).unwrap_or_default() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if !(name.starts_with(MARKER_PREFIX) && is_needed(root, &path)) {
                drop(step().and_then(|()| fs::remove_file(&path)));
            }
        }
        drop(fs::remove_dir(root.join(STAGING)));
    }
    Ok(())
}

/// Keeps saves out of these real folders, which are sorted, once no save in them is half done.
pub(super) fn lock_for_reading(roots: &[PathBuf]) -> Result<Vec<FolderLock>> {
    // A folder that cannot be locked is missing or is closed to us, which the reading will report.
    let locks = Vec::from_iter(roots.iter().filter_map(|root| FolderLock::shared(root).ok()));
    if !roots.iter().any(|root| has_staging(root)) {
        return Ok(locks);
    }
    drop(locks);
    let locks = roots.iter().filter_map(|root| FolderLock::exclusive(root).ok()).collect();
    recover(roots).map(|()| locks)
}
