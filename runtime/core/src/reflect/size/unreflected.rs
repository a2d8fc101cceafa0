//! Measuring the fields that are not properties.
//!
//! Generic code cannot ask whether an element's type is reflected, but an expansion can, since there
//! the types are concrete. It calls `next()` on a [`Walk`] several times for each field. Each call
//! takes one type off a stack, records how to measure it, and pushes the types inside it. Method
//! resolution prefers a reflected type, then a [`Container`], and passes over any other.

#![allow(missing_docs, reason = "only the macros name these")]

use std::any::TypeId;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, RwLock, TryLockError, TryLockResult};

use super::{Sizer, table_bytes};
use crate::reflect::plain::{FieldLayout, Listing};
use crate::reflect::{Order, Reflect, Type, Value, ValueRef, type_of};

/// Shared values inside this many others are left out, since `Arc`s can form a ring.
const DEEPEST_SHARED: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Reflected(&'static Type),
    Container(unsafe fn(*const u8, &mut Sizer, &Measures)),
}

/// How to measure each of the types in one struct's unreflected fields.
#[derive(Default)]
pub struct Measures(Vec<(TypeId, Measure)>);

/// What a struct's expansion tells of its unreflected fields.
#[derive(Default)]
pub struct Unreflected {
    start: Cell<usize>,
    offsets: RefCell<Vec<(usize, TypeId)>>,
    measures: RefCell<Measures>,
    pub(in crate::reflect) plain: RefCell<Vec<FieldLayout>>,
}

impl Unreflected {
    pub(in crate::reflect) fn start_at(&self, memory: *const u8) {
        self.start.set(memory.addr());
    }

    pub fn field<T: 'static>(&self, address: *const T) -> Walk<'_, (T, ())> {
        self.offsets.borrow_mut().push((address.addr() - self.start.get(), TypeId::of::<T>()));
        Walk(self, PhantomData)
    }

    pub fn plain<T>(&self, address: *const T) -> Listing<'_, T> {
        Listing { all: &self.plain, offset: address.addr() - self.start.get(), ty: PhantomData }
    }

    fn learn<T: 'static, Stack>(&self, measure: Measure) -> Walk<'_, Stack> {
        if std::mem::needs_drop::<T>() {
            self.measures.borrow_mut().0.push((TypeId::of::<T>(), measure));
        }
        Walk(self, PhantomData)
    }

    /// The offsets of the fields that can own memory, and the measures of their parts.
    pub(super) fn finish(self) -> (Vec<(usize, Measure)>, Measures) {
        let (offsets, measures) = (self.offsets.into_inner(), self.measures.into_inner());
        let known = |(offset, id)| Some((offset, measures.of(id)?));
        (offsets.into_iter().filter_map(known).collect(), measures)
    }
}

/// `Stack` is `()`, or a type and the rest of the stack.
pub struct Walk<'a, Stack>(&'a Unreflected, PhantomData<Stack>);

impl Walk<'_, ()> {
    pub fn next(self) -> Self {
        self
    }
}

impl<'a, T: Reflect, Rest> Walk<'a, (T, Rest)> {
    pub fn next(self) -> Walk<'a, Rest> {
        self.0.learn::<T, _>(Measure::Reflected(type_of::<T>()))
    }
}

pub trait NextContainer {
    type Next;

    fn next(self) -> Self::Next;
}

impl<'a, T: Container, Rest> NextContainer for Walk<'a, (T, Rest)> {
    type Next = Walk<'a, T::Parts<Rest>>;

    fn next(self) -> Self::Next {
        unsafe fn measure<T: Container>(at: *const u8, sizer: &mut Sizer, parts: &Measures) {
            // SAFETY: a measure is only given values of the type that it was recorded for.
            unsafe { &*at.cast::<T>() }.measure(sizer, parts);
        }
        self.0.learn::<T, _>(Measure::Container(measure::<T>))
    }
}

pub trait NextOpaque {
    type Next;

    fn next(&self) -> Self::Next;
}

impl<'a, T, Rest> NextOpaque for Walk<'a, (T, Rest)> {
    type Next = Walk<'a, Rest>;

    fn next(&self) -> Self::Next {
        Walk(self.0, PhantomData)
    }
}

impl Measures {
    fn of(&self, id: TypeId) -> Option<Measure> {
        self.0.iter().find(|known| known.0 == id).map(|known| known.1)
    }

    fn add<T: 'static>(&self, value: &T, sizer: &mut Sizer) {
        let at = std::ptr::from_ref(value).cast();
        // SAFETY: the measure was recorded for `T`.
        unsafe {
            match self.of(TypeId::of::<T>()) {
                Some(Measure::Reflected(ty)) => sizer.add(ValueRef::from_raw(at, ty)),
                Some(Measure::Container(measure)) => measure(at, sizer, self),
                None => {}
            }
        }
    }

    fn can_own<T: 'static>(&self) -> bool {
        self.of(TypeId::of::<T>()).is_some()
    }

    fn add_slice<T: 'static>(&self, all: &[T], sizer: &mut Sizer) {
        if self.can_own::<T>() {
            sizer.spread(all.len(), |at| all.get(at), |sizer, it| self.add(it, sizer));
        }
    }

    fn add_each<'a, T: 'static>(
        &self,
        all: impl ExactSizeIterator<Item = &'a T>,
        sizer: &mut Sizer,
    ) {
        if self.can_own::<T>() {
            sizer.sample(all.len(), all, |sizer, it| self.add(it, sizer));
        }
    }

    /// A lock that is held is passed over, and the caller learns to look again.
    fn add_locked<T: 'static>(
        &self,
        lock: TryLockResult<impl std::ops::Deref<Target = T>>,
        sizer: &mut Sizer,
    ) {
        sizer.can_change_unseen = true;
        match lock {
            Ok(guard) => self.add(&*guard, sizer),
            Err(TryLockError::Poisoned(poison)) => self.add(&*poison.into_inner(), sizer),
            Err(TryLockError::WouldBlock) => {}
        }
    }
}

