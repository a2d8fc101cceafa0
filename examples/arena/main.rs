//! A small game that uses every part of `uobject`, and needs no display.
//!
//! ```sh
//! cargo run --example arena                            # two rounds, with an account
//! cargo run --example arena --release -- soak          # 100,000 frames in flat memory
//! cargo run --example arena --features editor -- edit  # its content, in the editor
//! ```

#![allow(missing_docs, reason = "nothing here is public outside the program")]

/// Adds a line to the account of the fight.
macro_rules! say {
    ($($line:tt)*) => {
        if !crate::soak::is_running() {
            println!($($line)*);
        }
    };
}

mod game;
mod items;
mod pawns;
mod progress;
mod soak;
mod swarm;

use std::time::Duration;

use uobject::prelude::*;

use crate::game::Arena;
use crate::progress::Progress;

const CONTENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/arena/content");
const FRAME: f32 = 1.0 / 30.0;

fn main() -> uobject::Result<()> {
    let mut heap = Heap::new();
    heap.mount("/Game", CONTENT)?;
    heap.gc_settings_mut().set_time_limit(Duration::from_millis(1));
    heap.gc_settings_mut().time_between_cycles = Duration::from_secs(10);

    match std::env::args().nth(1).as_deref() {
        None => play(&mut heap),
        Some("soak") => soak::run(&mut heap),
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
    say!("Loaded a save from version 1:\n{}\n{}", saved.report, saved.root.describe(heap));
    assert_eq!(saved.root.describe(heap), "7 kills, 120 gold, 2 x Health Potion");
    let arena = Arena::open(heap, saved.root)?;
    heap.add_to_root(arena);
    Ok(arena)
}

fn play(heap: &mut Heap) -> uobject::Result<()> {
    let arena = resume(heap)?;
    while heap[arena].round.number < 2 || !heap[arena].round.is_over() {
        arena.play_frame(heap, FRAME)?;
        if let Some(cycle) = heap.tick_gc(FRAME) {
            say!("  (the collector freed {} objects)", cycle.freed);
        }
    }
    let slot = heap.save(heap[arena].progress, Format::Binary)?;
    let reloaded = heap.load::<Progress>(&slot)?.root;
    say!("\nSaved in {} bytes, and loaded again: {}", slot.len(), reloaded.describe(heap));
    assert_eq!(reloaded.describe(heap), heap[arena].progress.describe(heap));
    Ok(())
}
