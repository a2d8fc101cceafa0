use uobject::prelude::*;

#[uclass]
pub struct Door;

pub fn make(heap: &mut Heap) {
    heap.add(Door);
}
