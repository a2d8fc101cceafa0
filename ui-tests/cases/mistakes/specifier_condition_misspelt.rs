use uobject::prelude::*;

#[uclass]
pub struct Trap {
    #[uproperty]
    pub armed: bool,
    #[uproperty(meta(edit_condition = "armd"))]
    pub damage: i32,
}

fn main() {}
