//! Reflected functions: calls by name, virtual dispatch, pins, delegates and interfaces.
//!
//! Each function has a thunk that takes a *frame*: one [`Value`](crate::Value) for each parameter,
//! of exactly its type. A call with exactly the Rust signature's types needs no frame, and goes
//! through a typed pointer. Any other is matched to the parameters and converted, and fails before
//! the body runs.

mod arguments;
mod catalog;
mod console;
mod declare;
mod define;
mod delegate;
mod delegate_by_name;
mod export;
mod function;
mod interface;
mod invoke;
mod options;
mod param;
mod pins;
#[doc(hidden)]
pub mod private;
mod rules;
mod script;
mod site;
mod table;
mod thunk;

pub use arguments::{Argument, Arguments, CallArgs, CallResult, Out};
pub(crate) use define::{Body, NewFunction, define_functions};
pub use delegate::{AnyDelegate, Method};
pub use function::{Function, FunctionFlags};
pub use param::{Direction, Param};
pub(crate) use pins::Source;
pub use pins::{Pin, PinKind};
pub(crate) use script::ScriptProperty;
