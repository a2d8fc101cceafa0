//! Maps that only grow, with one hash table for each type of key.

use foldhash::HashMap;

macro_rules! map {
    ($(#[$doc:meta])* $map:ident, $keys:ident, $key:ty, $owned:ty, |$it:ident| $borrowed:expr) => {
        /// Numbers distinct keys in the order of their arrival.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct $keys(HashMap<$owned, usize>);

        impl $keys {
            #[inline]
            pub(crate) fn get(&self, $it: $key) -> Option<usize> {
                self.0.get($borrowed).copied()
            }

            /// The number of the key, and whether it is new.
            pub(crate) fn insert(&mut self, key: $key) -> (usize, bool) {
                if let Some(known) = self.get(key) {
                    return (known, false);
                }
                self.0.insert(key.into(), self.0.len());
                (self.0.len() - 1, true)
            }
        }

        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub(crate) struct $map<V> {
            keys: $keys,
            values: Vec<V>,
        }

        impl<V> Default for $map<V> {
            fn default() -> Self {
                Self { keys: $keys::default(), values: Vec::new() }
            }
        }

        #[allow(dead_code, reason = "both maps have the same methods")]
        impl<V> $map<V> {
            #[inline]
            pub(crate) fn get(&self, key: $key) -> Option<&V> {
                Some(&self.values[self.keys.get(key)?])
            }

            pub(crate) fn get_mut(&mut self, key: $key) -> Option<&mut V> {
                Some(&mut self.values[self.keys.get(key)?])
            }

            /// Adds or replaces a value.
            pub(crate) fn insert(&mut self, key: $key, value: V) {
                match self.keys.insert(key) {
                    (_, true) => self.values.push(value),
                    (place, false) => self.values[place] = value,
                }
            }

            /// The value of `key`, which is `first` if it had none.
            pub(crate) fn or_insert(&mut self, key: $key, first: V) -> &mut V {
                let (place, is_new) = self.keys.insert(key);
                if is_new {
                    self.values.push(first);
                }
                &mut self.values[place]
            }

            /// In the order in which their keys arrived.
            pub(crate) fn values(&self) -> &[V] {
                &self.values
            }

            pub(crate) fn into_values(self) -> Vec<V> {
                self.values
            }
        }
    };
}

map! {
    /// A map from strings that only grows.
    TextMap, TextKeys, &str, Box<str>, |key| key
}

map! {
    /// A map from numbers that only grows. A key has room for a [`pair`].
    NumberMap, NumberKeys, u128, u128, |key| &key
}

/// Two numbers as one key of a [`NumberMap`].
pub(crate) fn pair(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// The address of a description, as part of a key.
pub(crate) fn address<T>(description: &'static T) -> u64 {
    std::ptr::from_ref(description).addr() as u64
}
