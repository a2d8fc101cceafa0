//! A vector whose element type is known only at run time.

use std::alloc::Layout;
use std::fmt;

use super::list::RawSlice;
use super::value::{allocate, release};
use super::{ListRef, Reflect, Sizer, Type, Value, ValueMut, ValueRef, huge_pages, type_of};
use crate::Result;

/// A `Vec` of one reflected type that is chosen at run time, such as an entity system stores.
///
/// It is no property. Its owner keeps the objects that its rows refer to alive with
/// [`Collector::add_column`](crate::Collector::add_column).
///
/// ```
/// use uobject::reflect::{Column, type_of};
///
/// let mut speeds = Column::new(type_of::<f32>());
/// speeds.push(1.5_f32);
/// speeds.get_mut(0).unwrap().set(2.0_f32)?;
/// assert_eq!(speeds.as_slice::<f32>(), Some(&[2.0][..]));
/// assert_eq!(speeds.as_slice::<u32>(), None);
/// # uobject::Result::<()>::Ok(())
/// ```
pub struct Column {
    ty: &'static Type,
    first: *mut u8,
    len: usize,
    capacity: usize,
}

// SAFETY: it owns values of a reflected type, and all of those are `Send` and `Sync`.
// The bounds always hold; they say that it may have strong references.
unsafe impl Send for Column where Value: Send {}
// SAFETY: as above.
unsafe impl Sync for Column where Value: Sync {}

fn array_layout(element: Layout, count: usize) -> Layout {
    let size = element.size().checked_mul(count);
    let layout = size.and_then(|size| Layout::from_size_align(size, element.align()).ok());
    layout.expect("the column is too long")
}

impl Column {
    /// An empty column.
    #[must_use]
    pub fn new(ty: &'static Type) -> Self {
        Self { ty, first: allocate(array_layout(ty.layout, 0)), len: 0, capacity: 0 }
    }

    /// A column of `count` clones of `value`.
    #[must_use]
    pub fn repeat(value: ValueRef<'_>, count: usize) -> Self {
        Self::of_clones(value.ty(), std::iter::repeat_n(value, count))
    }

