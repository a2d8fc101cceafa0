use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(instanced)]
    pub lock: i32,
}

fn main() {}
