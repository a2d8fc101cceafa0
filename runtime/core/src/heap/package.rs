//! Packages, which are the tops of Outer chains.

use super::{Extension, Heap, ObjectFlags};
use crate::gc::Collector;
use crate::reflect::{Concrete, Object, ObjectId, ObjectPtr};
use crate::{Error, ErrorKind, Name, Result, uclass};

/// The top of an Outer chain, and the unit that is saved as one file.
///
/// Make one with [`Heap::new_package`]. It is collected once nothing reaches it or an object inside
/// it, unless it is on a writable mount and has unsaved changes.
#[uclass(final, module = "CoreUObject")]
#[derive(Debug)]
#[non_exhaustive]
pub struct Package {
    /// The objects that the package keeps alive, and that are saved with it.
    #[uproperty(visible_anywhere)]
    pub assets: Vec<ObjectPtr<Object>>,
}

/// The usual base of a class whose objects are assets.
#[uclass(blueprintable, module = "Engine")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataAsset {}

const TRANSIENT: &str = "/Engine/Transient";

#[derive(Default)]
struct Packages {
    /// Kept alive, whatever a program does to the root set.
    transient: ObjectId,
    /// Told of each package that a program makes. A listener on the class would tell as much, but
    /// would make every allocation slower.
    on_new: Option<fn(&mut Heap, ObjectId)>,
}

impl Extension for Packages {
    const NAME: &'static str = "transient package";

    fn add_roots(&self, collector: &mut Collector) {
        collector.add_even_if_garbage(self.transient);
    }
}

/// Checks that Windows could store a file or a folder for each part of `name` after its root.
fn check_is_portable(name: Name) -> Result<()> {
    let is_device = |part: &&str| {
        let part = part.to_ascii_uppercase();
        let number = part.strip_prefix("COM").or(part.strip_prefix("LPT"));
        matches!(&*part, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
            || number.is_some_and(|it| it.chars().count() == 1 && "123456789¹²³".contains(it))
    };
    let mut parts = name.as_str().split('/').skip(2);
    let fault = match parts.clone().flat_map(str::chars).find(|&c| "<>|?*".contains(c)) {
        Some(c) => format!("has the character {c:?}"),
        None => match parts.find(is_device) {
            Some(part) => format!("is called `{part}`"),
            None => return Ok(()),
        },
    };
    let message =
        format!("`{name}` cannot name a package: no file on Windows {fault}; choose another name");
    Err(Error::new(ErrorKind::InvalidName, message))
}

/// Checks that `name` is like `/Game/Items`. No such name can climb out of a folder.
pub(crate) fn check_package_name(name: &str) -> Result<Name> {
    let is_part = |part: &str| super::naming::object_name_fault(part).is_none();
    if name.strip_prefix('/').is_some_and(|parts| parts.split('/').all(is_part)) {
        return Ok(name.into());
    }
    let message = format!(
        "`{name}` is not a package name; write one like `/Game/Items`, with no dots, spaces or empty parts"
    );
    Err(Error::new(ErrorKind::InvalidName, message))
}

impl Heap {
    pub(super) fn make_transient_package(&mut self) {
        let package = self.insert_package(TRANSIENT.into()).id();
        self.set_flags(package, ObjectFlags::UNLISTED, true);
        self.transient = package;
        self.extension_mut::<Packages>().transient = package;
    }

    /// Makes a package whose name is known to be valid and free.
    pub(crate) fn insert_package(&mut self, name: Name) -> ObjectPtr<Package> {
        let package = self.insert(Package::default(), ObjectId::NULL);
        self.set_flags(package.id(), ObjectFlags::PACKAGE, true);
        self.place(package.id(), ObjectId::NULL, Some(name));
        package
    }

    /// The package `/Engine/Transient`: the Outer of objects that are given none. It is never saved.
    #[must_use]
    #[inline]
    pub fn transient(&self) -> ObjectPtr<Package> {
        ObjectPtr::from_id(self.transient)
    }

    /// Makes an empty package with a name such as `/Game/Items`.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// let mut heap = Heap::new();
    /// let items = heap.new_package("/Game/Items")?;
    /// let potion = heap.add_asset(items, "Potion", DataAsset::default())?;
    /// assert_eq!(heap.path_of(potion), "/Game/Items.Potion");
    /// assert_eq!(heap.find::<DataAsset>("/Game/Items.Potion"), Some(potion));
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the name is not valid, is under `/Script`, is that of a package in this heap, or could not
    /// be a file's on Windows, as `What?` and `Aux` could not.
    pub fn new_package(&mut self, name: impl AsRef<str>) -> Result<ObjectPtr<Package>> {
        let name = self.free_package_name(name.as_ref(), ObjectId::NULL)?;
        let package = self.insert_package(name);
        if let Some(listener) = self.extension_mut::<Packages>().on_new {
            listener(self, package.id());
        }
        Ok(package)
    }

    /// Makes a package for a load to fill. Any name that a file has is good.
    pub(crate) fn new_loaded_package(&mut self, name: &str) -> Result<ObjectPtr<Package>> {
        self.unused_package_name(name, ObjectId::NULL).map(|name| self.insert_package(name))
    }

    pub(crate) fn on_new_package(&mut self, listener: fn(&mut Self, ObjectId)) {
        self.extension_mut::<Packages>().on_new = Some(listener);
    }

    /// Lists an object in `assets`, if it is directly in a package that can be saved.
    pub(super) fn list_as_asset(&mut self, object: ObjectId) {
        let outer = self.cast::<Package>(self.raw_outer(object));
        if let Some(package) = outer.filter(|it| !self.is_unlisted(it.id())) {
            self[package].assets.push(object.into());
        }
    }

    /// Checks a name for a new package, or for the package `renamed`.
    pub(super) fn free_package_name(&self, name: &str, renamed: ObjectId) -> Result<Name> {
        let name = self.unused_package_name(name, renamed)?;
        check_is_portable(name).map(|()| name)
    }

    fn unused_package_name(&self, name: &str, renamed: ObjectId) -> Result<Name> {
        let name = check_package_name(name)?;
        if name.as_str().split('/').nth(1).is_some_and(|root| root.eq_ignore_ascii_case("Script")) {
            let message = format!("`{name}` is under `/Script`, which holds types; use `/Game`");
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
        self.check_name_is_free(ObjectId::NULL, name, renamed).map(|()| name)
    }

    /// Adds `value` to `package` under `name`, and lists it in the package's `assets`.
    ///
    /// # Errors
    ///
    /// If the package is not valid, the class has `within`, or the name is not valid or is taken.
    pub fn add_asset<T: Concrete>(
        &mut self,
        package: ObjectPtr<Package>,
        name: impl AsRef<str>,
        value: T,
    ) -> Result<ObjectPtr<T>> {
        let asset = self.try_add(package.id(), Some(name.as_ref()), value)?;
        self[package].assets.push(asset.id().into());
        self.run_deferred_collection(|roots| roots.add(asset));
        Ok(asset)
    }

    /// The package at the top of the object's Outer chain. That of a package is itself.
    #[must_use]
    pub fn package_of(&self, object: impl Into<ObjectId>) -> Option<ObjectPtr<Package>> {
        self.cast(self.package_id(object.into()))
    }

    pub(crate) fn is_package(&self, id: ObjectId) -> bool {
        self.flags(id).contains(ObjectFlags::PACKAGE)
    }
}
