use uobject::mass::*;
use uobject::prelude::*;

#[ustruct]
struct Position;

#[uclass(extends = MassProcessor)]
struct Twice;

#[uclass]
impl Processor for Twice {
    type Query = (&mut Position, Option<&Position>);

    fn execute(&self, _: Chunk<'_, Self>) {}
}

fn misuse(heap: &mut Heap, mass: ObjectPtr<EntityManager>) {
    let _ = heap[mass].count::<Position>();
    let _ = heap[mass].query::<&mut Position>();
    let _ = mass.spawn(heap, (Position, 1.0_f32));
    let _ = mass.spawn(heap, Shared(Position));
}

fn main() {}
