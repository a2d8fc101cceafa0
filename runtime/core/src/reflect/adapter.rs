//! Reflection of foreign types through a reflected stand-in.

use std::any::TypeId;

use super::{Kind, Reflect, Type, Value, type_of};
use crate::Result;

/// Reflects a type from another crate, for `#[uproperty(with = Adapter)]`.
///
/// Files, editors and scripts see the [`Repr`](Adapter::Repr), and its object references
/// work like any others. Copies use the foreign type's own `Clone`, and are rebuilt from the stand-in
/// if a reference is remapped. If the stand-in can hold a strong reference, each collection calls
/// [`to_repr`](Adapter::to_repr), on any thread.
///
/// ```
/// use std::net::Ipv4Addr;
/// use uobject::prelude::*;
///
/// struct Dotted;
///
/// impl Adapter<Ipv4Addr> for Dotted {
///     type Repr = String;
///
///     fn to_repr(address: &Ipv4Addr) -> String {
///         address.to_string()
///     }
///
///     fn from_repr(text: String) -> uobject::Result<Ipv4Addr> {
///         text.parse().map_err(uobject::Error::other)
///     }
///
///     fn default_value() -> Ipv4Addr {
///         Ipv4Addr::UNSPECIFIED
///     }
/// }
///
/// #[uclass]
/// struct Server {
///     #[uproperty(with = Dotted)]
///     address: Ipv4Addr,
/// }
///
/// let mut heap = Heap::new();
/// let server = heap.add(Server::default());
/// heap.set_property(server, "address", "127.0.0.1")?;
/// assert_eq!(heap[server].address, Ipv4Addr::LOCALHOST);
/// # uobject::Result::<()>::Ok(())
/// ```
pub trait Adapter<T>: 'static {
    /// The reflected type that stands in for `T`.
    type Repr: Reflect;

    /// Converts a value to its stand-in.
    fn to_repr(value: &T) -> Self::Repr;

    /// Converts a stand-in back.
    ///
    /// # Errors
    ///
    /// If `repr` stands for no value of `T`.
    fn from_repr(repr: Self::Repr) -> Result<T>;

    /// The value of a field that has no `default = ..`, and of a new element.
    fn default_value() -> T;

    /// Says whether a stand-in that [`to_repr`](Adapter::to_repr) gave can be converted back.
    /// Saving asks this, so that it fails and does not write a file that cannot be loaded.
    ///
    /// # Errors
    ///
    /// If `repr` lost part of its value. By default, it never did.
    fn check_repr(repr: &Self::Repr) -> Result<()> {
        let _ = repr;
        Ok(())
    }
}

/// The description of a type that is reflected through an [`Adapter`].
pub struct AdaptedType {
    pub(super) adapter: TypeId,
    name: fn() -> &'static str,
    repr: &'static Type,
    check_repr: fn(&Value) -> Result<()>,
    pub(super) to_repr: unsafe fn(*const u8) -> Value,
    pub(super) assign_repr: unsafe fn(*mut u8, Value) -> Result<()>,
}

impl AdaptedType {
    /// The reflected type that stands in for it.
    #[must_use]
    pub const fn repr(&self) -> &'static Type {
        self.repr
    }

    pub(super) fn name(&self) -> &'static str {
        (self.name)()
    }
}

impl super::ValueRef<'_> {
    /// Checks that `repr`, the stand-in of this value, may be saved. See [`Adapter::check_repr`].
    pub(crate) fn check_repr(self, repr: &Value) -> Result<()> {
        let Kind::Adapted(adapted) = self.unboxed().ty().kind else { return Ok(()) };
        (adapted.check_repr)(repr)
    }
}

unsafe fn to_repr<T, A: Adapter<T>>(value: *const u8) -> Value {
    // SAFETY: `AdaptedType` passes a `T`.
    Value::new(A::to_repr(unsafe { &*value.cast() }))
}

unsafe fn assign_repr<T, A: Adapter<T>>(value: *mut u8, repr: Value) -> Result<()> {
    let repr = repr.take().map_err(|wrong| wrong.ty().mismatch(type_of::<A::Repr>()))?;
    let converted = A::from_repr(repr)?;
    // SAFETY: `AdaptedType` passes a `T` that is borrowed uniquely.
    unsafe { *value.cast::<T>() = converted };
    Ok(())
}

unsafe fn init<T, A: Adapter<T>>(_: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives room for a `T`.
    unsafe { at.cast::<T>().write(A::default_value()) }
}

/// The description of `T`, as the adapter `A` reflects it.
#[doc(hidden)]
#[must_use]
pub const fn adapted_type<T: Clone + Send + Sync + 'static, A: Adapter<T>>() -> &'static Type {
    &const {
        let adapted = &const {
            AdaptedType {
                adapter: TypeId::of::<A>(),
                name: std::any::type_name::<T>,
                repr: type_of::<A::Repr>(),
                check_repr: |repr| repr.downcast_ref().map_or(Ok(()), A::check_repr),
                to_repr: to_repr::<T, A>,
                assign_repr: assign_repr::<T, A>,
            }
        };
        Type::with_operations::<T>(
            Kind::Adapted(adapted),
            init::<T, A>,
            super::ty::clone_native::<T>,
        )
    }
}
