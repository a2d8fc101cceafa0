//! Maps and sets that are reflected through safe functions.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::ControlFlow;

use super::describes::Describes;
use super::map::{AnyMap, Entries};
use super::trace::{Batch, BatchReader};
use super::ty::clone_native;
use super::{Kind, MapType, Order, SetType, Type, TypeOf, Value, ValueMut, ValueRef};

/// Reflects a map from another crate, for `#[uproperty(with = MapAdapter)]`.
///
/// The map is then like a `HashMap` to files, paths, scripts and editors, and its references are traced
/// where they lie. A wrong implementation gives wrong values, but never undefined behaviour.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::reflect::{MapAdapter, Order};
///
/// # mod other {
/// #     #[derive(Clone)]
/// #     pub struct VecMap<K, V>(pub Vec<(K, V)>);
/// # }
/// use other::VecMap;
///
/// struct Pairs;
///
/// impl<K: Clone + Eq + 'static, V: Clone + 'static> MapAdapter<VecMap<K, V>> for Pairs {
///     type Key = K;
///     type Value = V;
///     const NAME: &'static str = "VecMap";
///     const ORDER: Order = Order::Inserted;
///
///     fn new() -> VecMap<K, V> {
///         VecMap(Vec::new())
///     }
///
///     fn len(map: &VecMap<K, V>) -> usize {
///         map.0.len()
///     }
///
///     fn iter(map: &VecMap<K, V>) -> impl Iterator<Item = (&K, &V)> {
///         map.0.iter().map(|(key, value)| (key, value))
///     }
///
///     fn iter_mut(map: &mut VecMap<K, V>) -> impl Iterator<Item = (&K, &mut V)> {
///         map.0.iter_mut().map(|(key, value)| (&*key, value))
///     }
///
///     fn get<'a>(map: &'a VecMap<K, V>, key: &K) -> Option<(&'a K, &'a V)> {
///         Self::iter(map).find(|entry| entry.0 == key)
///     }
///
///     fn get_mut<'a>(map: &'a mut VecMap<K, V>, key: &K) -> Option<&'a mut V> {
///         Some(Self::iter_mut(map).find(|entry| entry.0 == key)?.1)
///     }
///
///     fn insert(map: &mut VecMap<K, V>, key: K, value: V) {
///         map.0.push((key, value));
///     }
///
///     fn remove(map: &mut VecMap<K, V>, key: &K) -> Option<V> {
///         Some(map.0.remove(Self::position(map, key)?).1)
///     }
/// }
///
/// #[uclass]
/// struct Shop {
///     #[uproperty(with = Pairs)]
///     prices: VecMap<String, u32>,
/// }
///
/// let mut heap = Heap::new();
/// let shop = heap.add(Shop { prices: VecMap(vec![("rope".into(), 3)]) });
/// heap.set_property(shop, r#"prices["rope"]"#, 4)?;
/// assert_eq!(heap[shop].prices.0[0].1, 4);
/// # uobject::Result::<()>::Ok(())
/// ```
pub trait MapAdapter<M>: 'static {
    /// The type of the keys, which must be reflected.
    type Key: Clone + 'static;

    /// The type of the values, which must be reflected. That of a set is `()`.
    type Value: Clone + 'static;

    /// The name of the map's type, without its arguments.
    const NAME: &'static str;

    /// The order of [`iter`](Self::iter).
    const ORDER: Order;

    /// Whether it is a set. Then `iter_mut` and `get_mut` may give nothing.
    const IS_SET: bool = false;

    /// An empty map.
    #[expect(clippy::new_ret_no_self, reason = "each method is named as that of a map")]
    fn new() -> M;

    /// The number of entries.
    fn len(map: &M) -> usize;

    /// The entries. Each collection calls this, on any thread.
    fn iter(map: &M) -> impl Iterator<Item = (&Self::Key, &Self::Value)>;

    /// The entries, with their values for writing.
    fn iter_mut(map: &mut M) -> impl Iterator<Item = (&Self::Key, &mut Self::Value)>;

    /// The entry that has `key`.
    fn get<'a>(map: &'a M, key: &Self::Key) -> Option<(&'a Self::Key, &'a Self::Value)>;

    /// The value under `key`, for writing.
    fn get_mut<'a>(map: &'a mut M, key: &Self::Key) -> Option<&'a mut Self::Value>;

    /// Adds an entry whose key is not yet there. With [`Order::Inserted`], it goes last.
    fn insert(map: &mut M, key: Self::Key, value: Self::Value);

    /// Takes out the value under `key`, and keeps the order of the rest.
    fn remove(map: &mut M, key: &Self::Key) -> Option<Self::Value>;

    /// The place of `key` in [`iter`](Self::iter). By default, that is searched.
    fn position(map: &M, key: &Self::Key) -> Option<usize> {
        let (own, _) = Self::get(map, key)?;
        Self::iter(map).position(|(known, _)| std::ptr::eq(known, own))
    }

    /// Moves an entry of a map with [`Order::Inserted`]. By default, the map is made anew.
    fn move_entry(map: &mut M, from: usize, to: usize) {
        let mut entries = copies::<M, Self>(map);
        let entry = entries.remove(from);
        entries.insert(to, entry);
        *map = Self::new();
        entries.into_iter().for_each(|(key, value)| Self::insert(map, key, value));
    }
}

