use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(save_game)]
    pub health: i32,
}
