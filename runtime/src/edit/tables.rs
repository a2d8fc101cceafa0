//! What edits need to know about data tables.

use super::Field;
use super::rules::{not_allowed, sibling};
use crate::Result;
use crate::asset::{DataTableAsset, RowHandle};
use crate::heap::Heap;
use crate::reflect::{ObjectId, Property, Struct, UClass, ValueRef, View, type_of};

/// A row struct that a value is bound to.
#[derive(Clone, Copy)]
pub(super) enum RowType {
    /// The value is the rows of a table asset, or one of them.
    OfRows(&'static Struct),
    /// The value refers to a table, which must have these rows.
    OfTarget(&'static Struct),
}

fn is_row_handle(body: &Struct) -> bool {
    type_of::<RowHandle<()>>().as_struct() == Some(body)
}

impl RowType {
    /// That of a field of `siblings`, which itself has the row type `outer`.
    pub(super) fn of(
        property: &Property,
        siblings: ValueRef<'_>,
        outer: Option<Self>,
    ) -> Option<Self> {
        if property.owner() == Some(DataTableAsset::CLASS) {
            return siblings.downcast_ref::<DataTableAsset>()?.row_struct().map(Self::OfRows);
        }
        let row = property.meta().get("row_type").and_then(|row| row.as_type()?.as_struct());
        row.map(Self::OfTarget).or(outer.filter(|outer| matches!(outer, Self::OfTarget(_))))
    }

    pub(super) fn check_row(self, payload: &'static Struct) -> Result<()> {
        match self {
            Self::OfRows(row) if payload != row => Err(not_allowed(format!(
                "each row of this table is a `{row}`; use another table for a `{payload}`"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn check_table(self, heap: &Heap, target: ObjectId) -> Result<()> {
        match (self, heap.cast::<DataTableAsset>(target)) {
            (Self::OfTarget(row), Some(table))
                if !heap[table].row_struct().is_some_and(|it| it.is_a(row)) =>
            {
                let table = heap.path_of(table);
                Err(not_allowed(format!(
                    "the rows of `{table}` are not `{row}`; choose another table"
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Field {
    pub(super) fn is_row_name(&self) -> bool {
        self.property()
            .is_some_and(|it| it.name() == "row_name" && it.owner().is_some_and(is_row_handle))
    }

    pub(super) fn row_names(&self, heap: &Heap) -> Option<Vec<String>> {
        let handle = self.parent(heap).filter(|_| self.is_row_name())?.value(heap)?;
        let View::Object(table) = sibling(handle.get(), "data_table")?.1.view() else {
            return None;
        };
        Some(
            heap[heap.cast::<DataTableAsset>(table)?]
                .names()
                .map(|name| name.to_string())
                .collect(),
        )
    }
}
