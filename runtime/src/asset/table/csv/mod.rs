//! Reads the rows of a CSV file: what each column is for, and whether each row lines up with them.

mod cells;

use std::cell::OnceCell;

use csv::StringRecord;

use super::DecimalMark;
use super::export::{KEY_FIELD, KEY_HEADER, is_formula};
use super::import::{Import, RowStore, same_header};
use super::sheet::{Sheet, trim, width};
use crate::compact::SharedSort;
use crate::name::lookup;
use crate::reflect::{Property, codec};
use crate::serial::NoteKind;
use crate::serial::node::{excerpt, key};
use crate::serial::text::verbatim;
use crate::{Error, ErrorKind, Position, Result};

/// A column that fills a property.
struct Column {
    index: usize,
    property: &'static Property,
    field: codec::Place,
}

struct Plan<'a> {
    sheet: &'a Sheet<'a>,
    key: usize,
    columns: Vec<Column>,
    /// The columns such as `$version`.
    versions: Vec<usize>,
    /// The columns whose header names no property.
    extras: Vec<usize>,
    /// Whether those, and the missing ones, are in the report. They are no news in a row that migrates.
    is_reported: bool,
    /// The columns without a header, which should be empty.
    unnamed: Vec<usize>,
    /// The file's decimal mark, which is looked for only if a cell has two readings.
    mark: OnceCell<Option<DecimalMark>>,
}

/// The place of a cell. Its column counts cells, as a spreadsheet does.
fn position(line: usize, index: usize) -> Position {
    Position::Text { line, column: index + 1 }
}

