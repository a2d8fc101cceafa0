//! `non_transactional` fields that lie inside a recorded property, or that own objects.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashSet;

use super::align;
use crate::edit::action::Elements;
use crate::edit::route::{self, Step};
use crate::edit::rules::fields_of;
use crate::heap::Heap;
use crate::reflect::{
    Hold, Kind, ObjectId, Order, Property, PropertyFlags, Type, ValueMut, ValueRef, View, ViewMut,
};

pub(super) fn is_untracked(property: &Property) -> bool {
    property.flags().contains(PropertyFlags::NON_TRANSACTIONAL)
}

pub(super) fn may_hold_untracked(ty: &'static Type) -> bool {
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

/// Takes out of `created` what a `non_transactional` field of one of `written` owns. Undo leaves
/// the reference, so it must leave the target too.
pub(super) fn spare_owned(
    heap: &Heap,
    written: impl Iterator<Item = ObjectId>,
    created: &mut HashSet<ObjectId>,
) {
    // Each value with whether it lies in an untracked field, and whether in an instanced one.
    let objects = written.filter_map(|id| heap.object_even_if_garbage(id));
    let mut pending = Vec::from_iter(objects.map(|object| (object, false, false)));
    let mut spared = HashSet::default();
    while let Some((value, untracked, instanced)) = pending.pop().filter(|_| !created.is_empty()) {
        if !value.ty().can_hold_handles() || !(untracked || may_hold_untracked(value.ty())) {
            continue;
        }
        let mut spare = |id: ObjectId, instanced: bool| {
            if (instanced || spared.contains(&heap.raw_outer(id))) && created.remove(&id) {
                spared.insert(id);
                pending.extend(heap.object(id).map(|object| (object, true, false)));
            }
        };
        match value.view() {
            View::Object(id) if untracked => spare(id, instanced),
            View::Adapted(mut repr) if untracked => repr.as_mut().remap_handles(&mut |id, hold| {
                if hold != Hold::Weak {
                    spare(*id, instanced || hold == Hold::Instanced);
                }
            }),
            _ => {}
        }
        pending.extend(parts_of(value).into_iter().map(|(property, part)| {
            let owns = property.is_some_and(|it| it.flags().contains(PropertyFlags::INSTANCED));
            (part, untracked || property.is_some_and(is_untracked), instanced || owns)
        }));
    }
}

/// Whether the two are equal in all that undo records.
pub(super) fn is_same(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    if a.ty() != b.ty() || !may_hold_untracked(a.ty()) {
        return a == b;
    }
    if let Some((a, b)) = Elements::of(a).zip(Elements::of(b)) {
        return a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same(a, b));
    }
    match (a.view(), b.view()) {
        _ if a == b => true,
        (View::Map(a), View::Map(b)) if a.map_type().order() == Order::Hashed => {
            let is_shared = |(key, value)| {
                b.own_key(key) == Some(key) && b.get(key).is_some_and(|it| is_same(value, it))
            };
            a.len() == b.len() && a.iter().all(is_shared)
        }
        (View::Enum(a), View::Enum(b)) if a.variant().index() != b.variant().index() => false,
        (View::Set(_) | View::Adapted(_), _) => false,
        _ => {
            let (a, b) = (parts_of(a), parts_of(b));
            let mut pairs = a.iter().zip(&b);
            a.len() == b.len()
                && pairs.all(|(&(of, a), &(_, b))| of.is_some_and(is_untracked) || is_same(a, b))
        }
    }
}

/// Copies the `non_transactional` fields of `current` into the parts of `saved` that stand for theirs.
pub(super) fn carry(mut saved: ValueMut<'_>, current: ValueRef<'_>) {
    if saved.ty() != current.ty() || !may_hold_untracked(current.ty()) {
        return;
    }
    if let Some((old, new)) = Elements::of(saved.as_ref()).zip(Elements::of(current)) {
        for (at, partner) in align::likeliest(old, new).into_iter().enumerate() {
            let element = route::reach(saved.reborrow(), &[Step::Nth(at)]);
            carry_each(element, partner.map(|at| new.at(at)));
        }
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
        (ViewMut::Map(to), View::Map(from)) => {
            to.entries().for_each(|(key, value)| carry_each(Some(value), from.get(key)));
        }
        _ => {}
    }
}

/// A hash of all that undo records of `value`. To compare each pair would take quadratic time.
pub(super) fn digest(value: ValueRef<'_>) -> u64 {
    let (mut hasher, parts) = (DefaultHasher::new(), parts_of(value));
    let tracked = parts.iter().filter(|(property, _)| !property.is_some_and(is_untracked));
    let digests = tracked.map(|&(_, part)| digest(part));
    value.ty().hash(&mut hasher);
    match value.view() {
        View::Set(_) | View::Map(_) => digests.fold(0, u64::wrapping_add).hash(&mut hasher),
        View::Enum(body) => (body.variant().index(), Vec::from_iter(digests)).hash(&mut hasher),
        View::Number(number) if let Some(whole) = number.to_i128() => whole.hash(&mut hasher),
        View::Object(id) | View::Weak(id) => id.hash(&mut hasher),
        _ if parts.is_empty() => format!("{value:?}").hash(&mut hasher),
        _ => digests.for_each(|part| part.hash(&mut hasher)),
    }
    hasher.finish()
}

/// What lies directly inside `value`, with its property if it is a field.
fn parts_of(value: ValueRef<'_>) -> Vec<(Option<&'static Property>, ValueRef<'_>)> {
    let elements: Vec<_> = match value.view() {
        View::Option(content) | View::InstancedStruct(content) => Vec::from_iter(content),
        View::List(list) => list.iter().collect(),
        View::Tuple(tuple) => tuple.iter().collect(),
        View::InstancedStructContainer(all) => all.iter().collect(),
        View::Set(set) => set.iter().collect(),
        View::Map(map) => map.iter().flat_map(|(key, value)| [key, value]).collect(),
        _ => return fields_of(value).into_iter().map(|(of, field)| (Some(of), field)).collect(),
    };
    elements.into_iter().map(|element| (None, element)).collect()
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
