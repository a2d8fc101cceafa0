//! Building an object's values from those of its base and from its overrides.

use super::Override;
use super::inline::inline_objects;
use super::list::inline_elements;
use super::path::{self, FieldPath, Path, is_instanced, shared_fields, starts_with};
use crate::Result;
use crate::heap::instancing::Copied;
use crate::heap::{CopyMap, Heap, Purpose};
use crate::reflect::{ObjectId, Value, ValueRef};

/// A value for an instance that has not been stored yet.
pub(super) struct Built {
    pub(super) value: Value,
    /// From the objects in the base's value to those in this one.
    pub(super) map: CopyMap,
    /// The new objects, on which no hook has run.
    pub(super) made: Vec<Copied>,
    /// The overrides that it has kept, as its fields are now.
    pub(super) overrides: Vec<Override>,
}

impl Heap {
    /// What the object should have at `path`, where `base` has `source`. Of the `overrides` at or
    /// inside that, it keeps each that has a field with the same name and type in `source`.
    pub(super) fn build(
        &mut self,
        (id, base): (ObjectId, ObjectId),
        path: Path<'_>,
        source: ValueRef<'_>,
        overrides: &[Override],
        mut map: CopyMap,
    ) -> Result<Built> {
        let is_default = self.is_unlisted(base);
        let mut value = if is_default { source.to_value() } else { source.to_duplicate() };
        let (mut kept, mut own_values) = (Vec::new(), Vec::new());
        for Override { path: old, list } in overrides {
            let Some(inner) = path::by_names(source, &old[path.len()..]) else { continue };
            let Some(mut place) = path::read_mut(value.as_mut(), &inner) else { continue };
            let new = [path, &inner].concat();
            match (list, inline_elements(place.as_ref(), is_instanced(&new))) {
                (Some(list), Some(elements)) => {
                    self.set_elements(place, &list.apply(self, &elements))?;
                    let own = list.added.iter().filter(|it| self.is_valid(it.0));
                    map.extend(own.map(|&(own, _)| (own, own)));
                }
                // It goes in last, since even its references to the base stay as they are.
                _ => {
                    let Some(own) = self.value_at(id, old) else { continue };
                    place.reset();
                    own_values.push((inner, own.to_value()));
                }
            }
            kept.push(Override { path: new, list: list.clone() });
        }
        let instanced = is_instanced(path);
        let sources = inline_objects(value.as_ref(), instanced).into_iter();
        let existing = sources.filter(|&it| map.listed(it).is_none()).filter_map(|source| {
            let copy = map.copy_of(self, source).or(self.keyed_child(id, self.raw_key(source)))?;
            (self.existing_archetype(copy) == Some(source)).then_some((source, copy))
        });
        map.extend(Vec::from_iter(existing));
        let made =
            self.copy_objects_of(value.as_mut(), instanced, id, Purpose::Instance, &mut map)?;
        for (inner, own) in own_values {
            path::read_mut(value.as_mut(), &inner).map(|mut it| it.replace(own)).transpose()?;
        }
        Ok(Built { value, map, made, overrides: kept })
    }

    /// Gives the object the values of its archetype, wherever it has no mark. A child that is linked
    /// to the archetype's stays, as it is. Returns the new objects, on which no hook has run.
    pub(crate) fn inherit(&mut self, id: ObjectId) -> Result<Vec<ObjectId>> {
        let Some(class) = self.resolve(id) else { return Ok(Vec::new()) };
        self.default_object_of(class);
        self.archetype_of(id);
        let (mut made, mut path) = (Vec::new(), FieldPath::new());
        // A list decides which children there are, so it comes before the references to them.
        for instanced in [true, false] {
            let properties = class.properties().iter();
            for property in properties.filter(|&it| is_instanced(&[it]) == instanced) {
                if let Some(base) =
                    self.archetype_for(id, property).filter(|_| property.is_copied())
                {
                    path.splice(.., [property]);
                    self.inherit_at((id, base), &mut path, &mut made)?;
                }
            }
        }
        Ok(made)
    }

