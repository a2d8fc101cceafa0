//! Classes, structs and functions that are made at run time, and the rules for scripts.
//!
//! A [`TypeBuilder`] takes the definitions of one package, checks them against the program, and
//! registers them all or none. Their objects are then traced, saved and called like any others. A
//! function's body is a Rust closure, or whatever a language compiles: see [`FunctionSource`].
//!
//! ```standalone_crate
//! use uobject::prelude::*;
//! use uobject::script::{FunctionDef, TypeBuilder, TypeDef, Variable};
//!
//! let shout = FunctionDef::new("shout").returns("String").body(|heap, this, _| {
//!     let rage: &u8 = heap.property(this, "rage")?;
//!     Ok("!".repeat(usize::from(*rage)).into())
//! });
//! let goblin = TypeDef::class("Goblin", "Object")
//!     .variable(Variable::new("rage", "u8").default_value(3))
//!     .function(shout);
//! let types = TypeBuilder::new("/Game/Mobs").with(goblin).register()?;
//!
//! let mut heap = Heap::new();
//! let goblin = heap.create(NewObject::<Object>::of(types.class("Goblin")?))?;
//! assert_eq!(heap.call::<String>(goblin, "shout", ())?, "!!!");
//! # uobject::Result::<()>::Ok(())
//! ```

mod access;
mod builder;
mod components;
mod constant;
mod defaults;
mod definition;
mod faults;
mod functions;
mod limits;
mod name_index;
mod order;
mod package;
mod resolve;
mod specifier;
mod type_expr;

pub use builder::{Registered, TypeBuilder};
pub use constant::{Constant, Offset, Token};
pub use definition::{ClosureFunction, Component, FunctionDef, FunctionSource, TypeDef, Variable};
pub use faults::{Faults, Site};
pub use limits::{RunningScript, ScriptLimits};
pub use name_index::NameIndex;
pub use order::dependencies_first;
pub use specifier::{Settings, Subject};

fn fault(message: impl Into<String>) -> crate::Error {
    crate::Error::new(crate::ErrorKind::InvalidDeclaration, message)
}
