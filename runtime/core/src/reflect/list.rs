//! Descriptions of lists and arrays.

use std::any::TypeId;
use std::collections::VecDeque;
use std::fmt;

use super::describes::{Describes, Itself, Native};
use super::{Kind, Reflect, Type, TypeOf, Value};
use crate::Result;

/// A slice without its type: the first one's address, and their number.
pub(super) type RawSlice = (*mut u8, usize);

/// Lends a list to a function as a buffer that `reserve` and `set_len` accept.
type LendFn = unsafe fn(*mut u8, &mut dyn FnMut(*mut u8));

/// The description of a list, such as a `Vec` or a `VecDeque`.
///
/// Only these few operations are compiled for each element type; the rest is shared.
pub struct ListType {
    pub(super) element: &'static Type,
    /// Writes the list's type, given that of its elements.
    pub(super) name: fn(&Type, &mut fmt::Formatter<'_>) -> fmt::Result,
    /// The elements, or the first part of a ring. For reading only.
    pub(super) head: unsafe fn(*const u8) -> RawSlice,
    pub(super) ring: Option<Ring>,
    pub(super) rebuilt: Option<&'static Rebuilt>,
    pub(super) capacity: unsafe fn(*const u8) -> usize,
    /// Makes room in a buffer for more elements, and gives those it has, for writing.
    pub(super) reserve: unsafe fn(*mut u8, usize) -> RawSlice,
    pub(super) set_len: unsafe fn(*mut u8, usize),
}

/// What a `VecDeque` needs beyond a `Vec`.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    tail: unsafe fn(*const u8) -> RawSlice,
    lend: LendFn,
}

/// What a list has in place of `reserve` and `set_len` if it is made anew to change its length.
pub(super) struct Rebuilt {
    pub(super) adapter: TypeId,
    /// A `Vec` of the same elements.
    pub(super) vec: &'static Type,
    pub(super) head_mut: unsafe fn(*mut u8) -> RawSlice,
    /// Writes a `vec` with copies of the elements to uninitialised memory.
    pub(super) write_vec: unsafe fn(*const u8, *mut u8),
    /// Replaces the list with one that is made from a `vec`, unless that is refused.
    pub(super) assign: unsafe fn(*mut u8, Value) -> Result<()>,
}

/// The name of `Box<[T]>`.
pub(super) const BOXED_SLICE: &str = "Box";

pub(super) fn write_name(name: &str, element: &Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (open, close) = if name == BOXED_SLICE { ("<[", "]>") } else { ("<", ">") };
    write!(f, "{name}{open}")?;
    fmt::Display::fmt(element, f)?;
    f.write_str(close)
}

pub(super) fn vec_name(element: &Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write_name("Vec", element, f)
}

fn ring_name(element: &Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write_name("VecDeque", element, f)
}

impl ListType {
    /// The type of the elements.
    #[must_use]
    #[inline]
    pub const fn element(&self) -> &'static Type {
        self.element
    }

    /// The `Vec` by way of which its length changes, unless it grows in place.
    #[inline]
    pub(crate) fn rebuilt_from(&self) -> Option<&'static Type> {
        Some(self.rebuilt?.vec)
    }

    /// All the elements, for reading.
    ///
    /// # Safety
    ///
    /// `list` must be a list of this type.
    #[inline]
    pub(super) unsafe fn runs(&self, list: *const u8) -> [RawSlice; 2] {
        // SAFETY: the caller vouches for the type.
        unsafe {
            let head = (self.head)(list);
            [head, self.ring.map_or((head.0, 0), |ring| (ring.tail)(list))]
        }
    }

    /// Calls `work` with the list as a contiguous buffer, for `reserve` and `set_len`. Addresses of
    /// elements stay good afterwards.
    ///
    /// # Panics
    ///
    /// If the list is rebuilt, and so has no such buffer.
    ///
    /// # Safety
    ///
    /// `list` must be a list of this type that nothing else borrows.
    #[inline]
    pub(super) unsafe fn with_buffer<R>(
        &self,
        list: *mut u8,
        work: impl FnOnce(*mut u8) -> R,
    ) -> R {
        assert!(self.rebuilt.is_none());
        let Some(ring) = self.ring else { return work(list) };
        let (mut work, mut result) = (Some(work), None);
        // SAFETY: the caller vouches for the type.
        unsafe { (ring.lend)(list, &mut |buffer| result = work.take().map(|work| work(buffer))) };
        result.expect("`lend` calls its argument")
    }

    pub(super) const fn of_vec<T>(element: TypeOf<T>) -> Self {
        Self {
            element: element.get(),
            name: vec_name,
            head: vec_head::<T>,
            ring: None,
            rebuilt: None,
            capacity: vec_capacity::<T>,
            reserve: reserve::<T>,
            set_len: set_len::<T>,
        }
    }
}

pub(super) fn run_of<T>(elements: &[T]) -> RawSlice {
    (elements.as_ptr().cast_mut().cast(), elements.len())
}

unsafe fn vec_head<T>(list: *const u8) -> RawSlice {
    // SAFETY: `ListType` passes a `Vec<T>`.
    run_of(unsafe { &*list.cast::<Vec<T>>() })
}

unsafe fn vec_capacity<T>(list: *const u8) -> usize {
    // SAFETY: `ListType` passes a `Vec<T>`.
    unsafe { &*list.cast::<Vec<T>>() }.capacity()
}

