//! The shapes of a binary file's values, which the file states once.

use std::ops::Index;

use crate::reflect::codec::wire::{Cursor, Extent, WireError, put_count, put_uint};
use crate::serial::strings::{StrId, Strings};

/// A built-in shape's code, or [`FIRST_DEFINED`] plus a place in the file's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShapeId(pub(crate) u32);

/// Codes below this are kept for built-in shapes.
const FIRST_DEFINED: u32 = 32;

/// A shape that needs no definition. The discriminants are the format's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basic {
    /// Any value, with a tag on each part.
    Tagged = 0,
    Bool = 1,
    Char = 2,
    U8 = 3,
    I8 = 4,
    U16 = 5,
    I16 = 6,
    U32 = 7,
    I32 = 8,
    U64 = 9,
    I64 = 10,
    U128 = 11,
    I128 = 12,
    F32 = 13,
    F64 = 14,
    String = 15,
    Name = 16,
    Reference = 17,
    /// A struct's shape, then a value of it.
    Instanced = 18,
}

static BASIC: [Shape; 19] = {
    use {Basic::*, Shape::Basic as B};
    [
        B(Tagged),
        B(Bool),
        B(Char),
        B(U8),
        B(I8),
        B(U16),
        B(I16),
        B(U32),
        B(I32),
        B(U64),
        B(I64),
        B(U128),
        B(I128),
        B(F32),
        B(F64),
        B(String),
        B(Name),
        B(Reference),
        B(Instanced),
    ]
};

impl Basic {
    pub(crate) const fn id(self) -> ShapeId {
        ShapeId(self as u32)
    }

    pub(crate) fn is_integer(self) -> bool {
        (Self::U8 as u8..=Self::I128 as u8).contains(&(self as u8))
    }
}

/// The low two bits of a reference that is not null; the rest is an index.
pub(crate) mod link {
    pub(crate) const OBJECT: u64 = 1;
    pub(crate) const IMPORT: u64 = 2;
    /// A string: the path of a weak reference's target, which the file does not need.
    pub(crate) const PATH: u64 = 3;
}

#[derive(Debug)]
pub(crate) enum Shape {
    Basic(Basic),
    Option(ShapeId),
    List(ShapeId),
    Array(ShapeId, u32),
    Tuple(Vec<ShapeId>),
    Map(ShapeId, ShapeId),
    Struct(StructShape),
    /// Each variant's name and payload.
    Enum(Vec<(StrId, Option<ShapeId>)>),
}

#[derive(Debug)]
pub(crate) struct StructShape {
    /// The type's path; empty for a variant's payload.
    pub(crate) name: StrId,
    /// Each version's record key and number.
    pub(crate) versions: Vec<(StrId, u32)>,
    pub(crate) fields: Vec<(StrId, ShapeId)>,
}

/// A file's shapes. Every index in it has been checked.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    defined: Vec<Shape>,
    /// For each definition, whether it is an enum with no payloads.
    plain_enums: Vec<bool>,
}

impl Index<ShapeId> for Schema {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        match id.0.checked_sub(FIRST_DEFINED) {
            Some(place) => &self.defined[place as usize],
            None => &BASIC[id.0 as usize],
        }
    }
}

fn checked_shape(code: u64, defined: usize) -> Result<ShapeId, WireError> {
    let known = match code.checked_sub(FIRST_DEFINED.into()) {
        Some(place) => place < defined as u64,
        None => code < BASIC.len() as u64,
    };
    u32::try_from(code).ok().filter(|_| known).map(ShapeId).ok_or(WireError::Invalid)
}

/// Reads a count, then that many items. Memory grows only as items really arrive.
pub(super) fn counted<'a, T>(
    cursor: &mut Cursor<'a>,
    mut item: impl FnMut(&mut Cursor<'a>) -> Result<T, WireError>,
) -> Result<Vec<T>, WireError> {
    (0..cursor.count()?).map(|_| item(cursor)).collect()
}

impl Schema {
    /// Gives a number to a shape that is defined later, so that it can hold itself.
    pub(crate) fn declare(&mut self) -> ShapeId {
        self.defined.push(Shape::Tuple(Vec::new()));
        ShapeId(FIRST_DEFINED + self.defined.len() as u32 - 1)
    }

    pub(crate) fn define(&mut self, id: ShapeId, shape: Shape) {
        self.defined[(id.0 - FIRST_DEFINED) as usize] = shape;
    }

