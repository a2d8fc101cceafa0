//! Sorts that order indexes through a function pointer, and then move the items.

use std::cmp::Ordering;

/// Stable sorts, named after the standard ones.
pub(crate) trait SharedSort<T> {
    fn shared_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn shared_sort_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn shared_sort(&mut self)
    where
        T: Ord,
    {
        self.shared_sort_by(T::cmp);
    }

    fn shared_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.shared_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SharedSort<T> for [T] {
    fn shared_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = order(self.len(), &|a, b| compare(&self[a], &self[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn shared_sort_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let sources = order(self.len(), &|a, b| keys[a].cmp(&keys[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }
}

/// For each place, the index of the item that belongs there.
fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    sources
}

/// Follows each cycle of the permutation once.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::SharedSort;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(7);
        for len in 0..200 {
            let items: Vec<(u8, usize)> = (0..len).map(|at| (random.u8(..16), at)).collect();
            let (mut expected, mut plain, mut cached) = (items.clone(), items.clone(), items);
            expected.sort_by_key(|item| item.0);
            plain.shared_sort_by_key(|item| item.0);
            cached.shared_sort_by_cached_key(|item| item.0);
            assert_eq!((&plain, &cached), (&expected, &expected));
        }
    }
}
