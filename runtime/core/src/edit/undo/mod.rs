//! Transactions, undo and redo.

mod align;
mod diff;
mod history;
mod identity;
mod merge;
mod operation;
mod outcome;
mod patch;
mod record;
mod recorder;
mod stack;
mod timeline;
mod untracked;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use foldhash::HashSet;

pub use self::history::UndoLimits;
use self::history::{History, Writer};
pub use self::outcome::TransactionOutcome;
use self::record::Change;
pub(super) use self::recorder::{apply, note_notified, write};
use self::stack::Stack;
use crate::heap::{ChangeCause, Heap, PropertyChange};
use crate::reflect::{ObjectId, Property};
use crate::{Error, Result};

impl Heap {
    /// Runs `changes` as one step that [`undo`](Self::undo) can take back. The closure returns
    /// `()` or a [`Result`].
    ///
    /// Every write to a property is recorded, however it is made, and so are creation, renaming and
    /// [`mark_as_garbage`](Self::mark_as_garbage). Fields that are `non_transactional`, an object's
    /// fields that are not properties, the root set and files are not. A transaction inside another is
    /// part of the outer one's step, and one that changes nothing is no step. A collection waits until
    /// the outermost has ended, and keeps the objects that it made or changed.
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
    /// let second = heap.transact("Rewire", |heap| {
    ///     heap[lamp].watts = 60;
    ///     Ok(heap.add(Lamp::default()))
    /// })?;
    ///
    /// heap.undo();
    /// assert!(heap[lamp].watts == 40 && !heap.is_valid(second));
    /// heap.redo();
    /// assert!(heap[lamp].watts == 60 && heap.is_valid(second));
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
        let (mut touched, mut notified) = (Vec::new(), Vec::new());
        let result = self.defer_collection(|heap| {
            let result = history::writing(heap, Writer::Step, |heap| {
                recorder::begin(heap);
                let began_at = heap.link_clock();
                let result = catch_unwind(AssertUnwindSafe(|| changes(heap)));
                match result {
                    Ok(Ok(())) => touched = heap.commit(label, began_at, key),
                    _ => notified
                        .extend(recorder::roll_back(heap).into_iter().map(|id| (id, None, false))),
                }
                // It may have been a hook that panicked, so none runs.
                result.unwrap_or_else(|panic| resume_unwind(panic))
            });
            if !notified.is_empty() {
                notify(heap, notified, ChangeCause::Undo);
            }
            result
        });
        // The result may name any of them, and there may be no history to keep them.
        self.run_deferred_collection(|roots| touched.iter().for_each(|&id| roots.add_id(id)));
        result
    }

    /// The outermost transaction returns the objects that it made or changed.
    fn commit(&mut self, label: String, began_at: u64, key: Option<u64>) -> Vec<ObjectId> {
        let Some((changes, owners)) = recorder::commit(self) else { return Vec::new() };
        let touched = changes.iter().map(|change| change.object).collect();
        if !changes.is_empty() && self.extension_mut::<History>().writer == Writer::Step {
            let with_values = changes.iter().filter(|change| !change.patches.is_empty());
            history::watch(self, with_values.map(|change| change.object));
            self.with_extension(|it: &mut History, heap| {
                it.add(heap, (label, began_at), key, (changes, owners))
            });
        }
        touched
    }

    /// Takes back the newest step, then runs `post_edit_change` on the objects that it touched.
    /// What has been changed outside any transaction since stays.
    ///
    /// Returns `false`, and changes no object, if there is no step, if a transaction is open, or if
    /// the step is refused. [`try_undo`](Self::try_undo) gives the reason for that, and this logs it.
    pub fn undo(&mut self) -> bool {
        self.try_undo().inspect_err(|error| log::warn!("{error}")).unwrap_or(false)
    }

    /// Makes again the step that was last undone. A new step ends that possibility.
    ///
    /// Returns `false` as [`undo`](Self::undo) does.
    pub fn redo(&mut self) -> bool {
        self.try_redo().inspect_err(|error| log::warn!("{error}")).unwrap_or(false)
    }

    /// As [`undo`](Self::undo), but tells why a step is refused.
    ///
    /// # Errors
    ///
    /// [`Conflict`](crate::ErrorKind::Conflict), if a change outside any transaction is in the
    /// step's way. Then no object has changed. The step stays for one more try. If that is refused
    /// too, it is dropped, so that earlier steps can be reached.
    pub fn try_undo(&mut self) -> Result<bool> {
        self.undo_or_redo(ChangeCause::Undo)
    }

    /// As [`redo`](Self::redo), but tells why a step is refused.
    ///
    /// # Errors
    ///
    /// As [`try_undo`](Self::try_undo).
    pub fn try_redo(&mut self) -> Result<bool> {
        self.undo_or_redo(ChangeCause::Redo)
    }

    fn undo_or_redo(&mut self, cause: ChangeCause) -> Result<bool> {
        let history = self.extension_mut::<History>();
        if history.writer != Writer::Outside {
            return Ok(false);
        }
        history.merging = None;
        let Some(step) = history.stacks(cause).0.steps.back() else { return Ok(false) };
        // Merging closes the timelines' open copies, so the next outside write must make new ones.
        let objects = Vec::from_iter(step.objects.keys().copied());
        history::watch(self, objects);
        let (step, mut changes, is_exact) =
            self.with_extension(|history: &mut History, heap| {
                let stack = history.stacks(cause).0;
                stack.pop(heap).map_err(|error| refuse(stack, cause, error))
            })?;

        let is_toggled =
            |it: &&Change| it.transition.is_some_and(|it| it.before.garbage != it.after.garbage);
        let toggled = HashSet::from_iter(changes.iter().filter(is_toggled).map(|it| it.object));
        let is_exact =
            is_exact && step.objects.keys().all(|id| self.is_valid(*id) || toggled.contains(id));
        // A patch holds what it inserts before it is applied, and what it has removed afterwards.
        let only_splices =
            |it: &Change| it.patches.iter().all(|(_, patch)| patch.only_splices(&toggled));
        let inserts_members = Vec::from_iter(changes.iter().map(only_splices));
        let objects = Vec::from_iter(step.objects.keys().copied());
        let notices = self.watching_overrides(&mut objects.into_iter(), |heap| {
            let of_bases =
                history::writing(heap, Writer::Step, |heap| record::revert(heap, &mut changes));
            let changed = changes.iter().zip(inserts_members).map(|(change, inserts_members)| {
                let property = if let [(only, _)] = change.patches[..] { Some(only) } else { None };
                let is_only_members = is_exact && inserts_members && only_splices(change);
                (change.object, property, is_only_members && change.transition.is_none())
            });
            let owners = step.owners.iter().filter(|id| !step.objects.contains_key(id));
            let notices = changed.chain(owners.map(|&id| (id, None, false))).collect();
            // The step goes on the other stack first, so that a hook that panics cannot lose it.
            heap.with_extension(|history: &mut History, heap| {
                let other = history.stacks(cause).1;
                other.begin(step.label, step.began_at);
                other.extend(heap, changes, step.owners);
                history.trim();
            });
            let reach = |heap: &Self, id, of: &_| {
                stack::reach(
                    (&step.objects, step.began_at),
                    cause == ChangeCause::Undo,
                    heap,
                    id,
                    of,
                )
            };
            history::writing(heap, Writer::Hook, |heap| heap.propagate(of_bases, &reach));
            notices
        });
        notify(self, notices, cause);
        self.run_deferred_collection(|_| {});
        Ok(true)
    }

    /// The labels of the steps that can be undone, the next one first.
    pub fn undo_labels(&self) -> impl Iterator<Item = &str> {
        self.extension::<History>().into_iter().flat_map(|history| history.done.labels())
    }

    /// The labels of the steps that can be redone, the next one first.
    pub fn redo_labels(&self) -> impl Iterator<Item = &str> {
        self.extension::<History>().into_iter().flat_map(|history| history.undone.labels())
    }

    /// Forgets every step, and lets go of the objects that only the history kept alive.
    pub fn clear_undo_history(&mut self) {
        let history = self.extension_mut::<History>();
        (history.done, history.undone) = Default::default();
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

/// Notes that the newest step has been refused, and drops it if that has happened before.
fn refuse(stack: &mut Stack, cause: ChangeCause, error: Error) -> Error {
    let Some(step) = stack.steps.back_mut() else { return error };
    let verb = if cause == ChangeCause::Undo { "undo" } else { "redo" };
    let mut context = format!("cannot {verb} `{}`", step.label);
    if std::mem::replace(&mut step.was_refused, true) {
        stack.forget(stack.steps.len() - 1);
        context.push_str(", so the step is skipped");
        return error.context(context);
    }
    error
        .context(context)
        .with_hint(move || format!("; put that back, or {verb} again to skip the step"))
}

/// An object, its one property that has changed, and [`PropertyChange::is_only_members`].
type Notice = (ObjectId, Option<&'static Property>, bool);

/// Runs `post_edit_change` after an undo, a redo or a rollback. What the hooks do is no step.
fn notify(heap: &mut Heap, notices: Vec<Notice>, cause: ChangeCause) {
    let objects = Vec::from_iter(notices.iter().map(|it| it.0));
    let run = |heap: &mut Heap| {
        for (id, property, is_only_members) in notices {
            let path = property.map_or("", Property::name).to_owned();
            let change = PropertyChange { path, property, cause, is_only_members };
            if heap.is_valid(id) {
                heap.run_post_edit_change(id, &change);
            }
        }
    };
    heap.defer_collection(|heap| {
        heap.watching_overrides(&mut objects.into_iter(), |heap| {
            history::writing(heap, Writer::Hook, run)
        });
    });
}
