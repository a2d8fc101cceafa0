//! The past of one property: what steps did to it, and what was done to it between them.

use std::collections::VecDeque;

use super::merge::OnConflict;
use super::patch::Patch;
use crate::Result;
use crate::reflect::{Value, ValueRef};

/// Each change since a step is merged on its own when that is undone, so beyond this many they are
/// joined.
const MOST_OUTSIDE_CHANGES: usize = 8;

/// Who made a change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    /// The step with this number.
    Step(u64),
    /// Code outside any transaction. Its changes stay.
    Outside,
    /// `post_edit_change`, after an undo or a redo. The next undo or redo may overwrite its changes.
    Hook,
}

struct UndoEntry {
    author: Author,
    /// Leads from the value after the change to the one before it.
    back: Patch,
    bytes: usize,
}

impl UndoEntry {
    fn new(author: Author, back: Patch) -> Self {
        Self { author, bytes: size_of::<Self>() + back.bytes(), back }
    }

    fn is_step(&self) -> bool {
        matches!(self.author, Author::Step(_))
    }
}

/// Every change since the oldest step that the history has, oldest first.
#[derive(Default)]
pub(super) struct Timeline {
    entries: VecDeque<UndoEntry>,
    /// The last entry is a whole copy, taken before writes outside any step, which may still go on.
    is_open: bool,
}

/// How to take a step out of a [`Timeline`], if other changes have followed it.
pub(super) struct Merged {
    /// From the present value to the one without the step.
    patch: Patch,
    /// The other changes, as if the step had never been made.
    rest: Vec<UndoEntry>,
}

impl Timeline {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        self.entries.iter().map(|entry| entry.bytes).sum()
    }

    /// Where the entries of the newest step start.
    fn start_of(&self, step: u64) -> usize {
        let is_earlier = |entry: &UndoEntry| entry.is_step() && entry.author != Author::Step(step);
        let after = self.entries.iter().rposition(is_earlier).map_or(0, |at| at + 1);
        after + self.entries.range(after..).take_while(|entry| !entry.is_step()).count()
    }

    /// Whether the newest step is `step`.
    pub(super) fn ends_with(&self, step: u64) -> bool {
        self.start_of(step) < self.entries.len()
    }

    /// The values that undoing `step`, or any step, may put back. Those of other authors are only
    /// compared.
    pub(super) fn values_of(&self, step: Option<u64>) -> impl Iterator<Item = ValueRef<'_>> {
        let is_own = move |entry: &&UndoEntry| match entry.author {
            Author::Step(number) => step.is_none_or(|step| step == number),
            _ => false,
        };
        self.entries.iter().filter(is_own).flat_map(|entry| entry.back.values())
    }

    /// The property is `now`, and `author`, who is not a step, is about to write to it.
    pub(super) fn before_write(&mut self, mut author: Author, now: ValueRef<'_>) {
        if self.is_open && self.entries.back().is_some_and(|last| last.author == author) {
            return;
        }
        self.close(now);
        // One author's changes in a row count as one, so that a value can be put back.
        let others = self.entries.iter().rev().take_while(|entry| !entry.is_step());
        let joined = match others.clone().count() {
            count @ MOST_OUTSIDE_CHANGES.. => count,
            _ => others.take_while(|entry| entry.author == author).count(),
        };
        let mut value = now.to_value();
        for mut entry in self.entries.drain(self.entries.len() - joined..).rev() {
            entry.back.apply(value.as_mut());
            author = if entry.author == author { author } else { Author::Outside };
        }
        self.entries.push_back(UndoEntry::new(author, Patch::set(value)));
        self.is_open = true;
    }

    /// Keeps of an open copy only what differs from `now`.
    fn close(&mut self, now: ValueRef<'_>) {
        if std::mem::take(&mut self.is_open)
            && let Some(mut last) = self.entries.pop_back()
        {
            last.back.shrink(now);
            self.add(last.author, last.back);
        }
    }

    fn add(&mut self, author: Author, back: Patch) {
        if !back.is_empty() {
            self.entries.push_back(UndoEntry::new(author, back));
        }
    }

    /// Adds a change of the newest step, after which the property is `now`.
    pub(super) fn push(&mut self, step: u64, mut back: Patch, now: ValueRef<'_>) {
        if self.is_open {
            let mut before = now.to_value();
            back.clone().apply(before.as_mut());
            self.close(before.as_ref());
        }
        let author = Author::Step(step);
        if let Some(mut last) = self.entries.pop_back_if(|last| last.author == author) {
            last.back.extend(back, now);
            last.back.shrink(now);
            back = last.back;
        }
        self.add(author, back);
    }

    /// Works out the undoing of the newest step, which stays. It is `None` if nothing has happened
    /// since.
    pub(super) fn merge(&mut self, step: u64, now: ValueRef<'_>) -> Result<Option<Merged>> {
        self.close(now);
        let entries = self.entries.range(self.start_of(step)..);
        if entries.len() <= 1 {
            return Ok(None);
        }
        let (mut base, mut forward) = (now.to_value(), Vec::new());
        for entry in entries.rev() {
            let mut patch = entry.back.clone();
            patch.apply(base.as_mut());
            forward.push((entry.author, patch));
        }
        let (mut ours, mut rest): (Value, _) = (base.clone(), Vec::new());
        for (author, mut patch) in forward.into_iter().rev() {
            let on_conflict = match author {
                Author::Step(_) => {
                    patch.apply(base.as_mut());
                    continue;
                }
                Author::Outside => OnConflict::Refuse,
                Author::Hook => OnConflict::TakeOurs,
            };
            let mut theirs = base.clone();
            patch.apply(theirs.as_mut());
            let mut merged = theirs.clone();
            on_conflict.merge(base.as_ref(), ours.as_ref(), merged.as_mut())?;
            let back = Patch::between(merged.as_ref(), ours.as_ref());
            rest.extend((!back.is_empty()).then(|| UndoEntry::new(author, back)));
            (base, ours) = (theirs, merged);
        }
        Ok(Some(Merged { patch: Patch::between(now, ours.as_ref()), rest }))
    }

    /// Takes out the newest step, and returns the patch that undoes it.
    pub(super) fn pop(&mut self, step: u64, merged: Option<Merged>) -> Patch {
        let own = self.entries.drain(self.start_of(step)..).next().map(|entry| entry.back);
        let Some(Merged { patch, rest }) = merged else { return own.unwrap_or_default() };
        self.entries.extend(rest);
        self.drop_unneeded();
        patch
    }

    /// From now on the changes of `step` stay, like any that were made outside a transaction.
    pub(super) fn forget(&mut self, step: u64) {
        let own = self.entries.iter_mut().filter(|entry| entry.author == Author::Step(step));
        own.for_each(|entry| entry.author = Author::Outside);
        self.drop_unneeded();
    }

    /// Changes from before the oldest step can conflict with no step.
    fn drop_unneeded(&mut self) {
        while self.entries.pop_front_if(|entry| !entry.is_step()).is_some() {}
    }
}
