//! The punctuation of Unreal's literals: quotes, parentheses, commas and `Name=`.
//!
//! What a bare word means depends on the type that it is read as, so nothing here builds a tree.
//! Each function takes one layer off a piece of text.

use std::borrow::Cow;
use std::fmt::Write;

use crate::error::{Error, ErrorKind, Position, Result};
pub(crate) use crate::reflect::path::closing_quote;
use crate::serial::Limits;
use crate::serial::node::{Operation, excerpt};

/// The error for text that is not what its type needs.
#[cold]
pub(crate) fn expected(what: impl std::fmt::Display, found: &str) -> Error {
    let message = match found {
        "" => format!("expected {what}, found nothing"),
        _ => format!("expected {what}, found `{}`", excerpt(found)),
    };
    Error::new(ErrorKind::TypeMismatch, message)
}

/// Where the first `stop` stands that is outside all quotes and parentheses.
pub(crate) fn find_outside(text: &str, stop: u8) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
    loop {
        match *bytes.get(at)? {
            byte if byte == stop && depth == 0 => return Some(at),
            b'"' => at = closing_quote(bytes, at)?,
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
}

/// Checks that quotes and parentheses pair up, and do not nest too deeply.
pub(crate) fn check(text: &str, limits: &Limits) -> Result<()> {
    let bytes = text.as_bytes();
    let at_byte = |error: Error, at| error.at(Position::in_text(bytes, at));
    let fault = |message: &str, at| Err(at_byte(Error::new(ErrorKind::Syntax, message), at));
    let (mut at, mut open) = (0, Vec::new());
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => match closing_quote(bytes, at) {
                Some(end) => at = end,
                None => return fault("this quote is never closed; write `\\\"` for a quote", at),
            },
            b'(' => {
                limits.deeper(open.len()).map_err(|error| at_byte(error, at))?;
                open.push(at);
            }
            b')' if open.pop().is_none() => return fault("this `)` closes nothing", at),
            _ => {}
        }
        at += 1;
    }
    open.pop().map_or(Ok(()), |at| fault("this `(` is never closed; add a `)`", at))
}

/// What is inside the `( .. )` that `text` starts with, and what follows it.
pub(crate) fn split_group(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix('(')?;
    find_outside(rest, b')').map(|end| (rest[..end].trim(), &rest[end + 1..]))
}

/// What is inside the parentheses, if all of `text` is one `( .. )`.
pub(crate) fn group(text: &str) -> Option<&str> {
    split_group(text).filter(|(_, rest)| rest.is_empty()).map(|(inner, _)| inner)
}

/// The two parts of `Head( .. )`.
pub(crate) fn call(text: &str) -> Option<(&str, &str)> {
    let (head, rest) = text.split_at(text.find('(')?);
    Some((head.trim_end(), group(rest)?)).filter(|_| !head.is_empty() && !head.contains('"'))
}

/// The items of a group, trimmed. A comma after the last one means nothing.
pub(crate) fn items(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = find_outside(rest, b',').or((!rest.is_empty()).then_some(rest.len()))?;
        let item = rest[..end].trim_end();
        rest = rest.get(end + 1..).unwrap_or_default();
        Some(item)
    })
}

/// One line of an object, or one item of a struct.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Assignment<'a> {
    pub(crate) name: &'a str,
    pub(crate) operation: Operation,
    pub(crate) value: &'a str,
}

impl<'a> Assignment<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let at = text.bytes().position(|byte| matches!(byte, b'=' | b'('))?;
        if text[at..].starts_with('(')
            && let Some(call) = Self::call(&text[..at], &text[at..])
        {
            return Some(call);
        }
        let (left, value) = text.split_once('=')?;
        let (name, index) = indexed(left.trim());
        Self::new(name, index.map_or(Operation::Set, Operation::SetElement), value.trim())
    }

    /// On a line of its own, `Name.Empty` needs no parentheses. In a group it could be a tag.
    pub(crate) fn parse_line(line: &'a str) -> Option<Self> {
        Self::parse(line)
            .or_else(|| Self::call(line, "()").filter(|it| it.operation == Operation::Empty))
    }

    fn call(head: &'a str, arguments: &'a str) -> Option<Self> {
        // `/Script/Game.Add(..)` is an instanced struct.
        let (name, word) = head.rsplit_once('.').filter(|_| !head.contains('/'))?;
        let known = [
            ("Add", Operation::Add),
            ("Remove", Operation::Remove),
            ("RemoveIndex", Operation::RemoveIndex),
            ("Empty", Operation::Empty),
        ];
        let (_, operation) = known.iter().find(|it| word.trim().eq_ignore_ascii_case(it.0))?;
        Self::new(name.trim(), *operation, group(arguments)?)
    }

    fn new(name: &'a str, operation: Operation, value: &'a str) -> Option<Self> {
        // Properties of classes made at run time may have spaces in their names.
        let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
        let is_name =
            !name.is_empty() && !name.contains(['"', '(', ')', '[', ']', ',', '\'', '\\']);
        is_name.then_some(Self { name, operation, value })
    }
}

