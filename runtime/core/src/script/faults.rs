//! Collects everything that is wrong with a script, each fault with its place.

use std::path::Path;

use super::constant::Offset;
use crate::{Error, ErrorKind, Result};

/// Finding a line and a suggestion takes time, and nobody reads more than this.
const MAX_LISTED: usize = 50;
const MAX_WARNINGS: usize = 200;

/// The part of a script that a fault is in.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Site<'a> {
    ty: Option<&'a str>,
    function: Option<&'a str>,
    variable: Option<&'a str>,
    node: Option<&'a str>,
    pin: Option<&'a str>,
}

impl<'a> Site<'a> {
    /// In this class or struct.
    pub fn of_type(name: &'a str) -> Self {
        Self { ty: Some(name), ..Self::default() }
    }

    /// In this function of the type.
    pub fn function(self, name: &'a str) -> Self {
        Self { function: Some(name), ..self }
    }

    /// At this variable or parameter.
    pub fn variable(self, name: &'a str) -> Self {
        Self { variable: Some(name), ..self }
    }

    /// At this node of a graph.
    pub fn node(self, id: &'a str) -> Self {
        Self { node: Some(id), ..self }
    }

    /// At this pin of the node.
    pub fn pin(self, name: &'a str) -> Self {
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

/// The faults and the warnings of one script, so that one attempt shows them all.
#[derive(Debug, Default)]
pub struct Faults<'a> {
    text: &'a str,
    file: Option<&'a Path>,
    listed: Vec<Error>,
    count: usize,
    warnings: Vec<Error>,
}

impl<'a> Faults<'a> {
    /// An empty list for the script `text`, in which each [`Offset`] counts.
    #[must_use]
    pub fn new(text: &'a str, file: Option<&'a Path>) -> Self {
        Self { text, file, ..Self::default() }
    }

    /// Adds a fault.
    pub fn add(&mut self, site: Site<'_>, at: Offset, error: Error) {
        self.count += 1;
        if self.count <= MAX_LISTED {
            self.listed.push(at.locate(site.name(error), self.text));
        }
    }

    /// The value of `result`, or else its error as a fault.
    pub fn take<T>(&mut self, site: Site<'_>, at: Offset, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(site, at, error)).ok()
    }

    /// Notes something that does not stop the script from working.
    pub fn warn(&mut self, site: Site<'_>, at: Offset, message: String) {
        if self.warnings.len() < MAX_WARNINGS {
            let warning = at.locate(site.name(Error::other(message)), self.text);
            self.warnings.push(self.file.into_iter().fold(warning, Error::in_file));
        }
    }

    /// How many faults have been added.
    #[must_use]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The warnings if there is no fault, or else one error that lists the faults.
    pub fn finish(mut self, kind: ErrorKind, subject: &str) -> Result<Vec<Error>> {
        let heading = match self.count {
            0 => return Ok(self.warnings),
            1 => format!("{subject} has a fault"),
            count @ ..=MAX_LISTED => format!("{subject} has {count} faults"),
            count => format!("{subject} has {count} faults, of which these are the first"),
        };
        self.listed.sort_by_key(|fault| match fault.position() {
            Some(crate::Position::Text { line, column }) => (line, column),
            _ => (0, 0),
        });
        Err(self.file.into_iter().fold(Error::several(kind, heading, self.listed), Error::in_file))
    }
}