    fn inherit_at(
        &mut self,
        (id, base): (ObjectId, ObjectId),
        path: &mut FieldPath,
        made: &mut Vec<ObjectId>,
    ) -> Result<()> {
        let values = self.value_at(id, path).zip(self.value_at(base, path));
        let Some((own, source)) = values.filter(|_| !self.is_marked(id, path)) else {
            return Ok(());
        };
        if !own.ty().can_refer_to_objects() && own == source {
            return Ok(());
        }
        if let Some(fields) = shared_fields(own, source) {
            return fields.iter().filter(|it| it.is_copied()).try_for_each(|field| {
                path.push(field);
                self.inherit_at((id, base), path, made).map(|()| _ = path.pop())
            });
        }
        let marks = self.marks_of(id).iter().filter(|it| starts_with(&it.path, path));
        let (marks, source) = (Vec::from_iter(marks.cloned()), source.to_value());
        let map = self.map_for(source.as_ref(), base, id);
        let built = self.build((id, base), path, source.as_ref(), &marks, map)?;
        self.write_at(id, path, built.value)?;
        built.map.give_keys(self);
        made.extend(built.made.iter().map(|it| it.copy));
        if !marks.is_empty() {
            self.replace_marks(id, path, built.overrides);
        }
        Ok(())
    }

    /// The map from `base` to its instance, or an empty one if `value` has no use for it.
    pub(super) fn map_for(&self, value: ValueRef<'_>, base: ObjectId, id: ObjectId) -> CopyMap {
        match value.ty().can_refer_to_objects() {
            true => CopyMap::between(self, base, id),
            false => CopyMap::default(),
        }
    }

    pub(super) fn write_at(&mut self, id: ObjectId, path: Path<'_>, value: Value) -> Result<()> {
        let place = self.object_mut(id).and_then(|object| path::read_mut(object, path));
        place.map_or(Ok(()), |mut place| place.replace(value).map(drop))
    }

    /// Gives `new`, which is to replace the inherited child `old`, the overrides of that and of its
    /// inherited children, as far as the classes have fields with the same names and types.
    pub(super) fn carry_overrides(&mut self, old: ObjectId, new: ObjectId) -> Result<()> {
        let (mut map, mut pending) = (CopyMap::between(self, old, new), vec![(old, new)]);
        while let Some((old, new)) = pending.pop() {
            let children =
                self.inline_in(old).into_iter().filter(|&it| self.is_inherited_child(it));
            pending.extend(
                children.filter_map(|it| Some((it, self.keyed_child(new, self.raw_key(it))?))),
            );
            // Without its template, only its marks tell what it has changed.
            let overrides = match self.template_of(old) {
                Some(_) => self.overrides_of(old),
                None => self.marks_of(old).iter().filter(|it| it.list.is_none()).cloned().collect(),
            };
            let mut marks = Vec::new();
            for Override { path: from, mut list } in overrides {
                let path = self.object(new).and_then(|it| path::by_names(it, &from));
                let Some((path, value)) = path.zip(self.value_at(old, &from)) else { continue };
                let (mut value, instanced) = (value.to_value(), is_instanced(&path));
                if let Some(list) = &list {
                    let own = Vec::from_iter(list.added.iter().map(|it| it.0));
                    self.set_elements(value.as_mut(), &own)?;
                }
                self.copy_owned_objects(
                    value.as_mut(),
                    instanced,
                    new,
                    Purpose::Duplicate,
                    &mut map,
                )?;
                for (own, _) in list.iter_mut().flat_map(|it| &mut it.added) {
                    *own = map.listed(*own).unwrap_or_default();
                }
                self.write_at(new, &path, value)?;
                marks.push(Override { path, list });
            }
            if !marks.is_empty() {
                self.set_marks(new, marks);
                let made = self.inherit(new)?;
                self.initialize(made.into_iter());
            }
        }
        Ok(())
    }
}
