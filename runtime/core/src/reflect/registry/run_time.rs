//! The types that were made at run time, of which there may be very many.

use std::collections::BTreeMap;

use super::{Entry, split_path};
use crate::name::loose::{self, LooseIndex};

/// One type for each path.
#[derive(Default)]
pub(super) struct RunTimeTypes {
    by_path: BTreeMap<(&'static str, &'static str), Entry>,
    /// Each is under its name and its former names.
    by_name: LooseIndex<Entry>,
}

fn path_key(entry: Entry) -> (&'static str, &'static str) {
    (entry.identity.name, entry.identity.home)
}

/// Its former names and its present one.
pub(super) fn names(entry: Entry) -> impl Iterator<Item = &'static str> {
    let former = entry.identity.meta.texts("renamed_from").map(|old| split_path(old).1);
    former.chain([entry.identity.name])
}

impl RunTimeTypes {
    /// Adds a type, in place of any with its path.
    pub(super) fn insert(&mut self, entry: Entry) {
        let key = path_key(entry);
        for name in self.by_path.insert(key, entry).into_iter().flat_map(names) {
            self.by_name.get_mut(name).retain(|&known| path_key(known) != key);
        }
        names(entry).for_each(|name| self.by_name.get_mut(name).push(entry));
    }

    pub(super) fn has_path_of(&self, entry: Entry) -> bool {
        self.by_path.contains_key(&path_key(entry))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Entry> {
        self.by_path.values().copied()
    }

    /// At least those that `name` could name in a forgiving look-up, each once.
    pub(super) fn near(&self, name: &str) -> impl Iterator<Item = Entry> + use<> {
        let mut near = BTreeMap::new();
        for &entry in loose::forms(name).flat_map(|form| self.by_name.get(form)) {
            near.insert(path_key(entry), entry);
        }
        near.into_values()
    }
}
