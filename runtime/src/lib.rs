//! Unreal's object model for Rust.

// The macros name this crate by its path, also when it uses them itself.
extern crate self as uobject;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
pub mod asset;
mod attributes;
pub mod blueprint;
pub mod call;
pub mod edit;
mod error;
mod gc;
mod heap;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "mass")]
pub mod mass;
mod name;
pub mod prelude;
pub mod reflect;
pub mod serial;
mod store;
pub mod world;

pub use error::{Error, ErrorKind, Position, Result};
pub use gc::{ClassCount, DeltaTime, Holder, Reference, ReferenceChain, Root, Via};
pub use heap::{DataAssetMethods, PackageMethods};
pub use heap::{DisjointHandles, Objects};
#[doc(hidden)]
pub use heap::{HookEntry, HooksOf};
#[doc(hidden)]
pub use inventory::submit as __submit;
pub use name::Name;
pub use prelude::*;
pub use serial::{from_bytes, from_json, from_text, to_bytes, to_json, to_text};
