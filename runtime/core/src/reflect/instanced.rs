//! Structs of any type, held by value.

use std::fmt;
use std::marker::PhantomData;

use super::declare::Seal;
use super::generic::Recipe;
use super::{
    IsA, Kind, Reflect, Struct, Type, TypeOf, UStruct, Value, ValueMut, ValueRef, type_of,
};
use crate::{Error, ErrorKind, Result};

/// The base of an [`InstancedStruct`] that may hold any struct.
#[derive(Debug)]
pub enum AnyStruct {}

/// What may be the base of an [`InstancedStruct`]: a `#[ustruct]`, or [`AnyStruct`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the base of an instanced struct",
    label = "not a `#[ustruct]`",
    note = "put `#[ustruct]` on `{Self}`; for a class, use `#[uproperty(instanced)]` on an `ObjectPtr<{Self}>`"
)]
pub trait StructBase: 'static {
    #[doc(hidden)]
    const BASE: Option<&'static Struct>;

    /// The type of the base, if `BASE` is only its generic declaration.
    #[doc(hidden)]
    const INSTANCE: Option<&'static Type> = None;

    #[doc(hidden)]
    const SEAL: Seal;
}

#[diagnostic::do_not_recommend]
impl<T: UStruct> StructBase for T {
    const BASE: Option<&'static Struct> = Some(T::STRUCT);
    const INSTANCE: Option<&'static Type> = if T::IS_GENERIC { Some(type_of::<T>()) } else { None };
    const SEAL: Seal = Seal;
}

impl StructBase for AnyStruct {
    const BASE: Option<&'static Struct> = None;
    const SEAL: Seal = Seal;
}

/// Checks that a value of `ty` may be the payload of an instanced struct with this `base`.
pub(super) fn check_payload(ty: &'static Type, base: Option<&'static Struct>) -> Result<()> {
    let Some(structure) = ty.as_struct().filter(|found| found.as_class().is_none()) else {
        let message = format!("an instanced struct cannot hold `{ty}`; use a `#[ustruct]`");
        return Err(Error::new(ErrorKind::TypeMismatch, message));
    };
    base.map_or(Ok(()), |base| structure.expect_a(base))
}

pub(super) fn payload_as<T: UStruct>(payload: ValueRef<'_>) -> Option<&T> {
    payload.as_struct()?.upcast(T::static_struct())?.downcast_ref()
}

pub(super) fn payload_as_mut<T: UStruct>(payload: ValueMut<'_>) -> Option<&mut T> {
    payload.as_struct()?.upcast(T::static_struct())?.downcast_mut()
}

/// A struct that is `Base` or derives from it, held by value; or nothing.
///
/// It gives a property polymorphism without the cost of an object. Copies are deep, references in
/// the payload are traced, and files keep the payload's type. A payload of up to 24 bytes needs no
/// allocation.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// pub struct Effect {
///     #[uproperty]
///     pub seconds: f32,
/// }
///
/// #[ustruct(extends = Effect)]
/// pub struct Burn {
///     #[uproperty]
///     pub damage: i32,
/// }
///
/// let effect = InstancedStruct::<Effect>::new(Burn { damage: 3, ..Burn::default() });
/// assert_eq!(effect.get::<Burn>().map(|burn| burn.damage), Some(3));
/// assert_eq!(effect.get::<Effect>().map(|base| base.seconds), Some(0.0));
/// ```
#[repr(transparent)]
pub struct InstancedStruct<Base = AnyStruct> {
    payload: Option<Value>,
    base: PhantomData<fn() -> Base>,
}

impl InstancedStruct {
    /// An instanced struct that has no base, and so may hold any struct.
    #[must_use]
    pub fn untyped<T: UStruct>(value: T) -> Self {
        Self::holding(Some(Value::new(value)))
    }
}

impl<Base> InstancedStruct<Base> {
    const fn holding(payload: Option<Value>) -> Self {
        Self { payload, base: PhantomData }
    }

    /// Holds `value`, whose type derives from `Base`.
    #[must_use]
    pub fn new<T: UStruct + IsA<Base>>(value: T) -> Self {
        Self::holding(Some(Value::new(value)))
    }

    /// Holds a struct whose type is known only at run time.
    ///
    /// # Errors
    ///
    /// If `value` is not a struct that derives from `Base`.
    pub fn from_value(value: Value) -> Result<Self>
    where
        Base: StructBase,
    {
        let base = Base::INSTANCE.map_or(Base::BASE, Type::as_struct);
        check_payload(value.ty(), base).map(|()| Self::holding(Some(value)))
    }

    /// The payload as a `T`, if it is one or derives from it.
    #[must_use]
    pub fn get<T: UStruct>(&self) -> Option<&T> {
        payload_as(self.value()?)
    }

    /// The payload as a `T` for writing, if it is one or derives from it.
    #[must_use]
    pub fn get_mut<T: UStruct>(&mut self) -> Option<&mut T> {
        payload_as_mut(self.value_mut()?)
    }

    /// Whether there is no payload.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.payload.is_none()
    }

    /// The type of the payload.
    #[must_use]
    pub fn struct_type(&self) -> Option<&'static Struct> {
        self.payload.as_ref()?.ty().as_struct()
    }

    /// The payload, for reflection.
    #[must_use]
    pub fn value(&self) -> Option<ValueRef<'_>> {
        self.payload.as_ref().map(Value::as_ref)
    }

    /// The payload, for writing by reflection.
    #[must_use]
    pub fn value_mut(&mut self) -> Option<ValueMut<'_>> {
        self.payload.as_mut().map(Value::as_mut)
    }

    /// Unwraps the payload.
    #[must_use]
    pub fn into_value(self) -> Option<Value> {
        self.payload
    }
}

impl<Base> Default for InstancedStruct<Base> {
    fn default() -> Self {
        Self::holding(None)
    }
}

impl<Base> Clone for InstancedStruct<Base> {
    fn clone(&self) -> Self {
        Self::holding(self.payload.clone())
    }
}

/// Equal payloads have the same type and equal reflected fields.
impl<Base> PartialEq for InstancedStruct<Base> {
    fn eq(&self, other: &Self) -> bool {
        self.payload == other.payload
    }
}

impl<Base> fmt::Debug for InstancedStruct<Base> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.payload {
            Some(payload) => payload.fmt(f),
            None => f.write_str("None"),
        }
    }
}

impl<Base: StructBase> Reflect for InstancedStruct<Base> {
    const TYPE: TypeOf<Self> = {
        let ty = &const {
            let recipe = &const {
                if let Some(base) = Base::INSTANCE {
                    Some(Recipe::InstancedStruct(base))
                } else {
                    None
                }
            };
            Type {
                recipe: recipe.as_ref(),
                ..Type::native::<Self>(Kind::InstancedStruct(Base::BASE))
            }
        };
        // SAFETY: it is a transparent wrapper of `Option<Value>`, which is what this kind holds. A
        // `Value` knows its own type, so memory safety does not rest on `BASE`.
        unsafe { TypeOf::new(ty) }
    };
}
