//! What edits need to know about data tables.

use super::Field;
use super::rules::sibling;
use crate::asset::{DataTableAsset, RowHandle};
use crate::heap::Heap;
use crate::reflect::{Struct, View, type_of};

fn is_row_handle(body: &Struct) -> bool {
    type_of::<RowHandle<()>>().as_struct() == Some(body)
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