fn copies<M, A: MapAdapter<M> + ?Sized>(map: &M) -> Vec<(A::Key, A::Value)> {
    A::iter(map).map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// A map with its adapter, and with what describes its keys and its values by which routes.
#[repr(transparent)]
struct AdaptedMap<M, A, K, KR, V, VR>(M, PhantomData<fn(A, K, KR)>, PhantomData<fn(V, VR)>);

fn borrow<T>(value: &T, ty: TypeOf<T>) -> ValueRef<'_> {
    // SAFETY: the type describes `T`, and the result keeps the borrow.
    unsafe { ValueRef::from_raw(std::ptr::from_ref(value).cast(), ty.get()) }
}

fn borrow_mut<T>(value: &mut T, ty: TypeOf<T>) -> ValueMut<'_> {
    // SAFETY: as in `borrow`.
    unsafe { ValueMut::from_raw(std::ptr::from_mut(value).cast(), ty.get()) }
}

fn wrap<T>(value: T, ty: TypeOf<T>) -> Value {
    // SAFETY: the type describes `T`.
    unsafe { Value::build(ty.get(), |at| at.cast::<T>().write(value)) }
}

impl<M, A, K, KR: 'static, V, VR: 'static> AnyMap for AdaptedMap<M, A, K, KR, V, VR>
where
    M: Send + Sync + 'static,
    A: MapAdapter<M>,
    K: Describes<A::Key, KR>,
    V: Describes<A::Value, VR>,
{
    fn len(&self) -> usize {
        A::len(&self.0)
    }

    fn iter(&self) -> Entries<'_, (ValueRef<'_>, ValueRef<'_>)> {
        Box::new(A::iter(&self.0).map(|(key, it)| (borrow(key, K::TYPE), borrow(it, V::TYPE))))
    }

    fn read_batches(
        &self,
        index: usize,
        _: Option<ValueRef<'_>>,
        read: BatchReader<'_>,
    ) -> ControlFlow<()> {
        let mut rest = A::iter(&self.0).skip(index);
        rest.try_for_each(|(key, it)| {
            Batch::read_one((borrow(key, K::TYPE), borrow(it, V::TYPE)), read)
        })
    }

    fn finds_key_quickly(&self) -> bool {
        false
    }

    fn iter_mut(&mut self) -> Entries<'_, (ValueRef<'_>, ValueMut<'_>)> {
        let entries = A::iter_mut(&mut self.0);
        Box::new(entries.map(|(key, it)| (borrow(key, K::TYPE), borrow_mut(it, V::TYPE))))
    }

    fn entry(&self, key: ValueRef<'_>) -> Option<(ValueRef<'_>, ValueRef<'_>)> {
        let (key, value) = A::get(&self.0, key.downcast_ref()?)?;
        Some((borrow(key, K::TYPE), borrow(value, V::TYPE)))
    }

    fn get_mut(&mut self, key: ValueRef<'_>) -> Option<ValueMut<'_>> {
        Some(borrow_mut(A::get_mut(&mut self.0, key.downcast_ref()?)?, V::TYPE))
    }

    fn key_after(&self, key: ValueRef<'_>) -> Option<ValueRef<'_>> {
        let key = key.downcast_ref().filter(|_| A::ORDER == Order::Inserted)?;
        Some(borrow(A::iter(&self.0).nth(A::position(&self.0, key)? + 1)?.0, K::TYPE))
    }

    fn move_before(&mut self, key: ValueRef<'_>, next: Option<ValueRef<'_>>) {
        let position = |key: ValueRef<'_>| {
            A::position(&self.0, key.downcast_ref().filter(|_| A::ORDER == Order::Inserted)?)
        };
        let Some(from) = position(key) else { return };
        let next = next.and_then(position).unwrap_or_else(|| self.len());
        let to = next - usize::from(from < next);
        if from != to {
            A::move_entry(&mut self.0, from, to);
        }
    }

    fn insert(&mut self, key: Value, value: Value) -> bool {
        let (Ok(key), Ok(value)) = (key.take(), value.take()) else {
            unreachable!("the view checks the types")
        };
        let is_new = A::get(&self.0, &key).is_none();
        if is_new {
            A::insert(&mut self.0, key, value);
        } else if let Some(old) = A::get_mut(&mut self.0, &key) {
            *old = value;
        }
        is_new
    }

    fn remove(&mut self, key: ValueRef<'_>) -> Option<Value> {
        Some(wrap(A::remove(&mut self.0, key.downcast_ref()?)?, V::TYPE))
    }

    fn drain(&mut self) -> Vec<(Value, Value)> {
        let entries = copies::<M, A>(&std::mem::replace(&mut self.0, A::new())).into_iter();
        entries.map(|(key, value)| (wrap(key, K::TYPE), wrap(value, V::TYPE))).collect()
    }
}

