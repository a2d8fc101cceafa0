//! Recording the writes of open transactions.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::record::{self, Record};
use crate::compact::SharedSort;
use crate::heap::{ChangeCause, Extension, Heap, Watch};
use crate::reflect::ObjectId;
use crate::store::Census;

/// One open transaction.
struct Frame {
    /// What existed when it began. Anything else is new, and needs no snapshot.
    census: Census,
    snapshots: HashMap<ObjectId, Record>,
    /// The objects whose `post_edit_change` has run, and must run again after a rollback.
    notified: BTreeSet<ObjectId>,
}

/// The open transactions, outermost first. It has no roots: collection waits for them to end.
#[derive(Default)]
struct Journal(Vec<Frame>);

impl Extension for Journal {
    const NAME: &'static str = "open transactions";
}

fn frames(heap: &mut Heap) -> &mut Vec<Frame> {
    let exempt = heap.take_exempt_from_undo();
    let frames = &mut heap.extension_mut::<Journal>().0;
    for frame in frames.iter_mut() {
        exempt.iter().for_each(|&id| frame.census.insert(id));
    }
    frames
}

fn before_write(heap: &mut Heap, id: ObjectId) {
    let lacks_it = |frame: &Frame| frame.census.contains(id) && !frame.snapshots.contains_key(&id);
    if frames(heap).last().is_some_and(lacks_it)
        && let Some(snapshot) = Record::snapshot(heap, id)
        && let Some(frame) = frames(heap).last_mut()
    {
        frame.snapshots.insert(id, snapshot);
    }
}

pub(super) fn is_open(heap: &Heap) -> bool {
    heap.extension::<Journal>().is_some_and(|journal| !journal.0.is_empty())
}

pub(in crate::edit) fn note_notified(heap: &mut Heap, id: ObjectId) {
    if let Some(frame) = frames(heap).last_mut() {
        frame.notified.insert(id);
    }
}

pub(super) fn begin(heap: &mut Heap) {
    let (snapshots, notified) = Default::default();
    let frame = Frame { census: heap.census(), snapshots, notified };
    frames(heap).push(frame);
    heap.on_write(Watch::Undo, before_write);
    heap.watch_all(Watch::Undo);
}

/// Ends the innermost transaction. The outermost gives what has changed and who was told of it;
/// any other hands that up.
pub(super) fn commit(heap: &mut Heap) -> Option<(Vec<Record>, Vec<ObjectId>)> {
    let frame = frames(heap).pop()?;
    let Some(parent) = frames(heap).last_mut() else {
        heap.unwatch_all(Watch::Undo);
        return Some((
            changes(heap, &frame.census, frame.snapshots),
            Vec::from_iter(frame.notified),
        ));
    };
    parent.notified.extend(frame.notified);
    for (id, snapshot) in frame.snapshots {
        if parent.census.contains(id) {
            parent.snapshots.entry(id).or_insert(snapshot);
        }
    }
    None
}

/// Ends the innermost transaction, and puts back what it changed.
pub(super) fn roll_back(heap: &mut Heap, run_hooks: bool) {
    let Some(frame) = frames(heap).pop() else { return };
    heap.unwatch_all(Watch::Undo);
    let mut records = changes(heap, &frame.census, frame.snapshots);
    record::exchange(heap, &mut records);
    if is_open(heap) {
        heap.watch_all(Watch::Undo);
    }
    if run_hooks {
        super::replay(heap, |heap| {
            frame
                .notified
                .into_iter()
                .for_each(|id| record::notify(heap, id, None, ChangeCause::Undo));
        });
    }
}

fn changes(heap: &Heap, census: &Census, snapshots: HashMap<ObjectId, Record>) -> Vec<Record> {
    let created = heap.made_since(census).into_iter().map(|id| Record::creation(heap, id));
    let mut records: Vec<_> = snapshots.into_values().chain(created).collect();
    records.retain_mut(|record| record.keep_differences(heap));
    // Hooks run in this order, which must not depend on a hash.
    records.shared_sort_by_key(|record| record.object);
    records
}
