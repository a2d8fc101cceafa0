//! Reads the rows of a CSV file: what each column is for, and whether each row lines up with them.

mod cells;
mod numerals;
mod sheet;

use std::sync::OnceLock;

use csv::StringRecord;

use super::cell::can_be_empty;
use super::export::is_formula;
use super::header::{KEY_HEADER, is_key_header, same_header};
use super::import::{Import, RowStore};
use crate::name::lookup;
use crate::reflect::{Property, codec};
use crate::serial::layout::Layout;
use crate::serial::literal::verbatim;
use crate::serial::node::{excerpt, key};
use crate::{Error, ErrorKind, Position, Result};
use cells::FoundMark;
use sheet::{Sheet, trim, width};

/// A column that fills a property.
struct PropertyColumn {
    index: usize,
    property: &'static Property,
    field: codec::Place,
}

/// What each column of a file is for.
struct CsvReader<'a> {
    sheet: &'a Sheet<'a>,
    key: usize,
    columns: Vec<PropertyColumn>,
    /// The columns such as `$version`.
    versions: Vec<usize>,
    /// Their cells in the last row that needed no migration. Most rows repeat them.
    present_versions: Vec<String>,
    /// Whether there are such columns, and the row type has a hook.
    can_migrate: bool,
    /// The columns whose header names no property.
    extras: Vec<usize>,
    /// Whether the extra and missing columns are in the report. A row that migrates is expected to
    /// have some, so it does not report them.
    is_reported: bool,
    /// The columns without a header, which should be empty.
    unnamed: Vec<usize>,
    /// The file's decimal mark, which is looked for only if a cell has two readings.
    mark: OnceLock<FoundMark>,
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
    let sheet = Sheet::find(text, delimiter.transpose()?, options, &mut is_column)?;
    let mut reader = CsvReader::new(import, &sheet)?;

    import.start(table, sheet.estimate_rows());
    let (mut rows, mut record) = (sheet.rows(), StringRecord::new());
    let totals = options.totals_row.filter(|&has_one| has_one).and_then(|_| sheet.last_row());
    while let Some(line) =
        rows.next(&mut record).filter(|&line| totals.is_none_or(|it| it.0 != line))
    {
        let name = verbatim::read(cell(&record, reader.key));
        let row = import.row(table, &name, position(line, reader.key))?;
        if reader.is_plain_row(&record, &name)
            || reader.check_shape(import, &record, &name, line)?
        {
            if reader.versions.is_empty() {
                reader.fill(import, &record, row, &name, line)?;
            } else {
                reader.fill_by_version(import, &record, row, &name, line)?;
            }
        }
    }
    let is_export = || {
        sheet.header.first().is_some_and(|first| first == KEY_HEADER)
            && sheet.last_row().is_some_and(|(_, is_quoted)| is_quoted)
    };
    match import.last_of_several_rows() {
        Some((name, at)) if options.totals_row.is_none() && is_total(name) && !is_export() => {
            let message = format!(
                "the last row, `{}`, may sum the others; `TableOptions::totals_row(true)` skips it, \
                 and `false` imports it",
                excerpt(name)
            );
            import.fault(Error::new(ErrorKind::Ambiguous, message).in_element(excerpt(name)).at(at))
        }
        _ => Ok(()),
    }
}

/// Whether `name` is what a spreadsheet or its user calls a row of sums.
fn is_total(name: &str) -> bool {
    const WORDS: &[&str] = &[
        "Total",
        "Totals",
        "Subtotal",
        "GrandTotal",
        "Sum",
        "Average",
        "Summe",
        "Gesamt",
        "Ergebnis",
        "Gesamtergebnis",
        "Somme",
        "TotalGénéral",
        "Totale",
        "Totaal",
        "Suma",
        "Celkem",
        "Итого",
        "合計",
        "合计",
        "总计",
        "합계",
    ];
    WORDS.iter().any(|word| same_header(word, name.trim_end_matches(':')))
}

/// The column of row names is the first. It is an error if a later one has a header such as `Name`.
fn default_key(import: &Import<'_, '_>, sheet: &Sheet<'_>) -> Result<usize> {
    let (header, first) = (&sheet.header, sheet.first_column);
    match header.iter().position(|name| is_key_header(name) && !is_known(import, name)) {
        Some(named) if named > first && !is_key_header(&header[first]) => {
            let message = format!(
                "the row names may be in the first column or in `{}`; choose with \
                 `TableOptions::key_column`",
                excerpt(&header[named])
            );
            Err(Error::new(ErrorKind::Ambiguous, message).at(position(sheet.header_line, named)))
        }
        _ => Ok(first),
    }
}

fn is_known(import: &Import<'_, '_>, header: &str) -> bool {
    header.starts_with(key::VERSION) || import.column(header).is_some()
}

