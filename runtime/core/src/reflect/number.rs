//! Numbers of every width, and checked casts between them.

use std::fmt;

use super::Kind;
use super::ty::reflect_as;
use crate::{Error, ErrorKind, Result};

macro_rules! numbers {
    (integers: $($int:ident $int_ty:ident),*; floats: $($float:ident $float_ty:ident),*) => {
        numbers!(@all $($int $int_ty,)* $($float $float_ty,)*);

        impl Number {
            /// The value as a sign and a magnitude, if it is a whole number.
            fn whole(self) -> Option<(bool, u128)> {
                match self {
                    $(Self::$int(n) => Some(match u128::try_from(n) {
                        Ok(magnitude) => (false, magnitude),
                        #[allow(unreachable_patterns)]
                        Err(_) => (true, (n as i128).unsigned_abs()),
                    }),)*
                    Self::F32(_) | Self::F64(_) => {
                        let n = self.to_f64();
                        let fits = n.fract() == 0.0 && n.abs() < 2f64.powi(128);
                        fits.then_some((n < 0.0, n.abs() as u128))
                    }
                }
            }

            /// [`Self::cast`] of an `i32`, the type that a literal gets, with no wide arithmetic.
            #[inline]
            pub(super) fn from_literal(n: i32, kind: NumberKind) -> Option<Self> {
                let n = i64::from(n);
                match kind {
                    $(NumberKind::$int => $int_ty::try_from(n).ok().map(Self::$int),)*
                    $(NumberKind::$float => {
                        (n as $float_ty as i64 == n).then_some(Self::$float(n as $float_ty))
                    })*
                }
            }

            /// The same number as a `kind`, if it fits.
            ///
            /// A float becomes an integer only if it is whole, and an integer becomes a float only
            /// if no digit is lost. An `f64` is rounded to the nearest `f32` unless it overflows.
            #[must_use]
            pub fn cast(self, kind: NumberKind) -> Option<Self> {
                if self.kind() == kind {
                    return Some(self);
                }
                match kind {
                    $(NumberKind::$int => match self.whole()? {
                        (false, magnitude) => $int_ty::try_from(magnitude).ok(),
                        (true, magnitude) => 0i128.checked_sub_unsigned(magnitude)?.try_into().ok(),
                    }.map(Self::$int),)*
                    $(NumberKind::$float => {
                        let cast = Self::$float(self.to_f64() as $float_ty);
                        let fits = if self.kind().is_float() {
                            cast.to_f64().is_finite() == self.to_f64().is_finite()
                        } else {
                            cast.whole() == self.whole()
                        };
                        fits.then_some(cast)
                    })*
                }
            }
        }
    };
    (@all $($variant:ident $ty:ident,)*) => {
        /// One of Rust's number types.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum NumberKind {
            $(#[doc = concat!("`", stringify!($ty), "`.")] $variant,)*
        }

        /// A number of any of Rust's number types. Two of different types are never equal.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Number {
            $(#[doc = concat!("A value of type `", stringify!($ty), "`.")] $variant($ty),)*
        }

        impl NumberKind {
            /// The name of the type in Rust.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($ty),)* }
            }

            /// The least and the greatest finite value.
            #[must_use]
            pub const fn range(self) -> (Number, Number) {
                match self {
                    $(Self::$variant => (Number::$variant($ty::MIN), Number::$variant($ty::MAX)),)*
                }
            }

            /// Reads `text` as Rust's `parse` does for this type.
            #[must_use]
            pub fn parse(self, text: &str) -> Option<Number> {
                match self { $(Self::$variant => text.parse().ok().map(Number::$variant),)* }
            }

            pub(crate) const fn ty(self) -> &'static super::Type {
                match self { $(Self::$variant => super::type_of::<$ty>(),)* }
            }

            /// # Safety
            ///
            /// `at` must hold a number of this kind.
            #[inline]
            pub(super) unsafe fn read(self, at: *const u8) -> Number {
                // SAFETY: the caller vouches for the type.
                unsafe { match self { $(Self::$variant => Number::$variant(at.cast::<$ty>().read()),)* } }
            }
        }

        impl Number {
            /// The type of this number.
            #[must_use]
            #[inline]
            pub const fn kind(self) -> NumberKind {
                match self { $(Self::$variant(_) => NumberKind::$variant,)* }
            }

            /// The nearest `f64`.
            #[must_use]
            pub fn to_f64(self) -> f64 {
                match self { $(Self::$variant(n) => n as f64,)* }
            }

            /// # Safety
            ///
            /// `at` must be writable memory for a number of this number's kind.
            #[inline]
            pub(super) unsafe fn write(self, at: *mut u8) {
                // SAFETY: the caller vouches for the type.
                unsafe { match self { $(Self::$variant(n) => at.cast::<$ty>().write(n),)* } }
            }
        }

        impl fmt::Display for Number {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                // `Debug` keeps a float's point, and uses an exponent for extremes.
                match self { $(Self::$variant(n) => fmt::Debug::fmt(n, f),)* }
            }
        }

        $(
            impl From<$ty> for Number {
                #[inline]
                fn from(n: $ty) -> Self {
                    Self::$variant(n)
                }
            }

            // SAFETY: `read` and `write` pair this kind with this type.
            reflect_as!(unsafe [] $ty => Kind::Number(NumberKind::$variant));
        )*
    };
}

numbers! {
    integers: I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize,
        U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, Usize usize;
    floats: F32 f32, F64 f64
}

impl NumberKind {
    /// Whether this is `f32` or `f64`.
    #[must_use]
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

impl Number {
    /// The value as an `i128`, if it is whole and fits.
    #[must_use]
    pub fn to_i128(self) -> Option<i128> {
        if let Self::I128(n) = self.cast(NumberKind::I128)? { Some(n) } else { None }
    }

    /// [`Number::cast`], with an error that says why the number does not fit.
    pub(crate) fn try_cast(self, kind: NumberKind) -> Result<Self> {
        self.cast(kind).ok_or_else(|| {
            let ((least, greatest), name) = (kind.range(), kind.name());
            let message = if kind.is_float() && !self.kind().is_float() {
                format!("`{name}` cannot hold {self} exactly; give a float, or widen the type")
            } else {
                let sort = if kind.is_float() { "number" } else { "whole number" };
                format!("{self} does not fit `{name}`; give a {sort} from {least} to {greatest}")
            };
            Error::new(ErrorKind::OutOfRange, message)
        })
    }
}
