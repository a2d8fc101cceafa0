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
mod library;
mod member;
mod object;
mod outputs;
mod scope;
mod wire;

use uobject_core::call::{Body, Function};
use uobject_core::script::{Faults, FunctionDef, FunctionSource, Site};
use uobject_core::{Error, ErrorKind};

use self::check::Check;
use self::code::Code;
use self::scope::Scope;
use self::wire::{Flow, Wire};
use crate::document::{ENTRY, Graph, NodeKind};

fn fault(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidDeclaration, message)
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::NotAllowed, message)
}

/// Asks for the pins of the node's kind, and emits its code.
fn check_kind(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    match check.node.kind {
        NodeKind::Call => call::call(check),
        NodeKind::CallParent => call::call_parent(check),
        NodeKind::Get => member::get(check),
        NodeKind::Set => member::set(check),
        NodeKind::Make => member::make(check),
        NodeKind::Break => member::split(check),
        NodeKind::Branch => Some(flow::branch(check)),
        NodeKind::Switch => flow::switch(check),
        NodeKind::Sequence => Some(flow::sequence(check)),
        NodeKind::ForEach => flow::for_each(check),
        NodeKind::ForRange => Some(flow::for_range(check)),
        NodeKind::While => Some(flow::while_loop(check)),
        NodeKind::Delay => Some(flow::delay(check)),
        NodeKind::Return => Some(flow::finish(check)),
        NodeKind::Cast => object::cast(check),
        NodeKind::Spawn => object::spawn(check),
        NodeKind::Bind | NodeKind::Unbind => delegate::bind(check),
        NodeKind::Broadcast => delegate::broadcast(check),
    }
}

impl FunctionSource for Graph {
    fn definition(&self) -> &FunctionDef {
        &self.definition
    }

    fn compile(
        &self,
        function: &'static Function,
        site: Site<'_>,
        faults: &mut Faults<'_>,
    ) -> Option<Body> {
        let (mut code, mut wires, faults_before) = (Code::default(), Vec::new(), faults.count());
        let mut scope = Scope::new(self, site, function, &mut code, faults)?;
        scope.index_nodes(faults);
        for node in scope.order(faults) {
            scope.checked[node] =
                check::node(&scope, node, &mut code, &mut wires, faults, check_kind);
        }
        let start = self.start.as_ref().map(|start| Wire::add(&mut wires, site.node(ENTRY), start));
        if start.is_none() && !self.nodes.is_empty() {
            let message = "no node would run; name the first one in `start`";
            faults.add(site, self.definition.name.at, fault(message));
        }
        let ends: Vec<_> = wires.iter().filter_map(|wire| scope.end_of(wire, faults)).collect();
        if faults.count() > faults_before {
            return None;
        }
        let mut program = code.program;
        program.name = format!("{}.{}", scope.class, function.name());
        program.nodes = self.nodes.iter().map(|(id, _)| id.text.clone()).collect();
        layout::lay_out(&scope, &ends, start, &mut program, faults);
        let program = &*Box::leak(Box::new(program));
        Some(Box::new(move |heap, this, frame| program.call(heap, this, frame)))
    }
}
