//! Checked handles to objects.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use super::ty::reflect_as;
use super::{IsA, Kind, UClass};

/// A handle to an object of any class: a slot index and a serial number.
///
/// This is what reflection sees in an [`ObjectPtr`]. Methods of the heap that need no type take
/// `impl Into<ObjectId>`, so they accept both.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ObjectId(u64);

impl ObjectId {
    /// The handle that points at nothing.
    pub const NULL: Self = Self(0);

    /// No object has the serial 0.
    #[inline]
    pub(crate) const fn from_parts(index: u32, serial: u32) -> Self {
        Self((serial as u64) << 32 | index as u64)
    }

    #[inline]
    pub(crate) const fn index(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub(crate) const fn serial(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The whole handle as one number, for a key.
    pub(crate) const fn bits(self) -> u64 {
        self.0
    }

    /// Whether this points at nothing. A handle to a dead object is not null.
    #[must_use]
    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() {
            f.write_str("null")
        } else {
            write!(f, "#{}.{}", self.index(), self.serial())
        }
    }
}

/// The traits of a typed wrapper around one `Copy` field, which must not depend on `T`.
macro_rules! wrapper_traits {
    ($name:ident . $field:ident) => {
        impl<T> Clone for $name<T> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> Default for $name<T> {
            #[inline]
            fn default() -> Self {
                Self::null()
            }
        }

        impl<T> PartialEq for $name<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.$field == other.$field
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> Ord for $name<T> {
            #[inline]
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.$field.cmp(&other.$field)
            }
        }

        impl<T> PartialOrd for $name<T> {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T> std::hash::Hash for $name<T> {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.$field.hash(state);
            }
        }

        impl<T> std::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!(stringify!($name), "({:?})"), self.$field)
            }
        }
    };
}
pub(super) use wrapper_traits;

/// A strong reference to an object of class `T` or of a subclass.
///
/// It is 8 bytes, `Copy`, and null by default. It keeps its target alive while it is stored in a
/// property of a reachable object; in a local variable it keeps nothing alive. Every access goes
/// through a heap and is checked, so a stale handle is never unsafe.
///
/// The `#[ufunction]` methods of `T` and its ancestors can be called on the handle.
#[repr(transparent)]
pub struct ObjectPtr<T> {
    id: ObjectId,
    class: PhantomData<fn() -> T>,
}

wrapper_traits!(ObjectPtr.id);

impl<T> ObjectPtr<T> {
    /// The handle that points at nothing.
    #[must_use]
    #[inline]
    pub const fn null() -> Self {
        Self::from_id(ObjectId::NULL)
    }

    /// Whether this points at nothing. To learn whether the target is alive, ask the heap.
    #[must_use]
    #[inline]
    pub const fn is_null(self) -> bool {
        self.id.is_null()
    }

    /// The same handle, typed as an ancestor of `T`.
    #[must_use]
    #[inline]
    pub const fn upcast<Base>(self) -> ObjectPtr<Base>
    where
        T: IsA<Base>,
    {
        ObjectPtr::from_id(self.id)
    }

    /// A wrong `T` is harmless, since typed access checks the class.
    #[inline]
    pub(crate) const fn from_id(id: ObjectId) -> Self {
        Self { id, class: PhantomData }
    }

    // Not public, because every method here is a name that no `#[ufunction]` can have.
    #[inline]
    pub(crate) const fn id(self) -> ObjectId {
        self.id
    }
}

impl<T> From<ObjectPtr<T>> for ObjectId {
    #[inline]
    fn from(object: ObjectPtr<T>) -> Self {
        object.id
    }
}

impl From<ObjectId> for ObjectPtr<super::Object> {
    #[inline]
    fn from(id: ObjectId) -> Self {
        Self::from_id(id)
    }
}

impl<T: UClass> Deref for ObjectPtr<T> {
    type Target = T::Methods;

    #[inline]
    fn deref(&self) -> &T::Methods {
        // SAFETY: `UClass` promises that `Methods` is a transparent wrapper of `ObjectId`.
        unsafe { &*std::ptr::from_ref(&self.id).cast::<T::Methods>() }
    }
}

/// A reference that does not keep its target alive.
///
/// It reads as `None` once the target is garbage or collected, and never points at another object.
#[repr(transparent)]
pub struct WeakObjectPtr<T> {
    id: ObjectId,
    class: PhantomData<fn() -> T>,
}

wrapper_traits!(WeakObjectPtr.id);

impl<T> WeakObjectPtr<T> {
    /// The reference that points at nothing.
    #[must_use]
    #[inline]
    pub const fn null() -> Self {
        Self::from_id(ObjectId::NULL)
    }

    /// Whether this never had a target.
    #[must_use]
    #[inline]
    pub const fn is_null(self) -> bool {
        self.id.is_null()
    }

    /// The same reference, typed as an ancestor of `T`.
    #[must_use]
    pub const fn upcast<Base>(self) -> WeakObjectPtr<Base>
    where
        T: IsA<Base>,
    {
        WeakObjectPtr::from_id(self.id)
    }

    #[inline]
    pub(crate) const fn from_id(id: ObjectId) -> Self {
        Self { id, class: PhantomData }
    }

    #[inline]
    pub(crate) const fn id(self) -> ObjectId {
        self.id
    }
}

impl<T> From<ObjectPtr<T>> for WeakObjectPtr<T> {
    #[inline]
    fn from(object: ObjectPtr<T>) -> Self {
        Self::from_id(object.id)
    }
}

impl<T> From<WeakObjectPtr<T>> for ObjectId {
    #[inline]
    fn from(object: WeakObjectPtr<T>) -> Self {
        object.id()
    }
}

// SAFETY: both are transparent wrappers of `ObjectId`, which is what these kinds hold.
reflect_as!(unsafe [T: UClass] ObjectPtr<T> => Kind::Object(T::CLASS));
reflect_as!(unsafe [T: UClass] WeakObjectPtr<T> => Kind::Weak(T::CLASS));