    /// Checks a code that came from the file.
    pub(crate) fn id(&self, code: u64) -> Result<ShapeId, WireError> {
        checked_shape(code, self.defined.len())
    }

    /// How to pass over a value of this shape, if it is one of the usual leaves.
    #[inline]
    pub(super) fn extent(&self, id: ShapeId) -> Option<Extent> {
        let Shape::Basic(basic) = self[id] else { return None };
        Some(match basic {
            Basic::U16
            | Basic::I16
            | Basic::U32
            | Basic::I32
            | Basic::U64
            | Basic::I64
            | Basic::Name => Extent::Uint,
            Basic::Bool | Basic::U8 | Basic::I8 => Extent::Fixed(1),
            Basic::F32 => Extent::Fixed(4),
            Basic::F64 => Extent::Fixed(8),
            Basic::String => Extent::Counted,
            _ => return None,
        })
    }

    /// Whether a map with keys of this shape is a record in the document model.
    pub(crate) fn is_text_key(&self, id: ShapeId) -> bool {
        match self[id] {
            Shape::Basic(Basic::String | Basic::Name | Basic::Char) => true,
            Shape::Basic(basic) => basic.is_integer(),
            _ => self.plain_enums[(id.0 - FIRST_DEFINED) as usize],
        }
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        let put = |out: &mut Vec<u8>, numbers: &[u32]| {
            numbers.iter().for_each(|&number| put_uint(out, number.into()));
        };
        put_count(out, self.defined.len());
        for shape in &self.defined {
            match shape {
                Shape::Basic(_) => unreachable!("built-in shapes are never defined"),
                Shape::Option(inner) => put(out, &[1, inner.0]),
                Shape::List(item) => put(out, &[2, item.0]),
                Shape::Array(item, length) => put(out, &[3, item.0, *length]),
                Shape::Tuple(items) => {
                    put(out, &[4, items.len() as u32]);
                    items.iter().for_each(|item| put(out, &[item.0]));
                }
                Shape::Map(key, value) => put(out, &[5, key.0, value.0]),
                Shape::Struct(shape) => {
                    put(out, &[6, shape.name.0, shape.versions.len() as u32]);
                    shape.versions.iter().for_each(|(key, number)| put(out, &[key.0, *number]));
                    put_count(out, shape.fields.len());
                    shape.fields.iter().for_each(|(name, field)| put(out, &[name.0, field.0]));
                }
                Shape::Enum(variants) => {
                    put(out, &[7, variants.len() as u32]);
                    for (name, payload) in variants {
                        put(out, &[name.0, payload.map_or(0, |payload| payload.0 + 1)]);
                    }
                }
            }
        }
    }

    pub(crate) fn read(cursor: &mut Cursor<'_>, strings: &Strings) -> Result<Self, WireError> {
        let count = { *cursor }.count()?;
        let shape = |cursor: &mut Cursor<'_>| checked_shape(cursor.uint()?, count);
        let text = |cursor: &mut Cursor<'_>| strings.id(cursor.uint()?).ok_or(WireError::Invalid);
        let defined = counted(cursor, |cursor| {
            Ok(match cursor.uint()? {
                1 => Shape::Option(shape(cursor)?),
                2 => Shape::List(shape(cursor)?),
                3 => Shape::Array(shape(cursor)?, cursor.uint_as()?),
                4 => Shape::Tuple(counted(cursor, shape)?),
                5 => Shape::Map(shape(cursor)?, shape(cursor)?),
                6 => Shape::Struct(StructShape {
                    name: text(cursor)?,
                    versions: counted(cursor, |cursor| Ok((text(cursor)?, cursor.uint_as()?)))?,
                    fields: counted(cursor, |cursor| Ok((text(cursor)?, shape(cursor)?)))?,
                }),
                7 => Shape::Enum(counted(cursor, |cursor| {
                    let name = text(cursor)?;
                    let payload = cursor.uint()?.checked_sub(1);
                    Ok((name, payload.map(|code| checked_shape(code, count)).transpose()?))
                })?),
                _ => return Err(WireError::Invalid),
            })
        })?;
        let is_plain = |shape: &Shape| match shape {
            Shape::Enum(variants) => variants.iter().all(|(_, payload)| payload.is_none()),
            _ => false,
        };
        Ok(Self { plain_enums: defined.iter().map(is_plain).collect(), defined })
    }
}
