//! What `with = A` means for a field: `A` adapts its type, or what lies inside its containers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;

use super::describes::{Describes, Itself, Native};
use super::list::{array_type, ring_type, vec_type};
use super::list_adapter::{BoxedSlice, adapted_list};
use super::map_adapter::{Inherent, adapted_map};
use super::wrapper::{box_type, option_type};
use super::{Adapter, ListAdapter, MapAdapter, Reflect, TypeOf, adapted};

/// The route of an [`Adapter`].
pub struct Whole;
/// The route of a [`ListAdapter`].
pub struct AsList;
/// The route of a [`MapAdapter`].
pub struct AsMap;
/// The route to the content of a container, or to the values of a map.
pub struct Inside<Route>(PhantomData<Route>);
/// The route to the keys of a map, or to the elements of a set.
pub struct InKeys<Route>(PhantomData<Route>);

/// Chooses the route for the adapter `A` and a field of type `T`. An adapter of the whole type comes
/// first, since an inherent constant does; otherwise the compiler infers the one route that is open.
pub struct With<A, T>(PhantomData<(A, T)>);

impl<A: Adapter<T>, T> With<A, T> {
    /// The route.
    pub const ROUTE: PhantomData<Whole> = PhantomData;
}

/// What [`With`] falls back on.
pub trait AnyRoute<Route> {
    /// The route.
    const ROUTE: PhantomData<Route> = PhantomData;
}

impl<A, T, Route> AnyRoute<Route> for With<A, T> {}

/// The description of a field of type `T` that says `with = A`.
#[must_use]
pub const fn described<T, A: Describes<T, Route>, Route>(_: PhantomData<Route>) -> TypeOf<T> {
    A::TYPE
}

impl<T: Clone + Send + Sync + 'static, A: Adapter<T>> Describes<T, Whole> for A {
    const TYPE: TypeOf<T> = adapted::<T, A>();
}

impl<L: Clone + Send + Sync + 'static, A: ListAdapter<L, Element: Reflect>> Describes<L, AsList>
    for A
{
    const TYPE: TypeOf<L> = adapted_list::<L, A, Native, Itself>();
}

impl<M: Clone + Send + Sync + 'static, A: MapAdapter<M, Key: Reflect, Value: Reflect>>
    Describes<M, AsMap> for A
{
    const TYPE: TypeOf<M> = adapted_map::<M, A, Native, Itself, Native, Itself>();
}

/// Lets the adapter `A` of `T` reach into each of these containers.
macro_rules! reach {
    ($($route:ident [$($generics:tt)*] $container:ty $(where [$($bound:tt)*])? => $ty:expr;)*) => {$(
        impl<T: Clone + Send + Sync + 'static, A: Describes<T, Route>, Route: 'static, $($generics)*>
            Describes<$container, $route<Route>> for A
        where
            $container: Clone + Send + Sync + 'static,
            $($($bound)*)?
        {
            const TYPE: TypeOf<$container> = $ty;
        }
    )*};
}

macro_rules! reach_maps {
    ($([$($generics:tt)*] $map:ident $set:ident;)*) => {$(
        reach! {
            Inside [K: Reflect, $($generics)*] $map<K, T, $($generics)*>
                where [Inherent: MapAdapter<$map<K, T, $($generics)*>, Key = K, Value = T>]
                => adapted_map::<_, Inherent, Native, Itself, A, Route>();
            InKeys [V: Reflect, $($generics)*] $map<T, V, $($generics)*>
                where [Inherent: MapAdapter<$map<T, V, $($generics)*>, Key = T, Value = V>]
                => adapted_map::<_, Inherent, A, Route, Native, Itself>();
            InKeys [$($generics)*] $set<T, $($generics)*>
                where [Inherent: MapAdapter<$set<T, $($generics)*>, Key = T, Value = ()>]
                => adapted_map::<_, Inherent, A, Route, Native, Itself>();
        }
    )*};
}

reach! {
    Inside [] Option<T> => option_type::<T, A, Route>();
    Inside [] Box<T> => box_type::<T, A, Route>();
    Inside [] Vec<T> => vec_type::<T, A, Route>();
    Inside [] VecDeque<T> => ring_type::<T, A, Route>();
    Inside [const N: usize] [T; N] => array_type::<T, A, Route, N>();
    Inside [] Box<[T]> => adapted_list::<_, BoxedSlice, A, Route>();
}

reach_maps! {
    [S] HashMap HashSet;
    [] BTreeMap BTreeSet;
}

#[cfg(feature = "smallvec")]
reach! {
    Inside [S: smallvec::Array<Item = T>] smallvec::SmallVec<S>
        => super::foreign::small_vec_type::<S, A, Route>();
}

#[cfg(feature = "indexmap")]
const _: () = {
    use indexmap::{IndexMap, IndexSet};

    reach_maps!([S] IndexMap IndexSet;);
};
