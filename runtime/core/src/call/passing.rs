//! One argument of a call by name: which Rust values can be one, and how each reaches the body.

#![allow(missing_docs, reason = "but for `Argument` and `Out`, only the macros name these")]

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;

use super::thunk::Parameter;
use crate::reflect::{Class, InstancedStruct, InterfacePtr, ObjectId, ObjectPtr, Reflect};
use crate::reflect::{SoftClassPtr, SoftObjectPtr, SubclassOf, Text, Value, WeakObjectPtr};
use crate::{Collector, Heap, Name};

/// One argument of a call by name.
///
/// An input is any reflected value, a [`Value`], a `&str`, a slice, or a reference to a number, a
/// text type, a collection or a handle. An output is a `&mut` to one of those last, or to a
/// `#[ustruct]` or a `#[uenum]`. [`Out`] lends any other type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a call by name",
    note = "pass a reflected type by value; if `&mut value` is refused for an output, write `Out(&mut value)`"
)]
pub trait Argument: Pass {}

#[diagnostic::do_not_recommend]
impl<T: Pass> Argument for T {}

/// Lends a value of any reflected type to a `&mut` parameter of a call by name.
///
/// A plain `&mut` does the same for the types that [`Argument`] lists. This is for the rest, such
/// as a tuple or a `glam` vector, and for generic code.
#[derive(Debug)]
pub struct Out<'a, T>(pub &'a mut T);

/// Coherence forbids one impl for every `&mut T` beside that for every `T`. So each declared type
/// gets its own, which is why this has nothing in it to compile.
pub trait Pass: Sized {
    type Held: Held + From<Self>;
}

/// An argument while a call runs. Only one of `lend` and `value` is called, and only once.
pub trait Held {
    const IS_OUTPUT: bool = false;
    type Form: Form;

    /// The argument for a Rust parameter that takes it as it is.
    fn lend(&mut self) -> <Self::Form as Form>::Parameter<'_>;

    /// The argument for a frame.
    fn value(&mut self) -> Value;

    /// Whether it holds a handle of another heap.
    fn is_foreign(&self, heap: &Heap) -> bool;

    /// Takes an output from the frame.
    #[inline]
    fn give_back(&mut self, _slot: &mut Value) {}

    fn add_roots(&self, _collector: &mut Collector) {}
}

/// What an argument may hold. A type that no Rust parameter has goes by a frame, which is checked.
pub trait Content {
    #[inline]
    fn is_foreign(&self, _heap: &Heap) -> bool {
        false
    }
}

impl<T: Reflect> Content for T {
    #[inline]
    fn is_foreign(&self, heap: &Heap) -> bool {
        heap.foreign_handle(self.into()).is_some()
    }
}

impl<T: Reflect> Content for [T] {
    #[inline]
    fn is_foreign(&self, heap: &Heap) -> bool {
        self.iter().any(|element| element.is_foreign(heap))
    }
}

impl Content for str {}
impl Content for Value {}
impl Content for ObjectId {}
impl Content for &'static Class {}

/// Names a parameter's type without its lifetime, since only a `'static` type can be compared.
pub trait Form: 'static {
    type Parameter<'a>;
}

pub struct Owned<T>(Option<T>);
pub struct Borrowed<'a, T: ?Sized>(&'a T);
pub struct Shared<T: ?Sized>(PhantomData<T>);
pub struct Unique<T>(PhantomData<T>);

impl<T: 'static> Form for Owned<T> {
    type Parameter<'a> = T;
}

impl<T: ?Sized + 'static> Form for Shared<T> {
    type Parameter<'a> = &'a T;
}

impl<T: 'static> Form for Unique<T> {
    type Parameter<'a> = &'a mut T;
}

impl<T> From<T> for Owned<T> {
    #[inline]
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<'a, T: ?Sized, U: Borrow<T> + ?Sized> From<&'a U> for Borrowed<'a, T> {
    #[inline]
    fn from(value: &'a U) -> Self {
        Self(value.borrow())
    }
}

