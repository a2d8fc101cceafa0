//! A vector whose element type is known only at run time.

use std::alloc::Layout;

use super::Type;
use super::list::Run;
use super::value::{allocate, release};
#[cfg(feature = "mass")]
use {
    super::{ListRef, Value, ValueMut, ValueRef},
    crate::Result,
};

/// A growable run of values of one reflected type.
pub(crate) struct Column {
    ty: &'static Type,
    first: *mut u8,
    len: usize,
    capacity: usize,
}

// SAFETY: it owns values of a reflected type, and all of those are `Send` and `Sync`.
unsafe impl Send for Column {}
// SAFETY: as above.
unsafe impl Sync for Column {}

fn array_layout(element: Layout, count: usize) -> Layout {
    let size = element.size().checked_mul(count);
    let layout = size.and_then(|size| Layout::from_size_align(size, element.align()).ok());
    layout.expect("the column is too long")
}

impl Column {
    pub(crate) fn new(ty: &'static Type) -> Self {
        Self { ty, first: allocate(array_layout(ty.layout, 0)), len: 0, capacity: 0 }
    }

    /// The elements, for reading and writing by this floor.
    pub(super) fn run(&self) -> Run {
        (self.first, self.len)
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// # Safety
    ///
    /// The first `len` places must hold values, which become the column's.
    pub(super) unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    /// The address of a place, which is only in bounds up to the capacity.
    #[inline]
    fn place(&self, index: usize) -> *mut u8 {
        self.first.wrapping_add(index * self.ty.layout.size())
    }

    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) {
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
        super::huge_pages::advise(first, layout.size());
        // SAFETY: the values move to a larger block, and the old one came from `allocate`.
        unsafe {
            first.copy_from_nonoverlapping(self.first, self.len * self.ty.layout.size());
            release(self.first, array_layout(self.ty.layout, self.capacity));
        }
        (self.first, self.capacity) = (first, capacity);
    }

    /// Drops the elements from `len` on.
    pub(crate) fn truncate(&mut self, len: usize) {
        if !self.ty.needs_drop() {
            self.len = self.len.min(len);
        }
        while self.len > len {
            // The length shrinks first, so that a panic cannot cause a second drop.
            self.len -= 1;
            // SAFETY: the place held the last value, which is no longer counted.
            unsafe { self.ty.drop_in_place(self.place(self.len)) };
        }
    }
}

/// What only entities need.
#[cfg(feature = "mass")]
impl Column {
    /// Takes over the block of a vector.
    pub(crate) fn from_vec<T: super::Reflect>(values: Vec<T>) -> Self {
        // Its block has the layout of an array of its capacity, as a column's does.
        let (first, len, capacity) = values.into_raw_parts();
        Self { ty: super::type_of::<T>(), first: first.cast(), len, capacity }
    }

    pub(crate) fn ty(&self) -> &'static Type {
        self.ty
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Adds the column's block, and what its values own.
    pub(crate) fn measure(&self, sizer: &mut super::Sizer) {
        sizer.add_bytes(self.capacity * self.ty.layout.size());
        sizer.add_elements(self.as_list());
    }

    pub(crate) fn as_list(&self) -> ListRef<'_> {
        // SAFETY: the run holds the values, and `self` stays borrowed.
        unsafe { ListRef::from_runs([self.run(), (self.first, 0)], self.ty) }
    }

    pub(crate) fn get(&self, index: usize) -> Option<ValueRef<'_>> {
        self.as_list().get(index)
    }

    pub(crate) fn get_mut(&mut self, index: usize) -> Option<ValueMut<'_>> {
        // SAFETY: the place holds a value, and `self` stays borrowed uniquely.
        (index < self.len).then(|| unsafe { ValueMut::from_raw(self.place(index), self.ty) })
    }

    pub(crate) fn push(&mut self, value: Value) -> Result<()> {
        value.ty().expect(self.ty)?;
        self.reserve(1);
        // SAFETY: there is room for one more value of this type.
        unsafe { value.move_to(self.place(self.len)) };
        self.len += 1;
        Ok(())
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.ty);
        copy.reserve(self.len);
        for index in 0..self.len {
            // SAFETY: a value is cloned into reserved room, and only then counted.
            unsafe { self.ty.clone_to(self.place(index), copy.place(index)) };
            copy.len += 1;
        }
        copy
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        self.truncate(0);
        // SAFETY: the block came from `allocate` with this layout, and is empty.
        unsafe { release(self.first, array_layout(self.ty.layout, self.capacity)) };
    }
}
