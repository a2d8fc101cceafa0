//! References by path, to objects and classes that may not be loaded.

use std::marker::PhantomData;

use super::ty::reflect_as;
use super::{IsA, Kind, UClass, forward};
use crate::Name;

macro_rules! soft_pointer {
    ($(#[$doc:meta])* $name:ident => $kind:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<T> {
            path: Name,
            class: PhantomData<fn() -> T>,
        }

        forward!([T] $name<T> { path }: Copy, Default(null), Eq, Ord, Hash, Debug($name));

        impl<T> $name<T> {
            /// A reference to whatever has, or will have, this path.
            #[must_use]
            pub fn new(path: impl Into<Name>) -> Self {
                Self { path: path.into(), class: PhantomData }
            }

            /// The reference with no path.
            #[must_use]
            pub const fn null() -> Self {
                Self { path: Name::NONE, class: PhantomData }
            }

            /// Whether there is no path.
            #[must_use]
            pub fn is_null(self) -> bool {
                self.path.is_none()
            }

            /// The path of the target, or [`Name::NONE`].
            #[must_use]
            pub const fn path(self) -> Name {
                self.path
            }

            /// The same reference, typed as an ancestor of `T`.
            #[must_use]
            pub const fn upcast<Base>(self) -> $name<Base>
            where
                T: IsA<Base>,
            {
                $name { path: self.path, class: PhantomData }
            }
        }

        impl<T> From<Name> for $name<T> {
            fn from(path: Name) -> Self {
                Self::new(path)
            }
        }

        impl<T> From<String> for $name<T> {
            fn from(path: String) -> Self {
                Self::new(path)
            }
        }

        impl<T> From<&str> for $name<T> {
            fn from(path: &str) -> Self {
                Self::new(path)
            }
        }

        impl<T> std::fmt::Display for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.path.fmt(f)
            }
        }

        // SAFETY: it is a transparent wrapper of `Name`, which is what this kind holds.
        reflect_as!(unsafe [T: UClass] $name<T> => Kind::$kind(T::CLASS));
    };
}

soft_pointer! {
    /// A reference to an object by its path, such as `/Game/Items.Potion`.
    ///
    /// It neither loads its target nor keeps it alive, and it does not follow a rename.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// let mut heap = Heap::new();
    /// let soft = SoftObjectPtr::<DataAsset>::new("/Game/Items.Potion");
    /// assert!(soft.is_pending(&heap));
    ///
    /// let items = heap.new_package("/Game/Items")?;
    /// let potion = heap.add_asset(items, "Potion", DataAsset::default())?;
    /// assert_eq!(soft.get(&heap), Some(potion));
    /// # uobject::Result::<()>::Ok(())
    /// ```
    SoftObjectPtr => Soft
}

soft_pointer! {
    /// A reference to `T` or a subclass by its path, such as `/Script/game.Sword`.
    SoftClassPtr => SoftClass
}
