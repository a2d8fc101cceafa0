//! Finding types by name, where there may be very many.

use std::collections::BTreeMap;

use super::{Entry, sorted, split_path};
use crate::name::loose::{self, LooseIndex};

/// Each type under its name and its former names.
#[derive(Default)]
pub(super) struct NameIndex(LooseIndex<Entry>);

fn names(entry: Entry) -> impl Iterator<Item = &'static str> {
    let former = entry.identity.meta.texts("renamed_from").map(|old| split_path(old).1);
    former.chain([entry.identity.name])
}

impl NameIndex {
    pub(super) fn of(entries: &[Entry]) -> Self {
        let mut index = Self::default();
        entries.iter().for_each(|&entry| index.insert(entry));
        index
    }

    fn insert(&mut self, entry: Entry) {
        names(entry).for_each(|name| self.0.get_mut(name).push(entry));
    }

    /// At least those that `name` could name in a forgiving look-up, each once.
    pub(super) fn near(&self, name: &str) -> Vec<Entry> {
        sorted(loose::forms(name).flat_map(|form| self.0.get(form)).copied())
    }
}

/// The types that were made at run time: one for each path.
#[derive(Default)]
pub(super) struct RunTimeTypes {
    by_path: BTreeMap<(&'static str, &'static str), Entry>,
    pub(super) names: NameIndex,
}

fn path_key(entry: Entry) -> (&'static str, &'static str) {
    (entry.identity.name, entry.identity.home)
}

impl RunTimeTypes {
    /// Adds a type, in place of any with its path.
    pub(super) fn insert(&mut self, entry: Entry) {
        let key = path_key(entry);
        for name in self.by_path.insert(key, entry).into_iter().flat_map(names) {
            self.names.0.get_mut(name).retain(|&known| path_key(known) != key);
        }
        self.names.insert(entry);
    }

    pub(super) fn has_path_of(&self, entry: Entry) -> bool {
        self.by_path.contains_key(&path_key(entry))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Entry> {
        self.by_path.values().copied()
    }
}
