//! What sets one archetype apart from another.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use uobject_core::reflect::{Struct, Type, UStruct, Value, ValueRef};

/// A kind of fragment. A struct held by each entity and the same struct shared are two kinds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub(crate) ty: &'static Struct,
    pub(crate) is_shared: bool,
}

impl Key {
    #[inline]
    pub(crate) fn of<T: UStruct>(is_shared: bool) -> Self {
        Self { ty: T::static_struct(), is_shared }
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
pub(crate) type EqFn = fn(ValueRef<'_>, ValueRef<'_>) -> bool;

/// The value of a shared fragment.
#[derive(Clone)]
pub(crate) struct SharedValue {
    value: Arc<Value>,
    hash: u64,
    pub(super) owned_bytes: usize,
    pub(crate) same: Option<EqFn>,
}

impl SharedValue {
    pub(crate) fn new(value: Value, same: Option<EqFn>) -> Self {
        let (hash, owned_bytes) =
            (value.as_ref().content_hash(&|_| true), value.as_ref().owned_bytes());
        Self { value: Arc::new(value), hash, owned_bytes, same }
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    pub(crate) fn ty(&self) -> &'static Struct {
        struct_of(self.value.ty())
    }

    pub(crate) fn key(&self) -> Key {
        Key { ty: self.ty(), is_shared: true }
    }

    /// Whether `other` may stand for this value.
    pub(crate) fn is(&self, other: ValueRef<'_>, same: Option<EqFn>) -> bool {
        let this = self.value().as_ref();
        // The values of templates and files come without their `PartialEq`.
        match self.same.or(same) {
            Some(same) => this == other && same(this, other),
            None => this.is_identical_to(other),
        }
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
