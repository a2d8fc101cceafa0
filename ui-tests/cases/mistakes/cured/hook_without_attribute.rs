use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl ObjectHooks for Door {
    fn begin_destroy(&mut self) {}
}
