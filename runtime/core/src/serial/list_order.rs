//! The numbers that give a level's actors their order in JSON.
//!
//! Two branches that each append to one list always conflict. So a level's file has no list of its
//! actors: each states a number, which it keeps while others come and go.

use crate::heap::{Extension, Heap, SideTable, SubobjectKey};
use crate::reflect::ObjectId;

/// The number that each actor had when its file was last read or written.
#[derive(Default)]
struct Orders(SideTable<ObjectId, f64>);

impl Extension for Orders {}

/// A member's old number, and the key that sorts it among those that a merge gave the same one.
pub(super) type Member = (Option<f64>, SubobjectKey);

/// The places of a longest run of members whose old numbers still rise.
fn still_in_order(members: &[Member]) -> Vec<usize> {
    let (mut ends, mut before) = (Vec::<usize>::new(), vec![None; members.len()]);
    for (at, member) in members.iter().enumerate().filter(|(_, it)| it.0.is_some()) {
        let length = ends.partition_point(|&end| members[end] < *member);
        before[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    let mut run = Vec::from_iter(std::iter::successors(ends.last().copied(), |&at| before[at]));
    run.reverse();
    run
}

/// Rising numbers for `members`, of which as many as possible are the old ones.
pub(super) fn renumber(members: &[Member]) -> Vec<f64> {
    /// Larger numbers and smaller steps would be lost to rounding.
    const LIMIT: f64 = 1e9;
    const LEAST_STEP: f64 = 1e-5;
    let mut numbers: Vec<f64> = Vec::with_capacity(members.len());
    for kept in still_in_order(members) {
        let Some(high) = members[kept].0.filter(|it| it.abs() < LIMIT) else { continue };
        let between = (kept - numbers.len()) as u32;
        let low = numbers.last().copied().unwrap_or(high - f64::from(between + 1));
        let step = (high - low) / f64::from(between + 1);
        if between == 0 || step >= LEAST_STEP {
            numbers.extend((1..=between).map(|count| low + step * f64::from(count)));
            numbers.push(high);
        }
    }
    let last = numbers.last().map_or(0.0, |last| last.floor());
    numbers.extend((1..=members.len() - numbers.len()).map(|count| last + count as f64));
    numbers
}

impl Heap {
    pub(super) fn list_order(&self, member: ObjectId) -> Option<f64> {
        self.extension::<Orders>()?.0.get(&member)
    }

    pub(super) fn set_list_orders(&mut self, orders: impl Iterator<Item = (ObjectId, f64)>) {
        self.with_extension(|Orders(all), heap| {
            orders.for_each(|(id, order)| all.insert(id, order, |&id, _| heap.exists(id)));
        });
    }

    /// Records the numbers that a JSON file gives to this list, so that later saves keep them.
    #[cfg_attr(not(feature = "assets"), expect(dead_code))]
    pub(crate) fn keep_list_order(&mut self, list: &[ObjectId]) {
        let members =
            Vec::from_iter(list.iter().map(|&id| (self.list_order(id), self.raw_key(id))));
        self.set_list_orders(list.iter().copied().zip(renumber(&members)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renumbered(old: &[Option<f64>]) -> Vec<f64> {
        renumber(&Vec::from_iter(old.iter().copied().zip((0..).map(SubobjectKey::from_bits))))
    }

    #[test]
    fn only_what_is_new_or_has_moved_gets_a_number() {
        assert_eq!(
            renumbered(&[None, Some(1.0), None, Some(2.0), None]),
            [0.0, 1.0, 1.5, 2.0, 3.0]
        );
        assert_eq!(renumbered(&[Some(3.0), Some(1.0), Some(2.0)]), [0.0, 1.0, 2.0]);
        assert_eq!(renumbered(&[Some(1.0), Some(1.0), Some(7.0)]), [1.0, 1.0, 7.0]);
        assert_eq!(renumbered(&[Some(1.0), None, Some(1.0), Some(4.0)]), [1.0, 2.0, 3.0, 4.0]);
    }
}
