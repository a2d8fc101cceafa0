use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn tick(&mut self, _seconds: f32) {}
}
