//! Comparing values together with the inline objects that they own.

use foldhash::{HashMap, HashSet};

use crate::heap::{CopyMap, Heap, is_inline};
use crate::reflect::{Hold, MapRef, Object, ObjectId, SetRef, Value, ValueRef, View, Visit};

/// If `b` equals `a`, gives each inline object of `a` with the one in its position in `b`.
///
/// Inline objects are equal if their classes and values are, unless their keys show that they have
/// changed places. Other references are equal if `map` leads from one target to the other.
pub(crate) fn equal_objects(
    heap: &Heap,
    map: &CopyMap,
    a: ValueRef<'_>,
    b: ValueRef<'_>,
    instanced: bool,
) -> Option<HashMap<ObjectId, ObjectId>> {
    Comparison::new(heap, map, false).run(a, b, instanced)
}

/// The same for a base's value and an instance's. An inline object equals its archetype, whatever
/// it overrides.
pub(super) fn equal_links(
    heap: &Heap,
    map: &CopyMap,
    a: ValueRef<'_>,
    b: ValueRef<'_>,
    instanced: bool,
) -> Option<HashMap<ObjectId, ObjectId>> {
    Comparison::new(heap, map, true).run(a, b, instanced)
}

/// Objects wait in a queue, and references are judged last, so neither the length of a chain nor
/// the order of the fields matters.
struct Comparison<'a> {
    heap: &'a Heap,
    map: &'a CopyMap,
    follows_links: bool,
    /// The inline objects that have been met.
    inline: HashMap<ObjectId, ObjectId>,
    /// The values of those that are still to be compared.
    objects: Vec<(ValueRef<'a>, ValueRef<'a>)>,
    /// Maps and sets whose keys hold references, and whether those are `instanced`.
    keyed: Vec<(Value, Value, bool)>,
    references: Vec<(ObjectId, ObjectId)>,
}

fn entries_of(value: ValueRef<'_>) -> Option<MapRef<'_>> {
    if let View::Map(map) | View::Set(SetRef(map)) = value.view() { Some(map) } else { None }
}

impl<'a> Comparison<'a> {
    fn new(heap: &'a Heap, map: &'a CopyMap, follows_links: bool) -> Self {
        let (inline, objects, keyed, references) = Default::default();
        Self { heap, map, follows_links, inline, objects, keyed, references }
    }

    fn run(
        mut self,
        a: ValueRef<'_>,
        b: ValueRef<'_>,
        instanced: bool,
    ) -> Option<HashMap<ObjectId, ObjectId>> {
        (self.values(a, b, instanced) && self.finish()).then_some(self.inline)
    }

    fn values(&mut self, a: ValueRef<'_>, b: ValueRef<'_>, instanced: bool) -> bool {
        a.eq_by(b, &mut |a, b| self.part(a, b, instanced))
    }

    /// `None` if the answer depends on the parts inside.
    fn part(&mut self, visit: &Visit<'_>, b: ValueRef<'_>, instanced: bool) -> Option<bool> {
        let (a, instanced) = (visit.value(), instanced || visit.hold() == Hold::Instanced);
        // What a copy does not get says nothing about whether it has been changed.
        if visit.property().is_some_and(|it| !it.is_copied())
            || (!a.ty().can_hold_handles() && a == b)
        {
            return Some(true);
        }
        Some(match (a.view(), b.view()) {
            _ if a.ty() != b.ty() => false,
            (View::Object(a), View::Object(b)) => self.targets(a, b, instanced),
            (View::Weak(a), View::Weak(b)) => self.targets(a, b, false),
            (View::Delegate(a), View::Delegate(b)) if a.function == b.function => {
                self.targets(a.target, b.target, false)
            }
            (View::Soft(a), View::Soft(b)) => match [a, b].map(|it| self.heap.find::<Object>(it)) {
                [Some(a), Some(b)] => self.targets(a.id(), b.id(), false),
                _ => false,
            },
            _ if entries_of(a)?.map_type().key().can_refer_to_objects() => {
                self.keyed.push((a.to_value(), b.to_value(), instanced));
                entries_of(a)?.len() == entries_of(b)?.len()
            }
            _ => return None,
        })
    }

    fn targets(&mut self, a: ObjectId, b: ObjectId, is_inline: bool) -> bool {
        if self.follows_links && !a.is_null() && self.heap.is_valid(b) {
            let is_linked = self.heap.raw_template(b) == a;
            if is_inline && (is_linked || self.heap.existing_archetype(b) == Some(a)) {
                return self.inline.insert(a, b).is_none_or(|earlier| earlier == b);
            }
            // An undo has taken back the creation of the base's child.
            if is_linked && !self.heap.is_valid(a) {
                return true;
            }
        }
        match (self.heap.object(a), self.heap.object(b)) {
            (None, None) => return true,
            (None, _) | (_, None) => return false,
            _ if a == b => {}
            (Some(x), Some(y)) if is_inline => match self.inline.insert(a, b) {
                Some(earlier) => return earlier == b,
                None => self.objects.push((x, y)),
            },
            _ => self.references.push((a, b)),
        }
        true
    }

    /// Compares all that has been put off.
    fn finish(&mut self) -> bool {
        loop {
            let is_equal = if let Some((a, b)) = self.objects.pop() {
                self.values(a, b, false)
            } else if let Some((a, b, instanced)) = self.keyed.pop() {
                self.entries(a.as_ref(), b.as_ref(), instanced).is_some()
            } else {
                let are_copies = self.references.iter().all(|&(a, b)| self.is_copy(a, b));
                return are_copies && !self.is_reordered();
            };
            if !is_equal {
                return false;
            }
        }
    }

    /// Matches entries whose keys hold references.
    fn entries(&mut self, a: ValueRef<'_>, b: ValueRef<'_>, instanced: bool) -> Option<()> {
        for (key, value) in entries_of(a)?.iter() {
            let (mut theirs, mut targets) = (key.to_value(), Vec::new());
            let remapped = self.heap.remap(theirs.as_mut(), &mut |id, hold| {
                let copy =
                    self.inline.get(id).copied().or_else(|| self.map.copy_of(self.heap, *id));
                let source = std::mem::replace(id, copy.unwrap_or(*id));
                targets.push((source, *id, is_inline(hold, instanced)));
            });
            remapped.ok()?;
            let is_equal = self.values(value, entries_of(b)?.get(theirs.as_ref())?, instanced)
                && targets.into_iter().all(|(a, b, is_inline)| self.targets(a, b, is_inline));
            is_equal.then_some(())?;
        }
        Some(())
    }

    fn is_copy(&self, a: ObjectId, b: ObjectId) -> bool {
        let Self { heap, map, .. } = *self;
        // Once both have lost their keys to replacements, only the template tells.
        let is_instance = || heap.template_of(b) == Some(a);
        let is_mapped = || map.copy_of(heap, a).map_or_else(is_instance, |copy| copy == b);
        self.inline.get(&a) == Some(&b) || (map.may_hold(heap, b) && is_mapped())
    }

    /// Whether an inline object of `b` has the key of one that `a` has in another position.
    fn is_reordered(&self) -> bool {
        let keys = self.inline.iter().map(|(&a, &b)| (self.heap.raw_key(a), self.heap.raw_key(b)));
        let (of_a, of_b): (HashSet<_>, HashSet<_>) = keys.filter(|(a, b)| a != b).unzip();
        !of_a.is_disjoint(&of_b)
    }
}
