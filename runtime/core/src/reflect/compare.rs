//! Comparing and hashing values by reflection.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::plan::{self, Op};
use super::{MapRef, Number, Order, Property, SetRef, Struct, ValueRef, View};

impl PartialEq for ValueRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.ty() == other.ty() && equal(*self, *other)
    }
}

impl ValueRef<'_> {
    /// A hash of the value, but for the fields at any depth that `counts` rejects. Equal values have
    /// equal hashes, and a reference counts by its target's identity. It holds for this run only.
    #[must_use]
    pub fn content_hash(self, counts: &dyn Fn(&Property) -> bool) -> u64 {
        hash_all(&[self], counts)
    }
}

fn hash_all(values: &[ValueRef<'_>], counts: &dyn Fn(&Property) -> bool) -> u64 {
    let mut state = DefaultHasher::new();
    values.iter().for_each(|&value| hash(value, counts, &mut state));
    state.finish()
}

fn hash(value: ValueRef<'_>, counts: &dyn Fn(&Property) -> bool, state: &mut DefaultHasher) {
    match value.view() {
        View::Bool(it) => it.hash(state),
        View::Char(it) => it.hash(state),
        View::Number(Number::U128(it)) => it.hash(state),
        View::Number(it) => (it.to_f64().to_bits(), it.to_i128()).hash(state),
        View::String(it) => it.hash(state),
        View::Name(it) | View::Soft(it) => it.as_str().hash(state),
        View::Text(it) => (it.as_str(), format!("{:?}", it.identity())).hash(state),
        View::Object(id) | View::Weak(id) => id.hash(state),
        View::Class(it) => it.hash(state),
        View::Delegate(it) => it.hash(state),
        View::MulticastDelegate(all) => all.hash(state),
        View::Adapted(stand_in) => hash(stand_in.as_ref(), counts, state),
        View::Map(map) | View::Set(SetRef(map)) if map.map_type().order() == Order::Hashed => {
            let entries = map.iter().map(|(key, value)| hash_all(&[key, value], counts));
            entries.fold(0, u64::wrapping_add).hash(state);
        }
        view => {
            match view {
                View::Struct(body) => body.struct_type().ty().hash(state),
                View::Enum(body) => body.variant().index().hash(state),
                _ => {}
            }
            let parts = value.parts().filter(|(part, _)| part.property().is_none_or(counts));
            parts.map(|(_, part)| hash(part, counts, state)).count().hash(state);
        }
    }
}

fn equal(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    match (a.view(), b.view()) {
        (View::Bool(a), View::Bool(b)) => a == b,
        (View::Char(a), View::Char(b)) => a == b,
        (View::Number(_), View::Number(_)) => {
            let (a, b) = (a.unboxed(), b.unboxed());
            // SAFETY: both are numbers of one type, which have no padding.
            unsafe { same_bytes(a, b, 0, a.ty().layout.size()) }
        }
        (View::String(a), View::String(b)) => a == b,
        (View::Name(a), View::Name(b)) | (View::Soft(a), View::Soft(b)) => a.as_str() == b.as_str(),
        (View::Text(a), View::Text(b)) => a == b,
        (View::Option(a), View::Option(b))
        | (View::InstancedStruct(a), View::InstancedStruct(b)) => a == b,
        (View::List(a), View::List(b)) => a.len() == b.len() && a.iter().eq(b.iter()),
        (View::Tuple(a), View::Tuple(b)) => a.iter().eq(b.iter()),
        (View::Set(a), View::Set(b)) => same_entries(a.0, b.0),
        (View::Map(a), View::Map(b)) => same_entries(a, b),
        (View::Struct(fields), View::Struct(_)) => {
            // SAFETY: the two have one type, which is this struct.
            unsafe { same_fields(fields.struct_type(), a.unboxed(), b.unboxed()) }
        }
        (View::Enum(a), View::Enum(b)) => {
            a.variant().index() == b.variant().index()
                && a.fields().zip(b.fields()).all(|((_, a), (_, b))| equal(a, b))
        }
        (View::Object(a), View::Object(b)) | (View::Weak(a), View::Weak(b)) => a == b,
        (View::Class(a), View::Class(b)) => a == b,
        (View::InstancedStructContainer(a), View::InstancedStructContainer(b)) => a == b,
        (View::Delegate(a), View::Delegate(b)) => a == b,
        (View::MulticastDelegate(a), View::MulticastDelegate(b)) => a == b,
        (View::Adapted(a), View::Adapted(b)) => a == b,
        _ => unreachable!("values of one type have one kind"),
    }
}

fn same_entries(a: MapRef<'_>, b: MapRef<'_>) -> bool {
    a.len() == b.len()
        && match a.map_type().order() {
            Order::Hashed => a.iter().all(|entry| b.map.entry(entry.0) == Some(entry)),
            Order::Sorted | Order::Inserted => a.iter().eq(b.iter()),
        }
}

/// # Safety
///
/// Both values must have `len` initialised bytes at `offset`.
unsafe fn same_bytes(a: ValueRef<'_>, b: ValueRef<'_>, offset: usize, len: usize) -> bool {
    // SAFETY: the caller vouches for the bytes.
    let bytes =
        |of: ValueRef<'_>| unsafe { std::slice::from_raw_parts(of.address().add(offset), len) };
    bytes(a) == bytes(b)
}

/// # Safety
///
/// Both values must be `structure`s.
unsafe fn same_fields(structure: &'static Struct, a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    // SAFETY: the ops name fields that both have, and a run of bytes has no padding.
    plan::all_fields(structure).iter().all(|op| unsafe {
        match *op {
            Op::Bytes { offset, len } => same_bytes(a, b, offset, len),
            Op::Field { offset, ty } => equal(a.part(offset, ty), b.part(offset, ty)),
        }
    })
}
