//! Writes tables as CSV and JSON.

use super::TableFormat;
use crate::reflect::{Kind, Number, Struct, ValueRef, View};
use crate::serial::json::Printer;
use crate::serial::layout::{Layout, Style, is_text_key};
use crate::serial::node::{escape_key, excerpt, key};
use crate::serial::sink::Sink;
use crate::serial::text::{LiteralWriter, verbatim};
use crate::serial::walk::Graph;
use crate::{Error, ErrorKind, Name, Result};

/// What Unreal puts above the row names.
pub(super) const KEY_HEADER: &str = "---";
/// The key of the row name in JSON.
pub(super) const KEY_FIELD: &str = "Name";

/// Whether a spreadsheet would run `cell`, or it is such a cell behind apostrophes.
#[inline]
pub(super) fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}

pub(super) fn export(
    graph: &Graph<'_>,
    body: &'static Struct,
    rows: &[(Name, ValueRef<'_>)],
    format: TableFormat,
) -> Result<String> {
    for &(name, row) in rows {
        if name.is_none() {
            let message = "a row has the empty name, which no import accepts; rename it";
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
        row.ty().expect(body.ty()).map_err(|error| error.in_element(name))?;
    }
    let mut literals = LiteralWriter::new(graph);
    let is_for_unreal = matches!(format, TableFormat::UnrealCsv | TableFormat::UnrealJson);
    literals.style = if is_for_unreal { Style::Unreal } else { Style::Versioned };
    if format.is_json() {
        JsonWriter { literals, out: Printer::new(&[]) }.table(body, rows)
    } else {
        csv(literals, body, rows)
    }
}

fn csv(
    mut writer: LiteralWriter<'_>,
    body: &'static Struct,
    rows: &[(Name, ValueRef<'_>)],
) -> Result<String> {
    let (fields, style) = (Layout::of(body).fields(writer.graph.filter), writer.style);
    let (mut out, mut versions) = (String::from(KEY_HEADER), String::new());
    for (key, version) in style.versions(body) {
        out.extend([",", key]);
        versions.push_str(&format!(",\"{version}\""));
    }
    fields.iter().for_each(|field| out.extend([",", &style.name(field.property)]));
    for &(name, row) in rows {
        out.push('\n');
        writer.out.clear();
        writer.cell(ValueRef::new(&name))?;
        if writer.out.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) {
            out.push_str(&writer.out);
        } else {
            push_cell(&writer, false, &mut out).map_err(|error| error.in_element(name))?;
        }
        out.push_str(&versions);
        for field in fields {
            let value = field.place.of(row);
            writer.out.clear();
            out.push(',');
            (writer.cell(value))
                .and_then(|()| push_cell(&writer, is_finite_number(value), &mut out))
                .map_err(|error| error.in_field(field.property.name()).in_element(name))?;
        }
    }
    Ok(out + "\n")
}

fn is_finite_number(value: ValueRef<'_>) -> bool {
    match value.view() {
        View::Number(number) => number.to_f64().is_finite(),
        View::Option(Some(inner)) => is_finite_number(inner),
        View::Adapted(repr) => is_finite_number(repr.as_ref()),
        _ => false,
    }
}

/// Every cell is quoted, so that it stays whole whichever delimiter a spreadsheet assumes.
fn push_cell(writer: &LiteralWriter<'_>, is_number: bool, out: &mut String) -> Result<()> {
    let cell = &writer.out;
    out.push('"');
    if !is_number && is_formula(cell) {
        if writer.style != Style::Unreal {
            out.push('\'');
        } else if !cell.starts_with('\'') {
            let message = format!(
                "a spreadsheet would run `{}`, and Unreal would keep an apostrophe in front of it; \
                 export with `TableFormat::UnrealJson`",
                excerpt(cell)
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    }
    for part in cell.split_inclusive('"') {
        out.extend([part, if part.ends_with('"') { "\"" } else { "" }]);
    }
    out.push('"');
    Ok(())
}

struct JsonWriter<'a> {
    literals: LiteralWriter<'a>,
    out: Printer<'static>,
}

impl JsonWriter<'_> {
    fn table(mut self, body: &'static Struct, rows: &[(Name, ValueRef<'_>)]) -> Result<String> {
        let is_taken = body.exact_property(KEY_FIELD).is_some() && !self.is_for_unreal();
        let key = if is_taken { KEY_HEADER } else { KEY_FIELD };
        self.out.begin_list();
        for &(name, row) in rows {
            self.out.item();
            self.record(Some((key, name.as_str())), row, 1)
                .map_err(|error| error.in_element(name))?;
        }
        self.out.end_list();
        Ok(self.out.finish() + "\n")
    }

    fn is_for_unreal(&self) -> bool {
        self.literals.style == Style::Unreal
    }

    /// A struct, after a `first` field that says which row or type it is.
    fn record(
        &mut self,
        first: Option<(&str, &str)>,
        value: ValueRef<'_>,
        depth: usize,
    ) -> Result<()> {
        let graph = self.literals.graph;
        let depth = graph.limits.deeper(depth)?;
        let body = value.ty().as_struct().expect("the caller found a struct");
        self.out.begin_record();
        if let Some((key, text)) = first {
            self.out.key(key);
            self.out.str(text);
        }
        for (key, version) in self.literals.style.versions(body) {
            self.out.key(key);
            self.out.uint(version.into());
        }
        for field in Layout::of(body).fields(graph.filter) {
            let (name, part) = (self.literals.style.name(field.property), field.place.of(value));
            let written = match first {
                Some((KEY_FIELD, row))
                    if self.is_for_unreal() && name.eq_ignore_ascii_case(KEY_FIELD) =>
                {
                    self.expect_row_name(part, row)
                }
                _ => {
                    self.out.key(&name);
                    self.value(part, depth)
                }
            };
            written.map_err(|error| error.in_field(field.property.name()))?;
        }
        self.out.end_record();
        Ok(())
    }

    /// Unreal fills a property `Name` from the field that names the row.
    fn expect_row_name(&mut self, value: ValueRef<'_>, row: &str) -> Result<()> {
        if self.literals.capture(|it| it.cell(value))? == row {
            return Ok(());
        }
        let message = "Unreal's JSON has one field for this property and the row's name, and they \
                       differ; export with `TableFormat::UnrealCsv`";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// A string is read as a cell is, but JSON keeps its spaces, so fewer need quotes.
    fn string(&mut self, text: &str) {
        if !self.is_for_unreal() && (verbatim::is_literal(text) || verbatim::read(text) != text) {
            let mut quoted = String::new();
            verbatim::write(text, &mut quoted);
            self.out.str(&quoted);
        } else {
            self.out.str(text);
        }
    }

    fn list(&mut self, items: &mut dyn Iterator<Item = ValueRef<'_>>, depth: usize) -> Result<()> {
        let depth = self.literals.graph.limits.deeper(depth)?;
        self.out.begin_list();
        for (index, item) in items.enumerate() {
            self.out.item();
            self.value(item, depth).map_err(|error| error.in_element(index))?;
        }
        self.out.end_list();
        Ok(())
    }

    fn value(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let graph = self.literals.graph;
        let is_for_unreal = self.is_for_unreal();
        match value.view() {
            // Unreal reads these only from their literals.
            _ if is_for_unreal && is_one_literal(value) => {
                self.out.str(&self.literals.capture(|it| it.cell(value))?)
            }
            View::Bool(value) => self.out.bool(value),
            View::Char(letter) => self.out.str(letter.encode_utf8(&mut [0; 4])),
            View::Number(Number::F32(number)) => self.out.f32(number),
            View::Number(Number::F64(number)) => self.out.f64(number),
            View::Number(number) => self.out.number(&number.to_string()),
            View::String(text) => self.string(text),
            View::Name(name) => self.string(name.as_str()),
            View::Option(None) | View::InstancedStruct(None) => self.out.null(),
            View::Option(Some(inner)) if is_never_null(inner) => self.value(inner, depth)?,
            View::List(list) => self.list(&mut list.iter(), depth)?,
            View::Tuple(tuple) => self.list(&mut tuple.iter(), depth)?,
            View::Set(set) => {
                self.list(&mut graph.entries(set.0).into_iter().map(|it| it.0), depth)?
            }
            View::Map(map) if is_for_unreal || is_text_key(map.map_type().key()) => {
                let depth = graph.limits.deeper(depth)?;
                self.out.begin_record();
                for (key, value) in graph.entries(map) {
                    let key = match is_for_unreal {
                        true => self.literals.capture(|it| it.cell(key))?.into(),
                        false => escape_key(crate::serial::emit::key_text(key)),
                    };
                    self.out.key(&key);
                    self.value(value, depth).map_err(|error| error.in_element(key))?;
                }
                self.out.end_record();
            }
            View::Struct(_) => self.record(None, value.unboxed(), depth)?,
            View::InstancedStruct(Some(payload)) => {
                let path = payload.ty().as_struct().expect("a payload is a struct").path();
                self.record(Some((key::TYPE, &path)), payload, depth)?;
            }
            View::Adapted(repr) => {
                value.check_repr(&repr).and_then(|()| self.value(repr.as_ref(), depth))?
            }
            View::Option(_) => self.out.str(&self.literals.capture(|it| it.value(value, depth))?),
            _ => self.out.str(&self.literals.capture(|it| it.cell(value))?),
        }
        Ok(())
    }
}

/// Whether `value` is an instanced struct or a GUID.
fn is_one_literal(value: ValueRef<'_>) -> bool {
    #[cfg(feature = "uuid")]
    if value.unboxed().ty().is::<uuid::Uuid>() {
        return true;
    }
    matches!(value.view(), View::InstancedStruct(_))
}

/// Whether the JSON of `value` cannot be taken for an empty `Option`, or for the literal of one.
fn is_never_null(value: ValueRef<'_>) -> bool {
    match value.unboxed().ty().kind() {
        Kind::Bool | Kind::Char | Kind::Number(_) | Kind::String | Kind::Name | Kind::Text => true,
        Kind::Array(_) | Kind::List(_) | Kind::Tuple(_) | Kind::Set(_) | Kind::Struct(_) => true,
        Kind::Enum(body) => body.variant("None").is_none() && body.variant("Null").is_none(),
        _ => false,
    }
}
