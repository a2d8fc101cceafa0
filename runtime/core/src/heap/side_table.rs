//! A map about objects that forgets the dead without a pause in the collector.

use std::hash::Hash;

use foldhash::HashMap;

/// Readers must check that what they find is still alive. Dead entries go when the table has
/// doubled, so they cost constant time each and at most half of its memory.
pub(crate) struct SideTable<K, V> {
    entries: HashMap<K, V>,
    prune_at: usize,
}

impl<K, V> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::default(), prune_at: 0 }
    }
}

impl<K: Eq + Hash, V: Copy> SideTable<K, V> {
    pub(crate) fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn remove(&mut self, key: &K) {
        self.entries.remove(key);
    }

    /// Stores an entry.
    pub(crate) fn insert(&mut self, key: K, value: V, is_alive: impl Fn(&K, V) -> bool) {
        if self.entries.len() >= self.prune_at {
            self.entries.retain(|key, value| is_alive(key, *value));
            self.prune_at = (self.entries.len() * 2).max(64);
            self.entries.shrink_to(self.prune_at);
        }
        self.entries.insert(key, value);
    }
}
