//! Recording the writes of open transactions.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::place::Place;
use super::record::{self, Record};
use super::untracked;
use crate::Result;
use crate::compact::SharedSort;
use crate::edit::route::{self, Step};
use crate::heap::{ChangeCause, Extension, Heap, Watch};
use crate::reflect::{ObjectId, Value};
use crate::store::Census;

/// Each new place is compared with the others, so beyond this many a snapshot is cheaper.
const MOST_PLACES: usize = 64;

/// One open transaction.
struct Frame {
    /// What existed when it began. Anything else is new, and needs no record.
    census: Census,
    records: HashMap<ObjectId, Record>,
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

/// The record of `id` in the innermost transaction, if a write must still add to it.
fn open_record(heap: &mut Heap, id: ObjectId) -> Option<&mut Record> {
    let frame = frames(heap).last_mut().filter(|frame| frame.census.contains(id))?;
    let record = frame.records.entry(id).or_insert_with(|| Record::empty(id));
    (!record.is_whole()).then_some(record)
}

fn before_write(heap: &mut Heap, id: ObjectId) {
    if open_record(heap, id).is_some()
        && let Some(snapshot) = Record::snapshot(heap, id)
        && let Some(record) = open_record(heap, id)
    {
        record.absorb(snapshot);
    }
}

/// Stores `new` at the end of `route`. The barrier cannot tell where a write goes and saves the
/// whole object; this saves only the part around it.
pub(in crate::edit) fn write(
    heap: &mut Heap,
    id: ObjectId,
    route: &[Step],
    new: Value,
) -> Result<()> {
    let saves_part = open_record(heap, id).is_some_and(|record| record.place_count() < MOST_PLACES);
    if saves_part {
        let place = heap.object(id).and_then(|object| Place::around(object, route));
        if let (Some(place), Some(record)) = (place, open_record(heap, id)) {
            record.add(place);
        }
        heap.unwatch(id, Watch::Undo);
    }
    let written =
        heap.object_mut(id).ok_or_else(route::gone).and_then(|it| route::write(it, route, new));
    if saves_part {
        heap.watch(id, Watch::Undo);
    }
    written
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
    let (records, notified) = Default::default();
    let frame = Frame { census: heap.census(), records, notified };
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
        return Some((changes(heap, &frame.census, frame.records), Vec::from_iter(frame.notified)));
    };
    parent.notified.extend(frame.notified);
    let mut crowded = Vec::new();
    for (id, later) in frame.records {
        if parent.census.contains(id) {
            let record = parent.records.entry(id).or_insert_with(|| Record::empty(id));
            if !record.is_whole() {
                record.absorb(later);
                crowded.extend((record.place_count() > MOST_PLACES).then_some(id));
            }
        }
    }
    crowded.into_iter().for_each(|id| before_write(heap, id));
    None
}

/// Ends the innermost transaction, and puts back what it changed.
pub(super) fn roll_back(heap: &mut Heap, run_hooks: bool) {
    let Some(frame) = frames(heap).pop() else { return };
    heap.unwatch_all(Watch::Undo);
    // Writes to untracked fields stay, so the enclosing transaction must know where to look.
    frame.records.keys().for_each(|&id| _ = open_record(heap, id));
    let mut records = changes(heap, &frame.census, frame.records);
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

fn changes(heap: &Heap, census: &Census, saved: HashMap<ObjectId, Record>) -> Vec<Record> {
    let mut created = HashSet::from_iter(heap.made_since(census));
    untracked::spare_owned(heap, saved.keys().copied(), &mut created);
    let created = created.into_iter().map(|id| Record::creation(heap, id));
    let mut records: Vec<_> = saved.into_values().chain(created).collect();
    records.retain_mut(|record| record.keep_differences(heap));
    // Hooks run in this order, which must not depend on a hash.
    records.shared_sort_by_key(|record| record.object);
    records
}
