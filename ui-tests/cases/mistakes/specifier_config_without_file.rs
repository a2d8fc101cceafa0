use uobject::prelude::*;

#[uclass]
pub struct Settings {
    #[uproperty(config)]
    pub volume: i32,
}

fn main() {}
