//! Finds the values that `serde_json` writes without complaint, and reads back as others.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Result};

/// Writes nothing, and refuses what JSON would turn into `null` although it is something.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    /// The value is the content of a `Some`.
    in_some: bool,
}

impl Probe {
    fn float(is_finite: bool) -> Result<()> {
        if is_finite { Ok(()) } else { Err(Error::custom("JSON has no NaN and no infinity")) }
    }

    fn null(self) -> Result<()> {
        if self.in_some {
            Err(Error::custom("JSON writes a `Some` of nothing as it writes `None`"))
        } else {
            Ok(())
        }
    }
}

macro_rules! methods {
    ($result:ty = $value:expr; $($method:ident($($parameter:ty),*))*) => {
        $(#[inline]
        fn $method(self, $(_: $parameter),*) -> Result<$result> {
            Ok($value)
        })*
    };
}

impl Serializer for Probe {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { () = ();
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_unit_variant(&'static str, u32, &'static str)
    }

    methods! { Self = Self::default();
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(&'static str, usize) serialize_struct(&'static str, usize)
        serialize_tuple_variant(&'static str, u32, &'static str, usize)
        serialize_struct_variant(&'static str, u32, &'static str, usize)
    }

    fn serialize_f32(self, value: f32) -> Result<()> {
        Self::float(value.is_finite())
    }

    fn serialize_f64(self, value: f64) -> Result<()> {
        Self::float(value.is_finite())
    }

    fn serialize_none(self) -> Result<()> {
        self.null()
    }

    fn serialize_unit(self) -> Result<()> {
        self.null()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<()> {
        self.null()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, content: &T) -> Result<()> {
        content.serialize(Self { in_some: true })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        content: &T,
    ) -> Result<()> {
        content.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        content: &T,
    ) -> Result<()> {
        content.serialize(Self::default())
    }
}

macro_rules! compounds {
    ($($compound:ident: $($method:ident($($name:ty)?))+;)*) => {
        $(impl ser::$compound for Probe {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? part: &T) -> Result<()> {
                part.serialize(*self)
            })+

            methods! { () = (); end() }
        })*
    };
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(&'static str);
    SerializeStructVariant: serialize_field(&'static str);
}
