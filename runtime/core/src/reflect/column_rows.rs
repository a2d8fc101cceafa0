//! Typed slices of columns, and moves of many rows at once.

use std::mem::MaybeUninit;

use super::{Column, Reflect, Value, type_of};

/// Calls `$work::<N>` with the common sizes as constants, so that a row moves without a call.
/// Zero stands for any other size.
macro_rules! by_size {
    ($size:expr, $work:ident $arguments:tt) => {
        match $size {
            0 => {}
            4 => $work::<4> $arguments,
            8 => $work::<8> $arguments,
            12 => $work::<12> $arguments,
            16 => $work::<16> $arguments,
            24 => $work::<24> $arguments,
            32 => $work::<32> $arguments,
            _ => $work::<0> $arguments,
        }
    };
}

fn swap_rows<const N: usize>(column: &mut Column, pairs: &[(u32, u32)]) {
    let (first, len) = column.run();
    let size = if N == 0 { column.ty().layout.size() } else { N };
    for &(a, b) in pairs {
        let (a, b) = (a as usize, b as usize);
        assert!(a < len && b < len && a != b, "a swap names two rows of the column");
        // SAFETY: they are two distinct values of `size` bytes, and the column is borrowed uniquely.
        unsafe {
            let (a, b) = (first.add(a * size), first.add(b * size));
            std::ptr::swap_nonoverlapping(a.cast::<MaybeUninit<u8>>(), b.cast(), size);
        }
    }
}

impl Column {
    /// The elements, if they are of type `T`.
    #[inline]
    pub(crate) fn as_slice<T: Reflect>(&self) -> Option<&[T]> {
        let (first, len) = self.run();
        // SAFETY: the run is aligned and holds `len` values of `T`, and `self` stays borrowed.
        (self.ty() == type_of::<T>())
            .then(|| unsafe { std::slice::from_raw_parts(first.cast(), len) })
    }

    /// The elements for writing, if they are of type `T`.
    #[inline]
    pub(crate) fn as_mut_slice<T: Reflect>(&mut self) -> Option<&mut [T]> {
        let (first, len) = self.run();
        // SAFETY: as in `as_slice`, and the borrow is unique.
        (self.ty() == type_of::<T>())
            .then(|| unsafe { std::slice::from_raw_parts_mut(first.cast(), len) })
    }

    /// # Panics
    ///
    /// If the elements are not of type `T`.
    #[inline]
    pub(crate) fn push_typed<T: Reflect>(&mut self, value: T) {
        assert!(self.ty() == type_of::<T>(), "a column holds one type");
        self.reserve(1);
        let (first, len) = self.run();
        // SAFETY: there is room for one more `T`, which is counted once it is written.
        unsafe {
            first.cast::<T>().add(len).write(value);
            self.set_len(len + 1);
        }
    }

    /// A column of `count` clones of `value`.
    pub(crate) fn repeat(value: &Value, count: usize) -> Self {
        let (ty, from) = (value.ty(), value.as_ref().address());
        let mut column = Self::new(ty);
        column.reserve(count);
        let (first, _) = column.run();
        for row in 0..count {
            // SAFETY: a value is cloned into reserved room, and only then counted.
            unsafe {
                ty.clone_to(from, first.add(row * ty.layout.size()));
                column.set_len(row + 1);
            }
        }
        column
    }

    /// Swaps each pair of rows in turn.
    ///
    /// # Panics
    ///
    /// If a pair is not two different rows of the column.
    pub(crate) fn swap_rows(&mut self, pairs: &[(u32, u32)]) {
        by_size!(self.ty().layout.size(), swap_rows(self, pairs));
    }

    /// Moves the rows from `start` on to the end of `target`.
    ///
    /// # Panics
    ///
    /// If `start` is past the end, or the types differ.
    pub(crate) fn move_tail(&mut self, start: usize, target: &mut Self) {
        assert!(start <= self.len() && self.ty() == target.ty(), "rows move within one type");
        if start == 0 && target.len() == 0 && self.len() > 1 {
            return std::mem::swap(self, target);
        }
        let (count, size) = (self.len() - start, self.ty().layout.size());
        target.reserve(count);
        let ((from, _), (to, len)) = (self.run(), target.run());
        // SAFETY: the values move into reserved room in another block, and only it counts them.
        unsafe {
            to.add(len * size).copy_from_nonoverlapping(from.add(start * size), count * size);
            self.set_len(start);
            target.set_len(len + count);
        }
    }

    /// Deals the rows out, in order, to `count` new columns. `lot_of` gives each row's column.
    ///
    /// # Panics
    ///
    /// If `lot_of` does not give each row a column below `count`.
    pub(crate) fn deal(mut self, lot_of: &[u32], count: usize) -> Vec<Self> {
        let ((from, len), size) = (self.run(), self.ty().layout.size());
        assert_eq!(lot_of.len(), len, "each row has a lot");
        let mut lots: Vec<_> = (0..count).map(|_| Self::new(self.ty())).collect();
        // SAFETY: no value is counted any more, so a panic below leaks the rest.
        unsafe { self.set_len(0) };
        for (row, &lot) in lot_of.iter().enumerate() {
            let lot = &mut lots[lot as usize];
            lot.reserve(1);
            let (to, len) = lot.run();
            // SAFETY: each value moves once, into reserved room, and is then counted there.
            unsafe {
                to.add(len * size).copy_from_nonoverlapping(from.add(row * size), size);
                lot.set_len(len + 1);
            }
        }
        lots
    }
}
