//! Unreal's object model for Rust.

// The macros name this crate by its path, also when it uses them itself.
extern crate self as uobject;

mod error;
#[cfg(doctest)]
mod manual;
mod name;
pub mod prelude;
pub mod reflect;

pub use error::{Error, ErrorKind, Position, Result};
#[doc(hidden)]
pub use inventory as __inventory;
pub use name::Name;
pub use prelude::*;
