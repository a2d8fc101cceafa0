//! The names of a table's rows, their index and their order, which do not depend on the row type.
//!
//! Rows are stored without gaps, so a removal moves the last one into the freed slot. From then on
//! their order is not that of their slots, and a linked list keeps it.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::name::lookup;
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Name, Result};

#[derive(Default)]
pub(super) struct RowOrder {
    /// By slot.
    names: Vec<Name>,
    /// How many of the first names have consecutive [keys](Name::key), as those that one import
    /// made do. Their slots follow from their keys, so they need no entry in `slots`.
    run: usize,
    /// By key. Small entries keep more of a large table in the cache.
    slots: HashMap<u32, u32>,
    /// Empty while the rows are stored in order. Otherwise a ring, in which the link at 0 stands for
    /// both ends and the link at `slot + 1` for a row.
    links: Vec<Neighbours>,
    /// A copy of `names` from which an error suggests names when it is shown, which may be after the
    /// table has changed. It is made at the first failed look-up and then updated with `names`, so that
    /// neither a failure nor a change copies all names.
    names_for_hints: OnceLock<Arc<Mutex<Vec<Name>>>>,
}

#[derive(Clone, Copy)]
struct Neighbours {
    previous: u32,
    next: u32,
}

impl Clone for RowOrder {
    fn clone(&self) -> Self {
        let (names, slots, links) = (self.names.clone(), self.slots.clone(), self.links.clone());
        Self { names, run: self.run, slots, links, names_for_hints: OnceLock::new() }
    }
}

impl RowOrder {
    pub(super) fn with_capacity(rows: usize) -> Self {
        Self { names: Vec::with_capacity(rows), ..Self::default() }
    }

    /// By slot.
    pub(super) fn names(&self) -> &[Name] {
        &self.names
    }

    pub(super) fn into_names(self) -> Vec<Name> {
        self.names
    }

    /// Whether the order of the rows is that of their slots.
    pub(super) fn is_sorted(&self) -> bool {
        self.links.is_empty()
    }

