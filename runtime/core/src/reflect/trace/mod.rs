//! Finding the strong references in values, without recursion.

mod cursor;
mod entries;
mod schema;

use std::marker::PhantomData;
use std::ops::Range;

pub(crate) use cursor::{Cursor, Unmarked};
pub(crate) use entries::{Batch, BatchReader, HandlePass};
pub(crate) use schema::Schema;

use self::schema::{Indirect, Link, Shape, is_handle};
use super::list::RawSlice;
use super::{InstancedStructContainer, Kind, MapRef, ObjectId, Value, ValueRef, View};

/// An object with more elements than this in one field is large: it is left to a [`Cursor`], so that a
/// step can end inside it. The model test's objects are small, and must be large too.
pub(crate) const LONG: usize = if cfg!(test) { 2 } else { 1024 };

/// Hints that this address will soon be read. Any address is allowed.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    // SAFETY: a prefetch never faults, and changes no register or memory.
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Hints that this address will soon be written, so that other cores give up its line early.
#[inline(always)]
pub(crate) fn prefetch_for_write<T>(address: *const T) {
    // SAFETY: a prefetch never faults, and changes no register or memory. Processors without this one
    // treat it as doing nothing.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address.addr(), options(nostack, nomem, preserves_flags));
    }
    let _ = address;
}

/// The positions of the set bits of `word`, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

