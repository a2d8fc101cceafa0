//! References by path, to objects and classes that may not be loaded.

use std::marker::PhantomData;

use super::handle::wrapper_traits;
use super::ty::reflect_as;
use super::{Kind, UClass};
use crate::Name;

macro_rules! soft_pointer {
    ($(#[$doc:meta])* $name:ident => $kind:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<T> {
            path: Name,
            class: PhantomData<fn() -> T>,
        }

        wrapper_traits!($name.path);

        impl<T> $name<T> {
            /// A reference to whatever has, or will have, this path.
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
    SoftObjectPtr => Soft
}

soft_pointer! {
    /// A reference to `T` or a subclass by its path, such as `/Script/game.Sword`.
    SoftClassPtr => SoftClass
}
