//! Asks for the description of a type that may have none.
//!
//! An inherent constant whose bounds hold is preferred to a trait's, so `<Probe<T>>::CONTENTS` is
//! `Some` for the types that reflection knows and [`Opaque`]'s `None` for all others.

use std::collections::{BTreeMap, BinaryHeap, HashMap, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use crate::reflect::declare::class_type;
use crate::reflect::{Reflect, Type, UClass, type_of};

/// Stands for the type of a field that is not a property.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: Contents + ?Sized> Probe<T> {
    /// The reflected type that `T` is or wraps.
    pub const CONTENTS: Option<&'static Type> = Some(type_of::<T::Bare>());
}

impl<T: UClass> Probe<T> {
    /// The class that `T` is.
    pub const CLASS: Option<&'static Type> = Some(class_type(T::CLASS));
}

/// The answers for a type that reflection knows nothing about.
pub trait Opaque {
    /// Nothing.
    const CONTENTS: Option<&'static Type> = None;
    /// Nothing.
    const CLASS: Option<&'static Type> = None;
}

impl<T: ?Sized> Opaque for Probe<T> {}

/// A reflected type, or a standard wrapper around one. It sees what an alias hides from a macro.
pub trait Contents {
    /// A reflected type that can hold the same references.
    type Bare: Reflect;
}

impl<T: Reflect> Contents for T {
    type Bare = T;
}

macro_rules! wrappers {
    ($($wrapper:ty),*) => {
        $(impl<T: Contents> Contents for $wrapper {
            type Bare = T::Bare;
        })*
    };
}

wrappers!(
    [T],
    Arc<T>,
    Arc<[T]>,
    Box<[T]>,
    BinaryHeap<T>,
    LinkedList<T>,
    Mutex<T>,
    OnceLock<T>,
    RwLock<T>
);

/// A container of anything would overlap with the impl for reflected types, so each is listed with
/// each wrapper that keeps it from being reflected.
macro_rules! in_containers {
    ($($element:ty),*) => {$(
        wrappers!(Box<$element>, Option<$element>, Vec<$element>, VecDeque<$element>);

        impl<T: Contents, const N: usize> Contents for [$element; N] {
            type Bare = T::Bare;
        }

        impl<K: Contents, T: Contents, S> Contents for HashMap<K, $element, S> {
            type Bare = (K::Bare, T::Bare);
        }

        impl<K: Contents, T: Contents> Contents for BTreeMap<K, $element> {
            type Bare = (K::Bare, T::Bare);
        }
    )*};
}

in_containers!(Arc<T>, Mutex<T>, OnceLock<T>, RwLock<T>);
