//! Writes tables as CSV and JSON.

use super::TableFormat;
use super::header::{KEY_FIELD, KEY_HEADER};
use crate::reflect::{Struct, ValueRef, View};
use crate::serial::emit::{Emitter, LiteralWriter};
use crate::serial::json::Printer;
use crate::serial::layout::{Layout, Style, decimal};
use crate::serial::node::excerpt;
use crate::serial::sink::Sink;
use crate::serial::walk::Graph;
use crate::{Error, ErrorKind, Name, Result};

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
    if format.is_json() { json(literals, body, rows) } else { csv(literals, body, rows) }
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
        View::Adapted(repr) => decimal(value, &repr).is_some() || is_finite_number(repr.as_ref()),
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

fn json(
    mut literals: LiteralWriter<'_>,
    body: &'static Struct,
    rows: &[(Name, ValueRef<'_>)],
) -> Result<String> {
    let (graph, style) = (literals.graph, literals.style);
    let is_taken = body.exact_property(KEY_FIELD).is_some() && style != Style::Unreal;
    let key = if is_taken { KEY_HEADER } else { KEY_FIELD };
    // Unreal fills a property `Name` from the field that names the row.
    let named = Layout::of(body).fields(graph.filter).iter().find(|it| {
        style == Style::Unreal && style.name(it.property).eq_ignore_ascii_case(KEY_FIELD)
    });
    let mut out = Printer::new(&[]);
    out.begin_list();
    for &(name, row) in rows {
        if let Some(field) = named
            && literals.capture(|it| it.cell(field.place.of(row)))? != name.as_str()
        {
            let message = "Unreal's JSON has one field for this property and the row's name, and they \
                       differ; export with `TableFormat::UnrealCsv`";
            return Err(Error::new(ErrorKind::Unsupported, message)
                .in_field(field.property.name())
                .in_element(name));
        }
        out.item();
        let written = Emitter::for_table(graph, &mut out, style).row(row, (key, name.as_str()));
        written.map_err(|error| error.in_element(name))?;
    }
    out.end_list();
    Ok(out.finish() + "\n")
}
