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
pub fn admit(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    count: u32,
) -> uobject::Result<ObjectPtr<EntityManager>> {
    let seat = |angle: f32| Seat { position: [angle.sin() * 100.0, angle.cos() * 100.0] };
    let crowd = heap.add_in(world, EntityManager::default());
    crowd.spawn_batch(heap, (0..count).map(|n| (seat(n as f32), Fan::default())))?;
    Ok(crowd)
}

/// Has every spectator choose among `fighters`.
pub fn take_sides(heap: &mut Heap, crowd: ObjectPtr<EntityManager>, fighters: &[ObjectPtr<Pawn>]) {
    for (fan, &fighter) in heap[crowd].query_mut::<&mut Fan>().zip(fighters.iter().cycle()) {
        fan.favourite = fighter;
    }
}

/// How many spectators' favourites still stand. A handle to a destroyed actor reads as invalid.
pub fn cheering(heap: &Heap, crowd: ObjectPtr<EntityManager>) -> usize {
    heap[crowd].query::<&Fan>().filter(|fan| heap.is_valid(fan.favourite)).count()
}
