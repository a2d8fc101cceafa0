//! Blueprints for `uobject`. Programs depend on that crate with the feature `blueprint`,
//! and find all of this in `uobject::blueprint`.

#![forbid(unsafe_code)]

// `document` is what a file says. `register` hands its types to the core's builder, which has `compile`
// turn each graph into a program for `run`. `mount` finds the files.

mod compile;
mod document;
mod mount;
mod register;
mod run;

pub use document::{Blueprint, Graph, Node, TypeDef};
pub use mount::LoadBlueprints;
pub use uobject_core::script::{Component, Registered, ScriptLimits, Variable};
