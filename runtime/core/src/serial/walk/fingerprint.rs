//! Ordering objects that are reached only as keys, by what they are rather than where they lie.
//!
//! A canonical order for every graph would be a test of graph isomorphism. A fingerprint of bounded
//! reach gives one for all but graphs that look the same that far.

use foldhash::HashMap;

use super::{Graph, Pair, Target};
use crate::reflect::{Binding, MapRef, Number, ObjectId, ValueRef, View};
use crate::serial::layout::Layout;

/// How many references deep each attempt looks.
const REACHES: [u8; 4] = [1, 2, 4, 8];
/// How deep into one object's values a fingerprint looks, which bounds its use of the stack.
const NESTING: u8 = 8;

/// Spelt out here, because a file's order must not change with a hashing crate or the platform.
fn mix(state: u64, word: u64) -> u64 {
    let product =
        u128::from(state.rotate_left(23) ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

fn mix_text(text: &str) -> u64 {
    text.bytes().fold(1, |state, byte| mix(state, byte.into()))
}

#[derive(Default)]
pub(super) struct Fingerprints {
    /// Fingerprints by object and reach. Which ones exist never depends on an order of visiting.
    known: HashMap<(ObjectId, u64), u64>,
    /// For each object that is a key, a sum over the entries that it is the key of.
    memberships: HashMap<ObjectId, u64>,
    collections: u64,
}

impl Fingerprints {
    /// Tells apart objects that are alike, but are in different collections.
    pub(super) fn note_members(&mut self, graph: &Graph<'_>, entries: &[Pair<'_>]) {
        self.collections += 1;
        for &(key, value) in entries {
            if let View::Object(id) | View::Weak(id) = key.view() {
                let fingerprint = mix(self.collections, self.value(graph, value, 0, NESTING));
                let sum = self.memberships.entry(id).or_default();
                *sum = sum.wrapping_add(fingerprint);
            }
        }
    }

    /// The entries in order, in groups that cannot be told apart.
    pub(super) fn sort<'a>(
        &mut self,
        graph: &Graph<'_>,
        entries: Vec<Pair<'a>>,
    ) -> Vec<Vec<Pair<'a>>> {
        let mut keyed: Vec<(u64, Pair<'a>)> = entries.into_iter().map(|entry| (0, entry)).collect();
        for reach in REACHES {
            if keyed.windows(2).all(|pair| pair[0].0 != pair[1].0) {
                break;
            }
            for (fingerprint, entry) in &mut keyed {
                *fingerprint = self.all(graph, &mut [entry.0, entry.1].into_iter(), reach, NESTING);
            }
            keyed.sort_by_key(|(fingerprint, _)| *fingerprint);
        }
        let groups = keyed.chunk_by(|a, b| a.0 == b.0);
        groups.map(|group| group.iter().map(|(_, entry)| *entry).collect()).collect()
    }

    fn object(&mut self, graph: &Graph<'_>, id: ObjectId, reach: u8) -> u64 {
        // Taken as strong, only an object that is still to be numbered is refused.
        match graph.target(id, false) {
            Ok(Target::Null) => return 0,
            Ok(Target::Object(number)) => return mix(2, number.into()),
            Ok(Target::Path(path)) => return mix_text(&path),
            Err(_) if reach == 0 => return 3,
            Err(_) => {}
        }
        let heap = graph.heap();
        let key = (id, reach.into());
        let own = self.known.get(&key).copied().unwrap_or_else(|| {
            let values =
                heap.object(id).map_or(0, |values| self.value(graph, values, reach - 1, NESTING));
            let name = heap.stored_name(id).map_or(0, |name| mix_text(&name.text()));
            let outer = graph.number(heap.raw_outer(id)).map_or(0, |number| u64::from(number) + 1);
            let own = mix(mix(values, name), outer);
            self.known.insert(key, own);
            own
        });
        mix(own, self.memberships.get(&id).copied().unwrap_or(0))
    }

    /// A weak target counts only once it is numbered: until then, it may be about to be collected.
    fn weak(graph: &Graph<'_>, id: ObjectId) -> u64 {
        graph.number(id).map_or(0, |number| mix(2, number.into()))
    }

    fn all<'a>(
        &mut self,
        graph: &Graph<'_>,
        items: &mut dyn Iterator<Item = ValueRef<'a>>,
        reach: u8,
        nesting: u8,
    ) -> u64 {
        items.fold(4, |state, item| mix(state, self.value(graph, item, reach, nesting)))
    }

    fn unordered(&mut self, graph: &Graph<'_>, map: MapRef<'_>, reach: u8, nesting: u8) -> u64 {
        let counts = |key: ValueRef<'_>| match key.view() {
            View::Weak(id) => graph.number(id).is_some(),
            _ => !graph.is_dead_key(key),
        };
        let entries = map.iter().filter(|(key, _)| counts(*key));
        let fingerprints = entries
            .map(|(key, value)| self.all(graph, &mut [key, value].into_iter(), reach, nesting));
        fingerprints.fold(5, u64::wrapping_add)
    }

    fn value(&mut self, graph: &Graph<'_>, value: ValueRef<'_>, reach: u8, nesting: u8) -> u64 {
        let Some(nesting) = nesting.checked_sub(1) else { return 0 };
        let binding = |it: &Binding| Self::weak(graph, it.target);
        let parts = &mut value.parts().map(|(_, part)| part);
        match value.view() {
            View::Bool(value) => value.into(),
            View::Char(value) => value.into(),
            View::Number(Number::U128(value)) => mix(value as u64, (value >> 64) as u64),
            View::Number(value) => {
                mix(value.to_f64().to_bits(), value.to_i128().unwrap_or(0) as u64)
            }
            View::Set(set) => self.unordered(graph, set.0, reach, nesting),
            View::Map(map) => self.unordered(graph, map, reach, nesting),
            View::Struct(body) => {
                let fields = Layout::of(body.struct_type()).fields(graph.filter).iter();
                let mut parts = fields.map(|field| field.place.of(value.unboxed()));
                mix(
                    mix_text(body.struct_type().name()),
                    self.all(graph, &mut parts, reach, nesting),
                )
            }
            View::Enum(body) => {
                mix(mix_text(body.variant().name()), self.all(graph, parts, reach, nesting))
            }
            View::Object(id) => self.object(graph, id, reach),
            View::Weak(id) => Self::weak(graph, id),
            View::Class(class) => class.map_or(0, |class| mix_text(class.name())),
            View::Delegate(one) => binding(&one),
            View::MulticastDelegate(all) => all.iter().map(binding).fold(0, u64::wrapping_add),
            View::Adapted(repr) => self.value(graph, repr.as_ref(), reach, nesting),
            view => view.as_str().map_or_else(|| self.all(graph, parts, reach, nesting), mix_text),
        }
    }
}
