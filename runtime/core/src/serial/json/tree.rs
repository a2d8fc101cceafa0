//! JSON as a tree in which each value knows its position, for files that people write.

use super::scanner::Scanner;
use crate::error::Result;
use crate::serial::limits::{Budget, Limits};
use crate::serial::node::excerpt;

/// One value of a JSON text.
pub(crate) struct Json<'a> {
    /// The byte of the text at which it starts.
    pub(crate) at: usize,
    /// The value as it was written.
    pub(crate) text: &'a str,
    pub(crate) shape: Shape<'a>,
}

/// What a [`Json`] value is, with its parts.
pub(crate) enum Shape<'a> {
    String(String),
    List(Vec<Json<'a>>),
    /// In the order of the text, with any repeated keys.
    Record(Vec<(Key, Json<'a>)>),
    /// A number, `true`, `false` or `null`, as [`Json::text`] says.
    Other,
}

/// The key of a record's field, and the byte at which it starts.
pub(crate) struct Key {
    pub(crate) at: usize,
    pub(crate) text: String,
}

impl<'a> Json<'a> {
    /// Parses `text`, which must be one value. An error has a line and a column.
    pub(crate) fn parse(text: &'a str) -> Result<Self> {
        let mut scanner = Scanner::new(text, 0, None);
        let root = Self::read(&mut scanner, 0, &mut Budget::new(Limits::new()))?;
        scanner.end().map(|()| root)
    }

    fn read(scanner: &mut Scanner<'a>, depth: usize, budget: &mut Budget) -> Result<Self> {
        let (first, at) = (scanner.peek(), scanner.at);
        let shape = match first {
            b'"' => Shape::String(scanner.string()?.into_owned()),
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
            _ => scanner.node(depth, budget).map(|_| Shape::Other)?,
        };
        Ok(Self { at, text: &scanner.text()[at..scanner.at], shape })
    }

    /// The first value under `name`, if this is a record.
    pub(crate) fn get(&self, name: &str) -> Option<&Self> {
        let Shape::Record(fields) = &self.shape else { return None };
        fields.iter().find(|(key, _)| key.text == name).map(|(_, value)| value)
    }

    /// The string that it is.
    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Shape::String(text) = &self.shape { Some(text) } else { None }
    }

    /// A few words on the value, for messages.
    pub(crate) fn describe(&self) -> String {
        match &self.shape {
            Shape::List(_) => "a list".to_owned(),
            Shape::Record(_) => "a record".to_owned(),
            _ => format!("`{}`", excerpt(self.text)),
        }
    }
}
