//! Undo saves only the edited element of a long container.

use fastrand::Rng;
use uobject::edit::UndoLimits;
use uobject::prelude::*;
use uobject::{Error, Result};

use super::types::*;

#[uclass(module = "Edit")]
struct EdLedger {
    #[uproperty(edit_anywhere)]
    days: Vec<EdStats>,
    #[uproperty(edit_anywhere)]
    prices: std::collections::HashMap<Name, i32>,
    #[uproperty(edit_anywhere)]
    rules: Vec<ObjectPtr<EdRule>>,
    #[uproperty(edit_anywhere)]
    total: i32,
}

fn ledger(days: usize) -> (Heap, ObjectPtr<EdLedger>) {
    let mut heap = Heap::new();
    let ledger = heap.add(EdLedger {
        days: vec![EdStats::default(); days],
        prices: (0..300).map(|n| (format!("Key{n}").into(), n)).collect(),
        rules: vec![ObjectPtr::null(); 300],
        total: 0,
    });
    heap.add_to_root(ledger);
    (heap, ledger)
}

#[test]
fn a_step_holds_only_its_element() {
    let (mut heap, ledger) = ledger(100_000);
    let mut limits = UndoLimits::default();
    limits.bytes = 10_000;
    heap.set_undo_limits(limits);
    for day in 0..10 {
        heap.edit_property(ledger, &format!("days[{day}].defence"), 7).unwrap();
    }
    assert_eq!(heap.undo_labels().count(), 10);
    heap[ledger].days[9].views = 3;
    while heap.undo() {}
    assert!(heap[ledger].days.iter().all(|day| day.defence == 0));
    assert_eq!(heap[ledger].days[9].views, 3);
}

#[test]
fn a_hook_that_writes_is_recorded_with_the_element() {
    let (mut heap, item) = item();
    heap[item].levels = vec![EdStats::default(); 300];
    heap.edit_property(item, "levels[299].defence", 7).unwrap();
    assert_eq!(heap[item].heard.len(), 1);
    heap.undo();
    assert_eq!(heap[item].levels[299].defence, 0);
}

#[test]
fn an_element_that_has_gone_since_is_left_alone() {
    let (mut heap, ledger) = ledger(300);
    heap.edit_property(ledger, "days[299].defence", 7).unwrap();
    heap[ledger].days.truncate(5);
    assert!(heap.undo() && heap.redo());
    assert_eq!(heap[ledger].days, vec![EdStats::default(); 5]);
}

fn any_change(heap: &mut Heap, ledger: ObjectPtr<EdLedger>, rng: &mut Rng) -> Result<()> {
    let (at, value) = (rng.usize(..3), rng.i32(..3));
    let day = format!("days[{at}]");
    match rng.u8(..12) {
        0 => heap[ledger].days[at].attack = value,
        1 => heap.edit(ledger, &day, Edit::Remove)?,
        2 => heap.edit(ledger, &day, Edit::Duplicate)?,
        3 => heap.edit_property(ledger, "total", value)?,
        4 => heap.edit_property(ledger, ["prices[\"key1\"]", "prices[\"KEY1\"]"][at % 2], value)?,
        5 => heap.edit(
            ledger,
            "rules[1]",
            Edit::SetClass([EdLimit::class(), EdLevel::class()][at % 2]),
        )?,
        6 => {
            let is_doomed = rng.bool();
            _ = heap.transact("Inner", |heap| {
                (0..3).try_for_each(|_| any_change(heap, ledger, rng))?;
                if is_doomed { Err(Error::other("on purpose")) } else { Ok(()) }
            });
        }
        7 if rng.u8(..8) == 0 => {
            for day in 0..100 {
                heap.edit_property(ledger, &format!("days[{day}].defence"), value)?;
            }
        }
        _ => heap.edit_property(ledger, &format!("{day}.defence"), value)?,
    }
    Ok(())
}

#[test]
fn elements_and_whole_properties_mix_in_nested_and_merged_steps() {
    let (mut heap, ledger) = ledger(258);
    let rng = &mut Rng::with_seed(0);
    let save = |heap: &Heap| heap.save(ledger, Format::Binary).unwrap();
    let mut saved = vec![save(&heap)];
    for _ in 0..120 {
        for _ in 0..rng.u8(1..4) {
            let changes = |heap: &mut Heap| (0..2).try_for_each(|_| any_change(heap, ledger, rng));
            heap.transact_merging("Random", (), changes).unwrap();
        }
        heap.end_merging();
        heap.collect();
        if heap.undo_labels().count() == saved.len() {
            saved.push(save(&heap));
        }
        assert!(saved.last() == Some(&save(&heap)), "a change made no step");
    }
    for bytes in saved.iter().rev().skip(1) {
        assert!(heap.undo() && *bytes == save(&heap));
    }
    for bytes in &saved[1..] {
        assert!(heap.redo() && *bytes == save(&heap));
    }
}
