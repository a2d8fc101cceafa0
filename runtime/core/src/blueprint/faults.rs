//! Collects everything that is wrong with a Blueprint, each fault with its place.

use super::asset::{At, Source};
use crate::{Error, ErrorKind, Result};

/// Finding a line and a suggestion takes time, and nobody reads more than this.
const MOST_LISTED: usize = 50;
const MOST_WARNINGS: usize = 200;

/// The part of a Blueprint that a fault is in.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'a> {
    ty: Option<&'a str>,
    function: Option<&'a str>,
    variable: Option<&'a str>,
    node: Option<&'a str>,
    pin: Option<&'a str>,
}

impl<'a> Site<'a> {
    pub(super) fn of_type(name: &'a str) -> Self {
        Self { ty: Some(name), ..Self::default() }
    }

    pub(super) fn function(self, name: &'a str) -> Self {
        Self { function: Some(name), ..self }
    }

    pub(super) fn variable(self, name: &'a str) -> Self {
        Self { variable: Some(name), ..self }
    }

    pub(super) fn node(self, id: &'a str) -> Self {
        Self { node: Some(id), ..self }
    }

    pub(super) fn pin(self, name: &'a str) -> Self {
        Self { pin: Some(name), ..self }
    }

    fn name(self, mut error: Error) -> Error {
        let parts = [("variable", self.variable), ("node", self.node), ("pin", self.pin)];
        let parts = parts.iter().filter_map(|(noun, name)| Some(format!("{noun} `{}`", (*name)?)));
        let parts: Vec<_> = parts.collect();
        if !parts.is_empty() {
            error = error.context(parts.join(", "));
        }
        match (self.ty, self.function) {
            (Some(ty), Some(function)) => error.in_object(format_args!("{ty}.{function}")),
            (Some(ty), None) => error.in_object(ty),
            _ => error,
        }
    }
}

pub(super) struct Faults<'a> {
    source: &'a Source,
    listed: Vec<Error>,
    count: usize,
    warnings: Vec<Error>,
}

impl<'a> Faults<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, listed: Vec::new(), count: 0, warnings: Vec::new() }
    }

    pub(super) fn add(&mut self, site: Site<'_>, at: At, error: Error) {
        self.count += 1;
        if self.count <= MOST_LISTED {
            self.listed.push(self.source.place(site.name(error), at));
        }
    }

    /// The value of `result`, or else its error as a fault.
    pub(super) fn take<T>(&mut self, site: Site<'_>, at: At, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(site, at, error)).ok()
    }

    /// Notes something that does not stop the Blueprint from working.
    pub(super) fn warn(&mut self, site: Site<'_>, at: At, message: String) {
        if self.warnings.len() < MOST_WARNINGS {
            let warning = self.source.place(site.name(Error::other(message)), at);
            self.warnings.push(self.source.name_file(warning));
        }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// The warnings if there is no fault, or else one error that lists the faults.
    pub(super) fn finish(&mut self, kind: ErrorKind, subject: &str) -> Result<Vec<Error>> {
        let heading = match self.count {
            0 => return Ok(std::mem::take(&mut self.warnings)),
            1 => format!("{subject} has a fault"),
            count @ ..=MOST_LISTED => format!("{subject} has {count} faults"),
            count => format!("{subject} has {count} faults, of which these are the first"),
        };
        let mut faults = std::mem::take(&mut self.listed);
        faults.sort_by_key(|fault| match fault.position() {
            Some(crate::Position::Text { line, column }) => (line, column),
            _ => (0, 0),
        });
        Err(self.source.name_file(Error::several(kind, heading, faults)))
    }
}
