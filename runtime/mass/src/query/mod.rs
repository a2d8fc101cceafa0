//! Queries: types that say which entities are wanted, and which of their fragments.

mod access;
mod changes;
mod rows;
mod table;

use std::marker::PhantomData;
use std::mem::take;

use uobject_core::reflect::UStruct;

pub(super) use self::access::Access;
pub use self::changes::{Added, Changed};
pub(super) use self::rows::{Copies, LookupColumns};
pub use self::rows::{Fragments, Lookup};
pub(super) use self::table::Table;
use super::bundle::{for_each_key, for_tuples};
use super::store::{Key, Signature};
use super::{Bundle, Entity, Shared};

/// Which entities are wanted, and what of each.
///
/// | Query | Matches an entity that has | For one entity | For a chunk |
/// |---|---|---|---|
/// | `&T` | `T` | `&T` | `&[T]` |
/// | `&mut T` | `T` | `&mut T` | `&mut [T]` |
/// | [`Shared<T>`] | `Shared<T>` | `&T` | `&T` |
/// | `Option<Q>` | anything | `Some` if `Q` matches | `Some` if `Q` matches |
/// | [`Entity`] | anything | `Entity` | `&[Entity]` |
/// | [`With<B>`] | all of the bundle `B` | `()` | `()` |
/// | [`WithAny<B>`] | at least one of `B` | `()` | `()` |
/// | [`Without<B>`] | none of `B` | `()` | `()` |
/// | [`Added<T>`], [`Changed<T>`] | a `T` that is new, or has changed, for this processor | `()` | `()` |
/// | A tuple | what each part asks for | a tuple | a tuple |
///
/// This trait cannot be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query",
    label = "not a query",
    note = "write `&T` to read the fragment `T`, `&mut T` to write it, or `With<T>` only to require it",
    note = "a query is one of those, `Option<..>`, `Shared<T>`, `Entity`, `WithAny<..>`, `Without<..>`, or a tuple of them"
)]
pub trait Query: 'static {
    /// What it gives for one entity.
    type Item<'a>;

    /// What it gives for a chunk of entities.
    type Slices<'a>: Send;

    /// Whether it has an `Added` or a `Changed` in it.
    #[doc(hidden)]
    const FILTERS_CHANGES: bool = false;

    #[doc(hidden)]
    fn describe(access: &mut Access);

    #[doc(hidden)]
    fn matches(signature: &Signature) -> bool;

    /// Borrows every row of a table that matches.
    #[doc(hidden)]
    fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a>;

    /// Takes the first `count` rows off.
    #[doc(hidden)]
    fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'s>;

    /// Takes the first row off. Parts without a length never run out, so the caller counts.
    #[doc(hidden)]
    fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>>;
}

/// A [`Query`] with no `&mut` in it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes to a fragment, and this query may only read",
    label = "not a read-only query",
    note = "write `&T` in place of `&mut T`; to write, use `query_mut`, or a processor's `Query`"
)]
pub trait ReadOnlyQuery: Query {
    /// Seals the trait, which a user could else implement for `&mut` of a fragment.
    #[doc(hidden)]
    const SEAL: Seal;
}

/// Tests whether the entities of an archetype match a query.
pub(crate) type Matcher = fn(&Signature) -> bool;

/// The test of a query that has no earlier run to compare with.
pub(crate) const fn matcher<Q: Query>() -> Matcher {
    const {
        assert!(
            !Q::FILTERS_CHANGES,
            "`Added` and `Changed` compare with a processor's last run; use them only in its \
             `type Query`, and outside any `Option`"
        );
    }
    Q::matches
}

/// No other crate can name this.
pub struct Seal;

#[inline]
fn front<'a, T>(slice: &mut &'a [T], count: usize) -> &'a [T] {
    let front;
    (front, *slice) = slice.split_at(count);
    front
}

impl<T: UStruct> Query for &'static T {
    type Item<'a> = &'a T;
    type Slices<'a> = &'a [T];

    fn describe(access: &mut Access) {
        access.reads.push((T::static_struct(), |column| {
            column.as_slice::<T>().expect("the column is of this type").to_vec().into()
        }));
        access.required.push(Key::of::<T>(false));
    }

    #[inline]
    fn matches(signature: &Signature) -> bool {
        signature.column(T::static_struct()).is_some()
    }

    #[inline]
    fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a> {
        table.read()
    }

    #[inline]
    fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'s> {
        front(slices, count)
    }

    #[inline]
    fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
        slices.split_off_first()
    }
}

impl<T: UStruct> ReadOnlyQuery for &'static T {
    const SEAL: Seal = Seal;
}

impl<T: UStruct> Query for &'static mut T {
    type Item<'a> = &'a mut T;
    type Slices<'a> = &'a mut [T];

    fn describe(access: &mut Access) {
        access.writes.push(T::static_struct());
        access.required.push(Key::of::<T>(false));
    }

    #[inline]
    fn matches(signature: &Signature) -> bool {
        signature.column(T::static_struct()).is_some()
    }

    #[inline]
    fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a> {
        table.write()
    }

    #[inline]
    fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'s> {
        let front;
        (front, *slices) = take(slices).split_at_mut(count);
        front
    }

    #[inline]
    fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
        slices.split_off_first_mut()
    }
}