impl<'a> CsvReader<'a> {
    fn new(import: &mut Import<'_, '_>, sheet: &'a Sheet<'a>) -> Result<Self> {
        let (header, at) = (&sheet.header, |index| position(sheet.header_line, index));
        let key = match &import.options.key_column {
            None => default_key(import, sheet)?,
            Some(key) => {
                header.iter().position(|name| same_header(key, name)).ok_or_else(|| {
                    let names: Vec<_> = header.iter().map(|name| excerpt(name)).collect();
                    let hint = lookup::suggest(key, names.iter().map(AsRef::as_ref));
                    let message = format!("the header has no key column `{key}`{hint}");
                    Error::new(ErrorKind::NotFound, message).at(at(0))
                })?
            }
        };
        let mark = import
            .options
            .decimal_mark
            .map_or_else(OnceLock::new, |mark| FoundMark::Mark(mark).into());
        let (columns, versions, present_versions, extras, unnamed) = Default::default();
        let mut reader = Self {
            sheet,
            key,
            columns,
            versions,
            present_versions,
            can_migrate: false,
            extras,
            is_reported: false,
            unnamed,
            mark,
        };
        import.loader.budget.allocate(header.len(), 64)?;

        // The column of row names comes last: it fills a property only if no other does.
        for index in (0..header.len()).filter(|&index| index != key).chain([key]) {
            let name = header.get(index).map_or("", String::as_str);
            let Some(property) = import.column(name) else {
                let list = match name {
                    "" => &mut reader.unnamed,
                    _ if name.starts_with(key::VERSION) => &mut reader.versions,
                    _ => &mut reader.extras,
                };
                list.extend((index != key).then_some(index));
                continue;
            };
            match reader.columns.iter().find(|it| std::ptr::eq(it.property, property)) {
                Some(_) if index == key => {}
                Some(first) => import.given_twice(&header[first.index], name, at(index))?,
                None => {
                    let place = import.body.properties().element_offset(property);
                    let field =
                        codec::Place::whole(import.body.ty()).part(place.expect("it is the row's"));
                    reader.columns.push(PropertyColumn { index, property, field });
                }
            }
        }
        let (first, extras) = (header.get(key).map_or("", String::as_str), &reader.extras);
        let is_only_names = extras.is_empty() && is_key_header(first);
        reader.can_migrate = !reader.versions.is_empty()
            && Layout::of(import.body).levels.iter().any(|level| level.hook().is_some());
        let has_columns = reader.can_migrate
            || reader.columns.iter().any(|it| it.index != key || extras.is_empty());
        if !has_columns && !is_only_names && !import.body.properties().is_empty() {
            let names: Vec<_> = extras.iter().map(|&index| header[index].as_str()).collect();
            let names = if names.is_empty() { vec![first] } else { names };
            return Err(import.wrong_table(&names).at(at(0)));
        }

        if let Some((line, _)) = sheet.titles.iter().find(|(_, title)| is_as_full(title, header))
            && import.options.header_line.is_none()
        {
            let message = format!(
                "this line is above the header, and may be a row or a title; move it down, or skip \
                 it with `TableOptions::header_line({})`",
                sheet.header_line
            );
            import.fault(Error::new(ErrorKind::Ambiguous, message).at(position(*line, 0)))?;
        }
        reader.columns.sort_unstable_by_key(|column| column.index);
        if !reader.can_migrate {
            reader.report_columns(import)?;
        }
        Ok(reader)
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

    /// Whether a row needs no [closer look](Self::check_shape), as nearly all do not.
    #[inline]
    fn is_plain_row(&self, record: &StringRecord, name: &str) -> bool {
        let header = &self.sheet.header;
        // A heading has only its name.
        let has_value =
            |it: &PropertyColumn| it.index != self.key && !cell(record, it.index).is_empty();
        record.len() == header.len()
            && self.unnamed.is_empty()
            && header.get(self.key).is_none_or(|key| key != name)
            && self.columns.iter().any(has_value)
    }

    /// Checks that a record is a row, and tells whether its cells line up with the header.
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
        let is_short = self.columns.last().is_some_and(|last| last.index >= record.len());
        let is_header = |(index, name): (usize, &String)| cell(record, index) == name;
        let only_name = |index| index == self.key || cell(record, index).is_empty();
        let message = if self.columns.iter().any(|it| it.index != self.key)
            && self.sheet.header.iter().enumerate().all(is_header)
        {
            "this line repeats the header; delete it".to_owned()
        } else if is_short && !import.options.short_rows {
            format!(
                "row `{row}` has {} of the header's {columns} cells; add the others, or say with \
                 `TableOptions::short_rows` that the last ones are empty. If it is no row, start it \
                 with `# `",
                record.len()
            )
        } else if row.contains(' ')
            && (0..cells).all(only_name)
            && !import.options.ignore_missing_columns
            && self.columns.iter().any(|it| it.index != self.key && !can_be_empty(it.property))
        {
            format!(
                "`{row}` has no values, and may be a heading or a footnote; start it with `# `, or \
                 import it as a row with `TableOptions::ignore_missing_columns`"
            )
        } else {
            return Ok(true);
        };
        let at = position(line, if is_short { record.len() } else { self.key });
        import
            .fault(Error::new(ErrorKind::Ambiguous, message).in_element(row).at(at))
            .map(|()| false)
    }
}

/// Whether a line above the header has so many cells that it may be a row.
fn is_as_full(title: &StringRecord, header: &[String]) -> bool {
    let cells = title.iter().filter(|cell| !trim(cell).is_empty()).count();
    cells > 1 && cells >= header.iter().filter(|name| !name.is_empty()).count()
}
