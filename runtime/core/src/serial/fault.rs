//! The errors that every format shares.

use std::fmt::Display;

use super::limits::Budget;
use crate::error::{Error, ErrorKind, Position};
use crate::reflect::codec::wire::WireError;

#[cold]
pub(crate) fn damaged(cause: impl Display) -> Error {
    let message = format!("the file is damaged: {cause}; restore it from a copy");
    Error::new(ErrorKind::Corrupt, message)
}

/// The error for a file that has version `found` of `subject`, such as "the JSON format", when the
/// program reads up to version `known`.
#[cold]
#[must_use]
pub fn newer_version(subject: impl Display, found: u64, known: u64) -> Error {
    let message = format!(
        "the file comes from a newer program: it has version {found} of {subject}, and this \
         program knows up to version {known}; update the program to open it"
    );
    Error::new(ErrorKind::NewerVersion, message)
}

#[cold]
pub(crate) fn wire(error: WireError, offset: usize, budget: &Budget) -> Error {
    match error {
        WireError::End => damaged("a value runs past its end"),
        WireError::Invalid => damaged("a value does not fit the file's own schema"),
        WireError::Allocation => budget.spent(),
    }
    .at(Position::Byte(offset))
}
