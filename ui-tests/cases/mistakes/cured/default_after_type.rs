use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 100)]
    pub health: i32,
}
