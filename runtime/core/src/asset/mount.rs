//! Mounts, which map package names to files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use unicode_normalization::UnicodeNormalization;

use super::PACKAGE_EXTENSION;
use super::file::file_error;
use super::folders::Folders;
use super::lock::FolderLock;
use super::transaction::{FileKind, lock_for_reading};
use crate::heap::{Extension, Heap, check_package_name};
use crate::name::lookup;
use crate::{Error, ErrorKind, Name, Result};

#[derive(Clone)]
struct Mount {
    root: Name,
    folder: PathBuf,
    /// Found out when a package in it first has changes.
    is_writable: Arc<OnceLock<bool>>,
}

/// The mounts, sorted by root, and what is known of their folders.
#[derive(Clone, Default)]
pub(super) struct Mounts(Arc<Vec<Mount>>, Arc<Folders>);

impl Extension for Mounts {}

/// What follows `root` in `name`, as folder and file names.
fn parts_after(name: &str, root: Name) -> Option<Vec<&str>> {
    let mut parts = name.split('/');
    let is_under =
        root.as_str().split('/').all(|part| parts.next().is_some_and(|it| is_same(it, part)));
    is_under.then(|| parts.collect())
}

fn is_same(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}

/// Whether a file can be made in `folder`, or the folder itself if it is missing. Only trying tells.
fn is_writable(folder: &Path) -> bool {
    use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let Some(folder) = folder.ancestors().find(|it| it.exists()) else { return false };
    if cfg!(unix) && fs::metadata(folder).is_ok_and(|it| it.permissions().readonly()) {
        return false;
    }
    let probe = folder.join(".uobject-probe");
    let refusal = fs::File::create_new(&probe).err();
    drop(fs::remove_file(probe));
    !refusal.is_some_and(|error| matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem))
}

/// Checks that no link takes `path` out of `folder`. Its name cannot, since it has no dots.
fn check_stays_inside(path: &Path, folder: &Path) -> Result<()> {
    let Ok(real_folder) = fs::canonicalize(folder) else { return Ok(()) };
    let real = path.ancestors().find_map(|part| fs::canonicalize(part).ok());
    if real.is_some_and(|real| real.starts_with(real_folder)) {
        return Ok(());
    }
    let message = "a link leads out of the mounted folder; give its target a mount of its own";
    Err(Error::new(ErrorKind::NotAllowed, message).in_file(path))
}

impl Mounts {
    pub(super) fn of(heap: &Heap) -> Self {
        heap.extension::<Self>().cloned().unwrap_or_default()
    }

    pub(super) fn insert(&mut self, root: Name, folder: PathBuf) {
        let at = self.0.partition_point(|known| known.root < root);
        Arc::make_mut(&mut self.0).insert(at, Mount { root, folder, is_writable: Arc::default() });
    }

    pub(super) fn remove(&mut self, root: &str) -> bool {
        let at = self.0.iter().position(|known| known.root == root);
        at.map(|at| Arc::make_mut(&mut self.0).remove(at)).is_some()
    }

