//! Writing and reading plain fields by an op list, with no view and no call for each.

use std::slice;

use super::Place;
use super::leaf::{Leaf, Plain, spend, with_type};
use super::tail::Tail;
use super::wire::{Cursor, Extent, WireError};
use crate::reflect::copy::copy_bytes;
use crate::reflect::{Kind, Type, ValueMut, ValueRef, Variant};

#[derive(Clone, Copy)]
enum OpCode {
    One(Leaf),
    /// This many bytes, which are raw leaves.
    Raw(usize),
    /// An array of this length.
    Array(Leaf, usize),
    Vec(Leaf),
    /// A `Vec<u8>`.
    Bytes,
    /// A one-byte enum with no payloads, whose tags count from zero, and how many it has.
    Tag(u8),
    /// A saved field that the type no longer has.
    Skip(Extent),
}

/// Fields of a `root` that are encoded one after another.
pub(crate) struct Run {
    root: &'static Type,
    ops: Vec<(usize, OpCode)>,
}

fn code_of(ty: &'static Type) -> Option<OpCode> {
    let or_raw =
        |leaf: Leaf, code| if leaf.is_raw() { OpCode::Raw(ty.layout.size()) } else { code };
    match ty.kind() {
        Kind::Array(array) if array.length() > 0 => {
            Leaf::of(array.element()).map(|leaf| or_raw(leaf, OpCode::Array(leaf, array.length())))
        }
        Kind::List(list) if list.rebuilt.is_none() => {
            let leaf =
                Leaf::of(list.element).filter(|leaf| with_type!(leaf, T => ty.is::<Vec<T>>()))?;
            Some(if leaf == Leaf::U8 { OpCode::Bytes } else { OpCode::Vec(leaf) })
        }
        Kind::Enum(body) => {
            let counts = |variant: &Variant| variant.discriminant() == variant.index() as i128;
            let is_byte = ty.layout.size() == 1 && !ty.needs_drop() && !body.has_payloads();
            let count = u8::try_from(body.variants().len()).ok()?;
            (is_byte && body.variants().iter().all(counts)).then_some(OpCode::Tag(count))
        }
        _ => Leaf::of(ty).map(|leaf| or_raw(leaf, OpCode::One(leaf))),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_all<T: Plain>(items: &[T], out: &mut Tail<'_>) {
    for item in items {
        item.write(out);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read_vec<T: Plain>(cursor: &mut Cursor<'_>, allowance: &mut usize) -> Result<Vec<T>, WireError> {
    let count = cursor.count()?;
    spend(allowance, count.saturating_mul(size_of::<T>()))?;
    let mut items = Vec::with_capacity(count);
    for _ in 0..count {
        items.push(T::read(cursor, allowance)?);
    }
    Ok(items)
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
        match (self.ops.last_mut(), code_of(place.ty()).expect("the caller asked `takes`")) {
            (Some((start, OpCode::Raw(length))), OpCode::Raw(more))
                if *start + *length == place.offset =>
            {
                *length += more
            }
            (_, code) => self.ops.push((place.offset, code)),
        }
    }

    pub(crate) fn push_skip(&mut self, extent: Extent) {
        self.ops.push((0, OpCode::Skip(extent)));
    }

    /// # Panics
    ///
    /// If `other` has another root.
    pub(crate) fn append(&mut self, other: &Self) {
        assert!(other.root == self.root);
        self.ops.extend_from_slice(&other.ops);
    }

    pub(crate) fn write(&self, value: ValueRef<'_>, out: &mut Vec<u8>) {
        assert!(value.ty() == self.root);
        let out = &mut Tail::new(out);
        for &(offset, code) in &self.ops {
            // SAFETY: the value is a `root`, so `push` saw that it has what `code` says at `offset`.
            // Raw leaves have no padding.
            unsafe {
                let at = value.address().add(offset);
                match code {
                    OpCode::One(leaf) => with_type!(leaf, T => (*at.cast::<T>()).write(out)),
                    OpCode::Raw(length) => out.bytes(slice::from_raw_parts(at, length)),
                    OpCode::Array(leaf, length) => {
                        with_type!(leaf, T => write_all(slice::from_raw_parts(at.cast::<T>(), length), out));
                    }
                    OpCode::Vec(leaf) => with_type!(leaf, T => {
                        let items = &*at.cast::<Vec<T>>();
                        out.uint(items.len() as u64);
                        write_all(items, out);
                    }),
                    OpCode::Bytes => {
                        let bytes = &*at.cast::<Vec<u8>>();
                        out.uint(bytes.len() as u64);
                        out.bytes(bytes);
                    }
                    OpCode::Tag(_) => out.uint((*at).into()),
                    OpCode::Skip(_) => unreachable!("only a run that reads skips"),
                }
            }
        }
    }

    /// Overwrites the fields, and takes what it allocates from `allowance`. After an error the value
    /// is valid, and partly written.
    pub(crate) fn read(
        &self,
        value: ValueMut<'_>,
        input: &mut Cursor<'_>,
        allowance: &mut usize,
    ) -> Result<(), WireError> {
        assert!(value.ty() == self.root);
        // A copy can stay in registers.
        let cursor = &mut { *input };
        // SAFETY: the value is a `root`, and the view is exclusive.
        unsafe { self.read_at(value.address(), cursor, allowance)? };
        *input = *cursor;
        Ok(())
    }

    /// Passes over the fields, and checks only that they are there.
    #[inline]
    pub(crate) fn skip(&self, cursor: &mut Cursor<'_>) -> Result<(), WireError> {
        for &(_, code) in &self.ops {
            let (extent, count) = match code {
                OpCode::Raw(length) => {
                    cursor.take(length)?;
                    continue;
                }
                OpCode::One(leaf) => (leaf.extent(), 1),
                OpCode::Array(leaf, length) => (leaf.extent(), length),
                OpCode::Vec(leaf) => (leaf.extent(), cursor.count()?),
                OpCode::Bytes => (Extent::Counted, 1),
                OpCode::Tag(_) => (Extent::Uint, 1),
                OpCode::Skip(extent) => (extent, 1),
            };
            (0..count).try_for_each(|_| cursor.skip(extent))?;
        }
        Ok(())
    }

    /// Appends `count` elements to a list of the root type, each a default that is then
    /// [`read`](Self::read). An error comes with the index of its element.
    ///
    /// # Panics
    ///
    /// If `list` is not such a list.
    pub(crate) fn read_list(
        &self,
        list: ValueMut<'_>,
        count: usize,
        input: &mut Cursor<'_>,
        allowance: &mut usize,
    ) -> Result<(), (usize, WireError)> {
        let Kind::List(operations) = list.ty().kind else { panic!("the caller found a list") };
        let (ty, cursor) = (operations.element, &mut { *input });
        assert!(ty == self.root);
        // SAFETY: the view is exclusive, and there is room for `count` more. Each is a valid `root`
        // before it is read into or counted. If `init` panics, the new ones are leaked.
        let read = unsafe {
            operations.with_buffer(list.address(), |buffer| {
                let (first, start) = (operations.reserve)(buffer, count);
                for index in 0..count {
                    let at = first.add((start + index) * ty.layout.size());
                    ty.init(at);
                    if let Err(error) = self.read_at(at, cursor, allowance) {
                        (operations.set_len)(buffer, start + index + 1);
                        return Err((index, error));
                    }
                }
                (operations.set_len)(buffer, start + count);
                Ok(())
            })
        };
        *input = *cursor;
        read
    }

    /// # Safety
    ///
    /// `root` must be a value of the root type that nothing else borrows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn read_at(
        &self,
        root: *mut u8,
        cursor: &mut Cursor<'_>,
        allowance: &mut usize,
    ) -> Result<(), WireError> {
        for &(offset, code) in &self.ops {
            // SAFETY: `push` saw that the value has what `code` says at `offset`. Any bytes are a value
            // of a raw leaf, and a tag is checked against the number of variants.
            unsafe {
                let at = root.add(offset);
                match code {
                    OpCode::One(leaf) => {
                        with_type!(leaf, T => *at.cast::<T>() = T::read(cursor, allowance)?)
                    }
                    OpCode::Raw(length) => copy_bytes(cursor.take(length)?.as_ptr(), at, length),
                    OpCode::Skip(extent) => cursor.skip(extent)?,
                    OpCode::Array(leaf, length) => with_type!(leaf, T => {
                        for item in slice::from_raw_parts_mut(at.cast::<T>(), length) {
                            *item = T::read(cursor, allowance)?;
                        }
                    }),
                    OpCode::Vec(leaf) => {
                        with_type!(leaf, T => *at.cast::<Vec<T>>() = read_vec(cursor, allowance)?)
                    }
                    OpCode::Bytes => {
                        let bytes = cursor.bytes()?;
                        spend(allowance, bytes.len())?;
                        *at.cast::<Vec<u8>>() = bytes.to_vec();
                    }
                    OpCode::Tag(count) => match cursor.small_uint()? {
                        tag if tag < count.into() => at.write(tag as u8),
                        _ => return Err(WireError::Invalid),
                    },
                }
            }
        }
        Ok(())
    }
}
