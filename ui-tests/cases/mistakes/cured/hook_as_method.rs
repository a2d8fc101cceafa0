use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl ObjectHooks for Door {
    fn post_load(_this: ObjectPtr<Self>, _heap: &mut Heap) {}
}
