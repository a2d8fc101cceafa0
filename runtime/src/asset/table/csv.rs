//! Reads the rows of a CSV file.

use std::borrow::Cow;
use std::cell::OnceCell;

use csv::StringRecord;

use super::export::{KEY_FIELD, KEY_HEADER, is_formula};
use super::import::{Import, Place, RowStore, same_header};
use super::sheet::{Sheet, trim, width};
use super::{DecimalMark, numerals};
use crate::compact::SharedSort;
use crate::name::lookup;
use crate::reflect::{Kind, NumberKind, Property, Type, ValueMut, ViewMut};
use crate::serial::NoteKind;
use crate::serial::node::{Node, excerpt};
use crate::serial::text::{Unread, number, verbatim};
use crate::{Error, ErrorKind, Position, Result};

/// A column that fills a property.
struct Column {
    index: usize,
    property: &'static Property,
    /// Its type, if it holds a number or an optional one.
    number: Option<NumberKind>,
}

struct Plan<'a> {
    sheet: &'a Sheet<'a>,
    key: usize,
    columns: Vec<Column>,
    /// The columns without a header, which should be empty.
    unnamed: Vec<usize>,
    /// The file's decimal mark, which is looked for only if a cell has two readings.
    mark: OnceCell<Option<DecimalMark>>,
}

/// The place of a cell. Its column counts cells, as a spreadsheet does.
fn position(line: usize, index: usize) -> Position {
    Position::Text { line, column: index + 1 }
}

fn number_kind(ty: &Type) -> Option<NumberKind> {
    match ty.kind() {
        Kind::Number(kind) => Some(kind),
        Kind::Option(option) => number_kind(option.inner()),
        Kind::Box(inner) => number_kind(inner),
        _ => None,
    }
}

