//! Checked edits and undo: the rules of an editor, with no user interface.
//!
//! [`Heap::edit_property`](crate::Heap::edit_property) and [`Heap::edit`](crate::Heap::edit) change
//! a value as a designer may. [`Heap::transact`](crate::Heap::transact) makes any code one step of
//! undo. A [`Field`] says what to show for a value, and which choices to offer.

mod action;
mod apply;
mod base;
mod choices;
mod clipboard;
mod condition;
mod defaults;
mod describe;
mod elements;
mod field;
mod inline;
mod rename;
mod retype;
mod route;
mod rules;
mod tables;
mod texts;
mod undo;

pub use apply::Edit;
pub use describe::Category;
pub use field::Field;
pub use route::FieldValue;
pub use rules::Access;
pub use undo::{TransactionOutcome, UndoLimits};

pub use crate::heap::ChangeCause;
