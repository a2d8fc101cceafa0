//! The steps that can be undone and redone.

use std::collections::VecDeque;

use super::record::Record;
use crate::compact::SharedSort;
use crate::gc::Collector;
use crate::heap::{Extension, Heap};
use crate::reflect::ObjectId;

/// How much history a heap keeps. The oldest steps go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndoLimits {
    /// The most steps that can be undone; 256 by default. Zero turns history off.
    pub steps: usize,
    /// Roughly the most memory that their saved values hold; 256 MiB by default. The newest step is
    /// kept whatever its size.
    pub bytes: usize,
}

impl Default for UndoLimits {
    fn default() -> Self {
        Self { steps: 256, bytes: 256 << 20 }
    }
}

pub(super) struct Step {
    pub(super) label: String,
    /// Sorted by object.
    pub(super) records: Vec<Record>,
    /// The objects that own changed ones inline. They heard of the edit, so they hear of its undoing.
    pub(super) owners: Vec<ObjectId>,
    bytes: usize,
}

impl Step {
    pub(super) fn new(label: String, records: Vec<Record>, owners: Vec<ObjectId>) -> Self {
        Self { label, records, owners, bytes: 0 }
    }

    pub(super) fn has_record_of(&self, id: ObjectId) -> bool {
        self.records.binary_search_by_key(&id, |record| record.object).is_ok()
    }

    fn absorb(&mut self, heap: &Heap, later: Self) {
        let known = self.records.len();
        for record in later.records {
            match self.records[..known].binary_search_by_key(&record.object, |it| it.object) {
                Ok(at) => self.records[at].absorb(record),
                Err(_) => self.records.push(record),
            }
        }
        self.records.retain_mut(|record| record.keep_differences(heap));
        self.records.shared_sort_by_key(|record| record.object);
        self.owners.extend(later.owners);
        self.owners.shared_sort();
        self.owners.dedup();
    }
}

#[derive(Default)]
pub(super) struct History {
    /// Oldest first.
    pub(super) done: VecDeque<Step>,
    /// The next to redo is last.
    pub(super) undone: Vec<Step>,
    /// The key under which the newest step still takes in others.
    pub(super) merging: Option<u64>,
    pub(super) limits: UndoLimits,
    /// Hooks are hearing of an undo, and what they do is no new step.
    pub(super) replaying: bool,
}

impl Extension for History {
    const NAME: &'static str = "undo history";

    fn add_roots(&self, collector: &mut Collector) {
        let records = self.done.iter().chain(&self.undone).flat_map(|step| &step.records);
        records.for_each(|record| record.add_roots(collector));
    }
}

impl History {
    pub(super) fn add(&mut self, heap: &Heap, mut step: Step, key: Option<u64>) {
        self.undone.clear();
        if let Some(mut open) = self.done.pop_back_if(|_| key.is_some() && key == self.merging) {
            open.absorb(heap, step);
            step = open;
        }
        // A drag that is back where it began has changed nothing.
        self.merging = key.filter(|_| !step.records.is_empty());
        if !step.records.is_empty() {
            self.push_done(step);
        }
    }

    pub(super) fn push_done(&mut self, mut step: Step) {
        step.bytes = step.records.iter().map(Record::bytes).sum();
        self.done.push_back(step);
        self.trim();
    }

    pub(super) fn trim(&mut self) {
        let mut bytes: usize = self.done.iter().map(|step| step.bytes).sum();
        while self.done.len() > self.limits.steps
            || (self.done.len() > 1 && bytes > self.limits.bytes)
        {
            bytes -= self.done.pop_front().map_or(0, |oldest| oldest.bytes);
        }
        self.undone.drain(..self.undone.len().saturating_sub(self.limits.steps));
    }
}
