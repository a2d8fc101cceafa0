//! What the function macros name. None of it is API.

pub use std::convert::From;
pub use std::default::Default;
pub use std::ops::Deref;
pub use std::option::Option::{None, Some};
pub use std::primitive::{bool, str, u8, u64};
pub use std::string::String;
pub use std::vec::Vec;
pub use std::{module_path, panic};

pub use super::body::{Code, Entry, Thunk};
pub use super::declare::*;
pub use super::delegate::method;
pub use super::interface::{
    Entries, Extendable, Implementable, ImplementedBy, Implements, Keyless,
};
pub use super::passing::Pass;
pub use super::rules::*;
pub use super::site::*;
pub use super::thunk::*;
pub use super::{Direction, HeapAccess, Method, Out};
pub use crate::__private::{AsEnum, AsStruct, ReportsReferences, struct_type};
pub use crate::__private::{is_const_class, is_script_type, stand_in};
pub use crate::heap::HooksOf;
pub use crate::heap::hooks::RegisteredHooks;
pub use crate::reflect::interface::Conformance;
pub use crate::reflect::{Interface, Meta, MetaEntry, MetaValue, UClass, UInterface};
pub use crate::reflect::{InterfacePtr, Object, ObjectId, ObjectMethods, ObjectPtr};
pub use crate::{__submit as submit, Heap};
