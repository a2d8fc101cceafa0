//! What the check of every kind of node works with: its pins, and the faults on them.

use std::sync::Arc;

use uobject_core::reflect::{Class, ClassFlags, Kind, Meta, Struct, Type, type_of};
use uobject_core::script::{Constant, Faults, NameIndex, Offset, Site, Token};
use uobject_core::serial::json::{Json, Shape};
use uobject_core::{Error, ErrorKind, Object, ObjectPtr, Result, Value, lookup, registry};

use super::code::{Code, Pin};
use super::outputs::Outputs;
use super::scope::{Checked, Scope};
use super::wire::{Entry, Exit, Flow, Wire};
use super::{fault, refusal};
use crate::document::{ENTRY, Input, Node, SELF, THEN};
use crate::run::Word;

/// The check of one node. A pin exists because the node's kind asks for it here.
///
/// After a fault it goes on with a placeholder of the right type, so that the other pins are checked.
pub(super) struct Check<'a, 'c, 'f> {
    pub(super) scope: &'c Scope<'a>,
    pub(super) code: &'c mut Code,
    pub(super) node: &'a Node,
    pub(super) entries: Vec<Entry>,
    faults: &'c mut Faults<'f>,
    wires: &'c mut Vec<Wire<'a>>,
    /// The index of the node in its graph.
    pub(super) index: usize,
    inputs: PinMatcher<'a>,
    exits: PinMatcher<'a>,
    outputs: Vec<(&'static str, Pin)>,
    sources: Vec<(usize, usize)>,
}

/// The pins of one side that the node's kind has, and which of the written ones they matched.
struct PinMatcher<'a> {
    written: NameIndex<'a>,
    names: Vec<String>,
    used: Vec<bool>,
}

impl<'a> PinMatcher<'a> {
    fn new<T>(written: &'a [(Token, T)]) -> Self {
        let used = vec![false; written.len()];
        Self {
            written: written.iter().map(|(pin, _)| &*pin.text).collect(),
            names: Vec::new(),
            used,
        }
    }

    fn ask(&mut self, name: &str) -> Option<usize> {
        self.names.push(name.to_owned());
        self.written.find(name).inspect(|&index| self.used[index] = true)
    }

    /// Each written pin that nothing asked for, with the reason.
    fn unmatched<T>(&self, noun: &str, written: &'a [(Token, T)]) -> Vec<(&'a Token, Error)> {
        if !self.used.contains(&false) {
            return Vec::new();
        }
        let asked: NameIndex<'_> = self.names.iter().map(String::as_str).collect();
        let names: Arc<[String]> = self.names.as_slice().into();
        let explain = |pin: &str| {
            if asked.like(pin).is_some() {
                return Error::new(ErrorKind::NotFound, "it is given twice; remove one");
            }
            let (pin, names) = (pin.to_owned(), Arc::clone(&names));
            Error::new(ErrorKind::NotFound, format!("the node has no such {noun}")).with_hint(
                move || {
                    let hint = lookup::suggest(&pin, names.iter().map(String::as_str));
                    if hint.is_empty() { "; remove it".to_owned() } else { hint }
                },
            )
        };
        let unused = written.iter().zip(&self.used).filter(|(_, used)| !**used);
        unused.map(|((pin, _), _)| (pin, explain(&pin.text))).collect()
    }
}

/// Checks a node. Returns `None` if a fault, its own or that of a node it reads, hides its pins.
pub(super) fn node<'a>(
    scope: &Scope<'a>,
    index: usize,
    code: &mut Code,
    wires: &mut Vec<Wire<'a>>,
    faults: &mut Faults<'_>,
    check_kind: fn(&mut Check<'_, '_, '_>) -> Option<Flow>,
) -> Option<Checked> {
    let node = &scope.graph.nodes[index].1;
    let (entries, outputs, sources) = Default::default();
    let (inputs, exits) = (PinMatcher::new(&node.inputs), PinMatcher::new(&node.next));
    let mut check =
        Check { scope, code, node, entries, faults, wires, index, inputs, exits, outputs, sources };
    let flow = check_kind(&mut check);
    let ops = std::mem::take(&mut check.code.ops);
    let Some(flow) = flow else {
        check.check_remaining_wires();
        return None;
    };
    check.reject_unmatched(&flow);
    let Check { mut entries, outputs, sources, .. } = check;
    if entries.is_empty() && !matches!(flow, Flow::Pure) {
        entries.push(Entry::main());
    }
    Some(Checked { ops, flow, entries, outputs: Outputs::new(outputs), sources })
}

