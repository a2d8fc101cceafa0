//! The binary format, which `docs/formats.md` specifies.

mod decode;
mod frame;
mod plan;
mod prefetch;
mod read;
mod schema;
mod shapes;
mod tagged;
mod write;

pub(super) use decode::Decoder;
pub(super) use frame::{Index, finish, open};
pub(super) use read::Reader;
pub(super) use schema::{Basic, Schema};
pub(super) use tagged::Output;
pub(super) use write::{write, write_entries};
