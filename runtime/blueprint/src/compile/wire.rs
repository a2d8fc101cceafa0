//! Exec wires, and the ways in which a node goes on.

use uobject_core::call::Pin as FunctionPin;
use uobject_core::script::{Site, Token};

use crate::run::{Op, Word};

/// An exec output: the number of its wire, if it has one.
pub(super) type Exit = Option<usize>;

/// What happens once a node has done its work.
pub(super) enum Flow {
    /// It has no exec pins, and runs before each node that reads it.
    Pure,
    Go(Exit),
    /// The first exit whose word is true, or else the last.
    Choose(Vec<(Word, Exit)>, Exit),
    /// Each to its end, in order.
    Sequence(Vec<Flow>),
    /// See [`Op::Count`]. `each` starts every turn.
    Count {
        counters: Word,
        each: Vec<Op>,
        body: Exit,
        completed: Exit,
    },
    /// The node is entered again after each turn.
    While {
        condition: Word,
        body: Exit,
        completed: Exit,
    },
    Delay {
        seconds: Word,
        context: Word,
        resume: Exit,
    },
    Return,
}

/// An exec input.
pub(super) struct Entry {
    pub(super) name: &'static str,
    /// Runs first.
    pub(super) ops: Vec<Op>,
    /// Whether the node then does its work. If not, the chain ends.
    pub(super) enters: bool,
}

impl Entry {
    pub(super) fn main() -> Self {
        Self { name: FunctionPin::EXECUTE, ops: Vec::new(), enters: true }
    }
}

/// An exec wire as it is written.
pub(super) struct Wire<'a> {
    pub(super) from: Site<'a>,
    pub(super) to: &'a Token,
}

/// The node that a wire leads to, and which of its entries.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct End {
    pub(super) node: usize,
    pub(super) entry: usize,
}

impl<'a> Wire<'a> {
    pub(super) fn add(wires: &mut Vec<Self>, from: Site<'a>, to: &'a Token) -> usize {
        wires.push(Self { from, to });
        wires.len() - 1
    }
}
