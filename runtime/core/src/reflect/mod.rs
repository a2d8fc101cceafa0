//! Reflection: handles, descriptions of types, and views of values.
//!
//! The macros emit static tables. This module links them on first use, and compiles them into the
//! plans that copy, compare and trace values.

// One of the crate's two modules with unsafe code: raw access to values.
#![allow(unsafe_code)]

mod adapter;
mod cache;
mod class;
#[cfg(feature = "saving")]
pub(crate) mod codec;
mod collection;
mod collection_mut;
mod column;
mod compare;
mod convert;
mod copy;
mod debug;
pub(crate) mod declare;
mod delegate;
mod describes;
pub(crate) mod dynamic;
mod enumeration;
pub(crate) mod fields;
mod flags;
mod foreign;
mod forward;
pub(crate) mod generic;
mod handle;
mod huge_pages;
mod identity;
mod instanced;
pub(crate) mod interface;
mod list;
mod list_adapter;
mod listeners;
pub(crate) mod map;
mod map_adapter;
mod meta;
mod number;
mod numbering;
mod packed;
pub(crate) mod path;
mod plain;
mod plan;
mod property;
mod registry;
pub(crate) mod rules;
mod size;
mod soft;
mod standard;
mod struct_or_tuple;
mod structure;
mod subclass;
pub(crate) mod tags;
mod text;
pub(crate) mod trace;
mod ty;
mod typed;
pub(crate) mod validate;
mod value;
mod view;
mod view_mut;
mod visit;
pub(crate) mod with;
mod wrapper;

pub use adapter::{AdaptedType, Adapter, adapted, adapted_type};
pub use class::{Class, Concrete, IsA, Lineage, Object, ObjectMethods, UClass};
pub use collection::{ListRef, MapRef, SetRef};
pub(crate) use collection_mut::out_of_range;
pub use collection_mut::{ListMut, MapMut, SetMut};
pub use column::Column;
pub(crate) use convert::{NoObjects, ObjectLookup};
pub(crate) use copy::{Copying, Duplicator};
pub use delegate::{Binding, Delegate, DelegateParams, MulticastDelegate, Signature};
pub use enumeration::{Enum, UEnum, Variant};
pub use flags::{ClassFlags, PropertyFlags};
#[cfg(feature = "bitflags")]
pub use foreign::BitFlags;
#[cfg(feature = "bitflags")]
#[doc(hidden)]
pub use foreign::FlagsName;
#[cfg(feature = "saving")]
#[doc(hidden)]
pub use foreign::SerdeAdapter;
pub(crate) use forward::forward;
use generic::{Instance, Recipe};
pub use handle::{ObjectId, ObjectPtr, WeakObjectPtr};
pub use huge_pages::reserve_huge;
pub(crate) use identity::{BUILT_IN, crate_of};
pub use instanced::{AnyStruct, InstancedStruct, StructBase};
pub use interface::{Interface, InterfacePtr, UInterface};
pub use list::{ArrayType, ListType};
pub use list_adapter::ListAdapter;
pub(crate) use listeners::Listeners;
pub use map::{MapType, Order, SetType};
pub use map_adapter::MapAdapter;
pub use meta::{Meta, MetaEntry, MetaValue};
pub use number::{Number, NumberKind};
pub use numbering::Numbering;
pub use packed::InstancedStructContainer;
pub use path::{PathRef, PathStep, PropertyPath, Segment};
pub(crate) use plain::PlainField;
pub use property::Property;
pub use registry::{Registry, registry};
pub(crate) use size::Sizer;
pub use soft::{SoftClassPtr, SoftObjectPtr};
pub(crate) use standard::STANDARD_TYPES;
pub use struct_or_tuple::StructOrTuple;
pub use structure::{Struct, UStruct};
pub use subclass::SubclassOf;
// Derives that only say which attribute to write.
pub use text::{Text, TextIdentity};
pub use ty::{Kind, Reflect, Type, TypeOf, type_of};
pub(crate) use typed::{typed_struct, wrapper_type};
#[doc(hidden)]
pub use uobject_macros::{UClass, UEnum, UStruct};
pub use value::Value;
pub use view::{EnumRef, StructRef, TupleRef, ValueRef, View};
pub use view_mut::{
    AdaptedMut, EnumMut, InstancedMut, NumberMut, OptionMut, StructMut, TupleMut, ValueMut, ViewMut,
};
pub use visit::{
    AnyType, Flow, Handles, Hold, OfType, References, SoftReferences, StrongHandles, TypeSet,
    ValuePart, Visit, VisitMut,
};
pub(crate) use wrapper::default_of;
pub use wrapper::{OptionType, TupleField};
