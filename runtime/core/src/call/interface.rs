//! From objects to the interfaces that they implement.

use super::body::Entry;
use crate::Heap;
use crate::reflect::{Interface, InterfacePtr, ObjectId, ObjectPtr, UInterface};

/// Holds for `dyn Trait` when the class `T` implements that interface.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an interface that `{T}` implements",
    label = "not implemented by this class",
    note = "declare the trait with `#[uinterface]`, and implement it under `#[uclass]`",
    note = "if a parent class implements it, `upcast()` the handle first, or use `heap.cast_interface`"
)]
pub trait ImplementedBy<T> {}

/// What `#[uinterface]` implements. The traits around it are one step away so that errors show their
/// wording, by an attribute that a module with no prelude could not write.
pub trait Entries<T>: UInterface {
    /// The class's body for each function, by name.
    const ENTRIES: &'static [(&'static str, Entry)];
}

#[diagnostic::do_not_recommend]
impl<T, I: Entries<T> + ?Sized> ImplementedBy<T> for I {}

/// Holds for `dyn Trait` when another interface may extend that.
#[diagnostic::on_unimplemented(
    message = "an interface can only extend another interface",
    label = "not a `#[uinterface]`",
    note = "put `#[uinterface]` on this trait, or remove it from the supertraits"
)]
pub trait Extendable {
    /// The interface.
    const INTERFACE: &'static Interface;
}

#[diagnostic::do_not_recommend]
impl<I: UInterface + ?Sized> Extendable for I {
    const INTERFACE: &'static Interface = I::INTERFACE;
}

/// What a `#[uclass] impl` of `dyn Trait` for the class `T` registers.
#[diagnostic::on_unimplemented(
    message = "this trait is not an interface, so `#[uclass]` has nothing to reflect",
    label = "not a `#[uinterface]`",
    note = "put `#[uinterface]` on the trait, or remove `#[uclass]` from this impl"
)]
pub trait Implementable<T> {
    /// The interface.
    const INTERFACE: &'static Interface;
    /// The class's body for each function, by name.
    const ENTRIES: &'static [(&'static str, Entry)];
}

#[diagnostic::do_not_recommend]
impl<T, I: Entries<T> + ?Sized> Implementable<T> for I {
    const INTERFACE: &'static Interface = <I as UInterface>::INTERFACE;
    const ENTRIES: &'static [(&'static str, Entry)] = <I as Entries<T>>::ENTRIES;
}

/// The supertrait of each interface, which only `#[uclass]` implements. Without that attribute,
/// reflection would never learn of an impl. A supertrait cannot name its own trait, so a number
/// stands for that.
#[diagnostic::on_unimplemented(
    message = "this impl of an interface lacks `#[uclass]`",
    label = "reflection would not know that `{Self}` implements it",
    note = "add `#[uclass]` above the `impl`"
)]
pub trait Implements<const INTERFACE: u64> {}

/// Gives a key to a trait that is no interface, so that [`Implementable`] alone reports it.
pub trait Keyless {
    /// An interface hides this with an inherent constant.
    const __UOBJECT_KEY: u64 = 0;
}

impl<I: ?Sized> Keyless for I {}

impl<T, I: ImplementedBy<T> + ?Sized> From<ObjectPtr<T>> for InterfacePtr<I> {
    fn from(object: ObjectPtr<T>) -> Self {
        Self::from_id(object.id())
    }
}

impl Heap {
    /// The object as an interface, if it is valid and its class implements that.
    ///
    /// Write it as `heap.cast_interface::<dyn Trait>(object)`.
    #[must_use]
    pub fn cast_interface<I: UInterface + ?Sized>(
        &self,
        object: impl Into<ObjectId>,
    ) -> Option<InterfacePtr<I>> {
        let id = object.into();
        I::INTERFACE.is_implemented_by(self.resolve(id)?).then(|| InterfacePtr::from_id(id))
    }
}
