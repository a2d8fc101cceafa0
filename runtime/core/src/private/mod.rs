//! Everything of the runtime that the macros' output names. Not public API.

mod named;
pub mod needs;
mod probe;

pub use core::ops::{Deref, DerefMut};
pub use core::option::Option::{None, Some};
pub use core::{clone::Clone, default::Default, marker::Send, marker::Sync, module_path};

pub use uobject_macros::Declaration;

pub use self::named::{AsClass, AsEnum, AsStruct};
pub use self::needs::{FieldClone, FieldDefault, Verdict};
pub use self::probe::{Opaque, OpaqueDefault, Probe, ReportsReferences};
pub use crate::__needs_saving as needs_saving;
pub use crate::call::private as call;
#[cfg(feature = "saving")]
pub use crate::reflect::SerdeAdapter;
pub use crate::reflect::declare::{
    DEPENDENT, Registration, VariantDecl, class_body, class_type, is_unreflected, struct_type,
};
pub use crate::reflect::fields::{
    Fields, ListIncomparable, NextContainer, NextOpaque, Unreflected, erased,
};
pub use crate::reflect::generic::{AnyMigration, Argument, Body, Faults, Generic, generic_type};
pub use crate::reflect::rules::{is_const_class, is_script_type};
pub use crate::reflect::with::{AnyRoute, With, described};
pub use crate::reflect::{
    Adapter, Class, Concrete, Enum, InterfacePtr, IsA, Kind, Lineage, Meta, MetaEntry, MetaValue,
    NumberKind, Object, ObjectMethods, Reflect, StrongHandles, Struct, TypeOf, UClass, UEnum,
    UInterface, UStruct, adapted_type, type_of,
};
#[cfg(feature = "saving")]
pub use crate::serial::migrate::Migration;

/// Expands to the code for a specifier that needs the feature `saving`.
#[cfg(feature = "saving")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_saving {
    ($specifier:literal, $($code:tt)*) => { $($code)* };
}

/// Refuses a specifier that needs the feature `saving`.
#[cfg(not(feature = "saving"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_saving {
    ($specifier:literal, $($code:tt)*) => {
        ::core::compile_error! {
            ::core::concat!("`", $specifier, "` needs uobject's feature `saving`; turn it on in Cargo.toml")
        }
    };
}

/// The rules that the compiler evaluates.
pub mod rules {
    pub use crate::reflect::rules::*;
}

/// Fills a place in the expansion of a faulty item, which is compiled only to be refused.
#[must_use]
pub const fn stand_in<T>() -> T {
    panic!("this declaration has an error that is reported elsewhere")
}
