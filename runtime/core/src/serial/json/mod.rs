//! JSON as a tree with positions, for file formats of your own that hold reflected values.

// The other modules are the JSON format of saved files, which `docs/formats.md` specifies.

mod dividers;
mod envelope;
mod labels;
mod printer;
mod read;
mod scanner;
mod tree;
mod write;

pub(crate) use dividers::{add_dividers, remove_dividers};
pub(crate) use envelope::{Index, open};
pub(crate) use printer::Printer;
pub(crate) use read::Reader;
pub(crate) use scanner::Scanner;
pub use tree::{Json, Key, Shape};
pub(crate) use write::write;
