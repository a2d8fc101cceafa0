//! Text whose meaning waits for its type.
//!
//! `(1,2)` may be a list, a set or a tuple, and `None` a name, a variant or a null reference. So the
//! loader gets literals unread, and has them opened one level at a time, as it learns what they are
//! for. Every look-up, conversion and note is then the loader's own.

use std::borrow::Cow;
use std::rc::Rc;

use super::blocks::Scope;
use super::syntax::Operation;
use crate::error::Result;
use crate::reflect::Type;
use crate::serial::node::Node;

/// An operation, and the literal that it takes.
pub(crate) type ListEdit<'a> = (Operation, &'a str);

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

/// Where in a text the loader is.
#[derive(Default)]
pub(crate) struct Context {
    pub(super) depth: usize,
    /// Whether a save or a copy wrote the text, and so stated every version and quoted every string.
    pub(crate) is_saved: bool,
    /// The objects of the text, and the one whose values are being read.
    pub(super) scope: Option<(Rc<Scope>, Option<u32>)>,
}

pub(super) fn literal(text: &str) -> Node<'_> {
    Node::Unread(Unread::Literal(text))
}
