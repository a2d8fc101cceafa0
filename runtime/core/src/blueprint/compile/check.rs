//! What the check of every kind of node works with: its pins, and the faults on them.

use std::sync::Arc;

use super::code::{Code, Pin};
use super::flow::{Entry, Exit, Flow, Wire};
use super::outputs::Outputs;
use super::{Scope, call, delegate, fault, flow, member, object};
use crate::blueprint::asset::{self, At, ENTRY, Input, Literal, Node, NodeKind, SELF, THEN};
use crate::blueprint::faults::{Faults, Site};
use crate::blueprint::positions::Positions;
use crate::blueprint::run::Op;
use crate::name::lookup;
use crate::reflect::{Kind, Type};
use crate::{Error, ErrorKind, Result, Value};

/// A node whose pins are known.
pub(super) struct Checked {
    /// Converts its inputs and does its work.
    pub(super) ops: Vec<Op>,
    pub(super) flow: Flow,
    /// Its exec inputs, of which a pure node has none.
    pub(super) entries: Vec<Entry>,
    pub(super) outputs: Outputs,
    /// The nodes that it reads, each with the input that does.
    pub(super) sources: Vec<(usize, usize)>,
}

/// The check of one node. A pin exists because the node's kind asks for it here.
///
/// After a fault it goes on with a stand-in of the right type, so that the other pins are checked.
pub(in crate::blueprint) struct Check<'a, 'c, 'f> {
    pub(super) scope: &'c Scope<'a>,
    pub(in crate::blueprint) code: &'c mut Code,
    pub(in crate::blueprint) node: &'a Node,
    pub(super) entries: Vec<Entry>,
    pub(super) is_read: bool,
    faults: &'c mut Faults<'f>,
    wires: &'c mut Vec<Wire<'a>>,
    id: &'a asset::Word,
    inputs: Asked<'a>,
    exits: Asked<'a>,
    outputs: Vec<(&'static str, Pin)>,
    sources: Vec<(usize, usize)>,
}

/// The pins of one side that the node's kind has, and which of the written ones they matched.
struct Asked<'a> {
    written: Positions<'a>,
    names: Vec<String>,
    used: Vec<bool>,
}

impl<'a> Asked<'a> {
    fn new<T>(written: &'a [(asset::Word, T)]) -> Self {
        let used = vec![false; written.len()];
        Self { written: written.iter().map(|(pin, _)| &*pin.it).collect(), names: Vec::new(), used }
    }

    fn ask(&mut self, name: &str) -> Option<usize> {
        self.names.push(name.to_owned());
        self.written.find(name).inspect(|&index| self.used[index] = true)
    }

    /// Each written pin that nothing asked for, with the reason.
    fn strays<T>(
        &self,
        noun: &str,
        written: &'a [(asset::Word, T)],
    ) -> Vec<(&'a asset::Word, Error)> {
        if !self.used.contains(&false) {
            return Vec::new();
        }
        let asked: Positions<'_> = self.names.iter().map(String::as_str).collect();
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
        let stray = written.iter().zip(&self.used).filter(|(_, used)| !**used);
        stray.map(|((pin, _), _)| (pin, explain(&pin.it))).collect()
    }
}

/// Checks a node. Returns `None` if a fault, its own or that of a node it reads, hides its pins.
pub(super) fn node<'a>(
    scope: &Scope<'a>,
    index: usize,
    code: &mut Code,
    wires: &mut Vec<Wire<'a>>,
    faults: &mut Faults<'_>,
) -> Option<Checked> {
    let (id, node) = &scope.graph.nodes[index];
    let (entries, outputs, sources) = Default::default();
    let (inputs, exits) = (Asked::new(&node.inputs), Asked::new(&node.next));
    let is_read = scope.is_read[index];
    let mut check = Check {
        scope,
        code,
        node,
        entries,
        is_read,
        faults,
        wires,
        id,
        inputs,
        exits,
        outputs,
        sources,
    };
    let flow = match node.kind {
        NodeKind::Call => call::call(&mut check),
        NodeKind::CallParent => call::call_parent(&mut check),
        NodeKind::Get => member::get(&mut check),
        NodeKind::Set => member::set(&mut check),
        NodeKind::Make => member::make(&mut check),
        NodeKind::Break => member::split(&mut check),
        NodeKind::Branch => Some(flow::branch(&mut check)),
        NodeKind::Switch => flow::switch(&mut check),
        NodeKind::Sequence => Some(flow::sequence(&mut check)),
        NodeKind::ForEach => flow::for_each(&mut check),
        NodeKind::ForRange => Some(flow::for_range(&mut check)),
        NodeKind::While => Some(flow::while_loop(&mut check)),
        NodeKind::Delay => Some(flow::delay(&mut check)),
        NodeKind::Return => Some(flow::finish(&mut check)),
        NodeKind::Cast => object::cast(&mut check),
        NodeKind::Spawn => object::spawn(&mut check),
        NodeKind::Bind | NodeKind::Unbind => delegate::bind(&mut check),
        NodeKind::Broadcast => delegate::broadcast(&mut check),
    };
    let ops = std::mem::take(&mut check.code.ops);
    let Some(flow) = flow else {
        check.check_loose_ends();
        return None;
    };
    check.reject_strays(&flow);
    let Check { mut entries, outputs, sources, .. } = check;
    if entries.is_empty() && !matches!(flow, Flow::Pure) {
        entries.push(Entry::main());
    }
    Some(Checked { ops, flow, entries, outputs: Outputs::new(outputs), sources })
}

