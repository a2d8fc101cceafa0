//! The signs before a key, and what they do to a list.

use std::collections::VecDeque;

use foldhash::HashMap;

/// What a line does to its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    /// No sign.
    Set,
    /// `+`
    AddUnique,
    /// `.`
    Add,
    /// `-`
    Remove,
    /// `!` or `^`
    Clear,
    /// `@` or `*`
    KeyBy,
}

/// A list that operators edit. Elements are told apart by a text, so each edit takes constant time.
pub(super) struct OperatorList<T> {
    /// `None` where an element has been removed.
    slots: Vec<Option<T>>,
    indices: HashMap<String, VecDeque<usize>>,
}

impl<T> OperatorList<T> {
    pub(super) fn new() -> Self {
        Self { slots: Vec::new(), indices: HashMap::default() }
    }

    /// `+` on an element that is there replaces it in its place, which matters where `identity`
    /// is only its key.
    pub(super) fn apply(&mut self, operator: Operator, identity: String, element: T) {
        let indices = self.indices.entry(identity).or_default();
        match (operator, indices.front()) {
            (Operator::Clear, _) => *self = Self::new(),
            (Operator::KeyBy, _) => {}
            (Operator::Remove, _) => {
                indices.pop_front().into_iter().for_each(|at| self.slots[at] = None)
            }
            (Operator::AddUnique, Some(&at)) => self.slots[at] = Some(element),
            _ => {
                indices.push_back(self.slots.len());
                self.slots.push(Some(element));
            }
        }
    }

    pub(super) fn finish(self) -> impl Iterator<Item = T> {
        self.slots.into_iter().flatten()
    }
}
