//! Writes the JSON format, with one variable or node a line.

use super::read::{FROM, MARK};
use super::{Blueprint, Graph, Input, Node, NodeKind, Settings, THEN, TypeDef, VERSION, Variable};
use crate::Result;
use crate::serial::json::{Json, Shape};

/// Keys, each with the JSON of its value.
type Fields<'a> = Vec<(&'a str, String)>;

fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A list on one line, from the JSON of its items.
fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// A record on one line, from keys and the JSON of their values.
fn record<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let fields = fields.into_iter().map(|(key, value)| format!("{}: {value}", quote(key)));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
}

/// `json` on one line, with the same spaces and escapes however it was written.
pub(super) fn one_line(json: &Json<'_>) -> String {
    match &json.shape {
        Shape::String(text) => quote(text),
        Shape::List(items) => list(items.iter().map(one_line)),
        Shape::Record(fields) => record(fields.iter().map(|(key, of)| (&*key.text, one_line(of)))),
        Shape::Other => json.text.to_owned(),
    }
}

/// A record with one field a line.
fn block(fields: Fields<'_>) -> String {
    if fields.is_empty() {
        return "{}".to_owned();
    }
    // A line break in a string is escaped, so each one here starts a line.
    let line =
        |(key, value): (&str, String)| format!("\t{}: {}", quote(key), value.replace('\n', "\n\t"));
    format!("{{\n{}\n}}", fields.into_iter().map(line).collect::<Vec<_>>().join(",\n"))
}

/// Adds a block, unless it is empty.
fn section<'a>(to: &mut Fields<'a>, key: &'a str, fields: Fields<'_>) {
    if !fields.is_empty() {
        to.push((key, block(fields)));
    }
}

fn each<'a, T: 'a>(
    items: impl IntoIterator<Item = &'a T>,
    field: impl Fn(&'a T) -> (&'a str, Result<String>),
) -> Result<Fields<'a>> {
    let fields = items.into_iter().map(field);
    fields.map(|(key, value)| Ok((key, value.map_err(|error| error.in_field(key))?))).collect()
}

fn settings(settings: &Settings) -> Result<Fields<'_>> {
    each(settings, |(key, value)| (&key.it, value.json().map(str::to_owned)))
}

pub(super) fn blueprint(blueprint: &Blueprint) -> Result<String> {
    let mut fields = vec![(MARK, VERSION.to_string()), ("package", quote(&blueprint.package.it))];
    if !blueprint.imports.is_empty() {
        fields.push(("imports", list(blueprint.imports.iter().map(|package| quote(&package.it)))));
    }
    for (key, is_class) in [("structs", false), ("classes", true)] {
        let types = blueprint.types.iter().filter(|definition| definition.is_class == is_class);
        section(&mut fields, key, each(types, |of| (&of.name.it, type_def(of)))?);
    }
    Ok(block(fields) + "\n")
}

fn type_def(definition: &TypeDef) -> Result<String> {
    let mut fields =
        Fields::from_iter(definition.extends.iter().map(|of| ("extends", quote(&of.it))));
    if !definition.implements.is_empty() {
        fields.push(("implements", list(definition.implements.iter().map(|name| quote(&name.it)))));
    }
    fields.extend(settings(&definition.specifiers)?);
    section(&mut fields, "variables", variables(&definition.variables)?);
    section(&mut fields, "defaults", settings(&definition.defaults)?);
    section(&mut fields, "functions", each(&definition.functions, |of| (&of.name.it, graph(of)))?);
    Ok(block(fields))
}

fn variables(variables: &[Variable]) -> Result<Fields<'_>> {
    each(variables, |of| (&of.name.it, variable(of)))
}

fn variable(variable: &Variable) -> Result<String> {
    if variable.default.is_none() && variable.specifiers.is_empty() {
        return Ok(quote(&variable.ty.it));
    }
    let mut fields = vec![("type", quote(&variable.ty.it))];
    if let Some(default) = &variable.default {
        fields.push(("default", default.json()?.to_owned()));
    }
    fields.extend(settings(&variable.specifiers)?);
    Ok(record(fields))
}

fn graph(graph: &Graph) -> Result<String> {
    let mut fields = settings(&graph.specifiers)?;
    section(&mut fields, "inputs", variables(&graph.inputs)?);
    section(&mut fields, "outputs", variables(&graph.outputs)?);
    fields.extend(graph.returns.iter().map(|ty| ("returns", quote(&ty.it))));
    section(&mut fields, "locals", variables(&graph.locals)?);
    fields.extend(graph.start.iter().map(|node| ("start", quote(&node.it))));
    section(&mut fields, "nodes", each(&graph.nodes, |(id, of)| (&id.it, node(of)))?);
    Ok(block(fields))
}

fn node(node: &Node) -> Result<String> {
    let mut fields = vec![("kind", quote(node.kind.text()))];
    fields.extend(node.kind.names().map(|_| ("name", quote(&node.name.it))));
    if !node.inputs.is_empty() {
        let inputs = each(&node.inputs, |(pin, input)| match input {
            Input::Link(from) => (&pin.it, Ok(record([(FROM, quote(&from.it))]))),
            Input::Literal(value) => (&pin.it, value.json().map(str::to_owned)),
        });
        fields.push(("inputs", record(inputs?)));
    }
    let is_numbered = node.next.iter().enumerate().all(|(n, (pin, _))| pin.it == n.to_string());
    fields.extend(match &node.next[..] {
        [] => None,
        [(pin, to)] if pin.it == THEN => Some(("next", quote(&to.it))),
        steps if node.kind == NodeKind::Sequence && is_numbered => {
            Some(("next", list(steps.iter().map(|(_, to)| quote(&to.it)))))
        }
        wires => Some(("next", record(wires.iter().map(|(pin, to)| (&*pin.it, quote(&to.it)))))),
    });
    fields.extend(node.comment.iter().map(|comment| ("comment", quote(comment))));
    if let Some(editor) = &node.editor {
        fields.push(("editor", editor.json()?.to_owned()));
    }
    Ok(record(fields))
}
