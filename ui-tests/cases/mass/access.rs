use uobject::mass::*;
use uobject::prelude::*;

#[ustruct]
struct Position {
    x: f32,
}

#[ustruct]
struct Velocity {
    x: f32,
}

#[uclass(extends = MassProcessor)]
struct Movement {
    frames: u32,
}

#[uclass]
impl Processor for Movement {
    type Query = &Position;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for position in chunk.fragments {
            position.x += 1.0;
        }
        self.frames += 1;
        chunk.heap.collect();
    }
}

#[uclass(extends = MassProcessor)]
struct Undeclared;

#[uclass]
impl Processor for Undeclared {
    type Query = (&mut Position, With<Velocity>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (position, velocity) in chunk.fragments {
            position.x += velocity.x;
        }
    }
}

fn keeps_a_fragment_across_a_change(heap: &mut Heap, mass: ObjectPtr<EntityManager>) {
    for entity in heap[mass].query::<Entity>() {
        mass.destroy(heap, entity).unwrap();
    }
}

fn main() {}
