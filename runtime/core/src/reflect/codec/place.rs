//! A part of a value at a fixed offset.

use std::mem::MaybeUninit;

use crate::reflect::{Kind, ObjectId, Type, ValueMut, ValueRef};

/// A part of type `ty` that every value of type `root` has, at `offset`.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(super) root: &'static Type,
    pub(super) offset: usize,
    ty: &'static Type,
}

impl Place {
    pub(crate) fn whole(root: &'static Type) -> Self {
        Self { root, offset: 0, ty: root }
    }

    pub(crate) fn ty(self) -> &'static Type {
        self.ty
    }

    /// A struct's property or a tuple's element, by its index.
    ///
    /// # Panics
    ///
    /// If there is no such part.
    pub(crate) fn part(self, index: usize) -> Self {
        let (offset, ty) = match self.ty.kind() {
            Kind::Struct(body) => {
                (body.properties()[index].offset(), body.properties()[index].ty())
            }
            Kind::Tuple(fields) => (fields[index].offset, fields[index].ty()),
            _ => panic!("`{}` has no parts at fixed offsets", self.ty),
        };
        Self { root: self.root, offset: self.offset + offset, ty }
    }

    /// A `RowHandle` has a type of its own, and the fields of the struct that it is described as.
    #[inline]
    fn is_part_of(self, ty: &'static Type) -> bool {
        ty == self.root || ty.as_struct().is_some_and(|body| body.ty() == self.root)
    }

    #[inline]
    pub(crate) fn of(self, value: ValueRef<'_>) -> ValueRef<'_> {
        assert!(self.is_part_of(value.ty()));
        // SAFETY: the value is a `root`, and `part` took the offset and the type from its description.
        unsafe { value.part(self.offset, self.ty) }
    }

    /// The handle here, if this is an `ObjectPtr`.
    #[inline]
    pub(crate) fn object(self, value: ValueRef<'_>) -> Option<ObjectId> {
        // SAFETY: a value of this kind is an `ObjectId`.
        matches!(self.ty.kind, Kind::Object(_)).then(|| unsafe { *self.of(value).address().cast() })
    }

    #[inline]
    pub(crate) fn of_mut(self, value: ValueMut<'_>) -> ValueMut<'_> {
        assert!(self.is_part_of(value.ty()));
        // SAFETY: as in `of`. The view of the whole is given up.
        unsafe { value.part(self.offset, self.ty) }
    }
}

/// Some parts of every value of type `root`, with those that touch joined.
pub(crate) struct Places {
    root: &'static Type,
    bytes: Vec<std::ops::Range<usize>>,
}

impl Places {
    /// # Panics
    ///
    /// If a place is in another root.
    pub(crate) fn new(root: &'static Type, places: impl Iterator<Item = Place>) -> Self {
        let mut bytes: Vec<std::ops::Range<usize>> = Vec::new();
        for Place { root: own, offset, ty } in places {
            assert!(own == root);
            match bytes.last_mut() {
                Some(last) if last.end == offset => last.end += ty.layout.size(),
                _ => bytes.push(offset..offset + ty.layout.size()),
            }
        }
        Self { root, bytes }
    }

    /// Exchanges these parts of two values.
    ///
    /// # Panics
    ///
    /// If either is of another type than `root`.
    #[inline]
    pub(crate) fn swap(&self, a: ValueMut<'_>, b: ValueMut<'_>) {
        /// Any eight bytes, at any address.
        type Word = MaybeUninit<[u8; 8]>;
        assert!(a.ty() == self.root && b.ty() == self.root);
        for part in &self.bytes {
            // SAFETY: these are two unique borrows of a `root`, and `new` made each range of whole
            // parts of one. Rust values may be moved bytewise.
            unsafe {
                let (a, b) = (a.address().add(part.start), b.address().add(part.start));
                // A swap of any length is made for long ranges, and most parts are a few words.
                let whole = part.len() / size_of::<Word>() * size_of::<Word>();
                for at in (0..whole).step_by(size_of::<Word>()) {
                    std::ptr::swap(a.add(at).cast::<Word>(), b.add(at).cast());
                }
                for at in whole..part.len() {
                    std::ptr::swap(a.add(at).cast::<MaybeUninit<u8>>(), b.add(at).cast());
                }
            }
        }
    }
}
