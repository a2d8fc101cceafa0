//! Telling structs from tuples, for the traits of other crates.

use super::{Struct, UStruct};

/// Lets another crate implement its trait both for every `#[ustruct]` and for tuples, such as one for
/// the values that fill a row of several [`Column`](super::Column)s.
///
/// Rust refuses those two impls there, in case a tuple should become a `UStruct`. A parameter keeps
/// them apart. Implement this for wrappers of your own, to give them a third shape.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::reflect::{Struct, StructOrTuple};
///
/// trait Count<Shape> {
///     const COUNT: usize;
/// }
///
/// impl<T: UStruct> Count<Struct> for T {
///     const COUNT: usize = 1;
/// }
///
/// impl<A: UStruct, B: UStruct> Count<()> for (A, B) {
///     const COUNT: usize = 2;
/// }
///
/// fn count<T: StructOrTuple + Count<T::Shape>>() -> usize {
///     T::COUNT
/// }
///
/// #[ustruct]
/// struct Wet;
///
/// assert_eq!((count::<Wet>(), count::<(Wet, Wet)>()), (1, 2));
/// ```
pub trait StructOrTuple {
    /// [`Struct`] for a `#[ustruct]`, and `()` for a tuple of up to 12 elements.
    type Shape;
}

impl<T: UStruct> StructOrTuple for T {
    type Shape = Struct;
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        impl<$($first, $($rest),*)?> StructOrTuple for ($($first, $($rest),*)?) {
            type Shape = ();
        }
        $(tuples!($($rest)*);)?
    };
}
tuples!(A B C D E F G H I J K L);
