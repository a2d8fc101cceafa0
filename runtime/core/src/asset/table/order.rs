//! The names of a table's rows, their index and their order, which do not depend on the row type.
//!
//! Rows are stored without gaps, so a removal moves the last one into the freed place. From then on
//! their order is not that of their places, and a linked list keeps it.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::name::lookup;
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Name, Result};

#[derive(Default)]
pub(super) struct RowOrder {
    /// By place.
    names: Vec<Name>,
    /// How many of the first names have consecutive [keys](Name::key), as those that one import
    /// made do. Their places follow from their keys, so they need no entry in `places`.
    run: usize,
    /// By key. Small entries keep more of a large table in the cache.
    places: HashMap<u32, u32>,
    /// Empty while the rows are stored in order. Otherwise a ring, in which the link at 0 stands for
    /// both ends and the link at `place + 1` for a row.
    links: Vec<Link>,
    /// A copy of `names` for the suggestions of errors, which outlive their borrow of the table. It is
    /// made at the first miss and then kept in step, so that neither a miss nor a change copies it.
    shared: OnceLock<Arc<Mutex<Vec<Name>>>>,
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

impl Clone for RowOrder {
    fn clone(&self) -> Self {
        let (names, places, links) = (self.names.clone(), self.places.clone(), self.links.clone());
        Self { names, run: self.run, places, links, shared: OnceLock::new() }
    }
}

impl RowOrder {
    pub(super) fn with_capacity(rows: usize) -> Self {
        Self { names: Vec::with_capacity(rows), ..Self::default() }
    }

    /// By place.
    pub(super) fn names(&self) -> &[Name] {
        &self.names
    }

    pub(super) fn into_names(self) -> Vec<Name> {
        self.names
    }

    /// Whether the order of the rows is that of their places.
    pub(super) fn is_sorted(&self) -> bool {
        self.links.is_empty()
    }

    /// The places of the rows, in order.
    pub(super) fn places(&self) -> Places<'_> {
        Places { links: &self.links, front: 0, back: 0, left: 0..self.names.len() }
    }

    pub(super) fn place(&self, name: &str) -> Option<usize> {
        self.place_of(Name::existing(name)?)
    }

    /// The place that `name` would have if the run were endless.
    fn place_in_run(&self, name: Name) -> usize {
        self.names.first().map_or(0, |first| name.key().wrapping_sub(first.key()) as usize)
    }

    pub(super) fn place_of(&self, name: Name) -> Option<usize> {
        match self.place_in_run(name) {
            place if place < self.run => Some(place),
            _ => self.places.get(&name.key()).map(|&place| place as usize),
        }
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        self.place(name).ok_or_else(|| self.no_such_row(name))
    }

