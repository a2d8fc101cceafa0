//! What a file says about its objects, apart from their values. It is the same in every format.

use foldhash::HashMap;

use super::fault;
use super::strings::{StrId, Strings};
use crate::error::Result;

bitflags::bitflags! {
    /// Why a file may leave properties out.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Omitted: u8 {
        /// Those that equal the archetype's.
        const DELTA = 1;
        /// Those without `save_game`.
        const SAVE_GAME = 2;
    }
}

/// What the objects of one sort share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sort {
    /// The path of the class.
    pub(crate) class: StrId,
    /// The path of the object that the values are a delta against, if not the class default. It is
    /// empty if that object has no lasting path, and the loader has to supply it.
    pub(crate) template: Option<StrId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// A place in [`Table::sorts`].
    pub(crate) sort: u32,
    pub(crate) name: Option<StrId>,
    /// A place in [`Table::objects`], or `None` for the Outer that the file is loaded into.
    pub(crate) outer: Option<u32>,
}

/// The objects of a file, and those that it needs from other packages.
#[derive(Debug, Default)]
pub(crate) struct Table {
    pub(crate) strings: Strings,
    pub(crate) imports: Vec<StrId>,
    pub(crate) sorts: Vec<Sort>,
    pub(crate) objects: Vec<Entry>,
    pub(crate) omitted: Omitted,
}

impl Table {
    /// The place of `sort`, which is added unless `known` has it.
    pub(crate) fn place_sort(&mut self, sort: Sort, known: &mut HashMap<Sort, u32>) -> u32 {
        *known.entry(sort).or_insert_with(|| {
            self.sorts.push(sort);
            self.sorts.len() as u32 - 1
        })
    }

    pub(crate) fn sort_of(&self, object: usize) -> Sort {
        self.sorts[self.objects[object].sort as usize]
    }

    /// The paths that must be resident before the file's values are read.
    pub(crate) fn needs(&self) -> Vec<&str> {
        let mut paths: Vec<_> = self.imports.iter().map(|&path| &self.strings[path]).collect();
        for sort in &self.sorts {
            if let Some(path) = sort.template {
                paths.push(&self.strings[path]);
            }
        }
        paths.retain(|path| !path.is_empty());
        paths
    }

    /// The objects in an order that puts each after its Outer. Fails if Outers form a ring.
    pub(crate) fn outers_first(&self) -> Result<Vec<u32>> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            OnChain,
            Placed,
        }
        let mut states = vec![State::New; self.objects.len()];
        let mut order = Vec::with_capacity(self.objects.len());
        for first in 0..self.objects.len() as u32 {
            let start = order.len();
            let mut next = Some(first);
            while let Some(index) = next {
                match states.get(index as usize) {
                    None => return Err(fault::damaged("an object's Outer is not in the file")),
                    Some(State::OnChain) => {
                        return Err(fault::damaged("an object is its own Outer"));
                    }
                    Some(State::Placed) => break,
                    Some(State::New) => states[index as usize] = State::OnChain,
                }
                order.push(index);
                next = self.objects[index as usize].outer;
            }
            order[start..].reverse();
            for &index in &order[start..] {
                states[index as usize] = State::Placed;
            }
        }
        Ok(order)
    }

    /// The name or, for an unnamed object, the class's own name.
    fn stem(&self, object: usize) -> &str {
        match self.objects[object].name {
            Some(name) => &self.strings[name],
            None => self.strings[self.sort_of(object).class].rsplit('.').next().unwrap_or_default(),
        }
    }

    /// What JSON and messages call each object: its name where that is the first use, else a stem
    /// and a count. Counting each stem apart keeps most labels when an object is added.
    pub(crate) fn labels(&self) -> Vec<String> {
        let mut counts = HashMap::<&str, u32>::default();
        let label = |(object, entry): (usize, &Entry)| {
            let stem = self.stem(object);
            let count = counts.entry(stem).or_default();
            *count += 1;
            if *count == 1 && entry.name.is_some() && !stem.contains('#') {
                stem.to_owned()
            } else {
                format!("{stem}#{count}")
            }
        };
        self.objects.iter().enumerate().map(label).collect()
    }
}
