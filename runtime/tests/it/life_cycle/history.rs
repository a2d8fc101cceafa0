//! Undo and redo, also after writes that the history has not seen.

use uobject::Result;
use uobject::prelude::*;

use super::model::{self, Change, Element, Part};
use super::project::{Project, ensure, observe};

impl Change {
    fn reversed(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone(), ..*self }
    }

    /// Whether `after` can be what this change makes of `before`, which is not its own old value.
    fn could_make(&self, before: &[Element], after: &[Element]) -> bool {
        if !Part::CONTAINERS.contains(&self.part) {
            return after == before || after == self.new;
        }
        let is_changed = |it: &&Element| self.old.contains(it) != self.new.contains(it);
        let changed: Vec<_> = self.old.iter().chain(&self.new).filter(is_changed).collect();
        let others = |all: &[Element]| {
            let is_other = |it: &&Element| !changed.iter().any(|own| own.is_same_element(it));
            Vec::from_iter(all.iter().filter(is_other).cloned())
        };
        let agree = |a: &[Element], b: &[Element]| {
            changed.iter().all(|it| a.contains(it) == b.contains(it))
        };
        others(before) == others(after) && (!agree(before, &self.old) || agree(after, &self.new))
    }
}

impl Project {
    /// Runs something that makes one step of the history.
    pub fn undoable(&mut self, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.model.assets.clone();
        run(self)?;
        self.model.undo.push(model::changes(&before, &self.model.assets));
        self.model.redo.clear();
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        let Some(step) = self.model.undo.pop() else {
            return ensure(!self.heap.undo(), || "there was a step too many to undo".into());
        };
        let reversed: Vec<_> = step.iter().map(Change::reversed).collect();
        self.model.redo.push(step);
        self.replay(&reversed, Heap::undo)
    }

    pub fn redo(&mut self) -> Result<()> {
        let Some(step) = self.model.redo.pop() else {
            return ensure(!self.heap.redo(), || "there was a step too many to redo".into());
        };
        self.model.undo.push(step.clone());
        self.replay(&step, Heap::redo)
    }

    /// Has `run` make the changes. Where others have written the same part since, it may refuse and
    /// change nothing, or else must keep what they wrote.
    fn replay(&mut self, changes: &[Change], run: fn(&mut Heap) -> bool) -> Result<()> {
        let before = self.model.assets.clone();
        let (exact, disturbed): (Vec<_>, Vec<_>) =
            changes.iter().partition(|it| before[&it.asset][&it.part] == it.old);
        if !run(&mut self.heap) {
            ensure(!disturbed.is_empty(), || {
                "a step that nothing had disturbed was refused".into()
            })?;
            return self.clear_history();
        }
        for change in exact {
            *self.model.part_mut(change.asset, change.part) = change.new.clone();
        }
        if disturbed.is_empty() {
            return Ok(());
        }
        let after = observe(&mut self.heap, &self.model.assets)?;
        for change @ &Change { asset, part, .. } in disturbed {
            let (before, after) = (&before[&asset][&part], &after[&asset][&part]);
            ensure(change.could_make(before, after), || {
                format!("{change:?} turned {before:?} into {after:?}")
            })?;
            *self.model.part_mut(asset, part) = after.clone();
        }
        self.clear_history()
    }

    pub fn clear_history(&mut self) -> Result<()> {
        self.heap.clear_undo_history();
        self.model.undo.clear();
        self.model.redo.clear();
        Ok(())
    }
}
