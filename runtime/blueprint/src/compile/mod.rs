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
mod timer;
mod wire;

use uobject_core::call::{Body, Function};
use uobject_core::reflect::type_of;
use uobject_core::script::{Faults, FunctionDef, FunctionSource, Site};
use uobject_core::{Error, ErrorKind, Object, ObjectPtr};

use self::check::Check;
use self::code::{Code, Operand, Pin};
use self::scope::Scope;
use self::wire::{Flow, Wire};
use crate::document::{ENTRY, Graph, NodeKind};
use crate::run::{Op, Program, Register, Root, Scalar, Variable, Word};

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
        NodeKind::SetTimer => timer::set(check),
        NodeKind::Return => Some(flow::finish(check)),
        NodeKind::Cast => object::cast(check),
        NodeKind::Spawn => object::spawn(check),
        NodeKind::Bind | NodeKind::Unbind => delegate::bind(check),
        NodeKind::Broadcast => delegate::broadcast(check),
    }
}

/// The registers of the variables, and of the outputs that are read and are not computed at each use.
fn variables(scope: &Scope<'_>, program: &Program) -> Vec<Variable> {
    let nodes = scope.checked.iter().enumerate().filter(|&(node, _)| scope.is_read[node]);
    let nodes = nodes.filter_map(|(node, checked)| Some((scope.id(node), checked.as_ref()?)));
    let outputs = nodes.filter(|it| !matches!(it.1.flow, Flow::Pure)).flat_map(|(id, checked)| {
        checked.outputs.iter().map(move |(name, pin)| (format!("{id}.{name}"), pin))
    });
    let pins = scope.variables.iter().map(|(name, pin)| ((*name).to_owned(), pin)).chain(outputs);
    let variable = |(name, pin): (String, &Pin)| {
        let (ty, register) = match &pin.at {
            Operand::Word(word) => (pin.ty, Register::Word(*word, Scalar::of(pin.ty)?)),
            Operand::Path(path) => match path.root {
                Root::Cell(cell) => (program.cells[cell.0 as usize].0, Register::Cell(cell)),
                Root::Object(word) => {
                    (type_of::<ObjectPtr<Object>>(), Register::Word(word, Scalar::Handle))
                }
                Root::Constant(_) => return None,
            },
        };
        (!matches!(register, Register::Word(Word::THIS, _))).then_some(Variable {
            name,
            ty,
            register,
        })
    };
    pins.filter_map(variable).collect()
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
        if program.ops.iter().any(|op| matches!(op, Op::Delay { .. })) {
            program.saved = Some((function, variables(&scope, &program)));
        }
        let program = &*Box::leak(Box::new(program));
        program.allow_restoring();
        Some(Box::new(move |heap, this, frame| program.call(heap, this, frame)))
    }
}