impl<'a> Check<'a, '_, '_> {
    fn id(&self) -> &'a Token {
        &self.scope.graph.nodes[self.index].0
    }

    fn site(&self) -> Site<'a> {
        self.scope.site.node(&self.id().text)
    }

    /// Where the node's name stands, or else the node.
    fn offset(&self) -> Offset {
        if self.node.name.text.is_empty() { self.id().at } else { self.node.name.at }
    }

    /// Reports a fault of the whole node.
    pub(super) fn fault(&mut self, error: Error) {
        self.faults.add(self.site(), self.offset(), error);
    }

    /// The value of `result`, or else its error as a fault of the whole node.
    pub(super) fn take<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fault(error)).ok()
    }

    /// Reports a fault of an input or an exec output.
    pub(super) fn fault_on(&mut self, pin: &str, error: Error) {
        let input = self.inputs.written.find(pin).map(|index| self.node.inputs[index].0.at);
        let exit = self.exits.written.find(pin).map(|index| self.node.next[index].0.at);
        self.faults.add(self.site().pin(pin), input.or(exit).unwrap_or(self.id().at), error);
    }

    /// Reports that an input takes what is `wanted`, and not what it is `given`.
    pub(super) fn wrong_type<T>(
        &mut self,
        pin: &str,
        wanted: &str,
        given: &Pin,
        cure: &str,
    ) -> Option<T> {
        let message = format!("it takes {wanted}, but is given `{}`; {cure}", given.ty);
        self.fault_on(pin, Error::new(ErrorKind::TypeMismatch, message));
        None
    }

    /// Warns if `meta` has the switch `key`, which says that `what` is deprecated.
    pub(super) fn warn_if(&mut self, meta: Meta, key: &str, what: std::fmt::Arguments<'_>) {
        if meta.has(key) {
            let advice = meta.text("deprecation_message").unwrap_or("stop using it");
            self.faults.warn(
                self.site(),
                self.offset(),
                format!("`{what}` is deprecated: {advice}"),
            );
        }
    }

    /// The struct that the node names.
    pub(super) fn find_struct(&mut self) -> Option<&'static Struct> {
        let found = registry().find_struct(&self.node.name.text);
        self.take(found.and_then(|body| body.check_script_use().map(|()| body)))
    }

    /// The object whose world the node acts in, by the rules of a world-context function.
    pub(super) fn world_context(&mut self) -> Word {
        const CONTEXT: &str = "context";
        let class = self.scope.class;
        if class.provides_world() && !class.flags().contains(ClassFlags::SHOW_WORLD_CONTEXT_PIN) {
            return Word::THIS;
        }
        let Some(context) = self.optional(CONTEXT, type_of::<ObjectPtr<Object>>()) else {
            self.fault_on(CONTEXT, no_world(class));
            return Word::THIS;
        };
        self.code.word(&context)
    }

    /// Reports a fault unless the graph may change the heap, which the node does by `doing`.
    pub(super) fn needs_exclusive(&mut self, doing: std::fmt::Arguments<'_>) {
        if let Err(error) = self.check_exclusive(doing) {
            self.fault(error);
        }
    }

    pub(super) fn check_exclusive(&self, doing: std::fmt::Arguments<'_>) -> Result<()> {
        if !self.scope.is_const() {
            return Ok(());
        }
        let function = self.scope.function;
        let cure = match function.overrides().is_some() || function.interface().is_some() {
            true => "declare it with `&mut self` or `&mut Heap`",
            false => "remove its `const` or `blueprint_pure`",
        };
        Err(refusal(format!(
            "`{}` only reads the heap, so it cannot {doing}; {cure}",
            function.name()
        )))
    }

    /// What is written for an input. This does not make it a pin.
    pub(super) fn written(&self, pin: &str) -> Option<&'a Input> {
        self.inputs.written.find(pin).map(|index| &self.node.inputs[index].1)
    }

    /// The type of the output that an input is linked to, if that is known.
    pub(super) fn linked_type(&self, pin: &str) -> Option<&'static Type> {
        let Input::Link(from) = self.written(pin)? else { return None };
        self.follow(&from.text).ok()?.map(|(pin, _)| pin.ty)
    }

    /// The output that a link names, and its node. `None` if that node has a fault.
    fn follow(&self, link: &str) -> Result<Option<(Pin, Option<usize>)>> {
        let scope = self.scope;
        let mut parts = link.split('.');
        let id = parts.next().unwrap_or_default();
        let (mut pin, node) = match (id, scope.ids.get(id)) {
            (SELF, _) => (scope.this.clone(), None),
            (ENTRY, _) => (scope.entry.choose(id, parts.next())?, None),
            (_, Some(&node)) => match &scope.checked[node] {
                Some(checked) => (checked.outputs.choose(id, parts.next())?, Some(node)),
                None => return Ok(None),
            },
            (_, None) => return Err(scope.no_such_node(id)),
        };
        for name in parts {
            pin = pin.member(name)?.0;
        }
        Ok(Some((pin, node)))
    }

    /// An input as it is given. A constant is read as a `constant_type`, or else by its looks.
    pub(super) fn given(&mut self, pin: &str, constant_type: Option<&'static Type>) -> Option<Pin> {
        let Some(index) = self.inputs.ask(pin) else {
            let ty = constant_type.map(|ty| format!(" of type `{ty}`")).unwrap_or_default();
            let message = format!("nothing is connected; give it a link or a constant{ty}");
            self.fault_on(pin, fault(message));
            return None;
        };
        let found = match &self.node.inputs[index].1 {
            Input::Constant(constant) => self.constant(constant, constant_type).map(Some),
            Input::Link(from) => self.follow(&from.text).map(|found| {
                let (pin, node) = found?;
                self.sources.extend(node.map(|node| (node, index)));
                Some(pin)
            }),
        };
        found.map_err(|error| self.fault_on(pin, error)).ok().flatten()
    }

    fn constant(&mut self, constant: &Constant, ty: Option<&'static Type>) -> Result<Pin> {
        let json = constant.json()?;
        let unknown = || fault("nothing says what type this constant has; link a variable");
        let ty = ty.or_else(|| natural_type(json)).ok_or_else(unknown)?;
        let is_handle = matches!(ty.kind(), Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_));
        let path = json.as_import().or(json.as_str());
        if let Some(path) = path.filter(|path| is_handle && path.starts_with('/')) {
            // A class belongs to no heap, so the object is found each time the node runs.
            let path = self.code.constant(Value::from(path));
            return Ok(self.code.convert_by_reflection(&path, ty));
        }
        let value = constant.to_value(ty).map_err(|error| {
            // A string where another type is needed was often meant as a link.
            let cause = json.as_str().and(error.message().split_once("; give a constant"));
            let Some((cause, _)) = cause else { return error };
            let cure = r#"give a constant of that type, or a link as `{"$from": "node.pin"}`"#;
            Error::new(error.kind(), format!("{cause}; {cure}"))
        })?;
        Ok(self.code.constant(value))
    }

    /// What was [`given`](Self::given) to an input, as the type that the input takes.
    pub(super) fn fit(&mut self, pin: &str, given: Option<&Pin>, ty: &'static Type) -> Pin {
        let fitted = given.map(|given| self.code.convert(given, ty));
        let fitted =
            fitted.and_then(|fitted| fitted.map_err(|error| self.fault_on(pin, error)).ok());
        fitted.unwrap_or_else(|| self.code.result(ty).1)
    }

    /// Stores what was given to an input in `to`, as that type.
    pub(super) fn pass(&mut self, pin: &str, given: Option<&Pin>, to: &Pin) {
        let fitted = self.fit(pin, given, to.ty);
        self.code.assign(&fitted, to);
    }

    /// An input that must be given.
    pub(super) fn input(&mut self, pin: &str, ty: &'static Type) -> Pin {
        let given = self.given(pin, Some(ty));
        self.fit(pin, given.as_ref(), ty)
    }

    /// Whether an input that may be left out is given.
    pub(super) fn is_given(&mut self, pin: &str) -> bool {
        self.written(pin).is_some() || self.inputs.ask(pin).is_some()
    }

    /// An input that may be left out.
    pub(super) fn optional(&mut self, pin: &str, ty: &'static Type) -> Option<Pin> {
        self.is_given(pin).then(|| self.input(pin, ty))
    }

    /// An object input of any class, which is the graph's own object if it is left out.
    pub(super) fn object_or_self(&mut self, pin: &str) -> Option<Pin> {
        if !self.is_given(pin) {
            return Some(self.scope.this.clone());
        }
        let given = self.given(pin, None)?;
        let handle = self.code.as_handle(&given);
        handle.or_else(|| self.wrong_type(pin, "an object", &given, "link one"))
    }

    pub(super) fn output(&mut self, name: &'static str, pin: Pin) {
        self.outputs.push((name, pin));
    }

    /// An exec output.
    pub(super) fn exit(&mut self, pin: &str) -> Exit {
        let (name, to) = &self.node.next[self.exits.ask(pin)?];
        let site = self.site().pin(&name.text);
        Some(Wire::add(self.wires, site, to))
    }

    /// The flow of a node that just goes on.
    pub(super) fn then(&mut self) -> Flow {
        Flow::Go(self.exit(THEN))
    }

    fn reject_unmatched(&mut self, flow: &Flow) {
        let mut unmatched = self.inputs.unmatched("input", &self.node.inputs);
        match (flow, self.node.next.first()) {
            (Flow::Pure, Some((pin, _))) => {
                let message = "the node is pure, and runs when another reads it; remove its `next`";
                unmatched.push((pin, fault(message)));
            }
            _ => unmatched.extend(self.exits.unmatched("exec output", &self.node.next)),
        }
        for (pin, error) in unmatched {
            self.faults.add(self.site().pin(&pin.text), pin.at, error);
        }
    }

    /// Checks that the wires of a node whose pins are unknown at least lead somewhere.
    fn check_remaining_wires(&mut self) {
        let node = self.node;
        for (index, (pin, input)) in node.inputs.iter().enumerate() {
            if let (Input::Link(from), false) = (input, self.inputs.used[index]) {
                self.faults.take(self.site().pin(&pin.text), pin.at, self.follow(&from.text));
            }
        }
        for (index, (pin, _)) in node.next.iter().enumerate() {
            if !self.exits.used[index] {
                self.exit(&pin.text);
            }
        }
    }
}

/// The type that a constant has where nothing asks for one.
pub(super) fn natural_type(json: &Json) -> Option<&'static Type> {
    Some(match &json.shape {
        Shape::String(_) => type_of::<String>(),
        Shape::List(items) => {
            let types = items.iter().map(natural_type).collect::<Option<Vec<_>>>()?;
            Type::list_of(types.iter().find(|ty| ty.is::<f64>()).or(types.first())?)
        }
        Shape::Record(_) | Shape::Null => return None,
        Shape::Bool(_) => type_of::<bool>(),
        Shape::Number(number) if number.contains(['.', 'e', 'E']) => type_of::<f64>(),
        Shape::Number(_) => type_of::<i64>(),
    })
}

/// The fault of a world context that is left out where the graph's object cannot stand for it.
pub(super) fn no_world(class: &'static Class) -> Error {
    let why = match class.flags().contains(ClassFlags::SHOW_WORLD_CONTEXT_PIN) {
        true => "says `show_world_context_pin`; link an object that is in a world",
        false => "provides no world; link an object that is in one, such as `self` if its Outer is",
    };
    fault(format!("`{class}` {why}"))
}
