//! The filters that compare with a processor's last run.

use std::marker::PhantomData;

use uobject_core::reflect::UStruct;

use super::{Access, Query, Table};
use crate::store::{Filter, Key, Signature};

/// Matches the entities whose `T` this processor has not seen yet, and borrows nothing.
///
/// So it passes an entity once after that has got a `T`: by a spawn, by `add`, or by `load` or
/// `restore`. Replacing the value does not count. Only a processor's `type Query` may have it.
#[derive(Debug)]
pub struct Added<T>(PhantomData<T>);

/// Matches the entities whose `T` is [`Added`], or differs from what it was when this processor last
/// finished with it. It borrows nothing.
///
/// Values are compared with `PartialEq`, so every route of writing counts, and a write of the same
/// value does not. Only a processor's `type Query` may have it.
///
/// ```
/// use uobject::mass::*;
/// use uobject::prelude::*;
///
/// #[ustruct]
/// #[derive(PartialEq)]
/// struct Health {
///     #[uproperty]
///     points: i32,
/// }
///
/// #[uclass(extends = MassProcessor)]
/// struct Reap;
///
/// #[uclass]
/// impl Processor for Reap {
///     type Query = (Entity, &Health, Changed<Health>);
///
///     fn execute(&self, chunk: Chunk<'_, Self>) {
///         for (entity, health, ()) in chunk.fragments {
///             if health.points <= 0 {
///                 chunk.commands.destroy(entity);
///             }
///         }
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Changed<T>(PhantomData<T>);

macro_rules! change_filter {
    ($name:ident, $($bound:ident)?, $filter:expr) => {
        impl<T: UStruct $(+ $bound)?> Query for $name<T> {
            type Item<'a> = ();
            type Slices<'a> = ();

            const FILTERS_CHANGES: bool = true;

            fn describe(access: &mut Access) {
                access.required.push(Key::of::<T>(false));
                access.filters.push($filter);
            }

            fn matches(signature: &Signature) -> bool {
                signature.column(T::static_struct()).is_some()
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
    };
}

change_filter!(Added, , Filter { ty: T::static_struct(), compare: None });
change_filter!(Changed, PartialEq, Filter::changed::<T>());
