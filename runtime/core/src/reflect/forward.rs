//! The standard traits of a typed wrapper, which `derive` would demand of its type parameters too.

/// Implements the listed traits by one field: `forward!([T] Wrapper<T> { field }: Copy, Eq)`.
///
/// `Copy`, `Eq` and `Ord` bring their supertraits. `Default` names the constructor to call, and
/// `Debug` the name to print.
macro_rules! forward {
    ($generics:tt $ty:ty { $field:tt }: $($name:ident $(($argument:ident))?),*) => {
        $($crate::reflect::forward!(@$name $generics $ty, $field $(, $argument)?);)*
    };
    (@Copy [$($generics:tt)*] $ty:ty, $field:tt) => {
        impl<$($generics)*> Clone for $ty {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> Copy for $ty {}
    };
    (@Default [$($generics:tt)*] $ty:ty, $field:tt, $new:ident) => {
        impl<$($generics)*> Default for $ty {
            #[inline]
            fn default() -> Self {
                Self::$new()
            }
        }
    };
    (@Eq [$($generics:tt)*] $ty:ty, $field:tt) => {
        impl<$($generics)*> PartialEq for $ty {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.$field == other.$field
            }
        }

        impl<$($generics)*> Eq for $ty {}
    };
    (@Ord [$($generics:tt)*] $ty:ty, $field:tt) => {
        impl<$($generics)*> Ord for $ty {
            #[inline]
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.$field.cmp(&other.$field)
            }
        }

        impl<$($generics)*> PartialOrd for $ty {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }
    };
    (@Hash [$($generics:tt)*] $ty:ty, $field:tt) => {
        impl<$($generics)*> std::hash::Hash for $ty {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.$field.hash(state);
            }
        }
    };
    (@Debug [$($generics:tt)*] $ty:ty, $field:tt, $name:ident) => {
        impl<$($generics)*> std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!(stringify!($name), "({:?})"), self.$field)
            }
        }
    };
}
pub(crate) use forward;
