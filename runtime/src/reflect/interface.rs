//! Interfaces, and handles to the objects that implement them.

use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;
use std::{cmp, fmt, hash};

use super::identity::{Identity, identity_methods};
use super::ty::reflect_as;
use super::{Class, Kind, Meta, MetaEntry, Object, ObjectId, ObjectPtr};
use crate::compact::SharedSort;

/// The `dyn` type of a trait declared with `#[uinterface]`.
///
/// # Safety
///
/// `Methods` must be a `repr(transparent)` wrapper of [`ObjectId`] with no invariant of its own.
/// Only the macro implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an interface",
    label = "not a `#[uinterface]`",
    note = "put `#[uinterface]` on the trait; a handle to an interface is `InterfacePtr<dyn Trait>`"
)]
pub unsafe trait UInterface: 'static {
    /// The functions that can be called on a handle to this interface.
    type Methods;

    #[doc(hidden)]
    const INTERFACE: &'static Interface;
}

/// The description of a `#[uinterface]` trait.
pub struct Interface {
    identity: Identity,
    parent: Option<&'static Interface>,
}

identity_methods!(Interface);

impl Interface {
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub const fn declare(
        name: &'static str,
        home: &'static str,
        parent: Option<&'static Self>,
        meta: &'static [MetaEntry],
    ) -> Self {
        let location = Some(Location::caller());
        Self { identity: Identity { name, home, meta: Meta(meta), location }, parent }
    }

    /// The description of `I`, as in `Interface::of::<dyn Trait>()`.
    #[must_use]
    pub const fn of<I: UInterface + ?Sized>() -> &'static Self {
        I::INTERFACE
    }

    /// The interface that it extends.
    #[must_use]
    pub const fn parent(&self) -> Option<&'static Self> {
        self.parent
    }

    /// This interface, then each that it extends.
    pub(crate) fn ancestry(&'static self) -> impl Iterator<Item = &'static Self> {
        std::iter::successors(Some(self), |interface| interface.parent)
    }

    /// Whether `class` or one of its ancestors implements it.
    #[must_use]
    pub fn is_implemented_by(&self, class: &'static Class) -> bool {
        class.interfaces().contains(&self)
    }
}

/// What `#[uclass] impl Interface for Class` submits to `inventory`.
#[doc(hidden)]
pub struct Conformance {
    pub class: &'static Class,
    pub interface: &'static Interface,
}

inventory::collect!(Conformance);

struct Interfaces(Vec<&'static Interface>);

impl Class {
    /// The interfaces that it implements or inherits, sorted by name.
    #[must_use]
    pub fn interfaces(&'static self) -> &'static [&'static Interface] {
        self.interfaces_with(&[])
    }

    /// Adds `extra` to the interfaces of a class made at run time, unless they were read already.
    pub(crate) fn interfaces_with(
        &'static self,
        extra: &[&'static Interface],
    ) -> &'static [&'static Interface] {
        let collect = || {
            let declared = inventory::iter::<Conformance>().filter(|it| it.class == self);
            let own = declared.map(|it| it.interface).chain(extra.iter().copied());
            let mut all: Vec<_> = own.flat_map(Interface::ancestry).collect();
            all.extend(self.parent().map_or(&[][..], Self::interfaces));
            all.shared_sort();
            all.dedup();
            Interfaces(all)
        };
        &self.cached(collect).0
    }
}

/// A strong reference to an object of any class that implements the interface `I`.
///
/// It is stored, traced and saved as an [`ObjectPtr`] is, and the interface's methods can be called
/// on it. Make one with `into()` or [`Heap::cast_interface`](crate::Heap::cast_interface).
///
/// ```
/// use uobject::prelude::*;
///
/// #[uinterface]
/// pub trait Named {
///     fn title(&self) -> String;
/// }
///
/// #[uclass]
/// pub struct Inn;
///
/// #[uclass]
/// impl Named for Inn {
///     fn title(&self) -> String { "The Anchor".into() }
/// }
///
/// let mut heap = Heap::new();
/// let place: InterfacePtr<dyn Named> = heap.add(Inn).into();
/// assert_eq!(place.title(&heap), "The Anchor");
/// ```
#[repr(transparent)]
pub struct InterfacePtr<I: ?Sized> {
    id: ObjectId,
    interface: PhantomData<fn() -> *const I>,
}

impl<I: ?Sized> InterfacePtr<I> {
    /// The handle that points at nothing.
    #[must_use]
    pub const fn null() -> Self {
        Self::from_id(ObjectId::NULL)
    }

    /// Whether this points at nothing. To learn whether the target is alive, ask the heap.
    #[must_use]
    pub const fn is_null(self) -> bool {
        self.id.is_null()
    }

    /// A wrong `I` is harmless, since each call checks the class.
    pub(crate) const fn from_id(id: ObjectId) -> Self {
        Self { id, interface: PhantomData }
    }
}

impl<I: ?Sized> From<InterfacePtr<I>> for ObjectId {
    fn from(object: InterfacePtr<I>) -> Self {
        object.id
    }
}

impl<I: ?Sized> From<InterfacePtr<I>> for ObjectPtr<Object> {
    fn from(object: InterfacePtr<I>) -> Self {
        object.id.into()
    }
}

impl<I: UInterface + ?Sized> Deref for InterfacePtr<I> {
    type Target = I::Methods;

    #[inline]
    fn deref(&self) -> &I::Methods {
        // SAFETY: `UInterface` promises that `Methods` is a transparent wrapper of `ObjectId`.
        unsafe { &*std::ptr::from_ref(&self.id).cast::<I::Methods>() }
    }
}

impl<I: ?Sized> Clone for InterfacePtr<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: ?Sized> Copy for InterfacePtr<I> {}

impl<I: ?Sized> Default for InterfacePtr<I> {
    fn default() -> Self {
        Self::null()
    }
}

impl<I: ?Sized> PartialEq for InterfacePtr<I> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<I: ?Sized> Eq for InterfacePtr<I> {}

impl<I: ?Sized> Ord for InterfacePtr<I> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.id.cmp(&other.id)
    }
}

impl<I: ?Sized> PartialOrd for InterfacePtr<I> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<I: ?Sized> hash::Hash for InterfacePtr<I> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<I: ?Sized> fmt::Debug for InterfacePtr<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InterfacePtr({:?})", self.id)
    }
}

// SAFETY: it is a transparent wrapper of `ObjectId`, which is what this kind holds.
reflect_as!(unsafe [I: UInterface + ?Sized] InterfacePtr<I> => Kind::Interface(I::INTERFACE));
