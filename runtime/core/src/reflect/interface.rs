//! Interfaces, and handles to the objects that implement them.

use std::ops::Deref;
use std::panic::Location;

use super::handle::handle;
use super::identity::{Identity, identity_methods};
use super::ty::reflect_as;
use super::{Class, Kind, Meta, MetaEntry, Object, ObjectId, ObjectPtr};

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
        Self { identity: Identity::new(name, home, Meta(meta), location), parent }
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
    pub fn ancestry(&'static self) -> impl Iterator<Item = &'static Self> {
        std::iter::successors(Some(self), |interface| interface.parent)
    }

    /// Whether `class` or one of its ancestors implements it.
    #[must_use]
    pub fn is_implemented_by(&self, class: &Class) -> bool {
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
    pub fn interfaces(&self) -> &'static [&'static Interface] {
        self.forever().interfaces_with(&[])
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
            all.sort_unstable();
            all.dedup();
            Interfaces(all)
        };
        &self.cached(collect).0
    }
}

handle! {
    /// A strong reference to an object of any class that implements the interface `T`.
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
    pub struct InterfacePtr: ?Sized; super::rules::Strong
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

// SAFETY: it is a transparent wrapper of `ObjectId`, which is what this kind holds.
reflect_as!(unsafe [I: UInterface + ?Sized] InterfacePtr<I> => Kind::Interface(I::INTERFACE));
