//! Telling which part of one value has become which part of another.

use std::ops::Range;

use foldhash::HashMap;

use super::untracked::{digest, is_same};
use crate::edit::action::Elements;
use crate::reflect::{Kind, ValueRef};

/// For each element of the old list, its index in the new one.
pub(super) type Alignment = Vec<Option<usize>>;

/// Whether the two have parts, and the same ones: the same fields, or contents of one type.
pub(super) fn has_same_parts(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    let first = a.parts().next().and_then(|(part, a)| Some((a, b.part_at(part)?)));
    a.has_shape_of(b) && first.is_some_and(|(a, b)| a.ty() == b.ty())
}

/// What is left of a range of each list without the start and the end that they share. Where an element could
/// belong to either, `from_end` says which.
pub(super) fn differing(
    (old, new): (Elements<'_>, Elements<'_>),
    (mut a, mut b): (Range<usize>, Range<usize>),
    from_end: bool,
) -> (Range<usize>, Range<usize>) {
    // Elements that are otherwise the same may be told apart by their `non_transactional` fields.
    let tests: [fn(ValueRef<'_>, ValueRef<'_>) -> bool; 2] = [|a, b| a == b, is_same];
    for is_equal in tests {
        for at_end in [from_end, !from_end] {
            while !a.is_empty() && !b.is_empty() {
                match at_end {
                    false if is_equal(old.at(a.start), new.at(b.start)) => {
                        (a.start, b.start) = (a.start + 1, b.start + 1);
                    }
                    true if is_equal(old.at(a.end - 1), new.at(b.end - 1)) => {
                        (a.end, b.end) = (a.end - 1, b.end - 1);
                    }
                    _ => break,
                }
            }
        }
    }
    (a, b)
}

/// Whether the elements that stay have kept their order.
pub(super) fn keeps_order(alignment: &Alignment) -> bool {
    alignment.iter().flatten().is_sorted()
}

/// A reference that has been replaced is another element, not the same one changed.
pub(super) fn is_reference(element: ValueRef<'_>) -> bool {
    matches!(element.ty().kind(), Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_))
}

pub(super) fn likeliest(old: Elements<'_>, new: Elements<'_>) -> Alignment {
    by_value(old, new, false)
}

/// Every simplest explanation of how `old` became `new`. There are several if equal elements make it
/// unclear which of them was inserted, removed or moved.
pub(super) fn plausible(old: Elements<'_>, new: Elements<'_>) -> Vec<Alignment> {
    let mut all = vec![by_value(old, new, false), by_value(old, new, true)];
    if old.len() == new.len() && !old.iter().next().is_some_and(is_reference) {
        all.push((0..old.len()).map(Some).collect());
        let mut counts = HashMap::<_, usize>::default();
        old.iter().for_each(|it| *counts.entry(digest(it)).or_default() += 1);
        // That a value which is there only once turns up elsewhere is no coincidence.
        let writes = |alignment: &Alignment| {
            let is_reordered = !keeps_order(alignment);
            let of_element = |(at, partner): (usize, &Option<usize>)| match *partner {
                None => 2,
                Some(to) if !is_same(old.at(at), new.at(to)) => 1,
                Some(to) => {
                    usize::from(is_reordered && to != at && counts[&digest(old.at(at))] > 1)
                }
            };
            alignment.iter().enumerate().map(of_element).sum::<usize>()
        };
        let (moving, in_place) = (writes(&all[0]).min(writes(&all[1])), writes(&all[2]));
        all.truncate(if in_place > moving { 2 } else { 3 });
    }
    let mut distinct = Vec::new();
    for alignment in all {
        if !distinct.contains(&alignment) {
            distinct.push(alignment);
        }
    }
    distinct
}

/// Pairs equal elements, and then changed ones that lie between the same neighbours.
fn by_value(old: Elements<'_>, new: Elements<'_>, from_end: bool) -> Alignment {
    let mut partners = vec![None; old.len()];
    let (a, b) = pair_ends(&mut partners, (old, new), (0..old.len(), 0..new.len()), from_end);
    let mut groups = HashMap::<_, [Vec<usize>; 2]>::default();
    a.clone().for_each(|at| groups.entry(digest(old.at(at))).or_default()[0].push(at));
    b.clone().for_each(|at| groups.entry(digest(new.at(at))).or_default()[1].push(at));
    groups.retain(|_, [from, to]| from.len() == to.len());
    let mut taken = vec![false; new.len()];
    for (&from, &to) in groups.values().flat_map(|[from, to]| from.iter().zip(to)) {
        (partners[from], taken[to]) = (Some(to), true);
    }
    if from_end && !keeps_order(&partners) {
        // Once the order has changed, equal elements may have passed each other as well.
        for (&from, &to) in groups.values().flat_map(|[from, to]| from.iter().zip(to.iter().rev()))
        {
            partners[from] = Some(to);
        }
    }
    let (mut start, mut new_start) = (a.start, b.start);
    for end in a.start..=a.end {
        let Some(new_end) = (if end == a.end { Some(b.end) } else { partners[end] }) else {
            continue;
        };
        if start < end && new_start < new_end && !taken[new_start..new_end].contains(&true) {
            let gap = (start..end, new_start..new_end);
            let (a, b) = pair_ends(&mut partners, (old, new), gap, from_end);
            if a.len() == b.len() && !is_reference(old.at(start)) {
                a.zip(b).for_each(|(from, to)| partners[from] = Some(to));
            }
        }
        (start, new_start) = (end + 1, new_end + 1);
    }
    partners
}

/// Pairs the shared start and end of two ranges, and returns the rest.
fn pair_ends(
    partners: &mut Alignment,
    (old, new): (Elements<'_>, Elements<'_>),
    (a, b): (Range<usize>, Range<usize>),
    from_end: bool,
) -> (Range<usize>, Range<usize>) {
    let (x, y) = differing((old, new), (a.clone(), b.clone()), from_end);
    let ends = (a.start..x.start).zip(b.start..).chain((x.end..a.end).zip(y.end..));
    ends.for_each(|(from, to)| partners[from] = Some(to));
    (x, y)
}
