//! References to classes.

use std::marker::PhantomData;

use super::ty::reflect_as;
use super::{Class, IsA, Kind, UClass, forward};
use crate::Result;

/// A class that is `T` or derives from it, or no class.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass(abstract)]
/// pub struct Weapon;
///
/// #[uclass(extends = Weapon)]
/// pub struct Bow;
///
/// let class = SubclassOf::<Weapon>::of::<Bow>();
/// assert_eq!(class.get(), Some(Bow::class()));
///
/// let mut heap = Heap::new();
/// let weapon: ObjectPtr<Weapon> = heap.create(NewObject::of(class))?;
/// assert!(heap.cast::<Bow>(weapon).is_some());
/// # uobject::Result::<()>::Ok(())
/// ```
#[repr(transparent)]
pub struct SubclassOf<T> {
    class: Option<&'static Class>,
    base: PhantomData<fn() -> T>,
}

forward!([T] SubclassOf<T> { class }: Copy, Default(null), Eq, Ord, Hash, Debug(SubclassOf));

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
    pub fn new(class: &Class) -> Result<Self> {
        let class = class.forever();
        class.expect_a(T::CLASS).map(|()| Self::unchecked(Some(class)))
    }
}

impl From<&Class> for SubclassOf<super::Object> {
    fn from(class: &Class) -> Self {
        Self::unchecked(Some(class.forever()))
    }
}

/// Prints the name of the class, or `None`.
impl<T> std::fmt::Display for SubclassOf<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.class.map_or("None", |class| class.name()))
    }
}

// SAFETY: it is a transparent wrapper of `Option<&'static Class>`, which is what this kind holds.
reflect_as!(unsafe [T: UClass] SubclassOf<T> => Kind::Class(T::CLASS));
