//! Writes the JSON format, with one variable or node a line.

use uobject_core::Result;
use uobject_core::script::{Component, Settings, Token, Variable};
use uobject_core::serial::json::Json;

use super::{Blueprint, FROM, Graph, Input, MARK, Node, NodeKind, THEN, TypeDef, VERSION};

type Fields<'a> = Vec<(&'a str, Json)>;

fn string(token: &Token) -> Json {
    token.text.as_str().into()
}

fn strings<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> Json {
    Json::from_iter(tokens.into_iter().map(string)).on_one_line()
}

/// Adds a record, unless it is empty.
fn section<'a>(to: &mut Fields<'a>, key: &'a str, fields: Fields<'_>) {
    if !fields.is_empty() {
        to.push((key, Json::record(fields)));
    }
}

fn each<'a, T: 'a>(
    items: impl IntoIterator<Item = &'a T>,
    field: impl Fn(&'a T) -> (&'a str, Result<Json>),
) -> Result<Fields<'a>> {
    let fields = items.into_iter().map(field);
    fields.map(|(key, value)| Ok((key, value.map_err(|error| error.in_field(key))?))).collect()
}

fn settings(settings: &Settings) -> Result<Fields<'_>> {
    each(settings, |(key, value)| (&key.text, value.json().cloned().map(Json::on_one_line)))
}

pub(super) fn blueprint(blueprint: &Blueprint) -> Result<String> {
    let mut fields = vec![(MARK, VERSION.into()), ("package", string(blueprint.types.package()))];
    if !blueprint.imports.is_empty() {
        fields.push(("imports", strings(&blueprint.imports)));
    }
    for (key, is_class) in [("structs", false), ("classes", true)] {
        let types =
            blueprint.types.types().iter().filter(|definition| definition.is_class == is_class);
        section(&mut fields, key, each(types, |of| (&of.name.text, type_def(of)))?);
    }
    Ok(format!("{:#}\n", Json::record(fields)))
}

fn type_def(definition: &TypeDef) -> Result<Json> {
    let mut fields = Fields::from_iter(definition.extends.iter().map(|of| ("extends", string(of))));
    if !definition.implements.is_empty() {
        fields.push(("implements", strings(&definition.implements)));
    }
    fields.extend(settings(&definition.specifiers)?);
    section(&mut fields, "variables", variables(&definition.variables)?);
    section(
        &mut fields,
        "components",
        each(&definition.components, |of| (&of.name.text, component(of)))?,
    );
    section(&mut fields, "defaults", settings(&definition.defaults)?);
    section(&mut fields, "functions", each(&definition.functions, |of| (of.name(), graph(of)))?);
    Ok(Json::record(fields))
}

fn variables(variables: &[Variable]) -> Result<Fields<'_>> {
    each(variables, |of| (&of.name.text, variable(of)))
}

fn variable(variable: &Variable) -> Result<Json> {
    if variable.default.is_none() && variable.specifiers.is_empty() {
        return Ok(string(&variable.ty));
    }
    let mut fields = vec![("type", string(&variable.ty))];
    if let Some(default) = &variable.default {
        fields.push(("default", default.json()?.clone()));
    }
    fields.extend(settings(&variable.specifiers)?);
    Ok(Json::record(fields).on_one_line())
}

fn component(component: &Component) -> Result<Json> {
    if !component.is_override && component.specifiers.is_empty() {
        return Ok(string(&component.class));
    }
    let mut fields = vec![("class", string(&component.class))];
    fields.extend(component.is_override.then(|| ("override", true.into())));
    fields.extend(settings(&component.specifiers)?);
    Ok(Json::record(fields).on_one_line())
}

fn graph(graph: &Graph) -> Result<Json> {
    let mut fields = settings(&graph.definition.specifiers)?;
    section(&mut fields, "inputs", variables(&graph.definition.inputs)?);
    section(&mut fields, "outputs", variables(&graph.definition.outputs)?);
    fields.extend(graph.definition.returns.iter().map(|ty| ("returns", string(ty))));
    section(&mut fields, "locals", variables(&graph.locals)?);
    fields.extend(graph.start.iter().map(|node| ("start", string(node))));
    section(&mut fields, "nodes", each(&graph.nodes, |(id, of)| (&id.text, node(of)))?);
    Ok(Json::record(fields))
}

fn node(node: &Node) -> Result<Json> {
    let mut fields = vec![("kind", node.kind.text().into())];
    fields.extend(node.kind.names().map(|_| ("name", string(&node.name))));
    if !node.inputs.is_empty() {
        let inputs = each(&node.inputs, |(pin, input)| match input {
            Input::Link(from) => (&pin.text, Ok(Json::record([(FROM, string(from))]))),
            Input::Constant(value) => (&pin.text, value.json().cloned().map(Json::on_one_line)),
        });
        fields.push(("inputs", Json::record(inputs?)));
    }
    let is_numbered = node.next.iter().enumerate().all(|(n, (pin, _))| pin.text == n.to_string());
    fields.extend(match &node.next[..] {
        [] => None,
        [(pin, to)] if pin.text == THEN => Some(("next", string(to))),
        steps if node.kind == NodeKind::Sequence && is_numbered => {
            Some(("next", strings(steps.iter().map(|(_, to)| to))))
        }
        wires => {
            Some(("next", Json::record(wires.iter().map(|(pin, to)| (&*pin.text, string(to))))))
        }
    });
    fields.extend(node.comment.iter().map(|comment| ("comment", comment.as_str().into())));
    if let Some(editor) = &node.editor {
        fields.push(("editor", editor.json()?.clone()));
    }
    Ok(Json::record(fields).on_one_line())
}
