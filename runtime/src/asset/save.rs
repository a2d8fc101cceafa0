//! Saving packages to their mounts.

use super::ledger::{Ledger, Origin};
use crate::heap::{Heap, ObjectFlags, Package};
use crate::reflect::ObjectPtr;
use crate::serial::{Format, Report, SaveOptions};
use crate::{Error, ErrorKind, Result};

impl Heap {
    /// Writes a package to its mount, in the format that it had, or else in binary.
    ///
    /// The file holds the package's `assets` and all that they reach, except that objects in other
    /// packages go by path.
    ///
    /// # Errors
    ///
    /// As for [`save_package_with`](Self::save_package_with).
    pub fn save_package(&mut self, package: ObjectPtr<Package>) -> Result<()> {
        let format = self.package_format(package).unwrap_or_default();
        self.save_package_with(package, &format.into())
    }

    /// The format of the file that a package was last loaded from or saved to.
    #[must_use]
    pub fn package_format(&self, package: ObjectPtr<Package>) -> Option<Format> {
        self.ledger_entry(package.id()).map(|entry| entry.origin.format)
    }

    /// [`save_package`](Self::save_package), with options.
    ///
    /// # Errors
    ///
    /// If the package is under no mount, or saving or writing fails. Unless the options say to
    /// [`overwrite`](SaveOptions::overwrite), also if there is a file that the package was not
    /// loaded from, that loaded with losses, or that has changed since. The old file stays whole.
    pub fn save_package_with(
        &mut self,
        package: ObjectPtr<Package>,
        options: &SaveOptions,
    ) -> Result<()> {
        let id = package.id();
        self.get(package).ok_or_else(|| self.invalid_handle(id))?;
        let refuse = |message: &str| {
            Err(Error::new(ErrorKind::NotAllowed, message).in_object(self.path_of(id)))
        };
        if self.flags(id).contains(ObjectFlags::UNLISTED) {
            return refuse(
                "a built-in package is never saved; move the objects to one from `new_package`",
            );
        }
        if options.format == Format::Text {
            return refuse(
                "object text is for the clipboard; save a package as `Binary` or `Json`",
            );
        }
        let path = self.package_file(self.name_of(id).as_str())?;
        let entry = self.extension_mut::<Ledger>().packages.get_mut(&id);
        let conflict = match entry.and_then(|entry| entry.stamp_of(&path)) {
            _ if options.overwrite => None,
            Some(stamp) => stamp.has_changed(&path).then_some(
                "something else has changed this file since it was loaded; reload the package",
            ),
            None => path.is_file().then_some(
                "this file exists, and the package was not loaded from it; use `load_package` in \
                 place of `new_package`",
            ),
        };
        if let Some(conflict) = conflict {
            let message = format!("{conflict}, or insist with `SaveOptions::overwrite`");
            return Err(Error::new(ErrorKind::DataLoss, message).in_file(path));
        }
        let stamp = self.save_to(id, &path, options)?;
        self.record_clean(id, Origin { path, stamp, format: options.format }, Report::default());
        Ok(())
    }
}
