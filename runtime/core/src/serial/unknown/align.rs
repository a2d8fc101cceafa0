//! Finding the elements that a list was loaded with, after the program has changed it.
//!
//! Elements have no identity, so this goes by their values and then by their neighbours.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::parts::{hash_of, with_content};
use crate::reflect::ValueRef;

/// Runs of changed elements up to this long are compared field by field, each with each.
const LONGEST_COMPARED: usize = 64;

/// The hashes of an element and of each of its parts.
#[derive(Clone)]
pub(crate) struct ElementHash {
    whole: u64,
    parts: Box<[u64]>,
}

impl ElementHash {
    pub(crate) fn of_each(list: ValueRef<'_>) -> Box<[Self]> {
        let of = |element| {
            let parts = |it: ValueRef<'_>| it.parts().map(|(_, part)| hash_of(part)).collect();
            Self { whole: hash_of(element), parts: with_content(element, parts) }
        };
        list.parts().map(|(_, element)| of(element)).collect()
    }

    /// How many parts the two share, if that is at least half of them.
    fn shared_parts(&self, other: &Self) -> usize {
        let shared = self.parts.iter().zip(&other.parts).filter(|(a, b)| a == b).count();
        if shared * 2 >= self.parts.len() { shared } else { 0 }
    }
}

/// What has become of an element.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Fate {
    At(usize),
    Removed,
    /// It may have been removed, or be any of several elements that have changed.
    Unclear,
}

/// The fate of each of `old`.
pub(super) fn align(old: &[ElementHash], new: &[ElementHash]) -> Vec<Fate> {
    let (mut fates, mut is_taken) = (vec![Fate::Removed; old.len()], vec![false; new.len()]);
    let same = |&(from, to): &(usize, usize)| old[from].whole == new[to].whole;
    let in_place = (0..old.len()).zip(0..new.len());
    let unmoved: Vec<_> = if old.len() == new.len() {
        in_place.filter(same).collect()
    } else {
        let head: Vec<_> = in_place.take_while(same).collect();
        let tail = (head.len()..old.len()).rev().zip((head.len()..new.len()).rev());
        head.into_iter().chain(tail.take_while(same)).collect()
    };
    unmoved.into_iter().for_each(|(from, to)| (fates[from], is_taken[to]) = (Fate::At(to), true));

    let mut by_value = HashMap::<u64, VecDeque<usize>>::default();
    for to in (0..new.len()).filter(|&to| !is_taken[to]) {
        by_value.entry(new[to].whole).or_default().push_back(to);
    }
    for (fate, element) in fates.iter_mut().zip(old).filter(|it| *it.0 == Fate::Removed) {
        if let Some(to) = by_value.get_mut(&element.whole).and_then(VecDeque::pop_front) {
            (*fate, is_taken[to]) = (Fate::At(to), true);
        }
    }

    // Each run of elements that are not found is compared with what now follows its neighbour.
    let (mut from, mut to) = (0, 0);
    while from < old.len() {
        if let Fate::At(neighbour) = fates[from] {
            (from, to) = (from + 1, neighbour + 1);
            continue;
        }
        let lost = from..from + fates[from..].iter().take_while(|it| **it == Fate::Removed).count();
        let found = to..to + is_taken[to..].iter().take_while(|taken| !**taken).count();
        from = lost.end;
        pair_changed(&old[lost.clone()], new, found, &mut fates[lost]);
    }
    fates
}

/// The one of `candidates` whose score is highest, and is not zero.
fn only_best(candidates: Range<usize>, score: impl Fn(usize) -> usize) -> Option<usize> {
    let best = candidates.clone().map(&score).max().filter(|&best| best > 0)?;
    let mut winners = candidates.filter(|&it| score(it) == best);
    winners.next().filter(|_| winners.next().is_none())
}

fn pair_changed(old: &[ElementHash], new: &[ElementHash], found: Range<usize>, fates: &mut [Fate]) {
    if old.len() == found.len() {
        return fates.iter_mut().zip(found).for_each(|(fate, to)| *fate = Fate::At(to));
    }
    let mut unexplained = found.len();
    if old.len().max(found.len()) <= LONGEST_COMPARED {
        let score = |from: usize, to: usize| old[from].shared_parts(&new[to]);
        for (from, fate) in fates.iter_mut().enumerate() {
            if let Some(to) = only_best(found.clone(), |to| score(from, to))
                && only_best(0..old.len(), |from| score(from, to)) == Some(from)
            {
                (*fate, unexplained) = (Fate::At(to), unexplained - 1);
            }
        }
    }
    if unexplained > 0 {
        fates.iter_mut().filter(|it| **it == Fate::Removed).for_each(|it| *it = Fate::Unclear);
    }
}
