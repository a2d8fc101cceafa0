//! Fragment values that are on their way into the store.

use uobject_core::Collector;
use uobject_core::reflect::Column;

use super::signature::{Key, SharedValue, Signature, struct_of};

/// The fragments for a number of entities that all get the same types and the same shared values.
///
/// A batch for one entity also serves as a prototype, which is cloned for any number.
#[derive(Default)]
pub(crate) struct FragmentBatch {
    pub(crate) len: usize,
    pub(crate) columns: Vec<Column>,
    pub(crate) shared: Vec<SharedValue>,
}

impl FragmentBatch {
    /// For entities with no fragments.
    pub(crate) fn empty(len: usize) -> Self {
        Self { len, ..Self::default() }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        let own = self.columns.iter().map(|column| Key::own(column.ty()));
        own.chain(self.shared.iter().map(SharedValue::key))
    }

    /// What `signature` becomes once these fragments are added.
    pub(super) fn added_to(&self, mut signature: Signature) -> Signature {
        self.columns.iter().for_each(|column| signature.insert_own(struct_of(column.ty())));
        self.shared.iter().for_each(|shared| signature.insert_shared(shared.clone()));
        signature
    }

    /// Moves the rows, in order, into `count` batches. `batch_of` gives the batch of each row.
    pub(crate) fn partition(self, batch_of: &[u32], count: usize) -> Vec<Self> {
        let empty = || Self { shared: self.shared.clone(), ..Self::default() };
        let mut batches: Vec<_> = std::iter::repeat_with(empty).take(count).collect();
        batch_of.iter().for_each(|&at| batches[at as usize].len += 1);
        for column in self.columns {
            let parts = column.partition(batch_of, count);
            batches.iter_mut().zip(parts).for_each(|(batch, part)| batch.columns.push(part));
        }
        batches
    }

    /// Gives every entity a clone of each fragment of `prototype` that the batch lacks.
    pub(crate) fn completed_from(mut self, prototype: &Self) -> Self {
        for value in prototype.columns.iter().filter_map(|column| column.get(0)) {
            if self.columns.iter().all(|column| column.ty() != value.ty()) {
                self.columns.push(Column::repeat(value, self.len));
            }
        }
        for value in &prototype.shared {
            if self.shared.iter().all(|shared| shared.ty() != value.ty()) {
                self.shared.push(value.clone());
            }
        }
        self
    }
}

/// Keeps alive the objects that fragments refer to.
pub(crate) fn report(columns: &[Column], shared: &[SharedValue], collector: &mut Collector) {
    columns.iter().for_each(|column| collector.add_column(column));
    shared.iter().for_each(|shared| collector.add_reflected(shared.value().as_ref()));
}
