use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(blueprint_callable)]
    pub fn knock(&self) {}
}
