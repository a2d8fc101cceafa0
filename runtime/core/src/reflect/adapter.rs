//! Reflection of foreign types through a reflected stand-in.

use std::any::TypeId;

use super::{
    Kind, Number, NumberKind, Reflect, SetType, Type, TypeOf, Value, ValueRef, View, type_of,
};
use crate::Result;

/// Reflects a type from another crate, for `#[uproperty(with = Adapter)]`.
///
/// Files, editors and scripts see the [`Repr`](Adapter::Repr), and its object references
/// work like any others. Copies use the foreign type's own `Clone`, and are rebuilt from the stand-in
/// if a reference is remapped. If the stand-in can hold a strong reference, each collection calls
/// [`to_repr`](Adapter::to_repr), on any thread.
///
/// The same attribute serves a field that holds the type in containers, such as a `Vec<Option<T>>`.
/// For foreign containers, see [`ListAdapter`](super::ListAdapter) and [`MapAdapter`](super::MapAdapter).
///
/// ```
/// use std::num::Wrapping;
/// use uobject::prelude::*;
///
/// struct Plain;
///
/// impl Adapter<Wrapping<u8>> for Plain {
///     type Repr = u8;
///
///     fn to_repr(counter: &Wrapping<u8>) -> u8 {
///         counter.0
///     }
///
///     fn from_repr(count: u8) -> uobject::Result<Wrapping<u8>> {
///         Ok(Wrapping(count))
///     }
///
///     fn default_value() -> Wrapping<u8> {
///         Wrapping(0)
///     }
/// }
///
/// #[uclass]
/// struct Link {
///     #[uproperty(with = Plain)]
///     sequence: Wrapping<u8>,
/// }
///
/// let mut heap = Heap::new();
/// let link = heap.add(Link::default());
/// heap.set_property(link, "sequence", 200)?;
/// assert_eq!(heap[link].sequence, Wrapping(200));
/// # uobject::Result::<()>::Ok(())
/// ```
pub trait Adapter<T>: 'static {
    /// The reflected type that stands in for `T`.
    type Repr: Reflect;

    /// What messages and scripts call `T`. By default, what the compiler does.
    const NAME: Option<&'static str> = None;

    /// For a stand-in that is a `String`: the type of [number](Adapter::to_number) that values also
    /// convert to. Any number converts to a value, by giving its digits to `from_repr`.
    ///
    /// With a float here, the stand-in must be a decimal number. Files then hold it as a number with
    /// all its digits, and editors and scripts treat it as one.
    const NUMBER: Option<NumberKind> = None;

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

    /// As [`check_repr`](Adapter::check_repr), for a loss that only the value itself shows.
    ///
    /// # Errors
    ///
    /// If its stand-in would lose part of `value`. By default, it never would.
    fn check_value(value: &T) -> Result<()> {
        let _ = value;
        Ok(())
    }

    /// The nearest number of the type [`NUMBER`](Adapter::NUMBER), if that is set.
    fn to_number(value: &T) -> Option<Number> {
        let _ = value;
        None
    }

    /// The name and the bits of each flag, if that number is a set of flags. Editors offer these.
    ///
    /// The stand-in is then names between `|`. If `from_repr` refuses one as
    /// [`NotFound`](crate::ErrorKind::NotFound), a load takes the others.
    #[must_use]
    fn flags() -> Vec<(&'static str, Number)> {
        Vec::new()
    }
}

/// The description of a type that is reflected through an [`Adapter`].
pub struct AdaptedType {
    adapter: TypeId,
    name: fn() -> &'static str,
    repr: &'static Type,
    number: Option<NumberKind>,
    flags: fn() -> Vec<(&'static str, Number)>,
    to_number: unsafe fn(*const u8) -> Option<Number>,
    check: unsafe fn(*const u8, &Value) -> Result<()>,
    pub(super) to_repr: unsafe fn(*const u8) -> Value,
    pub(super) assign_repr: unsafe fn(*mut u8, Value) -> Result<()>,
}

impl AdaptedType {
    /// The reflected type that stands in for it.
    #[must_use]
    pub const fn repr(&self) -> &'static Type {
        self.repr
    }

    /// The type of number that it converts to and from. See [`Adapter::NUMBER`].
    #[must_use]
    pub const fn number(&self) -> Option<NumberKind> {
        self.number
    }

    /// Whether the stand-in is a string that files hold as a number.
    pub(crate) const fn is_decimal(&self) -> bool {
        matches!(self.number, Some(number) if number.is_float())
    }

