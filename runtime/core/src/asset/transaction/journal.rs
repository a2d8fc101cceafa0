//! The record by which a save of several files is rolled back, after a failure or a kill.
//!
//! Each folder of a save has its own journal, which names only files in that folder. One marker file
//! says for all of them that the save is not complete. See `docs/formats.md`.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind::NotFound};
use std::path::{Component, Path, PathBuf};

use super::step;
use crate::Result;
use crate::asset::PACKAGE_EXTENSION;
use crate::asset::file::{Stamp, create_synced, file_error, folder_of, list_folder, sync_folder};
use crate::asset::lock::real_path;
use crate::serial::json::Json;

const JOURNAL: &str = "journal";
pub(super) const MARKER_PREFIX: &str = "pending-";

/// What a save writes. Each kind has journals of its own, even where they share a folder.
#[derive(Clone, Copy)]
pub(in crate::asset) enum FileKind {
    /// Package files, at any depth of a mounted folder.
    Packages,
    /// Files of any name, directly in a folder.
    Config,
}

/// A file that a save writes or removes.
pub(super) struct Record {
    /// From the folder of the journal.
    pub(super) path: String,
    pub(super) existed: bool,
    /// The checksum of what is written; `None` if the file is removed.
    pub(super) checksum: Option<u64>,
}

pub(super) struct Journal {
    /// From the folder of the journal.
    pub(super) marker: String,
    pub(super) records: Vec<Record>,
}

/// The relative path from one real path to another, so that a copy of a project stays whole.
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
fn follow(from: &Path, relative: &str) -> PathBuf {
    relative.split('/').fold(from.to_owned(), |path, part| path.join(part))
}

fn damaged() -> io::Error {
    let why = "its journal is damaged or is not ours; check the files, and delete this folder";
    io::Error::new(io::ErrorKind::InvalidData, why)
}

fn read_json(path: &Path) -> io::Result<Json> {
    let text = String::from_utf8(fs::read(path)?).map_err(|_| damaged())?;
    Json::parse(&text).map_err(|_| damaged())
}

impl Journal {
    fn to_json(&self) -> Json {
        let file = |Record { path, existed, checksum }: &Record| {
            let (checksum, existed) = (Json::from(*checksum), Json::from(*existed));
            Json::record([("checksum", checksum), ("existed", existed), ("path", (&**path).into())])
        };
        let (files, marker) = (self.records.iter().map(file).collect(), (&*self.marker).into());
        Json::record([("files", files), ("marker", marker), ("version", 1_u64.into())])
    }

    fn from_json(json: &Json) -> Option<Self> {
        let record = |it: &Json| {
            let (path, existed) = (it.get("path")?.as_str()?.into(), it.get("existed")?.as_bool()?);
            Some(Record { path, existed, checksum: it.get("checksum").and_then(Json::as_number) })
        };
        let records = json.get("files")?.as_list()?.iter().map(record).collect::<Option<_>>()?;
        let marker = json.get("marker")?.as_str()?.into();
        (json.get("version")?.as_number() == Some(1)).then_some(Self { marker, records })
    }
}

impl FileKind {
    /// The folder in which a save keeps its files. No package name has a dot.
    pub(super) fn staging(self, root: &Path) -> PathBuf {
        root.join(match self {
            Self::Packages => ".uobject-save",
            Self::Config => ".uobject-save-config",
        })
    }

    /// A link in its place does not count, since it would lead out of `root`.
    pub(super) fn has_staging(self, root: &Path) -> bool {
        self.staging(root).symlink_metadata().is_ok_and(|it| it.is_dir())
    }

    /// Where the old and the new contents of the journal's record with this number are kept.
    pub(super) fn copies(self, root: &Path, record: usize) -> [PathBuf; 2] {
        ["old", "new"].map(|which| self.staging(root).join(format!("{record}.{which}")))
    }

