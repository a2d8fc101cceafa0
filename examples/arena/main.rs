//! A small game that uses every part of `uobject`, and needs no display.
//!
//! ```sh
//! cargo run --example arena                            # two rounds, with an account
//! cargo run --example arena --release -- soak          # 100,000 frames in flat memory
//! cargo run --example arena --features editor -- edit  # its content, in the editor
//! ```

#![allow(missing_docs, reason = "nothing here is public outside the program")]

mod game;
mod items;
mod pawns;
mod progress;
mod swarm;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use uobject::prelude::*;

use crate::game::Arena;
use crate::progress::Progress;

const CONTENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/arena/content");
const FRAME: f32 = 1.0 / 30.0;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Adds a line to the account of the fight.
#[macro_export]
macro_rules! say {
    ($($line:tt)*) => {
        if !$crate::IS_QUIET.load(std::sync::atomic::Ordering::Relaxed) {
            println!($($line)*);
        }
    };
}

fn main() -> uobject::Result<()> {
    let mut heap = Heap::new();
    heap.mount("/Game", CONTENT)?;
    let settings = heap.gc_settings_mut();
    settings.marking_time_limit = Duration::from_millis(1);
    settings.purge_time_limit = Duration::from_millis(1);
    settings.time_between_cycles = Duration::from_secs(10);

    match std::env::args().nth(1).as_deref() {
        None => play(heap),
        Some("soak") => soak(heap),
        #[cfg(feature = "editor")]
        Some("edit") => uobject_editor::run(heap),
        Some(other) => Err(uobject::Error::other(format!(
            "unknown mode `{other}`; give none, `soak`, or with the feature `editor`, `edit`"
        ))),
    }
}

/// Carries on from a save that version 1 of the game wrote.
fn resume(heap: &mut Heap) -> uobject::Result<ObjectPtr<Arena>> {
    let saved = heap.load_file::<Progress>(format!("{CONTENT}/slot-v1.json"))?;
    say!("Loaded a save from version 1:\n{}\n{}", saved.report, describe(heap, saved.root));
    let arena = Arena::open(heap, saved.root)?;
    heap.add_to_root(arena);
    Ok(arena)
}

fn describe(heap: &Heap, progress: ObjectPtr<Progress>) -> String {
    let Progress { kills, gold, bag, .. } = &heap[progress];
    let mut bag: Vec<_> =
        bag.iter().map(|(&item, count)| format!("{count} x {}", heap[item].title)).collect();
    bag.sort();
    format!("{kills} kills, {gold} gold, {}", bag.join(", "))
}

fn play(mut heap: Heap) -> uobject::Result<()> {
    let arena = resume(&mut heap)?;
    while heap[arena].rounds <= 2 {
        arena.play_frame(&mut heap, FRAME)?;
        if let Some(cycle) = heap.tick_gc(FRAME) {
            say!("  (the collector freed {} objects)", cycle.freed);
        }
    }
    let slot = heap.save(heap[arena].progress, Format::Binary)?;
    let reloaded = heap.load::<Progress>(&slot)?.root;
    say!("\nSaved in {} bytes, and loaded again: {}", slot.len(), describe(&heap, reloaded));
    Ok(())
}

/// The process's resident memory in kilobytes, where Linux says.
fn resident_kb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

fn soak(mut heap: Heap) -> uobject::Result<()> {
    IS_QUIET.store(true, Ordering::Relaxed);
    let arena = resume(&mut heap)?;
    let mut samples = Vec::new();
    for tenth in 1..=10 {
        let mut longest_pause = Duration::ZERO;
        for _ in 0..10_000 {
            arena.play_frame(&mut heap, FRAME)?;
            let start = Instant::now();
            heap.tick_gc(FRAME);
            longest_pause = longest_pause.max(start.elapsed());
        }
        let (rounds, objects, kb) = (heap[arena].rounds, heap.len(), resident_kb().unwrap_or(0));
        println!(
            "frame {tenth:>2}0000: round {rounds}, {objects} objects, {kb} kB, longest pause {longest_pause:.1?}"
        );
        samples.push((objects, kb));
    }
    // The first sample is the warm-up's.
    let [_, (objects, kb), .., (last_objects, last_kb)] = samples[..] else { unreachable!() };
    assert!(last_objects <= 2 * objects && last_kb <= kb + kb / 50, "memory is not flat");
    Ok(())
}
