use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(edit_anywhere)]
    pub width: i32,
}
