//! Comparing values together with the inline objects that they own.

use super::kin::{Kin, Meeting, Zip};
use crate::heap::Counterparts;
use crate::reflect::{MapRef, Object, ObjectId, ValueRef};

/// Compares inline objects by their class and values, and other references by what they stand for.
///
/// Objects wait in a queue, and references are judged last, so neither the length of a chain nor
/// the order of the fields matters.
pub(super) struct Likeness<'a> {
    kin: Kin<'a>,
    /// The inline objects that have been met.
    pairs: Counterparts,
    pending: Vec<(ValueRef<'a>, ValueRef<'a>, bool)>,
    keyed: Vec<(MapRef<'a>, MapRef<'a>, bool)>,
    references: Vec<(ObjectId, ObjectId)>,
}

impl<'a> Likeness<'a> {
    /// If the values are alike, each inline object in `a` with its like in `b`.
    pub(super) fn of(
        kin: Kin<'a>,
        a: ValueRef<'a>,
        b: ValueRef<'a>,
        instanced: bool,
    ) -> Option<Counterparts> {
        let pending = vec![(a, b, instanced)];
        let (pairs, keyed, references) = Default::default();
        let mut this = Self { kin, pairs, pending, keyed, references };
        loop {
            if let Some((a, b, instanced)) = this.pending.pop() {
                let mut zip = Zip { compares: true, meet: &mut |meeting| this.meet(meeting) };
                zip.values(a, b, instanced).then_some(())?;
            } else if let Some((a, b, instanced)) = this.keyed.pop() {
                this.entries(a, b, instanced)?;
            } else {
                let are_same = this.references.iter().all(|&(a, b)| this.stands_for(a, b));
                return are_same.then_some(this.pairs);
            }
        }
    }

    fn counterpart(&self, id: ObjectId) -> ObjectId {
        self.pairs.get(&id).copied().or_else(|| self.kin.counterpart(id)).unwrap_or(id)
    }

    fn stands_for(&self, a: ObjectId, b: ObjectId) -> bool {
        // Both may have been dropped by their owners, and then only the template tells.
        let is_kin = || match self.kin.counterpart(a) {
            Some(counterpart) => counterpart == b,
            None => self.kin.heap.template_of(b) == Some(a),
        };
        self.pairs.get(&a) == Some(&b) || (self.kin.may_hold(b) && is_kin())
    }

    fn meet(&mut self, meeting: Meeting<'a>) -> bool {
        let (a, b, is_inline) = match meeting {
            Meeting::Targets(a, b, is_inline) => (a, b, is_inline),
            Meeting::Paths(a, b) if a.as_str() == b.as_str() => return true,
            Meeting::Paths(a, b) => match [a, b].map(|path| self.kin.heap.find::<Object>(path)) {
                [Some(a), Some(b)] => (a.id(), b.id(), false),
                _ => return false,
            },
            Meeting::Keyed(a, b, instanced) => {
                self.keyed.push((a, b, instanced));
                return true;
            }
        };
        match (self.kin.heap.object(a), self.kin.heap.object(b)) {
            (None, None) => true,
            (None, _) | (_, None) => false,
            _ if a == b => true,
            (Some(x), Some(y)) if is_inline => match self.pairs.insert(a, b) {
                Some(earlier) => earlier == b,
                None => {
                    self.pending.push((x, y, false));
                    true
                }
            },
            _ => {
                self.references.push((a, b));
                true
            }
        }
    }

    /// Matches entries whose keys hold references.
    fn entries(&mut self, a: MapRef<'a>, b: MapRef<'a>, instanced: bool) -> Option<()> {
        for (key, value) in a.iter() {
            let mut theirs = key.to_value();
            let mut targets = Vec::new();
            let remapped = self.kin.heap.remap(theirs.as_mut(), &mut |id, hold| {
                let ours = std::mem::replace(id, self.counterpart(*id));
                targets.push(Meeting::Targets(ours, *id, crate::heap::is_inline(hold, instanced)));
            });
            remapped.ok()?;
            self.pending.push((value, b.get(theirs.as_ref())?, instanced));
            targets.into_iter().all(|meeting| self.meet(meeting)).then_some(())?;
        }
        Some(())
    }
}
