//! From the handles that entities had when they were saved to those they have now.

use foldhash::HashMap;

use crate::mass::Entity;
use crate::reflect::{Kind, MapMut, Reflect, Type, ValueMut, ViewMut};

/// The new handle of each entity that was loaded or restored.
///
/// Handles in fragments are already new. Use this for those that were saved elsewhere.
#[derive(Clone, Debug, Default)]
pub struct EntityMap {
    new_of: HashMap<Entity, Entity>,
    entities: Vec<Entity>,
}

impl EntityMap {
    /// The entity that was saved as `old`.
    #[must_use]
    pub fn get(&self, old: Entity) -> Option<Entity> {
        let (&saved, &new) = self.new_of.get_key_value(&old)?;
        (!saved.is_foreign_to(old)).then_some(new)
    }

    /// All the new entities.
    #[must_use]
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Replaces every [`Entity`] in the properties of `value`, at any depth, with its new handle.
    ///
    /// One that was not saved becomes null. In the key of a set or a map it becomes a dead handle
    /// instead, so that no two entries merge.
    pub fn remap<T: Reflect>(&self, value: &mut T) {
        self.remap_reflected(ValueMut::new(value));
    }

    /// As [`remap`](Self::remap), for a value of any type, or an object from `Heap::object_mut`.
    pub fn remap_reflected(&self, value: ValueMut<'_>) {
        replace_entities(value, &|old| self.get(old));
    }

    pub(super) fn insert(&mut self, old: Entity, new: Entity) {
        self.new_of.insert(old, new);
        self.entities.push(new);
    }
}

pub(super) fn can_hold_entities(ty: &'static Type) -> bool {
    struct CanHoldEntities(bool);
    let search = || {
        ty.contains(|part| {
            part.is::<Entity>()
                || matches!(part.kind(), Kind::InstancedStruct(_) | Kind::InstancedStructContainer)
        })
    };
    match ty.kind() {
        Kind::Struct(body) => body.cached(|| CanHoldEntities(search())).0,
        Kind::InstancedStruct(_) | Kind::InstancedStructContainer | Kind::Enum(_) => true,
        _ => {
            let mut found = false;
            ty.for_each_part(&mut |part| found |= can_hold_entities(part));
            found
        }
    }
}

/// Replaces each handle in `value`. One that has no new handle becomes null, or in a key, dead.
pub(super) fn replace_entities(value: ValueMut<'_>, new_of: &dyn Fn(Entity) -> Option<Entity>) {
    Walk { new_of, dead_keys: HashMap::default(), is_in_key: false }.value(value);
}

struct Walk<'a> {
    new_of: &'a dyn Fn(Entity) -> Option<Entity>,
    dead_keys: HashMap<Entity, Entity>,
    is_in_key: bool,
}

impl Walk<'_> {
    fn value(&mut self, value: ValueMut<'_>) {
        if !can_hold_entities(value.ty()) {
            return;
        }
        let mut value = value.unboxed();
        if let Some(entity) = value.reborrow().downcast_mut::<Entity>() {
            *entity = self.entity(*entity);
            return;
        }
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
