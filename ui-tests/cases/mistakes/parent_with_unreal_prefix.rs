use uobject::prelude::*;

#[uclass(extends = AActor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn begin_play(&mut self) {}
}

fn main() {}
