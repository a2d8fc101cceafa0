//! What the saved form of a value has, and the value has not.
//!
//! The program writes to the value unseen. So this remembers hashes of what was loaded, and
//! [`Review`](super::Review) works out later which parts still have a place.

use std::sync::Arc;

use foldhash::HashMap;

use super::align::ElementHash;
use super::kept::{Kept, Source};
use super::parts::{as_map, elements_of, field_of, hash_of, with_content};
use crate::reflect::{Hold, MapRef, Property, PropertyFlags, Type, Value, ValueRef};

/// Options, boxes, instanced structs and adapters are seen through, except by `Whole`.
#[derive(Clone)]
pub(crate) enum Unplaced {
    /// All of it. It is written back while the value has the hash that the load left it with.
    Whole {
        saved: Kept,
        loaded: u64,
    },
    Fields(Box<Fields>),
    Elements(Box<Elements>),
    Entries(Box<Entries>),
}

/// Of a struct, an object or a variant.
#[derive(Clone)]
pub(crate) struct Fields {
    /// The struct, or the enum and the variant. It is `None` for an object, which may change class.
    pub(crate) owner: Option<(&'static Type, usize)>,
    pub(crate) parts: Vec<(&'static Property, Unplaced)>,
    pub(crate) removed: Vec<RemovedField>,
    /// The properties that the file left out. One of them may be a removed field by another name.
    pub(crate) absent: Box<[&'static str]>,
}

/// The key and the number of each version in a record.
pub(crate) type Versions = Arc<[(String, u64)]>;

#[derive(Clone)]
pub(crate) struct RemovedField {
    pub(crate) name: Arc<str>,
    pub(crate) saved: Kept,
    /// Its place among the keys of the record.
    pub(crate) position: usize,
    /// The versions that saved it, if it cannot stand among the fields of today's.
    pub(crate) versions: Option<Versions>,
}

/// Of a list, an array, a tuple or a multicast delegate.
#[derive(Clone)]
pub(crate) struct Elements {
    /// `None` if elements cannot move, or there are no `parts`.
    pub(crate) loaded: Option<Box<[ElementHash]>>,
    pub(crate) parts: Vec<(usize, Unplaced)>,
    /// The runtime takes nulls out of this list by itself, as it does from a level's actors.
    pub(crate) is_tidied: bool,
    pub(crate) left_out: Vec<LeftOut>,
}

/// Of a map or a set.
#[derive(Clone)]
pub(crate) struct Entries {
    /// The hash of each value by that of its key, if there are any `parts`.
    pub(crate) loaded: Arc<HashMap<u64, u64>>,
    pub(crate) parts: Vec<Entry>,
    pub(crate) left_out: Vec<LeftOut>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) key: Value,
    pub(crate) in_key: Option<Unplaced>,
    pub(crate) in_value: Option<Unplaced>,
}

/// An element that nothing stands for. That of a map is a list of its key and its value.
#[derive(Clone)]
pub(crate) struct LeftOut {
    /// Its place in the file.
    pub(crate) position: usize,
    pub(crate) saved: Kept,
    /// The key, if only the value was unknown.
    pub(crate) key: Option<Value>,
}

impl Unplaced {
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Whole { .. } => false,
            Self::Fields(it) => it.parts.is_empty() && it.removed.is_empty(),
            Self::Elements(it) => it.parts.is_empty() && it.left_out.is_empty(),
            Self::Entries(it) => it.parts.is_empty() && it.left_out.is_empty(),
        }
    }

    /// Takes `value` for what was loaded.
    pub(crate) fn remember(&mut self, value: ValueRef<'_>) {
        match self {
            Self::Whole { loaded, .. } => *loaded = hash_of(value),
            Self::Fields(it) => with_content(value, |value| {
                for (property, part) in &mut it.parts {
                    field_of(value, property).into_iter().for_each(|field| part.remember(field));
                }
            }),
            Self::Elements(it) => with_content(value, |value| {
                it.loaded = it.loaded.take().map(|_| ElementHash::of_each(value));
                let elements = elements_of(value);
                for (index, part) in &mut it.parts {
                    elements.get(*index).into_iter().for_each(|&element| part.remember(element));
                }
            }),
            Self::Entries(it) => with_content(value, |value| {
                it.remember_keys(value);
                for Entry { key, in_key, in_value } in &mut it.parts {
                    let found = as_map(value).and_then(|map| map.get(key.as_ref()));
                    in_key.iter_mut().for_each(|part| part.remember(key.as_ref()));
                    in_value.iter_mut().zip(found).for_each(|(part, found)| part.remember(found));
                }
            }),
        }
    }

