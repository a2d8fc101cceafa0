//! JSON as a tree in which each value knows its place.

use super::{At, Placed, Word};
use crate::serial::json::Scanner;
use crate::serial::limits::{Budget, Limits};
use crate::{ErrorKind, Result};

/// One value, with the text that it was read from.
pub(super) struct Json<'a> {
    pub(super) at: At,
    pub(super) text: &'a str,
    pub(super) shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    String(String),
    List(Vec<Json<'a>>),
    Record(Vec<(Word, Json<'a>)>),
    /// A number, `true`, `false` or `null`.
    Other,
}

impl<'a> Json<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let mut scanner = Scanner::new(text, 0, None);
        let root = Self::read(&mut scanner, 0, &mut Budget::new(Limits::new()));
        root.and_then(|root| scanner.end().map(|()| root)).map_err(|error| {
            let cure = match text[scanner.at..].chars().next() {
                _ if error.kind() != ErrorKind::Syntax => return error,
                Some('/') => "a node has a `comment`, and the rest a `tool_tip`",
                Some('#') => "JSON has no comments, so use a node's `comment` or a `tool_tip`",
                Some('`') => "remove the code fence around the JSON",
                Some('\'' | '“' | '”') => "put strings in straight double quotes",
                _ => return error,
            };
            scanner.error(format_args!("{}; {cure}", error.message()))
        })
    }

    fn read(scanner: &mut Scanner<'a>, depth: usize, budget: &mut Budget) -> Result<Self> {
        let first = scanner.peek();
        let start = scanner.at;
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
                    let at = At(Some(scanner.at));
                    let key = Placed { it: scanner.key()?.into_owned(), at };
                    fields.push((key, Self::read(scanner, inner, budget)?));
                }
                Shape::Record(fields)
            }
            _ => scanner.node(depth, budget).map(|_| Shape::Other)?,
        };
        Ok(Self { at: At(Some(start)), text: &scanner.text()[start..scanner.at], shape })
    }

    /// The value under `key`, if this is a record.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let Shape::Record(fields) = &self.shape else { return None };
        fields.iter().find(|(known, _)| known.it == key).map(|(_, value)| value)
    }

    /// A few words on the value, for messages.
    pub(super) fn describe(&self) -> String {
        match &self.shape {
            Shape::List(_) => "a list".to_owned(),
            Shape::Record(_) => "a record".to_owned(),
            _ => format!("`{}`", crate::serial::node::excerpt(self.text)),
        }
    }

    /// The value on one line, spaced in one way.
    pub(super) fn one_line(&self) -> String {
        match &self.shape {
            Shape::String(text) => quote(text),
            Shape::List(items) => {
                format!("[{}]", items.iter().map(Self::one_line).collect::<Vec<_>>().join(", "))
            }
            Shape::Record(fields) => {
                record(fields.iter().map(|(key, of)| (&*key.it, of.one_line())))
            }
            Shape::Other => self.text.to_owned(),
        }
    }
}

/// `text` as a JSON string.
pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A record on one line, from keys and the JSON of their values.
pub(super) fn record<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let fields = fields.into_iter().map(|(key, value)| format!("{}: {value}", quote(key)));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
}