    #[cold]
    fn no_such_row(&self, name: &str) -> Error {
        let names = self.shared.get_or_init(|| Arc::new(self.names.clone().into())).clone();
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
        if let Some(shared) = self.shared.get() {
            change(&mut shared.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Adds `name` at the end, or gives the place that it has.
    pub(super) fn push(&mut self, name: Name) -> Result<(), usize> {
        let (place, end) = (self.place_in_run(name), self.names.len());
        if place < self.run {
            return Err(place);
        } else if place == end && self.run == end {
            self.run += 1;
        } else {
            if self.places.capacity() == 0 {
                self.places.reserve(self.names.capacity() - end);
            }
            match self.places.entry(name.key()) {
                Entry::Occupied(taken) => return Err(*taken.get() as usize),
                Entry::Vacant(free) => free.insert(end as u32),
            };
        }
        self.change_names(|names| names.push(name));
        if let Some(ends) = self.links.first() {
            self.links.push(Link { previous: ends.previous, next: 0 });
            self.attach(end + 1);
        }
        Ok(())
    }

    /// Makes the neighbours of the link at `index` point at it.
    fn attach(&mut self, index: usize) {
        let Link { previous, next } = self.links[index];
        self.links[previous as usize].next = index as u32;
        self.links[next as usize].previous = index as u32;
    }

    /// Makes the neighbours of the link at `index` point at each other.
    fn detach(&mut self, index: usize) {
        let Link { previous, next } = self.links[index];
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
    }

    /// Has the links keep the order from now on.
    fn link(&mut self) {
        if self.is_sorted() {
            let ring = self.names.len() as u32 + 1;
            let link = |at| Link { previous: (at + ring - 1) % ring, next: (at + 1) % ring };
            self.links = (0..ring).map(link).collect();
        }
    }

    /// The place of the row that follows the one at `place`.
    pub(super) fn after(&self, place: usize) -> Option<usize> {
        match self.links.get(place + 1) {
            Some(link) => (link.next as usize).checked_sub(1),
            None => Some(place + 1).filter(|&next| next < self.names.len()),
        }
    }

    /// Orders the row at `place` before the one at `next`, or last. No row changes its place.
    pub(super) fn move_before(&mut self, place: usize, next: Option<usize>) {
        if self.after(place) != next && Some(place) != next {
            self.link();
            self.detach(place + 1);
            let next = next.map_or(0, |next| next + 1);
            self.links[place + 1] = Link { previous: self.links[next].previous, next: next as u32 };
            self.attach(place + 1);
        }
    }

    fn renumber(&mut self, places: Range<usize>) {
        for place in places {
            self.places.insert(self.names[place].key(), place as u32);
        }
    }

    /// Ends the run before `place`, so that the names from there on may change.
    fn end_run(&mut self, place: usize) {
        self.renumber(place..self.run);
        self.run = self.run.min(place);
    }

    /// Removes the name at `place`, and moves the one in the last place there.
    pub(super) fn swap_remove(&mut self, place: usize) {
        let last = self.names.len() - 1;
        if place < last {
            self.link();
        }
        self.end_run(place);
        self.places.remove(&self.names[place].key());
        self.change_names(|names| _ = names.swap_remove(place));
        if !self.is_sorted() {
            self.detach(place + 1);
            self.links.swap_remove(place + 1);
        }
        if place < last {
            self.attach(place + 1);
            self.renumber(place..place + 1);
        }
    }

    /// Stores the names in order. `swap` is told each exchange of two places, to do it to the rows.
    pub(super) fn sort(&mut self, swap: &mut dyn FnMut(usize, usize)) {
        if self.is_sorted() {
            return;
        }
        self.end_run(0);
        let mut targets = vec![0; self.names.len()];
        self.places().enumerate().for_each(|(target, place)| targets[place] = target);
        for place in 0..targets.len() {
            while targets[place] != place {
                let target = targets[place];
                targets.swap(place, target);
                self.change_names(|names| names.swap(place, target));
                swap(place, target);
            }
        }
        self.links = Vec::new();
        self.renumber(0..self.names.len());
    }

    pub(super) fn rename(&mut self, place: usize, name: Name) {
        self.end_run(place);
        self.places.remove(&self.names[place].key());
        self.change_names(|names| names[place] = name);
        self.renumber(place..place + 1);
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

    /// Checks that the row at `place`, or a new one, may be called `name`.
    pub(super) fn check_free(&self, name: Name, place: Option<usize>) -> Result<()> {
        if name.is_none() {
            let message = "a row needs a name, and `None` is the empty one";
            Err(Error::new(ErrorKind::InvalidName, message))
        } else if self.place_of(name).is_some_and(|other| Some(other) != place) {
            let message = format!("the table already has a row `{name}`; choose another name");
            Err(Error::new(ErrorKind::NameTaken, message))
        } else {
            Ok(())
        }
    }
}

/// The places of a table's rows, in order.
#[derive(Clone)]
pub(super) struct Places<'a> {
    links: &'a [Link],
    /// The links that were last given from each end.
    front: u32,
    back: u32,
    /// The positions in the order that are still to come.
    left: Range<usize>,
}

impl Iterator for Places<'_> {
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

impl DoubleEndedIterator for Places<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<usize> {
        let position = self.left.next_back()?;
        let Some(link) = self.links.get(self.back as usize) else { return Some(position) };
        self.back = link.previous;
        Some(self.back as usize - 1)
    }
}

impl ExactSizeIterator for Places<'_> {}
