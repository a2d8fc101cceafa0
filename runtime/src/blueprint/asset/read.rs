//! Reads the JSON format. It goes on after a fault, so that one attempt shows them all.

use foldhash::HashSet;

use super::specifier::Subject;
use super::tree::{Json, Shape};
use super::{
    At, Blueprint, Graph, Input, Literal, Node, NodeKind, Placed, Settings, Source, THEN, TypeDef,
    VERSION, Variable, Word,
};
use crate::blueprint::faults::{Faults, Site};
use crate::compact::SharedSort;
use crate::name::lookup;
use crate::serial::Limits;
use crate::serial::text::encoding;
use crate::{Error, ErrorKind, Result};

/// The only key of a record that is a link, not a constant.
pub(super) const FROM: &str = "$from";
pub(super) const MARK: &str = "$blueprint";

pub(super) fn blueprint(bytes: &[u8]) -> Result<Blueprint> {
    let (text, _) = encoding::decode(bytes, None, &Limits::new())?;
    let source = Source { text: text.into_owned(), file: None };
    let root = Json::parse(&source.text)?;
    check_version(&root, &source)?;
    let mut reader = Reader { faults: Faults::new(&source), site: Site::default() };
    let (mut package, mut imports, mut types) = (None, Vec::new(), Vec::new());
    for (key, value) in reader.record(&root) {
        match &*key.it {
            MARK | "$schema" => {}
            "package" => package = Some(reader.word(value)),
            "imports" => imports = reader.words(value),
            "structs" | "classes" => {
                for (name, json) in reader.record(value) {
                    types.push(reader.type_def(name, json, key.it == "classes"));
                }
            }
            _ => reader.unknown("a Blueprint", key, &["package", "imports", "structs", "classes"]),
        }
        reader.site = Site::default();
    }
    if package.is_none() {
        reader
            .fault(root.at, "`package` is missing; add one such as `\"package\": \"/Game/Doors\"`");
    }
    reader.faults.finish(ErrorKind::Syntax, "the Blueprint")?;
    types.shared_sort_by_key(|definition| definition.is_class);
    Ok(Blueprint { package: package.unwrap_or_default(), imports, types, source })
}

fn check_version(root: &Json<'_>, source: &Source) -> Result<()> {
    let version = root.get(MARK);
    let error = match version.map(|json| json.text.parse::<u64>()) {
        Some(Ok(1..=VERSION)) => return Ok(()),
        Some(Ok(found @ 1..)) => {
            crate::serial::fault::newer("the Blueprint format", found, VERSION)
        }
        _ => Error::new(
            ErrorKind::Syntax,
            format!(
                "a Blueprint gives its format's version as a whole number; write `\"{MARK}\": {VERSION}`"
            ),
        ),
    };
    Err(source.place(error, version.unwrap_or(root).at))
}

struct Reader<'a> {
    faults: Faults<'a>,
    site: Site<'a>,
}

impl<'a> Reader<'a> {
    fn fault(&mut self, at: At, message: impl Into<String>) {
        self.faults.add(self.site, at, Error::new(ErrorKind::Syntax, message));
    }

    fn expected(&mut self, wanted: &str, found: &Json<'_>) {
        self.fault(found.at, format!("expected {wanted}, but found {}", found.describe()));
    }

    fn unknown(&mut self, subject: &str, key: &Word, known: &[&str]) {
        let hint = lookup::suggest(&key.it, known.iter().copied());
        self.fault(key.at, format!("{subject} has no key `{}`{hint}", key.it));
    }

    /// The entries of a record. A repeated key is a fault, since one of the two would be lost.
    fn record(&mut self, json: &'a Json<'a>) -> Vec<(&'a Word, &'a Json<'a>)> {
        let Shape::Record(fields) = &json.shape else {
            self.expected("a record, in braces", json);
            return Vec::new();
        };
        let (mut seen, mut entries) = (HashSet::default(), Vec::new());
        for (key, value) in fields {
            if seen.insert(&key.it) {
                entries.push((key, value));
            } else {
                self.fault(key.at, format!("`{}` is given twice; remove or rename one", key.it));
            }
        }
        entries
    }

    fn word(&mut self, json: &Json<'_>) -> Word {
        let Shape::String(text) = &json.shape else {
            self.expected("a string", json);
            return Word::default();
        };
        Placed { it: text.clone(), at: json.at }
    }

    /// A list of strings, or one alone.
    fn words(&mut self, json: &Json<'_>) -> Vec<Word> {
        let items =
            if let Shape::List(items) = &json.shape { items } else { std::slice::from_ref(json) };
        items.iter().map(|item| self.word(item)).collect()
    }

    fn specifier(&mut self, subject: Subject, key: &Word, json: &Json<'_>, into: &mut Settings) {
        let value = Literal::read(json);
        match subject.check(&key.it, &value) {
            Ok(()) => into.push((key.clone(), value)),
            Err(error) => self.faults.add(self.site, key.at, error),
        }
    }

    fn type_def(&mut self, name: &'a Word, json: &'a Json<'a>, is_class: bool) -> TypeDef {
        let site = Site::of_type(&name.it);
        let subject = if is_class { Subject::Class } else { Subject::Struct };
        let mut definition = TypeDef { name: name.clone(), is_class, ..TypeDef::default() };
        self.site = site;
        for (key, value) in self.record(json) {
            self.site = site;
            match &*key.it {
                "extends" => definition.extends = Some(self.word(value)),
                "implements" if is_class => definition.implements = self.words(value),
                "variables" => definition.variables = self.variables(value, Subject::Property),
                "defaults" => {
                    let entries = self.record(value).into_iter();
                    definition.defaults =
                        entries.map(|(key, of)| (key.clone(), Literal::read(of))).collect();
                }
                "functions" if is_class => {
                    for (name, json) in self.record(value) {
                        self.site = site.function(&name.it);
                        definition.functions.push(self.graph(name, json));
                    }
                }
                _ => self.specifier(subject, key, value, &mut definition.specifiers),
            }
        }
        definition
    }

