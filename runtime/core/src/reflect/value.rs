//! An owned value of any reflected type.

use std::alloc::{self, Layout};
use std::cell::UnsafeCell;
use std::fmt;
use std::mem::{ManuallyDrop, MaybeUninit};

use super::{Kind, Reflect, Type, ValueMut, ValueRef, type_of};

/// Three words hold a `String`, a `Vec` or a small struct without a second allocation.
///
/// They are a cell because a field that is not a property, such as an atomic, may change behind `&`.
type Inline = ManuallyDrop<UnsafeCell<MaybeUninit<[u64; 3]>>>;

union Storage {
    inline: Inline,
    boxed: *mut u8,
}

impl Storage {
    #[inline]
    const fn vacant() -> Self {
        Self { inline: ManuallyDrop::new(UnsafeCell::new(MaybeUninit::uninit())) }
    }
}

#[inline]
const fn fits_inline(layout: Layout) -> bool {
    layout.size() <= size_of::<Inline>() && layout.align() <= align_of::<Inline>()
}

/// Memory for `layout`, which may be of size zero.
pub(super) fn allocate(layout: Layout) -> *mut u8 {
    if layout.size() == 0 {
        return std::ptr::without_provenance_mut(layout.align());
    }
    // SAFETY: the size is not zero.
    let memory = unsafe { alloc::alloc(layout) };
    if memory.is_null() {
        alloc::handle_alloc_error(layout);
    }
    memory
}

/// # Safety
///
/// `memory` must come from `allocate(layout)`, and is not used again.
pub(super) unsafe fn release(memory: *mut u8, layout: Layout) {
    if layout.size() != 0 {
        // SAFETY: `allocate` got it from the global allocator with this layout.
        unsafe { alloc::dealloc(memory, layout) }
    }
}

/// Memory for one value, which frees its memory but does not drop what is in it.
struct Buffer {
    ty: &'static Type,
    storage: Storage,
}

impl Buffer {
    #[inline]
    fn new(ty: &'static Type) -> Self {
        let storage = if fits_inline(ty.layout) {
            Storage::vacant()
        } else {
            Storage { boxed: allocate(ty.layout) }
        };
        Self { ty, storage }
    }

    #[inline]
    fn address(&self) -> *const u8 {
        if fits_inline(self.ty.layout) {
            (&raw const self.storage).cast()
        } else {
            // SAFETY: `new` chose this field by the same test.
            unsafe { self.storage.boxed }
        }
    }

    #[inline]
    fn address_mut(&mut self) -> *mut u8 {
        if fits_inline(self.ty.layout) {
            (&raw mut self.storage).cast()
        } else {
            self.address().cast_mut()
        }
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        if !fits_inline(self.ty.layout) {
            // SAFETY: `new` allocated this with the same layout.
            unsafe { release(self.storage.boxed, self.ty.layout) }
        }
    }
}

/// An owned value of any reflected type.
///
/// Like any local variable, it does not keep the objects that it refers to alive.
///
/// ```
/// use uobject::Value;
///
/// let value = Value::new(vec![1_u8, 2]);
/// assert_eq!(format!("{}: {value:?}", value.ty()), "Vec<u8>: [1, 2]");
/// assert_eq!(value.take::<Vec<u8>>(), Ok(vec![1, 2]));
/// ```
pub struct Value(Buffer);

// SAFETY: it owns a value of a reflected type, and all of those are `Send` and `Sync`.
// The bounds always hold; they say that it may be a strong reference.
unsafe impl Send for Buffer where super::rules::Strong: Send {}
// SAFETY: as above.
unsafe impl Sync for Buffer where super::rules::Strong: Sync {}

impl Value {
    /// The block that a `Value` of this type allocates.
    pub(super) fn boxed_bytes(ty: &Type) -> usize {
        if fits_inline(ty.layout) { 0 } else { ty.layout.size() }
    }

    /// Wraps `value`.
    #[must_use]
    #[inline]
    pub fn new<T: Reflect>(value: T) -> Self {
        // Decided by `T`, so that no branch is left at run time.
        let mut storage = Storage::vacant();
        let at = if const { fits_inline(Layout::new::<T>()) } {
            (&raw mut storage).cast()
        } else {
            let boxed = allocate(Layout::new::<T>());
            storage = Storage { boxed };
            boxed
        };
        // SAFETY: either place has room for a `T`.
        unsafe { at.cast::<T>().write(value) };
        Self(Buffer { ty: type_of::<T>(), storage })
    }

    /// The default value of `ty`.
    #[must_use]
    pub fn default_of(ty: &'static Type) -> Self {
        // SAFETY: `init` writes a value of `ty`.
        unsafe { Self::build(ty, |at| ty.init(at)) }
    }

    /// # Safety
    ///
    /// Unless it panics, `write` must put a value of `ty` at the address that it is given.
    #[inline]
    pub(crate) unsafe fn build(ty: &'static Type, write: impl FnOnce(*mut u8)) -> Self {
        let mut buffer = Buffer::new(ty);
        write(buffer.address_mut());
        Self(buffer)
    }

