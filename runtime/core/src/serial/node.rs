//! The document model: a saved value with no Rust type.
//!
//! It has JSON's shape, so every format that is read through it gets the same conversion rules.

use std::borrow::Cow;

pub(crate) use super::key;
use super::sink::Sink;
use crate::error::Result;
use crate::reflect::{Type, ValueRef};

pub(crate) type Fields<'a> = Vec<(Cow<'a, str>, Node<'a>)>;

/// A record's fields, as a file has them.
pub(crate) type Saved<'a> = &'a [(Cow<'a, str>, Node<'a>)];

/// One saved value.
#[derive(Clone)]
pub(crate) enum Node<'a> {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    F32(f32),
    F64(f64),
    /// A number in JSON's syntax, kept as text until its type is known so that it is rounded once.
    Number(Cow<'a, str>),
    Str(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Record(Fields<'a>),
    /// An object of the same file, by its place in the object table.
    Object(u32),
    /// An object of another package, by path.
    Import(Cow<'a, str>),
    /// Unreal's text, which has no shape until its type is known.
    Unread(Unread<'a>),
}

impl<'a> Node<'a> {
    /// A record of one field.
    pub(crate) fn single(key: impl Into<Cow<'a, str>>, value: Self) -> Self {
        Self::Record(vec![(key.into(), value)])
    }

    /// `Some(self)`.
    pub(crate) fn into_some(self) -> Self {
        if matches!(self, Self::Null) || self.some_content().is_some() {
            Self::single(key::SOME, self)
        } else {
            self
        }
    }

    /// The content of an explicit `Some` wrapper.
    pub(crate) fn some_content(&self) -> Option<&Self> {
        match self {
            Self::Record(fields) if fields.len() == 1 && fields[0].0 == key::SOME => {
                Some(&fields[0].1)
            }
            _ => None,
        }
    }

    /// The field of a record with exactly this name.
    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The integer that it is, unless that is kept as text.
    pub(crate) fn integer(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::UInt(number) => Some(number.into()),
            _ => None,
        }
    }

    /// A few words on the value, for messages.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Bool(value) => format!("`{value}`"),
            Self::Int(value) => format!("the number {value}"),
            Self::UInt(value) => format!("the number {value}"),
            Self::F32(value) => format!("the number {value:?}"),
            Self::F64(value) => format!("the number {value:?}"),
            Self::Number(text) => format!("the number {}", excerpt(text)),
            Self::Str(text) => format!("the string {:?}", excerpt(text)),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Record(_) => "a record".to_owned(),
            Self::Object(_) | Self::Import(_) => "an object reference".to_owned(),
            Self::Unread(_) => "text".to_owned(),
        }
    }

    /// How many references to objects of the same file it holds.
    pub(crate) fn references(&self) -> usize {
        match self {
            Self::Object(_) => 1,
            Self::List(items) => items.iter().map(Self::references).sum(),
            Self::Record(fields) => fields.iter().map(|(_, value)| value.references()).sum(),
            _ => 0,
        }
    }

    /// How many lists and records lie inside one another in it.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Record(fields) => 1 + fields.iter().map(|it| it.1.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    pub(crate) fn emit(&self, sink: &mut dyn Sink) {
        match self {
            Self::Null => sink.null(),
            Self::Bool(value) => sink.bool(*value),
            Self::Int(value) => sink.int(*value),
            Self::UInt(value) => sink.uint(*value),
            Self::F32(value) => sink.f32(*value),
            Self::F64(value) => sink.f64(*value),
            Self::Number(text) => sink.number(text),
            Self::Str(text) => sink.str(text),
            Self::Object(index) => sink.object(*index),
            Self::Import(path) => sink.import(path),
            Self::Unread(_) => unreachable!("text is never converted without its types"),
            Self::List(items) => {
                sink.begin_list();
                for item in items {
                    sink.item();
                    item.emit(sink);
                }
                sink.end_list();
            }
            Self::Record(fields) => {
                sink.begin_record();
                for (key, value) in fields {
                    sink.key(key);
                    value.emit(sink);
                }
                sink.end_record();
            }
        }
    }
}

/// Makes a [`Node`] of what is written to it.
pub(crate) struct Tree {
    /// The lists and records that have not ended, inside a record that gets the result.
    open: Vec<Node<'static>>,
}

impl Tree {
    pub(crate) fn build(write: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<Node<'static>> {
        let mut tree = Self { open: vec![Node::single("", Node::Null)] };
        write(&mut tree)?;
        let Some(Node::Record(mut top)) = tree.open.pop() else { unreachable!("all has ended") };
        Ok(top.swap_remove(0).1)
    }

    fn put(&mut self, node: Node<'static>) {
        match self.open.last_mut() {
            Some(Node::List(items)) => items.push(node),
            Some(Node::Record(fields)) => fields.last_mut().expect("a key comes first").1 = node,
            _ => unreachable!("only lists and records are open"),
        }
    }

