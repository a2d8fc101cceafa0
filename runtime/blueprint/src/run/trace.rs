//! The trace of a script error, which gains a line as it leaves each graph.

use std::fmt;

use uobject_core::{Error, ErrorKind};

/// Of a longer trace, the middle is left out.
const MAX_LINES: usize = 24;

/// The source of a script error. Its own source is the first cause.
#[derive(Clone, Debug)]
struct Trace {
    cause: Error,
    /// Each place from the innermost, with how many times in a row it was passed.
    places: Vec<(String, usize)>,
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        let left_out = MAX_LINES / 2..self.places.len().saturating_sub(MAX_LINES / 2);
        for (n, (place, times)) in self.places.iter().enumerate() {
            match times {
                _ if n == left_out.start && !left_out.is_empty() => {
                    write!(f, "\n    ({} more)", left_out.len())?
                }
                _ if left_out.contains(&n) => {}
                1 => write!(f, "\n    at {place}")?,
                _ => write!(f, "\n    at {place} ({times} times)")?,
            }
        }
        Ok(())
    }
}

impl std::error::Error for Trace {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}

/// `error` as a script error that has passed through `node` of `function`.
#[cold]
pub(super) fn extend(error: Error, function: &str, node: Option<&String>) -> Error {
    let inner = std::error::Error::source(&error).and_then(|source| source.downcast_ref::<Trace>());
    let mut trace = inner.cloned().unwrap_or_else(|| Trace { cause: error, places: Vec::new() });
    let place =
        node.map_or_else(|| function.to_owned(), |node| format!("{function}, node `{node}`"));
    match trace.places.last_mut() {
        Some((last, times)) if *last == place => *times += 1,
        _ => trace.places.push((place, 1)),
    }
    Error::new(ErrorKind::Script, trace.to_string()).caused_by(trace)
}
