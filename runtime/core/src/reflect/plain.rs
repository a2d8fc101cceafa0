//! The fields of a struct that are not properties, as far as undo needs them.
//!
//! An expansion calls `list()` for each. Method resolution prefers the one that can compare.

#![allow(missing_docs, reason = "only the macros name these")]

use std::cell::RefCell;
use std::marker::PhantomData;

use super::{Struct, ValueMut, ValueRef};

type Equal = unsafe fn(*const u8, *const u8) -> bool;

#[derive(Clone, Copy)]
pub(super) struct FieldLayout {
    offset: usize,
    size: usize,
    /// `None` if the field's type has no `PartialEq`.
    equal: Option<Equal>,
}

/// A field of type `T` that is about to be listed.
pub struct Listing<'a, T> {
    pub(super) all: &'a RefCell<Vec<FieldLayout>>,
    pub(super) offset: usize,
    pub(super) ty: PhantomData<T>,
}

impl<T> Listing<'_, T> {
    fn push(&self, equal: Option<Equal>) {
        let field = FieldLayout { offset: self.offset, size: size_of::<T>(), equal };
        self.all.borrow_mut().push(field);
    }
}

impl<T: PartialEq> Listing<'_, T> {
    pub fn list(self) {
        unsafe fn equal<T: PartialEq>(a: *const u8, b: *const u8) -> bool {
            // SAFETY: it is only given fields of the type that it was listed for.
            unsafe { *a.cast::<T>() == *b.cast::<T>() }
        }
        self.push(Some(equal::<T>));
    }
}

pub trait ListIncomparable {
    fn list(&self);
}

impl<T> ListIncomparable for Listing<'_, T> {
    fn list(&self) {
        self.push(None);
    }
}

/// A field of a struct that is not a property.
pub(crate) struct PlainField {
    owner: &'static Struct,
    layout: FieldLayout,
}

impl PlainField {
    fn is_in(&self, value: ValueRef<'_>) -> bool {
        value.ty() == self.owner.ty()
    }

    /// Whether it is known to be equal in two values of its struct.
    pub(crate) fn is_same(&self, a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
        let FieldLayout { offset, equal, .. } = self.layout;
        equal.filter(|_| self.is_in(a) && self.is_in(b)).is_some_and(|equal| {
            // SAFETY: both are of the struct that has this field at `offset`.
            unsafe { equal(a.address().add(offset), b.address().add(offset)) }
        })
    }

    /// Returns `None`, and changes nothing, unless both values are of its struct.
    pub(crate) fn swap(&self, a: ValueMut<'_>, b: ValueMut<'_>) -> Option<()> {
        let FieldLayout { offset, size, .. } = self.layout;
        (self.is_in(a.as_ref()) && self.is_in(b.as_ref())).then(|| {
            // SAFETY: these are two unique borrows of the struct that has this field at `offset`,
            // and Rust values may be moved bytewise.
            unsafe {
                std::ptr::swap_nonoverlapping(
                    a.address().add(offset),
                    b.address().add(offset),
                    size,
                );
            }
        })
    }
}

impl Struct {
    /// Those of its bases too. A class has none.
    pub(crate) fn plain_fields(&'static self) -> &'static [PlainField] {
        self.cached::<Vec<PlainField>>(|| {
            let layouts = self.unreflected().plain.into_inner().into_iter();
            layouts.map(|layout| PlainField { owner: self, layout }).collect()
        })
    }
}

impl ValueRef<'_> {
    /// Whether the two are equal, and known to be so also in the fields of their structs that are no
    /// properties, at any depth. Such a field whose type has no `PartialEq` counts as different.
    #[must_use]
    pub fn is_identical_to(self, other: ValueRef<'_>) -> bool {
        self.eq_by(other, &mut |visit, other| {
            let mut plain = visit.value().ty().as_struct()?.plain_fields().iter();
            plain.any(|field| !field.is_same(visit.value(), other)).then_some(false)
        })
    }
}
