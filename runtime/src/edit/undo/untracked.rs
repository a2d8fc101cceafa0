//! `non_transactional` fields that lie inside a recorded property.

use crate::reflect::{Kind, Property, PropertyFlags, Type, ValueMut, ValueRef, View, ViewMut};

pub(super) fn is_untracked(property: &Property) -> bool {
    property.flags().contains(PropertyFlags::NON_TRANSACTIONAL)
}

fn may_hold_untracked(ty: &'static Type) -> bool {
    struct MayHoldUntracked(bool);
    let declares_one = |ty: &'static Type| match ty.kind() {
        Kind::Struct(body) => body.properties().iter().any(is_untracked),
        Kind::Enum(body) => body.variants().iter().flat_map(|it| it.fields()).any(is_untracked),
        Kind::InstancedStruct(_) | Kind::InstancedStructContainer => true,
        _ => false,
    };
    let search = || MayHoldUntracked(ty.contains(declares_one));
    match ty.kind() {
        Kind::Struct(body) => body.cached(search).0,
        Kind::Enum(body) => body.cached(search).0,
        _ => {
            let mut found = declares_one(ty);
            ty.for_each_part(&mut |part| found |= may_hold_untracked(part));
            found
        }
    }
}

/// Copies the `non_transactional` fields of `current` into `saved`, wherever the two still have
/// one shape. Lists of different lengths have no elements that can be told to be the same.
pub(super) fn carry(saved: ValueMut<'_>, current: ValueRef<'_>) {
    if saved.ty() != current.ty() || !may_hold_untracked(current.ty()) {
        return;
    }
    match (saved.view(), current.view()) {
        (ViewMut::Struct(to), View::Struct(from)) => carry_fields(to.fields(), from.fields()),
        (ViewMut::Enum(to), View::Enum(from)) if to.variant().index() == from.variant().index() => {
            carry_fields(to.fields(), from.fields());
        }
        (ViewMut::Option(to), View::Option(from)) => carry_each(to.get(), from),
        (ViewMut::InstancedStruct(to), View::InstancedStruct(from)) => carry_each(to.get(), from),
        (ViewMut::Tuple(to), View::Tuple(from)) => carry_each(to.elements(), from.iter()),
        (ViewMut::List(to), View::List(from)) if to.len() == from.len() => {
            carry_each(to.elements(), from.iter());
        }
        (ViewMut::InstancedStructContainer(to), View::InstancedStructContainer(from))
            if to.len() == from.len() =>
        {
            carry_each(to.iter_mut(), from.iter());
        }
        (ViewMut::Map(to), View::Map(from)) => {
            to.entries().for_each(|(key, value)| carry_each(Some(value), from.get(key)));
        }
        _ => {}
    }
}

fn carry_each<'a, 'b>(
    saved: impl IntoIterator<Item = ValueMut<'a>>,
    current: impl IntoIterator<Item = ValueRef<'b>>,
) {
    saved.into_iter().zip(current).for_each(|(to, from)| carry(to, from));
}

fn carry_fields<'a, 'b>(
    saved: impl Iterator<Item = (&'static Property, ValueMut<'a>)>,
    current: impl Iterator<Item = (&'static Property, ValueRef<'b>)>,
) {
    for ((property, mut to), (_, from)) in saved.zip(current) {
        if is_untracked(property) {
            to.replace(from.to_value()).expect("the two fields have one type");
        } else {
            carry(to, from);
        }
    }
}
