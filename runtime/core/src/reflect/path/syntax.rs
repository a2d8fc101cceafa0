//! The syntax of property paths.

use super::Segment;
use crate::reflect::Value;
use crate::{Error, ErrorKind, Result};

/// Where the string that opens at `start` closes.
pub(crate) fn closing_quote(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match *bytes.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn unquote(text: &str) -> String {
    let Some(inner) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return text.to_owned();
    };
    let mut chars = inner.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) }))
        .collect()
}

/// The length of the field name that `text` starts with.
#[inline(always)]
pub(super) fn name_length(text: &[u8]) -> usize {
    text.iter().position(|byte| matches!(byte, b'.' | b'[')).unwrap_or(text.len())
}

/// The index that `text` starts with, and what follows its `]`. With a leading zero it is no index
/// but a key, so that `[007]` finds "007".
#[inline(always)]
pub(super) fn index_at(mut text: &[u8]) -> Option<(usize, &[u8])> {
    let mut index: Option<usize> = None;
    loop {
        match *text {
            [b']', ref rest @ ..] => return Some((index?, rest)),
            [digit @ b'0'..=b'9', ref rest @ ..] if index != Some(0) => {
                index =
                    Some(index.unwrap_or(0).checked_mul(10)?.checked_add((digit - b'0').into())?);
                text = rest;
            }
            _ => return None,
        }
    }
}

/// The segments of the path `text`.
pub(super) fn parse(text: &str) -> Result<Vec<Segment>> {
    let (mut segments, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let read = match rest.as_bytes()[0] {
            b'[' => bracket(&rest[1..]),
            _ if segments.is_empty() => field(rest),
            b'.' => field(&rest[1..]),
            _ => Err(("`.` or `[`", rest)),
        };
        let segment;
        (segment, rest) = read.map_err(|(expected, rest)| {
            let column = text[..text.len() - rest.len()].chars().count() + 1;
            let message = format!(
                "`{text}` is not a property path: expected {expected} at column {column}, as in `a.b[3]`"
            );
            Error::new(ErrorKind::Syntax, message)
        })?;
        segments.push(segment);
    }
    Ok(segments)
}

/// A segment and the text after it; or what was expected, and the text from that place on.
type Parsed<'a> = Result<(Segment, &'a str), (&'static str, &'a str)>;

fn field(text: &str) -> Parsed<'_> {
    let (name, rest) = text.split_at(name_length(text.as_bytes()));
    if name.is_empty() || name.contains(']') {
        return Err(("a field name", text));
    }
    Ok((Segment::Field(name.into()), rest))
}

/// Reads what follows a `[`.
fn bracket(text: &str) -> Parsed<'_> {
    let bytes = text.as_bytes();
    if let Some((index, rest)) = index_at(bytes) {
        return Ok((Segment::Index(index), &text[text.len() - rest.len()..]));
    }
    let len = if text.starts_with('"') {
        closing_quote(bytes, 0).map(|at| at + 1)
    } else {
        text.find(']')
    };
    let (key, rest) = text.split_at(len.unwrap_or(text.len()));
    if key.is_empty() {
        return Err(("an index or a key", text));
    }
    Ok((Segment::Key(Value::new(unquote(key))), rest.strip_prefix(']').ok_or(("`]`", rest))?))
}
