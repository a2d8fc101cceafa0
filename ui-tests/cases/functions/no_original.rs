use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn begin_paly(&mut self) {}

    #[ufunction(override)]
    fn open(&mut self, _speed: f32) {}
}

#[uclass(extends = GameInstance)]
pub struct Game;

#[uclass]
impl Game {
    #[ufunction(override)]
    fn create_world(&mut self) {}
}

fn main() {}