    /// Passes the value's address to `consume`, which becomes its owner.
    #[inline]
    pub(super) fn give<R>(self, consume: impl FnOnce(*mut u8) -> R) -> R {
        let this = ManuallyDrop::new(self);
        // SAFETY: `this` is never dropped, so the buffer has one owner.
        let mut buffer = unsafe { std::ptr::read(&raw const this.0) };
        consume(buffer.address_mut())
    }

    /// # Safety
    ///
    /// `to` must be writable memory with the layout of this value's type.
    #[inline]
    pub(crate) unsafe fn move_to(self, to: *mut u8) {
        let size = self.ty().layout.size();
        // SAFETY: the caller gives the memory, and `give` makes it the only owner.
        self.give(|from| unsafe { to.copy_from_nonoverlapping(from, size) });
    }

    /// The type of the value.
    #[must_use]
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.0.ty
    }

    /// Borrows the value.
    #[must_use]
    #[inline]
    pub fn as_ref(&self) -> ValueRef<'_> {
        // SAFETY: the buffer holds a value of this type for as long as `self` is borrowed.
        unsafe { ValueRef::from_raw(self.0.address(), self.ty()) }
    }

    /// Borrows the value for writing.
    #[must_use]
    #[inline]
    pub fn as_mut(&mut self) -> ValueMut<'_> {
        // SAFETY: as in `as_ref`, and the borrow is unique.
        unsafe { ValueMut::from_raw(self.0.address_mut(), self.ty()) }
    }

    /// The value as a `T`, if that is its type.
    #[must_use]
    #[inline]
    pub fn downcast_ref<T: 'static>(&self) -> Option<&T> {
        self.as_ref().downcast_ref()
    }

    /// The value as a `T` for writing, if that is its type.
    #[must_use]
    #[inline]
    pub fn downcast_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.as_mut().downcast_mut()
    }

    /// Unwraps the value.
    ///
    /// # Errors
    ///
    /// Gives the value back if it is not a `T`.
    #[inline]
    pub fn take<T: 'static>(self) -> Result<T, Self> {
        if !self.ty().is::<T>() {
            return Err(self);
        }
        if const { fits_inline(Layout::new::<T>()) } {
            let this = ManuallyDrop::new(self);
            // SAFETY: a `T` is stored inline, and `this` is not dropped.
            return Ok(unsafe { (&raw const this.0.storage).cast::<T>().read() });
        }
        // SAFETY: the value is a `T`, and `give` hands it over.
        Ok(self.give(|at| unsafe { at.cast::<T>().read() }))
    }

    /// The conversions that calls make most, which need no second value: a number that fits, and a
    /// handle to that of a base class. Says whether it made one.
    #[inline]
    pub(crate) fn cast_in_place(&mut self, to: &'static Type) -> bool {
        match (self.ty().kind, to.kind) {
            (Kind::Number(from), Kind::Number(kind))
                if fits_inline(self.ty().layout) && fits_inline(to.layout) =>
            {
                let at = (&raw mut self.0.storage).cast::<u8>();
                // SAFETY: the value is a number of the kind `from`, and is stored inline.
                let cast = match unsafe { from.read(at) } {
                    super::Number::I32(literal) => super::Number::from_literal(literal, kind),
                    number => number.cast(kind),
                };
                let Some(number) = cast else { return false };
                // SAFETY: the storage has room for a `to`, and the old number needs no drop.
                unsafe { number.write(at) };
            }
            // Both are an `ObjectId`.
            (Kind::Object(from), Kind::Object(base)) if from.is_a(base) => {}
            _ => return false,
        }
        self.0.ty = to;
        true
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if self.ty().needs_drop() {
            // SAFETY: the buffer holds a value, which is not used again.
            unsafe { self.0.ty.drop_in_place(self.0.address_mut()) }
        }
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        self.as_ref().to_value()
    }
}

/// Compares as [`ValueRef`] does.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.as_ref() == other.as_ref()
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}

impl<T: Reflect> From<T> for Value {
    #[inline]
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::new(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::new(text.clone())
    }
}

impl From<ValueRef<'_>> for Value {
    fn from(value: ValueRef<'_>) -> Self {
        value.to_value()
    }
}

impl From<super::Number> for Value {
    fn from(number: super::Number) -> Self {
        // SAFETY: the number is written as its own type.
        unsafe { Self::build(number.kind().ty(), |at| number.write(at)) }
    }
}

/// Makes an `ObjectPtr<Object>`.
impl From<super::ObjectId> for Value {
    fn from(id: super::ObjectId) -> Self {
        Self::new(super::ObjectPtr::<super::Object>::from(id))
    }
}

/// Makes a `SubclassOf<Object>`.
impl From<&super::Class> for Value {
    fn from(class: &super::Class) -> Self {
        Self::new(super::SubclassOf::<super::Object>::from(class))
    }
}
