//! Looking ahead for the references of a large save game.
//!
//! Actors refer to each other at random, so the link of each target misses the cache. That takes longer
//! than reading the rest of a small actor.

use super::plan::{Part, Plan, ReadAction, ReadStep};
use crate::reflect::codec::wire::{Cursor, WireError};
use crate::reflect::trace::prefetch;
use crate::serial::loader::Link;

/// How many objects ahead to look.
pub(super) const DISTANCE: usize = 4;
/// Fewer links than this stay in the cache.
pub(super) const MANY_LINKS: usize = 16 << 10;
/// Passing over more bytes than this would cost more than the misses.
pub(super) const MOST_BYTES: usize = 256;

fn is_reference(step: &ReadStep) -> bool {
    matches!(step, ReadStep::Part(Part { action: ReadAction::Reference, .. }))
}

/// How many of the first steps [`links`] can use: plain fields, up to the last reference among them.
pub(super) fn reach(plan: &Plan) -> usize {
    let plain =
        plan.steps.iter().take_while(|it| matches!(it, ReadStep::Run(_)) || is_reference(it));
    plain.zip(1..).filter(|it| is_reference(it.0)).last().map_or(0, |it| it.1)
}

/// Prefetches the links that reading `steps` at `cursor` will need. It is only a hint, so the bytes
/// may be anything.
#[inline]
pub(super) fn links(
    steps: &[ReadStep],
    mut cursor: Cursor<'_>,
    links: &[Link],
) -> Result<(), WireError> {
    for step in steps {
        match step {
            ReadStep::Run(run) => run.skip(&mut cursor)?,
            _ => prefetch(links.as_ptr().wrapping_add(cursor.uint()? as usize >> 2)),
        }
    }
    Ok(())
}
