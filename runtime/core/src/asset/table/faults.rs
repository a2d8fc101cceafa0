//! The faults of one import: the first ones in the file, and a count of the rest.

use crate::reflect::Struct;
use crate::{Error, Position, Result};

const LISTED: usize = Error::LISTED;

#[derive(Default)]
pub(super) struct Faults {
    first: Vec<Error>,
    count: usize,
}

impl Faults {
    pub(super) fn push(&mut self, fault: Error) {
        self.count += 1;
        self.first.push(fault);
        if self.first.len() == 2 * LISTED {
            self.keep_first();
        }
    }

    /// Names are checked in batches, so faults are not found in the order of the file.
    fn keep_first(&mut self) {
        self.first.sort_by_key(|fault| line_and_column(fault.position()));
        self.first.truncate(LISTED);
    }

    pub(super) fn finish(mut self, body: &Struct) -> Result<()> {
        self.keep_first();
        let Some(first) = self.first.first() else { return Ok(()) };
        let places = match self.count {
            1 => "1 place".to_owned(),
            count @ ..=LISTED => format!("{count} places"),
            count => format!("{count} places, of which these are the first {LISTED}"),
        };
        let heading = format!("the table of `{body}` was not imported; correct {places}");
        Err(Error::several(first.kind(), heading, self.first))
    }
}

pub(super) fn line_and_column(position: Option<Position>) -> (usize, usize) {
    if let Some(Position::Text { line, column }) = position { (line, column) } else { (0, 0) }
}
