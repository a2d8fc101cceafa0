//! What sets one archetype apart from another.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::fast::FixedState;

use crate::reflect::{Struct, Type, UStruct, Value, ValueRef, View};

/// A kind of fragment. A struct held by each entity and the same struct shared are two kinds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub(crate) ty: &'static Struct,
    pub(crate) is_shared: bool,
}

impl Key {
    #[inline]
    pub(crate) fn of<T: UStruct>(is_shared: bool) -> Self {
        Self { ty: T::STRUCT, is_shared }
    }

    pub(crate) fn own(ty: &'static Type) -> Self {
        Self { ty: struct_of(ty), is_shared: false }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_shared { write!(f, "Shared<{}>", self.ty) } else { write!(f, "{}", self.ty) }
    }
}

pub(crate) fn struct_of(ty: &'static Type) -> &'static Struct {
    ty.as_struct().expect("a fragment is a struct")
}

/// The `PartialEq` of a type, which also sees the fields that reflection does not.
pub(crate) type Same = fn(ValueRef<'_>, ValueRef<'_>) -> bool;

/// The value of a shared fragment.
#[derive(Clone)]
pub(crate) struct SharedValue {
    value: Arc<Value>,
    hash: u64,
    same: Option<Same>,
}

impl SharedValue {
    pub(crate) fn new(value: Value, same: Option<Same>) -> Self {
        let mut state = FixedState::default().build_hasher();
        hash_value(value.as_ref(), &mut state);
        Self { hash: state.finish(), value: Arc::new(value), same }
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    pub(crate) fn same(&self) -> Option<Same> {
        self.same
    }

    pub(crate) fn ty(&self) -> &'static Struct {
        struct_of(self.value.ty())
    }

    pub(crate) fn key(&self) -> Key {
        Key { ty: self.ty(), is_shared: true }
    }

    /// Whether `other` may stand for this value.
    pub(crate) fn is(&self, other: ValueRef<'_>, same: Option<Same>) -> bool {
        let this = self.value().as_ref();
        this == other && self.same.or(same).unwrap_or(same_plain_fields)(this, other)
    }
}

/// Whether two values with equal properties are known to be equal in their other fields, at any depth.
/// This serves for the values of templates and files, which come without their `PartialEq`.
fn same_plain_fields(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    let (a, b) = (a.unboxed(), b.unboxed());
    let same = |(a, b)| same_plain_fields(a, b);
    match (a.view(), b.view()) {
        (View::Struct(ours), View::Struct(theirs)) => {
            ours.struct_type().plain_fields().iter().all(|field| field.is_same(a, b))
                && ours.fields().zip(theirs.fields()).all(|(a, b)| same((a.1, b.1)))
        }
        (View::Enum(a), View::Enum(b)) => a.fields().zip(b.fields()).all(|(a, b)| same((a.1, b.1))),
        (View::Option(a), View::Option(b))
        | (View::InstancedStruct(a), View::InstancedStruct(b)) => a.zip(b).is_none_or(same),
        (View::List(a), View::List(b)) => a.iter().zip(b.iter()).all(same),
        (View::Tuple(a), View::Tuple(b)) => a.iter().zip(b.iter()).all(same),
        (View::InstancedStructContainer(a), View::InstancedStructContainer(b)) => {
            a.iter().zip(b.iter()).all(same)
        }
        (View::Set(a), View::Set(b)) => a.0.iter().all(|entry| b.0.get(entry.0).is_some()),
        (View::Map(a), View::Map(b)) => {
            a.iter().all(|(key, value)| Some(value).zip(b.get(key)).is_some_and(same))
        }
        (View::Adapted(a), View::Adapted(b)) => same_plain_fields(a.as_ref(), b.as_ref()),
        _ => true,
    }
}

impl PartialEq for SharedValue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.value, &other.value) || self.is(other.value().as_ref(), other.same)
    }
}

impl Eq for SharedValue {}

impl Hash for SharedValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// Hashes enough of a value to tell most apart. Values that reflection finds equal hash alike.
fn hash_value(value: ValueRef<'_>, state: &mut impl Hasher) {
    match value.view() {
        View::Bool(flag) => flag.hash(state),
        View::Char(letter) => letter.hash(state),
        View::Number(number) => number.to_f64().to_bits().hash(state),
        View::String(text) => text.hash(state),
        View::Name(name) | View::Soft(name) => name.as_str().hash(state),
        View::Object(id) | View::Weak(id) => id.hash(state),
        View::Option(inner) | View::InstancedStruct(inner) => {
            inner.into_iter().for_each(|inner| hash_value(inner, state));
        }
        View::List(list) => list.iter().for_each(|element| hash_value(element, state)),
        View::Tuple(tuple) => tuple.iter().for_each(|element| hash_value(element, state)),
        View::Struct(body) => body.fields().for_each(|(_, field)| hash_value(field, state)),
        View::Adapted(repr) => hash_value(repr.as_ref(), state),
        View::Enum(body) => {
            body.variant().index().hash(state);
            body.fields().for_each(|(_, field)| hash_value(field, state));
        }
        _ => {}
    }
}

/// The fragments that the entities of an archetype have, and the values that they share.
///
/// Both lists are sorted by address, so nothing that is saved or shown may depend on their order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    own: Vec<&'static Struct>,
    shared: Vec<SharedValue>,
}

fn address(ty: &'static Struct) -> usize {
    std::ptr::from_ref(ty).addr()
}

impl Signature {
    /// The type of each column.
    pub(crate) fn own(&self) -> &[&'static Struct] {
        &self.own
    }

    pub(crate) fn shared(&self) -> &[SharedValue] {
        &self.shared
    }

    #[inline]
    pub(crate) fn column(&self, ty: &'static Struct) -> Option<usize> {
        self.own.iter().position(|&own| own == ty)
    }

    pub(crate) fn shared_value(&self, ty: &'static Struct) -> Option<&Value> {
        self.shared.iter().find(|shared| shared.ty() == ty).map(SharedValue::value)
    }

    #[inline]
    pub(crate) fn has(&self, key: Key) -> bool {
        if key.is_shared {
            self.shared_value(key.ty).is_some()
        } else {
            self.column(key.ty).is_some()
        }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        let own = self.own.iter().map(|&ty| Key { ty, is_shared: false });
        own.chain(self.shared.iter().map(SharedValue::key))
    }

    pub(crate) fn insert_own(&mut self, ty: &'static Struct) {
        if let Err(at) = self.own.binary_search_by_key(&address(ty), |&own| address(own)) {
            self.own.insert(at, ty);
        }
    }

    pub(crate) fn insert_shared(&mut self, value: SharedValue) {
        match self.shared.binary_search_by_key(&address(value.ty()), |old| address(old.ty())) {
            Ok(at) => self.shared[at] = value,
            Err(at) => self.shared.insert(at, value),
        }
    }

    pub(crate) fn without(mut self, keys: &[Key]) -> Self {
        self.own.retain(|&ty| !keys.contains(&Key { ty, is_shared: false }));
        self.shared.retain(|shared| !keys.contains(&shared.key()));
        self
    }
}

/// Sorts fragment types the same way in every process.
pub(crate) fn name_of(ty: &'static Type) -> (&'static str, &'static str) {
    (struct_of(ty).name(), struct_of(ty).module())
}
