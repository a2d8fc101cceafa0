//! Checked handles to objects.

use std::fmt;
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

    /// The whole handle as one number, for a key or an interpreter's register. Null is zero.
    #[must_use]
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The handle with these [`bits`](Self::bits). Any number is safe, since each use is checked.
    #[must_use]
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Whether this points at nothing. A handle to a dead object is not null.
    #[must_use]
    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }
}

impl From<&Self> for ObjectId {
    #[inline]
    fn from(id: &Self) -> Self {
        *id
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

/// Declares a typed wrapper of an [`ObjectId`]. A wrong `T` is harmless: each access checks the class.
macro_rules! handle {
    ($(#[$doc:meta])* pub struct $name:ident $(: ?$sized:ident)?; $strength:ty) => {
        $(#[$doc])*
        #[repr(transparent)]
        // Any `T` is taken here, so that the macros alone report an `ObjectPtr<dyn Trait>`.
        pub struct $name<T: ?Sized> {
            id: ObjectId,
            target: std::marker::PhantomData<(fn() -> *const T, $strength)>,
        }

        $crate::reflect::forward!(
            [T $(: ?$sized)?] $name<T> { id }: Copy, Default(null), Eq, Ord, Hash, Debug($name)
        );

        impl<T $(: ?$sized)?> $name<T> {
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

            #[inline]
            pub(crate) const fn from_id(id: ObjectId) -> Self {
                Self { id, target: std::marker::PhantomData }
            }
        }

        impl<T $(: ?$sized)?> From<$name<T>> for ObjectId {
            #[inline]
            fn from(handle: $name<T>) -> Self {
                handle.id
            }
        }

        impl<T $(: ?$sized)?> From<&$name<T>> for ObjectId {
            #[inline]
            fn from(handle: &$name<T>) -> Self {
                handle.id
            }
        }
    };
}
pub(super) use handle;

handle! {
    /// A strong reference to an object of class `T` or of a subclass.
    ///
    /// It is 8 bytes, `Copy`, and null by default. It keeps its target alive while it is stored in a
    /// property of a reachable object; in a local variable it keeps nothing alive. Every access goes
    /// through a heap and is checked, so a stale handle is never unsafe.
    ///
    /// The `#[ufunction]` methods of `T` and its ancestors can be called on the handle.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Crate {
    ///     #[uproperty]
    ///     pub weight: u32,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let cargo = heap.add(Crate { weight: 3 });
    /// heap[cargo].weight += 1;
    ///
    /// let any: ObjectPtr<Object> = cargo.upcast();
    /// assert_eq!(heap.cast::<Crate>(any), Some(cargo));
    ///
    /// heap.collect();
    /// assert!(heap.get(cargo).is_none() && !cargo.is_null());
    /// ```
    pub struct ObjectPtr; super::rules::Strong
}

impl<T> ObjectPtr<T> {
    /// The same handle, typed as an ancestor of `T`.
    #[must_use]
    #[inline]
    pub const fn upcast<Base>(self) -> ObjectPtr<Base>
    where
        T: IsA<Base>,
    {
        ObjectPtr::from_id(self.id)
    }

    // Not public, because every method here is a name that no `#[ufunction]` can have.
    #[inline]
    pub(crate) const fn id(self) -> ObjectId {
        self.id
    }
}

impl<T: UClass> ObjectPtr<T> {
    /// The handle that derefs to `methods`. With it, a plain `impl SwordMethods` gives handles methods
    /// that no `#[ufunction]` could be, such as generic ones.
    #[must_use]
    #[inline]
    pub fn from_methods(methods: &T::Methods) -> Self {
        // SAFETY: `UClass` promises that `Methods` is a transparent wrapper of `ObjectId`.
        Self::from_id(unsafe { *std::ptr::from_ref(methods).cast::<ObjectId>() })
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

handle! {
    /// A reference that does not keep its target alive.
    ///
    /// It reads as `None` once the target is garbage or collected, and never points at another object.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// let mut heap = Heap::new();
    /// let asset = heap.add(DataAsset::default());
    /// let weak = WeakObjectPtr::from(asset);
    /// assert_eq!(weak.get(&heap), Some(asset));
    /// heap.collect();
    /// assert_eq!(weak.get(&heap), None);
    /// ```
    pub struct WeakObjectPtr; ()
}

impl<T> WeakObjectPtr<T> {
    /// The same reference, typed as an ancestor of `T`.
    #[must_use]
    pub const fn upcast<Base>(self) -> WeakObjectPtr<Base>
    where
        T: IsA<Base>,
    {
        WeakObjectPtr::from_id(self.id)
    }
}

impl<T> From<ObjectPtr<T>> for WeakObjectPtr<T> {
    #[inline]
    fn from(object: ObjectPtr<T>) -> Self {
        Self::from_id(object.id)
    }
}

// SAFETY: both are transparent wrappers of `ObjectId`, which is what these kinds hold.
reflect_as!(unsafe [T: UClass] ObjectPtr<T> => Kind::Object(T::CLASS));
reflect_as!(unsafe [T: UClass] WeakObjectPtr<T> => Kind::Weak(T::CLASS));
