//! Finding a type, a variable or a pin of a Blueprint by name, however many there are.

use crate::name::lookup::loosely_equal;
use crate::name::loose::LooseIndex;

/// Names in the order they were added.
#[derive(Default)]
pub(super) struct Positions<'a> {
    index: LooseIndex<(&'a str, usize)>,
    len: usize,
}

impl<'a> Positions<'a> {
    pub(super) fn push(&mut self, name: &'a str) {
        self.index.get_mut(name).push((name, self.len));
        self.len += 1;
    }

    /// The position of the first name that is spelt just so.
    pub(super) fn exact(&self, name: &str) -> Option<usize> {
        self.index.get(name).iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// The first name that differs from `name` in no more than case and underscores.
    pub(super) fn like(&self, name: &str) -> Option<(&'a str, usize)> {
        self.index.get(name).iter().copied().find(|it| loosely_equal(it.0, name))
    }

    /// The position of `name`, or else of one like it.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.exact(name).or_else(|| self.like(name).map(|it| it.1))
    }
}

impl<'a> FromIterator<&'a str> for Positions<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let mut positions = Self::default();
        names.into_iter().for_each(|name| positions.push(name));
        positions
    }
}
