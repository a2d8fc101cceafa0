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
//! | Scripting | [`call`], [`world`], [`script`]; `blueprint`, behind the feature of that name |
//! | Checked edits and undo | [`edit`] |
//! | Entities | `mass`, behind the feature of that name |

#![forbid(unsafe_code)]

// These are modules, not renamed crates, so that rustc's messages give paths that a program can write.
#[cfg(feature = "blueprint")]
pub mod blueprint;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "mass")]
pub mod mass;

#[doc(inline)]
pub use uobject_core::*;

/// The macros, traits and types that most programs need: `use uobject::prelude::*;`.
///
/// `Result` and `Error` are left out, so that they never hide a program's own.
pub mod prelude {
    #[cfg(feature = "blueprint")]
    #[doc(inline)]
    pub use uobject_blueprint::LoadBlueprints;
    #[doc(inline)]
    pub use uobject_core::prelude::*;
}
