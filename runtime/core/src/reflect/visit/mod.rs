//! Walking values of any type: their parts, the references in them, and two values side by side.
//!
//! The collector does not come here. It has a compiled schema, in `trace/`.

mod can_hold;
mod parts;
mod read;
mod references;
mod rewrite;

pub use can_hold::{AnyType, Handles, OfType, References, SoftReferences, StrongHandles, TypeSet};
pub use parts::{Hold, ValuePart};
pub use read::{Flow, Visit};
pub use rewrite::VisitMut;