/// Up to 64 borrowed values of one type, at even distances, with their schema.
#[derive(Clone, Copy)]
pub(crate) struct Traced<'a> {
    first: *const u8,
    stride: usize,
    positions: u64,
    schema: &'static Schema,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Traced<'a> {
    /// # Safety
    ///
    /// For each set bit of `positions`, the address that many strides after `first` must hold a value
    /// of the schema's type that does not change during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn several(
        first: *const u8,
        stride: usize,
        positions: u64,
        schema: &'static Schema,
    ) -> Self {
        Self { first, stride, positions, schema, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// `at` must hold a value of the schema's type that does not change during `'a`.
    #[inline(always)]
    unsafe fn new(at: *const u8, schema: &'static Schema) -> Self {
        // SAFETY: the only position is at `at`.
        unsafe { Self::several(at, 0, 1, schema) }
    }

    #[inline(always)]
    pub(crate) fn prefetch(self) {
        self.schema.prefetch(self.fields(0).map(|(_, value)| value));
    }

    /// The position of each value, and the address of its field at `offset`.
    #[inline(always)]
    fn fields(self, offset: usize) -> impl Iterator<Item = (u32, *const u8)> {
        let first = self.first.wrapping_add(offset);
        ones(self.positions).map(move |n| (n, first.wrapping_add(n as usize * self.stride)))
    }

    fn of(value: ValueRef<'a>) -> Self {
        // SAFETY: the schema is that of the value's type.
        unsafe { Self::new(value.address(), Schema::of(value.ty())) }
    }
}

/// Scans values in two stages: first their own bytes, then what those point to.
#[derive(Default)]
pub(crate) struct Tracer<'a> {
    /// Lists of handles that are being prefetched.
    slices: Vec<&'a [ObjectId]>,
    /// Each address holds a field of that shape, unchanged during `'a`.
    parts: Vec<(*const u8, &'static Shape)>,
    /// The same for the fields of objects, each with its object's slot.
    fields: Vec<(*const u8, &'static Shape, u32)>,
    /// The stand-ins of adapted values, which wait here so that a chain of them needs no stack.
    stand_ins: Vec<Value>,
    /// The elements met so far inside the field that is being opened.
    elements: usize,
    /// The slots of objects that are too large to have been read whole. Some may be repeated.
    pub(crate) large: Vec<u32>,
}

impl<'a> Tracer<'a> {
    /// Appends the own handles of objects whose positions count from `first_slot`, and leaves the rest
    /// to [`Self::finish`].
    #[inline(always)]
    pub(crate) fn scan(&mut self, objects: Traced<'a>, first_slot: u32, out: &mut Vec<ObjectId>) {
        self.scan_values(objects, Some(first_slot), out);
    }

    fn scan_whole(&mut self, values: Traced<'a>, out: &mut Vec<ObjectId>) {
        self.scan_values(values, None, out);
    }

    /// Goes field by field, not value by value, so that each inner loop is a few instructions.
    #[inline(always)]
    fn scan_values(
        &mut self,
        values: Traced<'a>,
        first_slot: Option<u32>,
        out: &mut Vec<ObjectId>,
    ) {
        let schema = values.schema;
        for &offset in &schema.handles {
            for (_, field) in values.fields(offset) {
                // SAFETY: the schema says that a handle is there.
                let id = unsafe { field.cast::<ObjectId>().read() };
                if !id.is_null() {
                    out.push(id);
                }
            }
        }
        for &(offset, read) in &schema.vectors {
            for (position, field) in values.fields(offset) {
                // SAFETY: the schema says that a `Vec` of handles is there, and that this reads it.
                let handles = unsafe { as_handles(read(field)) };
                let Some(last) = handles.last() else { continue };
                match first_slot {
                    Some(first) if handles.len() > LONG => {
                        self.large.push(first + position);
                        continue;
                    }
                    Some(_) => {}
                    None => self.elements += handles.len(),
                }
                prefetch(handles.as_ptr());
                prefetch(last);
                self.slices.push(handles);
            }
        }
        for Indirect { offset, shape } in &schema.parts {
            for (position, field) in values.fields(*offset) {
                // SAFETY: the schema says that a field of this shape is there.
                let len = unsafe { count(field, shape) };
                match first_slot {
                    _ if len == 0 => {}
                    Some(first) if len > LONG => self.large.push(first + position),
                    Some(first) => self.fields.push((field, shape, first + position)),
                    None => {
                        self.elements += len;
                        self.parts.push((field, shape));
                    }
                }
            }
        }
    }

    /// Appends all that the scans left, but for large objects. Returns how many parts it opened.
    #[inline]
    pub(crate) fn finish(&mut self, out: &mut Vec<ObjectId>) -> usize {
        let mut opened = self.open_parts(usize::MAX, out);
        while let Some((field, shape, slot)) = self.fields.pop() {
            let slices = self.slices.len();
            self.elements = 0;
            // SAFETY: the invariant of `fields`.
            unsafe { self.open(field, shape, out) };
            opened += 1 + self.open_parts(LONG, out);
            if self.elements > LONG {
                self.parts.clear();
                self.slices.truncate(slices);
                self.large.push(slot);
            }
        }
        for handles in self.slices.drain(..) {
            // A copy of a known length is a few moves, where any other is a call.
            match *handles {
                [a] => out.push(a),
                [a, b] => out.extend([a, b]),
                [a, b, c] => out.extend([a, b, c]),
                _ => out.extend_from_slice(handles),
            }
        }
        if !self.stand_ins.is_empty() {
            opened += self.scan_stand_ins(out);
        }
        opened
    }

    /// Returns how many parts it opened.
    #[inline(never)]
    fn scan_stand_ins(&mut self, out: &mut Vec<ObjectId>) -> usize {
        let mut opened = 0;
        while let Some(stand_in) = self.stand_ins.pop() {
            // It does not live for `'a`, so it needs a tracer of its own.
            let mut inner = Tracer::default();
            inner.scan_whole(Traced::of(stand_in.as_ref()), out);
            opened += inner.open_parts(usize::MAX, out);
            self.stand_ins.append(&mut inner.stand_ins);
            inner.finish(out);
        }
        opened
    }

    /// Stops once more than `most` elements have been met. Returns how many parts it opened.
    #[inline(always)]
    fn open_parts(&mut self, most: usize, out: &mut Vec<ObjectId>) -> usize {
        let mut opened = 0;
        while self.elements <= most
            && let Some((field, shape)) = self.parts.pop()
        {
            // SAFETY: the invariant of `parts`.
            unsafe { self.open(field, shape, out) };
            opened += 1;
        }
        opened
    }

    /// # Safety
    ///
    /// The run must hold values of the link's type that do not change during `'a`.
    unsafe fn scan_run(&mut self, run: RawSlice, link: &Link, out: &mut Vec<ObjectId>) {
        if is_handle(link.ty) {
            // SAFETY: the elements are handles.
            return self.slices.push(unsafe { as_handles(run) });
        }
        // SAFETY: these elements are inside the run.
        unsafe { self.scan_elements(run.0, 0..run.1, link.ty.layout().size(), link.schema(), out) };
    }

    /// # Safety
    ///
    /// For each number in `range`, the address that many strides after `start` must hold a value of
    /// the schema's type that does not change during `'a`.
    unsafe fn scan_elements(
        &mut self,
        start: *const u8,
        range: Range<usize>,
        stride: usize,
        schema: &'static Schema,
        out: &mut Vec<ObjectId>,
    ) {
        for first in range.clone().step_by(64) {
            let positions = u64::MAX >> (64 - (range.end - first).min(64));
            // SAFETY: these positions are in the range.
            let values =
                unsafe { Traced::several(start.add(first * stride), stride, positions, schema) };
            self.scan_whole(values, out);
        }
    }

    /// Scans what is directly inside a field.
    ///
    /// # Safety
    ///
    /// `field` must hold a value of this shape that does not change during `'a`.
    #[inline(never)]
    unsafe fn open(&mut self, field: *const u8, shape: &'static Shape, out: &mut Vec<ObjectId>) {
        // SAFETY: each arm reads the representation that its shape stands for, and pairs what it
        // finds inside with the schema of that inner type.
        unsafe {
            match shape {
                Shape::Option(option, link) => {
                    let content = (option.get)(field);
                    if !content.is_null() {
                        self.scan_whole(Traced::new(content, link.schema()), out);
                    }
                }
                Shape::Box(link) => {
                    let content = field.cast::<*const u8>().read();
                    self.scan_whole(Traced::new(content, link.schema()), out);
                }
                Shape::List(..) | Shape::Array(..) => {
                    if let Some((runs, link)) = elements(field, shape) {
                        runs.into_iter().for_each(|run| self.scan_run(run, link, out));
                    }
                }
                Shape::Enum(body, variants) => {
                    let schema = &variants[body.variant_at(field).index()];
                    self.scan_whole(Traced::new(field, schema), out);
                }
                Shape::Map(ty, keys, values) => {
                    let map: MapRef<'a> = MapRef::from_raw(field, ty);
                    for (key, value) in map.iter() {
                        // `AnyMap` is a safe trait, so the schemas must not rest on its word.
                        assert!((key.ty(), value.ty()) == (keys.ty, values.ty));
                        self.scan_whole(Traced::new(key.address(), keys.schema()), out);
                        self.scan_whole(Traced::new(value.address(), values.schema()), out);
                    }
                }
                Shape::Viewed(ty) => match ValueRef::<'a>::from_raw(field, ty).view() {
                    View::InstancedStruct(Some(payload)) => {
                        self.scan_whole(Traced::of(payload), out)
                    }
                    View::InstancedStructContainer(payloads) => {
                        payloads
                            .iter()
                            .for_each(|payload| self.scan_whole(Traced::of(payload), out));
                    }
                    View::Adapted(repr) => self.stand_ins.push(repr),
                    _ => {}
                },
            }
        }
    }
}

/// # Safety
///
/// The run must hold handles that do not change during `'a`.
#[inline(always)]
unsafe fn as_handles<'a>((first, len): RawSlice) -> &'a [ObjectId] {
    // SAFETY: every handle is a transparent `ObjectId`, and even an empty run is aligned.
    unsafe { std::slice::from_raw_parts(first.cast(), len) }
}

/// How many values are directly inside a field, at most.
///
/// # Safety
///
/// `field` must hold a value of this shape.
#[inline]
unsafe fn count(field: *const u8, shape: &Shape) -> usize {
    // SAFETY: each arm reads the representation that its shape stands for.
    unsafe {
        match *shape {
            Shape::Map(ty, ..) => MapRef::from_raw(field, ty).len(),
            Shape::Viewed(ty) if matches!(ty.kind(), Kind::InstancedStructContainer) => {
                (*field.cast::<InstancedStructContainer>()).len()
            }
            _ => elements(field, shape).map_or(1, |([head, tail], _)| head.1 + tail.1),
        }
    }
}

/// The elements of a field that is a list or an array.
///
/// # Safety
///
/// `field` must hold a value of this shape.
unsafe fn elements(field: *const u8, shape: &Shape) -> Option<([RawSlice; 2], &Link)> {
    match shape {
        // SAFETY: the caller vouches for the type.
        Shape::List(list, link) => Some((unsafe { list.runs(field) }, link)),
        Shape::Array(len, link) => Some(([(field.cast_mut(), *len), (field.cast_mut(), 0)], link)),
        _ => None,
    }
}

/// Appends every strong reference in a value. Some may be null, stale or repeated.
pub(crate) fn append_references(value: ValueRef<'_>, out: &mut Vec<ObjectId>) {
    let mut tracer = Tracer::default();
    tracer.scan_whole(Traced::of(value), out);
    tracer.finish(out);
}

/// As [`append_references`], for every value in a column.
pub(crate) fn append_column_references(column: &super::Column, out: &mut Vec<ObjectId>) {
    if !column.ty().can_hold::<super::StrongHandles>() {
        return;
    }
    let (mut tracer, schema) = (Tracer::default(), Schema::of(column.ty()));
    let ((start, len), stride) = (column.run(), column.ty().layout().size());
    // By stretches, so that the tracer's lists stay in the cache.
    for first in (0..len).step_by(LONG) {
        // SAFETY: the column is borrowed, and holds `len` values of the schema's type.
        unsafe { tracer.scan_elements(start, first..len.min(first + LONG), stride, schema, out) };
        tracer.finish(out);
    }
}

/// Calls `each` with every strong reference in a value that is not null.
pub(crate) fn for_each_reference(value: ValueRef<'_>, each: impl FnMut(ObjectId)) {
    let mut references = Vec::new();
    append_references(value, &mut references);
    references.into_iter().filter(|id| !id.is_null()).for_each(each);
}
