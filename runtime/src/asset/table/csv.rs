//! Reads the rows of a CSV file.

use std::borrow::Cow;
use std::cell::OnceCell;

use csv::StringRecord;

use super::export::{KEY_FIELD, KEY_HEADER, is_formula};
use super::import::{Import, Place, RowStore, same_header};
use super::migrate::OldCell;
use super::sheet::{Sheet, trim, width};
use super::{DecimalMark, numerals};
use crate::compact::SharedSort;
use crate::name::lookup;
use crate::reflect::{Kind, Number, NumberKind, Property, Type, ValueMut, ViewMut, codec};
use crate::serial::NoteKind;
use crate::serial::loader::store;
use crate::serial::node::{Node, excerpt, key};
use crate::serial::text::{Spelt, Unread, number, syntax, verbatim};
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
    let sheet = Sheet::find(text, delimiter.transpose()?, &mut is_column)?;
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

    /// Fills a row of a file that has a version column.
    fn fill_by_version(
        &mut self,
        import: &mut Import<'_, '_>,
        record: &StringRecord,
        row: ValueMut<'_>,
        name: &str,
        line: usize,
    ) -> Result<()> {
        let (header, at, mut versions) =
            (&self.sheet.header, position(line, self.versions[0]), Vec::new());
        for &index in self.versions.iter().filter(|&&index| !cell(record, index).is_empty()) {
            match number::number(cell(record, index), NumberKind::U64) {
                Ok(Number::U64(version)) => {
                    versions.push((header[index].as_str().into(), Node::UInt(version)))
                }
                _ => {
                    let error = syntax::expected("a version, such as 1", cell(record, index));
                    return import.fault(error.in_element(excerpt(name)).at(position(line, index)));
                }
            }
        }
        let older = import.older(&versions, name, at)?;
        if older.is_empty() {
            self.report_columns(import)?;
            return self.fill(import, record, row, name, line);
        }
        let mut columns: Vec<_> =
            self.columns.iter().map(|it| (it.index, Some(it.property))).collect();
        self.extras.iter().for_each(|&index| columns.push((index, None)));
        let this = &*self;
        let speller = |&(index, _): &(usize, _)| {
            move |ty: &Type| {
                this.spelling(cell(record, index), ty, &mut || None).map(Cow::into_owned)
            }
        };
        let (spellers, mut cells) = (columns.iter().map(speller).collect::<Vec<_>>(), Vec::new());
        for (place, &(index, property)) in columns.iter().enumerate() {
            cells.push(OldCell {
                column: &header[index],
                property,
                position: position(line, index),
                value: Node::Unread(Unread::Spelt(Spelt(&spellers[place]))),
                is_empty: cell(record, index).is_empty(),
            });
        }
        import.migrate(&older, &cells, row, (name, at))
    }

    #[inline]
    fn fill(
        &self,
        import: &mut Import<'_, '_>,
        record: &StringRecord,
        mut row: ValueMut<'_>,
        name: &str,
        line: usize,
    ) -> Result<()> {
        for &Column { index, property, field } in &self.columns {
            let (text, mut into) = (cell(record, index), field.of_mut(row.reborrow()));
            if text.is_empty() || !self.read_plain(import, text, into.reborrow()) {
                let (position, column) = (position(line, index), &self.sheet.header[index]);
                self.read_any(import, text, into, Place { position, row: name, column, property })?;
            }
        }
        Ok(())
    }

    /// Stores the cells that are spelt just as an export would spell them, which most are.
    #[inline]
    fn read_plain(&self, import: &mut Import<'_, '_>, text: &str, into: ValueMut<'_>) -> bool {
        let budget = &mut import.loader.budget;
        match into.ty().kind() {
            Kind::Number(NumberKind::I32) => store(text.parse::<i32>().ok(), into),
            Kind::Number(NumberKind::U32) => store(text.parse::<u32>().ok(), into),
            Kind::Number(_) if self.is_doubtful(text) => false,
            Kind::Number(NumberKind::F32) => {
                store(text.parse::<f32>().ok().filter(|it| it.is_finite()), into)
            }
            Kind::Number(kind) => match (number::plain(text, kind), into.view()) {
                (Some(number), ViewMut::Number(mut into)) => into.set(number).is_ok(),
                _ => false,
            },
            Kind::Bool => store(number::boolean(text).ok(), into),
            Kind::String if budget.allocate(text.len(), 1).is_ok() => {
                store(Some(verbatim::read(text).into_owned()), into)
            }
            Kind::Name => store(budget.name(&verbatim::read(text)).ok(), into),
            Kind::Enum(body) => {
                let variant =
                    body.variants().iter().find(|it| it.name() == text && it.fields().is_empty());
                let (Some(variant), ViewMut::Enum(mut into)) = (variant, into.view()) else {
                    return false;
                };
                into.set_variant(variant).is_ok()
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
        into: ValueMut<'_>,
        place: Place<'_>,
    ) -> Result<()> {
        if text.is_empty() {
            return import.empty_cell(into, place);
        }
        // Nothing settles it, and a point is what Unreal writes.
        let assume_point =
            &mut || {
                _ = import.loader.notes.add(NoteKind::Converted, "decimal point", || {
let message = format!(
    "`{text}` was read with a decimal point; if the point groups thousands, say so \
                     with `TableOptions::decimal_mark`"
);
Error::other(message).in_field(place.property.name()).in_element(place.row).at(place.position)
});
                Some(DecimalMark::Point)
            };
        match self.spelling(text, into.ty(), assume_point) {
            Ok(text) => import.cell(&Node::Unread(Unread::Cell(&text)), into, place),
            Err(error) => import.refuse(error, place),
        }
    }

    /// A cell as the literal reader wants it for a `ty`. `assume` is asked for the decimal mark of a
    /// float such as `1.250`, if nothing in the file settles it.
    fn spelling<'t>(
        &self,
        text: &'t str,
        ty: &Type,
        assume: &mut dyn FnMut() -> Option<DecimalMark>,
    ) -> Result<Cow<'t, str>> {
        let Some(kind) = number_kind(ty) else {
            let is_word = matches!(ty.kind(), Kind::Bool)
                || ty.as_enum().is_some_and(|it| !it.has_payloads());
            return Ok(if is_word { narrowed(text) } else { text.into() });
        };
        let text = narrowed(text);
        if !kind.is_float() {
            numerals::check_not_rounded(&text)?;
        }
        let number = numerals::normalize(&text, || {
            let has_comma = text.contains(',');
            if !has_comma && !self.sheet.may_have_number_commas && self.mark.get().is_none() {
                return Some(DecimalMark::Point);
            }
            match *self.mark.get_or_init(|| self.survey()) {
                None if has_comma => None,
                None if self.sheet.delimiter == b',' => Some(DecimalMark::Point),
                None if kind.is_float() => assume(),
                mark => mark,
            }
        });
        Ok(number?.into_owned().into())
    }

    /// The decimal mark that the file's numbers prove, if they agree on one.
    fn survey(&self) -> Option<DecimalMark> {
        let (mut rows, mut record, mut found) = (self.sheet.rows(), StringRecord::new(), None);
        let numbers = self.columns.iter().filter(|it| number_kind(it.property.ty()).is_some());
        let mut numbers: Vec<_> = numbers.map(|column| column.index).collect();
        // A hook may read numbers from columns that no property takes.
        if !self.versions.is_empty() {
            numbers.extend_from_slice(&self.extras);
        }
        while rows.next(&mut record).is_some() {
            for mark in numbers.iter().filter_map(|&index| numerals::evidence(cell(&record, index)))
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
