//! The Outers that must not change, because a list goes with them.

use super::{Actor, ActorComponent, Level, level};
use crate::heap::MoveRule;
use crate::prelude::*;
use crate::{Error, ErrorKind, Result};

crate::__submit!(MoveRule(members_stay));

fn members_stay(heap: &Heap, id: ObjectId) -> Result<()> {
    let home = heap.cast::<Level>(heap.raw_outer(id));
    let is_listed = |actor| home.is_some_and(|home| heap[home].actors().contains(&actor));
    let message = if heap.cast::<Actor>(id).is_some_and(is_listed) {
        "an actor cannot leave its level; `duplicate` it into the other, and `destroy` this one"
    } else if heap.cast(id).is_some_and(|level| level::host(heap, level).is_some()) {
        "a level cannot leave its world; copy it with `load_level` or `duplicate`, and unload this one"
    } else if heap.cast::<ActorComponent>(id).is_some_and(|it| heap[it].is_playing()) {
        "a playing component cannot leave its actor; use `add_component` on the other, and `destroy` this one"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::NotAllowed, message))
}
