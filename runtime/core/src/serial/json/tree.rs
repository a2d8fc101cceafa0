//! JSON as a tree in which each value knows its position.

use std::fmt;

use super::printer::{Printer, Spacing};
use super::scanner::Scanner;
use crate::error::Result;
use crate::serial::limits::{Budget, Limits};
use crate::serial::node::{Node, excerpt, key};
use crate::serial::sink::Sink;

/// One JSON value, parsed from a text or built to be written.
///
/// `{}` prints it on one line, and `{:#}` with one value a line, as saved files have it. Two trees
/// are equal if they print the same on one line.
///
/// ```
/// use uobject::serial::json::Json;
///
/// let parsed = Json::parse(r#"{"sizes":[1,2]}"#)?;
/// let sizes = parsed.get("sizes").unwrap();
/// assert_eq!((sizes.at, sizes.to_string()), (9, "[1, 2]".to_owned()));
///
/// let built = Json::record([("sizes", sizes.clone().on_one_line())]);
/// assert_eq!(format!("{built:#}"), "{\n\t\"sizes\": [1, 2]\n}");
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Json {
    /// The byte of the parsed text at which it starts, or zero if it was built.
    /// [`Position::in_text`](crate::Position::in_text) gives the line and column.
    pub at: usize,
    /// What it is, with its parts.
    pub shape: Shape,
    is_on_one_line: bool,
}

/// What a [`Json`] value is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number as it is written, so that no digit is lost.
    Number(String),
    /// A string, with its escapes resolved.
    String(String),
    /// An array.
    List(Vec<Json>),
    /// An object's fields in the order of the text, with any repeated keys.
    Record(Vec<(Key, Json)>),
}

/// The key of a record's field.
#[derive(Clone, Debug, Eq)]
pub struct Key {
    /// As [`Json::at`].
    pub at: usize,
    /// The key, with its escapes resolved.
    pub text: String,
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
    }
}

impl Eq for Json {}

impl Json {
    /// Parses `text`.
    ///
    /// # Errors
    ///
    /// With a line and a column, if it is not one JSON value or nests deeper than [`Limits`] allow.
    pub fn parse(text: &str) -> Result<Self> {
        let mut scanner = Scanner::new(text, 0, None);
        let root = Self::read(&mut scanner, 0, &Budget::new(Limits::new()))?;
        scanner.end().map(|()| root)
    }

    fn read(scanner: &mut Scanner<'_>, depth: usize, budget: &Budget) -> Result<Self> {
        let (first, at) = (scanner.peek(), scanner.at);
        let shape = match first {
            b'[' => {
                let (inner, mut items) = (scanner.enter(depth, budget)?, Vec::new());
                while scanner.more(items.is_empty(), b']')? {
                    items.push(Self::read(scanner, inner, budget)?);
                }
                Shape::List(items)
            }
            b'{' => {
                let (inner, mut fields) = (scanner.enter(depth, budget)?, Vec::new());
                while scanner.more(fields.is_empty(), b'}')? {
                    scanner.peek();
                    let key = Key { at: scanner.at, text: scanner.key()?.into_owned() };
                    fields.push((key, Self::read(scanner, inner, budget)?));
                }
                Shape::Record(fields)
            }
            _ => match scanner.scalar()? {
                Node::Null => Shape::Null,
                Node::Bool(value) => Shape::Bool(value),
                Node::Str(text) => Shape::String(text.into_owned()),
                _ => Shape::Number(scanner.text()[at..scanner.at].to_owned()),
            },
        };
        Ok(Self { at, ..shape.into() })
    }

    /// A record of these fields. For a list, collect an iterator.
    pub fn record<'k>(fields: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        let field = |(key, value): (&str, Self)| (Key { at: 0, text: key.to_owned() }, value);
        Shape::Record(fields.into_iter().map(field).collect()).into()
    }

    /// Keeps this value on one line when a tree that holds it is printed with `{:#}`.
    #[must_use]
    pub fn on_one_line(self) -> Self {
        Self { is_on_one_line: true, ..self }
    }

    /// The first value under `name`, if this is a record.
    #[must_use]
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Shape::Record(fields) = &self.shape else { return None };
        fields.iter().find(|(key, _)| key.text == name).map(|(_, value)| value)
    }

    /// The `bool` that it is.
    #[must_use]
    pub fn as_bool(&self) -> Option<bool> {
        if let Shape::Bool(value) = self.shape { Some(value) } else { None }
    }

    /// The number that it is, if a `T` can hold that.
    #[must_use]
    pub fn as_number<T: std::str::FromStr>(&self) -> Option<T> {
        if let Shape::Number(text) = &self.shape { text.parse().ok() } else { None }
    }

    /// The string that it is.
    #[must_use]
    pub fn as_str(&self) -> Option<&str> {
        if let Shape::String(text) = &self.shape { Some(text) } else { None }
    }

    /// The items of the list that it is.
    #[must_use]
    pub fn as_list(&self) -> Option<&[Self]> {
        if let Shape::List(items) = &self.shape { Some(items) } else { None }
    }

    /// The path in `{"$import": path}`, by which saved files name an object of another package.
    #[must_use]
    pub fn as_import(&self) -> Option<&str> {
        self.get(key::IMPORT)?.as_str()
    }

    /// A few words on the value, for messages.
    #[must_use]
    pub fn describe(&self) -> String {
        match &self.shape {
            Shape::List(_) => "a list".to_owned(),
            Shape::Record(_) => "a record".to_owned(),
            _ => format!("`{}`", excerpt(&self.to_string())),
        }
    }

    pub(crate) fn to_text(&self, spacing: Spacing) -> String {
        let mut out = Printer::new(&[]);
        out.spacing = spacing;
        self.print(&mut out);
        out.finish()
    }

    fn print(&self, out: &mut Printer<'_>) {
        let outside = out.spacing;
        if self.is_on_one_line && outside == Spacing::Lines {
            out.spacing = Spacing::Spaces;
        }
        match &self.shape {
            Shape::Null => out.null(),
            Shape::Bool(value) => out.bool(*value),
            Shape::Number(text) => out.number(text),
            Shape::String(text) => out.str(text),
            Shape::List(items) => {
                out.begin_list();
                for item in items {
                    out.item();
                    item.print(out);
                }
                out.end_list();
            }
            Shape::Record(fields) => {
                out.begin_record();
                for (key, value) in fields {
                    out.key(&key.text);
                    value.print(out);
                }
                out.end_record();
            }
        }
        out.spacing = outside;
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(if f.alternate() { Spacing::Lines } else { Spacing::Spaces }))
    }
}

impl From<Shape> for Json {
    fn from(shape: Shape) -> Self {
        Self { at: 0, shape, is_on_one_line: false }
    }
}

macro_rules! from {
    ($($ty:ty => $shape:expr,)*) => {$(
        impl From<$ty> for Json {
            fn from(value: $ty) -> Self {
                $shape(value).into()
            }
        }
    )*};
}

from! {
    bool => Shape::Bool,
    String => Shape::String,
    &str => |text: &str| Shape::String(text.to_owned()),
    i64 => |number: i64| Shape::Number(number.to_string()),
    u64 => |number: u64| Shape::Number(number.to_string()),
}

/// `None` is `null`.
impl<T: Into<Self>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Shape::Null.into(), T::into)
    }
}

impl<T: Into<Self>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Shape::List(items.into_iter().map(T::into).collect()).into()
    }
}
