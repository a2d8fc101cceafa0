//! Descriptions of maps and sets, and their operations without types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::ops::{Bound, ControlFlow};

use super::trace::{Batch, BatchReader, HandlePass};
use super::{Kind, Reflect, Type, TypeOf, Value, ValueMut, ValueRef, type_of};

/// The order in which a map or a set gives its entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// An order that differs between runs.
    Hashed,
    /// The order of the keys.
    Sorted,
    /// The order of insertion, which is part of the value.
    Inserted,
}

pub(crate) type Entries<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

/// A map whose types are known only to itself. Arguments always have its key and value types.
///
/// A set is a map to `()`.
pub(crate) trait AnyMap: Send + Sync + 'static {
    fn len(&self) -> usize;
    /// The entries that it has room for.
    fn capacity(&self) -> usize {
        self.len()
    }
    fn iter(&self) -> Entries<'_, (ValueRef<'_>, ValueRef<'_>)>;
    /// Gives `read` the entries from the one at `index` on, until it breaks. A sorted map goes by
    /// that entry's `key` instead.
    fn read_batches(
        &self,
        index: usize,
        _key: Option<ValueRef<'_>>,
        read: BatchReader<'_>,
    ) -> ControlFlow<()> {
        self.iter().skip(index).try_for_each(|entry| Batch::read_one(entry, read))
    }
    /// Whether [`read_batches`](Self::read_batches) does go by the key, if the map is sorted.
    fn finds_key_quickly(&self) -> bool {
        true
    }
    /// Runs the pass over every entry, if this map can, and says whether it did.
    fn run_pass(&self, _pass: HandlePass<'_>) -> bool {
        false
    }
    fn iter_mut(&mut self) -> Entries<'_, (ValueRef<'_>, ValueMut<'_>)>;
    /// The key as the map has it, and its value. A key's own `Eq` may overlook differences, such as
    /// a name's case.
    fn entry(&self, key: ValueRef<'_>) -> Option<(ValueRef<'_>, ValueRef<'_>)>;
    fn get_mut(&mut self, key: ValueRef<'_>) -> Option<ValueMut<'_>>;
    /// The key that follows `key`. Only a map with [`Order::Inserted`] has one.
    fn key_after(&self, _key: ValueRef<'_>) -> Option<ValueRef<'_>> {
        None
    }
    /// Puts an entry before another, or last. Only a map with [`Order::Inserted`] does so.
    fn move_before(&mut self, _key: ValueRef<'_>, _next: Option<ValueRef<'_>>) {}
    /// Replaces any value under `key`, and tells whether the key is new.
    fn insert(&mut self, key: Value, value: Value) -> bool;
    fn remove(&mut self, key: ValueRef<'_>) -> Option<Value>;
    /// Empties the map.
    fn drain(&mut self) -> Vec<(Value, Value)>;
}

/// The description of a map.
pub struct MapType {
    pub(super) name: &'static str,
    pub(super) key: &'static Type,
    pub(super) value: &'static Type,
    pub(super) order: Order,
    pub(super) erase: fn(*mut u8) -> *mut dyn AnyMap,
}

/// The description of a set.
#[repr(transparent)]
pub struct SetType(pub(super) MapType);

impl MapType {
    const fn of<M: MapShape>() -> Self {
        let (key, value) = (type_of::<M::Key>(), type_of::<M::Value>());
        Self { name: M::NAME, key, value, order: M::ORDER, erase: |map| map.cast::<M>() }
    }

    /// The type of the keys.
    #[must_use]
    pub const fn key(&self) -> &'static Type {
        self.key
    }

    /// The type of the values.
    #[must_use]
    pub const fn value(&self) -> &'static Type {
        self.value
    }

    /// The name of the type, without its arguments.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The order of the entries.
    #[must_use]
    pub const fn order(&self) -> Order {
        self.order
    }
}

impl SetType {
    /// The type of the elements.
    #[must_use]
    pub const fn element(&self) -> &'static Type {
        self.0.key
    }

    /// The order of the elements.
    #[must_use]
    pub const fn order(&self) -> Order {
        self.0.order
    }
}

/// What, besides [`AnyMap`], lets any module reflect a map of its own with [`map_type`].
pub(crate) trait MapShape: AnyMap + Default + Clone {
    type Key: Reflect;
    type Value: Reflect;
    const NAME: &'static str;
    const ORDER: Order;
}

/// The `Reflect::TYPE` of a map.
pub(crate) const fn map_type<M: MapShape>() -> TypeOf<M> {
    let ty = &const { Type::native::<M>(Kind::Map(&const { MapType::of::<M>() })) };
    // SAFETY: the kind's only raw operation is `erase`, which is a cast to `M`.
    unsafe { TypeOf::new(ty) }
}

const fn set_type<M: MapShape<Value = ()>>() -> TypeOf<M> {
    let ty = &const { Type::native::<M>(Kind::Set(&const { SetType(MapType::of::<M>()) })) };
    // SAFETY: as in `map_type`.
    unsafe { TypeOf::new(ty) }
}

/// Unwraps an argument of an [`AnyMap`].
pub(crate) fn typed<T: Reflect>(value: Value) -> T {
    value.take().unwrap_or_else(|_| unreachable!("the view checks the type"))
}