/// The text of a cell, without its padding or the apostrophe that keeps it from being a formula.
#[inline]
fn cell(record: &StringRecord, index: usize) -> &str {
    let cell = trim(record.get(index).unwrap_or_default());
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

pub(super) fn read(
    import: &mut Import<'_, '_>,
    text: &str,
    store: &mut dyn RowStore,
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
    let mut is_column = |header: &str| import.column(header).is_some() || is_key(header);
    let sheet = Sheet::find(text, delimiter.transpose()?, &mut is_column)?;
    let mut plan = Plan::new(import, &sheet)?;

    import.start(store, sheet.estimate_rows());
    let (mut rows, mut record) = (sheet.rows(), StringRecord::new());
    while let Some(line) = rows.next(&mut record) {
        let name = verbatim::read(cell(&record, plan.key));
        let row = import.row(store, &name, position(line, plan.key))?;
        if record.len() == sheet.header.len() && plan.unnamed.is_empty()
            || plan.check_shape(import, &record, &name, line)?
        {
            plan.fill(import, &record, row, &name, line)?;
        }
    }
    Ok(())
}

/// The column of row names: the first, unless that is a property and another is clearly meant.
fn default_key(import: &mut Import<'_, '_>, sheet: &Sheet<'_>) -> Result<usize> {
    let (header, first) = (&sheet.header, sheet.first_column);
    let is_property = |name: &String| import.column(name).is_some();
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

fn is_key_header(header: &str) -> bool {
    [KEY_HEADER, KEY_FIELD, "RowName"].iter().any(|key| same_header(key, header))
}

/// `text` with ASCII in place of the wide forms that Japanese and Korean keyboards type.
fn narrowed(text: &str) -> Cow<'_, str> {
    let narrow = |letter: char| match u32::from(letter) {
        wide @ 0xff01..=0xff5e => char::from((wide - 0xfee0) as u8),
        _ => letter,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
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
        let mut plan = Self { sheet, key, columns: Vec::new(), unnamed: Vec::new(), mark };
        import.loader.budget.allocate(header.len(), 64)?;

        // The column of row names comes last: it fills a property only if no other does.
        let mut extras = Vec::new();
        for index in (0..header.len()).filter(|&index| index != key).chain([key]) {
            let name = header.get(index).map_or("", String::as_str);
            let Some(property) = import.column(name) else {
                let list = if name.is_empty() { &mut plan.unnamed } else { &mut extras };
                list.extend((index != key).then_some(index));
                continue;
            };
            match plan.columns.iter().find(|it| std::ptr::eq(it.property, property)) {
                Some(_) if index == key => {}
                Some(first) => import.given_twice(&header[first.index], name, at(index))?,
                None => plan.columns.push(Column {
                    index,
                    property,
                    number: number_kind(property.ty()),
                }),
            }
        }
        let first = header.get(key).map_or("", String::as_str);
        let is_only_names = extras.is_empty() && is_key_header(first);
        let has_columns = plan.columns.iter().any(|it| it.index != key || extras.is_empty());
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
        extras.into_iter().try_for_each(|index| import.extra(&header[index], at(index)))?;
        import.missing(
            &|property| plan.columns.iter().any(|it| std::ptr::eq(it.property, property)),
            at(0),
        )?;
        plan.columns.shared_sort_by_key(|column| column.index);
        Ok(plan)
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

    #[inline]
    fn fill(
        &self,
        import: &mut Import<'_, '_>,
        record: &StringRecord,
        row: ValueMut<'_>,
        name: &str,
        line: usize,
    ) -> Result<()> {
        let mut fields = row.as_struct().expect("a row is a struct");
        for column in &self.columns {
            let (text, property) = (cell(record, column.index), column.property);
            let mut into = fields.reborrow().get(property).expect("the row has the property");
            if text.is_empty() || !self.read_plain(import, text, into.reborrow()) {
                let position = position(line, column.index);
                let place = Place {
                    position,
                    row: name,
                    column: &self.sheet.header[column.index],
                    property,
                };
                self.read_any(import, text, column, into, place)?;
            }
        }
        Ok(())
    }

    /// Stores the cells that are spelt just as an export would spell them, which most are.
    #[inline]
    fn read_plain(&self, import: &mut Import<'_, '_>, text: &str, into: ValueMut<'_>) -> bool {
        let kind = into.ty().kind();
        match (into.view(), kind) {
            (ViewMut::Number(mut into), _) if !self.is_doubtful(text) => {
                number::plain(text, into.kind()).is_some_and(|number| into.set(number).is_ok())
            }
            (ViewMut::Bool(into), _) => number::boolean(text).map(|value| *into = value).is_ok(),
            (ViewMut::String(into), _) if import.loader.budget.allocate(text.len(), 1).is_ok() => {
                *into = verbatim::read(text).into_owned();
                true
            }
            (ViewMut::Name(into), _) => {
                import.loader.budget.name(&verbatim::read(text)).map(|name| *into = name).is_ok()
            }
            (ViewMut::Enum(mut into), Kind::Enum(body)) => {
                let variant =
                    body.variants().iter().find(|it| it.name() == text && it.fields().is_empty());
                variant.is_some_and(|variant| into.set_variant(variant).is_ok())
            }
            _ => false,
        }
    }

    /// Whether a number that Rust can parse might still mean another.
    #[inline]
    fn is_doubtful(&self, text: &str) -> bool {
        let may_use_commas = self
            .mark
            .get()
            .map_or(self.sheet.may_have_number_commas, |&mark| mark != Some(DecimalMark::Point));
        may_use_commas && numerals::could_be_grouped(text)
    }

    fn read_any(
        &self,
        import: &mut Import<'_, '_>,
        text: &str,
        column: &Column,
        into: ValueMut<'_>,
        place: Place<'_>,
    ) -> Result<()> {
        if text.is_empty() {
            return import.empty_cell(into, place);
        }
        let is_plain = match into.ty().kind() {
            Kind::Enum(body) => !body.has_payloads(),
            kind => column.number.is_some() || matches!(kind, Kind::Bool),
        };
        let text = &*if is_plain { narrowed(text) } else { text.into() };
        match column.number.map_or(Ok(text.into()), |kind| self.numeral(import, text, kind, place))
        {
            Ok(text) => import.cell(&Node::Unread(Unread::Cell(&text)), into, place),
            Err(error) => import.refuse(error, place),
        }
    }

    /// The cell of a number, in Rust's spelling.
    fn numeral<'t>(
        &self,
        import: &mut Import<'_, '_>,
        text: &'t str,
        kind: NumberKind,
        place: Place<'_>,
    ) -> Result<Cow<'t, str>> {
        if !kind.is_float() {
            numerals::check_not_rounded(text)?;
        }
        numerals::normalize(text, || {
            let has_comma = text.contains(',');
            if !has_comma && !self.sheet.may_have_number_commas && self.mark.get().is_none() {
                return Some(DecimalMark::Point);
            }
            let mark = *self.mark.get_or_init(|| self.survey());
            if mark.is_some() || has_comma {
                return mark;
            } else if self.sheet.delimiter == b',' {
                return Some(DecimalMark::Point);
            } else if !kind.is_float() {
                return None;
            }
            // Nothing settles it, and a point is what Unreal writes.
            _ = import.loader.notes.add(NoteKind::Converted, "decimal point", || {
                let message = format!(
                    "`{text}` was read with a decimal point; if the point groups thousands, say so \
                     with `TableOptions::decimal_mark`"
                );
                Error::other(message)
                    .in_field(place.property.name())
                    .in_element(place.row)
                    .at(place.position)
            });
            Some(DecimalMark::Point)
        })
    }

    /// The decimal mark that the file's numbers prove, if they agree on one.
    fn survey(&self) -> Option<DecimalMark> {
        let (mut rows, mut record, mut found) = (self.sheet.rows(), StringRecord::new(), None);
        while rows.next(&mut record).is_some() {
            let numbers = self.columns.iter().filter(|column| column.number.is_some());
            for mark in numbers.filter_map(|column| numerals::evidence(cell(&record, column.index)))
            {
                if *found.get_or_insert(mark) != mark {
                    return None;
                }
            }
        }
        found
    }
}

/// Whether a line above the header has so many cells that it may be a row.
fn is_as_full(title: &StringRecord, header: &[String]) -> bool {
    let cells = title.iter().filter(|cell| !trim(cell).is_empty()).count();
    cells > 1 && cells >= header.iter().filter(|name| !name.is_empty()).count()
}
