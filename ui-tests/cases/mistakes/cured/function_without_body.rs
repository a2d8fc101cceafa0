use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(blueprint_implementable_event)]
    pub fn on_open(&self);
}
