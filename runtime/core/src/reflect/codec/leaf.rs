//! The types that are encoded by themselves alone.

use super::tail::Tail;
use super::wire::{Cursor, Extent, WireError, zigzag};
use crate::reflect::copy::copy_bytes;
use crate::reflect::{Kind, Type};

/// Accounts for memory that is about to be allocated.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn spend(allowance: &mut usize, bytes: usize) -> Result<(), WireError> {
    *allowance = allowance.checked_sub(bytes).ok_or(WireError::Allocation)?;
    Ok(())
}

pub(super) trait Plain: Sized + 'static {
    fn write(&self, out: &mut Tail<'_>);
    fn read(cursor: &mut Cursor<'_>, allowance: &mut usize) -> Result<Self, WireError>;
}

macro_rules! leaves {
    ($d:tt $($leaf:ident $ty:ident: |$value:ident, $out:ident| $write:expr, |$cursor:ident, $allowance:pat_param| $read:expr;)*) => {
        /// Which [`Plain`] type a value is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Leaf {
            $($leaf,)*
        }

        impl Leaf {
            pub(crate) fn of(ty: &Type) -> Option<Self> {
                // An adapter may give one of these types another form.
                let is_adapted = !matches!(ty.kind, Kind::Bool | Kind::Char | Kind::Number(_) | Kind::String);
                [$((ty.is::<$ty>(), Self::$leaf),)*].into_iter().find(|it| it.0 && !is_adapted).map(|it| it.1)
            }
        }

        /// Evaluates `body` with `T` standing for the type of `leaf`.
        macro_rules! with_type {
            ($d of:expr, $d T:ident => $d body:expr) => {
                match $d of {
                    $(Leaf::$leaf => { type $d T = $ty; $d body })*
                }
            };
        }
        pub(super) use with_type;

        $(impl Plain for $ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(&self, $out: &mut Tail<'_>) {
                let $value = self;
                $write
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read($cursor: &mut Cursor<'_>, $allowance: &mut usize) -> Result<Self, WireError> {
                $read
            }
        })*
    };
}

leaves! { $
    Bool bool: |it, out| out.bytes(&[(*it).into()]), |cursor, _| cursor.bool();
    Char char: |it, out| out.uint((*it).into()), |cursor, _| cursor.char();
    U8 u8: |it, out| out.bytes(&[*it]), |cursor, _| cursor.byte();
    I8 i8: |it, out| out.bytes(&it.to_le_bytes()), |cursor, _| cursor.array().map(i8::from_le_bytes);
    U16 u16: |it, out| out.uint((*it).into()), |cursor, _| cursor.uint_as();
    I16 i16: |it, out| out.uint(zigzag((*it).into())), |cursor, _| cursor.int_as();
    U32 u32: |it, out| out.uint((*it).into()), |cursor, _| cursor.uint_as();
    I32 i32: |it, out| out.uint(zigzag((*it).into())), |cursor, _| cursor.int_as();
    U64 u64: |it, out| out.uint(*it), |cursor, _| cursor.uint();
    I64 i64: |it, out| out.uint(zigzag(*it)), |cursor, _| cursor.int();
    F32 f32: |it, out| out.bytes(&it.to_le_bytes()), |cursor, _| cursor.f32();
    F64 f64: |it, out| out.bytes(&it.to_le_bytes()), |cursor, _| cursor.f64();
    String String: |it, out| write_string(it, out), |cursor, allowance| read_string(cursor, allowance);
}

impl Leaf {
    #[inline]
    pub(super) fn extent(self) -> Extent {
        match self {
            Self::Bool | Self::U8 | Self::I8 => Extent::Fixed(1),
            Self::F32 => Extent::Fixed(4),
            Self::F64 => Extent::Fixed(8),
            Self::String => Extent::Counted,
            Self::Char | Self::U16 | Self::I16 | Self::U32 | Self::I32 | Self::U64 | Self::I64 => {
                Extent::Uint
            }
        }
    }

    /// Whether its encoding is its memory, and any bytes are a value.
    pub(super) fn is_raw(self) -> bool {
        matches!(self, Self::U8 | Self::I8)
            || (matches!(self, Self::F32 | Self::F64) && cfg!(target_endian = "little"))
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_string(text: &str, out: &mut Tail<'_>) {
    out.uint(text.len() as u64);
    out.bytes(text.as_bytes());
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read_string(cursor: &mut Cursor<'_>, allowance: &mut usize) -> Result<String, WireError> {
    let bytes = cursor.bytes()?;
    spend(allowance, bytes.len())?;
    // Short ASCII is the usual case, and is checked in line.
    if !bytes.is_ascii() && std::str::from_utf8(bytes).is_err() {
        return Err(WireError::Invalid);
    }
    let mut text = Vec::with_capacity(bytes.len());
    // SAFETY: there is room for the bytes, which have just been found to be UTF-8.
    unsafe {
        copy_bytes(bytes.as_ptr(), text.as_mut_ptr(), bytes.len());
        text.set_len(bytes.len());
        Ok(String::from_utf8_unchecked(text))
    }
}
