//! Tables as objects.

use super::DataTable;
use crate::reflect::{Struct, Value, ValueMut, ValueRef};
use crate::{DataAsset, Error, ErrorKind, InstancedStruct, Name, Result, UStruct, uclass};

/// A table that is an object, so that it saves in a package and others can refer to it.
///
/// Its row type is chosen when it is made, not in its Rust type. Whatever its rows point at is kept
/// alive and is saved with it.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// struct LevelRow {
///     #[uproperty]
///     experience: u32,
/// }
///
/// let levels = DataTable::<LevelRow>::from_csv(b"Name,Experience\n1,0\n2,300\n")?.value;
/// let mut heap = Heap::new();
/// let asset = heap.add(DataTableAsset::new(levels));
/// assert_eq!(heap[asset].get::<LevelRow>("2").map(|level| level.experience), Some(300));
/// # uobject::Result::<()>::Ok(())
/// ```
#[uclass(extends = DataAsset, blueprint_type)]
pub struct DataTableAsset {
    /// A default row, which records the type even while there are no rows.
    #[uproperty]
    row_struct: InstancedStruct,
    /// The rows.
    #[uproperty(edit_anywhere, category = "Table")]
    pub(super) rows: DataTable<InstancedStruct>,
}

fn default_row(body: &'static Struct) -> Result<InstancedStruct> {
    InstancedStruct::from_value(Value::default_of(body.ty()))
}

impl DataTableAsset {
    /// An asset with the rows of `table`.
    #[must_use]
    pub fn new<Row: UStruct>(table: DataTable<Row>) -> Self {
        let rows = table.into_iter().map(|(name, row)| (name, InstancedStruct::untyped(row)));
        let row_struct = InstancedStruct::untyped(Row::default());
        Self { row_struct, rows: rows.collect(), ..Self::default() }
    }

    /// An asset with no rows, for a row type that is chosen at run time.
    ///
    /// # Errors
    ///
    /// If `row_struct` is a class.
    pub fn empty(row_struct: &'static Struct) -> Result<Self> {
        Ok(Self { row_struct: default_row(row_struct)?, ..Self::default() })
    }

    /// The type of the rows. A default asset has none, and so has one whose type was not found on load.
    #[must_use]
    pub fn row_struct(&self) -> Option<&'static Struct> {
        self.row_struct.struct_type()
    }

    pub(super) fn expect_row_struct(&self) -> Result<&'static Struct> {
        self.row_struct().ok_or_else(|| {
            let message =
                "this table has no row type; make it with `DataTableAsset::new` or `empty`";
            Error::new(ErrorKind::NotFound, message)
        })
    }

    /// The number of rows.
    #[must_use]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The names of the rows, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Name> + DoubleEndedIterator + Clone {
        self.rows.names()
    }

    /// The row called `name`, if it is a `Row` or extends it.
    #[must_use]
    pub fn get<Row: UStruct>(&self, name: impl AsRef<str>) -> Option<&Row> {
        self.rows.get(name)?.get()
    }

    /// As [`get`](Self::get), for writing.
    #[must_use]
    pub fn get_mut<Row: UStruct>(&mut self, name: impl AsRef<str>) -> Option<&mut Row> {
        self.rows.get_mut(name)?.get_mut()
    }

    /// The row called `name`.
    ///
    /// # Errors
    ///
    /// If the rows are of another type, or none has that name.
    pub fn find<Row: UStruct>(&self, name: impl AsRef<str>) -> Result<&Row> {
        self.expect_row_struct()?.expect_a(Row::static_struct())?;
        self.rows.find(&name)?.get().ok_or_else(|| {
            let message =
                format!("the row `{}` is not a `{}`", name.as_ref(), Row::static_struct());
            Error::new(ErrorKind::TypeMismatch, message)
        })
    }

    /// Each name with its row, in order. It is empty if the rows are of another type.
    pub fn iter<Row: UStruct>(&self) -> impl Iterator<Item = (Name, &Row)> {
        self.rows.iter().filter_map(|(name, row)| Some((name, row.get()?)))
    }

    /// A copy of the rows.
    ///
    /// # Errors
    ///
    /// If they are of another type.
    pub fn to_table<Row: UStruct>(&self) -> Result<DataTable<Row>> {
        self.expect_row_struct()?.expect_a(Row::static_struct())?;
        self.names().map(|name| Ok((name, self.find::<Row>(name)?.clone()))).collect()
    }

    /// The row called `name`, whatever its type.
    #[must_use]
    pub fn row(&self, name: impl AsRef<str>) -> Option<ValueRef<'_>> {
        self.rows.get(name)?.value()
    }

    /// As [`row`](Self::row), for writing.
    #[must_use]
    pub fn row_mut(&mut self, name: impl AsRef<str>) -> Option<ValueMut<'_>> {
        self.rows.get_mut(name)?.value_mut()
    }

    /// Adds a default row at the end, and returns it.
    ///
    /// # Errors
    ///
    /// If the name is empty or taken, or the table has no row type.
    pub fn add_row(&mut self, name: impl Into<Name>) -> Result<ValueMut<'_>> {
        let row = default_row(self.expect_row_struct()?)?;
        Ok(self.rows.add(name, row)?.value_mut().expect("the row has a type"))
    }

    /// Takes a row out.
    pub fn remove_row(&mut self, name: impl AsRef<str>) -> Option<Value> {
        self.rows.remove(name)?.into_value()
    }

    /// Gives a row another name. A [`RowHandle`](super::RowHandle) does not follow it.
    ///
    /// # Errors
    ///
    /// If there is no such row, or the new name is empty or taken.
    pub fn rename_row(&mut self, name: impl AsRef<str>, new_name: impl Into<Name>) -> Result<()> {
        self.rows.rename(name, new_name)
    }

    /// Moves a row so that it is at `index`.
    ///
    /// # Errors
    ///
    /// If there is no such row, or `index` is past the end.
    pub fn move_row(&mut self, name: impl AsRef<str>, index: usize) -> Result<()> {
        self.rows.move_row(name, index)
    }
}
