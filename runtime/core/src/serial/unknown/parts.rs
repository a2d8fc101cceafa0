//! Looking into a value in the way that unknown data says where it belongs.

use crate::reflect::{MapRef, Property, SetRef, Type, ValuePart, ValueRef, View};
use crate::serial::layout::Filter;

pub(crate) fn hash_of(value: ValueRef<'_>) -> u64 {
    value.content_hash(&|property| Filter::default().allows(property))
}

/// Runs `work` on what is inside the options, boxes, instanced structs and adapters of `value`.
pub(crate) fn with_content<R>(value: ValueRef<'_>, work: impl FnOnce(ValueRef<'_>) -> R) -> R {
    match value.view() {
        View::Option(Some(inner)) | View::InstancedStruct(Some(inner)) => with_content(inner, work),
        View::Adapted(repr) => with_content(repr.as_ref(), work),
        _ => work(value.unboxed()),
    }
}

/// The struct, or the enum and the variant, that `value` is. It is `None` for an object.
pub(crate) fn owner_of(value: ValueRef<'_>) -> Option<(&'static Type, usize)> {
    match value.view() {
        View::Struct(body) if body.struct_type().as_class().is_some() => None,
        View::Enum(body) => Some((value.ty(), body.variant().index())),
        _ => Some((value.ty(), 0)),
    }
}

pub(crate) fn field_of<'a>(value: ValueRef<'a>, property: &Property) -> Option<ValueRef<'a>> {
    let is_it = |own: &Property| own.name() == property.name();
    value.parts().find(|(part, _)| part.property().is_some_and(is_it)).map(|(_, field)| field)
}

pub(crate) fn elements_of(value: ValueRef<'_>) -> Vec<ValueRef<'_>> {
    let elements = value.parts().filter(|(part, _)| !matches!(part, ValuePart::Content));
    elements.map(|(_, element)| element).collect()
}

pub(crate) fn as_map(value: ValueRef<'_>) -> Option<MapRef<'_>> {
    if let View::Map(map) | View::Set(SetRef(map)) = value.view() { Some(map) } else { None }
}