    /// The same for only the places that cannot move. Those keep what an object started with.
    pub(crate) fn remember_fixed(&mut self, value: ValueRef<'_>) {
        match self {
            Self::Whole { .. } => self.remember(value),
            Self::Fields(it) => {
                for (property, part) in &mut it.parts {
                    field_of(value, property).into_iter().for_each(|it| part.remember_fixed(it));
                }
            }
            Self::Elements(it) if it.loaded.is_none() => {
                let elements = elements_of(value);
                for (index, part) in &mut it.parts {
                    elements.get(*index).into_iter().for_each(|&it| part.remember_fixed(it));
                }
            }
            Self::Elements(_) | Self::Entries(_) => {}
        }
    }

    /// Calls `each` with every kept value, and how its strong references hold their targets.
    pub(crate) fn for_each_kept(&self, hold: Hold, each: &mut dyn FnMut(&Kept, Hold)) {
        match self {
            Self::Whole { saved, .. } => each(saved, hold),
            Self::Fields(it) => {
                for (property, part) in &it.parts {
                    let owns = property.flags().contains(PropertyFlags::INSTANCED);
                    part.for_each_kept(if owns { Hold::Instanced } else { hold }, each);
                }
                it.removed.iter().for_each(|field| each(&field.saved, hold));
            }
            Self::Elements(it) => {
                it.parts.iter().for_each(|(_, part)| part.for_each_kept(hold, each));
                it.left_out.iter().for_each(|element| each(&element.saved, hold));
            }
            Self::Entries(it) => {
                let parts = it.parts.iter().flat_map(|it| it.in_key.iter().chain(&it.in_value));
                parts.for_each(|part| part.for_each_kept(hold, each));
                it.left_out.iter().for_each(|entry| each(&entry.saved, hold));
            }
        }
    }

    /// Lets `kept` change every kept value, and `key` every key that says where one belongs.
    pub(super) fn rewrite(&mut self, kept: &dyn Fn(&mut Kept), key: &dyn Fn(&mut Value)) {
        let left_out = match self {
            Self::Whole { saved, .. } => return kept(saved),
            Self::Fields(it) => {
                it.parts.iter_mut().for_each(|(_, part)| part.rewrite(kept, key));
                return it.removed.iter_mut().for_each(|field| kept(&mut field.saved));
            }
            Self::Elements(it) => {
                it.parts.iter_mut().for_each(|(_, part)| part.rewrite(kept, key));
                &mut it.left_out
            }
            Self::Entries(it) => {
                for entry in &mut it.parts {
                    key(&mut entry.key);
                    let parts = entry.in_key.iter_mut().chain(&mut entry.in_value);
                    parts.for_each(|part| part.rewrite(kept, key));
                }
                &mut it.left_out
            }
        };
        for element in left_out {
            kept(&mut element.saved);
            element.key.iter_mut().for_each(key);
        }
    }

    pub(super) fn is_inherited(&self) -> bool {
        let mut is_inherited = true;
        self.for_each_kept(Hold::Strong, &mut |it, _| {
            is_inherited &= it.source == Source::Template
        });
        is_inherited
    }

    /// Adds the fields of `older` that this says nothing about.
    pub(crate) fn merge(&mut self, older: Self) {
        let (Self::Fields(own), Self::Fields(older)) = (self, older) else { return };
        for (property, part) in older.parts {
            match own.parts.iter_mut().find(|(it, _)| it.name() == property.name()) {
                Some((_, newer)) => newer.merge(part),
                None => own.parts.push((property, part)),
            }
        }
        let names: foldhash::HashSet<_> = own.removed.iter().map(|it| it.name.clone()).collect();
        own.removed.extend(older.removed.into_iter().filter(|it| !names.contains(&it.name)));
    }
}

impl Entries {
    pub(crate) fn remember_keys(&mut self, value: ValueRef<'_>) {
        let entries = as_map(value).filter(|_| !self.parts.is_empty()).into_iter();
        let entries = entries.flat_map(MapRef::iter);
        self.loaded =
            Arc::new(entries.map(|(key, value)| (hash_of(key), hash_of(value))).collect());
    }
}
