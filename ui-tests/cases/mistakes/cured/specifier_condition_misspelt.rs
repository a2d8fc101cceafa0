use uobject::prelude::*;

#[uclass]
pub struct Trap {
    #[uproperty]
    pub armed: bool,
    #[uproperty(meta(edit_condition = "armed"))]
    pub damage: i32,
}
