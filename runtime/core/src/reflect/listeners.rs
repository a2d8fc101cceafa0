//! The ordered set behind a multicast delegate.
//!
//! A few listeners are a plain list. Many get an index, and a removal leaves a hole, so that no
//! change has to search or shift the rest.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use once_cell::race::OnceBox;

use super::{Binding, ObjectId};
use crate::Name;

/// Up to this many, searching a list is faster than keeping an index.
const FEW: usize = 32;

/// Bindings in the order they were added.
#[derive(Default)]
pub struct Listeners {
    /// Out of date once `many` is set.
    list: Vec<Binding>,
    many: OnceBox<Many>,
}

struct Many {
    /// Locked, because a broadcast drops collected listeners through a shared borrow.
    indexed: Mutex<Indexed>,
    slice: Slice,
}

/// The bindings without holes, made when they are asked for. A broadcast cannot free one that may
/// still be borrowed, so it links a newer one.
#[derive(Default)]
struct Slice {
    bindings: OnceLock<Vec<Binding>>,
    newer: OnceBox<Slice>,
}

#[derive(Default)]
struct Indexed {
    entries: Vec<Option<Binding>>,
    /// The heap slot of each entry's target, and the entry's position.
    by_slot: BTreeSet<(u32, usize)>,
    /// The number of listeners at which binding next looks for collected ones.
    prune_at: usize,
}

impl Indexed {
    fn of(bindings: impl Iterator<Item = Binding>) -> Self {
        let entries: Vec<_> = bindings.map(Some).collect();
        let by_slot = entries.iter().flatten().map(|it| it.target.index()).zip(0..).collect();
        Self { entries, by_slot, prune_at: 0 }
    }

    fn len(&self) -> usize {
        self.by_slot.len()
    }

    fn to_vec(&self) -> Vec<Binding> {
        let mut bindings = Vec::with_capacity(self.len());
        bindings.extend(self.entries.iter().flatten());
        bindings
    }

    /// The entries whose targets have, or had, the slot of `target`.
    fn in_slot(&self, target: ObjectId) -> impl Iterator<Item = (usize, Binding)> {
        let found = self.by_slot.range((target.index(), 0)..=(target.index(), usize::MAX));
        found.filter_map(|&(_, at)| Some((at, self.entries[at]?)))
    }

    fn remove(&mut self, unwanted: &[(usize, Binding)]) {
        for &(at, binding) in unwanted {
            self.entries[at] = None;
            self.by_slot.remove(&(binding.target.index(), at));
        }
        if self.entries.len() > 2 * self.len() {
            let closed_up = Self::of(self.entries.iter().flatten().copied());
            *self = Self { prune_at: self.prune_at.min(2 * self.len()), ..closed_up };
        }
    }

    fn collected(&self, exists: impl Fn(ObjectId) -> bool) -> Vec<(usize, Binding)> {
        let entries = self.entries.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)));
        entries.filter(|(_, binding)| !exists(binding.target)).collect()
    }
}

impl Many {
    fn of(bindings: &[Binding]) -> Box<Self> {
        let indexed = Mutex::new(Indexed::of(bindings.iter().copied()));
        Box::new(Self { indexed, slice: Slice::default() })
    }

    fn lock(&self) -> MutexGuard<'_, Indexed> {
        self.indexed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn newest_slice(&self) -> &Slice {
        let slices = std::iter::successors(Some(&self.slice), |slice| slice.newer.get());
        slices.last().unwrap_or(&self.slice)
    }
}

impl Listeners {
    pub(crate) const fn new() -> Self {
        Self { list: Vec::new(), many: OnceBox::new() }
    }

    #[inline]
    fn is_few(&self) -> bool {
        self.list.len() <= FEW && self.many.get().is_none()
    }

    fn many(&self) -> &Many {
        self.many.get_or_init(|| Many::of(&self.list))
    }

    fn change_many<R>(&mut self, change: impl FnOnce(&mut Indexed) -> R) -> R {
        let many = self.many();
        let mut indexed = many.lock();
        let result = change(&mut indexed);
        let is_few = indexed.len() <= FEW / 2;
        *self = if is_few {
            let list = indexed.to_vec();
            drop(indexed);
            Self { list, many: OnceBox::new() }
        } else if self.list.capacity() > 0 || many.slice.bindings.get().is_some() {
            let rest = Mutex::new(std::mem::take(&mut *indexed));
            drop(indexed);
            let many = Box::new(Many { indexed: rest, slice: Slice::default() });
            Self { list: Vec::new(), many: OnceBox::with_value(many) }
        } else {
            return result;
        };
        result
    }

