//! Reads the JSON format. It goes on after a fault, so that one attempt shows them all.

use std::sync::Arc;

use foldhash::HashSet;
use uobject_core::script::{Component, TypeBuilder, Variable};
use uobject_core::script::{Constant, Faults, Offset, Settings, Site, Subject, Token};
use uobject_core::serial::json::{Json, Key, Shape};
use uobject_core::serial::{Limits, Redirects, decode_text, newer_version};
use uobject_core::{Error, ErrorKind, Position, Result, lookup};

use super::{Blueprint, FROM, Graph, Input, MARK, Node, NodeKind, THEN, TypeDef, VERSION};

pub(super) fn blueprint(bytes: &[u8], redirects: Arc<Redirects>) -> Result<Blueprint> {
    let text = decode_text(bytes, Limits::new())?.into_owned();
    let root = Json::parse(&text).map_err(|error| with_cure(error, &text))?;
    check_version(&root, &text)?;
    let mut reader = Reader { faults: Faults::new(&text, None), site: Site::default(), redirects };
    let (mut package, mut imports, mut types) = (None, Vec::new(), Vec::new());
    for (key, value) in reader.record(&root) {
        match &*key.text {
            MARK | "$schema" => {}
            "package" => package = Some(reader.token(value)),
            "imports" => imports = reader.tokens(value),
            "structs" | "classes" => {
                for (name, json) in reader.record(value) {
                    types.push(reader.type_def(name, json, key.text == "classes"));
                }
            }
            _ => reader.unknown("a Blueprint", key, &["package", "imports", "structs", "classes"]),
        }
        reader.site = Site::default();
    }
    if package.is_none() {
        let message = "`package` is missing; add one such as `\"package\": \"/Game/Doors\"`";
        reader.fault(root.at, message);
    }
    reader.faults.finish(ErrorKind::Syntax, "the Blueprint")?;
    // A builder keeps its structs first, so in this order it only appends.
    types.sort_by_key(|definition| definition.is_class);
    let builder = TypeBuilder::in_package(package.unwrap_or_default());
    let types = types.into_iter().fold(builder, TypeBuilder::with);
    Ok(Blueprint { types, imports, text, file: None })
}

/// Adds advice to a syntax error at a character that people often put in a Blueprint.
fn with_cure(error: Error, text: &str) -> Error {
    let Some(position @ Position::Text { line, column }) = error.position() else { return error };
    let cure = match text.lines().nth(line - 1).and_then(|line| line.chars().nth(column - 1)) {
        _ if error.kind() != ErrorKind::Syntax => return error,
        Some('/') => "a node has a `comment`, and the rest a `tool_tip`",
        Some('#') => "JSON has no comments, so use a node's `comment` or a `tool_tip`",
        Some('`') => "remove the code fence around the JSON",
        Some('\'' | '“' | '”') => "put strings in straight double quotes",
        _ => return error,
    };
    Error::new(ErrorKind::Syntax, format!("{}; {cure}", error.message())).at(position)
}

fn token_of(key: &Key) -> Token {
    Token { text: key.text.clone(), at: Offset(Some(key.at)) }
}

fn check_version(root: &Json, text: &str) -> Result<()> {
    let version = root.get(MARK);
    let error = match version.and_then(Json::as_number) {
        Some(1..=VERSION) => return Ok(()),
        Some(found @ 1..) => newer_version("the Blueprint format", found, VERSION),
        _ => {
            let cause = "a Blueprint gives its format's version as a whole number";
            Error::new(ErrorKind::Syntax, format!("{cause}; write `\"{MARK}\": {VERSION}`"))
        }
    };
    Err(Offset(Some(version.unwrap_or(root).at)).locate(error, text))
}

struct Reader<'a> {
    faults: Faults<'a>,
    site: Site<'a>,
    redirects: Arc<Redirects>,
}

impl<'a> Reader<'a> {
    fn fault(&mut self, at: usize, message: impl Into<String>) {
        self.faults.add(self.site, Offset(Some(at)), Error::new(ErrorKind::Syntax, message));
    }

    fn expected(&mut self, wanted: &str, found: &Json) {
        self.fault(found.at, format!("expected {wanted}, but found {}", found.describe()));
    }

    fn unknown(&mut self, subject: &str, key: &Key, known: &[&str]) {
        let hint = lookup::suggest(&key.text, known.iter().copied());
        self.fault(key.at, format!("{subject} has no key `{}`{hint}", key.text));
    }

    /// The entries of a record. A repeated key is a fault, since one of the two would be lost.
    fn record(&mut self, json: &'a Json) -> Vec<(&'a Key, &'a Json)> {
        let Shape::Record(fields) = &json.shape else {
            self.expected("a record, in braces", json);
            return Vec::new();
        };
        let (mut seen, mut entries) = (HashSet::default(), Vec::new());
        for (key, value) in fields {
            if seen.insert(&key.text) {
                entries.push((key, value));
            } else {
                self.fault(key.at, format!("`{}` is given twice; remove or rename one", key.text));
            }
        }
        entries
    }