/// Splits the index off `Name[2]` or `Name(2)`.
pub(crate) fn indexed(key: &str) -> (&str, Option<usize>) {
    let split = |(open, close): (char, char)| {
        let (name, index) = key.strip_suffix(close)?.split_once(open)?;
        Some((name.trim_end(), Some(index.trim().parse().ok()?)))
    };
    [('[', ']'), ('(', ')')].into_iter().find_map(split).unwrap_or((key, None))
}

/// The characters of `text`, if all of it is one quoted string.
pub(crate) fn unquote(text: &str) -> Option<Cow<'_, str>> {
    if !text.starts_with('"') || closing_quote(text.as_bytes(), 0)? + 1 != text.len() {
        return None;
    }
    let mut rest = &text[1..text.len() - 1];
    if !rest.contains('\\') {
        return Some(rest.into());
    }
    let mut out = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('\\') {
        // An unknown escape keeps its backslash, as in a Windows path.
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        out.push_str(before);
        out.push(character);
        rest = &after[length..];
    }
    Some((out + rest).into())
}

/// The character that the text after a backslash stands for, and how long that text is.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |digits: usize| {
        let code = text.get(1..=digits).filter(|code| code.bytes().all(|b| b.is_ascii_hexdigit()));
        Some((char::from_u32(u32::from_str_radix(code?, 16).ok()?)?, 1 + digits))
    };
    match text.bytes().next()? {
        b'n' => Some(('\n', 1)),
        b'r' => Some(('\r', 1)),
        b't' => Some(('\t', 1)),
        byte @ (b'"' | b'\'' | b'\\') => Some((byte.into(), 1)),
        b'u' => hex(4),
        b'U' => hex(8),
        _ => None,
    }
}

/// The characters of a string that may or may not be quoted.
pub(crate) fn string(text: &str) -> Cow<'_, str> {
    unquote(text).unwrap_or(text.into())
}

/// Writes `text` as a quoted string on one line.
pub(crate) fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character.is_control() => _ = write!(out, "\\u{:04X}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// The path in any of Unreal's spellings of a reference, or `None` for a null one.
///
/// They are `Path`, `Class'Path'` and `Class'"Path"'`, each with or without quotes around it.
pub(crate) fn object_path(text: &str) -> Option<Cow<'_, str>> {
    fn inner(text: &str) -> Cow<'_, str> {
        let Some((class, path)) = text.strip_suffix('\'').and_then(|text| text.split_once('\''))
        else {
            return text.trim().into();
        };
        let path = path.trim_matches('"').trim().into();
        if class.rsplit('.').next() == Some("Package") { path } else { main_asset(path) }
    }
    let path = match string(text) {
        Cow::Borrowed(text) => inner(text),
        Cow::Owned(text) => inner(&text).into_owned().into(),
    };
    Some(path).filter(|path| !is_none(path))
}

/// `path`, or if that is of a package, the path of the asset that has the package's name.
pub(crate) fn main_asset(path: Cow<'_, str>) -> Cow<'_, str> {
    match path.rsplit_once('/') {
        Some((_, name)) if path.starts_with('/') && !path.contains(['.', ':']) => {
            format!("{path}.{name}").into()
        }
        _ => path,
    }
}

/// Whether `text` is a way to say that there is no value.
pub(crate) fn is_none(text: &str) -> bool {
    ["", "None", "null", "nullptr", "(null)"].iter().any(|word| text.eq_ignore_ascii_case(word))
}
