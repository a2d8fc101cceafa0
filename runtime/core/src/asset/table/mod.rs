//! Data tables: rows of one struct, read from and written to CSV and JSON.

mod asset;
mod cell;
mod csv;
mod export;
mod faults;
mod handle;
mod header;
mod import;
mod iter;
mod json;
mod options;
mod order;
mod relaxed;
mod rows;

pub use asset::{DataTableAsset, DataTableAssetMethods};
pub use handle::RowHandle;
use import::{Import, RowStore};
pub use iter::{IntoRows, Rows, RowsMut};
pub use options::{DecimalMark, TableFormat, TableOptions};
pub use rows::DataTable;

use crate::reflect::{Kind, Struct, Type, Value, ValueMut, ValueRef, View};
use crate::serial::loader::{Access, Fitted, Loader};
use crate::serial::stage::{Bodies, Document, Goal};
use crate::serial::table::Table;
use crate::serial::text::encoding::{self, EncodingOption};
use crate::serial::walk::Graph;
use crate::serial::{Format, Imported, Report, SaveOptions};
use crate::{Error, ErrorKind, Heap, InstancedStruct, Name, Position, Result, UStruct};

impl<Row: UStruct> DataTable<Row> {
    /// Reads a CSV file as Unreal or a spreadsheet saves it. The first column names the rows.
    ///
    /// Missing and extra columns are in the report. So are hard references to objects, which need
    /// [`Heap::import_table`].
    ///
    /// # Errors
    ///
    /// If a cell cannot be read, can be read in two ways or breaks a rule such as `clamp_min`, or a
    /// row name is empty or used twice.
    /// [`Error::faults`] lists the first 100 such places.
    pub fn from_csv(bytes: &[u8]) -> Result<Imported<Self>> {
        Self::import(bytes, &TableFormat::Csv.into())
    }

    /// Reads a JSON array with one object a row, whose field `"Name"` names it.
    ///
    /// # Errors
    ///
    /// As [`from_csv`](Self::from_csv), and if the file is not JSON.
    pub fn from_json(bytes: &[u8]) -> Result<Imported<Self>> {
        Self::import(bytes, &TableFormat::Json.into())
    }

    /// Reads a file in either format, with options.
    ///
    /// # Errors
    ///
    /// As [`from_csv`](Self::from_csv).
    pub fn import(bytes: &[u8], options: &TableOptions) -> Result<Imported<Self>> {
        let mut value = Self::new();
        import_without_heap(Row::static_struct(), bytes, options, &mut value)
            .map(|report| Imported { value, report })
    }

    /// The table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in
    /// front, which an import takes off again.
    ///
    /// # Errors
    ///
    /// If a row points at an object, which needs [`Heap::export_table`], or has the empty name.
    pub fn to_csv(&self) -> Result<String> {
        self.export(TableFormat::Csv)
    }

    /// The table as JSON.
    ///
    /// # Errors
    ///
    /// As [`to_csv`](Self::to_csv).
    pub fn to_json(&self) -> Result<String> {
        self.export(TableFormat::Json)
    }

    /// The table in any format, such as [`TableFormat::UnrealCsv`].
    ///
    /// # Errors
    ///
    /// As [`to_csv`](Self::to_csv). Also for text that starts like a formula in `UnrealCsv`, since
    /// Unreal would keep the apostrophe, and for a property `name` that is not the row's name in
    /// `UnrealJson`, since Unreal has one field for both.
    pub fn export(&self, format: TableFormat) -> Result<String> {
        export_map(&Graph::empty(&SaveOptions::new(Format::Text)), ValueRef::new(self), format)
    }
}

/// Decodes a file, tells its format, and reads its rows into `store`.
fn read_rows(mut import: Import<'_, '_>, bytes: &[u8], store: &mut dyn RowStore) -> Result<()> {
    let TableOptions { encoding, format, load, .. } = import.options;
    let stated = EncodingOption { name: "TableOptions::encoding", label: encoding.as_deref() };
    let (text, _) = encoding::decode(bytes, Some(stated), &load.limits)?;
    if text.starts_with("```") {
        let message = "this is Markdown; delete the lines with backticks around the table";
        return Err(Error::new(ErrorKind::Syntax, message).at(Position::in_text(b"", 0)));
    }
    match (format.map(TableFormat::is_json), relaxed::looks_like_json(&text)) {
        (Some(true), _) | (None, true) => json::read(&mut import, &relaxed::strict(&text), store)?,
        (Some(false), true) => {
            let message = "this is JSON, not CSV; import it with `from_json`";
            return Err(Error::new(ErrorKind::Syntax, message));
        }
        (_, false) => csv::read(&mut import, &encoding::unix_lines(text), store)?,
    }
    import.name_rows(store)?;
    import.faults.finish(import.body)
}

