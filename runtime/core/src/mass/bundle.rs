//! Fragments as Rust values, and their staging in columns.

use std::any::TypeId;

use foldhash::HashMap;

use super::store::{Key, Kinds, Lot, Prototype, Same, SharedValue, struct_of};
use crate::gc::Collector;
use crate::reflect::{Column, UStruct, ValueRef, reserve_huge};

/// A fragment whose one value serves many entities.
///
/// In a [`Bundle`], it gives the value. Entities with equal values are stored together, so each
/// chunk has just one. In a [`Query`](super::Query), `Shared<T>` reads it as a `&T`. To change it,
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
pub trait Bundle: Sized + Send + 'static {
    // Every `#[ustruct]` has these methods, so their names must not hide any of its own.

    /// A `Vec` for each fragment. A long batch fills these faster than it would erased columns.
    #[doc(hidden)]
    type Vectors: Extend<Self>;

    #[doc(hidden)]
    fn __kinds(each: &mut impl FnMut(Kind));

    #[doc(hidden)]
    fn __write(self, row: &mut Row<'_>);

    #[doc(hidden)]
    fn __vectors(capacity: usize) -> Self::Vectors;

    #[doc(hidden)]
    fn __into_batch(vectors: Self::Vectors, batch: &mut Batch);
}

/// One fragment of a bundle's type.
pub struct Kind {
    key: Key,
    same: Option<Same>,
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
    pub(super) fn in_archetype(columns: &'a mut [Column]) -> Self {
        Self(Columns::ByType(columns))
    }

    #[inline]
    fn push<T: UStruct>(&mut self, value: T) {
        let column = match &mut self.0 {
            Columns::InOrder(columns) => columns.next(),
            Columns::ByType(columns) => {
                columns.iter_mut().find(|it| struct_of(it.ty()) == T::STRUCT)
            }
        };
        column.expect("there is a column for each fragment").push(value);
    }
}

#[diagnostic::do_not_recommend]
impl<T: UStruct> Bundle for T {
    type Vectors = Vec<T>;

    #[inline]
    fn __kinds(each: &mut impl FnMut(Kind)) {
        each(Kind { key: Key::of::<T>(false), same: None });
    }

    #[inline]
    fn __write(self, row: &mut Row<'_>) {
        row.push(self);
    }

    #[inline]
    fn __vectors(capacity: usize) -> Vec<T> {
        let mut vector = Vec::new();
        reserve_huge(&mut vector, capacity);
        vector
    }

    fn __into_batch(vector: Vec<T>, batch: &mut Batch) {
        batch.columns.push(Column::from(vector));
    }
}

impl<T: UStruct + PartialEq> Bundle for Shared<T> {
    type Vectors = Vec<Self>;

    #[inline]
    fn __kinds(each: &mut impl FnMut(Kind)) {
        let same: Same = |a, b| a.downcast_ref::<T>() == b.downcast_ref();
        each(Kind { key: Key::of::<T>(true), same: Some(same) });
    }

    #[inline]
    fn __write(self, row: &mut Row<'_>) {
        row.push(self.0);
    }

    #[inline]
    fn __vectors(capacity: usize) -> Vec<Self> {
        Vec::with_capacity(capacity)
    }

