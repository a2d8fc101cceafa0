//! Refusing to save over a file that loaded with losses.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::lock::real_path;
use crate::heap::{Extension, Heap};
use crate::serial::Report;
use crate::{Error, ErrorKind, Result};

/// The first loss of each file that was loaded with any. It is kept by file, since it must outlive
/// the objects, and is locked, since saving borrows the heap shared.
#[derive(Default)]
struct Losses(Mutex<HashMap<PathBuf, String>>);

impl Extension for Losses {}

impl Losses {
    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Heap {
    /// Records the report of a load from `path`.
    pub(super) fn record_losses(&mut self, path: &Path, report: &Report) {
        self.forget_losses(path);
        if let Some(first) = report.losses().next() {
            self.extension_mut::<Losses>().lock().insert(real_path(path), first.to_string());
        }
    }

    /// The losses, if there are any. Usually there are none, and no path needs to be resolved.
    fn losses(&self) -> Option<MutexGuard<'_, HashMap<PathBuf, String>>> {
        self.extension::<Losses>().map(Losses::lock).filter(|losses| !losses.is_empty())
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
}
