use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn tick(&mut self, seconds: f32) {
        self.base.tick_impl(seconds);
    }
}
