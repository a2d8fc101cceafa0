//! References to classes.

use std::marker::PhantomData;

use super::handle::wrapper_traits;
use super::ty::reflect_as;
use super::{Class, IsA, Kind, UClass};
use crate::Result;

/// A class that is `T` or derives from it, or no class.
///
/// ```
/// use uobject::prelude::*;
///
/// let class = SubclassOf::<Object>::of::<Object>();
/// assert_eq!(class.get(), Some(Object::class()));
/// assert!(SubclassOf::<Object>::default().is_null());
/// ```
#[repr(transparent)]
pub struct SubclassOf<T> {
    class: Option<&'static Class>,
    base: PhantomData<fn() -> T>,
}

wrapper_traits!(SubclassOf.class);

impl<T> SubclassOf<T> {
    /// No class.
    #[must_use]
    pub const fn null() -> Self {
        Self::unchecked(None)
    }

    /// The class `U`, which is checked at compile time.
    #[must_use]
    pub const fn of<U: UClass + IsA<T>>() -> Self {
        Self::unchecked(Some(U::CLASS))
    }

    pub(crate) const fn unchecked(class: Option<&'static Class>) -> Self {
        Self { class, base: PhantomData }
    }

    /// The class, unless this is null.
    #[must_use]
    pub const fn get(self) -> Option<&'static Class> {
        self.class
    }

    /// Whether there is no class.
    #[must_use]
    pub const fn is_null(self) -> bool {
        self.class.is_none()
    }

    /// The same class, typed by an ancestor of `T`.
    #[must_use]
    pub const fn upcast<Base>(self) -> SubclassOf<Base>
    where
        T: IsA<Base>,
    {
        SubclassOf::unchecked(self.class)
    }
}

impl<T: UClass> SubclassOf<T> {
    /// A class that is chosen at run time.
    ///
    /// # Errors
    ///
    /// If `class` does not derive from `T`.
    pub fn new(class: &'static Class) -> Result<Self> {
        class.expect_a(T::CLASS).map(|()| Self::unchecked(Some(class)))
    }
}

impl From<&'static Class> for SubclassOf<super::Object> {
    fn from(class: &'static Class) -> Self {
        Self::unchecked(Some(class))
    }
}

// SAFETY: it is a transparent wrapper of `Option<&'static Class>`, which is what this kind holds.
reflect_as!(unsafe [T: UClass] SubclassOf<T> => Kind::Class(T::CLASS));
