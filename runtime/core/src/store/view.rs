//! Borrowed objects whose class is known only at run time.

use std::marker::PhantomData;

use crate::reflect::{Class, UClass, ValueMut, ValueRef};

/// A shared borrow of an object.
#[derive(Clone, Copy)]
pub(crate) struct ObjectRef<'a> {
    ptr: *const u8,
    class: &'static Class,
    borrow: PhantomData<&'a ()>,
}

impl<'a> ObjectRef<'a> {
    /// # Safety
    ///
    /// `ptr` must point to a value of `class` that nothing changes during `'a`.
    #[inline]
    pub(super) unsafe fn new(ptr: *const u8, class: &'static Class) -> Self {
        Self { ptr, class, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn class(self) -> &'static Class {
        self.class
    }

    /// The part of the object that is a `T`.
    pub(crate) fn downcast<T: UClass>(self) -> Option<&'a T> {
        // SAFETY: the object starts with each of its bases.
        self.class.is_a(T::CLASS).then(|| unsafe { &*self.ptr.cast() })
    }

    #[inline]
    pub(crate) fn value(self) -> ValueRef<'a> {
        // SAFETY: the contract of `new`.
        unsafe { ValueRef::from_raw(self.ptr, self.class.ty()) }
    }

    /// The value at `path`, if a shortcut reaches it.
    #[inline(always)]
    pub(crate) fn shortcut(self, path: crate::reflect::PathRef<'_>) -> Option<ValueRef<'a>> {
        // SAFETY: the contract of `new`.
        unsafe { path.shortcut_in(self.ptr, self.class) }
    }
}

/// An exclusive borrow of an object.
pub(crate) struct ObjectMut<'a> {
    ptr: *mut u8,
    class: &'static Class,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> ObjectMut<'a> {
    /// # Safety
    ///
    /// `ptr` must point to a value of `class` that nothing else reaches during `'a`.
    #[inline]
    pub(super) unsafe fn new(ptr: *mut u8, class: &'static Class) -> Self {
        Self { ptr, class, borrow: PhantomData }
    }

    pub(crate) fn reborrow(&mut self) -> ObjectMut<'_> {
        ObjectMut { ptr: self.ptr, class: self.class, borrow: PhantomData }
    }

    pub(crate) fn shared(&self) -> ObjectRef<'_> {
        ObjectRef { ptr: self.ptr, class: self.class, borrow: PhantomData }
    }

    /// The part of the object that is a `T`.
    pub(crate) fn downcast<T: UClass>(self) -> Option<&'a mut T> {
        // SAFETY: the object starts with each of its bases.
        self.class.is_a(T::CLASS).then(|| unsafe { &mut *self.ptr.cast() })
    }

    #[inline]
    pub(crate) fn value(self) -> ValueMut<'a> {
        // SAFETY: the contract of `new`.
        unsafe { ValueMut::from_raw(self.ptr, self.class.ty()) }
    }
}