unsafe fn init<M, A: MapAdapter<M>>(_: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives room for an `M`.
    unsafe { at.cast::<M>().write(A::new()) }
}

/// The description of `M` as the adapter `A` reflects it, with keys that `K` describes and values
/// that `V` does.
pub(super) const fn adapted_map<M, A, K, KR: 'static, V, VR: 'static>() -> TypeOf<M>
where
    M: Clone + Send + Sync + 'static,
    A: MapAdapter<M>,
    K: Describes<A::Key, KR>,
    V: Describes<A::Value, VR>,
{
    let ty = &const {
        let entries = &const {
            SetType(MapType {
                name: A::NAME,
                key: K::TYPE.get(),
                value: V::TYPE.get(),
                order: A::ORDER,
                erase: |map| map.cast::<AdaptedMap<M, A, K, KR, V, VR>>(),
            })
        };
        let kind = if A::IS_SET { Kind::Set(entries) } else { Kind::Map(&entries.0) };
        Type::with_operations::<M>(kind, init::<M, A>, clone_native::<M>)
    };
    // SAFETY: the kind's only raw operation is `erase`, which is a cast to a transparent wrapper.
    unsafe { TypeOf::new(ty) }
}

/// The adapter of the maps and sets that have the standard methods.
pub struct Inherent;