    fn variables(&mut self, json: &'a Json<'a>, subject: Subject) -> Vec<Variable> {
        let (site, mut variables) = (self.site, Vec::new());
        for (name, json) in self.record(json) {
            self.site = site.variable(&name.it);
            let mut variable = Variable { name: name.clone(), ..Variable::new("", "") };
            match json.shape {
                Shape::String(_) => variable.ty = self.word(json),
                Shape::Record(_) if json.get("type").is_some() => {
                    for (key, value) in self.record(json) {
                        match &*key.it {
                            "type" => variable.ty = self.word(value),
                            "default" => variable.default = Some(Literal::read(value)),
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

    fn graph(&mut self, name: &'a Word, json: &'a Json<'a>) -> Graph {
        let site = self.site;
        let mut graph = Graph { name: name.clone(), ..Graph::default() };
        for (key, value) in self.record(json) {
            self.site = site;
            match &*key.it {
                "inputs" => graph.inputs = self.variables(value, Subject::Input),
                "outputs" => graph.outputs = self.variables(value, Subject::Plain),
                "locals" => graph.locals = self.variables(value, Subject::Plain),
                "returns" => graph.returns = Some(self.word(value)),
                "start" => graph.start = self.wire(value),
                "nodes" => {
                    for (id, json) in self.record(value) {
                        self.site = site.node(&id.it);
                        graph.nodes.extend(self.node(json).map(|node| (id.clone(), node)));
                    }
                }
                _ => self.specifier(Subject::Function, key, value, &mut graph.specifiers),
            }
        }
        graph
    }

    /// The node that an exec output runs; `null` is none.
    fn wire(&mut self, json: &Json<'_>) -> Option<Word> {
        (json.text != "null").then(|| self.word(json))
    }

    fn kind(&mut self, node: &'a Json<'a>) -> Option<NodeKind> {
        let kinds = NodeKind::ALL.iter().map(|kind| kind.text());
        let Some(json) = node.get("kind") else {
            self.expected("a record with a `kind`, such as `{\"kind\": \"branch\"}`", node);
            return None;
        };
        let text = self.word(json).it;
        let kind = NodeKind::ALL.iter().copied().find(|kind| kind.text() == text);
        if kind.is_none() && matches!(json.shape, Shape::String(_)) {
            let mut hint = lookup::suggest(&text, kinds.clone());
            if hint.is_empty() {
                hint = format!("; choose from `{}`", kinds.collect::<Vec<_>>().join("`, `"));
            }
            self.fault(json.at, format!("there is no kind of node `{text}`{hint}"));
        }
        kind
    }

    fn node(&mut self, json: &'a Json<'a>) -> Option<Node> {
        let kind = self.kind(json)?;
        let (site, mut node) = (self.site, Node::new(kind, ""));
        for (key, value) in self.record(json) {
            self.site = site;
            match &*key.it {
                "kind" => {}
                "name" if kind.names().is_some() => node.name = self.word(value),
                "name" => {
                    self.fault(key.at, format!("a `{}` node has no `name`; remove it", kind.text()))
                }
                "inputs" => {
                    for (pin, json) in self.record(value) {
                        self.site = site.pin(&pin.it);
                        node.inputs.push((pin.clone(), self.input(json)));
                    }
                }
                "next" => node.next = self.next(kind, value),
                "comment" => node.comment = Some(self.word(value).it),
                "editor" => node.editor = Some(Literal::read(value)),
                _ => self.unknown(
                    "a node",
                    key,
                    &["kind", "name", "inputs", "next", "comment", "editor"],
                ),
            }
        }
        self.site = site;
        if let (Some(noun), None) = (kind.names(), json.get("name")) {
            self.fault(json.at, format!("`name` is missing; give the name of the {noun}"));
        }
        Some(node)
    }

    fn input(&mut self, json: &'a Json<'a>) -> Input {
        let Some(from) = json.get(FROM) else { return Input::Literal(Literal::read(json)) };
        if let Some((key, _)) = self.record(json).into_iter().find(|(key, _)| key.it != FROM) {
            let message =
                format!("a link has no key `{}`; write `{{\"{FROM}\": \"node.pin\"}}`", key.it);
            self.fault(key.at, message);
        }
        Input::Link(self.word(from))
    }

    fn next(&mut self, kind: NodeKind, json: &'a Json<'a>) -> Vec<(Word, Word)> {
        let pin = |name: String, json: &Json<'_>| Placed { it: name, at: json.at };
        let wires = match &json.shape {
            Shape::Record(_) => {
                self.record(json).into_iter().map(|(pin, to)| (pin.clone(), to)).collect()
            }
            Shape::List(steps) if kind == NodeKind::Sequence => {
                steps.iter().enumerate().map(|(n, to)| (pin(n.to_string(), to), to)).collect()
            }
            Shape::List(_) => {
                self.fault(
                    json.at,
                    "an exec output runs one node; use a `sequence` node for several",
                );
                Vec::new()
            }
            _ => vec![(pin(THEN.to_owned(), json), json)],
        };
        wires.into_iter().filter_map(|(pin, to)| Some((pin, self.wire(to)?))).collect()
    }
}
