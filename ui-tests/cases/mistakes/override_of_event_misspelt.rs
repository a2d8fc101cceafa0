use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn tik(&mut self, _seconds: f32) {}
}

fn main() {}
