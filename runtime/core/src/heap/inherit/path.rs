//! The places in an object that are inherited or overridden on their own.

use crate::heap::Heap;
use crate::reflect::path::PathStep;
use crate::reflect::{
    ClassFlags, Kind, ObjectId, Property, PropertyFlags, StructRef, ValueMut, ValuePart, ValueRef,
};

/// Leads through structs and the payloads of instanced structs, and never into another object.
pub(crate) type FieldPath = Vec<&'static Property>;

pub(super) type Path<'a> = &'a [&'static Property];

pub(super) fn starts_with(path: Path<'_>, start: Path<'_>) -> bool {
    path.len() >= start.len() && path.iter().zip(start).all(|(a, b)| std::ptr::eq(*a, *b))
}

/// Whether the strong references at `path` own their targets.
pub(crate) fn is_instanced(path: Path<'_>) -> bool {
    path.iter().any(|it| it.flags().contains(PropertyFlags::INSTANCED))
}

/// The path as a user writes it.
pub(crate) fn path_text(path: Path<'_>) -> String {
    Vec::from_iter(path.iter().map(|it| it.name())).join(".")
}

/// The fields of an object, a struct, or the payload of an instanced struct.
pub(super) fn fields(value: ValueRef<'_>) -> Option<StructRef<'_>> {
    let value = value.unboxed();
    match value.ty().kind() {
        Kind::InstancedStruct(_) => value.part_at(ValuePart::Content)?.as_struct(),
        _ => value.as_struct(),
    }
}

/// The same, if they are inherited one by one.
fn separate_fields(value: ValueRef<'_>) -> Option<StructRef<'_>> {
    fields(value).filter(|it| !it.struct_type().flags().contains(ClassFlags::ATOMIC))
}

/// The properties of two values that have the same, if those are inherited one by one.
pub(super) fn shared_fields(a: ValueRef<'_>, b: ValueRef<'_>) -> Option<&'static [Property]> {
    let [a, b] = [separate_fields(a)?.struct_type(), fields(b)?.struct_type()];
    std::ptr::eq(a, b).then(|| a.properties())
}

pub(super) fn read<'a>(value: ValueRef<'a>, path: Path<'_>) -> Option<ValueRef<'a>> {
    path.iter().try_fold(value, |value, field| fields(value)?.get(field)).map(ValueRef::unboxed)
}

pub(super) fn read_mut<'a>(value: ValueMut<'a>, path: Path<'_>) -> Option<ValueMut<'a>> {
    path.iter().try_fold(value.unboxed(), |value, field| {
        let body = match value.ty().kind() {
            Kind::InstancedStruct(_) => PathStep::Content.get_mut(value)?,
            _ => value,
        };
        Some(body.as_struct()?.get(field)?.unboxed())
    })
}

/// Gives `into` what `from` has at `path`, if both have that place.
pub(crate) fn copy_at(into: ValueMut<'_>, from: ValueRef<'_>, path: Path<'_>) {
    if let Some((mut place, value)) = read_mut(into, path).zip(read(from, path)) {
        _ = place.replace(value.to_value());
    }
}

/// The places in which the values of two objects of one class differ.
pub(crate) fn differing_fields(a: ValueRef<'_>, b: ValueRef<'_>) -> Vec<FieldPath> {
    let properties = a.ty().as_struct().map_or(&[][..], |body| body.properties());
    let (mut pending, mut found) =
        (Vec::from_iter(properties.iter().rev().map(|it| vec![it])), Vec::new());
    while let Some(path) = pending.pop() {
        let Some((a, b)) = read(a, &path).zip(read(b, &path)).filter(|(a, b)| a != b) else {
            continue;
        };
        match shared_fields(a, b) {
            Some(fields) => {
                pending.extend(fields.iter().rev().map(|it| [&path[..], &[it]].concat()))
            }
            None => found.push(path),
        }
    }
    found
}

/// The path to the fields of `value` that have the names of those in `path`.
pub(super) fn by_names(mut value: ValueRef<'_>, path: Path<'_>) -> Option<FieldPath> {
    let same_name = |old: &&Property| {
        let body = fields(value)?;
        let new = body.struct_type().exact_property(old.name()).filter(|it| it.ty() == old.ty())?;
        value = body.get(new)?;
        Some(new)
    };
    path.iter().map(same_name).collect()
}

/// The smallest part of `object` that is inherited on its own and holds what `steps` lead to, and
/// whether they lead to the whole of it.
pub(crate) fn field_path(object: ValueRef<'_>, steps: &[PathStep]) -> (FieldPath, bool) {
    let (mut path, mut value) = (FieldPath::new(), object);
    for step in steps {
        let body = if path.is_empty() { object.as_struct() } else { separate_fields(value) };
        match (step, body) {
            (PathStep::Content, Some(_)) => {}
            (&PathStep::Property(field), Some(body)) if let Some(inner) = body.get(field) => {
                path.push(field);
                value = inner;
            }
            _ => return (path, false),
        }
    }
    (path, true)
}

impl Heap {
    pub(crate) fn value_at(&self, id: ObjectId, path: Path<'_>) -> Option<ValueRef<'_>> {
        read(self.object(id)?, path)
    }

    /// How much of `path` two objects share. It ends where they have payloads of different types.
    pub(super) fn shared_length(&self, a: ObjectId, b: ObjectId, path: Path<'_>) -> usize {
        let differs = |&len: &usize| {
            let values = self.value_at(a, &path[..len]).zip(self.value_at(b, &path[..len]));
            values.is_none_or(|(a, b)| shared_fields(a, b).is_none())
        };
        (1..path.len()).find(differs).unwrap_or(path.len())
    }
}
