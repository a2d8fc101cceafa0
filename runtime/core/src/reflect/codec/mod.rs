//! Raw access for the binary format: places inside values, and runs of plain fields.
//!
//! Offsets and types come only from a [`Type`](super::Type), and each use checks the value's type
//! once, so the code that plans a file stays safe whatever the file says.

mod leaf;
mod place;
mod run;
mod tail;
pub(crate) mod wire;

pub(crate) use leaf::Leaf;
pub(crate) use place::{Place, Places};
pub(crate) use run::Run;
pub(crate) use tail::append;
