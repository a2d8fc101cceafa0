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
mod records;
mod soak;
mod swarm;

use std::time::Duration;

use uobject::prelude::*;

use crate::game::Arena;
use crate::progress::Progress;

const CONTENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/arena/content");
const FRAME: f32 = 1.0 / 30.0;

fn new_heap() -> uobject::Result<Heap> {
    let mut heap = Heap::new();
    heap.mount("/Game", CONTENT)?;
    heap.gc_settings_mut().set_time_limit(Duration::from_millis(1));
    heap.gc_settings_mut().time_between_cycles = Duration::from_secs(10);
    Ok(heap)
}

fn main() -> uobject::Result<()> {
    let mut heap = new_heap()?;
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

/// Plays until the second round is over, or for this many of its frames.
fn play_on(heap: &mut Heap, arena: ObjectPtr<Arena>, mut frames: u32) -> uobject::Result<()> {
    while heap[arena].round.number < 2 || !(heap[arena].round.is_over() || frames == 0) {
        arena.play_frame(heap, FRAME)?;
        frames -= u32::from(heap[arena].round.number == 2);
        if let Some(cycle) = heap.tick_gc(FRAME) {
            say!("  (the collector freed {} objects)", cycle.freed);
        }
    }
    Ok(())
}

fn play(heap: &mut Heap) -> uobject::Result<()> {
    let arena = resume(heap)?;
    play_on(heap, arena, 200)?;
    let slot = heap.save_with(arena, &SaveOptions::new(Format::Binary).save_game())?;
    say!("  (saved in the middle of the fight, in {} bytes)", slot.len());
    play_on(heap, arena, u32::MAX)?;
    let outcome = arena.outcome(heap);

    say!("\nOnce more from the save, in a new heap");
    let heap = &mut new_heap()?;
    let progress = heap.add(Progress::default());
    let arena = Arena::open(heap, progress)?;
    heap.add_to_root(arena);
    heap.load_with::<Arena>(&slot, &LoadOptions::new().existing(arena).strict())?;
    play_on(heap, arena, u32::MAX)?;
    say!("\nBoth end with {outcome}");
    assert_eq!(arena.outcome(heap), outcome);
    Ok(())
}
