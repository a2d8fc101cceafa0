//! Writing and reading plain fields by an op list, with no view and no call for each.

use super::Place;
use super::wire::{Cursor, MAX_UINT_BYTES, WireError, pack, zigzag};
use crate::reflect::{Kind, ListType, NumberKind, Type, ValueMut, ValueRef, Variant};

/// A type that is encoded by itself alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaf {
    Bool,
    Char,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
    String,
}

impl Leaf {
    pub(crate) fn of(ty: &Type) -> Option<Self> {
        const WIDE: bool = usize::BITS == u64::BITS;
        Some(match ty.kind {
            Kind::Bool => Self::Bool,
            Kind::Char => Self::Char,
            Kind::String => Self::String,
            Kind::Number(NumberKind::U8) => Self::U8,
            Kind::Number(NumberKind::I8) => Self::I8,
            Kind::Number(NumberKind::U16) => Self::U16,
            Kind::Number(NumberKind::I16) => Self::I16,
            Kind::Number(NumberKind::U32) => Self::U32,
            Kind::Number(NumberKind::I32) => Self::I32,
            Kind::Number(NumberKind::U64) => Self::U64,
            Kind::Number(NumberKind::I64) => Self::I64,
            Kind::Number(NumberKind::Usize) if WIDE => Self::U64,
            Kind::Number(NumberKind::Isize) if WIDE => Self::I64,
            Kind::Number(NumberKind::F32) => Self::F32,
            Kind::Number(NumberKind::F64) => Self::F64,
            _ => return None,
        })
    }

    /// Whether its encoding is its memory, and any bytes are a value.
    fn is_raw(self) -> bool {
        match self {
            Self::U8 | Self::I8 => true,
            Self::F32 | Self::F64 => cfg!(target_endian = "little"),
            _ => false,
        }
    }
}

/// Neighbouring leaves of one type.
#[derive(Clone, Copy)]
struct Row {
    leaf: Leaf,
    size: usize,
}

enum Code {
    One(Leaf),
    /// A fixed number of leaves: an array, or fields that lie as one.
    Fixed(Row, usize),
    /// A `Vec` of leaves other than strings, which need no drop.
    Vec(Row, &'static ListType),
    /// A one-byte enum with no payloads, whose tags count from zero, and how many it has.
    Tag(u8),
}

/// Fields of a `root` that are encoded one after another.
pub(crate) struct Run {
    root: &'static Type,
    ops: Vec<(usize, Code)>,
}

fn row_of(ty: &Type) -> Option<Row> {
    Leaf::of(ty).map(|leaf| Row { leaf, size: ty.layout.size() })
}

fn code_of(ty: &'static Type) -> Option<Code> {
    match ty.kind {
        Kind::Array(array) if array.length() > 0 => {
            Some(Code::Fixed(row_of(array.element())?, array.length()))
        }
        Kind::List(list) if list.ring.is_none() => row_of(list.element)
            .filter(|row| row.leaf != Leaf::String)
            .map(|row| Code::Vec(row, list)),
        Kind::Enum(body) => {
            let counts = |variant: &Variant| variant.discriminant() == variant.index() as i128;
            let is_byte = ty.layout.size() == 1 && !ty.needs_drop() && !body.has_payloads();
            let count = u8::try_from(body.variants().len()).ok()?;
            (is_byte && body.variants().iter().all(counts)).then_some(Code::Tag(count))
        }
        _ => Leaf::of(ty).map(Code::One),
    }
}

impl Run {
    pub(crate) fn new(root: &'static Type) -> Self {
        Self { root, ops: Vec::new() }
    }

    /// Whether [`push`](Self::push) takes a place of this type.
    pub(crate) fn takes(ty: &'static Type) -> bool {
        code_of(ty).is_some()
    }

