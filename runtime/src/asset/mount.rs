//! Mounts, which map package names to files.

use std::fs;
use std::path::{Path, PathBuf};

use super::file::{file_error, list_folder};
use crate::compact::SharedSort;
use crate::heap::{Extension, Heap, check_package_name};
use crate::name::lookup;
use crate::{Error, ErrorKind, Name, Result};

/// What the name of a package's file ends in, whatever its format.
pub const PACKAGE_EXTENSION: &str = "uobj";

/// Each root with its folder, sorted by root.
#[derive(Clone, Default)]
pub(super) struct Mounts(Vec<(Name, PathBuf)>);

impl Extension for Mounts {
    const NAME: &'static str = "mounts";
}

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

/// The entry `name` of `folder`. Package names ignore case, so this does on every file system.
fn entry(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    if exact.exists() {
        return exact;
    }
    let is_similar = |path: &PathBuf| {
        path.file_name().and_then(|it| it.to_str()).is_some_and(|it| is_same(it, name))
    };
    list_folder(folder).unwrap_or_default().into_iter().find(is_similar).unwrap_or(exact)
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

    /// The folder of the deepest mount that `name` is under, and the rest of the name.
    fn split<'a>(&self, name: &'a str) -> Option<(&Path, Vec<&'a str>)> {
        let under =
            self.0.iter().filter_map(|(root, folder)| Some((&**folder, parts_after(name, *root)?)));
        under.min_by_key(|(_, rest)| rest.len())
    }

    pub(super) fn covers(&self, name: &str) -> bool {
        self.split(name).is_some()
    }

    fn unmounted(&self, name: &str) -> Error {
        let root = name.split('/').nth(1).unwrap_or_default();
        let hint =
            lookup::suggest(&format!("/{root}"), self.0.iter().map(|(root, _)| root.as_str()));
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
        let folder = folders.iter().fold(mount.to_owned(), |folder, part| entry(&folder, part));
        let path = entry(&folder, &format!("{last}.{extension}"));
        check_stays_inside(&path, mount).map(|()| path)
    }

    /// The names of the files with `extension` under `root`, sorted.
    pub(super) fn list(&self, root: &str, extension: &str) -> Result<Vec<Name>> {
        let root = check_package_name(root.strip_suffix('/').unwrap_or(root))?;
        let deeper = self
            .0
            .iter()
            .filter(|(at, _)| parts_after(at.as_str(), root).is_some_and(|rest| !rest.is_empty()));
        let mut pending: Vec<_> =
            deeper.map(|(at, folder)| (at.to_string(), folder.clone())).collect();
        match self.split(root.as_str()) {
            Some((mount, parts)) => {
                pending.push((
                    root.to_string(),
                    parts.iter().fold(mount.to_owned(), |at, part| entry(&at, part)),
                ));
            }
            None if pending.is_empty() => return Err(self.unmounted(root.as_str())),
            None => {}
        }
        let (suffix, mut names) = (format!(".{extension}"), Vec::new());
        while let Some((prefix, folder)) = pending.pop() {
            let failed = |error| file_error(error, "list the folder", &folder);
            let entries = match fs::read_dir(&folder) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
                entries => entries.map_err(failed)?,
            };
            for entry in entries {
                let entry = entry.map_err(failed)?;
                let name = format!("{prefix}/{}", entry.file_name().to_string_lossy());
                // Links to folders are not followed, so this ends.
                if entry.file_type().map_err(failed)?.is_dir() {
                    pending.push((name, entry.path()));
                } else if let Some(name) = name.strip_suffix(&suffix) {
                    names.extend(check_package_name(name).ok());
                }
            }
        }
        names.shared_sort();
        names.dedup();
        Ok(names)
    }
}

impl Heap {
    /// Makes `folder` the home of the packages under `root`.
    ///
    /// After `heap.mount("/Game", "content")`, the package `/Game/Items/Potions` is the file
    /// `content/Items/Potions.uobj`, and any load that needs it reads it. The folder need not exist
    /// yet. Where mounts nest, the deepest counts. Mounting a root again replaces its folder.
    ///
    /// # Errors
    ///
    /// If `root` is not like `/Game`, or `folder` is a file.
    pub fn mount(&mut self, root: &str, folder: impl AsRef<Path>) -> Result<()> {
        self.mount_folder(root, folder.as_ref())
    }

    fn mount_folder(&mut self, root: &str, folder: &Path) -> Result<()> {
        let root = check_package_name(root.strip_suffix('/').unwrap_or(root))?;
        if folder.is_file() {
            return Err(Error::new(
                ErrorKind::Io,
                "this is a file; mount the folder that it is in",
            )
            .in_file(folder));
        }
        let folder = std::path::absolute(folder)
            .map_err(|error| file_error(error, "mount the folder", folder))?;
        self.unmount(root.as_str());
        let mounts = &mut self.extension_mut::<Mounts>().0;
        mounts.insert(mounts.partition_point(|(known, _)| *known < root), (root, folder));
        self.set_resolver(std::sync::Arc::new(super::load::Disk::default()));
        Ok(())
    }

    /// Removes a mount, and tells whether there was one. Packages that are loaded stay.
    pub fn unmount(&mut self, root: &str) -> bool {
        let mounts = &mut self.extension_mut::<Mounts>().0;
        let root = root.strip_suffix('/').unwrap_or(root);
        let place = mounts.iter().position(|(known, _)| *known == root);
        place.map(|place| mounts.remove(place)).is_some()
    }

    /// Each mounted root with its folder, sorted.
    pub fn mounts(&self) -> impl Iterator<Item = (Name, &Path)> {
        let mounts = self.extension::<Mounts>().map_or(&[][..], |mounts| &mounts.0);
        mounts.iter().map(|(root, folder)| (*root, &**folder))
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
    pub(crate) fn mounted_file(&self, name: &str, extension: &str) -> Result<PathBuf> {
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
