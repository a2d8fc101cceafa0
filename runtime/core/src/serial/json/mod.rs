//! The JSON format, which `docs/formats.md` specifies.

mod envelope;
mod float;
mod printer;
mod read;
mod scanner;
mod template;
mod tree;

pub(crate) use envelope::{Index, open, write};
pub(crate) use float::Float;
pub(crate) use printer::{Printer, is_plain};
pub(crate) use read::Reader;
pub(crate) use scanner::{Scanner, is_number};
pub(crate) use tree::{Json, Key, Shape};
