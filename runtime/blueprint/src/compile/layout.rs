//! Lays the checked nodes out as one list of instructions, depth first along the exec wires.

use foldhash::{HashMap, HashSet};
use uobject_core::script::Faults;

use super::fault;
use super::scope::{Checked, Scope};
use super::wire::{End, Exit, Flow};
use crate::run::{Address, Op, Program};

/// A pure node is laid out for each node that reads it, so a program can outgrow its file.
const MAX_OPS: usize = 1 << 22;

/// Work that waits until the code before it has been laid out.
enum Task<'s> {
    Go(Exit),
    /// The part of a node's flow from one of its stages on.
    Flow(usize, &'s Flow, usize),
    /// Points the instruction at this address to the one that comes next.
    Patch(usize),
}

struct Layout<'s, 'a> {
    scope: &'s Scope<'a>,
    ends: &'s [End],
    program: &'s mut Program,
    tasks: Vec<Task<'s>>,
    /// The node that traces name for the next instruction.
    origin: usize,
    /// Where each node starts, once it has been laid out.
    starts: HashMap<usize, Address>,
    /// Each node with an input that reads another node which may not have run.
    early: Vec<(usize, usize, usize)>,
}

pub(super) fn lay_out(
    scope: &Scope<'_>,
    ends: &[End],
    start: Exit,
    program: &mut Program,
    faults: &mut Faults<'_>,
) {
    let (starts, early) = Default::default();
    let origin = scope.graph.nodes.len();
    let mut layout =
        Layout { scope, ends, program, tasks: vec![Task::Go(start)], origin, starts, early };
    while let Some(task) = layout.tasks.pop() {
        match task {
            Task::Go(None) => drop(layout.emit(Op::End)),
            Task::Go(Some(wire)) => layout.enter(layout.ends[wire]),
            Task::Flow(node, flow, stage) => layout.flow(node, flow, stage),
            Task::Patch(jump) => layout.patch(jump),
        }
        if layout.program.ops.len() > MAX_OPS {
            let message = "the graph is too large; split it into functions";
            return faults.add(scope.site, scope.graph.definition.name.at, fault(message));
        }
    }
    layout.report(faults);
}

