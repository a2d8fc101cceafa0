//! The steps of a change for one entity, without the lists that a batch needs.

use std::any::TypeId;

use super::{Key, Signature, Span, Store};
use crate::entity::{Entity, Location};

/// The fragments of a bundle's type.
#[derive(Clone, Copy)]
pub(crate) struct BundleType {
    pub(crate) id: TypeId,
    pub(crate) keys: fn() -> Vec<Key>,
    pub(crate) has: fn(Key) -> bool,
}

/// What is done with a bundle, and to an entity of which archetype.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Transition {
    Spawn,
    Add(u32),
    Remove(u32),
}

impl Store {
    /// The archetype that an entity ends in. `None` if the type alone does not tell, because the
    /// bundle gives a shared value, or if it gives one fragment twice.
    pub(crate) fn destination(
        &mut self,
        transition: Transition,
        bundle: BundleType,
    ) -> Option<usize> {
        match self.destinations.get(&(transition, bundle.id)) {
            Some(&known) => known,
            None => self.find_destination(transition, bundle),
        }
    }

    #[cold]
    fn find_destination(&mut self, transition: Transition, bundle: BundleType) -> Option<usize> {
        let keys = (bundle.keys)();
        let signature_of = |archetype: u32| self.archetypes[archetype as usize].signature.clone();
        let with_keys = |mut signature: Signature| {
            for (at, key) in keys.iter().enumerate() {
                if key.is_shared || keys[..at].contains(key) {
                    return None;
                }
                signature.insert_own(key.ty);
            }
            Some(signature)
        };
        let signature = match transition {
            Transition::Spawn => with_keys(Signature::default()),
            Transition::Add(from) => with_keys(signature_of(from)),
            Transition::Remove(from) => Some(signature_of(from).without(&keys)),
        };
        let found = signature.map(|signature| self.archetype_of(signature));
        self.destinations.insert((transition, bundle.id), found);
        found
    }

    /// Makes an entity, whose row the caller must add to each column.
    pub(crate) fn spawn_one(&mut self, archetype: usize) -> Entity {
        self.archetypes[archetype].arrivals += 1;
        let entities = &mut self.archetypes[archetype].entities;
        self.slots.allocate(1, archetype as u32, entities);
        entities[entities.len() - 1]
    }

    /// Brings the entity at `location` to the end of its archetype.
    pub(crate) fn gather_one(&mut self, location: Location) -> Span {
        let archetype = &mut self.archetypes[location.archetype as usize];
        let last = archetype.entities.len() - 1;
        if location.row as usize != last {
            archetype.swap_entities(location, last, &mut self.slots);
            for column in &mut archetype.columns {
                column.swap(location.row as usize, last);
            }
        }
        Span { archetype: location.archetype as usize, rows: last..last + 1 }
    }
}
