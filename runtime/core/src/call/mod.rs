//! Reflected functions: calls by name, virtual dispatch, pins, delegates and interfaces.
//!
//! Each function has a thunk that takes a *frame*: one [`Value`](crate::Value) for each parameter,
//! of exactly its type. A call with exactly the Rust signature's types needs no frame, and goes
//! through a typed pointer. The arguments of any other are matched to the parameters and converted
//! in a frame on the stack, and one that does not fit fails the call before the body runs.

mod arguments;
mod body;
mod broadcast;
mod catalog;
mod closures;
#[cfg(feature = "saving")]
mod console;
mod declare;
#[cfg(feature = "script")]
mod define;
mod delegate;
#[cfg(feature = "saving")]
mod export;
mod function;
mod interface;
mod invoke;
mod matching;
mod options;
mod param;
mod passing;
mod pins;
#[doc(hidden)]
pub mod private;
mod returning;
mod rules;
mod run;
mod script;
mod site;
mod table;
mod thunk;

pub use arguments::{Arguments, CallArgs};
pub use body::{Body, HeapAccess};
pub use closures::DelegateHandle;
#[cfg(feature = "script")]
pub(crate) use define::define_functions;
pub use delegate::{AnyDelegate, Method};
pub use function::{Function, FunctionFlags};
pub use param::{Direction, Param};
pub use passing::{Argument, Out};
pub use pins::{ArgumentSource, Pin, PinKind};
pub use returning::CallResult;
pub use run::{CallHook, HookAction};
pub use script::{ScriptDelegate, ScriptProperty};
