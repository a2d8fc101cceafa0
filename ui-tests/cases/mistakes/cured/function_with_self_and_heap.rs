use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(_this: ObjectPtr<Self>, _heap: &mut Heap) {}
}
