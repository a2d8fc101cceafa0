//! From the handles that entities had when they were saved to those they have now.

use foldhash::{HashMap, HashSet};
use uobject_core::Result;
use uobject_core::reflect::{OfType, Reflect, Type, ValueMut};

use crate::Entity;

/// The new handle of each entity that was loaded or restored.
///
/// Handles in fragments, and in the objects that those lead to, are already new. Use this for those
/// that were saved elsewhere.
#[derive(Clone, Debug, Default)]
pub struct EntityMap {
    new_of: HashMap<Entity, Entity>,
    entities: Vec<Entity>,
    is_new: HashSet<Entity>,
}

impl EntityMap {
    /// The entity that was saved as `old`.
    #[must_use]
    pub fn get(&self, old: Entity) -> Option<Entity> {
        let (&saved, &new) = self.new_of.get_key_value(&old)?;
        (saved.is_loaded() || old.is_loaded() || saved.has_mark_of(old)).then_some(new)
    }

    /// All the new entities.
    #[must_use]
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Replaces every [`Entity`] in the properties of `value`, at any depth, with its new handle.
    ///
    /// One that was not saved becomes null. In the key of a set or a map it becomes a dead handle
    /// instead, so that no two entries merge. One that is new already stays.
    ///
    /// # Errors
    ///
    /// If an [`Adapter`](uobject_core::Adapter) refuses the new handles. Its value keeps the old ones.
    pub fn remap<T: Reflect>(&self, value: &mut T) -> Result<()> {
        self.remap_reflected(ValueMut::new(value))
    }

    /// As [`remap`](Self::remap), for a value of any type, or an object from `Heap::object_mut`.
    ///
    /// # Errors
    ///
    /// As for [`remap`](Self::remap).
    pub fn remap_reflected(&self, value: ValueMut<'_>) -> Result<()> {
        let is_new = |it: Entity| self.is_new.get(&it).is_some_and(|new| new.has_mark_of(it));
        replace_entities(value, &|it| if is_new(it) { Some(it) } else { self.get(it) }).map(drop)
    }

    /// Whether `entity` is of the manager whose entities were saved.
    pub(super) fn covers(&self, entity: Entity) -> bool {
        self.new_of.keys().next().is_some_and(|saved| saved.has_mark_of(entity))
    }

    pub(super) fn insert(&mut self, old: Entity, new: Entity) {
        self.new_of.insert(old, new);
        self.entities.push(new);
        self.is_new.insert(new);
    }
}

pub(super) fn can_hold_entities(ty: &'static Type) -> bool {
    ty.can_hold::<OfType<Entity>>()
}

/// Replaces each handle in `value`. One that has no new handle becomes null, or in a key, dead.
/// Returns whether any changed.
pub(super) fn replace_entities(
    value: ValueMut<'_>,
    new_of: &dyn Fn(Entity) -> Option<Entity>,
) -> Result<bool> {
    let mut dead_keys = HashMap::default();
    value.rewrite::<OfType<Entity>>(&mut |found| {
        let Some(entity) = found.value.downcast_mut::<Entity>() else { return false };
        let old = *entity;
        *entity = match new_of(old) {
            Some(new) => new,
            None if found.is_in_key && !old.is_null() => {
                let unused = Entity::dead(dead_keys.len() as u32);
                *dead_keys.entry(old).or_insert(unused)
            }
            None => Entity::null(),
        };
        old != *entity || !old.has_mark_of(*entity)
    })
}
