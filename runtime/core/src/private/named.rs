//! What an expansion needs from a type that a specifier names.
//!
//! Asking for all of it through one trait makes the wrong kind of type give one short error, and not
//! one for each trait that it lacks.

use crate::reflect::declare::Seal;
use crate::reflect::{Class, Enum, ObjectMethods, Struct, Type, UClass, UEnum, UStruct, type_of};

/// Any class. Its wording is that of `UClass`, so that the compiler sees their errors as one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    label = "not a `#[uclass]`",
    note = "put `#[uclass]` on `{Self}`, or name a type that has it"
)]
pub trait AsClass {
    /// Its method table.
    type Methods;
    /// Its description.
    const CLASS: &'static Class;
    /// Seals the trait, so that only a `#[uclass]` has it.
    const SEAL: Seal;

    /// Its default value.
    fn initial() -> Self;

    /// Its method table, on any handle.
    fn methods(handle: &ObjectMethods) -> &Self::Methods;
}

#[diagnostic::do_not_recommend]
impl<T: UClass> AsClass for T {
    type Methods = T::Methods;
    const CLASS: &'static Class = T::CLASS;
    const SEAL: Seal = Seal;

    #[inline]
    fn initial() -> Self {
        Self::default()
    }

    #[inline]
    fn methods(handle: &ObjectMethods) -> &T::Methods {
        handle.as_those_of::<T>()
    }
}

/// Any reflected struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reflected struct",
    label = "not a `#[ustruct]`",
    note = "put `#[ustruct]` on `{Self}`, or name a struct that has it"
)]
pub trait AsStruct {
    /// Its description.
    const STRUCT: &'static Struct;
    /// Its type. Unlike `STRUCT`, that of a generic struct has the arguments.
    const TYPE: &'static Type;
    /// Seals the trait, so that only a `#[ustruct]` has it.
    const SEAL: Seal;

    /// Its default value.
    fn initial() -> Self;

    /// A copy.
    #[must_use]
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: UStruct> AsStruct for T {
    const STRUCT: &'static Struct = T::STRUCT;
    const TYPE: &'static Type = type_of::<T>();
    const SEAL: Seal = Seal;

    #[inline]
    fn initial() -> Self {
        Self::default()
    }

    #[inline]
    fn copy(&self) -> Self {
        self.clone()
    }
}

/// Any reflected enum.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reflected enum",
    label = "not a `#[uenum]`",
    note = "put `#[uenum]` on `{Self}`, or name an enum that has it"
)]
pub trait AsEnum {
    /// Its description.
    const ENUM: &'static Enum;
    /// Its type. Unlike `ENUM`, that of a generic enum has the arguments.
    const TYPE: &'static Type;
}

#[diagnostic::do_not_recommend]
impl<T: UEnum> AsEnum for T {
    const ENUM: &'static Enum = T::ENUM;
    const TYPE: &'static Type = type_of::<T>();
}
