//! Transactions, undo and redo.

mod history;
mod journal;
mod outcome;
mod place;
mod record;
mod untracked;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub use self::history::UndoLimits;
use self::history::{History, Step};
pub(super) use self::journal::{note_notified, write};
pub use self::outcome::TransactionOutcome;
use crate::Result;
use crate::heap::{ChangeCause, Heap};
use crate::reflect::ObjectId;

impl Heap {
    /// Runs `changes` as one step that [`undo`](Self::undo) can take back. The closure returns
    /// `()` or a [`Result`].
    ///
    /// Every write to a property is recorded, however it is made, and so are creation, renaming and
    /// [`mark_as_garbage`](Self::mark_as_garbage). Fields that are `non_transactional`, an object's
    /// fields that are not properties, the root set and files are not. A transaction inside another is
    /// part of the outer one's step, and one that changes nothing is no step. A collection waits until
    /// the outermost has ended, and spares the objects that it made or changed.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Lamp {
    ///     #[uproperty]
    ///     watts: u32,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let lamp = heap.add(Lamp { watts: 40 });
    /// let spare = heap.transact("Rewire", |heap| {
    ///     heap[lamp].watts = 60;
    ///     Ok(heap.add(Lamp::default()))
    /// })?;
    ///
    /// heap.undo();
    /// assert!(heap[lamp].watts == 40 && !heap.is_valid(spare));
    /// heap.redo();
    /// assert!(heap[lamp].watts == 60 && heap.is_valid(spare));
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of `changes`, once all that it did has been rolled back. A panic is rolled back too,
    /// and then goes on.
    pub fn transact<R: TransactionOutcome>(
        &mut self,
        label: impl Into<String>,
        changes: impl FnOnce(&mut Self) -> R,
    ) -> Result<R::Value> {
        self.transact_under(label.into(), None, changes)
    }

    /// As [`transact`](Self::transact), but joins the newest step if that has the same `key`, so
    /// that a whole drag is undone at once. [`end_merging`](Self::end_merging), an undo or a step
    /// with another key closes the step.
    ///
    /// # Errors
    ///
    /// That of `changes`. What was merged before stays.
    pub fn transact_merging<R: TransactionOutcome>(
        &mut self,
        label: impl Into<String>,
        key: impl Hash,
        changes: impl FnOnce(&mut Self) -> R,
    ) -> Result<R::Value> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        self.transact_under(label.into(), Some(hasher.finish()), changes)
    }

    /// Makes the next transaction a step of its own, whatever its key.
    pub fn end_merging(&mut self) {
        self.extension_mut::<History>().merging = None;
    }

    fn transact_under<R: TransactionOutcome>(
        &mut self,
        label: String,
        key: Option<u64>,
        changes: impl FnOnce(&mut Self) -> R,
    ) -> Result<R::Value> {
        let (mut changes, mut result) = (Some(changes), None);
        self.run_transaction(label, key, &mut |heap| {
            result = changes.take().map(|changes| changes(heap).into_result()).transpose()?;
            Ok(())
        })?;
        Ok(result.expect("the closure has run"))
    }

    fn run_transaction(
        &mut self,
        label: String,
        key: Option<u64>,
        changes: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut touched = Vec::new();
        let result = self.defer_collection(|heap| {
            journal::begin(heap);
            match catch_unwind(AssertUnwindSafe(|| changes(heap))) {
                Ok(Ok(())) => touched = heap.commit(label, key),
                Ok(Err(error)) => {
                    journal::roll_back(heap, true);
                    return Err(error);
                }
                Err(panic) => {
                    // It may have been a hook that panicked.
                    journal::roll_back(heap, false);
                    resume_unwind(panic);
                }
            }
            Ok(())
        });
        // The result may name any of them, and there may be no history to keep them.
        self.run_deferred_collection(|roots| touched.iter().for_each(|&id| roots.add_id(id)));
        result
    }

    /// The outermost transaction returns the objects that it made or changed.
    fn commit(&mut self, label: String, key: Option<u64>) -> Vec<ObjectId> {
        let Some((records, owners)) = journal::commit(self) else { return Vec::new() };
        let touched = records.iter().map(|record| record.object).collect();
        self.with_extension(|history: &mut History, heap| {
            if !records.is_empty() && !history.replaying {
                history.add(heap, Step::new(label, records, owners), key);
            }
        });
        touched
    }

    /// Takes back the newest step, then runs `post_edit_change` on the objects that it touched.
    ///
    /// Returns `false`, and does nothing, if there is no step or if a transaction is open.
    pub fn undo(&mut self) -> bool {
        self.travel(ChangeCause::Undo)
    }

    /// Makes again the step that was last undone. A new step ends that possibility.
    ///
    /// Returns `false`, and does nothing, if there is no such step or if a transaction is open.
    pub fn redo(&mut self) -> bool {
        self.travel(ChangeCause::Redo)
    }

    fn travel(&mut self, cause: ChangeCause) -> bool {
        if journal::is_open(self) || self.extension_mut::<History>().replaying {
            return false;
        }
        let (history, back) = (self.extension_mut::<History>(), cause == ChangeCause::Undo);
        history.merging = None;
        let step = if back { history.done.pop_back() } else { history.undone.pop() };
        let Some(mut step) = step else { return false };

        record::exchange(self, &mut step.records);
        let changed = step.records.iter().map(|record| (record.object, record.only_property()));
        let owners = step.owners.iter().filter(|&&id| !step.has_record_of(id));
        let listeners: Vec<_> = changed.chain(owners.map(|&id| (id, None))).collect();
        // The step is filed first, so that a hook that panics cannot lose it.
        let history = self.extension_mut::<History>();
        if back {
            history.undone.push(step)
        } else {
            history.push_done(step)
        }
        replay(self, |heap| {
            listeners
                .into_iter()
                .for_each(|(id, property)| record::notify(heap, id, property, cause));
        });
        self.run_deferred_collection(|_| {});
        true
    }

    /// The labels of the steps that can be undone, the next one first.
    pub fn undo_labels(&self) -> impl Iterator<Item = &str> {
        let steps = self.extension::<History>().into_iter().flat_map(|it| it.done.iter().rev());
        steps.map(|step| step.label.as_str())
    }

    /// The labels of the steps that can be redone, the next one first.
    pub fn redo_labels(&self) -> impl Iterator<Item = &str> {
        let steps = self.extension::<History>().into_iter().flat_map(|it| it.undone.iter().rev());
        steps.map(|step| step.label.as_str())
    }

    /// Forgets every step, and lets go of the objects that only the history kept alive.
    pub fn clear_undo_history(&mut self) {
        let history = self.extension_mut::<History>();
        history.done.clear();
        history.undone.clear();
    }

    /// How much history is kept.
    #[must_use]
    pub fn undo_limits(&self) -> UndoLimits {
        self.extension::<History>().map(|history| history.limits).unwrap_or_default()
    }

    /// Changes how much history is kept, and drops at once what no longer fits.
    pub fn set_undo_limits(&mut self, limits: UndoLimits) {
        let history = self.extension_mut::<History>();
        history.limits = limits;
        history.trim();
    }
}

/// Runs hooks whose own edits must not enter the history.
fn replay(heap: &mut Heap, hooks: impl FnOnce(&mut Heap)) {
    let before = std::mem::replace(&mut heap.extension_mut::<History>().replaying, true);
    let result = catch_unwind(AssertUnwindSafe(|| heap.defer_collection(hooks)));
    heap.extension_mut::<History>().replaying = before;
    result.unwrap_or_else(|panic| resume_unwind(panic));
}
