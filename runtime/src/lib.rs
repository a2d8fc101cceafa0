//! Unreal's object model for Rust, with no Unreal.
//!
//! Annotate a field once, and a tracing collector, a serializer, Blueprint-style calls and a details
//! panel all know about it. Objects live in a [`Heap`], and are reached through checked handles.
//!
//! ```
//! use uobject::prelude::*;
//!
//! #[uclass]
//! pub struct Lantern {
//!     #[uproperty(edit_anywhere, default = 60)]
//!     pub oil: u32,
//!     #[uproperty]
//!     pub lit_from: ObjectPtr<Lantern>,
//! }
//!
//! let mut heap = Heap::new();
//! let first = heap.add(Lantern::default());
//! let second = heap.add(Lantern { lit_from: first, oil: 5 });
//! heap.add_to_root(second);
//! heap.collect();
//! assert_eq!(heap.property::<u32>(second, "lit_from.oil")?, &60);
//! # uobject::Result::<()>::Ok(())
//! ```
//!
//! | For | See |
//! |---|---|
//! | Declaring types and functions | [`macro@uclass`], [`macro@ustruct`], [`macro@uenum`], [`macro@ufunction`] |
//! | Making, finding and collecting objects | [`Heap`] |
//! | Descriptions of types, and values of any type | [`reflect`] |
//! | Saving and loading | [`serial`], [`asset`] |
//! | Scripting | [`call`], [`world`]; `blueprint`, behind the feature of that name |
//! | Checked edits and undo | [`edit`] |
//! | Entities | `mass`, behind the feature of that name |

// Lower floors hold parts that only these two features call. Unused code is found with both on.
#![cfg_attr(not(all(feature = "blueprint", feature = "mass")), allow(dead_code, unused_imports))]

// The macros name this crate by its path, also when it uses them itself.
extern crate self as uobject;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
pub mod asset;
mod attributes;
#[cfg(feature = "blueprint")]
pub mod blueprint;
pub mod call;
mod compact;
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
pub use serial::text::{from_text, to_text};
pub use serial::values::{from_bytes, from_json, to_bytes, to_json};