    fn end(&mut self) {
        let node = self.open.pop().expect("it has begun");
        self.put(node);
    }
}

impl Sink for Tree {
    fn written(&self) -> usize {
        0
    }

    fn reserve(&mut self, _more: usize) {}

    fn null(&mut self) {
        self.put(Node::Null);
    }

    fn bool(&mut self, value: bool) {
        self.put(Node::Bool(value));
    }

    fn int(&mut self, value: i64) {
        self.put(Node::Int(value));
    }

    fn uint(&mut self, value: u64) {
        self.put(Node::UInt(value));
    }

    fn f32(&mut self, value: f32) {
        self.put(Node::F32(value));
    }

    fn f64(&mut self, value: f64) {
        self.put(Node::F64(value));
    }

    fn number(&mut self, text: &str) {
        self.put(Node::Number(text.to_owned().into()));
    }

    fn str(&mut self, text: &str) {
        self.put(Node::Str(text.to_owned().into()));
    }

    fn object(&mut self, index: u32) {
        self.put(Node::Object(index));
    }

    fn import(&mut self, path: &str) {
        self.put(Node::Import(path.to_owned().into()));
    }

    fn begin_list(&mut self) {
        self.open.push(Node::List(Vec::new()));
    }

    fn item(&mut self) {}

    fn end_list(&mut self) {
        self.end();
    }

    fn begin_record(&mut self) {
        self.open.push(Node::Record(Vec::new()));
    }

    fn key(&mut self, key: &str) {
        if let Some(Node::Record(fields)) = self.open.last_mut() {
            fields.push((key.to_owned().into(), Node::Null));
        }
    }

    fn end_record(&mut self) {
        self.end();
    }
}

/// The start of text from a file, short enough for a message.
#[must_use]
pub fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

/// A map key as a record key, kept apart from the reserved ones.
pub(crate) fn escape_key(key: Cow<'_, str>) -> Cow<'_, str> {
    if key.starts_with('$') { format!("${key}").into() } else { key }
}

pub(crate) fn unescape_key(key: &str) -> &str {
    if key.starts_with("$$") { &key[1..] } else { key }
}

/// The values of an entry.
pub(crate) enum Body<'a> {
    Typed(ValueRef<'a>),
    Untyped(&'a Node<'a>),
}

/// What an assignment in text does to its property.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    /// `Name=value`.
    Set,
    /// `Name[2]=value` or `Name(2)=value`.
    SetElement(usize),
    /// `Name.Add(value)`.
    Add,
    /// `Name.Remove(value)`, which removes every equal element.
    Remove,
    /// `Name.RemoveIndex(2)`.
    RemoveIndex,
    /// `Name.Empty()`.
    Empty,
}

/// An operation, and the literal that it takes.
pub(crate) type ListEdit<'a> = (Operation, &'a str);

/// Text whose meaning waits for its type.
///
/// `(1,2)` may be a list, a set or a tuple, and `None` a name, a variant or a null reference. So the
/// loader gets literals unread, and has them opened one level at a time, as it learns what they are
/// for. Every look-up, conversion and note is then the loader's own.
#[derive(Clone, Copy)]
pub(crate) enum Unread<'a> {
    /// A literal, trimmed.
    Literal(&'a str),
    /// A cell of a CSV file: a literal, except that a string has no quotes.
    Cell(&'a str),
    /// A cell that has yet to be normalized.
    Csv(&'a CsvCell<'a>),
    /// A value of a JSON table, where any string may hold a literal.
    Json(&'a Node<'a>),
    /// The operations on one property, such as its `Key(2)=..` lines.
    Elements { parts: &'a [ListEdit<'a>], replaces: bool },
    /// What follows the sign in `Key=`, which empties a list and leaves any other value as it is.
    Blank,
    /// What stands between the commas in `(1,,3)`, which leaves the element as it is.
    Gap,
}

/// A cell as a spreadsheet wrote it, whose meaning depends on its type and its file, as that of `1,5` does.
#[derive(Clone, Copy)]
pub(crate) struct CsvCell<'a> {
    pub(crate) text: &'a str,
    pub(crate) file: &'a dyn Normalize,
}

pub(crate) trait Normalize: Sync {
    /// A cell as the literal reader wants it for a `ty`.
    fn normalize<'t>(&self, text: &'t str, ty: &Type) -> Result<Cow<'t, str>>;
}

pub(crate) fn literal(text: &str) -> Node<'_> {
    Node::Unread(Unread::Literal(text))
}

/// The length of the JSON number that `bytes` starts with.
#[inline]
pub(crate) fn number_length(bytes: &[u8]) -> Option<usize> {
    let digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let start = usize::from(bytes.first() == Some(&b'-'));
    let mut end = digits(start).filter(|&end| bytes[start] != b'0' || end == start + 1)?;
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

/// Whether all of `text` is a JSON number.
pub(crate) fn is_number(text: &str) -> bool {
    number_length(text.as_bytes()) == Some(text.len())
}
