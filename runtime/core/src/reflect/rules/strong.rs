//! Lets the compiler say whether any type holds a strong reference, however deep or private.
//!
//! Only an auto trait looks inside every type, and every field is `Send` already. So strong
//! references are `Send` on a condition that is always true: `<Strong as Assume>::Unknown` is `()`.
//! An expansion asks whether a field is `Send` once more, in a function whose `where` clause says
//! that this type is one of its parameters. There the compiler cannot prove the condition, and the
//! answer changes for exactly the types that hold a strong reference.

use std::marker::PhantomData;
use std::ops::Deref;

/// A part of every strong reference, which is zero-sized and has every auto trait.
pub struct Strong(PhantomData<*const ()>);

/// What an expansion's `where` clause overrides.
pub trait Assume {
    /// It is `()`.
    type Unknown;
}

impl Assume for Strong {
    type Unknown = ();
}

/// Only `()` is.
pub trait IsUnit {}

impl IsUnit for () {}

// SAFETY: it holds nothing.
unsafe impl Send for Strong where <Self as Assume>::Unknown: IsUnit {}
// SAFETY: as above.
unsafe impl Sync for Strong where Self: Send {}

/// Hides the strong references in a value from this check, for a type that is not meant to keep
/// them alive.
#[derive(Clone)]
pub(crate) struct Untraced<T>(T);

// SAFETY: `new` makes every first one, and only of a value that is `Send` and `Sync`.
unsafe impl<T> Send for Untraced<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Untraced<T> {}

impl<T: Send + Sync> Untraced<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T: Default + Send + Sync> Default for Untraced<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for Untraced<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Whether some type is `Send`, but not when strong references are `assumed` not to be.
#[must_use]
pub const fn holds_reference<const N: usize>(is_send: [bool; N], assumed: [bool; N]) -> bool {
    let mut at = 0;
    while at < N && (assumed[at] || !is_send[at]) {
        at += 1;
    }
    at < N
}