    fn of_clones<'a>(ty: &'static Type, rows: impl ExactSizeIterator<Item = ValueRef<'a>>) -> Self {
        let mut column = Self::new(ty);
        column.reserve(rows.len());
        for row in rows {
            // SAFETY: both callers give as many values of `ty` as they say. Each is cloned into
            // reserved memory, and only then counted.
            unsafe { ty.clone_to(row.address(), column.address(column.len)) };
            column.len += 1;
        }
        column
    }

    /// The type of the rows.
    #[must_use]
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// The number of rows.
    #[must_use]
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    #[must_use]
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The rows, if they are of type `T`.
    #[must_use]
    #[inline]
    pub fn as_slice<T: Reflect>(&self) -> Option<&[T]> {
        // SAFETY: the block is aligned and holds `len` values of `T`, and `self` stays borrowed.
        (self.ty == type_of::<T>())
            .then(|| unsafe { std::slice::from_raw_parts(self.first.cast(), self.len) })
    }

    /// The rows for writing, if they are of type `T`.
    #[must_use]
    #[inline]
    pub fn as_mut_slice<T: Reflect>(&mut self) -> Option<&mut [T]> {
        // SAFETY: as in `as_slice`, and the borrow is unique.
        (self.ty == type_of::<T>())
            .then(|| unsafe { std::slice::from_raw_parts_mut(self.first.cast(), self.len) })
    }

    /// The rows, for reflection.
    #[must_use]
    pub fn as_list(&self) -> ListRef<'_> {
        // SAFETY: the run holds the values, and `self` stays borrowed.
        unsafe { ListRef::from_runs([self.run(), (self.first, 0)], self.ty) }
    }

    /// One row, for reflection.
    #[must_use]
    pub fn get(&self, row: usize) -> Option<ValueRef<'_>> {
        self.as_list().get(row)
    }

    /// One row, for writing by reflection.
    #[must_use]
    pub fn get_mut(&mut self, row: usize) -> Option<ValueMut<'_>> {
        // SAFETY: the row holds a value, and `self` stays borrowed uniquely.
        (row < self.len).then(|| unsafe { ValueMut::from_raw(self.address(row), self.ty) })
    }

    /// Appends a row.
    ///
    /// # Panics
    ///
    /// If the rows are not of type `T`.
    #[inline]
    pub fn push<T: Reflect>(&mut self, value: T) {
        assert!(self.ty == type_of::<T>(), "a column takes only values of its own type");
        self.reserve(1);
        // SAFETY: memory is reserved for one more `T`, which is counted once it is written.
        unsafe { self.first.cast::<T>().add(self.len).write(value) };
        self.len += 1;
    }

    /// Appends a row whose type is known only at run time.
    ///
    /// # Errors
    ///
    /// If `value` is not of the column's type.
    pub fn push_value(&mut self, value: Value) -> Result<()> {
        value.ty().expect(self.ty)?;
        self.reserve(1);
        // SAFETY: memory is reserved for one more value of this type.
        unsafe { value.move_to(self.address(self.len)) };
        self.len += 1;
        Ok(())
    }

    /// Drops the rows from `len` on.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        if !self.ty.needs_drop() {
            self.len = self.len.min(len);
        }
        while self.len > len {
            // The length shrinks first, so that a panic cannot cause a second drop.
            self.len -= 1;
            // SAFETY: this was the last row, which is no longer counted.
            unsafe { self.ty.drop_in_place(self.address(self.len)) };
        }
    }

    /// Exchanges two rows.
    ///
    /// # Panics
    ///
    /// If either is past the end.
    #[inline]
    pub fn swap(&mut self, a: usize, b: usize) {
        assert!(a < self.len && b < self.len, "a swap names two rows of the column");
        if a != b {
            let size = self.ty.layout.size();
            // SAFETY: they are two distinct values of `size` bytes, and `self` is borrowed uniquely.
            unsafe { std::ptr::swap_nonoverlapping(self.address(a), self.address(b), size) };
        }
    }

    /// Moves the rows from `start` on to the end of `target`.
    ///
    /// # Panics
    ///
    /// If `start` is past the end, or the types differ.
    #[inline]
    pub fn move_tail(&mut self, start: usize, target: &mut Self) {
        assert!(start <= self.len, "a tail starts inside its column");
        assert!(self.ty == target.ty, "rows move only to a column of their own type");
        if start == 0 && target.is_empty() && self.len > 1 {
            return std::mem::swap(self, target);
        }
        // SAFETY: these rows are of the target's type, and this column stops counting them.
        unsafe { target.move_in(self.address(start), self.len - start) };
        self.len = start;
    }

    /// Moves the rows, in order, into `count` new columns. Row `n` goes to column `part_of[n]`.
    ///
    /// # Panics
    ///
    /// If `part_of` does not give each row a number below `count`.
    #[must_use]
    pub fn partition(mut self, part_of: &[u32], count: usize) -> Vec<Self> {
        assert_eq!(part_of.len(), self.len, "each row of a column goes to one part");
        let mut parts: Vec<_> = (0..count).map(|_| Self::new(self.ty)).collect();
        // No row is counted any more, so a panic below leaks the rest.
        self.len = 0;
        for (row, &part) in part_of.iter().enumerate() {
            // SAFETY: each row moves once, to a column of its type.
            unsafe { parts[part as usize].move_in(self.address(row), 1) };
        }
        parts
    }

    /// The memory that the column and its rows own, for `ObjectHooks::resource_size`. The rows of a
    /// long column are judged by a sample, so the time does not grow with its length.
    #[must_use]
    pub fn estimated_bytes(&self) -> usize {
        let mut sizer = Sizer::estimating();
        sizer.add_bytes(self.capacity * self.ty.layout.size());
        if self.ty.needs_drop() {
            sizer.spread(self.len, |row| self.get(row), Sizer::add);
        }
        sizer.bytes()
    }

    pub(super) fn run(&self) -> RawSlice {
        (self.first, self.len)
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// # Safety
    ///
    /// The first `len` rows must hold values, which become the column's.
    pub(super) unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    /// It is only in bounds up to the capacity.
    #[inline]
    fn address(&self, row: usize) -> *mut u8 {
        self.first.wrapping_add(row * self.ty.layout.size())
    }

    /// # Safety
    ///
    /// `from` must hold `count` values of the column's type, in another block. They become the column's.
    #[inline]
    unsafe fn move_in(&mut self, from: *const u8, count: usize) {
        self.reserve(count);
        let bytes = count * self.ty.layout.size();
        // SAFETY: the caller vouches for the values, and memory is reserved for them.
        unsafe { self.address(self.len).copy_from_nonoverlapping(from, bytes) };
        self.len += count;
    }

    #[inline]
    pub(super) fn reserve(&mut self, more: usize) {
        if more > self.capacity - self.len {
            self.grow(more);
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let needed = self.len.checked_add(more).expect("the column is too long");
        let capacity = needed.max(self.capacity.saturating_mul(2)).max(4);
        let layout = array_layout(self.ty.layout, capacity);
        let first = allocate(layout);
        huge_pages::advise(first, layout.size());
        // SAFETY: the values move to a larger block, and the old one came from `allocate`.
        unsafe {
            first.copy_from_nonoverlapping(self.first, self.len * self.ty.layout.size());
            release(self.first, array_layout(self.ty.layout, self.capacity));
        }
        (self.first, self.capacity) = (first, capacity);
    }
}

/// Takes over the vector's memory, and copies nothing.
impl<T: Reflect> From<Vec<T>> for Column {
    fn from(rows: Vec<T>) -> Self {
        // Its block has the layout of an array of its capacity, as a column's does.
        let (first, len, capacity) = rows.into_raw_parts();
        Self { ty: type_of::<T>(), first: first.cast(), len, capacity }
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self::of_clones(self.ty, self.as_list().iter())
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.as_list().iter()).finish()
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        self.truncate(0);
        // SAFETY: the block came from `allocate` with this layout, and is empty.
        unsafe { release(self.first, array_layout(self.ty.layout, self.capacity)) };
    }
}
