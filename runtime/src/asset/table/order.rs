//! The names of a table's rows and their index, which do not depend on the type of the rows.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

use crate::name::lookup;
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Name, Result};

#[derive(Clone, Default)]
pub(super) struct RowOrder {
    names: Vec<Name>,
    /// How many of the first names have consecutive [keys](Name::key), as those that one import
    /// made do. Their places follow from their keys, so they need no entry in `places`.
    run: usize,
    /// By key. Small entries keep more of a large table in the cache.
    places: HashMap<u32, u32>,
}

impl RowOrder {
    pub(super) fn with_capacity(rows: usize) -> Self {
        Self { names: Vec::with_capacity(rows), ..Self::default() }
    }

    pub(super) fn names(&self) -> &[Name] {
        &self.names
    }

    pub(super) fn into_names(self) -> Vec<Name> {
        self.names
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
        self.place(name).ok_or_else(|| {
            let hint = lookup::suggest(name, self.names.iter().map(|name| name.as_str()));
            let message = format!("the table has no row `{}`{hint}", excerpt(name));
            Error::new(ErrorKind::NotFound, message)
        })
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
        self.names.push(name);
        Ok(())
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

    pub(super) fn remove(&mut self, place: usize) {
        self.end_run(place);
        self.places.remove(&self.names.remove(place).key());
        self.renumber(place..self.names.len());
    }

    pub(super) fn rename(&mut self, place: usize, name: Name) {
        self.end_run(place);
        self.places.remove(&std::mem::replace(&mut self.names[place], name).key());
        self.renumber(place..place + 1);
    }

    pub(super) fn move_to(&mut self, from: usize, to: usize) {
        self.end_run(from.min(to));
        let name = self.names.remove(from);
        self.names.insert(to, name);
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
