//! The core of `uobject`: reflection, the heap, the collector, calls, worlds, saving, assets and
//! editing. Programs depend on `uobject`, which exports all of this.

// Lower layers hold parts that only optional features call. Unused code is found with all of them on.
#![cfg_attr(not(all(feature = "editing", feature = "script")), allow(unused))]

// The macros name this crate by its path, also when it uses them itself.
extern crate self as uobject;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
#[cfg(feature = "assets")]
pub mod asset;
mod attributes;
pub mod call;
#[cfg(feature = "editing")]
pub mod edit;
mod error;
mod gc;
mod heap;
mod name;
pub mod prelude;
pub mod reflect;
#[cfg(feature = "script")]
pub mod script;
#[cfg(feature = "saving")]
pub mod serial;
mod store;
pub mod world;

pub use error::{Error, ErrorKind, Position, Result};
pub use gc::{ClassCount, ClusterStats, DeltaTime, Holder, Reference, ReferenceChain, Root, Via};
pub use heap::{DataAssetMethods, GameplayTagList, PackageMethods};
pub use heap::{DisjointHandles, Extension, HeapEvent, Listener, Objects, SubobjectKey};
#[doc(hidden)]
pub use heap::{HookEntry, HooksOf};
#[doc(hidden)]
pub use inventory::submit as __submit;
pub use name::{Name, lookup};
pub use prelude::*;
#[doc(hidden)]
pub use reflect::tags::NativeGameplayTag;
// Not in the prelude, where they would clash with types of these names that a program imports by a glob.
pub use reflect::tags::{GameplayTag, GameplayTagContainer, GameplayTagQuery};
#[cfg(feature = "saving")]
pub use serial::text::{from_text, to_text};
#[cfg(feature = "saving")]
pub use serial::values::{from_bytes, from_json, to_bytes, to_json};