    /// # Panics
    ///
    /// If the place is in another root, or a run does not take its type.
    pub(crate) fn push(&mut self, place: Place) {
        assert!(place.root == self.root);
        let code = code_of(place.ty()).expect("the caller asked `takes`");
        if let (Code::One(_), Some(row), Some((start, last))) =
            (&code, row_of(place.ty()), self.ops.last_mut())
        {
            let count = match *last {
                Code::One(leaf) if leaf == row.leaf => 1,
                Code::Fixed(before, count) if before.leaf == row.leaf => count,
                _ => 0,
            };
            if count > 0 && *start + count * row.size == place.offset {
                *last = Code::Fixed(row, count + 1);
                return;
            }
        }
        self.ops.push((place.offset, code));
    }

    #[inline]
    pub(crate) fn write(&self, value: ValueRef<'_>, out: &mut Vec<u8>) {
        assert!(value.ty() == self.root);
        for (offset, code) in &self.ops {
            // SAFETY: the value is a `root`, so `push` saw that it has what `code` says at `offset`.
            unsafe {
                let at = value.address().add(*offset);
                match *code {
                    Code::One(leaf) => write_leaf(leaf, at, out),
                    Code::Fixed(row, count) => write_row(row, at, count, out),
                    Code::Vec(row, list) => {
                        let (first, count) = (list.head)(at);
                        write_uint(count as u64, out);
                        write_row(row, first, count, out);
                    }
                    Code::Tag(_) => write_uint((*at).into(), out),
                }
            }
        }
    }

