//! `SmallVec`, which grows in place as a `Vec` does.

use std::fmt;

use smallvec::{Array, SmallVec};

use crate::reflect::describes::{Describes, Itself, Native};
use crate::reflect::list::{RawSlice, run_of};
use crate::reflect::{Kind, ListType, Reflect, Type, TypeOf};

fn name<A: Array>(element: &Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str("SmallVec<[")?;
    fmt::Display::fmt(element, f)?;
    write!(f, "; {}]>", A::size())
}

unsafe fn head<A: Array>(list: *const u8) -> RawSlice {
    // SAFETY: `ListType` passes a `SmallVec<A>`.
    run_of(unsafe { &*list.cast::<SmallVec<A>>() })
}

unsafe fn capacity<A: Array>(list: *const u8) -> usize {
    // SAFETY: `ListType` passes a `SmallVec<A>`.
    let list = unsafe { &*list.cast::<SmallVec<A>>() };
    if list.spilled() { list.capacity() } else { 0 }
}

unsafe fn reserve<A: Array>(list: *mut u8, more: usize) -> RawSlice {
    // SAFETY: `ListType` passes a `SmallVec<A>` that is borrowed uniquely.
    let list = unsafe { &mut *list.cast::<SmallVec<A>>() };
    list.reserve(more);
    let len = list.len();
    (list.as_mut_ptr().cast(), len)
}

unsafe fn set_len<A: Array>(list: *mut u8, len: usize) {
    // SAFETY: as in `reserve`, and the caller has initialised `len` elements.
    unsafe { (*list.cast::<SmallVec<A>>()).set_len(len) }
}

/// The description of a `SmallVec` with elements that `D` describes.
pub(in crate::reflect) const fn small_vec_type<A: Array, D: Describes<A::Item, Route>, Route>()
-> TypeOf<SmallVec<A>>
where
    SmallVec<A>: Clone + Send + Sync + 'static,
{
    let ty = &const {
        Type::native::<SmallVec<A>>(Kind::List(
            &const {
                ListType {
                    name: name::<A>,
                    head: head::<A>,
                    capacity: capacity::<A>,
                    reserve: reserve::<A>,
                    set_len: set_len::<A>,
                    ..ListType::of_vec(D::TYPE)
                }
            },
        ))
    };
    // SAFETY: each operation is that of this `SmallVec`.
    unsafe { TypeOf::new(ty) }
}

impl<A: Array<Item: Reflect> + Send + Sync + 'static> Reflect for SmallVec<A> {
    const TYPE: TypeOf<Self> = small_vec_type::<A, Native, Itself>();
}
