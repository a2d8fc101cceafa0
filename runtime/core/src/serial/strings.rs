//! A file's table of names and paths.

use std::ops::Index;

use foldhash::HashMap;

/// A place in [`Strings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StrId(pub(crate) u32);

/// Strings by index, in one allocation.
#[derive(Debug, Default)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub(crate) fn push(&mut self, text: &str) -> StrId {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        StrId(self.ends.len() as u32 - 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Checks an index that came from a file.
    pub(crate) fn id(&self, index: u64) -> Option<StrId> {
        (index < self.ends.len() as u64).then_some(StrId(index as u32))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len() as u32).map(|index| &self[StrId(index)])
    }
}

impl Index<StrId> for Strings {
    type Output = str;

    fn index(&self, id: StrId) -> &str {
        let index = id.0 as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }
}

/// Builds [`Strings`] in order of first use, each string once.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    pub(crate) strings: Strings,
    ids: HashMap<String, StrId>,
}

impl Interner {
    pub(crate) fn intern(&mut self, text: &str) -> StrId {
        if let Some(&known) = self.ids.get(text) {
            return known;
        }
        let id = self.strings.push(text);
        self.ids.insert(text.to_owned(), id);
        id
    }
}