unsafe fn ring_capacity<T>(list: *const u8) -> usize {
    // SAFETY: `ListType` passes a `VecDeque<T>`.
    unsafe { &*list.cast::<VecDeque<T>>() }.capacity()
}

unsafe fn reserve<T>(buffer: *mut u8, more: usize) -> RawSlice {
    // SAFETY: the buffer of both kinds of list is a `Vec<T>`, and it is borrowed uniquely.
    let vec = unsafe { &mut *buffer.cast::<Vec<T>>() };
    vec.reserve(more);
    (vec.as_mut_ptr().cast(), vec.len())
}

unsafe fn set_len<T>(buffer: *mut u8, len: usize) {
    // SAFETY: as in `reserve`, and the caller has initialised `len` elements.
    unsafe { (*buffer.cast::<Vec<T>>()).set_len(len) }
}

unsafe fn ring_head<T>(list: *const u8) -> RawSlice {
    // SAFETY: `ListType` passes a `VecDeque<T>`.
    run_of(unsafe { &*list.cast::<VecDeque<T>>() }.as_slices().0)
}

unsafe fn ring_tail<T>(list: *const u8) -> RawSlice {
    // SAFETY: `ListType` passes a `VecDeque<T>`.
    run_of(unsafe { &*list.cast::<VecDeque<T>>() }.as_slices().1)
}

unsafe fn lend_ring<T>(list: *mut u8, work: &mut dyn FnMut(*mut u8)) {
    /// Gives the elements back even if `work` panics. Neither conversion reallocates.
    struct Loan<'a, T>(&'a mut VecDeque<T>, Vec<T>);

    impl<T> Drop for Loan<'_, T> {
        fn drop(&mut self) {
            *self.0 = std::mem::take(&mut self.1).into();
        }
    }

    // SAFETY: `ListType` passes a `VecDeque<T>` that is borrowed uniquely.
    let ring = unsafe { &mut *list.cast::<VecDeque<T>>() };
    let vec = std::mem::take(ring).into();
    let mut loan = Loan(ring, vec);
    work((&raw mut loan.1).cast());
}

/// The description of a `Vec` with elements that `D` describes.
pub(super) const fn vec_type<T: Clone + Send + Sync + 'static, D: Describes<T, Route>, Route>()
-> TypeOf<Vec<T>> {
    let ty = &const { Type::native::<Vec<T>>(Kind::List(&const { ListType::of_vec(D::TYPE) })) };
    // SAFETY: the list type is built from the functions for `Vec<T>`.
    unsafe { TypeOf::new(ty) }
}

/// As [`vec_type`], for a `VecDeque`.
pub(super) const fn ring_type<T: Clone + Send + Sync + 'static, D: Describes<T, Route>, Route>()
-> TypeOf<VecDeque<T>> {
    let ty = &const {
        let list = &const {
            ListType {
                name: ring_name,
                head: ring_head::<T>,
                ring: Some(Ring { tail: ring_tail::<T>, lend: lend_ring::<T> }),
                capacity: ring_capacity::<T>,
                ..ListType::of_vec(D::TYPE)
            }
        };
        Type::native::<VecDeque<T>>(Kind::List(list))
    };
    // SAFETY: the list type is built from the functions for `VecDeque<T>`, which lends a `Vec<T>`.
    unsafe { TypeOf::new(ty) }
}

impl<T: Reflect> Reflect for Vec<T> {
    const TYPE: TypeOf<Self> = vec_type::<T, Native, Itself>();
}

impl<T: Reflect> Reflect for VecDeque<T> {
    const TYPE: TypeOf<Self> = ring_type::<T, Native, Itself>();
}

/// The description of `[T; N]`.
pub struct ArrayType {
    element: &'static Type,
    length: usize,
}

impl ArrayType {
    /// The type of the elements.
    #[must_use]
    #[inline]
    pub const fn element(&self) -> &'static Type {
        self.element
    }

    /// The number of elements.
    #[must_use]
    #[inline]
    pub const fn length(&self) -> usize {
        self.length
    }
}

/// `Default` stops at 32 elements, so arrays are filled through reflection.
unsafe fn init_array(ty: &'static Type, at: *mut u8) {
    let Kind::Array(array) = ty.kind else { unreachable!("only arrays use this") };
    for index in 0..array.length {
        // SAFETY: the element is inside the array. A panic leaks the earlier ones.
        unsafe { array.element.init(at.add(index * array.element.layout.size())) };
    }
}

/// The description of an array with elements that `D` describes.
pub(super) const fn array_type<T, D: Describes<T, Route>, Route, const N: usize>() -> TypeOf<[T; N]>
where
    T: Clone + Send + Sync + 'static,
{
    let ty = &const {
        let kind = Kind::Array(&const { ArrayType { element: D::TYPE.get(), length: N } });
        Type::with_operations::<[T; N]>(kind, init_array, super::ty::clone_native::<[T; N]>)
    };
    // SAFETY: the kind has the element type and the length of the array.
    unsafe { TypeOf::new(ty) }
}

impl<T: Reflect, const N: usize> Reflect for [T; N] {
    const TYPE: TypeOf<Self> = array_type::<T, Native, Itself, N>();
}