    pub(super) fn write_journal(self, root: &Path, journal: &Journal) -> io::Result<()> {
        let staging = self.staging(root);
        let new = staging.join("journal.new");
        create_synced(&new, journal.to_json().to_string().as_bytes(), None)?;
        step()?;
        fs::rename(new, staging.join(JOURNAL))?;
        [&staging, root].into_iter().for_each(sync_folder);
        Ok(())
    }

    fn read_journal(self, root: &Path) -> io::Result<Option<Journal>> {
        let path = self.staging(root).join(JOURNAL);
        let read = || Journal::from_json(&read_json(&path)?).ok_or_else(damaged);
        path.is_file().then(read).transpose()
    }

    /// Anybody can put a journal among the content, so it may name only what such a save writes.
    fn may_name(self, root: &Path, relative: &str) -> bool {
        let path = Path::new(relative);
        let is_of_kind = match self {
            Self::Packages => {
                path.extension().is_some_and(|it| it.eq_ignore_ascii_case(PACKAGE_EXTENSION))
            }
            Self::Config => folder_of(&real_path(&follow(root, relative))) == root,
        };
        is_of_kind
            && path.components().all(|part| matches!(part, Component::Normal(_)))
            && real_path(&follow(root, relative)).starts_with(root)
    }

    fn roll_back(self, root: &Path, records: &[Record]) -> io::Result<()> {
        if !records.iter().all(|record| self.may_name(root, &record.path)) {
            return Err(damaged());
        }
        for (number, record) in records.iter().enumerate() {
            let (path, [old, new]) =
                (real_path(&follow(root, &record.path)), self.copies(root, number));
            let checksum = match fs::read(&path) {
                Err(error) if error.kind() == NotFound => None,
                bytes => Some(Stamp::new(&bytes?, None).checksum()),
            };
            // The save did not get this far, or somebody has replaced the file since.
            if checksum != record.checksum || new.exists() {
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

    /// Removes the journal of `root`, having rolled its save back unless that was completed.
    fn finish_journal(self, root: &Path) -> io::Result<()> {
        let Some(journal) = self.read_journal(root)? else { return Ok(()) };
        // Only a marker that is missing from a folder that is there shows that it was.
        let marker = follow(root, &journal.marker);
        if marker.try_exists()? || !folder_of(folder_of(&marker)).is_dir() {
            self.roll_back(root, &journal.records)?;
        }
        step()?;
        drop(fs::remove_file(self.staging(root).join(JOURNAL)));
        sync_folder(&self.staging(root));
        Ok(())
    }

    /// Whether some folder that the marker lists has still to be rolled back.
    fn is_needed(self, root: &Path, marker: &Path) -> bool {
        let list = marker.is_file().then(|| read_json(marker).ok()).flatten();
        let others = list.as_ref().and_then(Json::as_list).unwrap_or_default();
        let names_it = |it: Journal| Path::new(&it.marker).file_name() == marker.file_name();
        let mut others = others.iter().filter_map(Json::as_str).map(|other| follow(root, other));
        others.any(|other| self.read_journal(&other).map_or(true, |it| it.is_some_and(names_it)))
    }

    /// Rolls back what is incomplete in these real folders, whose locks the caller holds, and
    /// removes what saves have left there.
    pub(super) fn recover(self, roots: &BTreeSet<PathBuf>) -> Result<()> {
        let roots = Vec::from_iter(roots.iter().filter(|root| self.has_staging(root)));
        for root in &roots {
            let failed =
                |error| file_error(error, "roll back an unfinished save", &self.staging(root));
            self.finish_journal(root).map_err(failed)?;
        }
        // What cannot be removed does no harm, and read-only content must still load.
        for root in roots {
            for path in list_folder(&self.staging(root)).unwrap_or_default() {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if !(name.starts_with(MARKER_PREFIX) && self.is_needed(root, &path)) {
                    drop(step().and_then(|()| fs::remove_file(&path)));
                }
            }
            drop(fs::remove_dir(self.staging(root)));
        }
        Ok(())
    }
}
