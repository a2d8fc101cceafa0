use uobject::prelude::*;

pub struct Plain;

pub fn call(heap: &mut Heap, object: ObjectPtr<Object>) {
    let _ = heap.call::<()>(object, "f", (Plain,));
    let _ = heap.call::<()>(object, "f", (&mut (1, 2),));
    let _ = heap.call::<()>(object, "f", 3);
}

fn main() {}
