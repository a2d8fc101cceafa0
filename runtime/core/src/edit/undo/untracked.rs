//! Leaving `non_transactional` fields out of what undo compares, and of what it destroys.

use foldhash::HashSet;

use crate::heap::Heap;
use crate::reflect::{
    Flow, Hold, Kind, ObjectId, Property, PropertyFlags, StrongHandles, Type, TypeSet, ValuePart,
    ValueRef,
};

pub(super) fn is_untracked(property: &Property) -> bool {
    property.flags().contains(PropertyFlags::NON_TRANSACTIONAL)
}

pub(super) fn is_untracked_part(part: ValuePart<'_>) -> bool {
    part.property().is_some_and(is_untracked)
}

/// The structs and enums that declare a `non_transactional` field.
pub(super) enum Untracked {}

impl TypeSet for Untracked {
    fn has(ty: &Type) -> bool {
        match ty.kind() {
            Kind::Struct(body) => body.properties().iter().any(is_untracked),
            Kind::Enum(body) => body.variants().iter().flat_map(|it| it.fields()).any(is_untracked),
            _ => false,
        }
    }
}

/// Takes out of `created` what a `non_transactional` field of one of `written` owns. Undo leaves
/// the reference, so it must leave the target too.
pub(super) fn keep_owned(
    heap: &Heap,
    written: impl Iterator<Item = ObjectId>,
    created: &mut HashSet<ObjectId>,
) {
    let (mut pending, mut kept) = (Vec::from_iter(written), HashSet::default());
    while let Some(id) = pending.pop().filter(|_| !created.is_empty()) {
        let Some(object) = heap.object_even_if_garbage(id) else { continue };
        object.visit::<StrongHandles>(&mut |visit| {
            if !(kept.contains(&id) || visit.way().any(is_untracked_part)) {
                let may_hold_one = visit.value().ty().can_hold::<Untracked>();
                return if may_hold_one { Flow::Enter } else { Flow::Skip };
            }
            visit.for_each_handle(|target, hold| {
                let is_owned = hold == Hold::Instanced || kept.contains(&heap.raw_outer(target));
                if is_owned && created.remove(&target) {
                    kept.insert(target);
                    pending.push(target);
                }
            });
            Flow::Enter
        });
    }
}

/// Whether the two are equal in all that undo records.
pub(super) fn is_same(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    a.eq_by(b, &mut |visit, b| match visit.value() {
        _ if visit.property().is_some_and(is_untracked) => Some(true),
        // Elements of a set and adapted values can only be put back whole.
        a if matches!(a.ty().kind(), Kind::Set(_) | Kind::Adapted(_)) => Some(a == b),
        a => (!a.ty().can_hold::<Untracked>()).then(|| a == b),
    })
}

/// A hash of all that undo records of `value`. To compare each pair would take quadratic time.
pub(super) fn digest(value: ValueRef<'_>) -> u64 {
    value.content_hash(&|property| !is_untracked(property))
}
