//! Recording the writes of open transactions.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::operation::Operation;
use super::record::{Change, Record, revert, value_of};
use super::untracked;
use crate::Result;
use crate::asset::rules::len_of;
use crate::edit::action::Action;
use crate::edit::route::{self, Step};
use crate::heap::{Extension, Heap, Listener, Reach, Recorder, Watch};
use crate::reflect::{Object, ObjectId, Property, UClass, Value, ValueMut};

/// A container with no more elements than this is copied before it is edited. That is cheap, and
/// shows when several edits have come to nothing.
const SHORT: usize = 256;

/// One open transaction.
#[derive(Default)]
struct Transaction {
    /// Only for objects that existed when it began.
    records: HashMap<ObjectId, Record>,
    /// The objects whose `post_edit_change` has run, and must run again after a rollback.
    notified: BTreeSet<ObjectId>,
}

/// It has no roots: collection waits for the open transactions to end.
#[derive(Default)]
struct OpenTransactions {
    /// Outermost first.
    all: Vec<Transaction>,
    /// The objects whose watch has fired; all others are watched. Watches stay armed between
    /// transactions, so that the next one need only arm these again. Once they are so many that arming
    /// the whole heap is cheaper, all watches are dropped.
    unwatched: Vec<ObjectId>,
    is_rolling_back: bool,
}

impl Extension for OpenTransactions {}

fn listener(heap: &mut Heap) -> Watch {
    heap.listener_calling(before_write)
}

fn transactions(heap: &mut Heap) -> &mut Vec<Transaction> {
    &mut heap.extension_mut::<OpenTransactions>().all
}

/// The record of `id` in the innermost transaction, if a write must still add to it.
fn open_record(heap: &mut Heap, id: ObjectId) -> Option<&mut Record> {
    let is_old = heap.predates_transaction(id);
    let transaction = transactions(heap).last_mut().filter(|_| is_old)?;
    let record = transaction.records.entry(id).or_insert_with(|| Record::empty(id));
    (!record.is_whole()).then_some(record)
}

/// Adds a `later` record to the one that the innermost transaction has of the same object.
fn record(heap: &mut Heap, later: Record) {
    let id = later.object;
    if let Some(earlier) = open_record(heap, id) {
        let mut joined = std::mem::replace(earlier, Record::empty(id));
        joined.absorb(heap, later);
        transactions(heap).last_mut().map(|transaction| transaction.records.insert(id, joined));
    }
}

fn before_write(heap: &mut Heap, id: ObjectId) {
    let bitmap_words = heap.len() / 64;
    let open = heap.extension_mut::<OpenTransactions>();
    open.unwatched.push(id);
    if open.all.is_empty() && open.unwatched.len() > bitmap_words {
        open.unwatched = Vec::new();
        let listener = listener(heap);
        heap.unwatch_all(listener);
    } else if !open.is_rolling_back
        && open_record(heap, id).is_some()
        && let Some(snapshot) = Record::snapshot(heap, id)
    {
        record(heap, snapshot);
    }
}

/// Records that `action`, at `route` from an object, takes back a change that has been made.
fn record_action(heap: &mut Heap, id: ObjectId, route: &[Step], action: Action) {
    if let Some((&Step::Property(property), route)) = route.split_first() {
        let mut later = Record::empty(id);
        later.patches.push((property, Operation { route: route.to_vec(), action }.into()));
        record(heap, later);
    }
}

/// The heap calls this when it has appended an element without the barrier.
fn after_append(heap: &mut Heap, id: ObjectId, property: &'static Property) {
    if let Some(last) = value_of(heap, id, property).and_then(|it| len_of(it)?.checked_sub(1)) {
        record_action(heap, id, &[Step::Property(property)], Action::remove_element(last));
    }
}

/// How much of `route` leads to a part that can be saved on its own. It is `None` if no record of
/// a write there is needed.
fn part_to_save(heap: &mut Heap, id: ObjectId, route: &[Step]) -> Option<usize> {
    let is_untracked = |step: &Step| step.property().is_some_and(untracked::is_untracked);
    let part = &route[..route.iter().take_while(|step| step.lies_in_place()).count()];
    let (property, inside) = part.split_first()?;
    let is_saved = open_record(heap, id)?.covers(property.property()?, inside);
    (!is_saved && !part.iter().any(is_untracked)).then_some(part.len())
}

