//! Reads JSON tokens on demand.
//!
//! Loading needs what `serde_json`'s reader does not offer: a number's own digits (for 128-bit
//! integers, and to round an `f32` once), a look ahead, a way back, and a position for each value.
//! The tests hold the two to the same grammar.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::error::{Error, ErrorKind, Position, Result};
use crate::reflect::path::closing_quote;
use crate::serial::limits::Budget;
use crate::serial::node::{Fields, Node, excerpt, key, number_length};

/// The objects that the labels of a file stand for.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    /// The place in the object table of each label.
    pub(super) places: HashMap<String, u32>,
    /// By Outer, the objects that have an order, in that order.
    pub(super) children: HashMap<u32, Vec<u32>>,
    /// A merge can leave a reference to an object that another branch has deleted. In a package,
    /// that is reported as any broken import is.
    pub(super) may_dangle: bool,
}

impl Labels {
    pub(super) fn of(labels: &[String]) -> Self {
        Self { places: labels.iter().cloned().zip(0..).collect(), ..Self::default() }
    }

    #[inline]
    pub(super) fn get(&self, label: &str) -> Option<u32> {
        self.places.get(label).copied()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    /// Always on a character boundary.
    pub(crate) at: usize,
    labels: Option<&'a Labels>,
}

/// The characters that have a short escape, and the letter that follows the backslash.
pub(super) const ESCAPES: [(char, char); 7] =
    [('"', '"'), ('\\', '\\'), ('\n', 'n'), ('\r', 'r'), ('\t', 't'), ('\x08', 'b'), ('\x0c', 'f')];

/// The text that the inside of a string stands for.
fn unescape(inside: &str) -> Option<String> {
    // Escapes give UTF-16 code units, which may have to be paired.
    let (mut units, mut letters) = (Vec::with_capacity(inside.len()), inside.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ..' ' => return None,
            '\\' => units.push(match letters.next()? {
                'u' => (0..4)
                    .try_fold(0, |unit, _| Some(unit * 16 + letters.next()?.to_digit(16)?))?
                    as u16,
                '/' => b'/'.into(),
                code => ESCAPES.iter().find(|(_, it)| *it == code)?.0 as u16,
            }),
            _ => units.extend_from_slice(letter.encode_utf16(&mut [0; 2])),
        }
    }
    String::from_utf16(&units).ok()
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, at: usize, labels: Option<&'a Labels>) -> Self {
        Self { text, at, labels }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    #[cold]
    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Error {
        self.locate(Error::new(ErrorKind::Syntax, message.to_string()), self.at)
    }

    /// Places `error` at the byte `offset`, unless it has a position.
    #[cold]
    pub(crate) fn locate(&self, error: Error, offset: usize) -> Error {
        match error.position() {
            Some(_) => error,
            None => error.at(Position::in_text(self.text.as_bytes(), offset)),
        }
    }

    #[cold]
    pub(crate) fn expected(&self, what: &str) -> Error {
        let (before, rest) = self.text.split_at(self.at);
        let Some(found) = rest.chars().next() else {
            return self.error(format_args!("expected {what}, but the text is cut short"));
        };
        let cure = match found {
            '/' => "; JSON has no comments, so remove it",
            ']' | '}' if before.trim_end().ends_with(',') => "; remove the comma before it",
            _ if ["NaN", "Infinity", "-Infinity"].iter().any(|word| rest.starts_with(word)) => {
                "; put a float that is not finite in quotes"
            }
            _ => "",
        };

        self.error(format_args!("expected {what}, found {found:?}{cure}"))
    }

