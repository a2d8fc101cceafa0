//! Actors and components that a patch has added to a design since the save was made.
//!
//! They stay. One that has been played with starts again, as it would if its level were loaded now.

use super::class::{ClassInfo, Part};
use super::link::Linker;
use super::origin;
use crate::heap::CopyMap;
use crate::reflect::{PropertyFlags, ValueRef};
use crate::world::ticking::Ticking;
use crate::world::{Actor, Level, Scheduler, actor};
use crate::{Heap, ObjectId, Result};

impl Linker<'_> {
    pub(super) fn renew_patched(&mut self) -> Result<()> {
        let destroyed =
            self.destroyed.iter().filter_map(|&(outer, key)| Some((self.object(outer)?, key)));
        let destroyed: foldhash::HashSet<_> = destroyed.collect();
        for &owner in &self.owners {
            let heap = &*self.changes.heap;
            let actors = heap.cast::<Level>(owner).map(|it| heap[it].actors()).unwrap_or_default();
            let parts =
                heap.cast::<Actor>(owner).map(|it| heap[it].components()).unwrap_or_default();
            let members = actors.iter().map(|it| it.id()).chain(parts.iter().map(|it| it.id()));
            let is_destroyed = |id| destroyed.contains(&(owner, heap.raw_key(id)));
            let changed = members.filter(|&id| {
                !self.restored.has_slot_of(id)
                    && heap.resolve(id).is_some_and(|class| ClassInfo::of(class).is_saved)
                    && origin::is_inherited(heap, id)
                    && !is_destroyed(id)
                    && !is_as_designed(heap, id)
            });
            let changed: Vec<_> = changed.collect();
            self.changes.replace(owner, &changed)?;
        }
        Ok(())
    }
}

/// Whether a save game would hold nothing of an inherited object that its template has not.
fn is_as_designed(heap: &Heap, top: ObjectId) -> bool {
    let mut pending = vec![top];
    let mut seen = foldhash::HashSet::from_iter([top]);
    while let Some(id) = pending.pop() {
        let template = heap.template_of(id).filter(|_| origin::is_inherited(heap, id));
        let Some((template, values)) = template.zip(heap.object(id)) else { return false };
        if heap.extension::<Scheduler>().is_some_and(|it| it.serials.contains_key(&id))
            || heap.extension::<Ticking>().is_some_and(|it| it.chosen.contains_key(&id))
        {
            return false;
        }
        let mut children: Vec<_> = heap.default_subobjects(id).collect();
        children.extend(origin::inline_with_state(heap, id));
        let map = CopyMap::between(heap, template, id);
        let designed = heap.object(template).and_then(ValueRef::as_struct);
        for (property, value) in values.as_struct().into_iter().flat_map(|it| it.fields()) {
            if !property.flags().contains(PropertyFlags::SAVE_GAME) {
                continue;
            }
            let Some(mut designed) =
                designed.and_then(|it| it.get(property)).map(ValueRef::to_value)
            else {
                continue;
            };
            let mapped = heap
                .remap(designed.as_mut(), &mut |id, _| *id = map.copy_of(heap, *id).unwrap_or(*id));
            if mapped.is_err() || designed.as_ref() != value {
                return false;
            }
            value.for_each_handle(&mut |child, _| {
                children.extend((heap.raw_outer(child) == id).then_some(child))
            });
        }
        if let (Part::Actor, Some(actor)) =
            (ClassInfo::of_object(heap, id).part, heap.cast::<Actor>(id))
        {
            if heap[actor].is_being_destroyed() || !origin::lost_components(heap, actor).is_empty()
            {
                return false;
            }
            children.extend(actor::gather(heap, actor).into_iter().map(ObjectId::from));
        }
        let is_saved =
            |&it: &ObjectId| heap.resolve(it).is_some_and(|it| ClassInfo::of(it).is_saved);
        pending.extend(children.into_iter().filter(|it| is_saved(it) && seen.insert(*it)));
    }
    true
}
