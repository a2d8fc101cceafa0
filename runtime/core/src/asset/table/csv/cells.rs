//! Turns the cells of one row into values.

use std::borrow::Cow;

use csv::StringRecord;

use super::{CsvReader, PropertyColumn, cell, numerals, position};
use crate::Result;
use crate::asset::table::DecimalMark;
use crate::asset::table::cell::{Cell, Content};
use crate::asset::table::import::Import;
use crate::reflect::{Kind, Number, NumberKind, Property, Type, ValueMut, ViewMut};
use crate::serial::layout::core_of;
use crate::serial::literal::{number, syntax, verbatim};
use crate::serial::loader::store;
use crate::serial::node::{CsvCell, Node, Normalize, excerpt};

/// What the numbers of a file prove about its decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FoundMark {
    Neither,
    Mark(DecimalMark),
    Both,
}

fn number_kind(ty: &Type) -> Option<NumberKind> {
    match core_of(ty).kind() {
        Kind::Number(kind) => Some(kind),
        // A wrapper of one number is written as that.
        Kind::Struct(body)
            if let [only] = body.properties()
                && let Kind::Number(kind) = only.ty().kind() =>
        {
            Some(kind)
        }
        _ => None,
    }
}

/// `text` with ASCII in place of the wide forms that Japanese and Korean keyboards type.
fn narrowed(text: &str) -> Cow<'_, str> {
    let narrow = |letter: char| match u32::from(letter) {
        wide @ 0xff01..=0xff5e => char::from((wide - 0xfee0) as u8),
        _ => letter,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

impl CsvReader<'_> {
    /// Fills a row of a file that has a version column.
    pub(super) fn fill_by_version(
        &mut self,
        import: &mut Import<'_, '_>,
        record: &StringRecord,
        row: ValueMut<'_>,
        name: &str,
        line: usize,
    ) -> Result<()> {
        let stated = || self.versions.iter().map(|&index| cell(record, index));
        if stated().eq(&self.present_versions) {
            return self.fill(import, record, row, name, line);
        }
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
        let older = import.older(&versions, (name, at))?;
        if older.is_empty() {
            self.present_versions = stated().map(str::to_owned).collect();
            self.report_columns(import)?;
            return self.fill(import, record, row, name, line);
        }
        let filling =
            self.columns.iter().map(|it| self.cell(record, line, it.index, Some(it.property)));
        let extras = self.extras.iter().map(|&index| self.cell(record, line, index, None));
        import.fill(row, &filling.chain(extras).collect::<Vec<_>>(), &older, (name, at))
    }

    fn cell<'a>(
        &'a self,
        record: &'a StringRecord,
        line: usize,
        index: usize,
        property: Option<&'static Property>,
    ) -> Cell<'a> {
        let content = Content::Csv(CsvCell { text: cell(record, index), file: self });
        Cell {
            column: &self.sheet.header[index],
            property,
            position: position(line, index),
            content,
        }
    }

    #[inline]
    pub(super) fn fill(
        &self,
        import: &mut Import<'_, '_>,
        record: &StringRecord,
        mut row: ValueMut<'_>,
        name: &str,
        line: usize,
    ) -> Result<()> {
        for &PropertyColumn { index, property, field } in &self.columns {
            let (text, mut into) = (cell(record, index), field.of_mut(row.reborrow()));
            if text.is_empty() || !self.read_plain(import, text, into.reborrow()) {
                import.store(&self.cell(record, line, index, Some(property)), into, name)?;
            }
        }
        if import.has_rules() {
            import.check_rules(row.as_ref(), (name, position(line, self.key)), &|property| {
                let column = self.columns.iter().find(|it| std::ptr::eq(it.property, property))?;
                Some(self.cell(record, line, column.index, Some(column.property)))
            });
        }
        Ok(())
    }

    /// Stores the cells that are written just as an export would write them, which most are.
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
            Kind::String | Kind::Name if verbatim::is_literal(text) => false,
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
        let may_use_commas = self.mark.get().map_or(self.sheet.may_have_number_commas, |&mark| {
            mark != FoundMark::Mark(DecimalMark::Point)
        });
        may_use_commas && numerals::could_be_grouped(text)
    }

    fn find_decimal_mark(&self) -> FoundMark {
        let (mut rows, mut record, mut found) = (self.sheet.rows(), StringRecord::new(), None);
        let numbers = self.columns.iter().filter(|it| number_kind(it.property.ty()).is_some());
        let mut numbers: Vec<_> = numbers.map(|column| column.index).collect();
        // A hook may read numbers from columns that no property takes.
        if self.can_migrate {
            numbers.extend_from_slice(&self.extras);
        }
        while rows.next(&mut record).is_some() {
            for mark in numbers.iter().filter_map(|&index| numerals::evidence(cell(&record, index)))
            {
                if *found.get_or_insert(mark) != mark {
                    return FoundMark::Both;
                }
            }
        }
        found.map_or(FoundMark::Neither, FoundMark::Mark)
    }
}

impl Normalize for CsvReader<'_> {
    fn normalize<'t>(&self, text: &'t str, ty: &Type) -> Result<Cow<'t, str>> {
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
            // Between commas, `1.250` is how Unreal and nearly everyone else writes a fraction.
            let is_usual = kind.is_float() && !text.contains(',') && self.sheet.delimiter == b',';
            if is_usual && !self.sheet.may_have_number_commas && self.mark.get().is_none() {
                return Some(DecimalMark::Point);
            }
            match *self.mark.get_or_init(|| self.find_decimal_mark()) {
                FoundMark::Mark(mark) => Some(mark),
                FoundMark::Neither if is_usual => Some(DecimalMark::Point),
                FoundMark::Neither | FoundMark::Both => None,
            }
        });
        Ok(number?.into_owned().into())
    }
}
