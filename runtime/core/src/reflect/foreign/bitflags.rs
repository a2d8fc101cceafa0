//! The types that `bitflags!` declares, which stand as the names of their flags.

use std::marker::PhantomData;
use std::str::FromStr;

use bitflags::Flags;
use bitflags::parser::{self, ParseHex, WriteHex};

use crate::name::lookup::loosely_equal;
use crate::reflect::{Adapter, Kind, Number, NumberKind, Reflect, type_of};
use crate::{Error, ErrorKind, Result};

/// Reflects a `bitflags!` type from another crate: `#[uproperty(with = BitFlags)]`. For one of your
/// own, use [`reflect_bitflags!`](crate::reflect_bitflags).
///
/// A value is saved as `"SWIM | FLY"`, so flags may be renumbered. A number is read as the bits.
#[derive(Debug)]
pub struct BitFlags<Name = ()>(PhantomData<Name>);

/// How `reflect_bitflags!` passes on the name of a type.
pub trait FlagsName: 'static {
    /// The name, if it is known.
    const NAME: Option<&'static str>;
}

impl FlagsName for () {
    const NAME: Option<&'static str> = None;
}

impl<T: Flags, Name: FlagsName> Adapter<T> for BitFlags<Name>
where
    T::Bits: Reflect + Into<Number> + FromStr + ParseHex + WriteHex,
{
    type Repr = String;
    const NAME: Option<&'static str> = Name::NAME;
    const NUMBER: Option<NumberKind> =
        if let Kind::Number(kind) = type_of::<T::Bits>().kind { Some(kind) } else { None };

    fn to_repr(flags: &T) -> String {
        let mut text = String::new();
        _ = parser::to_writer(flags, &mut text);
        text
    }

    fn from_repr(text: String) -> Result<T> {
        if let Ok(bits) = text.trim().parse() {
            return Ok(T::from_bits_retain(bits));
        }
        let flag = |name: &str| {
            let mut named = T::FLAGS.iter().filter(|flag| flag.is_named());
            parser::from_str(name).or_else(|error| {
                if let Some(flag) = named.find(|flag| loosely_equal(flag.name(), name)) {
                    return Ok(T::from_bits_retain(flag.value().bits()));
                }
                let is_name = name.starts_with(char::is_alphabetic)
                    && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
                let kind = if is_name { ErrorKind::NotFound } else { ErrorKind::Syntax };
                let names = <Self as Adapter<T>>::flags().into_iter().map(|it| it.0);
                let names = Vec::from_iter(names).join("`, `");
                Err(Error::new(kind, format!("{error}; join some of `{names}` with `|`")))
            })
        };
        text.split('|').try_fold(T::empty(), |all, name| Ok(all.union(flag(name.trim())?)))
    }

    fn default_value() -> T {
        T::empty()
    }

    fn to_number(flags: &T) -> Option<Number> {
        Some(flags.bits().into())
    }

    fn flags() -> Vec<(&'static str, Number)> {
        let named = T::FLAGS.iter().filter(|flag| flag.is_named());
        named.map(|flag| (flag.name(), flag.value().bits().into())).collect()
    }
}

/// Makes `bitflags!` types of this crate reflected, so that they can be properties, parameters and
/// elements. Each must derive `Clone`, and starts empty.
///
/// ```
/// use uobject::prelude::*;
///
/// bitflags::bitflags! {
///     #[derive(Clone, Copy, Debug, PartialEq)]
///     pub struct Movement: u8 {
///         const WALK = 1;
///         const SWIM = 2;
///     }
/// }
/// uobject::reflect_bitflags!(Movement);
///
/// #[uclass]
/// struct Frog {
///     #[uproperty(default = Movement::SWIM)]
///     movement: Movement,
/// }
///
/// let mut heap = Heap::new();
/// let frog = heap.add(Frog::default());
/// heap.set_property(frog, "movement", "WALK | SWIM")?;
/// assert_eq!(heap[frog].movement, Movement::all());
/// # uobject::Result::<()>::Ok(())
/// ```
#[macro_export]
macro_rules! reflect_bitflags {
    ($($flags:ident),+ $(,)?) => {$(
        impl $crate::reflect::FlagsName for $flags {
            const NAME: ::core::option::Option<&'static str> =
                ::core::option::Option::Some(::core::stringify!($flags));
        }

        impl $crate::reflect::Reflect for $flags {
            const TYPE: $crate::reflect::TypeOf<Self> =
                $crate::reflect::adapted::<Self, $crate::reflect::BitFlags<Self>>();
        }
    )+};
}