impl<'s> Layout<'s, '_> {
    fn checked(&self, node: usize) -> &'s Checked {
        self.scope.checked[node].as_ref().expect("a graph with faults is not laid out")
    }

    fn emit(&mut self, op: Op) -> usize {
        self.program.ops.push(op);
        self.program.origins.push(self.origin as u32);
        self.program.ops.len() - 1
    }

    fn emit_all(&mut self, node: usize, ops: &[Op]) {
        self.origin = node;
        for &op in ops {
            self.emit(op);
        }
    }

    fn patch(&mut self, jump: usize) {
        let here = self.program.ops.len() as Address;
        match &mut self.program.ops[jump] {
            Op::JumpUnless(_, to)
            | Op::Begin(to)
            | Op::Count { done: to, .. }
            | Op::Delay { resume: to, .. } => {
                *to = here;
            }
            _ => unreachable!("only these jump forwards"),
        }
    }

    fn enter(&mut self, End { node, entry }: End) {
        let checked = self.checked(node);
        let entry = &checked.entries[entry];
        self.emit_all(node, &entry.ops);
        if !entry.enters {
            self.emit(Op::End);
        } else if let Some(&start) = self.starts.get(&node) {
            self.emit(Op::Join(start));
        } else {
            self.starts.insert(node, self.program.ops.len() as Address);
            self.work(node);
            self.tasks.push(Task::Flow(node, &checked.flow, 0));
        }
    }

    /// The code of a node, behind that of each pure node that it reads, once each.
    fn work(&mut self, node: usize) {
        let mut seen = HashSet::default();
        let mut stack = vec![(node, self.checked(node).sources.iter())];
        while let Some((reader, sources)) = stack.last_mut() {
            let reader = *reader;
            let Some(&(source, input)) = sources.next() else {
                self.emit_all(reader, &self.checked(reader).ops);
                stack.pop();
                continue;
            };
            if !matches!(self.checked(source).flow, Flow::Pure) {
                // Nodes are laid out in the order they run, so some path gets here without `source`.
                if !self.starts.contains_key(&source) {
                    self.early.push((reader, input, source));
                }
            } else if seen.insert(source) {
                stack.push((source, self.checked(source).sources.iter()));
            }
        }
    }

    /// Lays out `first`, and then `second` where the instruction at `jump` leads.
    fn fork(&mut self, jump: usize, first: Task<'s>, second: Task<'s>) {
        self.tasks.extend([second, Task::Patch(jump), first]);
    }

    fn flow(&mut self, node: usize, flow: &'s Flow, stage: usize) {
        self.origin = node;
        let rest = Task::Flow(node, flow, stage + 1);
        match *flow {
            Flow::Pure => unreachable!("no wire leads to a pure node"),
            Flow::Go(exit) => self.tasks.push(Task::Go(exit)),
            Flow::Choose(ref arms, otherwise) => match arms.get(stage) {
                Some(&(condition, exit)) => {
                    let jump = self.emit(Op::JumpUnless(condition, 0));
                    self.fork(jump, Task::Go(exit), rest);
                }
                None => self.tasks.push(Task::Go(otherwise)),
            },
            Flow::Sequence(ref steps) if stage + 1 == steps.len() => {
                self.flow(node, &steps[stage], 0)
            }
            Flow::Sequence(ref steps) => {
                let jump = self.emit(Op::Begin(0));
                self.fork(jump, Task::Flow(node, &steps[stage], 0), rest);
            }
            Flow::Count { counters, ref each, body, completed } => {
                let jump = self.emit(Op::Count { counters, done: 0 });
                self.emit_all(node, each);
                self.fork(jump, Task::Go(body), Task::Go(completed));
            }
            Flow::While { condition, body, completed } => {
                let jump = self.emit(Op::JumpUnless(condition, 0));
                self.emit(Op::Begin(self.starts[&node]));
                self.fork(jump, Task::Go(body), Task::Go(completed));
            }
            Flow::Delay { seconds, context, resume } => {
                let jump = self.emit(Op::Delay { seconds, context, resume: 0 });
                self.fork(jump, Task::Go(None), Task::Go(resume));
            }
            Flow::Return => drop(self.emit(Op::Return)),
        }
    }

    fn report(mut self, faults: &mut Faults<'_>) {
        let (scope, nodes) = (self.scope, &self.scope.graph.nodes);
        self.early.sort_unstable();
        self.early.dedup();
        for &(reader, input, source) in &self.early {
            let (pin, from) = (&nodes[reader].1.inputs[input].0, scope.id(source));
            let site = scope.site.node(scope.id(reader)).pin(&pin.text);
            if self.starts.contains_key(&source) {
                let message =
                    format!("it may read `{from}` before that has run, and get a default");
                faults.warn(site, pin.at, message);
            } else {
                let cure = "lead an exec wire through that first";
                let message = format!("it reads `{from}`, which never runs; {cure}");
                faults.add(site, pin.at, fault(message));
            }
        }
        let mut returns = false;
        for (node, (id, _)) in nodes.iter().enumerate() {
            match (&self.checked(node).flow, self.starts.contains_key(&node)) {
                (Flow::Pure, _) => {}
                (flow, true) => returns |= matches!(flow, Flow::Return),
                (_, false) => {
                    let message = "it never runs; lead an exec wire to it".to_owned();
                    faults.warn(scope.site.node(&id.text), id.at, message);
                }
            }
        }
        if scope.result.is_some() && !returns {
            let message =
                "it always returns a default; lead an exec wire to a `return` node".to_owned();
            faults.warn(scope.site, scope.graph.definition.name.at, message);
        }
    }
}