    fn token(&mut self, json: &Json) -> Token {
        let Some(text) = json.as_str() else {
            self.expected("a string", json);
            return Token::default();
        };
        Token { text: text.to_owned(), at: Offset(Some(json.at)) }
    }

    fn constant(&self, json: &Json) -> Constant {
        Constant::parsed(json).redirected(&self.redirects)
    }

    /// A list of strings, or one alone.
    fn tokens(&mut self, json: &Json) -> Vec<Token> {
        let items =
            if let Shape::List(items) = &json.shape { items } else { std::slice::from_ref(json) };
        items.iter().map(|item| self.token(item)).collect()
    }

    fn specifier(&mut self, subject: Subject, key: &Key, json: &Json, into: &mut Settings) {
        let other_keys: &[_] = match subject {
            Subject::Class => {
                &["extends", "implements", "variables", "components", "defaults", "functions"]
            }
            Subject::Struct => &["extends", "variables", "defaults"],
            Subject::Function => &["inputs", "outputs", "returns", "locals", "start", "nodes"],
            _ => &["type", "default"],
        };
        self.specifier_beside(other_keys, subject, key, json, into);
    }

    fn specifier_beside(
        &mut self,
        other_keys: &[&str],
        subject: Subject,
        key: &Key,
        json: &Json,
        into: &mut Settings,
    ) {
        let value = Constant::parsed(json);
        match subject.check(&key.text, &value, other_keys) {
            Ok(()) => into.push((token_of(key), value)),
            Err(error) => self.faults.add(self.site, Offset(Some(key.at)), error),
        }
    }

    fn type_def(&mut self, name: &'a Key, json: &'a Json, is_class: bool) -> TypeDef {
        let site = Site::of_type(&name.text);
        let subject = if is_class { Subject::Class } else { Subject::Struct };
        let mut definition = TypeDef::structure("");
        (definition.name, definition.is_class) = (token_of(name), is_class);
        self.site = site;
        for (key, value) in self.record(json) {
            self.site = site;
            match &*key.text {
                "extends" => definition.extends = Some(self.token(value)),
                "implements" if is_class => definition.implements = self.tokens(value),
                "variables" => definition.variables = self.variables(value, Subject::Property),
                "components" if is_class => {
                    for (name, json) in self.record(value) {
                        self.site = site.variable(&name.text);
                        let component = self.component(name, json, &mut definition.defaults);
                        definition.components.push(component);
                    }
                }
                "defaults" => self.defaults("", value, &mut definition.defaults),
                "functions" if is_class => {
                    for (name, json) in self.record(value) {
                        self.site = site.function(&name.text);
                        definition.functions.push(self.graph(name, json));
                    }
                }
                _ => self.specifier(subject, key, value, &mut definition.specifiers),
            }
        }
        definition
    }

    /// Adds the entries of a record, with `prefix` before each key.
    fn defaults(&mut self, prefix: &str, json: &'a Json, into: &mut Settings) {
        for (key, value) in self.record(json) {
            let path = Token { text: format!("{prefix}{}", key.text), ..token_of(key) };
            into.push((path, self.constant(value)));
        }
    }

    /// Its own defaults join those of its class.
    fn component(&mut self, name: &'a Key, json: &'a Json, defaults: &mut Settings) -> Component {
        const KEYS: &[&str] = &["class", "override", "defaults"];
        let mut component = Component::new("", "");
        component.name = token_of(name);
        match json.shape {
            Shape::String(_) => component.class = self.token(json),
            Shape::Record(_) if json.get("class").is_some() => {
                for (key, value) in self.record(json) {
                    match (&*key.text, value.as_bool()) {
                        ("class", _) => component.class = self.token(value),
                        ("override", Some(is_override)) => component.is_override = is_override,
                        ("override", None) => self.expected("`true` or `false`", value),
                        ("defaults", _) => {
                            self.defaults(&format!("{}.", name.text), value, defaults)
                        }
                        _ => self.specifier_beside(
                            KEYS,
                            Subject::Property,
                            key,
                            value,
                            &mut component.specifiers,
                        ),
                    }
                }
            }
            _ => self.expected("a class such as `\"Lamp\"`, or a record with a `class`", json),
        }
        component
    }

    fn variables(&mut self, json: &'a Json, subject: Subject) -> Vec<Variable> {
        let (site, mut variables) = (self.site, Vec::new());
        for (name, json) in self.record(json) {
            self.site = site.variable(&name.text);
            let mut variable = Variable::new("", "");
            variable.name = token_of(name);
            match json.shape {
                Shape::String(_) => variable.ty = self.token(json),
                Shape::Record(_) if json.get("type").is_some() => {
                    for (key, value) in self.record(json) {
                        match &*key.text {
                            "type" => variable.ty = self.token(value),
                            "default" => variable.default = Some(self.constant(value)),
                            _ => self.specifier(subject, key, value, &mut variable.specifiers),
                        }
                    }
                }
                _ => self.expected("a type such as `\"i32\"`, or a record with a `type`", json),
            }
            variables.push(variable);
        }
        self.site = site;
        variables
    }

