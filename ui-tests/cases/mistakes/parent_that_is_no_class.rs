use uobject::prelude::*;

#[derive(Default)]
pub struct Fixture;

#[uclass(extends = Fixture)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(&mut self) {}
}

pub fn open(heap: &mut Heap) {
    heap.add(Door::default()).open(heap);
}

fn main() {}
