//! Fragments as Rust values, and their staging in columns.

use std::any::TypeId;

use foldhash::HashMap;
use uobject_core::Collector;
use uobject_core::reflect::{Column, Struct, StructOrTuple, UStruct, ValueRef, reserve_huge};

use crate::store::{BundleType, EqFn, FragmentBatch, Key, SharedValue, report, struct_of};

/// A fragment whose one value serves many entities.
///
/// In a [`Bundle`], it gives the value. Entities with equal values are stored together, so each
/// chunk has just one. In a [`Query`](crate::Query), `Shared<T>` reads it as a `&T`. To change it,
/// add another. `Shared<T>` and `T` are different fragments, and an entity may have both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shared<T>(pub T);

/// A set of fragments: a `#[ustruct]`, a [`Shared`] one, or a tuple of bundles.
///
/// As a value it is what an entity is given. As a type it names what to remove, or to look for.
/// Giving a bundle that has one fragment twice panics. This trait cannot be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a fragment, or a tuple of fragments",
    label = "not a fragment",
    note = "a fragment is a `#[ustruct]`, by value; wrap other types, such as numbers and handles, in one",
    note = "a shared fragment is `Shared<T>`, and its `T` also needs `PartialEq`"
)]
pub trait Bundle: StructOrTuple + Parts<Self::Shape> + Send + 'static {}

#[diagnostic::do_not_recommend]
impl<T: StructOrTuple + Parts<T::Shape> + Send + 'static> Bundle for T {}

/// The fragments of a [`Bundle`] of one shape. No other crate can name this.
pub trait Parts<Shape>: Sized {
    /// A `Vec` for each fragment. A long batch fills these faster than it would erased columns.
    type Vectors: Extend<Self>;

    fn fragment_types(each: &mut impl FnMut(FragmentType));

    fn write_row(self, row: &mut Row<'_>);

    fn vectors(capacity: usize) -> Self::Vectors;

    fn into_columns(vectors: Self::Vectors, columns: &mut Vec<Column>);
}

/// One fragment of a bundle's type.
pub struct FragmentType {
    key: Key,
    same: Option<EqFn>,
}

/// The columns that have yet to get their value for one entity.
pub struct Row<'a>(Columns<'a>);

enum Columns<'a> {
    /// A batch's, in the order of the bundle.
    InOrder(std::slice::IterMut<'a, Column>),
    /// An archetype's, of which no two have one type.
    ByType(&'a mut [Column]),
}

impl<'a> Row<'a> {
    pub(crate) fn in_archetype(columns: &'a mut [Column]) -> Self {
        Self(Columns::ByType(columns))
    }

    #[inline]
    fn push<T: UStruct>(&mut self, value: T) {
        let column = match &mut self.0 {
            Columns::InOrder(columns) => columns.next(),
            Columns::ByType(columns) => {
                columns.iter_mut().find(|it| struct_of(it.ty()) == T::static_struct())
            }
        };
        column.expect("there is a column for each fragment").push(value);
    }
}

impl<T: UStruct> Parts<Struct> for T {
    type Vectors = Vec<T>;

    #[inline]
    fn fragment_types(each: &mut impl FnMut(FragmentType)) {
        each(FragmentType { key: Key::of::<T>(false), same: None });
    }

    #[inline]
    fn write_row(self, row: &mut Row<'_>) {
        row.push(self);
    }

    #[inline]
    fn vectors(capacity: usize) -> Vec<T> {
        let mut vector = Vec::new();
        reserve_huge(&mut vector, capacity);
        vector
    }

    fn into_columns(vector: Vec<T>, columns: &mut Vec<Column>) {
        columns.push(vector.into());
    }
}

impl<T> StructOrTuple for Shared<T> {
    type Shape = Shared<()>;
}

impl<T: UStruct + PartialEq> Parts<Shared<()>> for Shared<T> {
    type Vectors = Vec<Self>;

    #[inline]
    fn fragment_types(each: &mut impl FnMut(FragmentType)) {
        let same: EqFn = |a, b| a.downcast_ref::<T>() == b.downcast_ref();
        each(FragmentType { key: Key::of::<T>(true), same: Some(same) });
    }

    #[inline]
    fn write_row(self, row: &mut Row<'_>) {
        row.push(self.0);
    }

    #[inline]
    fn vectors(capacity: usize) -> Vec<Self> {
        Vec::with_capacity(capacity)
    }

    fn into_columns(vector: Vec<Self>, columns: &mut Vec<Column>) {
        T::into_columns(vector.into_iter().map(|shared| shared.0).collect(), columns);
    }
}

/// Calls `$each!` for every size of tuple that bundles and queries may have.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $name:ident $at:tt $($rest:tt)*) => {
        $each!($($done)*);
        for_tuples!($each [$($done)* $name $at] $($rest)*);
    };
}
pub(crate) use for_tuples;

macro_rules! bundle_tuple {
    ($($name:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Bundle),*> Parts<()> for ($($name,)*) {
            type Vectors = ($($name::Vectors,)*);

            #[inline]
            fn fragment_types(each: &mut impl FnMut(FragmentType)) {
                $($name::fragment_types(each);)*
            }

            #[inline]
            fn write_row(self, row: &mut Row<'_>) {
                $(self.$at.write_row(row);)*
            }

            #[inline]
            fn vectors(capacity: usize) -> Self::Vectors {
                ($($name::vectors(capacity),)*)
            }

            fn into_columns(vectors: Self::Vectors, columns: &mut Vec<Column>) {
                $($name::into_columns(vectors.$at, columns);)*
            }
        }
    };
}
for_tuples!(bundle_tuple);

