use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[UPROPERTY(edit_anywhere)]
    pub width: i32,
}

fn main() {}
