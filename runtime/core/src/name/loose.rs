//! An index for the forgiving look-up, where there are too many names to try each.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;

use super::lookup::{self, Named};

/// Up to this many, trying each name is faster than building an index.
pub(crate) const FEW_NAMES: usize = 32;

/// Items under the hashes of their names, without case and underscores. It only narrows a search:
/// the caller still compares what it gives.
pub(crate) struct LooseIndex<T>(HashMap<u64, Vec<T>>);

impl<T> Default for LooseIndex<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Copy> LooseIndex<T> {
    fn key(&self, name: &str) -> u64 {
        let mut hasher = self.0.hasher().build_hasher();
        lookup::fold_loosely(name).for_each(|letter| letter.hash(&mut hasher));
        hasher.finish()
    }

    /// The items that were added under a name like `name`, oldest first.
    pub(crate) fn get(&self, name: &str) -> &[T] {
        self.0.get(&self.key(name)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> &mut Vec<T> {
        self.0.entry(self.key(name)).or_default()
    }
}

/// A list with the positions of its items' present and former names.
pub(crate) struct NamedList<T: 'static> {
    items: &'static [T],
    positions: LooseIndex<usize>,
}

impl<T: Named> NamedList<T> {
    pub(crate) fn new(items: &'static [T]) -> Self {
        let positions = std::cell::RefCell::new(LooseIndex::default());
        for (position, item) in items.iter().enumerate() {
            let add = |name: &str| positions.borrow_mut().get_mut(name).push(position);
            add(item.current_name());
            item.was_named(&|old| {
                add(old);
                false
            });
        }
        Self { items, positions: positions.into_inner() }
    }

    /// As [`lookup::find`].
    pub(crate) fn find(&self, text: &str) -> Option<&'static T> {
        let mut near: Vec<_> = forms(text).flat_map(|it| self.positions.get(it)).copied().collect();
        near.sort_unstable();
        near.dedup();
        lookup::find(near.into_iter().map(|position| &self.items[position]), text)
    }
}

/// Each form of `text` that [`lookup::candidates`] compares names with. Some may be the same.
pub(crate) fn forms(text: &str) -> impl Iterator<Item = &str> {
    let wholes = [text, lookup::authored_name(text)].into_iter();
    wholes.flat_map(|whole| std::iter::once(whole).chain(whole.strip_prefix(['b', 'B'])))
}
