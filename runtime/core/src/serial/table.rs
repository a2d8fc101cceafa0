//! What a file says about its objects, apart from their values. It is the same in every format.

use foldhash::{HashMap, HashSet};

use super::fault;
use super::strings::{StrId, Strings};
use crate::error::Result;
use crate::heap::SubobjectKey;

const PACKAGE: &str = "/Script/CoreUObject.Package";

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

/// Where an object gets the values that its file leaves out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    /// From its class default object.
    Class,
    /// From the child with its key in what its Outer inherits from.
    Outer,
    /// From a template in another package.
    Import(StrId),
    /// From a template in [`Table::objects`].
    Object(u32),
}

/// What few objects of a loose file have, and so is kept apart from their entries.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Detail {
    /// Its key, if that is stored and is not that of its name.
    pub(crate) key: Option<SubobjectKey>,
    pub(crate) base: Option<Base>,
    pub(crate) is_template: bool,
    /// It was saved with another class than its template had, and so does not take that one's.
    pub(crate) own_class: bool,
    /// Its number in the list of its Outer, which only JSON has.
    pub(crate) order: Option<f64>,
}

/// The objects of a file, and those that it needs from other packages.
#[derive(Debug, Default)]
pub(crate) struct Table {
    pub(crate) strings: Strings,
    pub(crate) imports: Vec<StrId>,
    pub(crate) sorts: Vec<Sort>,
    pub(crate) objects: Vec<Entry>,
    /// Those of the first objects. A binary file has one for each, or none at all.
    pub(crate) details: Vec<Detail>,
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

    #[inline]
    pub(crate) fn detail(&self, object: usize) -> Detail {
        self.details.get(object).copied().unwrap_or_default()
    }

    /// Takes details in the order of their objects. The caller pads the list at the end.
    #[inline]
    pub(crate) fn set_detail(&mut self, object: usize, detail: Detail) {
        if detail != Detail::default() {
            self.details.resize(object, Detail::default());
            self.details.push(detail);
        }
    }

    /// The key that the file gives an object, by storing it or by a name.
    pub(crate) fn key_of(&self, object: usize) -> Option<SubobjectKey> {
        let of_name = || Some(SubobjectKey::from_name(&self.strings[self.objects[object].name?]));
        self.detail(object).key.or_else(of_name)
    }

    /// The place of the package, if this is the file of one.
    pub(crate) fn package(&self) -> Option<usize> {
        let sort = self.sorts.iter().position(|sort| &self.strings[sort.class] == PACKAGE)?;
        self.objects.iter().position(|it| it.sort as usize == sort && it.outer.is_none())
    }

    /// Puts the objects in `order`. `numbers` has the new place of each.
    pub(crate) fn reorder(&mut self, order: &[u32], numbers: &[u32]) {
        let moved = order.iter().map(|&object| {
            let (mut entry, mut detail) =
                (self.objects[object as usize], self.detail(object as usize));
            entry.outer = entry.outer.map(|outer| numbers[outer as usize]);
            if let Some(Base::Object(base)) = &mut detail.base {
                *base = numbers[*base as usize];
            }
            (entry, detail)
        });
        (self.objects, self.details) = moved.unzip();
    }

    /// The paths that must be resident before the file's values are read.
    pub(crate) fn needs(&self) -> Vec<&str> {
        let mut paths: Vec<_> = self.imports.iter().map(|&path| &self.strings[path]).collect();
        for sort in &self.sorts {
            if let Some(path) = sort.template {
                paths.push(&self.strings[path]);
            }
        }
        let mut seen = HashSet::default();
        for detail in &self.details {
            if let Some(Base::Import(path)) = detail.base {
                paths.extend(seen.insert(path).then(|| &self.strings[path]));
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
}

/// The package that an object's path starts with.
pub(crate) fn package_part(path: &str) -> &str {
    path.split(['.', ':']).next().unwrap_or(path)
}
