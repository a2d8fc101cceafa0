//! Finding which unknown data still has a place in a value that the program may have written to.

use foldhash::HashMap;

use super::align::{ElementHash, Fate, align};
use super::parts::{as_map, elements_of, field_of, with_content};
use super::{Elements, Entries, Entry, Fields, LeftOut, Unplaced, hash_of, owner_of};
use crate::reflect::{MapRef, ValueRef, View};

/// One comparison of unknown data with the values of its owner.
#[derive(Default)]
pub(crate) struct Review {
    /// Only the load and its hooks have written. What they put in place of an empty value, or do to
    /// tidy a list, is no later write.
    pub(crate) is_of_load: bool,
    /// How many elements could not be found.
    pub(crate) unclear: usize,
}

impl Review {
    /// What still has a place in `value`, by the indices and keys of today. The result must
    /// [`remember`](Unplaced::remember) before it is reviewed again.
    pub(crate) fn current(&mut self, unplaced: &Unplaced, value: ValueRef<'_>) -> Option<Unplaced> {
        let current = match unplaced {
            Unplaced::Whole { loaded, .. } => {
                return (self.is_of_load || hash_of(value) == *loaded).then(|| unplaced.clone());
            }
            Unplaced::Fields(it) => {
                Unplaced::Fields(with_content(value, |of| self.fields(it, of))?)
            }
            Unplaced::Elements(it) => {
                Unplaced::Elements(with_content(value, |of| self.elements(it, of))?)
            }
            Unplaced::Entries(it) => {
                Unplaced::Entries(with_content(value, |of| self.entries(it, as_map(of)?))?)
            }
        };
        (!current.is_empty()).then_some(current)
    }

    fn fields(&mut self, fields: &Fields, value: ValueRef<'_>) -> Option<Box<Fields>> {
        let Fields { owner, parts, removed, absent } = fields;
        let parts = parts.iter().filter_map(|(property, part)| {
            Some((*property, self.current(part, field_of(value, property)?)?))
        });
        (owner_of(value) == *owner).then(|| {
            let (removed, absent) = (removed.clone(), absent.clone());
            Box::new(Fields { owner: *owner, parts: parts.collect(), removed, absent })
        })
    }

    fn elements(&mut self, old: &Elements, value: ValueRef<'_>) -> Option<Box<Elements>> {
        if let View::Option(_) | View::InstancedStruct(_) = value.view() {
            return None;
        }
        let fates = old.loaded.as_ref().map(|old| align(old, &ElementHash::of_each(value)));
        let (elements, mut parts, mut left_out) =
            (elements_of(value), Vec::new(), old.left_out.clone());
        for (index, part) in &old.parts {
            let fate = fates.as_ref().map_or(Fate::At(*index), |fates| fates[*index]);
            let found =
                if let Fate::At(at) = fate { elements.get(at).map(|&it| (at, it)) } else { None };
            match (part, found) {
                (Unplaced::Whole { saved, loaded }, found)
                    if fates.is_some() && found.is_none_or(|(_, it)| hash_of(it) != *loaded) =>
                {
                    let element = LeftOut { position: *index, saved: saved.clone(), key: None };
                    left_out.extend((self.is_of_load || old.is_tidied).then_some(element));
                }
                (_, Some((at, it))) => parts.extend(self.current(part, it).map(|part| (at, part))),
                _ => self.unclear += usize::from(fate == Fate::Unclear),
            }
        }
        parts.sort_by_key(|(index, _)| *index);
        left_out.sort_by_key(|element| element.position);
        let loaded = fates.map(|_| Box::default());
        Some(Box::new(Elements { loaded, parts, left_out, is_tidied: old.is_tidied }))
    }

    fn entries(&mut self, old: &Entries, map: MapRef<'_>) -> Option<Box<Entries>> {
        let (mut parts, mut moves) = (Vec::new(), None);
        for entry in &old.parts {
            let moved = || {
                let moves = moves.get_or_insert_with(|| new_keys_by_value(old, map));
                moves.get_mut(old.loaded.get(&hash_of(entry.key.as_ref()))?)?.take()
            };
            let Some(key) = map.own_key(entry.key.as_ref()).or_else(moved) else { continue };
            let in_key = entry.in_key.as_ref().and_then(|part| self.current(part, key));
            let in_value = entry.in_value.as_ref().and_then(|it| self.current(it, map.get(key)?));
            if in_key.is_some() || in_value.is_some() {
                parts.push(Entry { key: key.into(), in_key, in_value });
            }
        }
        let is_free =
            |it: &&LeftOut| it.key.as_ref().is_none_or(|it| map.get(it.as_ref()).is_none());
        let left_out = old.left_out.iter().filter(is_free).cloned().collect();
        Some(Box::new(Entries { loaded: Default::default(), parts, left_out }))
    }
}

/// By the hash of a value: the key that it has moved to, as a renamed row of a table has. That is
/// clear only if it has left one key and come to one.
fn new_keys_by_value<'a>(old: &Entries, map: MapRef<'a>) -> HashMap<u64, Option<ValueRef<'a>>> {
    let (mut gone, mut moves) = (HashMap::clone(&old.loaded), HashMap::default());
    if map.map_type().value().layout().size() == 0 {
        return moves;
    }
    for (key, value) in map.iter().filter(|(key, _)| gone.remove(&hash_of(*key)).is_none()) {
        moves.entry(hash_of(value)).and_modify(|it| *it = None).or_insert(Some(key));
    }
    let mut seen = foldhash::HashSet::default();
    gone.into_values().filter(|&value| !seen.insert(value)).for_each(|it| _ = moves.remove(&it));
    moves
}