    /// What [`Adapter::flags`] gives.
    #[must_use]
    pub fn flags(&self) -> Vec<(&'static str, Number)> {
        (self.flags)()
    }

    pub(super) fn name(&self) -> &'static str {
        (self.name)()
    }
}

impl Type {
    /// The type that files, scripts and editors take this one for: itself, without the boxes and
    /// adapters around it. That of a `Duration` is `f64`.
    #[must_use]
    pub const fn stand_in(&self) -> &Self {
        match self.kind {
            Kind::Box(inner) => inner.stand_in(),
            Kind::Adapted(adapted) if adapted.is_decimal() => type_of::<f64>(),
            Kind::Adapted(adapted) => adapted.repr.stand_in(),
            _ => self,
        }
    }

    /// Whether two descriptions of one Rust type have the same adapters, also in their containers.
    pub(super) fn is_adapted_as(&self, other: &Self) -> bool {
        match (self.kind, other.kind) {
            (Kind::Adapted(a), Kind::Adapted(b)) => a.adapter == b.adapter,
            (Kind::Option(a), Kind::Option(b)) => a.inner() == b.inner(),
            (Kind::Box(a), Kind::Box(b)) => a == b,
            (Kind::Array(a), Kind::Array(b)) => a.element() == b.element(),
            (Kind::List(a), Kind::List(b)) => {
                a.rebuilt.map(|it| it.adapter) == b.rebuilt.map(|it| it.adapter)
                    && a.element() == b.element()
            }
            (Kind::Map(a), Kind::Map(b)) | (Kind::Set(SetType(a)), Kind::Set(SetType(b))) => {
                (a.key(), a.value()) == (b.key(), b.value())
            }
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        }
    }
}

impl ValueRef<'_> {
    /// The number that the value is, or that its adapter [takes it for](Adapter::to_number).
    #[must_use]
    pub fn to_number(self) -> Option<Number> {
        let value = self.unboxed();
        if let Kind::Adapted(adapted @ AdaptedType { number: Some(_), .. }) = value.ty().kind {
            // SAFETY: the value is of this adapted type.
            return unsafe { (adapted.to_number)(value.address()) };
        }
        match value.view() {
            View::Number(number) => Some(number),
            View::Adapted(repr) => repr.as_ref().to_number(),
            _ => None,
        }
    }

    /// The value as a `ty`, if that is the same Rust type, perhaps with other adapters.
    pub(super) fn described_by(self, ty: &'static Type) -> Option<Self> {
        let is_same = self.ty().id == ty.id && !self.ty().made_at_run_time && !ty.made_at_run_time;
        // SAFETY: both describe one Rust type.
        is_same.then(|| unsafe { Self::from_raw(self.address(), ty) })
    }

    /// Checks that `repr`, the stand-in of this value, may be saved. See [`Adapter::check_repr`].
    pub(crate) fn check_repr(self, repr: &Value) -> Result<()> {
        let value = self.unboxed();
        let Kind::Adapted(adapted) = value.ty().kind else { return Ok(()) };
        // SAFETY: the value is of this adapted type.
        unsafe { (adapted.check)(value.address(), repr) }
    }
}

unsafe fn check<T, A: Adapter<T>>(value: *const u8, repr: &Value) -> Result<()> {
    // SAFETY: `AdaptedType` passes a `T`.
    A::check_value(unsafe { &*value.cast() })?;
    repr.downcast_ref().map_or(Ok(()), A::check_repr)
}

unsafe fn to_number<T, A: Adapter<T>>(value: *const u8) -> Option<Number> {
    // SAFETY: `AdaptedType` passes a `T`.
    A::to_number(unsafe { &*value.cast() })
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
        assert!(
            A::NUMBER.is_none() || matches!(type_of::<A::Repr>().kind, Kind::String),
            "an adapter with `NUMBER` needs `type Repr = String`"
        );
        let adapted = &const {
            AdaptedType {
                adapter: TypeId::of::<A>(),
                name: || A::NAME.unwrap_or(std::any::type_name::<T>()),
                repr: type_of::<A::Repr>(),
                number: A::NUMBER,
                flags: A::flags,
                to_number: to_number::<T, A>,
                check: check::<T, A>,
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

/// [`adapted_type`], as the `Reflect::TYPE` of `T`.
#[doc(hidden)]
#[must_use]
pub const fn adapted<T: Clone + Send + Sync + 'static, A: Adapter<T>>() -> TypeOf<T> {
    // SAFETY: an adapted type has the layout and operations of its first parameter.
    unsafe { TypeOf::new(adapted_type::<T, A>()) }
}
