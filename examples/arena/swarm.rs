//! The spectators: too many to be objects, so they are entities.

use uobject::mass::*;
use uobject::prelude::*;

use crate::pawns::Pawn;

#[ustruct]
pub struct Seat {
    #[uproperty]
    pub position: [f32; 2],
}

#[ustruct]
pub struct Fan {
    /// Who this spectator cheers for.
    #[uproperty]
    pub favourite: ObjectPtr<Pawn>,
}

/// Spectators crowd towards their favourites.
#[uclass(extends = MassProcessor)]
pub struct Crowding {
    #[uproperty(config, default = 0.1)]
    eagerness: f32,
}

#[uclass]
impl Processor for Crowding {
    type Query = (&mut Seat, &Fan);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (seat, fan) in chunk.fragments {
            let Some(favourite) = chunk.heap.get(fan.favourite) else { continue };
            for (at, goal) in seat.position.iter_mut().zip(favourite.position) {
                *at += (goal - *at) * self.eagerness * chunk.dt;
            }
        }
    }
}

/// Fills the seats around the arena.
pub fn admit(heap: &mut Heap, crowd: ObjectPtr<EntityManager>, count: u32) -> uobject::Result<()> {
    let seat =
        |n: u32| Seat { position: <[f32; 2]>::from((n as f32).sin_cos()).map(|at| at * 100.0) };
    crowd.spawn_batch(heap, (0..count).map(|n| (seat(n), Fan::default()))).map(drop)
}

/// Has every spectator choose among `fighters`.
pub fn take_sides(heap: &mut Heap, crowd: ObjectPtr<EntityManager>, fighters: &[ObjectPtr<Pawn>]) {
    for (fan, &fighter) in heap[crowd].query_mut::<&mut Fan>().zip(fighters.iter().cycle()) {
        fan.favourite = fighter;
    }
}
