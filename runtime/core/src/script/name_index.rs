//! Finding a type, a variable or a pin of a script by name, however many there are.

use crate::name::lookup::loosely_equal;
use crate::name::loose::LooseIndex;
use crate::{Error, ErrorKind, Result};

/// The positions of names, in the order they were added. A search takes constant time.
#[derive(Default)]
pub struct NameIndex<'a> {
    index: LooseIndex<(&'a str, usize)>,
    len: usize,
}

impl<'a> NameIndex<'a> {
    /// Adds the next name.
    pub fn push(&mut self, name: &'a str) {
        self.index.get_mut(name).push((name, self.len));
        self.len += 1;
    }

    /// The position of the first name that is spelt just so.
    pub fn exact(&self, name: &str) -> Option<usize> {
        self.index.get(name).iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// The first name that differs from `name` in no more than case and underscores.
    pub fn like(&self, name: &str) -> Option<(&'a str, usize)> {
        self.index.get(name).iter().copied().find(|it| loosely_equal(it.0, name))
    }

    /// Adds a new name, which must be a word that is like no other.
    pub(super) fn declare(&mut self, name: &'a str) -> Result<()> {
        let other = self.like(name);
        self.push(name);
        let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if !is_word || name.chars().next().is_none_or(char::is_numeric) {
            let message = format!(
                "`{name}` cannot be a name; use letters, digits and `_`, and no digit first"
            );
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
        let taken = |other| format!("there is a `{other}` already; choose another name");
        other.map_or(Ok(()), |(other, _)| Err(Error::new(ErrorKind::NameTaken, taken(other))))
    }

    /// The position of `name`, or else of one like it.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact(name).or_else(|| self.like(name).map(|it| it.1))
    }
}

impl<'a> FromIterator<&'a str> for NameIndex<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let mut index = Self::default();
        names.into_iter().for_each(|name| index.push(name));
        index
    }
}
