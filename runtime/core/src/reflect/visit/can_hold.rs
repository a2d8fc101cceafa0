//! Which types can lie inside a value of another, so that a walk can pass over the rest.

use std::marker::PhantomData;

use crate::reflect::{Kind, Type};

/// A set of types that [`Type::can_hold`] and the visitors look for.
///
/// ```
/// use uobject::reflect::{Kind, Type, TypeSet, type_of};
///
/// struct Floats;
///
/// impl TypeSet for Floats {
///     fn has(ty: &Type) -> bool {
///         matches!(ty.kind(), Kind::Number(kind) if kind.is_float())
///     }
/// }
///
/// assert!(type_of::<Vec<(u8, f32)>>().can_hold::<Floats>());
/// assert!(!type_of::<Vec<u8>>().can_hold::<Floats>());
/// ```
pub trait TypeSet: 'static {
    /// Whether `ty` itself is in the set. Answers are cached, so they must not change.
    fn has(ty: &Type) -> bool;
}

macro_rules! sets_of_kinds {
    ($($(#[$doc:meta])* $name:ident = $kinds:pat,)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl TypeSet for $name {
            #[inline]
            fn has(ty: &Type) -> bool {
                matches!(ty.kind, $kinds)
            }
        }
    )*};
}

sets_of_kinds! {
    /// The [`TypeSet`] of all types.
    AnyType = _,
    /// The [`TypeSet`] of pointers that keep an object alive.
    StrongHandles = Kind::Object(_) | Kind::Interface(_),
    /// The [`TypeSet`] of strong pointers, weak pointers and delegates.
    Handles = Kind::Object(_)
        | Kind::Interface(_)
        | Kind::Weak(_)
        | Kind::Delegate(_)
        | Kind::MulticastDelegate(_),
    /// The [`TypeSet`] of soft pointers to objects.
    SoftReferences = Kind::Soft(_),
}

/// The [`TypeSet`] of all that refers to objects: [`Handles`] and [`SoftReferences`].
#[derive(Debug)]
pub enum References {}

impl TypeSet for References {
    #[inline]
    fn has(ty: &Type) -> bool {
        Handles::has(ty) || SoftReferences::has(ty)
    }
}

/// The [`TypeSet`] of `T` alone.
#[derive(Debug)]
pub struct OfType<T>(PhantomData<fn() -> T>);

impl<T: 'static> TypeSet for OfType<T> {
    #[inline]
    fn has(ty: &Type) -> bool {
        ty.is::<T>()
    }
}

fn is_instanced(ty: &Type) -> bool {
    matches!(ty.kind, Kind::InstancedStruct(_) | Kind::InstancedStructContainer)
}

impl Type {
    /// Whether a value of this type can be or hold one of `S` at any depth, also in an adapter's
    /// stand-in. An instanced struct can hold anything. Each struct and enum is searched once.
    #[must_use]
    #[inline]
    pub fn can_hold<S: TypeSet>(&'static self) -> bool {
        match self.kind {
            _ if S::has(self) => true,
            // The commonest fields, which are not worth a call.
            Kind::Bool | Kind::Number(_) | Kind::String | Kind::Name => false,
            _ => self.can_hold_in_parts::<S>(),
        }
    }

    fn can_hold_in_parts<S: TypeSet>(&'static self) -> bool {
        struct CanHold<S>(bool, PhantomData<fn() -> S>);
        let may_be: fn(&Type) -> bool = |ty| S::has(ty) || is_instanced(ty);
        let search = || CanHold::<S>(self.contains(may_be), PhantomData);
        match self.kind() {
            Kind::Struct(body) => body.cached(search).0,
            Kind::Enum(body) => body.cached(search).0,
            Kind::Adapted(adapted) => adapted.repr().can_hold::<S>(),
            _ => {
                let mut found = is_instanced(self);
                self.for_each_part(&mut |part| found |= part.can_hold::<S>());
                found
            }
        }
    }

    /// Whether this type, or any inside it or its stand-ins at any depth, passes `test`.
    pub(crate) fn contains(&'static self, test: impl Fn(&'static Type) -> bool) -> bool {
        let mut seen = foldhash::HashSet::default();
        let mut pending = vec![self];
        while let Some(ty) = pending.pop() {
            match ty.kind {
                _ if test(ty) => return true,
                _ if !seen.insert(std::ptr::from_ref(ty)) => {}
                Kind::Adapted(adapted) => pending.push(adapted.repr()),
                _ => ty.for_each_part(&mut |part| pending.push(part)),
            }
        }
        false
    }

    pub(crate) fn can_hold_handles(&'static self) -> bool {
        self.can_hold::<Handles>()
    }

    pub(crate) fn can_refer_to_objects(&'static self) -> bool {
        self.can_hold::<References>()
    }
}
