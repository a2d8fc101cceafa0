use uobject::prelude::*;

#[ustruct]
pub struct Door;

pub fn make(heap: &mut Heap) {
    heap.add(Door);
}

fn main() {}
