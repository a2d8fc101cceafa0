//! Refusing to save over a file that has data which the save would not write back.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::lock::real_path;
use crate::heap::{Extension, Heap};
use crate::reflect::ObjectId;
use crate::serial::{Report, SavedFile};
use crate::{Error, ErrorKind, Result};

/// What has become of the data of a file that its load could not place.
#[derive(Clone)]
enum Loss {
    /// It is unknown data of what this root reaches.
    KeptBy(ObjectId),
    /// Some is gone. This is the first note on that.
    Final(String),
}

/// It is kept by file, since it must outlive the objects, and is locked, since saving borrows the
/// heap shared.
#[derive(Default)]
struct Losses(Mutex<HashMap<PathBuf, Loss>>);

impl Extension for Losses {}

impl Losses {
    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Loss>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn refusal(message: impl std::fmt::Display, path: &Path) -> Error {
    let message = format!("{message}, or insist with `SaveOptions::overwrite`");
    Error::new(ErrorKind::DataLoss, message).in_file(path)
}

impl SavedFile {
    /// Checks that it has all the unknown data of its objects, which came from `path`.
    pub(super) fn check_is_whole(&self, path: &Path) -> Result<()> {
        let Some(lost) = &self.lost_unknown else { return Ok(()) };
        let cure = "drop that with `Heap::drop_unknown_data`";
        Err(refusal(format_args!("saving would lose data of this file ({lost}); {cure}"), path))
    }
}

impl Heap {
    /// Records the report of a load of `root` from `path`.
    pub(super) fn record_losses(&mut self, path: &Path, root: ObjectId, report: &Report) {
        self.forget_losses(path);
        if report.has_losses() {
            let first = report.losses().find(|loss| !loss.is_kept());
            let loss = first.map_or(Loss::KeptBy(root), |first| Loss::Final(first.to_string()));
            self.extension_mut::<Losses>().lock().insert(real_path(path), loss);
        }
    }

    /// The losses, if there are any. Usually there are none, and no path needs to be resolved.
    fn losses(&self) -> Option<MutexGuard<'_, HashMap<PathBuf, Loss>>> {
        self.extension::<Losses>().map(Losses::lock).filter(|losses| !losses.is_empty())
    }

    /// Records that the file has been replaced.
    pub(super) fn forget_losses(&self, path: &Path) {
        self.losses().map(|mut losses| losses.remove(&real_path(path)));
    }

    /// Records that the file has been replaced by a save of `root`.
    pub(super) fn record_save(&self, path: &Path, root: ObjectId, saved: &SavedFile) {
        match self.extension::<Losses>().filter(|_| saved.has_unknown) {
            Some(losses) => _ = losses.lock().insert(real_path(path), Loss::KeptBy(root)),
            None => self.forget_losses(path),
        }
    }

    /// Checks that `path` may be removed, or replaced by its own package; or else by `saved`, which
    /// is given with its root.
    pub(super) fn check_no_losses(
        &self,
        path: &Path,
        saved: Option<(ObjectId, &SavedFile)>,
    ) -> Result<()> {
        let loss = self.losses().and_then(|losses| losses.get(&real_path(path)).cloned());
        let message = match (loss.filter(|_| path.exists()), saved) {
            (Some(Loss::Final(first)), _) => format!(
                "this file loaded with losses, which saving would make final ({first}); fix the \
                 cause and reload"
            ),
            (Some(Loss::KeptBy(owner)), Some((root, saved))) if owner == root => {
                return saved.check_is_whole(path);
            }
            (Some(Loss::KeptBy(_)), Some(_)) => "this file has unknown data, which stays with the \
                 object that was loaded from it; save that object"
                .to_owned(),
            _ => return Ok(()),
        };
        Err(refusal(message, path))
    }
}