impl<T: UStruct> Query for Shared<T> {
    type Item<'a> = &'a T;
    type Slices<'a> = &'a T;

    fn describe(access: &mut Access) {
        access.required.push(Key::of::<T>(true));
    }

    fn matches(signature: &Signature) -> bool {
        signature.has(Key::of::<T>(true))
    }

    fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a> {
        let value = table.signature.shared_value(T::static_struct());
        value.and_then(|value| value.downcast_ref()).expect("the query matched this archetype")
    }

    #[inline]
    fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, _: usize) -> Self::Slices<'s> {
        slices
    }

    #[inline]
    fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
        Some(slices)
    }
}

impl<T: UStruct> ReadOnlyQuery for Shared<T> {
    const SEAL: Seal = Seal;
}

impl Query for Entity {
    type Item<'a> = Self;
    type Slices<'a> = &'a [Self];

    fn describe(_: &mut Access) {}

    #[inline]
    fn matches(_: &Signature) -> bool {
        true
    }

    #[inline]
    fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a> {
        table.entities
    }

    #[inline]
    fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'s> {
        front(slices, count)
    }

    #[inline]
    fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
        slices.split_off_first().copied()
    }
}

impl ReadOnlyQuery for Entity {
    const SEAL: Seal = Seal;
}

impl<Q: Query> Query for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type Slices<'a> = Option<Q::Slices<'a>>;

    fn describe(access: &mut Access) {
        let inner = Access::of::<Q>();
        access.reads.extend(inner.reads);
        access.writes.extend(inner.writes);
    }

    #[inline]
    fn matches(_: &Signature) -> bool {
        true
    }

    #[inline]
    fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a> {
        matcher::<Q>()(table.signature).then(|| Q::fetch(table))
    }

    #[inline]
    fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'s> {
        slices.as_mut().map(|slices| Q::take(slices, count))
    }

    #[inline]
    fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
        slices.as_mut().map_or(Some(None), |slices| Q::next(slices).map(Some))
    }
}

impl<Q: ReadOnlyQuery> ReadOnlyQuery for Option<Q> {
    const SEAL: Seal = Seal;
}

/// Defines a query that borrows nothing. `$test` gets how many of the bundle an archetype has, and
/// how many it lacks.
macro_rules! filter {
    ($(#[$doc:meta])* $name:ident, $($list:ident)?, $test:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<B>(PhantomData<B>);

        impl<B: Bundle> Query for $name<B> {
            type Item<'a> = ();
            type Slices<'a> = ();

            fn describe(_access: &mut Access) {
                $(for_each_key::<B>(|key| _access.$list.push(key));)?
            }

            #[inline]
            fn matches(signature: &Signature) -> bool {
                let (mut has, mut lacks) = (0, 0);
                for_each_key::<B>(|key| if signature.has(key) { has += 1 } else { lacks += 1 });
                $test(has, lacks)
            }

            #[inline]
            fn fetch<'a>(_: &mut Table<'a>) -> Self::Slices<'a> {}

            #[inline]
            fn take<'s, 'a: 's>((): &mut Self::Slices<'a>, _: usize) -> Self::Slices<'s> {}

            #[inline]
            fn next<'a>((): &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
                Some(())
            }
        }

        impl<B: Bundle> ReadOnlyQuery for $name<B> { const SEAL: Seal = Seal; }
    };
}

filter! {
    /// Matches the entities that have all of the [`Bundle`] `B`, and borrows nothing.
    With, required, |_, lacks| lacks == 0
}

filter! {
    /// Matches the entities that have at least one of the [`Bundle`] `B`, and borrows nothing.
    WithAny, , |has, _| has > 0
}

filter! {
    /// Matches the entities that have none of the [`Bundle`] `B`.
    Without, excluded, |has, _| has == 0
}

macro_rules! query_tuple {
    ($($name:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Query),*> Query for ($($name,)*) {
            type Item<'a> = ($($name::Item<'a>,)*);
            type Slices<'a> = ($($name::Slices<'a>,)*);

            const FILTERS_CHANGES: bool = false $(|| $name::FILTERS_CHANGES)*;

            fn describe(access: &mut Access) {
                $($name::describe(access);)*
            }

            #[inline]
            fn matches(signature: &Signature) -> bool {
                true $(&& $name::matches(signature))*
            }

            #[inline]
            fn fetch<'a>(table: &mut Table<'a>) -> Self::Slices<'a> {
                ($($name::fetch(table),)*)
            }

            #[inline]
            fn take<'s, 'a: 's>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'s> {
                ($($name::take(&mut slices.$at, count),)*)
            }

            #[inline]
            fn next<'a>(slices: &mut Self::Slices<'a>) -> Option<Self::Item<'a>> {
                Some(($($name::next(&mut slices.$at)?,)*))
            }
        }

        impl<$($name: ReadOnlyQuery),*> ReadOnlyQuery for ($($name,)*) { const SEAL: Seal = Seal; }
    };
}
for_tuples!(query_tuple);
