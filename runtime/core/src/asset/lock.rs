//! Locks on folders, which exclude other processes and other threads alike.
//!
//! The lock is not on the file, since that may not exist yet and is replaced by each write. The
//! system releases it when its holder dies. It is not re-entrant: run no hook while it is held.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long to wait for what might never come.
const PATIENCE: Duration = Duration::from_secs(10);

/// A lock on one folder, until it is dropped.
pub(super) struct FolderLock {
    file: File,
    #[cfg(windows)]
    _removal: windows::Removal,
}

impl FolderLock {
    /// Unix locks the folder itself, which needs no right to write and leaves nothing behind.
    #[cfg(not(windows))]
    fn open(folder: &Path) -> io::Result<Self> {
        File::open(folder).map(|file| Self { file })
    }

    /// Waits until nobody else holds the lock.
    pub(super) fn exclusive(folder: &Path) -> io::Result<Self> {
        let lock = Self::open(folder)?;
        unless_unsupported(lock.file.lock()).map(|()| lock)
    }

    /// Waits until only readers hold the lock.
    pub(super) fn shared(folder: &Path) -> io::Result<Self> {
        let lock = Self::open(folder)?;
        unless_unsupported(lock.file.lock_shared()).map(|()| lock)
    }

    /// As [`Self::exclusive`], but gives up in the end. Locks are otherwise taken in the order of
    /// their paths; one that is taken out of that order could wait for ever.
    pub(super) fn exclusive_out_of_order(folder: &Path) -> io::Result<Self> {
        let (lock, start) = (Self::open(folder)?, Instant::now());
        loop {
            match lock.file.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(error)) => {
                    return unless_unsupported(Err(error)).map(|()| lock);
                }
                Err(_) if start.elapsed() > PATIENCE => {
                    let why = "another program keeps its folder locked; try again";
                    return Err(io::Error::new(io::ErrorKind::TimedOut, why));
                }
                Err(_) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the handle.
        drop(self.file.unlock());
    }
}

/// Forgives a lock or a sync that the file system does not offer, as some network shares do not.
pub(super) fn unless_unsupported(result: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    // Codes for which std has no kind.
    const CODES: &[i32] = if cfg!(target_vendor = "apple") {
        &[25, 45] // `ENOTTY`, `ENOTSUP`
    } else if cfg!(windows) {
        &[1, 50] // `ERROR_INVALID_FUNCTION`, `ERROR_NOT_SUPPORTED`
    } else {
        &[]
    };
    result.or_else(|error| {
        let is_unsupported = matches!(error.kind(), Unsupported | InvalidInput)
            || error.raw_os_error().is_some_and(|code| CODES.contains(&code));
        if is_unsupported { Ok(()) } else { Err(error) }
    })
}

/// `path`, which need not exist, made absolute and with its links followed.
pub(super) fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        match (path.parent(), path.components().next_back()) {
            (Some(parent), Some(last)) => real_path(parent).join(last),
            _ => path,
        }
    })
}

/// Windows cannot lock a folder, so a file in it stands in for as long as anybody has it open.
#[cfg(windows)]
mod windows {
    use std::fs::{self, File};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};
    use std::time::{Duration, Instant};

    /// Without `FILE_SHARE_DELETE`, so that only the last holder can remove the file.
    const FILE_SHARE_READ_AND_WRITE: u32 = 3;
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    pub(super) struct Removal(PathBuf);

    impl Drop for Removal {
        fn drop(&mut self) {
            drop(fs::remove_file(&self.0));
        }
    }

    impl super::FolderLock {
        pub(super) fn open(folder: &Path) -> io::Result<Self> {
            let (path, mut options) = (folder.join(".uobject-lock"), File::options());
            options.write(true).create(true).truncate(false).share_mode(FILE_SHARE_READ_AND_WRITE);
            let (start, mut denials) = (Instant::now(), 0..8);
            loop {
                let error = match options.open(&path) {
                    Ok(file) => return Ok(Self { file, _removal: Removal(path) }),
                    Err(error) => error,
                };
                // Either may mean that the last holder is removing the file. A read-only folder
                // gives the second too, and its loads must not be slow.
                match error.raw_os_error() {
                    Some(ERROR_SHARING_VIOLATION) if start.elapsed() < super::PATIENCE => {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                    Some(ERROR_ACCESS_DENIED) if denials.next().is_some() => {
                        std::thread::yield_now()
                    }
                    _ => return Err(error),
                }
            }
        }
    }
}
