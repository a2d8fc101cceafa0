//! The syntax of property paths.

use super::Segment;
use crate::reflect::Value;
use crate::{Error, ErrorKind, Result};

/// A borrowed [`Segment`].
#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Field(&'a str),
    Index(usize),
    /// A key as it is written, with any quotes.
    KeyText(&'a str),
    Key(&'a Value),
}

impl Token<'_> {
    pub(super) fn to_segment(self) -> Segment {
        match self {
            Self::Field(name) => Segment::Field(name.into()),
            Self::Index(index) => Segment::Index(index),
            Self::KeyText(text) => Segment::Key(Value::new(unquote(text))),
            Self::Key(key) => Segment::Key(key.clone()),
        }
    }
}

impl<'a> From<&'a Segment> for Token<'a> {
    fn from(segment: &'a Segment) -> Self {
        match segment {
            Segment::Field(name) => Self::Field(name),
            Segment::Index(index) => Self::Index(*index),
            Segment::Key(key) => Self::Key(key),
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

/// Splits text into tokens without allocating.
#[derive(Clone)]
pub(super) struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[cold]
    fn fail(&mut self, at: usize, expected: &str) -> Error {
        let (text, column) = (self.text, self.text[..at].chars().count() + 1);
        self.at = text.len();
        let message = format!(
            "`{text}` is not a property path: expected {expected} at column {column}, as in `a.b[3]`"
        );
        Error::new(ErrorKind::Syntax, message)
    }

    #[inline]
    fn field(&mut self, start: usize) -> Result<Token<'a>> {
        let len = name_length(&self.text.as_bytes()[start..]);
        if len == 0 || self.text[start..start + len].contains(']') {
            return Err(self.fail(start, "a field name"));
        }
        self.at = start + len;
        Ok(Token::Field(&self.text[start..self.at]))
    }

    fn bracket(&mut self, start: usize) -> Result<Token<'a>> {
        let Some((index, rest)) = index_at(&self.text.as_bytes()[start..]) else {
            return self.key(start);
        };
        self.at = self.text.len() - rest.len();
        Ok(Token::Index(index))
    }

    fn key(&mut self, start: usize) -> Result<Token<'a>> {
        let rest = &self.text.as_bytes()[start..];
        let len = if rest.first() == Some(&b'"') {
            let mut at = 1;
            while rest.get(at).is_some_and(|&byte| byte != b'"') {
                at += if rest[at] == b'\\' { 2 } else { 1 };
            }
            at + 1
        } else {
            rest.iter().position(|&byte| byte == b']').unwrap_or(rest.len())
        };
        if len == 0 {
            return Err(self.fail(start, "an index or a key"));
        }
        if rest.get(len) != Some(&b']') {
            return Err(self.fail(start + len.min(rest.len()), "`]`"));
        }
        self.at = start + len + 1;
        Ok(Token::KeyText(&self.text[start..start + len]))
    }
}

impl<'a> Iterator for Parser<'a> {
    type Item = Result<Token<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(match *self.text.as_bytes().get(self.at)? {
            b'[' => self.bracket(self.at + 1),
            _ if self.at == 0 => self.field(0),
            b'.' => self.field(self.at + 1),
            _ => Err(self.fail(self.at, "`.` or `[`")),
        })
    }
}