/// Each owner of an `Arc` is charged an equal share of it.
fn add_shared<T: ?Sized>(arc: &Arc<T>, sizer: &mut Sizer, parts: impl FnOnce(&mut Sizer)) {
    let (weight, depth, owners) = (sizer.weight, sizer.shared_depth, Arc::strong_count(arc));
    sizer.weight /= owners as f64;
    sizer.shared_depth += usize::from(owners > 1);
    sizer.add_bytes(size_of_val::<T>(arc));
    if depth < DEEPEST_SHARED {
        parts(sizer);
    }
    (sizer.weight, sizer.shared_depth) = (weight, depth);
}

/// A standard type that owns memory, whatever it holds.
pub trait Container: 'static {
    /// `Rest`, with the types that this one holds on top.
    type Parts<Rest>;

    fn measure(&self, sizer: &mut Sizer, parts: &Measures);
}

macro_rules! stack {
    () => { Rest };
    ($top:ident $($rest:ident)*) => { ($top, stack!($($rest)*)) };
}

macro_rules! containers {
    (|$it:ident, $sizer:ident, $parts:ident| $(
        [$($part:ident)* $(; $($more:tt)*)?] $ty:ty => $buffer:expr $(, $inside:expr)?;
    )*) => {$(
        impl<$($part: 'static,)* $($($more)*)?> Container for $ty {
            type Parts<Rest> = stack!($($part)*);

            #[allow(unused_variables)]
            fn measure(&self, $sizer: &mut Sizer, $parts: &Measures) {
                let $it = self;
                $sizer.add_bytes($buffer);
                $($inside;)?
            }
        }
    )*};
}

containers! { |it, sizer, parts|
    [T] Vec<T> => it.capacity() * size_of::<T>(), parts.add_slice(it, sizer);
    [T] VecDeque<T> => it.capacity() * size_of::<T>(), parts.add_each(it.iter(), sizer);
    [T] BinaryHeap<T> => it.capacity() * size_of::<T>(), parts.add_slice(it.as_slice(), sizer);
    [T] LinkedList<T> => it.len() * size_of::<(T, usize, usize)>(), parts.add_each(it.iter(), sizer);
    [T] Box<[T]> => size_of_val::<[T]>(it), parts.add_slice(it, sizer);
    [T] Box<T> => size_of::<T>(), parts.add::<T>(it, sizer);
    [T] Option<T> => 0, it.iter().for_each(|it| parts.add(it, sizer));
    [T; const N: usize] [T; N] => 0, parts.add_slice(it, sizer);
    [T] std::io::Cursor<T> => 0, parts.add(it.get_ref(), sizer);
    [T] Arc<T> => 0, add_shared(it, sizer, |sizer| parts.add::<T>(it, sizer));
    [T] Arc<[T]> => 0, add_shared(it, sizer, |sizer| parts.add_slice(it, sizer));
    [] Arc<str> => 0, add_shared(it, sizer, |_| {});
    [T] Mutex<T> => 0, if parts.can_own::<T>() { parts.add_locked(it.try_lock(), sizer) };
    [T] RwLock<T> => 0, if parts.can_own::<T>() { parts.add_locked(it.try_read(), sizer) };
    [T] OnceLock<T> => 0, match it.get() {
        Some(it) => parts.add(it, sizer),
        None => sizer.can_change_unseen |= parts.can_own::<T>(),
    };
    [T; S: 'static] HashSet<T, S> => table_bytes(Order::Hashed, it.capacity(), size_of::<T>()),
        parts.add_each(it.iter(), sizer);
    [T] BTreeSet<T> => table_bytes(Order::Sorted, it.len(), size_of::<T>()),
        parts.add_each(it.iter(), sizer);
    [K V; S: 'static] HashMap<K, V, S> => table_bytes(Order::Hashed, it.capacity(), size_of::<(K, V)>()),
        (parts.add_each(it.keys(), sizer), parts.add_each(it.values(), sizer));
    [K V] BTreeMap<K, V> => table_bytes(Order::Sorted, it.len(), size_of::<(K, V)>()),
        (parts.add_each(it.keys(), sizer), parts.add_each(it.values(), sizer));
    [] Box<str> => it.len();
    [] std::path::PathBuf => it.capacity();
    [] std::ffi::OsString => it.capacity();
    [] Cow<'static, str> => if let Cow::Owned(it) = it { it.capacity() } else { 0 };
    [; T: Clone + 'static] Cow<'static, [T]> =>
        if let Cow::Owned(it) = it { it.capacity() * size_of::<T>() } else { 0 };
    [] Value => Value::boxed_bytes(it.ty()), sizer.add(it.as_ref());
}

macro_rules! tuples {
    ($(($($part:ident $at:tt)*))*) => {
        containers! { |it, sizer, parts|
            $([$($part)*] ($($part,)*) => 0, { $(parts.add(&it.$at, sizer);)* };)*
        }
    };
}

tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
