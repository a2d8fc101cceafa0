//! The one rule for objects that come without keys: from a file or a text that stores none, or as
//! the new value of an edit.
//!
//! Such an object takes the place of a known one: the child of the corresponding Outer that has its
//! key or its name, or else the inline object in the same property and position.

use foldhash::HashSet;

use super::Heap;
use crate::reflect::{Flow, Handles, Hold, ObjectId, ValueRef, View};

/// A known object, and the new one that takes its place.
type Match = (ObjectId, ObjectId);

impl Heap {
    /// The valid inline objects that two values have in the same positions.
    pub(crate) fn match_by_position(
        &self,
        known: ValueRef<'_>,
        new: ValueRef<'_>,
        instanced: bool,
    ) -> Vec<Match> {
        let mut matches = Vec::new();
        known.visit_pair::<Handles>(new, &mut |known, new| {
            if known.property().is_some_and(|it| !it.is_copied()) {
                return Flow::Skip;
            }
            if (instanced || known.hold() == Hold::Instanced)
                && let (View::Object(known), View::Object(new)) = (known.value().view(), new.view())
            {
                matches
                    .extend((self.is_valid(known) && self.is_valid(new)).then_some((known, new)));
            }
            Flow::Enter
        });
        matches
    }

    /// Adds to `matches` those among the objects that they own, at any depth. Owners come first.
    pub(crate) fn match_descendants(&self, mut matches: Vec<Match>) -> Vec<Match> {
        let mut matched: HashSet<_> = matches.iter().flat_map(|&(a, b)| [a, b]).collect();
        let mut next = 0;
        while let Some(&(known, new)) = matches.get(next) {
            next += 1;
            let Some((known_values, values)) = self.object(known).zip(self.object(new)) else {
                continue;
            };
            let mut found = Vec::new();
            values.for_each_handle(&mut |child, _| {
                if self.raw_outer(child) == new {
                    let by_name = || self.child(known, self.raw_name(child)?);
                    let same = self.keyed_child(known, self.raw_key(child)).or_else(by_name);
                    found.extend(same.map(|same| (same, child)));
                }
            });
            found.extend(self.match_by_position(known_values, values, false));
            for (known, new) in found {
                if !matched.contains(&known) && matched.insert(new) {
                    matched.insert(known);
                    matches.push((known, new));
                }
            }
        }
        matches
    }

    /// Gives each new object that lies inside `owner` the key of the known one.
    pub(crate) fn take_matched_keys(&mut self, owner: ObjectId, matches: &[Match]) {
        for &(known, new) in matches {
            if self.raw_key(known) != self.raw_key(new) && self.is_inside(new, owner) {
                self.take_key(new, self.raw_key(known));
            }
        }
    }
}
