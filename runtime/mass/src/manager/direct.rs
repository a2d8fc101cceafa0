//! Changes to one entity that no observer watches, which need no session and allocate nothing.
//!
//! Each method gives `None`, having changed nothing, for whatever is out of the ordinary. The caller
//! then makes the same change as a batch of one, which also finds the words for any error.

use uobject_core::Heap;
use uobject_core::reflect::{Column, ObjectPtr};

use super::EntityManager;
use crate::Entity;
use crate::schedule::Plan;
use crate::store::{BundleType, Store, Transition};

pub(super) struct Direct<'a> {
    store: &'a mut Store,
    plan: &'a Plan,
}

impl<'a> Direct<'a> {
    pub(super) fn of(heap: &'a mut Heap, manager: ObjectPtr<EntityManager>) -> Option<Self> {
        let EntityManager { state, auto_register, chosen, .. } = heap.get_mut(manager)?;
        let state = state.0.as_deref_mut()?;
        let plan = state.plan.as_deref().filter(|plan| plan.is_for(*auto_register, chosen))?;
        Some(Self { store: &mut state.store, plan })
    }

    /// The caller must push a value of each of its fragments onto the columns.
    pub(super) fn spawn(self, bundle: BundleType) -> Option<(Entity, &'a mut [Column])> {
        if self.plan.observes(true, &bundle.has) {
            return None;
        }
        let target = self.store.destination(Transition::Spawn, bundle)?;
        let entity = self.store.spawn_one(target);
        Some((entity, &mut self.store.archetypes[target].columns))
    }

    /// The caller must push a value of each of its fragments onto the columns, and then [finish](Self::finish).
    pub(super) fn add(&mut self, entity: Entity, bundle: BundleType) -> Option<&mut [Column]> {
        if self.plan.observes(true, &bundle.has) {
            return None;
        }
        let location = self.store.slots.location(entity)?;
        let target = self.store.destination(Transition::Add(location.archetype), bundle)?;
        let tail = self.store.gather_one(location);
        self.store.move_tail(&tail, target, &bundle.has);
        Some(&mut self.store.archetypes[target].columns)
    }

    pub(super) fn remove(self, entity: Entity, bundle: BundleType) -> Option<()> {
        if self.plan.observes(false, &bundle.has) {
            return None;
        }
        let location = self.store.slots.location(entity)?;
        let target = self.store.destination(Transition::Remove(location.archetype), bundle)?;
        let tail = self.store.gather_one(location);
        self.store.move_tail(&tail, target, &|_| false);
        self.finish();
        Some(())
    }

    pub(super) fn destroy(self, entity: Entity) -> Option<()> {
        let location = self.store.slots.location(entity)?;
        let signature = &self.store.archetypes[location.archetype as usize].signature;
        if self.plan.observes(false, &|key| signature.has(key)) {
            return None;
        }
        let tail = self.store.gather_one(location);
        self.store.destroy(&tail);
        self.finish();
        Some(())
    }

    /// Drops what the change displaced, now that every column is whole.
    pub(super) fn finish(self) {
        self.store.drop_discarded();
    }
}