fn import_without_heap(
    body: &'static Struct,
    bytes: &[u8],
    options: &TableOptions,
    store: &mut dyn RowStore,
) -> Result<Report> {
    let mut loader = Loader::new(&options.load_options(), &options.load.redirects, Access::None);
    read_rows(Import::new(&mut loader, body, options), bytes, store)?;
    let report = loader.finish();
    report.log();
    Ok(report)
}

/// A table file, for a load into a map from names to rows or to instanced structs.
struct TableDocument<'a> {
    objects: Table,
    body: &'static Struct,
    bytes: &'a [u8],
    options: &'a TableOptions,
}

impl Document for TableDocument<'_> {
    fn table(&self) -> &Table {
        &self.objects
    }

    fn root(&self) -> Result<Option<u32>> {
        Ok(None)
    }

    fn bodies(&self) -> Box<dyn Bodies + '_> {
        Box::new(self)
    }
}

impl Bodies for &TableDocument<'_> {
    fn read(&mut self, _: Option<usize>, into: ValueMut<'_>, loader: &mut Loader<'_>) -> Fitted {
        let (mut rows, mut map) = (DataTable::<Value>::new(), Loader::open_map(into));
        read_rows(Import::new(loader, self.body, self.options), self.bytes, &mut rows)?;
        let is_instanced = map.map_type().value().is::<InstancedStruct>();
        for (name, row) in rows {
            let row =
                if is_instanced { Value::new(<InstancedStruct>::from_value(row)?) } else { row };
            map.insert(name.into(), row)?;
        }
        Ok(true)
    }
}

/// The row type of a `DataTable`, or of any other map from names to structs.
fn row_struct_of(table: &Type) -> Result<&'static Struct> {
    let body = match table.kind() {
        Kind::Map(map) if map.key().is::<Name>() => map.value().as_struct(),
        _ => None,
    };
    body.ok_or_else(|| {
        let message = format!("`{table}` is not a table; use a `DataTable` of a `#[ustruct]`");
        Error::new(ErrorKind::TypeMismatch, message)
    })
}

fn export_map(graph: &Graph<'_>, table: ValueRef<'_>, format: TableFormat) -> Result<String> {
    let body = row_struct_of(table.unboxed().ty())?;
    let View::Map(map) = table.view() else { unreachable!("the type is a map") };
    let name = |key: ValueRef<'_>| *key.downcast_ref::<Name>().expect("the keys are names");
    let rows: Vec<_> = graph.entries(map).into_iter().map(|(key, row)| (name(key), row)).collect();
    export::export(graph, body, &rows, format)
}

impl Heap {
    /// Imports a table whose cells may point at objects. Their packages are loaded if need be.
    ///
    /// The table is not a root: store it in an object or root it before the next collection.
    ///
    /// # Errors
    ///
    /// As [`DataTable::from_csv`], and if a package that it needs is damaged.
    pub fn import_table<Row: UStruct>(
        &mut self,
        bytes: &[u8],
        options: &TableOptions,
    ) -> Result<Imported<DataTable<Row>>> {
        let mut value = DataTable::new();
        self.import_rows(Row::static_struct(), bytes, options, ValueMut::new(&mut value))
            .map(|report| Imported { value, report })
    }