/// The text of a cell, without its padding or the apostrophe that keeps it from being a formula.
#[cfg_attr(not(debug_assertions), inline(always))]
fn cell(record: &StringRecord, index: usize) -> &str {
    let cell = trim(record.get(index).unwrap_or_default());
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

pub(super) fn read(
    import: &mut Import<'_, '_>,
    text: &str,
    table: &mut dyn RowStore,
) -> Result<()> {
    let options = import.options;
    let delimiter = options.delimiter.map(|stated| {
        u8::try_from(stated)
            .ok()
            .filter(|byte| byte.is_ascii() && !b"\"\n\r".contains(byte))
            .ok_or_else(|| {
                let message =
                    format!("{stated:?} cannot be a delimiter; use an ASCII sign such as `;`");
                Error::new(ErrorKind::Unsupported, message)
            })
    });
    let is_key =
        |header: &str| options.key_column.as_ref().is_some_and(|key| same_header(key, header));
    let mut is_column = |header: &str| is_known(import, header) || is_key(header);
    let has_key = options.key_column.is_some();
    let sheet = Sheet::find(text, delimiter.transpose()?, has_key, &mut is_column)?;
    if sheet.is_shifted {
        import.loader.notes.add(NoteKind::Converted, "short header", || {
            let delimiter = char::from(sheet.delimiter);
            let message = format!(
                "the rows have one cell more than the header, so their first was taken for the row \
                 name; if it is, start the header with `Name{}`, and if not, put quotes around each \
                 cell that holds a {delimiter:?}",
                delimiter.escape_debug()
            );
            Error::other(message).at(position(sheet.header_line, 0))
        })?;
    }
    let mut plan = Plan::new(import, &sheet)?;

    import.start(table, sheet.estimate_rows());
    let (mut rows, mut record) = (sheet.rows(), StringRecord::new());
    while let Some(line) = rows.next(&mut record) {
        let name = verbatim::read(cell(&record, plan.key));
        let row = import.row(table, &name, position(line, plan.key))?;
        if record.len() == sheet.header.len() && plan.unnamed.is_empty()
            || plan.check_shape(import, &record, &name, line)?
        {
            if plan.versions.is_empty() {
                plan.fill(import, &record, row, &name, line)?;
            } else {
                plan.fill_by_version(import, &record, row, &name, line)?;
            }
        }
    }
    Ok(())
}

/// The column of row names: the first, unless that is a property and another is clearly meant.
fn default_key(import: &mut Import<'_, '_>, sheet: &Sheet<'_>) -> Result<usize> {
    let (header, first) = (&sheet.header, sheet.first_column);
    let is_property = |name: &String| is_known(import, name);
    let named = header.iter().position(|name| is_key_header(name) && !is_property(name));
    let Some(key) = named.filter(|_| header.get(first).is_some_and(is_property)) else {
        return Ok(first);
    };
    let noted = import.loader.notes.add(NoteKind::Converted, "key column", || {
        let message = format!(
            "row names were taken from `{}`, and not from the first column; choose with \
             `TableOptions::key_column`",
            header[key]
        );
        Error::other(message).at(position(sheet.header_line, key))
    });
    noted.map(|()| key)
}

fn is_known(import: &Import<'_, '_>, header: &str) -> bool {
    header.starts_with(key::VERSION) || import.column(header).is_some()
}

pub(super) fn is_key_header(header: &str) -> bool {
    [KEY_HEADER, KEY_FIELD, "RowName"].iter().any(|key| same_header(key, header))
}

impl<'a> Plan<'a> {
    fn new(import: &mut Import<'_, '_>, sheet: &'a Sheet<'a>) -> Result<Self> {
        let (header, at) = (&sheet.header, |index| position(sheet.header_line, index));
        let key = match &import.options.key_column {
            None => default_key(import, sheet)?,
            Some(key) => {
                header.iter().position(|name| same_header(key, name)).ok_or_else(|| {
                    let hint = lookup::suggest(key, header.iter().map(String::as_str));
                    let message = format!("the header has no key column `{key}`{hint}");
                    Error::new(ErrorKind::NotFound, message).at(at(0))
                })?
            }
        };
        let mark = import.options.decimal_mark.map_or_else(OnceCell::new, |mark| Some(mark).into());
        let (columns, versions, extras, unnamed) = Default::default();
        let mut plan =
            Self { sheet, key, columns, versions, extras, is_reported: false, unnamed, mark };
        import.loader.budget.allocate(header.len(), 64)?;

        // The column of row names comes last: it fills a property only if no other does.

        for index in (0..header.len()).filter(|&index| index != key).chain([key]) {
            let name = header.get(index).map_or("", String::as_str);
            let Some(property) = import.column(name) else {
                let list = match name {
                    "" => &mut plan.unnamed,
                    _ if name.starts_with(key::VERSION) => &mut plan.versions,
                    _ => &mut plan.extras,
                };
                list.extend((index != key).then_some(index));
                continue;
            };
            match plan.columns.iter().find(|it| std::ptr::eq(it.property, property)) {
                Some(_) if index == key => {}
                Some(first) => import.given_twice(&header[first.index], name, at(index))?,
                None => {
                    let place = import.body.properties().element_offset(property);
                    let field =
                        codec::Place::whole(import.body.ty()).part(place.expect("it is the row's"));
                    plan.columns.push(Column { index, property, field });
                }
            }
        }
        let (first, extras) = (header.get(key).map_or("", String::as_str), &plan.extras);
        let is_only_names = extras.is_empty() && is_key_header(first);
        let has_columns = !plan.versions.is_empty()
            || plan.columns.iter().any(|it| it.index != key || extras.is_empty());
        if !has_columns && !is_only_names && !import.body.properties().is_empty() {
            let names: Vec<_> = extras.iter().map(|&index| header[index].as_str()).collect();
            let names = if names.is_empty() { vec![first] } else { names };
            return Err(import.wrong_table(&names).at(at(0)));
        }

        for (line, _) in sheet.titles.iter().filter(|(_, title)| is_as_full(title, header)) {
            import.loader.notes.add(NoteKind::UnknownProperty, "above the header", || {
                let message =
                    "this line is above the header, and was skipped; if it is a row, move it down";
                Error::new(ErrorKind::Syntax, message).at(position(*line, 0))
            })?;
        }
        plan.columns.shared_sort_by_key(|column| column.index);
        if plan.versions.is_empty() {
            plan.report_columns(import)?;
        }
        Ok(plan)
    }

    fn report_columns(&mut self, import: &mut Import<'_, '_>) -> Result<()> {
        if std::mem::replace(&mut self.is_reported, true) {
            return Ok(());
        }
        let at = |index| position(self.sheet.header_line, index);
        for &index in &self.extras {
            import.extra(&self.sheet.header[index], at(index))?;
        }
        import.missing(
            &|property| self.columns.iter().any(|it| std::ptr::eq(it.property, property)),
            at(0),
        )
    }

    /// Checks a row that differs from the header in length, and tells whether its cells line up.
    fn check_shape(
        &mut self,
        import: &mut Import<'_, '_>,
        record: &StringRecord,
        row: &str,
        line: usize,
    ) -> Result<bool> {
        let (row, cells, columns) = (excerpt(row), width(record), self.sheet.header.len());
        if cells > columns {
            let delimiter = char::from(self.sheet.delimiter);
            let message = format!(
                "row `{row}` has {cells} cells, and the header has {columns}; put quotes around \
                 each cell that holds a {delimiter:?}"
            );
            let error = Error::new(ErrorKind::Syntax, message).in_element(row);
            return import.fault(error.at(position(line, columns))).map(|()| false);
        }
        for &index in self.unnamed.iter().take_while(|&&index| index < cells) {
            if !cell(record, index).is_empty() {
                import.extra("", position(line, index))?;
            }
        }
        if self.columns.last().is_some_and(|last| last.index >= record.len()) {
            import.loader.notes.add(NoteKind::Missing, "short row", || {
                let message =
                    format!("row `{row}` ends early, and its other cells were taken as empty");
                Error::new(ErrorKind::Syntax, message)
                    .in_element(&row)
                    .at(position(line, record.len()))
            })?;
        }
        Ok(true)
    }
}

/// Whether a line above the header has so many cells that it may be a row.
fn is_as_full(title: &StringRecord, header: &[String]) -> bool {
    let cells = title.iter().filter(|cell| !trim(cell).is_empty()).count();
    cells > 1 && cells >= header.iter().filter(|name| !name.is_empty()).count()
}