#[inline]
pub(crate) fn for_each_key<B: Bundle>(mut each: impl FnMut(Key)) {
    B::fragment_types(&mut |kind| each(kind.key));
}

pub(crate) fn keys_of<B: Bundle>() -> Vec<Key> {
    let mut keys = Vec::new();
    for_each_key::<B>(|key| keys.push(key));
    keys
}

impl BundleType {
    #[inline]
    pub(crate) fn of<B: Bundle>() -> Self {
        let has = |wanted| {
            let mut found = false;
            for_each_key::<B>(|key| found |= key == wanted);
            found
        };
        Self { id: TypeId::of::<B>(), keys: keys_of::<B>, has }
    }

    #[inline]
    pub(crate) fn of_value<B: Bundle>(_: &B) -> Self {
        Self::of::<B>()
    }
}

/// Bundles of one type, as columns. Shared values have a row each too, until they are split off.
pub struct BundleBatch {
    len: usize,
    kinds: Vec<FragmentType>,
    columns: Vec<Column>,
}

impl BundleBatch {
    #[track_caller]
    pub(crate) fn new<B: Bundle>() -> Self {
        let mut kinds = Vec::new();
        B::fragment_types(&mut |kind| kinds.push(kind));
        for (at, FragmentType { key, .. }) in kinds.iter().enumerate() {
            let is_first = kinds[..at].iter().all(|earlier| earlier.key != *key);
            assert!(
                is_first,
                "this bundle has `{key}` twice, and an entity holds one; remove the other"
            );
        }
        let columns = kinds.iter().map(|kind| Column::new(kind.key.ty.ty())).collect();
        Self { len: 0, kinds, columns }
    }

    #[track_caller]
    pub(crate) fn collect<B: Bundle>(bundles: impl IntoIterator<Item = B>) -> Self {
        let (mut batch, bundles) = (Self::new::<B>(), bundles.into_iter());
        let (mut vectors, mut len) = (B::vectors(bundles.size_hint().0), 0);
        // Unlike `inspect`, `map` keeps a trusted length, so that no push tests the capacity.
        #[allow(clippy::manual_inspect)]
        vectors.extend(bundles.map(|bundle| {
            len += 1;
            bundle
        }));
        batch.len = len;
        batch.columns.clear();
        B::into_columns(vectors, &mut batch.columns);
        batch
    }

    /// Adds a bundle of the type that this batch was made for.
    #[inline]
    pub(crate) fn push(&mut self, bundle: impl Bundle) {
        bundle.write_row(&mut Row(Columns::InOrder(self.columns.iter_mut())));
        self.len += 1;
    }

    /// Adds a batch that was made for the same type.
    pub(crate) fn append(&mut self, other: Self) {
        for (column, mut more) in self.columns.iter_mut().zip(other.columns) {
            more.move_tail(0, column);
        }
        self.len += other.len;
    }

    pub(crate) fn report(&self, collector: &mut Collector) {
        report(&self.columns, &[], collector);
    }

    /// Makes a batch for each set of shared values. If there are several, this also gives the batch
    /// of each row.
    pub(crate) fn split_by_shared_values(self) -> (Vec<FragmentBatch>, Vec<u32>) {
        let mut batch = FragmentBatch::empty(self.len);
        let mut shared = Vec::new();
        for (kind, column) in self.kinds.into_iter().zip(self.columns) {
            if kind.key.is_shared {
                shared.push((column, kind.same))
            } else {
                batch.columns.push(column)
            }
        }
        if self.len == 0 {
            return (Vec::new(), Vec::new());
        }
        if shared.is_empty() {
            return (vec![batch], Vec::new());
        }
        let (mut values, batch_of) = distinct_rows(&shared, self.len);
        if values.len() == 1 {
            return (vec![FragmentBatch { shared: values.remove(0), ..batch }], Vec::new());
        }
        let batches = batch.partition(&batch_of, values.len()).into_iter().zip(values);
        (batches.map(|(batch, shared)| FragmentBatch { shared, ..batch }).collect(), batch_of)
    }
}

fn cell(column: &Column, row: usize) -> ValueRef<'_> {
    column.get(row).expect("the columns of a batch have one length")
}

/// The different rows of `columns` in the order they first appear, and which of them each row is.
fn distinct_rows(
    columns: &[(Column, Option<EqFn>)],
    len: usize,
) -> (Vec<Vec<SharedValue>>, Vec<u32>) {
    let (mut distinct, mut which) =
        (Vec::<Vec<SharedValue>>::new(), Vec::<u32>::with_capacity(len));
    let mut seen = HashMap::default();
    for row in 0..len {
        let is_row = |&known: &u32| {
            let mut pairs = distinct[known as usize].iter().zip(columns);
            pairs.all(|(value, (column, same))| value.is(cell(column, row), *same))
        };
        // Most rows are like the one before, which takes no copy to find out.
        let found = which.last().copied().filter(is_row).unwrap_or_else(|| {
            let copy =
                |(column, same): &(Column, _)| SharedValue::new(cell(column, row).into(), *same);
            *seen.entry(columns.iter().map(copy).collect()).or_insert_with_key(|values: &Vec<_>| {
                distinct.push(values.clone());
                distinct.len() as u32 - 1
            })
        });
        which.push(found);
    }
    (distinct, which)
}

impl FragmentBatch {
    /// The batch for one entity.
    #[track_caller]
    pub(crate) fn prototype(bundle: impl Bundle) -> Self {
        BundleBatch::collect([bundle]).split_by_shared_values().0.remove(0)
    }
}
