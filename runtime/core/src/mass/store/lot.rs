//! Fragment values that are on their way into the store.

use super::{Key, SharedValue, Signature, struct_of};
use crate::gc::Collector;
use crate::reflect::{Column, Value};

/// The fragments for a number of entities that all get the same kinds and the same shared values.
#[derive(Default)]
pub(crate) struct Lot {
    pub(crate) len: usize,
    pub(crate) columns: Vec<Column>,
    pub(crate) shared: Vec<SharedValue>,
}

impl Lot {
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

    /// Deals the rows out to `count` lots, in order. `lot_of` gives each row's.
    pub(crate) fn deal(self, lot_of: &[u32], count: usize) -> Vec<Self> {
        let empty = || Self { shared: self.shared.clone(), ..Self::default() };
        let mut lots: Vec<_> = std::iter::repeat_with(empty).take(count).collect();
        lot_of.iter().for_each(|&lot| lots[lot as usize].len += 1);
        for column in self.columns {
            let dealt = column.partition(lot_of, count);
            lots.iter_mut().zip(dealt).for_each(|(lot, column)| lot.columns.push(column));
        }
        lots
    }
}

/// The fragments of one entity, to be cloned for any number.
#[derive(Default)]
pub(crate) struct Prototype {
    pub(crate) own: Vec<Value>,
    pub(crate) shared: Vec<SharedValue>,
}

impl Prototype {
    pub(crate) fn repeat(&self, len: usize) -> Lot {
        let mut lot = Lot { len, ..Lot::default() };
        self.complete(&mut lot);
        lot
    }

    /// Gives `lot` each fragment of a kind that it lacks.
    pub(crate) fn complete(&self, lot: &mut Lot) {
        for value in &self.own {
            if lot.columns.iter().all(|column| column.ty() != value.ty()) {
                lot.columns.push(Column::repeat(value.as_ref(), lot.len));
            }
        }
        for value in &self.shared {
            if lot.shared.iter().all(|shared| shared.ty() != value.ty()) {
                lot.shared.push(value.clone());
            }
        }
    }

    pub(crate) fn report(&self, collector: &mut Collector) {
        let values = self.own.iter().chain(self.shared.iter().map(SharedValue::value));
        values.for_each(|value| collector.add_reflected(value.as_ref()));
    }
}