impl<'a, T> From<&'a mut T> for Out<'a, T> {
    #[inline]
    fn from(value: &'a mut T) -> Self {
        Self(value)
    }
}

impl<T: Into<Value> + Content + 'static> Held for Owned<T> {
    type Form = Self;

    #[inline]
    fn is_foreign(&self, heap: &Heap) -> bool {
        self.0.as_ref().is_some_and(|value| value.is_foreign(heap))
    }

    #[inline]
    fn lend(&mut self) -> T {
        self.0.take().expect("an argument is given once")
    }

    #[inline]
    fn value(&mut self) -> Value {
        self.lend().into()
    }
}

impl<T: ToOwned<Owned: Reflect> + Content + ?Sized + 'static> Held for Borrowed<'_, T> {
    type Form = Shared<T>;

    #[inline]
    fn is_foreign(&self, heap: &Heap) -> bool {
        self.0.is_foreign(heap)
    }

    #[inline]
    fn lend(&mut self) -> &T {
        self.0
    }

    #[inline]
    fn value(&mut self) -> Value {
        Value::new(self.0.to_owned())
    }
}

impl<T: Reflect> Held for Out<'_, T> {
    const IS_OUTPUT: bool = true;
    type Form = Unique<T>;

    #[inline]
    fn is_foreign(&self, heap: &Heap) -> bool {
        T::is_foreign(self.0, heap)
    }

    #[inline]
    fn lend(&mut self) -> &mut T {
        self.0
    }

    /// A copy, so that the caller still has its value if the body panics.
    #[inline]
    fn value(&mut self) -> Value {
        Value::new(self.0.clone())
    }

    #[inline]
    fn give_back(&mut self, slot: &mut Value) {
        std::mem::swap(self.0, <T as Parameter>::borrow(slot));
    }

    fn add_roots(&self, collector: &mut Collector) {
        collector.add_value(&*self.0);
    }
}

macro_rules! passes {
    ($([$($generics:tt)*] $ty:ty => $held:ty;)*) => {$(
        impl<$($generics)*> Pass for $ty {
            type Held = $held;
        }
    )*};
}

passes! {
    [T: Reflect] T => Owned<T>;
    [] Value => Owned<Self>;
    [] ObjectId => Owned<Self>;
    [] &'static Class => Owned<Self>;
    [T: Reflect] Out<'_, T> => Self;
    ['a] &'a str => Borrowed<'a, str>;
    ['a] &'a String => Borrowed<'a, str>;
    ['a] &'a mut String => Out<'a, String>;
    ['a, T: Reflect] &'a [T] => Borrowed<'a, [T]>;
    ['a, T: Reflect] &'a Vec<T> => Borrowed<'a, [T]>;
    ['a, T: Reflect] &'a mut Vec<T> => Out<'a, Vec<T>>;
    ['a, T: Reflect, const N: usize] &'a [T; N] => Borrowed<'a, [T]>;
    ['a, T: Reflect, const N: usize] &'a mut [T; N] => Out<'a, [T; N]>;
}

macro_rules! references {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<'a, $($generics)*> Pass for &'a $ty where $ty: Reflect {
            type Held = Borrowed<'a, $ty>;
        }

        impl<'a, $($generics)*> Pass for &'a mut $ty where $ty: Reflect {
            type Held = Out<'a, $ty>;
        }
    )*};
}

references! {
    [] i8; [] i16; [] i32; [] i64; [] i128; [] isize; [] f32; [] f64;
    [] u8; [] u16; [] u32; [] u64; [] u128; [] usize; [] bool; [] char;
    [] Name; [] Text; [T] Option<T>; [T] VecDeque<T>; [T] InstancedStruct<T>;
    [T, S] HashSet<T, S>; [T] BTreeSet<T>; [K, V, S] HashMap<K, V, S>; [K, V] BTreeMap<K, V>;
    [T] ObjectPtr<T>; [T] WeakObjectPtr<T>; [T] SoftObjectPtr<T>; [T: ?Sized] InterfacePtr<T>;
    [T] SubclassOf<T>; [T] SoftClassPtr<T>;
}