    /// Imports the table in a file under a [mount](Self::mount), such as `/Game/Loot.csv`.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[ustruct]
    /// struct LootRow {
    ///     #[uproperty]
    ///     weight: u32,
    /// }
    ///
    /// # let content = tempfile::tempdir()?;
    /// # std::fs::write(content.path().join("Loot.csv"), "Name,Weight\nCoin,9\n")?;
    /// let mut heap = Heap::new();
    /// heap.mount("/Game", &content)?;
    /// let loot = heap.load_table::<LootRow>("/Game/Loot.csv")?.value;
    /// assert_eq!(loot["Coin"].weight, 9);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file is under no mount or cannot be read, or as [`import_table`](Self::import_table).
    pub fn load_table<Row: UStruct>(&mut self, path: &str) -> Result<Imported<DataTable<Row>>> {
        self.load_table_with(path, &TableOptions::new())
    }

    /// [`load_table`](Self::load_table), with options.
    ///
    /// # Errors
    ///
    /// As for `load_table`.
    pub fn load_table_with<Row: UStruct>(
        &mut self,
        path: &str,
        options: &TableOptions,
    ) -> Result<Imported<DataTable<Row>>> {
        let mut value = DataTable::new();
        let report =
            self.load_rows(Row::static_struct(), path, options, ValueMut::new(&mut value))?;
        Ok(Imported { value, report })
    }

    fn load_rows(
        &mut self,
        body: &'static Struct,
        path: &str,
        options: &TableOptions,
        into: ValueMut<'_>,
    ) -> Result<Report> {
        let is_extension = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let Some((name, extension)) = path.rsplit_once('.').filter(|it| is_extension(it.1)) else {
            let message = format!("`{path}` names no file; add its extension, such as `.csv`");
            return Err(Error::new(ErrorKind::InvalidName, message));
        };
        let file = self.mounted_file(name, extension)?;
        let bytes = super::file::read(&file, options.load.limits)?;
        self.import_rows(body, &bytes, options, into).map_err(|error| error.in_file(file))
    }

    /// As [`import_table`](Self::import_table), for a `DataTable` whose type is known only at run time.
    ///
    /// # Errors
    ///
    /// Also if `table` is not a map from names to structs.
    pub fn import_table_value(
        &mut self,
        table: &'static Type,
        bytes: &[u8],
        options: &TableOptions,
    ) -> Result<Imported<Value>> {
        let mut value = Value::default_of(table);
        let report = self.import_rows(row_struct_of(table)?, bytes, options, value.as_mut())?;
        Ok(Imported { value, report })
    }

    /// An import is a load whose document has no objects, so it gets its packages the same way.
    fn import_rows(
        &mut self,
        body: &'static Struct,
        bytes: &[u8],
        options: &TableOptions,
        into: ValueMut<'_>,
    ) -> Result<Report> {
        let document = TableDocument { objects: Table::default(), body, bytes, options };
        self.load_document(&document, Goal::Value(into), &options.load_options(), None)
            .map(|(_, report)| report)
    }

    /// Exports a `DataTable` whose rows may point at objects, which are written by path.
    ///
    /// # Errors
    ///
    /// If `table` is not a map from names to structs, or a row has the empty name.
    pub fn export_table<'a>(
        &self,
        table: impl Into<ValueRef<'a>>,
        format: TableFormat,
    ) -> Result<String> {
        export_map(&Graph::by_path(self), table.into(), format)
    }
}

impl DataTableAsset {
    /// As [`Heap::import_table`], for a row type that is chosen at run time. Add the result to the
    /// heap, or assign it to an asset that is there, whose handles then see the new rows.
    ///
    /// # Errors
    ///
    /// Also if `row_struct` is a class.
    pub fn import(
        heap: &mut Heap,
        row_struct: &'static Struct,
        bytes: &[u8],
        options: &TableOptions,
    ) -> Result<Imported<Self>> {
        let mut value = Self::empty(row_struct)?;
        let report =
            heap.import_rows(row_struct, bytes, options, ValueMut::new(&mut value.rows))?;
        Ok(Imported { value, report })
    }

    /// As [`Heap::export_table`].
    ///
    /// # Errors
    ///
    /// If the table has no row type, or a row has another type or the empty name.
    pub fn export(&self, heap: &Heap, format: TableFormat) -> Result<String> {
        let rows =
            self.rows.iter().map(|(name, row)| (name, row.value().unwrap_or(ValueRef::new(row))));
        let body = self.expect_row_struct()?;
        export::export(&Graph::by_path(heap), body, &Vec::from_iter(rows), format)
    }
}
