//! Keeping inline objects with one owner each, as edits move and replace them.

use foldhash::HashSet;

use super::Field;
use super::rules::not_allowed;
use crate::Result;
use crate::heap::{CopyMap, Heap, Purpose, inline_objects};
use crate::reflect::{ObjectId, Value, ValueRef, trace};

impl Field {
    /// Refuses a value with an instance of the holder in it, which would hold another without end.
    pub(super) fn check_nesting(&self, heap: &Heap, value: ValueRef<'_>) -> Result<()> {
        let objects = heap.with_inline_objects(inline_objects(value, self.rules.instanced));
        let mut templates = objects.into_iter().filter_map(|id| heap.template_of(id));
        templates.try_for_each(|template| heap.check_nesting(template, self.object()))
    }

    /// Points `value` at the copies in `map`, and gives the holder duplicates of the other objects
    /// that it owns.
    pub(super) fn duplicate_objects(
        &self,
        heap: &mut Heap,
        value: &mut Value,
        map: &mut CopyMap,
    ) -> Result<()> {
        let (instanced, holder) = (self.rules.instanced, self.object());
        heap.copy_owned_objects(value.as_mut(), instanced, holder, Purpose::Duplicate, map)
    }

    /// Makes the holder the owner of the inline objects in a value that is to go here. One that has
    /// no Outer moves in, and one that belongs elsewhere is copied. With `replaces`, those that are
    /// here now are free.
    pub(super) fn take_ownership(
        &self,
        heap: &mut Heap,
        value: &mut Value,
        replaces: bool,
    ) -> Result<()> {
        let (holder, instanced) = (self.object(), self.rules.instanced);
        let mut inline = inline_objects(value.as_ref(), instanced);
        inline.retain(|&id| heap.is_valid(id));
        if inline.is_empty() {
            return Ok(());
        }
        let old = self.value(heap).filter(|_| replaces);
        let freed = old.map_or_else(Vec::new, |old| inline_objects(old.get(), instanced));
        let repeats = |ids: &[ObjectId]| ids.len() - HashSet::from_iter(ids).len();
        if repeats(&inline) > repeats(&freed) {
            return Err(not_allowed("an inline object is given twice; use `Edit::Duplicate`"));
        }
        // The collector's trace is the faster walk, and mostly shows that none of them is held.
        let (given, mut is_referred_to) = (HashSet::from_iter(inline.iter().copied()), false);
        if let Some(object) = heap.object(holder) {
            trace::for_each_reference(object, |id| is_referred_to |= given.contains(&id));
        }
        let held = if is_referred_to { heap.inline_in(holder) } else { Vec::new() };
        let [freed, held] = [freed, held].map(HashSet::from_iter);
        let mut staying = Vec::new();
        for &id in &inline {
            let outer = heap.outer(id).map(ObjectId::from).filter(|_| !held.contains(&id));
            if freed.contains(&id) || outer == Some(holder) {
                staying.push((id, id));
            } else if outer == Some(heap.transient) {
                heap.reparent_without_joining(id, holder)?;
                staying.push((id, id));
            }
        }
        if staying.len() == inline.len() {
            return Ok(());
        }
        self.duplicate_objects(heap, value, &mut CopyMap::of(staying))
    }
}
