//! The variables and the nodes of one graph, which its links and wires name.

use std::sync::Arc;

use foldhash::HashMap;
use uobject_core::call::{Function, FunctionFlags, Pin as FunctionPin};
use uobject_core::script::{Faults, NameIndex, Site, Subject, dependencies_first};
use uobject_core::{Class, Error, ErrorKind, lookup};

use super::code::{Code, Mutability, Pin, reference_to};
use super::fault;
use super::outputs::Outputs;
use super::wire::{End, Entry, Flow, Wire};
use crate::document::{ENTRY, Graph, Input, SELF};
use crate::run::{Op, Parameter, Word};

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

/// What the nodes of one graph can see.
pub(super) struct Scope<'a> {
    pub(super) graph: &'a Graph,
    pub(super) site: Site<'a>,
    pub(super) class: &'static Class,
    pub(super) function: &'static Function,
    pub(super) this: Pin,
    /// The parameters in order, and then the local variables.
    pub(super) variables: Vec<(&'a str, Pin)>,
    pub(super) variable_names: NameIndex<'a>,
    /// The outputs of the node `entry`.
    pub(super) entry: Outputs,
    /// What suggestions choose from. They are made only if they are read, when the scope has gone.
    pub(super) known_variables: Arc<[String]>,
    known_ids: Arc<[String]>,
    pub(super) result: Option<Pin>,
    pub(super) ids: HashMap<&'a str, usize>,
    /// For each node, whether a link reads it.
    pub(super) is_read: Vec<bool>,
    /// `None` for a node that has not been checked, or whose pins a fault has left unknown.
    pub(super) checked: Vec<Option<Checked>>,
}

impl<'a> Scope<'a> {
    /// Returns `None` if the type of a local variable has a fault.
    pub(super) fn new(
        graph: &'a Graph,
        site: Site<'a>,
        function: &'static Function,
        code: &mut Code,
        faults: &mut Faults<'_>,
    ) -> Option<Self> {
        let class = function.owner().expect("a graph belongs to a class");
        let this = Pin::in_word(reference_to(class), code.new_handle());
        debug_assert_eq!(code.word(&this), Word::THIS);
        let (mut variables, mut entry) = (Vec::new(), Vec::new());
        for param in function.params() {
            let (register, mut pin) = code.result(param.ty());
            code.program.parameters.push(Parameter { register, is_output: param.is_output() });
            if param.is_output() {
                pin.mutability = Mutability::Allowed;
            }
            entry.extend(param.is_input().then(|| (param.name(), pin.clone())));
            variables.push((param.name(), pin));
        }
        let mut variable_names: NameIndex<'a> = variables.iter().map(|it| it.0).collect();
        let locals = graph.locals.iter();
        let declared: Vec<_> = locals
            .map(|it| it.declare(Subject::Plain, &mut variable_names, site, faults))
            .collect();
        for (local, declared) in graph.locals.iter().zip(declared) {
            let (ty, first) = declared?;
            let pin = Pin::in_register(ty, code.register(ty, first));
            variables.push((&local.name.text, Pin { mutability: Mutability::Allowed, ..pin }));
        }
        let result = function.returns().map(|ty| {
            let (register, pin) = code.result(ty);
            code.program.result = Some((register, ty));
            pin
        });
        let (ids, is_read) = (HashMap::default(), vec![false; graph.nodes.len()]);
        let checked = graph.nodes.iter().map(|_| None).collect();
        Some(Self {
            graph,
            site,
            class,
            function,
            this,
            variable_names,
            entry: Outputs::new(entry),
            known_variables: variables.iter().map(|it| it.0.to_owned()).collect(),
            known_ids: graph.nodes.iter().map(|(id, _)| id.text.clone()).collect(),
            variables,
            result,
            ids,
            is_read,
            checked,
        })
    }

    pub(super) fn is_const(&self) -> bool {
        !self.function.flags().contains(FunctionFlags::EXCLUSIVE)
    }

    pub(super) fn id(&self, node: usize) -> &'a str {
        &self.graph.nodes[node].0.text
    }

    /// Ends `error` with the ids of the nodes, or the `others`, that resemble `id`.
    fn suggest_node(&self, error: Error, id: &str, others: &'static [&str]) -> Error {
        let (id, known) = (id.to_owned(), Arc::clone(&self.known_ids));
        error.with_hint(move || {
            lookup::suggest(&id, known.iter().map(String::as_str).chain(others.iter().copied()))
        })
    }

    pub(super) fn index_nodes(&mut self, faults: &mut Faults<'_>) {
        for (index, (id, _)) in self.graph.nodes.iter().enumerate() {
            let why = if [ENTRY, SELF].contains(&&*id.text) {
                "every graph has a node with this id already; rename it"
            } else if id.text.is_empty() || id.text.contains('.') {
                "an id cannot be empty or hold a dot; rename the node"
            } else if *self.ids.entry(&id.text).or_insert(index) != index {
                "two nodes have this id; rename one"
            } else {
                continue;
            };
            faults.add(self.site.node(&id.text), id.at, fault(why));
        }
    }

    /// The nodes in an order in which each comes after those that it reads.
    pub(super) fn order(&mut self, faults: &mut Faults<'_>) -> Vec<usize> {
        let source = |input: &Input| match input {
            Input::Link(from) => self.ids.get(from.text.split('.').next()?).copied(),
            Input::Constant(_) => None,
        };
        let nodes = &self.graph.nodes;
        let reads: Vec<Vec<_>> = nodes
            .iter()
            .map(|(_, node)| node.inputs.iter().filter_map(|it| source(&it.1)).collect())
            .collect();
        let order = dependencies_first(&reads, |reader, read| {
            let (id, node) = &nodes[reader];
            let (pin, _) =
                node.inputs.iter().find(|it| source(&it.1) == Some(read)).expect("it reads that");
            let message = format!(
                "`{}` needs this node's own output, so neither can go first; pass the value through a variable",
                self.id(read)
            );
            faults.add(self.site.node(&id.text).pin(&pin.text), pin.at, fault(message));
        });
        reads.into_iter().flatten().for_each(|read| self.is_read[read] = true);
        order
    }

    /// Where a wire leads. `None` if it, or that node, has a fault.
    pub(super) fn end_of(&self, wire: &Wire<'_>, faults: &mut Faults<'_>) -> Option<End> {
        let (id, pin) =
            wire.to.text.split_once('.').unwrap_or((&wire.to.text, FunctionPin::EXECUTE));
        let node = self.ids.get(id).copied().ok_or_else(|| {
            let message = format!("there is no node `{id}` to run");
            self.suggest_node(Error::new(ErrorKind::NotFound, message), id, &[])
        });
        let node = faults.take(wire.from, wire.to.at, node)?;
        let entries = &self.checked[node].as_ref()?.entries;
        if let Some(entry) = entries.iter().position(|it| lookup::loosely_equal(it.name, pin)) {
            return Some(End { node, entry });
        }
        let names: Vec<_> = entries.iter().map(|entry| format!("`{id}.{}`", entry.name)).collect();
        let why = match names.is_empty() {
            true => "is pure, and has no exec input; link its output to a node that has",
            false => &format!("has no exec input `{pin}`; choose from {}", names.join(", ")),
        };
        faults.add(wire.from, wire.to.at, fault(format!("`{id}` {why}")));
        None
    }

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
