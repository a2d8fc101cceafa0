//! References to rows of table assets.

use std::fmt;

use super::DataTableAsset;
use crate::{Heap, Name, ObjectPtr, Result, UStruct, ustruct};

/// What a `RowHandle` is saved and shown as, whatever its row type.
#[ustruct(blueprint_type)]
#[derive(Copy, PartialEq, Eq, Hash)]
struct DataTableRowHandle {
    /// The table that has the row.
    #[uproperty(edit_anywhere, blueprint_read_write, category = "Row")]
    data_table: ObjectPtr<DataTableAsset>,
    /// The name of the row.
    #[uproperty(edit_anywhere, blueprint_read_write, category = "Row")]
    row_name: Name,
}

crate::reflect::typed_struct! {
    /// Points at one row of a [`DataTableAsset`], by name, and keeps the table alive.
    ///
    /// It survives a new import of the table. Its text is Unreal's: `(DataTable=..,RowName="Sword")`.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[ustruct]
    /// struct MonsterRow {
    ///     #[uproperty]
    ///     health: i32,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let monsters = DataTable::from_iter([("Goblin", MonsterRow { health: 5 })]);
    /// let monsters = heap.add(DataTableAsset::new(monsters));
    /// let goblin = RowHandle::<MonsterRow>::new(monsters, "Goblin");
    /// assert_eq!(goblin.get(&heap).map(|monster| monster.health), Some(5));
    /// ```
    pub struct RowHandle<Row>(DataTableRowHandle);
}

impl<Row> RowHandle<Row> {
    /// A handle to the row of `table` that has, or will have, this name.
    pub fn new(table: ObjectPtr<DataTableAsset>, row_name: impl Into<Name>) -> Self {
        Self::wrap(DataTableRowHandle { data_table: table, row_name: row_name.into() })
    }

    /// The handle that points at no row.
    #[must_use]
    pub fn null() -> Self {
        Self::wrap(DataTableRowHandle::default())
    }

    /// Whether it lacks a table or a row name.
    #[must_use]
    pub fn is_null(self) -> bool {
        self.table().is_null() || self.row_name().is_none()
    }

    /// The table.
    #[must_use]
    pub fn table(self) -> ObjectPtr<DataTableAsset> {
        self.0.data_table
    }

    /// The name of the row.
    #[must_use]
    pub fn row_name(self) -> Name {
        self.0.row_name
    }
}

impl<Row: UStruct> RowHandle<Row> {
    /// The row, if the table is valid, holds `Row`s and has one of this name.
    #[must_use]
    pub fn get(self, heap: &Heap) -> Option<&Row> {
        heap.get(self.table())?.get(self.row_name())
    }

    /// The row.
    ///
    /// # Errors
    ///
    /// Where [`get`](Self::get) gives `None`. The message says why.
    pub fn find(self, heap: &Heap) -> Result<&Row> {
        let table = heap.get(self.table()).ok_or_else(|| heap.invalid_handle(self.table().id()))?;
        table.find(self.row_name()).map_err(|error| error.in_object(heap.path_of(self.table())))
    }
}

impl<Row> fmt::Debug for RowHandle<Row> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RowHandle").field(&self.table()).field(&self.row_name()).finish()
    }
}