    /// The first byte of the next token, or zero at the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn peek(&mut self) -> u8 {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        let next = loop {
            match bytes.get(at) {
                Some(&byte) if byte > b' ' => break byte,
                Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
                _ => break 0,
            }
        };
        self.at = at;
        next
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        // Not `self.at += usize::from(found)`, which Rust 1.95 miscompiles once it is inlined into a
        // branch on its result. `docs/architecture.md` has the smallest example.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    /// Takes `token` if it is next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn eat_token(&mut self, token: &str) -> bool {
        self.peek();
        let found = self.text.as_bytes()[self.at..].starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub(crate) fn end(&mut self) -> Result<()> {
        self.peek();
        if self.at == self.text.len() { Ok(()) } else { Err(self.expected("the end of the text")) }
    }

    /// Whether the list or record that `close` ends has another item. Takes the comma or bracket.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn more(&mut self, first: bool, close: u8) -> Result<bool> {
        match self.peek() {
            byte if byte == close => {
                self.at += 1;
                Ok(false)
            }
            _ if first => Ok(true),
            b',' => {
                self.at += 1;
                Ok(true)
            }
            _ => Err(self.expected(if close == b']' { "`,` or `]`" } else { "`,` or `}`" })),
        }
    }

    #[inline]
    pub(crate) fn string(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let rest = &self.text[self.at + 1..];
        match rest.bytes().position(|byte| byte == b'"' || byte == b'\\' || byte < 0x20) {
            Some(length) if rest.as_bytes()[length] == b'"' => {
                self.at += length + 2;
                Ok(rest[..length].into())
            }
            _ => self.escaped_string().map(Cow::Owned),
        }
    }

    fn escaped_string(&mut self) -> Result<String> {
        let Some(end) = closing_quote(self.text.as_bytes(), self.at) else {
            return Err(self.error("the text is cut short inside this string"));
        };
        let Some(text) = unescape(&self.text[self.at + 1..end]) else {
            return Err(self.error("this string holds a bad escape or a raw control character"));
        };
        self.at = end + 1;
        Ok(text)
    }

    /// A key and its colon.
    pub(crate) fn key(&mut self) -> Result<Cow<'a, str>> {
        let key = self.string()?;
        if self.eat(b':') { Ok(key) } else { Err(self.expected("`:`")) }
    }

    /// The text of the next token, if it is a number.
    #[inline]
    pub(crate) fn number(&mut self) -> Option<&'a str> {
        self.peek();
        let start = self.at;
        self.at += number_length(&self.text.as_bytes()[start..])?;
        Some(&self.text[start..self.at])
    }

    /// Takes the next token if it is an integer of up to 18 digits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_integer(&mut self) -> Option<i64> {
        let negative = self.peek() == b'-';
        let start = self.at + usize::from(negative);
        let (bytes, mut end, mut value) = (self.text.as_bytes(), start, 0i64);
        while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            end += 1;
        }
        let zero_first = bytes.get(start) == Some(&b'0') && (negative || end > start + 1);
        let fraction = matches!(bytes.get(end), Some(b'.' | b'e' | b'E'));
        if zero_first || fraction || !(1..=18).contains(&(end - start)) {
            return None;
        }
        self.at = end;
        Some(if negative { -value } else { value })
    }

    pub(super) fn scalar(&mut self) -> Result<Node<'a>> {
        if self.peek() == b'"' {
            self.string().map(Node::Str)
        } else if let Some(value) = self.small_integer() {
            Ok(Node::Int(value))
        } else if let Some(text) = self.number() {
            Ok(Node::Number(text.into()))
        } else {
            let words =
                [("null", Node::Null), ("true", Node::Bool(true)), ("false", Node::Bool(false))];
            let word = words.into_iter().find(|(word, _)| self.eat_token(word));
            word.map(|(_, node)| node).ok_or_else(|| self.expected("a value"))
        }
    }

    /// Whether a record is next whose first key may start with `$`. An escape could spell it.
    #[inline]
    pub(crate) fn opens_reserved(&self) -> bool {
        let mut ahead = *self;
        ahead.eat(b'{')
            && ahead.eat(b'"')
            && matches!(ahead.text.as_bytes().get(ahead.at), Some(b'$' | b'\\'))
    }

    /// Takes the next value if it is `{"$ref": ..}`, `{"$import": ..}` or `{"$children": ..}`, and
    /// says which.
    pub(super) fn link(&mut self) -> Option<(&'static str, Cow<'a, str>)> {
        if !self.opens_reserved() {
            return None;
        }
        let mut ahead = *self;
        ahead.eat(b'{');
        let found = ahead.key().ok()?;
        let kind =
            [key::REF, key::IMPORT, key::CHILDREN].into_iter().find(|kind| *kind == found)?;
        let target = (ahead.peek() == b'"').then(|| ahead.string().ok())??;
        ahead.eat(b'}').then(|| *self = ahead)?;
        Some((kind, target))
    }

    fn linked(&mut self, budget: &mut Budget) -> Option<Result<Node<'a>>> {
        let start = *self;
        let (kind, target) = self.link()?;
        if kind == key::IMPORT {
            return Some(Ok(Node::Import(target)));
        }
        Some(match self.labels.map(|labels| (labels, labels.get(&target))) {
            Some((_, Some(object))) if kind == key::REF => Ok(Node::Object(object)),
            Some((labels, Some(outer))) => {
                let children = labels.children.get(&outer).map_or(&[][..], Vec::as_slice);
                let list = || Node::List(children.iter().copied().map(Node::Object).collect());
                budget.allocate(children.len(), size_of::<Node<'_>>()).map(|()| list())
            }
            Some((labels, None)) if labels.may_dangle && kind == key::REF => {
                Ok(Node::Import(target))
            }
            _ => Err(start.no_object(&target)),
        })
    }

    pub(crate) fn no_object(&self, label: &str) -> Error {
        self.error(format_args!("no entry of \"objects\" is called {:?}", excerpt(label)))
    }

    /// The depth inside the bracket that is next, which it takes.
    #[inline]
    pub(crate) fn enter(&mut self, depth: usize, budget: &Budget) -> Result<usize> {
        let inner = budget.limits.deeper(depth);
        self.at += usize::from(inner.is_ok());
        inner.map_err(|error| self.locate(error, self.at))
    }

    /// Reads a value that is nested `depth` deep.
    pub(crate) fn node(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        match self.peek() {
            b'[' => self.list(depth, budget),
            b'{' => self.linked(budget).unwrap_or_else(|| self.record(depth, budget)),
            _ => self.scalar(),
        }
    }

    fn list(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        let inner = self.enter(depth, budget)?;
        let mut items = Vec::new();
        while self.more(items.is_empty(), b']')? {
            budget.allocate(1, size_of::<Node<'_>>())?;
            items.push(self.node(inner, budget)?);
        }
        Ok(Node::List(items))
    }

    fn record(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        let inner = self.enter(depth, budget)?;
        let fields = if self.more(true, b'}')? { self.fields(inner, budget)? } else { Vec::new() };
        Ok(Node::Record(fields))
    }

    /// The fields of a record from the next key to the end, whose values are nested `depth` deep.
    pub(crate) fn fields(&mut self, depth: usize, budget: &mut Budget) -> Result<Fields<'a>> {
        let mut fields = Vec::new();
        while fields.is_empty() || self.more(false, b'}')? {
            budget.allocate(1, size_of::<(Cow<'_, str>, Node<'_>)>())?;
            fields.push((self.key()?, self.node(depth, budget)?));
        }
        Ok(fields)
    }

    /// Checks a value's syntax, and reports each [link](Self::link) in it.
    pub(crate) fn skip(
        &mut self,
        depth: usize,
        budget: &Budget,
        link: &mut dyn FnMut(&'static str, Cow<'a, str>),
    ) -> Result<()> {
        let close = match self.peek() {
            b'[' => b']',
            b'{' => b'}',
            _ => return self.scalar().map(drop),
        };
        if let Some((kind, target)) = self.link() {
            link(kind, target);
            return Ok(());
        }
        let inner = self.enter(depth, budget)?;
        let mut first = true;
        while self.more(std::mem::take(&mut first), close)? {
            if close == b'}' {
                self.key()?;
            }
            self.skip(inner, budget, link)?;
        }
        Ok(())
    }
}
