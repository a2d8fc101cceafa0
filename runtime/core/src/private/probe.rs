//! Asks about a type that may have any traits or none.
//!
//! An inherent constant whose bounds hold is preferred to a trait's, so each constant of
//! `<Probe<T>>` has its own value if `T` meets the bound, and that of [`Opaque`] if not.

use std::collections::{BTreeMap, HashMap, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, RwLock, Weak, atomic};

use super::FieldDefault;
use crate::gc::{Rooted, StrongObjectPtr};
use crate::reflect::fields::{Erased, UNREFLECTED};
use crate::reflect::{Reflect, UClass};

/// Stands for the type of a field, or for its owner.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: Send + ?Sized> Probe<T> {
    /// Whether `T` is `Send`, by which [`holds_reference`](super::rules::holds_reference) judges.
    pub const IS_SEND: bool = true;
}

impl<T: Known> Probe<T> {
    /// Whether `T` may own values of its parameters although its `Send` impl ignores them.
    pub const MAY_HIDE: bool = false;
}

impl<T: UClass> Probe<T> {
    /// Whether `T` is a class.
    pub const IS_CLASS: bool = true;
}

impl<T: ReportsReferences> Probe<T> {
    /// Whether `T` has `add_referenced_objects`.
    pub const REPORTS: bool = true;
}

impl<T: Interior + ?Sized> Probe<T> {
    /// Whether `T` is known to change behind a shared reference.
    pub const IS_MUTABLE: bool = T::IS_MUTABLE;
}

impl<T: Reflect> Probe<T> {
    /// Whether `T` is reflected.
    pub const IS_REFLECTED: bool = true;
    /// Its type for a table of fields, or else one that the table leaves out.
    pub const ERASED: Erased = T::__ERASED;

    /// Its default value, also if it has no `Default`.
    #[inline]
    #[must_use]
    pub fn initial() -> T {
        T::__initial()
    }
}

/// What `Probe::initial` is for a type that is not reflected.
pub trait OpaqueDefault<T> {
    /// Its `Default`.
    #[inline]
    #[must_use]
    fn initial() -> T
    where
        T: FieldDefault,
    {
        T::field_default()
    }
}

impl<T> OpaqueDefault<T> for Probe<T> {}

/// The answers for a type that meets no bound.
#[allow(missing_docs, reason = "`Probe` describes each")]
pub trait Opaque {
    const IS_SEND: bool = false;
    const MAY_HIDE: bool;
    const IS_CLASS: bool = false;
    const IS_REFLECTED: bool = false;
    const ERASED: Erased = UNREFLECTED;
    const REPORTS: bool = false;
    const IS_MUTABLE: bool = false;
}

impl<T: ?Sized> Opaque for Probe<T> {
    /// Such an owner needs a destructor. A typed id or a marker has none.
    const MAY_HIDE: bool = std::mem::needs_drop::<T>();
}

/// A type whose `Send` impl is known to show each reference that needs tracing.
pub trait Known {}

impl<T: Reflect> Known for T {}
impl<T> Known for Rooted<T> {}
impl<T> Known for StrongObjectPtr<T> {}

/// `#[uclass] impl ObjectHooks` gives this to a class that has `add_referenced_objects`.
pub trait ReportsReferences {}

/// A type whose parts are all known. It sees what an alias hides from a macro.
pub trait Interior {
    /// Whether a part has interior mutability.
    const IS_MUTABLE: bool;
}

macro_rules! interior {
    ($is_mutable:expr; $([$($generics:tt)*] $ty:ty),*) => {
        $(impl<$($generics)*> Interior for $ty {
            const IS_MUTABLE: bool = $is_mutable;
        })*
    };
    ($is_mutable:expr; $($ty:ty),*) => { interior!($is_mutable; $([] $ty),*); };
}

interior!(true; [T: ?Sized] Mutex<T>, [T: ?Sized] RwLock<T>, [T] OnceLock<T>, [T] atomic::AtomicPtr<T>);
interior!(true; atomic::AtomicBool, atomic::AtomicUsize, atomic::AtomicIsize);
interior!(true; atomic::AtomicU8, atomic::AtomicU16, atomic::AtomicU32);
interior!(true; atomic::AtomicI8, atomic::AtomicI16, atomic::AtomicI32);
#[cfg(target_has_atomic = "64")]
interior!(true; atomic::AtomicU64, atomic::AtomicI64);

interior!(false; bool, char, f32, f64, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
interior!(false; str, String, crate::Name, crate::Text, std::time::Duration, std::time::Instant);

interior!(
    T::IS_MUTABLE;
    [T: Interior + ?Sized] &T, [T: Interior + ?Sized] Box<T>, [T: Interior + ?Sized] Arc<T>,
    [T: Interior + ?Sized] Weak<T>, [T: Interior] Option<T>, [T: Interior] [T],
    [T: Interior, const N: usize] [T; N], [T: Interior] Vec<T>, [T: Interior] VecDeque<T>,
    [T: Interior] LinkedList<T>, [K, T: Interior, S] HashMap<K, T, S>, [K, T: Interior] BTreeMap<K, T>
);

macro_rules! tuples {
    ($($($part:ident)*;)*) => {
        $(interior!($($part::IS_MUTABLE)||*; [$($part: Interior),*] ($($part,)*));)*
    };
}

tuples!(A; A B; A B C; A B C D; A B C D E; A B C D E F;);
