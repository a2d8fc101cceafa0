//! Lists that are read as slices, and whose length changes by way of a `Vec`.

use std::any::TypeId;

use super::describes::{Describes, Itself, Native};
use super::list::{RawSlice, Rebuilt, run_of};
use super::ty::clone_native;
use super::{Kind, ListType, Reflect, Type, TypeOf, Value};
use crate::Result;

/// Reflects a list from another crate, for `#[uproperty(with = ListAdapter)]`.
///
/// The list is then like a `Vec` to files, paths, scripts and editors, and its references are traced
/// where they lie. A wrong implementation gives wrong values, but never undefined behaviour. For a
/// list that is no slice, write an [`Adapter`](super::Adapter) whose stand-in is a `Vec`.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::reflect::ListAdapter;
///
/// # mod other {
/// #     #[derive(Clone)]
/// #     pub struct AtMostThree<T>(pub Vec<T>);
/// # }
/// use other::AtMostThree;
///
/// struct Short;
///
/// impl<T: Clone> ListAdapter<AtMostThree<T>> for Short {
///     type Element = T;
///     const NAME: &'static str = "AtMostThree";
///
///     fn default_value() -> AtMostThree<T> {
///         AtMostThree(Vec::new())
///     }
///
///     fn as_slice(list: &AtMostThree<T>) -> &[T] {
///         &list.0
///     }
///
///     fn as_mut_slice(list: &mut AtMostThree<T>) -> &mut [T] {
///         &mut list.0
///     }
///
///     fn from_vec(elements: Vec<T>) -> uobject::Result<AtMostThree<T>> {
///         match elements.len() {
///             ..=3 => Ok(AtMostThree(elements)),
///             _ => Err(uobject::Error::other("there is room for three; remove some")),
///         }
///     }
/// }
///
/// #[uclass]
/// struct Squad {
///     #[uproperty(with = Short)]
///     ranks: AtMostThree<u8>,
/// }
///
/// let mut heap = Heap::new();
/// let squad = heap.add(Squad::default());
/// heap.set_property(squad, "ranks", vec![1, 2])?;
/// assert!(heap.set_property(squad, "ranks", vec![1, 2, 3, 4]).is_err());
/// assert_eq!(heap.property::<u8>(squad, "ranks[1]")?, &2);
/// # uobject::Result::<()>::Ok(())
/// ```
pub trait ListAdapter<L>: 'static {
    /// The type of the elements, which must be reflected.
    type Element: Clone;

    /// The name of the list's type, without its arguments.
    const NAME: &'static str;

    /// The value of a field that has no `default = ..`, which is usually empty.
    fn default_value() -> L;

    /// The elements. Each collection calls this, on any thread.
    fn as_slice(list: &L) -> &[Self::Element];

    /// The same elements, for writing.
    fn as_mut_slice(list: &mut L) -> &mut [Self::Element];

    /// Makes a list, in place of one whose length is to change.
    ///
    /// # Errors
    ///
    /// If it cannot hold these elements. Then the old list stays.
    fn from_vec(elements: Vec<Self::Element>) -> Result<L>;
}

unsafe fn init<L, A: ListAdapter<L>>(_: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives room for an `L`.
    unsafe { at.cast::<L>().write(A::default_value()) }
}

unsafe fn head<L, A: ListAdapter<L>>(list: *const u8) -> RawSlice {
    // SAFETY: `ListType` passes an `L`.
    run_of(A::as_slice(unsafe { &*list.cast() }))
}

unsafe fn head_mut<L, A: ListAdapter<L>>(list: *mut u8) -> RawSlice {
    // SAFETY: `ListType` passes an `L` that is borrowed uniquely.
    let elements = A::as_mut_slice(unsafe { &mut *list.cast() });
    let len = elements.len();
    (elements.as_mut_ptr().cast(), len)
}

unsafe fn capacity<L, A: ListAdapter<L>>(list: *const u8) -> usize {
    // SAFETY: `ListType` passes an `L`.
    unsafe { head::<L, A>(list) }.1
}

unsafe fn write_vec<L, A: ListAdapter<L>>(list: *const u8, vec: *mut u8) {
    // SAFETY: the caller gives an `L`, and room for a `Vec` of its elements.
    unsafe { vec.cast::<Vec<A::Element>>().write(A::as_slice(&*list.cast()).to_vec()) }
}

unsafe fn assign<L, A: ListAdapter<L, Element: 'static>>(list: *mut u8, vec: Value) -> Result<()> {
    let new = A::from_vec(vec.take().unwrap_or_else(|_| unreachable!("`with_vec` made it")))?;
    // SAFETY: the caller gives an `L` that is borrowed uniquely.
    unsafe { *list.cast::<L>() = new };
    Ok(())
}

/// The description of `L` as the adapter `A` reflects it, with elements that `D` describes.
pub(super) const fn adapted_list<L, A, D, Route>() -> TypeOf<L>
where
    L: Clone + Send + Sync + 'static,
    A: ListAdapter<L, Element: Send + Sync + 'static>,
    D: Describes<A::Element, Route>,
{
    let ty = &const {
        let list = &const {
            let rebuilt = &const {
                Rebuilt {
                    adapter: TypeId::of::<A>(),
                    vec: super::list::vec_type::<A::Element, D, Route>().get(),
                    head_mut: head_mut::<L, A>,
                    write_vec: write_vec::<L, A>,
                    assign: assign::<L, A>,
                }
            };
            ListType {
                name: |element, f| super::list::write_name(A::NAME, element, f),
                head: head::<L, A>,
                capacity: capacity::<L, A>,
                rebuilt: Some(rebuilt),
                ..ListType::of_vec(D::TYPE)
            }
        };
        Type::with_operations::<L>(Kind::List(list), init::<L, A>, clone_native::<L>)
    };
    // SAFETY: each operation is that of `L`, and gives only what the adapter's safe functions lend.
    // Those of a `Vec`'s buffer are never applied to a list that is rebuilt.
    unsafe { TypeOf::new(ty) }
}

/// The adapter of `Box<[T]>`.
pub(super) struct BoxedSlice;

impl<T: Clone> ListAdapter<Box<[T]>> for BoxedSlice {
    type Element = T;
    const NAME: &'static str = super::list::BOXED_SLICE;

    fn default_value() -> Box<[T]> {
        Box::default()
    }

    fn as_slice(list: &Box<[T]>) -> &[T] {
        list
    }

    fn as_mut_slice(list: &mut Box<[T]>) -> &mut [T] {
        list
    }

    fn from_vec(elements: Vec<T>) -> Result<Box<[T]>> {
        Ok(elements.into())
    }
}

impl<T: Reflect> Reflect for Box<[T]> {
    const TYPE: TypeOf<Self> = adapted_list::<Self, BoxedSlice, Native, Itself>();
}