macro_rules! map {
    ([$($generics:tt)*] $map:ty, $name:literal, $order:ident) => {
        impl<$($generics)*> AnyMap for $map {
            map!(@read $order, |entry| entry);

            fn iter_mut(&mut self) -> Entries<'_, (ValueRef<'_>, ValueMut<'_>)> {
                Box::new(self.iter_mut().map(|(key, value)| (ValueRef::new(key), ValueMut::new(value))))
            }

            fn entry(&self, key: ValueRef<'_>) -> Option<(ValueRef<'_>, ValueRef<'_>)> {
                let (key, value) = self.get_key_value(key.downcast_ref::<K>()?)?;
                Some((ValueRef::new(key), ValueRef::new(value)))
            }

            fn get_mut(&mut self, key: ValueRef<'_>) -> Option<ValueMut<'_>> {
                self.get_mut(key.downcast_ref::<K>()?).map(ValueMut::new)
            }

            fn insert(&mut self, key: Value, value: Value) -> bool {
                self.insert(typed(key), typed(value)).is_none()
            }

            fn remove(&mut self, key: ValueRef<'_>) -> Option<Value> {
                self.remove(key.downcast_ref::<K>()?).map(Value::new)
            }

            fn drain(&mut self) -> Vec<(Value, Value)> {
                let entries = std::mem::take(self).into_iter();
                entries.map(|(key, value)| (Value::new(key), Value::new(value))).collect()
            }
        }

        map!(@shape [$($generics)*] $map, V, $name, $order, map_type);
    };
    (set [$($generics:tt)*] $set:ty, $name:literal, $order:ident) => {
        impl<$($generics)*> AnyMap for $set {
            map!(@read $order, |key| (key, &()));

            fn iter_mut(&mut self) -> Entries<'_, (ValueRef<'_>, ValueMut<'_>)> {
                Box::new(std::iter::empty())
            }

            fn entry(&self, key: ValueRef<'_>) -> Option<(ValueRef<'_>, ValueRef<'_>)> {
                Some((ValueRef::new(self.get(key.downcast_ref::<K>()?)?), ValueRef::new(&())))
            }

            fn get_mut(&mut self, _: ValueRef<'_>) -> Option<ValueMut<'_>> {
                None
            }

            fn insert(&mut self, key: Value, _: Value) -> bool {
                self.insert(typed(key))
            }

            fn remove(&mut self, key: ValueRef<'_>) -> Option<Value> {
                self.remove(key.downcast_ref::<K>()?).then(|| Value::new(()))
            }

            fn drain(&mut self) -> Vec<(Value, Value)> {
                let keys = std::mem::take(self).into_iter();
                keys.map(|key| (Value::new(key), Value::new(()))).collect()
            }
        }

        map!(@shape [$($generics)*] $set, (), $name, $order, set_type);
    };
    // `$entry` makes a key and a value of what the collection's own iterator gives.
    (@read $order:ident, $entry:expr) => {
        map!(@order $order, $entry);

        fn len(&self) -> usize {
            self.len()
        }

        fn iter(&self) -> Entries<'_, (ValueRef<'_>, ValueRef<'_>)> {
            Box::new(self.iter().map($entry).map(|(key, value)| (ValueRef::new(key), ValueRef::new(value))))
        }

        fn run_pass(&self, pass: HandlePass<'_>) -> bool {
            pass.run(self.iter().map($entry));
            true
        }
    };
    (@order Sorted, $entry:expr) => {
        fn read_batches(&self, _: usize, key: Option<ValueRef<'_>>, read: BatchReader<'_>) -> ControlFlow<()> {
            let start = key.and_then(ValueRef::downcast_ref::<K>).map_or(Bound::Unbounded, Bound::Included);
            Batch::read_all(self.range::<K, _>((start, Bound::Unbounded)).map($entry), read)
        }
    };
    (@order Hashed, $entry:expr) => {
        fn capacity(&self) -> usize {
            self.capacity()
        }

        fn read_batches(&self, index: usize, _: Option<ValueRef<'_>>, read: BatchReader<'_>) -> ControlFlow<()> {
            let mut rest = self.iter();
            if index > 0 {
                rest.nth(index - 1);
            }
            Batch::read_all(rest.map($entry), read)
        }
    };
    (@shape [$($generics:tt)*] $map:ty, $value:ty, $name:literal, $order:ident, $describe:ident) => {
        impl<$($generics)*> MapShape for $map {
            type Key = K;
            type Value = $value;
            const NAME: &'static str = $name;
            const ORDER: Order = Order::$order;
        }

        impl<$($generics)*> Reflect for $map {
            const TYPE: TypeOf<Self> = $describe::<Self>();
        }
    };
}

map!([K: Reflect + Ord, V: Reflect] BTreeMap<K, V>, "BTreeMap", Sorted);
map!(set [K: Reflect + Ord] BTreeSet<K>, "BTreeSet", Sorted);
map!(
    [K: Reflect + Eq + Hash, V: Reflect, S: BuildHasher + Default + Clone + Send + Sync + 'static]
    HashMap<K, V, S>, "HashMap", Hashed
);
map!(
    set [K: Reflect + Eq + Hash, S: BuildHasher + Default + Clone + Send + Sync + 'static]
    HashSet<K, S>, "HashSet", Hashed
);
