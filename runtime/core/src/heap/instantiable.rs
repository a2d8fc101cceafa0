//! Which classes can have objects.

use super::Package;
use crate::reflect::{Class, ClassFlags, UClass};
use crate::{Error, ErrorKind, Result};

pub(crate) fn check_is_instantiable(class: &'static Class) -> Result<()> {
    if class.flags().contains(ClassFlags::ABSTRACT) {
        let message = format!("`{class}` is abstract and cannot have instances; choose a subclass");
        return Err(Error::new(ErrorKind::AbstractClass, message));
    }
    if class == Package::CLASS {
        return Err(Error::new(
            ErrorKind::NotAllowed,
            "make a package with `heap.new_package(name)`",
        ));
    }
    Ok(())
}

#[track_caller]
pub(super) fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(object) => object,
        Err(error) => panic!("cannot create the object: {error}"),
    }
}