    fn graph(&mut self, name: &'a Key, json: &'a Json) -> Graph {
        let (site, mut graph) = (self.site, Graph::default());
        graph.definition.name = token_of(name);
        for (key, value) in self.record(json) {
            self.site = site;
            match &*key.text {
                "inputs" => graph.definition.inputs = self.variables(value, Subject::Input),
                "outputs" => graph.definition.outputs = self.variables(value, Subject::Plain),
                "locals" => graph.locals = self.variables(value, Subject::Plain),
                "returns" => graph.definition.returns = Some(self.token(value)),
                "start" => graph.start = self.wire(value),
                "nodes" => {
                    for (id, json) in self.record(value) {
                        self.site = site.node(&id.text);
                        graph.nodes.extend(self.node(json).map(|node| (token_of(id), node)));
                    }
                }
                _ => {
                    self.specifier(Subject::Function, key, value, &mut graph.definition.specifiers)
                }
            }
        }
        graph
    }

    /// The node that an exec output runs; `null` is none.
    fn wire(&mut self, json: &Json) -> Option<Token> {
        (json.shape != Shape::Null).then(|| self.token(json))
    }

    fn kind(&mut self, node: &'a Json) -> Option<NodeKind> {
        let kinds = NodeKind::ALL.iter().map(|kind| kind.text());
        let Some(json) = node.get("kind") else {
            self.expected("a record with a `kind`, such as `{\"kind\": \"branch\"}`", node);
            return None;
        };
        let text = self.token(json).text;
        let kind = NodeKind::ALL.iter().copied().find(|kind| kind.text() == text);
        if kind.is_none() && json.as_str().is_some() {
            let mut hint = lookup::suggest(&text, kinds.clone());
            if hint.is_empty() {
                hint = format!("; choose from `{}`", kinds.collect::<Vec<_>>().join("`, `"));
            }
            self.fault(json.at, format!("there is no kind of node `{text}`{hint}"));
        }
        kind
    }

    fn node(&mut self, json: &'a Json) -> Option<Node> {
        const KEYS: &[&str] = &["kind", "name", "inputs", "next", "comment", "editor"];
        let kind = self.kind(json)?;
        let (site, mut node) = (self.site, Node::new(kind, ""));
        for (key, value) in self.record(json) {
            self.site = site;
            match &*key.text {
                "kind" => {}
                "name" if kind.names().is_some() => node.name = self.token(value),
                "name" => {
                    self.fault(key.at, format!("a `{}` node has no `name`; remove it", kind.text()))
                }
                "inputs" => {
                    for (pin, json) in self.record(value) {
                        self.site = site.pin(&pin.text);
                        node.inputs.push((token_of(pin), self.input(json)));
                    }
                }
                "next" => node.next = self.next(kind, value),
                "comment" => node.comment = Some(self.token(value).text),
                "editor" => node.editor = Some(Constant::parsed(value)),
                _ => self.unknown("a node", key, KEYS),
            }
        }
        self.site = site;
        if let (Some(noun), None) = (kind.names(), json.get("name")) {
            self.fault(json.at, format!("`name` is missing; give the name of the {noun}"));
        }
        Some(node)
    }

    fn input(&mut self, json: &'a Json) -> Input {
        let Some(from) = json.get(FROM) else { return Input::Constant(self.constant(json)) };
        if let Some((key, _)) = self.record(json).into_iter().find(|(key, _)| key.text != FROM) {
            let message =
                format!("a link has no key `{}`; write `{{\"{FROM}\": \"node.pin\"}}`", key.text);
            self.fault(key.at, message);
        }
        Input::Link(self.token(from))
    }

    fn next(&mut self, kind: NodeKind, json: &'a Json) -> Vec<(Token, Token)> {
        let pin = |name: String, json: &Json| Token { text: name, at: Offset(Some(json.at)) };
        let wires = match &json.shape {
            Shape::Record(_) => {
                self.record(json).into_iter().map(|(pin, to)| (token_of(pin), to)).collect()
            }
            Shape::List(steps) if kind == NodeKind::Sequence => {
                steps.iter().enumerate().map(|(n, to)| (pin(n.to_string(), to), to)).collect()
            }
            Shape::List(_) => {
                let message = "an exec output runs one node; use a `sequence` node for several";
                self.fault(json.at, message);
                Vec::new()
            }
            _ => vec![(pin(THEN.to_owned(), json), json)],
        };
        wires.into_iter().filter_map(|(pin, to)| Some((pin, self.wire(to)?))).collect()
    }
}
