//! The specifier table and the condition grammar, which `uobject` and its macros share.
//!
//! Depend on `uobject` instead: this API may change in any release.

#![forbid(unsafe_code)]

pub mod condition;
#[cfg(test)]
mod reference;
mod spec;
pub mod table;

pub use self::spec::{Form, Placement, Spec, Target};
