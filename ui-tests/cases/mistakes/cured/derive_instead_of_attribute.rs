use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty]
    pub width: i32,
}