    /// The slots of the rows, in order.
    pub(super) fn slots(&self) -> Slots<'_> {
        Slots { links: &self.links, front: 0, back: 0, left: 0..self.names.len() }
    }

    pub(super) fn slot(&self, name: &str) -> Option<usize> {
        self.slot_of(Name::existing(name)?)
    }

    /// The slot that `name` would have if the run were endless.
    fn slot_in_run(&self, name: Name) -> usize {
        self.names.first().map_or(0, |first| name.key().wrapping_sub(first.key()) as usize)
    }

    pub(super) fn slot_of(&self, name: Name) -> Option<usize> {
        match self.slot_in_run(name) {
            slot if slot < self.run => Some(slot),
            _ => self.slots.get(&name.key()).map(|&slot| slot as usize),
        }
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        self.slot(name).ok_or_else(|| self.no_such_row(name))
    }

    #[cold]
    fn no_such_row(&self, name: &str) -> Error {
        let names =
            self.names_for_hints.get_or_init(|| Arc::new(self.names.clone().into())).clone();
        let (message, name) =
            (format!("the table has no row `{}`", excerpt(name)), name.to_owned());
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            let names = names.lock().unwrap_or_else(PoisonError::into_inner);
            // The row may have been added since.
            let others = names.iter().filter(|&&known| known != *name);
            lookup::suggest(&name, others.map(|known| known.as_str()))
        })
    }

    #[inline]
    fn change_names(&mut self, change: impl Fn(&mut Vec<Name>)) {
        change(&mut self.names);
        if let Some(copy) = self.names_for_hints.get() {
            change(&mut copy.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Adds `name` at the end, or gives the slot that it has.
    pub(super) fn push(&mut self, name: Name) -> Result<(), usize> {
        let (slot, end) = (self.slot_in_run(name), self.names.len());
        if slot < self.run {
            return Err(slot);
        } else if slot == end && self.run == end {
            self.run += 1;
        } else {
            if self.slots.capacity() == 0 {
                self.slots.reserve(self.names.capacity() - end);
            }
            match self.slots.entry(name.key()) {
                Entry::Occupied(taken) => return Err(*taken.get() as usize),
                Entry::Vacant(free) => free.insert(end as u32),
            };
        }
        self.change_names(|names| names.push(name));
        if let Some(ends) = self.links.first() {
            self.links.push(Neighbours { previous: ends.previous, next: 0 });
            self.attach(end + 1);
        }
        Ok(())
    }

    /// Makes the neighbours of the link at `index` point at it.
    fn attach(&mut self, index: usize) {
        let Neighbours { previous, next } = self.links[index];
        self.links[previous as usize].next = index as u32;
        self.links[next as usize].previous = index as u32;
    }

    /// Makes the neighbours of the link at `index` point at each other.
    fn detach(&mut self, index: usize) {
        let Neighbours { previous, next } = self.links[index];
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
    }

    /// Has the links keep the order from now on.
    fn link(&mut self) {
        if self.is_sorted() {
            let ring = self.names.len() as u32 + 1;
            let link = |at| Neighbours { previous: (at + ring - 1) % ring, next: (at + 1) % ring };
            self.links = (0..ring).map(link).collect();
        }
    }

    /// The slot of the row that follows the one at `slot`.
    pub(super) fn after(&self, slot: usize) -> Option<usize> {
        match self.links.get(slot + 1) {
            Some(link) => (link.next as usize).checked_sub(1),
            None => Some(slot + 1).filter(|&next| next < self.names.len()),
        }
    }

    /// Orders the row at `slot` before the one at `next`, or last. No row changes its slot.
    pub(super) fn move_before(&mut self, slot: usize, next: Option<usize>) {
        if self.after(slot) != next && Some(slot) != next {
            self.link();
            self.detach(slot + 1);
            let next = next.map_or(0, |next| next + 1);
            self.links[slot + 1] =
                Neighbours { previous: self.links[next].previous, next: next as u32 };
            self.attach(slot + 1);
        }
    }

    fn renumber(&mut self, slots: Range<usize>) {
        for slot in slots {
            self.slots.insert(self.names[slot].key(), slot as u32);
        }
    }

    /// Ends the run before `slot`, so that the names from there on may change.
    fn end_run(&mut self, slot: usize) {
        self.renumber(slot..self.run);
        self.run = self.run.min(slot);
    }

    /// Removes the name at `slot`, and moves the one in the last slot there.
    pub(super) fn swap_remove(&mut self, slot: usize) {
        let last = self.names.len() - 1;
        if slot < last {
            self.link();
        }
        self.end_run(slot);
        self.slots.remove(&self.names[slot].key());
        self.change_names(|names| _ = names.swap_remove(slot));
        if !self.is_sorted() {
            self.detach(slot + 1);
            self.links.swap_remove(slot + 1);
        }
        if slot < last {
            self.attach(slot + 1);
            self.renumber(slot..slot + 1);
        }
    }

    /// Stores the names in order. `swap` is told each exchange of two slots, to do it to the rows.
    pub(super) fn sort(&mut self, swap: &mut dyn FnMut(usize, usize)) {
        if self.is_sorted() {
            return;
        }
        self.end_run(0);
        let mut targets = vec![0; self.names.len()];
        self.slots().enumerate().for_each(|(target, slot)| targets[slot] = target);
        for slot in 0..targets.len() {
            while targets[slot] != slot {
                let target = targets[slot];
                targets.swap(slot, target);
                self.change_names(|names| names.swap(slot, target));
                swap(slot, target);
            }
        }
        self.links = Vec::new();
        self.renumber(0..self.names.len());
    }

    pub(super) fn rename(&mut self, slot: usize, name: Name) {
        self.end_run(slot);
        self.slots.remove(&self.names[slot].key());
        self.change_names(|names| names[slot] = name);
        self.renumber(slot..slot + 1);
    }

    /// The names must be [sorted](Self::sort).
    pub(super) fn move_to(&mut self, from: usize, to: usize) {
        self.end_run(from.min(to));
        self.change_names(|names| {
            let name = names.remove(from);
            names.insert(to, name);
        });
        self.renumber(from.min(to)..from.max(to) + 1);
    }

    /// Checks that the row at `slot`, or a new one, may be called `name`.
    pub(super) fn check_free(&self, name: Name, slot: Option<usize>) -> Result<()> {
        if name.is_none() {
            let message = "a row needs a name, and `None` is the empty one";
            Err(Error::new(ErrorKind::InvalidName, message))
        } else if self.slot_of(name).is_some_and(|other| Some(other) != slot) {
            let message = format!("the table already has a row `{name}`; choose another name");
            Err(Error::new(ErrorKind::NameTaken, message))
        } else {
            Ok(())
        }
    }
}

/// The slots of a table's rows, in order.
#[derive(Clone)]
pub(super) struct Slots<'a> {
    links: &'a [Neighbours],
    /// The links that were last given from each end.
    front: u32,
    back: u32,
    /// The positions in the order that are still to come.
    left: Range<usize>,
}

impl Iterator for Slots<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let position = self.left.next()?;
        let Some(link) = self.links.get(self.front as usize) else { return Some(position) };
        self.front = link.next;
        Some(self.front as usize - 1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }

    fn nth(&mut self, index: usize) -> Option<usize> {
        if self.links.is_empty() {
            return self.left.nth(index);
        }
        (0..index).try_for_each(|_| self.next().map(drop))?;
        self.next()
    }
}

impl DoubleEndedIterator for Slots<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<usize> {
        let position = self.left.next_back()?;
        let Some(link) = self.links.get(self.back as usize) else { return Some(position) };
        self.back = link.previous;
        Some(self.back as usize - 1)
    }
}

impl ExactSizeIterator for Slots<'_> {}