    /// The deepest mount that `name` is under, and the rest of the name.
    fn split<'a>(&self, name: &'a str) -> Option<(&Mount, Vec<&'a str>)> {
        let under = self.0.iter().filter_map(|mount| Some((mount, parts_after(name, mount.root)?)));
        under.min_by_key(|(_, rest)| rest.len())
    }

    /// The mounted folder that `name` is under.
    pub(super) fn folder(&self, name: &str) -> Result<&Path> {
        self.split(name).map(|(mount, _)| &*mount.folder).ok_or_else(|| self.unmounted(name))
    }

    pub(super) fn folders(&self) -> &Folders {
        &self.1
    }

    pub(super) fn is_writable(&self, name: &str) -> bool {
        let mount = self.split(name).map(|(mount, _)| mount);
        mount.is_some_and(|it| *it.is_writable.get_or_init(|| is_writable(&it.folder)))
    }

    /// Holds off saves, so that the files that are read meanwhile belong together.
    pub(super) fn lock_for_reading(&self) -> Result<Vec<FolderLock>> {
        lock_for_reading(FileKind::Packages, self.0.iter().map(|mount| &*mount.folder))
    }

    fn subfolder(&self, mount: &Mount, parts: &[&str]) -> PathBuf {
        parts.iter().fold(mount.folder.clone(), |folder, part| self.1.entry(&folder, part))
    }

    pub(super) fn covers(&self, name: &str) -> bool {
        self.split(name).is_some()
    }

    fn unmounted(&self, name: &str) -> Error {
        let root = name.split('/').nth(1).unwrap_or_default();
        let hint = lookup::suggest(&format!("/{root}"), self.0.iter().map(|it| it.root.as_str()));
        let message =
            format!("`{name}` is under no mount; call `heap.mount(\"/{root}\", folder)`{hint}");
        Error::new(ErrorKind::NotFound, message)
    }

    /// Where the file `name.extension` is, or would be written.
    pub(super) fn file(&self, name: &str, extension: &str) -> Result<PathBuf> {
        check_package_name(name)?;
        let (mount, parts) = self.split(name).ok_or_else(|| self.unmounted(name))?;
        let Some((last, folders)) = parts.split_last() else {
            let message =
                format!("`{name}` is a mount; name a package in it, such as `{name}/Items`");
            return Err(Error::new(ErrorKind::InvalidName, message));
        };
        let path = self.1.entry(&self.subfolder(mount, folders), &format!("{last}.{extension}"));
        check_stays_inside(&path, &mount.folder).map(|()| path)
    }

    /// The names of the files with `extension` under `root`, sorted.
    pub(super) fn list(&self, root: &str, extension: &str) -> Result<Vec<Name>> {
        let root = check_package_name(root.strip_suffix('/').unwrap_or(root))?;
        let deeper = self
            .0
            .iter()
            .filter(|it| parts_after(it.root.as_str(), root).is_some_and(|rest| !rest.is_empty()));
        let mut pending: Vec<_> =
            deeper.map(|it| (it.root.to_string(), it.folder.clone())).collect();
        match self.split(root.as_str()) {
            Some((mount, parts)) => {
                pending.push((root.to_string(), self.subfolder(mount, &parts)));
            }
            None if pending.is_empty() => return Err(self.unmounted(root.as_str())),
            None => {}
        }
        let _locks = self.lock_for_reading()?;
        let (suffix, mut names) = (format!(".{extension}"), Vec::new());
        while let Some((prefix, folder)) = pending.pop() {
            let failed = |error| file_error(error, "list the folder", &folder);
            let entries = match fs::read_dir(&folder) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
                entries => entries.map_err(failed)?,
            };
            for entry in entries {
                let entry = entry.map_err(failed)?;
                let name = format!("{prefix}/{}", entry.file_name().to_string_lossy().nfc());
                // Links to folders are not followed, so this ends.
                if entry.file_type().map_err(failed)?.is_dir() {
                    pending.push((name, entry.path()));
                } else if let Some(name) = name.strip_suffix(&suffix) {
                    names.extend(check_package_name(name).ok());
                }
            }
        }
        names.sort();
        names.dedup();
        Ok(names)
    }
}

impl Heap {
    /// Each mounted root with its folder, sorted.
    pub fn mounts(&self) -> impl Iterator<Item = (Name, &Path)> {
        let mounts = self.extension::<Mounts>().map_or(&[][..], |mounts| &mounts.0[..]);
        mounts.iter().map(|mount| (mount.root, &*mount.folder))
    }

    /// The file of the package `name`, which need not exist.
    ///
    /// # Errors
    ///
    /// If the name is not valid or is under no mount, or a link leads out of the mount.
    pub fn package_file(&self, name: &str) -> Result<PathBuf> {
        self.mounted_file(name, PACKAGE_EXTENSION)
    }

    /// As [`Self::package_file`], for a file of another kind.
    pub fn mounted_file(&self, name: &str, extension: &str) -> Result<PathBuf> {
        Mounts::of(self).file(name, extension)
    }

    /// The names of the packages on disk under `root`, which is a mount or a folder in one, sorted.
    ///
    /// # Errors
    ///
    /// If `root` is under no mount, or a folder cannot be listed.
    pub fn list_packages(&self, root: &str) -> Result<Vec<Name>> {
        Mounts::of(self).list(root, PACKAGE_EXTENSION)
    }
}
