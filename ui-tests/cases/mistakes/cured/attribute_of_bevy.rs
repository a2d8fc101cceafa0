use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(skip)]
    pub cached: i32,
}
