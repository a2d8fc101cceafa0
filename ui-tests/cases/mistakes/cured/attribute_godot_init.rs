use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 3)]
    pub width: i32,
}
