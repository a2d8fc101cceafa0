use uobject::prelude::*;

#[uclass]
pub struct Bell {
    #[uproperty]
    pub on_ring: MulticastDelegate<(i32,)>,
    #[uproperty]
    pub not_a_tuple: MulticastDelegate<i32>,
}

#[uclass]
impl Bell {
    #[ufunction]
    pub fn wrong_type(&self, _volume: f32) {}

    #[ufunction]
    pub fn has_result(&self, _times: i32) -> bool { true }

    #[ufunction]
    pub fn right(&self, _times: i32) {}

    pub fn unreflected(&self, _times: i32) {}
}

pub fn bind(heap: &mut Heap, bell: ObjectPtr<Bell>, other: ObjectPtr<Actor>) {
    heap[bell].on_ring.add(bell, Bell::FN_WRONG_TYPE);
    heap[bell].on_ring.add(bell, Bell::FN_HAS_RESULT);
    heap[bell].on_ring.add(bell, Bell::FN_UNREFLECTED);
    heap[bell].on_ring.add(other, Bell::FN_RIGHT);
    let _ = heap.call::<()>(bell, "right", 3);
}

fn main() {}