    pub(crate) fn as_slice(&self) -> &[Binding] {
        let Some(many) = self.many.get() else { return &self.list };
        many.newest_slice().bindings.get_or_init(|| many.lock().to_vec())
    }

    pub(crate) fn as_vec_mut(&mut self) -> &mut Vec<Binding> {
        if self.many.get().is_some() {
            *self = self.clone();
        }
        &mut self.list
    }

    pub(crate) fn len(&self) -> usize {
        self.many.get().map_or(self.list.len(), |many| many.lock().len())
    }

    pub(crate) fn contains(&self, binding: Binding) -> bool {
        if self.is_few() {
            return self.list.contains(&binding);
        }
        self.many().lock().in_slot(binding.target).any(|(_, known)| known == binding)
    }

    /// Adds the last listener, unless it is one already.
    pub(crate) fn add(&mut self, binding: Binding) {
        if self.contains(binding) {
            return;
        }
        if self.is_few() {
            return self.list.push(binding);
        }
        self.change_many(|indexed| {
            // A slot's serial number only grows, so this tells the collected without a heap.
            let older = indexed.in_slot(binding.target);
            let older = older.filter(|(_, known)| known.target.serial() < binding.target.serial());
            indexed.remove(&older.collect::<Vec<_>>());
            indexed.by_slot.insert((binding.target.index(), indexed.entries.len()));
            indexed.entries.push(Some(binding));
        });
    }

    /// Removes one function of `target`, or else all, and says whether there was any.
    pub(crate) fn remove(&mut self, target: ObjectId, function: Option<Name>) -> bool {
        let is_unwanted = |known: &Binding| {
            known.target == target && function.is_none_or(|name| name == known.function)
        };
        if self.is_few() {
            let before = self.list.len();
            self.list.retain(|known| !is_unwanted(known));
            return self.list.len() < before;
        }
        self.change_many(|indexed| {
            let unwanted: Vec<_> =
                indexed.in_slot(target).filter(|it| is_unwanted(&it.1)).collect();
            indexed.remove(&unwanted);
            !unwanted.is_empty()
        })
    }

    /// Drops the listeners that have been collected. A long list looks for them only if a sample has
    /// one or it has doubled since the last time, which keeps the cost of each binding constant.
    pub(crate) fn prune_if_due(&mut self, exists: impl Fn(ObjectId) -> bool) {
        if self.is_few() {
            return self.list.retain(|known| exists(known.target));
        }
        self.change_many(|indexed| {
            let is_collected = |found: Option<&(u32, usize)>| {
                found.and_then(|&(_, at)| indexed.entries[at]).is_some_and(|it| !exists(it.target))
            };
            if indexed.len() >= indexed.prune_at
                || is_collected(indexed.by_slot.first())
                || is_collected(indexed.by_slot.last())
            {
                indexed.remove(&indexed.collected(exists));
                indexed.prune_at = 2 * indexed.len();
            }
        });
    }

    /// A copy for a broadcast to walk. A long list drops its collected listeners first.
    #[inline]
    pub(crate) fn for_broadcast(&self, exists: impl Fn(ObjectId) -> bool) -> Vec<Binding> {
        if self.is_few() { self.list.clone() } else { self.many_for_broadcast(exists) }
    }

    fn many_for_broadcast(&self, exists: impl Fn(ObjectId) -> bool) -> Vec<Binding> {
        if self.many.get().is_none() && self.list.iter().all(|known| exists(known.target)) {
            return self.list.clone();
        }
        let many = self.many();
        let (mut indexed, slice) = (many.lock(), many.newest_slice());
        let collected = indexed.collected(exists);
        if slice.bindings.get().is_none() {
            indexed.remove(&collected);
        } else if 2 * collected.len() > indexed.len() {
            // Each slice is under half of the one before, so together they stay small.
            slice.newer.get_or_init(Box::default);
            indexed.remove(&collected);
        }
        indexed.to_vec()
    }
}

impl Clone for Listeners {
    fn clone(&self) -> Self {
        let list = self.many.get().map_or_else(|| self.list.clone(), |many| many.lock().to_vec());
        Self { list, many: OnceBox::new() }
    }
}

impl PartialEq for Listeners {
    fn eq(&self, other: &Self) -> bool {
        self.as_slice() == other.as_slice()
    }
}

impl fmt::Debug for Listeners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
