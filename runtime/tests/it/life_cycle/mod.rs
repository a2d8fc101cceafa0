//! Plays a project's life at random, and compares the heap with a plain model after each step.
//!
//! `UOBJECT_LIFE_CYCLE_SEEDS=5000 cargo test -p uobject --all-features --test it life_cycle`
//! searches longer. A failure prints the shortest sequence of operations that was found to fail.

mod assets;
mod campaign;
mod closures;
mod files;
mod history;
mod model;
mod mods;
mod operation;
mod play;
mod project;
mod timers;
mod types;
mod variants;

use std::panic::catch_unwind;

use operation::Operation;
use project::Project;

const STEPS: usize = 60;

/// Why the sequence fails, if it does.
fn failure(operations: &[Operation]) -> Option<String> {
    let run = || {
        let mut project = Project::new()?;
        operations.iter().try_for_each(|&operation| project.step(operation))
    };
    match catch_unwind(run) {
        Ok(outcome) => outcome.err().map(|error| error.to_string()),
        Err(panic) => Some(format!("a panic: {:?}", panic.downcast_ref::<String>())),
    }
}

/// Removes ever shorter runs from `items`, for as long as what is left still `fails`.
fn shrink<T: Clone>(mut items: Vec<T>, fails: impl Fn(&[T]) -> bool) -> Vec<T> {
    let mut run = items.len().div_ceil(2);
    while run > 0 {
        let (len, mut start) = (items.len(), 0);
        while start < items.len() {
            let rest = [&items[..start], &items[(start + run).min(items.len())..]].concat();
            if fails(&rest) {
                items = rest;
            } else {
                start += run;
            }
        }
        if run > 1 || items.len() == len {
            run /= 2;
        }
    }
    items
}

/// Tries sequences in which `next` chooses each operation after the last.
fn search(next: fn(Operation, &mut fastrand::Rng) -> Operation) {
    let seeds = std::env::var("UOBJECT_LIFE_CYCLE_SEEDS").map_or(40, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let first = Operation::Create { is_long: rng.u8(..4) == 0 };
        let operations = std::iter::successors(Some(first), |last| Some(next(*last, &mut rng)));
        let operations: Vec<_> = operations.take(STEPS).collect();
        if failure(&operations).is_some() {
            let shortest = shrink(operations, |operations| failure(operations).is_some());
            let lines: Vec<_> = shortest.iter().map(|it| format!("  {it:?}")).collect();
            let why = failure(&shortest).unwrap_or_default();
            panic!("seed {seed} fails after\n{}\nwith: {why}", lines.join("\n"));
        }
    }
}

#[test]
fn an_unsaved_handle_names_the_timer_that_was_restored_in_its_place() {
    use campaign::Step::{Load, Restore, Save, StreamOut};
    let (load, save) = (Load { map: 1 }, Save(uobject::Format::Binary));
    let steps = [load, save, StreamOut { map: 1 }, load, Restore];
    assert_eq!(failure(&steps.map(Operation::Campaign)), None);
}

#[test]
fn the_heap_agrees_with_the_model() {
    search(Operation::next);
}

#[test]
fn a_game_that_is_saved_patched_and_restored_agrees_with_the_model() {
    search(|last, rng| match rng.u8(..8) {
        0 => last.next(rng),
        1 => Operation::Collect,
        2 if rng.bool() => Operation::with_closures(rng),
        _ => Operation::Campaign(campaign::Step::random(rng)),
    });
}

#[test]
fn shrinking_leaves_only_what_the_failure_needs() {
    let fails = |items: &[u32]| [3, 41, 42].iter().all(|needed| items.contains(needed));
    assert_eq!(shrink((0..60).collect(), fails), [3, 41, 42]);
}
