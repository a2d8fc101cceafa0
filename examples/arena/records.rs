//! The arena's book of records, of which the world has one.

use uobject::prelude::*;

use crate::pawns::Pawn;

/// It outlasts the level of each round, and is in the world's save game.
#[uclass(extends = WorldSubsystem)]
pub struct Records {
    #[uproperty(save_game)]
    blows: u32,
    #[uproperty(save_game)]
    hardest_blow: i32,
}

impl Records {
    pub fn note_blow(heap: &mut Heap, dealer: ObjectPtr<Pawn>, amount: i32) {
        let Some(world) = heap.world_of(dealer) else { return };
        let this = world.subsystem::<Self>(heap);
        let records = &mut heap[this];
        records.blows += 1;
        records.hardest_blow = records.hardest_blow.max(amount);
    }

    pub fn describe(&self) -> String {
        format!("{} blows of up to {}", self.blows, self.hardest_blow)
    }
}
