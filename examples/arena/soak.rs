//! Plays 100,000 frames, and checks that memory stays flat.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use uobject::prelude::*;

use crate::{FRAME, resume};

static IS_RUNNING: AtomicBool = AtomicBool::new(false);

/// A soak prints no account of the fight.
pub fn is_running() -> bool {
    IS_RUNNING.load(Ordering::Relaxed)
}

/// The process's resident memory in kilobytes, where Linux says.
fn resident_kb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

pub fn run(heap: &mut Heap) -> uobject::Result<()> {
    IS_RUNNING.store(true, Ordering::Relaxed);
    let arena = resume(heap)?;
    let mut samples = Vec::new();
    for tenth in 1..=10 {
        let mut longest_pause = Duration::ZERO;
        for _ in 0..10_000 {
            arena.play_frame(heap, FRAME)?;
            let start = Instant::now();
            heap.tick_gc(FRAME);
            longest_pause = longest_pause.max(start.elapsed());
        }
        let (rounds, objects, kb) =
            (heap[arena].round.number, heap.len(), resident_kb().unwrap_or(0));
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
