//! Tables to and from files.

use std::path::Path;

use uobject::asset::{TableFormat, TableOptions, write_file};
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::{Error, Result};

/// A file beside that of the table's package.
pub(super) fn usual_file(heap: &Heap, table: &Field) -> String {
    let package = heap.package_of(table.root()).map(|package| heap.name_of(package));
    let file = package.and_then(|package| heap.package_file(package.as_str()).ok());
    let name = match heap.cast::<DataTableAsset>(table.root()) {
        Some(asset) => format!("{}.csv", heap.name_of(asset)),
        // An object may have several tables.
        None => format!("{}.{}.csv", heap.name_of(table.root()), table.path()),
    };
    file.map_or(name.clone(), |file| file.with_file_name(name).display().to_string())
}

/// Replaces every row, in one step of undo.
pub(super) fn import(heap: &mut Heap, table: &Field, file: &Path) -> Result<Report> {
    let import = |heap: &mut Heap| {
        let (bytes, options) = (std::fs::read(file)?, TableOptions::new());
        let asset = heap.cast::<DataTableAsset>(table.root());
        if let Some((asset, row)) = asset.and_then(|asset| Some((asset, heap[asset].row_struct()?)))
        {
            let Imported { value, report, .. } =
                DataTableAsset::import(heap, row, &bytes, &options)?;
            heap[asset] = value;
            return Ok(report);
        }
        let Imported { value, report, .. } =
            heap.import_table_value(table.ty(), &bytes, &options)?;
        let old_names = table.keys(heap);
        heap.set_property(table.root(), &table.path(), value)?;
        // The import has checked the rows, but knows nothing of the property that holds them.
        let names = table.keys(heap);
        if names.len() != old_names.len() && !table.is_resizable() {
            return Err(Error::other("this table has a fixed size; import as many rows as it has"));
        }
        let is_gone = |name| table.entry(heap, name).is_none();
        if names.len() == old_names.len()
            && table.meta().has("read_only_keys")
            && old_names.iter().any(is_gone)
        {
            return Err(Error::other(
                "this table has `read_only_keys`; keep the names of its rows",
            ));
        }
        Ok(report)
    };
    heap.transact(format!("Import {}", heap.name_of(table.root())), import)
        .map_err(|error| error.in_file(file))
}

/// Writes CSV, or JSON if the file's name says so.
pub(super) fn export(heap: &Heap, table: &Field, file: &Path) -> Result<()> {
    let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let format = if is_json { TableFormat::Json } else { TableFormat::Csv };
    let text = match heap.cast::<DataTableAsset>(table.root()) {
        Some(asset) => heap[asset].export(heap, format)?,
        None => heap.export_table(
            table.value(heap).ok_or_else(|| Error::other("the table is gone"))?.get(),
            format,
        )?,
    };
    write_file(file, text.as_bytes())
}