    /// Overwrites the fields, and takes what it allocates from `allowance`. After an error the value
    /// is valid, and partly written.
    #[inline]
    pub(crate) fn read(
        &self,
        value: ValueMut<'_>,
        input: &mut Cursor<'_>,
        allowance: &mut usize,
    ) -> Result<(), WireError> {
        assert!(value.ty() == self.root);
        // A copy can stay in registers.
        let mut cursor = *input;
        for (offset, code) in &self.ops {
            // SAFETY: as in `write`, and the view is exclusive. A `Vec` is emptied first, which is a
            // plain change of length as its leaves need no drop, and is given its length only once
            // every element is written. A tag is checked against the number of variants.
            unsafe {
                let at = value.address().add(*offset);
                match *code {
                    Code::One(leaf) => read_leaf(leaf, at, &mut cursor, allowance)?,
                    Code::Fixed(row, count) => read_row(row, at, count, &mut cursor, allowance)?,
                    Code::Vec(row, list) => {
                        let count = cursor.count()?;
                        spend(allowance, count.saturating_mul(row.size))?;
                        (list.set_len)(at, 0);
                        let (first, _) = (list.reserve)(at, count);
                        read_row(row, first, count, &mut cursor, allowance)?;
                        (list.set_len)(at, count);
                    }
                    Code::Tag(count) => match cursor.uint_as::<u8>()? {
                        tag if tag < count => at.write(tag),
                        _ => return Err(WireError::Invalid),
                    },
                }
            }
        }
        *input = cursor;
        Ok(())
    }
}

#[inline(always)]
fn spend(allowance: &mut usize, bytes: usize) -> Result<(), WireError> {
    *allowance = allowance.checked_sub(bytes).ok_or(WireError::Allocation)?;
    Ok(())
}

/// [`put_uint`](super::wire::put_uint), with one check of the capacity and one store.
#[inline(always)]
fn write_uint(value: u64, out: &mut Vec<u8>) {
    out.reserve(MAX_UINT_BYTES);
    let length = out.len();
    // SAFETY: there is room for the nine bytes that are written at most, and the new length covers
    // only written ones.
    unsafe {
        let end = out.as_mut_ptr().add(length);
        if value >> 56 == 0 {
            let (word, used) = pack(value);
            end.cast::<u64>().write_unaligned(word.to_le());
            out.set_len(length + used);
        } else {
            end.write(0);
            end.add(1).cast::<u64>().write_unaligned(value.to_le());
            out.set_len(length + MAX_UINT_BYTES);
        }
    }
}

/// # Safety
///
/// `at` must point at a value of the type that `leaf` stands for.
#[inline(always)]
unsafe fn write_leaf(leaf: Leaf, at: *const u8, out: &mut Vec<u8>) {
    // SAFETY: the caller vouches for the type.
    unsafe {
        match leaf {
            Leaf::Bool | Leaf::U8 | Leaf::I8 => out.push(*at),
            Leaf::U16 => write_uint((*at.cast::<u16>()).into(), out),
            Leaf::I16 => write_uint(zigzag((*at.cast::<i16>()).into()), out),
            Leaf::U32 | Leaf::Char => write_uint((*at.cast::<u32>()).into(), out),
            Leaf::I32 => write_uint(zigzag((*at.cast::<i32>()).into()), out),
            Leaf::U64 => write_uint(*at.cast::<u64>(), out),
            Leaf::I64 => write_uint(zigzag(*at.cast::<i64>()), out),
            Leaf::F32 => out.extend_from_slice(&(*at.cast::<u32>()).to_le_bytes()),
            Leaf::F64 => out.extend_from_slice(&(*at.cast::<u64>()).to_le_bytes()),
            Leaf::String => {
                let text = &*at.cast::<String>();
                write_uint(text.len() as u64, out);
                out.extend_from_slice(text.as_bytes());
            }
        }
    }
}

/// # Safety
///
/// `first` must point at `count` neighbouring values of the row's type.
#[inline(always)]
unsafe fn write_row(row: Row, first: *const u8, count: usize, out: &mut Vec<u8>) {
    // SAFETY: the caller vouches for the values, and raw leaves have no padding.
    unsafe {
        if row.leaf.is_raw() {
            out.extend_from_slice(std::slice::from_raw_parts(first, count * row.size));
        } else {
            (0..count).for_each(|index| write_leaf(row.leaf, first.add(index * row.size), out));
        }
    }
}

/// # Safety
///
/// `at` must be writable memory for the type that `leaf` stands for, and hold a value if that is a
/// string.
#[inline(always)]
unsafe fn read_leaf(
    leaf: Leaf,
    at: *mut u8,
    cursor: &mut Cursor<'_>,
    allowance: &mut usize,
) -> Result<(), WireError> {
    // SAFETY: the caller vouches for the type, and the cursor gives only valid values of it.
    unsafe {
        match leaf {
            Leaf::Bool => at.cast::<bool>().write(cursor.bool()?),
            Leaf::Char => at.cast::<char>().write(cursor.char()?),
            Leaf::U8 | Leaf::I8 => at.write(cursor.byte()?),
            Leaf::U16 => at.cast::<u16>().write(cursor.uint_as()?),
            Leaf::I16 => at.cast::<i16>().write(cursor.int_as()?),
            Leaf::U32 => at.cast::<u32>().write(cursor.uint_as()?),
            Leaf::I32 => at.cast::<i32>().write(cursor.int_as()?),
            Leaf::U64 => at.cast::<u64>().write(cursor.uint()?),
            Leaf::I64 => at.cast::<i64>().write(cursor.int()?),
            Leaf::F32 => at.cast::<f32>().write(cursor.f32()?),
            Leaf::F64 => at.cast::<f64>().write(cursor.f64()?),
            Leaf::String => {
                let bytes = cursor.bytes()?;
                spend(allowance, bytes.len())?;
                // Short ASCII is the usual case, and is checked in line.
                let text = match bytes.is_ascii() {
                    true => std::str::from_utf8_unchecked(bytes),
                    false => std::str::from_utf8(bytes).map_err(|_| WireError::Invalid)?,
                };
                *at.cast::<String>() = text.to_owned();
            }
        }
    }
    Ok(())
}

/// # Safety
///
/// As for [`read_leaf`], for `count` neighbours.
#[inline(always)]
unsafe fn read_row(
    row: Row,
    first: *mut u8,
    count: usize,
    cursor: &mut Cursor<'_>,
    allowance: &mut usize,
) -> Result<(), WireError> {
    // SAFETY: the caller vouches for the memory, and any bytes are a value of a raw leaf.
    unsafe {
        if row.leaf.is_raw() {
            let bytes = cursor.take(count * row.size)?;
            first.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        } else {
            for index in 0..count {
                read_leaf(row.leaf, first.add(index * row.size), cursor, allowance)?;
            }
        }
    }
    Ok(())
}