    fn __into_batch(vector: Vec<Self>, batch: &mut Batch) {
        T::__into_batch(vector.into_iter().map(|shared| shared.0).collect(), batch);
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
pub(super) use for_tuples;

macro_rules! bundle_tuple {
    ($($name:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Bundle),*> Bundle for ($($name,)*) {
            type Vectors = ($($name::Vectors,)*);

            #[inline]
            fn __kinds(each: &mut impl FnMut(Kind)) {
                $($name::__kinds(each);)*
            }

            #[inline]
            fn __write(self, row: &mut Row<'_>) {
                $(self.$at.__write(row);)*
            }

            #[inline]
            fn __vectors(capacity: usize) -> Self::Vectors {
                ($($name::__vectors(capacity),)*)
            }

            fn __into_batch(vectors: Self::Vectors, batch: &mut Batch) {
                $($name::__into_batch(vectors.$at, batch);)*
            }
        }
    };
}
for_tuples!(bundle_tuple);

#[inline]
pub(super) fn for_each_key<B: Bundle>(mut each: impl FnMut(Key)) {
    B::__kinds(&mut |kind| each(kind.key));
}

pub(super) fn keys_of<B: Bundle>() -> Vec<Key> {
    let mut keys = Vec::new();
    for_each_key::<B>(|key| keys.push(key));
    keys
}

impl Kinds {
    #[inline]
    pub(super) fn of<B: Bundle>() -> Self {
        let has = |wanted| {
            let mut found = false;
            for_each_key::<B>(|key| found |= key == wanted);
            found
        };
        Self { bundle: TypeId::of::<B>(), keys: keys_of::<B>, has }
    }

    #[inline]
    pub(super) fn of_value<B: Bundle>(_: &B) -> Self {
        Self::of::<B>()
    }
}

/// Bundles of one type, as columns. Shared values have a row each too, until [`Batch::sort`].
pub struct Batch {
    len: usize,
    kinds: Vec<Kind>,
    columns: Vec<Column>,
}

impl Batch {
    #[track_caller]
    pub(super) fn new<B: Bundle>() -> Self {
        let mut kinds = Vec::new();
        B::__kinds(&mut |kind| kinds.push(kind));
        Self::with_kinds(kinds)
    }

    #[track_caller]
    fn with_kinds(kinds: Vec<Kind>) -> Self {
        for (at, Kind { key, .. }) in kinds.iter().enumerate() {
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
    pub(super) fn collect<B: Bundle>(bundles: impl IntoIterator<Item = B>) -> Self {
        let (mut batch, bundles) = (Self::new::<B>(), bundles.into_iter());
        let (mut vectors, mut len) = (B::__vectors(bundles.size_hint().0), 0);
        // Unlike `inspect`, `map` keeps a trusted length, which spares each push a test.
        #[allow(clippy::manual_inspect)]
        vectors.extend(bundles.map(|bundle| {
            len += 1;
            bundle
        }));
        batch.len = len;
        batch.columns.clear();
        B::__into_batch(vectors, &mut batch);
        batch
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds a bundle of the type that this batch was made for.
    #[inline]
    pub(super) fn push(&mut self, bundle: impl Bundle) {
        bundle.__write(&mut Row(Columns::InOrder(self.columns.iter_mut())));
        self.len += 1;
    }

    /// Adds a batch that was made for the same type.
    pub(super) fn append(&mut self, other: Self) {
        for (column, mut more) in self.columns.iter_mut().zip(other.columns) {
            more.move_tail(0, column);
        }
        self.len += other.len;
    }

    pub(super) fn report(&self, collector: &mut Collector) {
        self.columns.iter().for_each(|column| collector.add_column(column));
    }

    /// Sorts the rows into lots by their shared values. If there are several lots, this also gives
    /// the lot of each row.
    pub(super) fn sort(self) -> (Vec<Lot>, Vec<u32>) {
        let mut lot = Lot { len: self.len, ..Lot::default() };
        let mut shared = Vec::new();
        for (kind, column) in self.kinds.into_iter().zip(self.columns) {
            if kind.key.is_shared {
                shared.push((column, kind.same))
            } else {
                lot.columns.push(column)
            }
        }
        if self.len == 0 {
            return (Vec::new(), Vec::new());
        }
        if shared.is_empty() {
            return (vec![lot], Vec::new());
        }
        let (mut values, lot_of) = distinct_rows(&shared, self.len);
        if values.len() == 1 {
            return (vec![Lot { shared: values.remove(0), ..lot }], Vec::new());
        }
        let lots = lot.deal(&lot_of, values.len()).into_iter().zip(values);
        (lots.map(|(lot, shared)| Lot { shared, ..lot }).collect(), lot_of)
    }
}

fn cell(column: &Column, row: usize) -> ValueRef<'_> {
    column.get(row).expect("the columns of a batch have one length")
}

/// The different rows of `columns` in the order they first appear, and which of them each row is.
fn distinct_rows(
    columns: &[(Column, Option<Same>)],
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

impl Prototype {
    #[track_caller]
    pub(super) fn of(bundle: impl Bundle) -> Self {
        let (batch, mut prototype) = (Batch::collect([bundle]), Self::default());
        for (kind, column) in batch.kinds.iter().zip(&batch.columns) {
            let value = cell(column, 0).to_value();
            if kind.key.is_shared {
                prototype.shared.push(SharedValue::new(value, kind.same));
            } else {
                prototype.own.push(value);
            }
        }
        prototype
    }
}
