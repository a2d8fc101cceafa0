//! Checks a graph against the program's types, and compiles it.
//!
//! Each node is checked once, after those whose outputs it reads, and leaves straight-line code and
//! a [`Flow`]. Then the nodes that have exec pins are laid out, each behind the code of the pure
//! nodes that it reads.

mod call;
mod check;
mod code;
mod delegate;
mod flow;
mod layout;
mod member;
mod object;
mod outputs;

use std::sync::Arc;

use foldhash::HashMap;

pub(super) use call::is_skipped;
pub(super) use check::Check;
pub(super) use code::{Pin, Writing, converts, element_of};
pub(super) use flow::Flow;
pub(super) use member::check_is_open;

use self::check::Checked;
use self::code::Code;
use self::flow::Wire;
use self::outputs::Outputs;
use super::asset::{ENTRY, Graph, Input, SELF};
use super::faults::{Faults, Site};
use super::order::dependencies_first;
use super::positions::Positions;
use super::run::{Parameter, Program, Word};
use crate::call::{Function, FunctionFlags};
use crate::name::lookup;
use crate::reflect::{Class, Kind, Type};
use crate::{Error, ErrorKind, Value};

/// A local variable, whose type has been found.
pub(super) struct Local<'a> {
    pub(super) name: &'a str,
    pub(super) ty: &'static Type,
    pub(super) first: Option<Value>,
}

/// What the nodes of one graph can see.
struct Scope<'a> {
    graph: &'a Graph,
    site: Site<'a>,
    class: &'static Class,
    function: &'static Function,
    this: Pin,
    /// The parameters in order, and then the local variables.
    variables: Vec<(&'a str, Pin)>,
    variable_names: Positions<'a>,
    /// The outputs of the node `entry`.
    entry: Outputs,
    /// What suggestions choose from. They are made only if they are read, when the scope has gone.
    known_variables: Arc<[String]>,
    known_ids: Arc<[String]>,
    result: Option<Pin>,
    ids: HashMap<&'a str, usize>,
    /// For each node, whether a link reads it.
    is_read: Vec<bool>,
    /// `None` for a node that has not been checked, or whose pins a fault has left unknown.
    checked: Vec<Option<Checked>>,
}

fn fault(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidDeclaration, message)
}

/// The type of a strong reference to `class`.
pub(super) fn reference_to(class: &'static Class) -> &'static Type {
    Type::reference(Kind::Object(class)).expect("it is a reference")
}

impl<'a> Scope<'a> {
    fn new(
        graph: &'a Graph,
        site: Site<'a>,
        function: &'static Function,
        locals: Vec<Local<'a>>,
        code: &mut Code,
    ) -> Self {
        let class = function.owner().expect("a graph belongs to a class");
        let this = Pin::in_word(reference_to(class), code.new_handle());
        debug_assert_eq!(code.word(&this), Word::THIS);
        let (mut variables, mut entry) = (Vec::new(), Vec::new());
        for param in function.params() {
            let (register, mut pin) = code.result(param.ty());
            code.program.parameters.push(Parameter { register, is_output: param.is_output() });
            if param.is_output() {
                pin.writing = Writing::Allowed;
            }
            entry.extend(param.is_input().then(|| (param.name(), pin.clone())));
            variables.push((param.name(), pin));
        }
        for Local { name, ty, first } in locals {
            let pin = Pin::in_register(ty, code.register(ty, first));
            variables.push((name, Pin { writing: Writing::Allowed, ..pin }));
        }
        let result = function.returns().map(|ty| {
            let (register, pin) = code.result(ty);
            code.program.result = Some((register, ty));
            pin
        });
        let (ids, is_read) = (HashMap::default(), vec![false; graph.nodes.len()]);
        let checked = graph.nodes.iter().map(|_| None).collect();
        Self {
            graph,
            site,
            class,
            function,
            this,
            variable_names: variables.iter().map(|it| it.0).collect(),
            entry: Outputs::new(entry),
            known_variables: variables.iter().map(|it| it.0.to_owned()).collect(),
            known_ids: graph.nodes.iter().map(|(id, _)| id.it.clone()).collect(),
            variables,
            result,
            ids,
            is_read,
            checked,
        }
    }

    fn is_const(&self) -> bool {
        !self.function.flags().contains(FunctionFlags::EXCLUSIVE)
    }

    fn id(&self, node: usize) -> &'a str {
        &self.graph.nodes[node].0.it
    }

    /// Ends `error` with the ids of the nodes, or the `others`, that resemble `id`.
    fn suggest_node(&self, error: Error, id: &str, others: &'static [&str]) -> Error {
        let (id, known) = (id.to_owned(), Arc::clone(&self.known_ids));
        error.with_hint(move || {
            lookup::suggest(&id, known.iter().map(String::as_str).chain(others.iter().copied()))
        })
    }

    fn index_nodes(&mut self, faults: &mut Faults<'_>) {
        for (index, (id, _)) in self.graph.nodes.iter().enumerate() {
            let why = if [ENTRY, SELF].contains(&&*id.it) {
                "every graph has a node with this id already; rename it"
            } else if id.it.is_empty() || id.it.contains('.') {
                "an id cannot be empty or hold a dot; rename the node"
            } else if *self.ids.entry(&id.it).or_insert(index) != index {
                "two nodes have this id; rename one"
            } else {
                continue;
            };
            faults.add(self.site.node(&id.it), id.at, fault(why));
        }
    }

    /// The nodes in an order in which each comes after those that it reads.
    fn order(&mut self, faults: &mut Faults<'_>) -> Vec<usize> {
        let source = |input: &Input| match input {
            Input::Link(from) => self.ids.get(from.it.split('.').next()?).copied(),
            Input::Literal(_) => None,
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
            faults.add(self.site.node(&id.it).pin(&pin.it), pin.at, fault(message));
        });
        reads.into_iter().flatten().for_each(|read| self.is_read[read] = true);
        order
    }
}

/// The program for `graph`, which is the body of `function`. It may only run if no fault was added.
pub(super) fn compile<'a>(
    graph: &'a Graph,
    site: Site<'a>,
    function: &'static Function,
    locals: Vec<Local<'a>>,
    faults: &mut Faults<'_>,
) -> Program {
    let (mut code, mut wires) = (Code::default(), Vec::<Wire<'a>>::new());
    let faults_before = faults.count();
    let mut scope = Scope::new(graph, site, function, locals, &mut code);
    scope.index_nodes(faults);
    for node in scope.order(faults) {
        scope.checked[node] = check::node(&scope, node, &mut code, &mut wires, faults);
    }
    let start = graph.start.as_ref().map(|start| Wire::add(&mut wires, site.node(ENTRY), start));
    if start.is_none() && !graph.nodes.is_empty() {
        faults.add(site, graph.name.at, fault("no node would run; name the first one in `start`"));
    }
    let ends: Vec<_> = wires.iter().map(|wire| wire.end(&scope, faults)).collect();
    let mut program = code.program;
    program.name = format!("{}.{}", scope.class, function.name());
    program.nodes = graph.nodes.iter().map(|(id, _)| id.it.clone()).collect();
    if faults.count() == faults_before {
        let ends: Vec<_> = ends.into_iter().flatten().collect();
        layout::lay_out(&scope, &ends, start, &mut program, faults);
    }
    program
}