/// Lets `change` work on an object, at the end of `route` only. The barrier cannot tell where a
/// write goes and saves the whole object; this saves only that part.
///
/// `change` may return the action at `route` that takes it back, if it `is_reversible`.
fn change_part(
    heap: &mut Heap,
    id: ObjectId,
    route: &[Step],
    is_reversible: bool,
    change: impl FnOnce(ValueMut<'_>) -> Result<Option<Action>>,
) -> Result<()> {
    let part = part_to_save(heap, id, route).map(|steps| &route[..steps]);
    let copy = |part| Some(Action::Set(route::read(heap.object(id)?, part)?.get().to_value()));
    let saved = part.filter(|_| !is_reversible).and_then(copy);
    let (is_watched, listener) = (open_record(heap, id).is_some(), listener(heap));
    if is_watched {
        heap.unwatch(id, listener);
    }
    let changed = heap.object_mut(id).ok_or_else(route::gone).and_then(change);
    if is_watched {
        heap.watch(id, listener);
    }
    if let Some((part, back)) = part.zip(saved.or(changed?)) {
        record_action(heap, id, part, back);
    }
    Ok(())
}

fn is_long(heap: &Heap, id: ObjectId, route: &[Step]) -> bool {
    heap.object(id).and_then(|object| len_of(route::read(object, route)?.get())) > Some(SHORT)
}

/// Stores `new` at the end of `route`.
pub(in crate::edit) fn write(
    heap: &mut Heap,
    id: ObjectId,
    route: &[Step],
    new: Value,
) -> Result<()> {
    if let Some((Step::Key(old), map)) = route.split_last()
        && map.iter().all(Step::lies_in_place)
    {
        return change_part(heap, id, map, is_long(heap, id, map), |object| {
            let map = route::reach(object, map).and_then(|it| route::entries_of(it.view()));
            let map = map.ok_or_else(route::gone)?;
            let own = map.as_ref().own_key(old.as_ref()).ok_or_else(route::gone)?.to_value();
            route::rekey(map, old, new.clone()).map(|()| Some(Action::Rekey { from: new, to: own }))
        });
    }
    change_part(heap, id, route, false, |object| route::write(object, route, new).map(|()| None))
}

/// Applies `action` to the container at the end of `route`, which [`route::reach`] can follow.
pub(in crate::edit) fn apply(
    heap: &mut Heap,
    id: ObjectId,
    route: &[Step],
    mut action: Action,
) -> Result<()> {
    change_part(heap, id, route, is_long(heap, id, route), |object| {
        let applied = route::reach(object, route).and_then(|container| action.apply(container));
        applied.map(|()| Some(action)).ok_or_else(route::gone)
    })
}

pub(in crate::edit) fn note_notified(heap: &mut Heap, id: ObjectId) {
    if let Some(transaction) = transactions(heap).last_mut() {
        transaction.notified.insert(id);
    }
}

pub(super) fn begin(heap: &mut Heap) {
    transactions(heap).push(Transaction::default());
    heap.extension_mut::<OpenTransactions>().is_rolling_back = false;
    let listener = listener(heap);
    heap.begin_recording(Recorder { listener, after_append });
    watch_all(heap);
}

fn watch_all(heap: &mut Heap) {
    let unwatched = std::mem::take(&mut heap.extension_mut::<OpenTransactions>().unwatched);
    let listener = listener(heap);
    if heap.watches_a_class(listener) {
        unwatched.into_iter().for_each(|id| heap.watch(id, listener));
    } else {
        heap.watch_class(Object::CLASS, listener);
    }
}

/// Closes the innermost transaction, and gives it with the listener that knows what it has made.
fn end(heap: &mut Heap) -> Option<(Transaction, Listener)> {
    transactions(heap).pop().zip(heap.end_recording())
}

/// Ends the innermost transaction. The outermost returns its changes, and the objects whose
/// `post_edit_change` has run. A nested one adds both to its parent.
pub(super) fn commit(heap: &mut Heap) -> Option<(Vec<Change>, Vec<ObjectId>)> {
    let (transaction, creation) = end(heap)?;
    let Some(parent) = transactions(heap).last_mut() else {
        let notified = Vec::from_iter(transaction.notified);
        return Some((changes(heap, &creation, transaction.records), notified));
    };
    parent.notified.extend(transaction.notified);
    transaction.records.into_values().for_each(|later| record(heap, later));
    None
}

/// Ends the innermost transaction, and puts back what it changed. Returns the objects whose
/// `post_edit_change` had run.
pub(super) fn roll_back(heap: &mut Heap) -> BTreeSet<ObjectId> {
    let Some((transaction, creation)) = end(heap) else { return BTreeSet::new() };
    // Writes to untracked fields stay, so the enclosing transaction must know where to look.
    transaction.records.keys().for_each(|&id| _ = open_record(heap, id));
    let mut changes = changes(heap, &creation, transaction.records);
    heap.extension_mut::<OpenTransactions>().is_rolling_back = true;
    let objects = Vec::from_iter(changes.iter().map(|it| it.object));
    heap.watching_overrides(&mut objects.into_iter(), |heap| {
        let of_bases = revert(heap, &mut changes);
        heap.propagate(of_bases, &|_, _, _| Reach::Settled);
    });
    heap.extension_mut::<OpenTransactions>().is_rolling_back = false;
    if !transactions(heap).is_empty() {
        watch_all(heap);
    }
    transaction.notified
}

/// Sorted by object.
fn changes(heap: &Heap, creation: &Listener, saved: HashMap<ObjectId, Record>) -> Vec<Change> {
    let mut created = HashSet::from_iter(creation.created(heap));
    untracked::keep_owned(heap, saved.keys().copied(), &mut created);
    let created = created.into_iter().map(|id| Record::creation(heap, id));
    let records = saved.into_values().chain(created);
    let mut changes = Vec::from_iter(records.filter_map(|record| record.finish(heap)));
    changes.sort_by_key(|change| change.object);
    changes
}
