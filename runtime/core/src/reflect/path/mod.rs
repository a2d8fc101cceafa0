//! Paths to values inside values.

mod compiled;
mod step;
mod syntax;
mod walk;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use once_cell::sync::OnceCell;

use self::compiled::Compiled;
pub use self::step::{PathStep, Segment};
pub(crate) use self::syntax::closing_quote;
use super::rules::Untraced;
use super::{Value, ValueMut, ValueRef};
use crate::{Error, Name, Result};

/// A parsed path such as `party[2].weapon.damage` or `prices["potion"]`.
///
/// A path passes through boxes, options, instanced structs and, with a heap, object references
/// without naming them. An enum's payload is `shape.radius`, or `shape.Circle.radius` to insist on
/// the variant. Wherever a path is taken, a string will do; a parsed one is several times faster
/// to use again.
///
/// ```
/// use uobject::{PropertyPath, ValueRef};
///
/// let teams = vec![("red".to_owned(), [1_u8, 2])];
/// let path = PropertyPath::parse("[0].1[1]")?;
/// assert_eq!(ValueRef::new(&teams).at(&path)?.downcast_ref(), Some(&2_u8));
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone, Default)]
pub struct PropertyPath {
    segments: Untraced<Vec<Segment>>,
    /// Offsets for the first type that the path was used on, if it can be reduced to them.
    compiled: OnceCell<Option<Compiled>>,
}

impl PropertyPath {
    /// The empty path, which names the value that it starts from.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Parses `text`.
    ///
    /// # Errors
    ///
    /// If it is not a path. Whether its names exist is checked when it is used.
    pub fn parse(text: &str) -> Result<Self> {
        syntax::parse(text).map(Self::from_iter)
    }

    /// This path, followed by `segment`.
    #[must_use]
    pub fn join(&self, segment: Segment) -> Self {
        self.segments.iter().cloned().chain([segment]).collect()
    }

    /// This path, followed by a field.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        self.join(Segment::Field(name.into()))
    }

    /// This path, followed by an index.
    #[must_use]
    pub fn element(&self, index: usize) -> Self {
        self.join(Segment::Index(index))
    }

    /// This path, followed by a map's key.
    #[must_use]
    pub fn key(&self, key: impl Into<Value>) -> Self {
        self.join(Segment::Key(key.into()))
    }

    /// The steps, in order.
    #[must_use]
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }
}

impl FromIterator<Segment> for PropertyPath {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self { segments: Untraced::new(segments.into_iter().collect()), compiled: OnceCell::new() }
    }
}

impl FromStr for PropertyPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl PartialEq for PropertyPath {
    fn eq(&self, other: &Self) -> bool {
        self.segments() == other.segments()
    }
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.segments.iter().enumerate().try_for_each(|(at, segment)| match segment {
            Segment::Field(name) => write!(f, "{}{name}", if at == 0 { "" } else { "." }),
            Segment::Index(index) => write!(f, "[{index}]"),
            Segment::Key(key) => write!(f, "[{}]", key.as_ref().as_path_key()),
        })
    }
}

impl fmt::Debug for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

/// A property path as an argument: text, or a [`PropertyPath`].
#[derive(Clone, Copy)]
pub struct PathRef<'a>(PathForm<'a>);

#[derive(Clone, Copy)]
enum PathForm<'a> {
    Text(&'a str),
    Parsed(&'a PropertyPath),
}

impl<'a> From<&'a str> for PathRef<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(PathForm::Text(text))
    }
}

impl<'a> From<&'a String> for PathRef<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Self(PathForm::Text(text))
    }
}

impl<'a> From<&&'a str> for PathRef<'a> {
    #[inline]
    fn from(text: &&'a str) -> Self {
        Self(PathForm::Text(text))
    }
}

impl From<Name> for PathRef<'_> {
    #[inline]
    fn from(name: Name) -> Self {
        Self(PathForm::Text(name.as_str()))
    }
}

impl<'a> From<&'a PropertyPath> for PathRef<'a> {
    #[inline]
    fn from(path: &'a PropertyPath) -> Self {
        Self(PathForm::Parsed(path))
    }
}

impl<'a> PathRef<'a> {
    /// The path in its parsed form.
    pub(crate) fn to_path(self) -> Result<Cow<'a, PropertyPath>> {
        match self.0 {
            PathForm::Text(text) => PropertyPath::parse(text).map(Cow::Owned),
            PathForm::Parsed(path) => Ok(Cow::Borrowed(path)),
        }
    }
}

impl fmt::Display for PathRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            PathForm::Text(text) => f.write_str(text),
            PathForm::Parsed(path) => path.fmt(f),
        }
    }
}

impl fmt::Debug for PathRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

impl ValueRef<'_> {
    /// The value at `path` inside this one.
    ///
    /// # Errors
    ///
    /// If the path leads nowhere, or through an object reference, which only a heap can follow.
    #[inline]
    pub fn at<'p>(self, path: impl Into<PathRef<'p>>) -> Result<Self> {
        let path = path.into();
        path.shortcut(self)
            .map_or_else(|| Ok(path.locate(self, &|_| Err(walk::needs_heap()))?.value), Ok)
    }
}

impl ValueMut<'_> {
    /// The value at `path` inside this one.
    ///
    /// # Errors
    ///
    /// If the path leads nowhere, or through an object reference, which only a heap can follow.
    pub fn at<'p>(self, path: impl Into<PathRef<'p>>) -> Result<Self> {
        path.into().walk_mut(self, 0)
    }
}
