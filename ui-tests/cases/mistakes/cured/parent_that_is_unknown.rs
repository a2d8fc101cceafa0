use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn begin_play(&mut self) {}
}