/// Implements [`MapAdapter`] for a map and a set, whose methods of removal are named.
macro_rules! inherent {
    (
        $order:ident, $remove:ident, [$($bound:tt)*], $map:ident $set:ident
        $(<$hasher:ident>)?, { $($more:tt)* }
    ) => {
        impl<K: Clone + 'static + $($bound)*, V: Clone + 'static, $($hasher: BuildHasher + Default)?>
            MapAdapter<$map<K, V, $($hasher)?>> for Inherent
        {
            type Value = V;
            inherent!(@shared $order, $map, $map<K, V, $($hasher)?>, { $($more)* });

            fn iter(map: &$map<K, V, $($hasher)?>) -> impl Iterator<Item = (&K, &V)> {
                map.iter()
            }

            fn iter_mut(map: &mut $map<K, V, $($hasher)?>) -> impl Iterator<Item = (&K, &mut V)> {
                map.iter_mut()
            }

            fn get<'a>(map: &'a $map<K, V, $($hasher)?>, key: &K) -> Option<(&'a K, &'a V)> {
                map.get_key_value(key)
            }

            fn get_mut<'a>(map: &'a mut $map<K, V, $($hasher)?>, key: &K) -> Option<&'a mut V> {
                map.get_mut(key)
            }

            fn insert(map: &mut $map<K, V, $($hasher)?>, key: K, value: V) {
                map.insert(key, value);
            }

            fn remove(map: &mut $map<K, V, $($hasher)?>, key: &K) -> Option<V> {
                map.$remove(key)
            }
        }

        impl<K: Clone + 'static + $($bound)*, $($hasher: BuildHasher + Default)?>
            MapAdapter<$set<K, $($hasher)?>> for Inherent
        {
            type Value = ();
            const IS_SET: bool = true;
            inherent!(@shared $order, $set, $set<K, $($hasher)?>, { $($more)* });

            fn iter(set: &$set<K, $($hasher)?>) -> impl Iterator<Item = (&K, &())> {
                Keys(set.iter())
            }

            fn iter_mut(_: &mut $set<K, $($hasher)?>) -> impl Iterator<Item = (&K, &mut ())> {
                std::iter::empty()
            }

            fn get<'a>(set: &'a $set<K, $($hasher)?>, key: &K) -> Option<(&'a K, &'a ())> {
                Some((set.get(key)?, &()))
            }

            fn get_mut<'a>(_: &'a mut $set<K, $($hasher)?>, _: &K) -> Option<&'a mut ()> {
                None
            }

            fn insert(set: &mut $set<K, $($hasher)?>, key: K, (): ()) {
                set.insert(key);
            }

            fn remove(set: &mut $set<K, $($hasher)?>, key: &K) -> Option<()> {
                set.$remove(key).then_some(())
            }
        }
    };
    (@shared $order:ident, $name:ident, $ty:ty, { $($position:ident, $move_entry:ident)? }) => {
        type Key = K;
        const NAME: &'static str = stringify!($name);
        const ORDER: Order = Order::$order;

        fn new() -> $ty {
            Default::default()
        }

        fn len(map: &$ty) -> usize {
            map.len()
        }

        $(
            fn position(map: &$ty, key: &K) -> Option<usize> {
                map.$position(key)
            }

            fn move_entry(map: &mut $ty, from: usize, to: usize) {
                map.$move_entry(from, to);
            }
        )?
    };
}

/// A set's elements as entries. Unlike `Iterator::map`, it skips as quickly as the set does.
struct Keys<I>(I);

impl<'a, K: 'a, I: Iterator<Item = &'a K>> Iterator for Keys<I> {
    type Item = (&'a K, &'a ());

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, &()))
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        Some((self.0.nth(skipped)?, &()))
    }
}

inherent!(Hashed, remove, [Eq + Hash], HashMap HashSet<S>, {});
inherent!(Sorted, remove, [Ord], BTreeMap BTreeSet, {});

#[cfg(feature = "indexmap")]
const _: () = {
    use indexmap::{IndexMap, IndexSet};

    inherent!(Inserted, shift_remove, [Eq + Hash], IndexMap IndexSet<S>, { get_index_of, move_index });
};