impl<'a> Check<'a, '_, '_> {
    fn site(&self) -> Site<'a> {
        self.scope.site.node(&self.id.it)
    }

    /// Where the node's name stands, or else the node.
    fn place(&self) -> At {
        if self.node.name.it.is_empty() { self.id.at } else { self.node.name.at }
    }

    /// Reports a fault of the whole node.
    pub(in crate::blueprint) fn fault(&mut self, error: Error) {
        self.faults.add(self.site(), self.place(), error);
    }

    /// The value of `result`, or else its error as a fault of the whole node.
    pub(super) fn take<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fault(error)).ok()
    }

    /// Reports a fault of an input or an exec output.
    pub(in crate::blueprint) fn fault_on(&mut self, pin: &str, error: Error) {
        let input = self.inputs.written.find(pin).map(|index| self.node.inputs[index].0.at);
        let exit = self.exits.written.find(pin).map(|index| self.node.next[index].0.at);
        self.faults.add(self.site().pin(pin), input.or(exit).unwrap_or(self.id.at), error);
    }

    pub(super) fn warn(&mut self, message: String) {
        self.faults.warn(self.site(), self.place(), message);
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
        let message =
            format!("`{}` only reads the heap, so it cannot {doing}; {cure}", function.name());
        Err(Error::new(ErrorKind::NotAllowed, message))
    }

    /// What is written for an input. This does not make it a pin.
    pub(in crate::blueprint) fn written(&self, pin: &str) -> Option<&'a Input> {
        self.inputs.written.find(pin).map(|index| &self.node.inputs[index].1)
    }

    /// The type of the output that an input is linked to, if that is known.
    pub(in crate::blueprint) fn linked_type(&self, pin: &str) -> Option<&'static Type> {
        let Input::Link(from) = self.written(pin)? else { return None };
        self.follow(&from.it).ok()?.map(|(pin, _)| pin.ty)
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
            pin = member::field(&pin, name)?.0;
        }
        Ok(Some((pin, node)))
    }

    /// An input as it is given. A constant is read as a `constant_type`, or else by its looks.
    pub(in crate::blueprint) fn given(
        &mut self,
        pin: &str,
        constant_type: Option<&'static Type>,
    ) -> Option<Pin> {
        let Some(index) = self.inputs.ask(pin) else {
            let ty = constant_type.map(|ty| format!(" of type `{ty}`")).unwrap_or_default();
            self.fault_on(
                pin,
                fault(format!("nothing is connected; give it a link or a constant{ty}")),
            );
            return None;
        };
        let found = match &self.node.inputs[index].1 {
            Input::Literal(literal) => self.constant(literal, constant_type).map(Some),
            Input::Link(from) => self.follow(&from.it).map(|found| {
                let (pin, node) = found?;
                self.sources.extend(node.map(|node| (node, index)));
                Some(pin)
            }),
        };
        found.map_err(|error| self.fault_on(pin, error)).ok().flatten()
    }

    fn constant(&mut self, literal: &Literal, ty: Option<&'static Type>) -> Result<Pin> {
        let ty = ty.or_else(|| literal.natural_type());
        let ty =
            ty.ok_or_else(|| fault("nothing says what type this constant has; link a variable"))?;
        let is_handle = matches!(ty.kind(), Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_));
        match literal.object_path().filter(|_| is_handle) {
            // A class belongs to no heap, so the object is found each time the node runs.
            Some(path) => {
                let path = self.code.constant(Value::new(path));
                Ok(self.code.convert_by_reflection(&path, ty))
            }
            None => literal.to_value(ty).map(|value| self.code.constant(value)),
        }
    }

    /// What was [`given`](Self::given) to an input, as the type that the input takes.
    pub(in crate::blueprint) fn fit(
        &mut self,
        pin: &str,
        given: Option<&Pin>,
        ty: &'static Type,
    ) -> Pin {
        let fitted = given.map(|given| self.code.convert(given, ty));
        let fitted =
            fitted.and_then(|fitted| fitted.map_err(|error| self.fault_on(pin, error)).ok());
        fitted.unwrap_or_else(|| self.code.result(ty).1)
    }

    /// An input that must be given.
    pub(in crate::blueprint) fn input(&mut self, pin: &str, ty: &'static Type) -> Pin {
        let given = self.given(pin, Some(ty));
        self.fit(pin, given.as_ref(), ty)
    }

    /// Whether an input that may be left out is given.
    pub(super) fn offers(&mut self, pin: &str) -> bool {
        self.written(pin).is_some() || self.inputs.ask(pin).is_some()
    }

    /// An input that may be left out.
    pub(super) fn optional(&mut self, pin: &str, ty: &'static Type) -> Option<Pin> {
        self.offers(pin).then(|| self.input(pin, ty))
    }

    /// An object input of any class, which is the graph's own object if it is left out.
    pub(super) fn object_or_self(&mut self, pin: &str) -> Option<Pin> {
        if !self.offers(pin) {
            return Some(self.scope.this.clone());
        }
        let given = self.given(pin, None)?;
        match object::as_handle(self.code, &given) {
            Some(handle) => Some(handle),
            None => {
                let message = format!("it takes an object, but is given `{}`; link one", given.ty);
                self.fault_on(pin, Error::new(ErrorKind::TypeMismatch, message));
                None
            }
        }
    }

    pub(in crate::blueprint) fn output(&mut self, name: &'static str, pin: Pin) {
        self.outputs.push((name, pin));
    }

    /// An exec output.
    pub(super) fn exit(&mut self, pin: &str) -> Exit {
        let (name, to) = &self.node.next[self.exits.ask(pin)?];
        let site = self.site().pin(&name.it);
        Some(Wire::add(self.wires, site, to))
    }

    /// The flow of a node that just goes on.
    pub(in crate::blueprint) fn then(&mut self) -> Flow {
        Flow::Go(self.exit(THEN))
    }

    fn reject_strays(&mut self, flow: &Flow) {
        let mut strays = self.inputs.strays("input", &self.node.inputs);
        match (flow, self.node.next.first()) {
            (Flow::Pure, Some((pin, _))) => {
                let message = "the node is pure, and runs when another reads it; remove its `next`";
                strays.push((pin, fault(message)));
            }
            _ => strays.extend(self.exits.strays("exec output", &self.node.next)),
        }
        for (pin, error) in strays {
            self.faults.add(self.site().pin(&pin.it), pin.at, error);
        }
    }

    /// Checks that the wires of a node whose pins are unknown at least lead somewhere.
    fn check_loose_ends(&mut self) {
        let node = self.node;
        for (index, (pin, input)) in node.inputs.iter().enumerate() {
            if let (Input::Link(from), false) = (input, self.inputs.used[index]) {
                self.faults.take(self.site().pin(&pin.it), pin.at, self.follow(&from.it));
            }
        }
        for (index, (pin, _)) in node.next.iter().enumerate() {
            if !self.exits.used[index] {
                self.exit(&pin.it);
            }
        }
    }
}

impl Scope<'_> {
    pub(super) fn no_such_node(&self, id: &str) -> Error {
        let error =
            |hint| Error::new(ErrorKind::NotFound, format!("there is no node `{id}`{hint}"));
        match self.variable_names.exact(id) {
            Some(at) if at < self.function.params().len() => {
                error(format!("; for the parameter, write `{ENTRY}.{id}`"))
            }
            None if self.class.property(id).is_none() => {
                self.suggest_node(error(String::new()), id, &[ENTRY, SELF])
            }
            _ => error("; to read the variable, add a `get` node".to_owned()),
        }
    }
}
