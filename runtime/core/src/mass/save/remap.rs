//! From the handles that entities had when they were saved to those they have now.

use foldhash::{HashMap, HashSet};

use crate::Result;
use crate::mass::Entity;
use crate::reflect::{MapMut, Reflect, Type, TypeSet, ValueMut, ViewMut};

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
    /// If an [`Adapter`](crate::Adapter) refuses the new handles. Its value keeps the old ones.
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
    struct Entities;
    impl TypeSet for Entities {
        fn has(ty: &Type) -> bool {
            ty.is::<Entity>()
        }
    }
    ty.can_hold::<Entities>()
}

/// Replaces each handle in `value`. One that has no new handle becomes null, or in a key, dead.
/// Returns whether any changed.
pub(super) fn replace_entities(
    value: ValueMut<'_>,
    new_of: &dyn Fn(Entity) -> Option<Entity>,
) -> Result<bool> {
    let dead_keys = HashMap::default();
    let mut walk = Walk { new_of, dead_keys, is_in_key: false, changes: 0, refusal: None };
    walk.value(value);
    walk.refusal.map_or(Ok(walk.changes > 0), Err)
}

struct Walk<'a> {
    new_of: &'a dyn Fn(Entity) -> Option<Entity>,
    dead_keys: HashMap<Entity, Entity>,
    is_in_key: bool,
    changes: usize,
    /// The first error of an adapter. The walk goes on, so that no map is left drained.
    refusal: Option<crate::Error>,
}

impl Walk<'_> {
    fn value(&mut self, value: ValueMut<'_>) {
        if !can_hold_entities(value.ty()) {
            return;
        }
        let mut value = value.unboxed();
        if let Some(entity) = value.reborrow().downcast_mut::<Entity>() {
            let old = std::mem::replace(entity, self.entity(*entity));
            self.changes += usize::from(old != *entity || !old.has_mark_of(*entity));
            return;
        }
        let ty = value.ty();
        match value.view() {
            ViewMut::Option(option) => option.get().into_iter().for_each(|it| self.value(it)),
            ViewMut::List(list) => list.elements().for_each(|it| self.value(it)),
            ViewMut::Tuple(tuple) => tuple.elements().for_each(|it| self.value(it)),
            ViewMut::Set(set) => self.entries(set.0),
            ViewMut::Map(map) => self.entries(map),
            ViewMut::Struct(body) => body.fields().for_each(|(_, it)| self.value(it)),
            ViewMut::Enum(body) => body.fields().for_each(|(_, it)| self.value(it)),
            ViewMut::InstancedStruct(body) => body.get().into_iter().for_each(|it| self.value(it)),
            ViewMut::InstancedStructContainer(all) => all.iter_mut().for_each(|it| self.value(it)),
            ViewMut::Adapted(mut adapted) => {
                let (mut repr, before) = (adapted.repr(), self.changes);
                self.value(repr.as_mut());
                if self.changes != before
                    && let Err(error) = adapted.set_repr(repr)
                {
                    let cause =
                        format_args!("the adapter of `{ty}` must accept replaced entity handles");
                    self.refusal.get_or_insert(error.context(cause));
                }
            }
            _ => {}
        }
    }

    fn entity(&mut self, old: Entity) -> Entity {
        match (self.new_of)(old) {
            Some(new) => new,
            None if self.is_in_key && !old.is_null() => {
                let unused = Entity::dead(self.dead_keys.len() as u32);
                *self.dead_keys.entry(old).or_insert(unused)
            }
            None => Entity::null(),
        }
    }

    fn entries(&mut self, mut map: MapMut<'_>) {
        if !can_hold_entities(map.map_type().key()) {
            return map.entries().for_each(|(_, value)| self.value(value));
        }
        // A changed key belongs in another place, so the map is rebuilt.
        for (mut key, mut value) in map.drain() {
            let was_in_key = std::mem::replace(&mut self.is_in_key, true);
            self.value(key.as_mut());
            self.is_in_key = was_in_key;
            self.value(value.as_mut());
            map.insert(key, value).expect("the entry came from this map");
        }
    }
}
