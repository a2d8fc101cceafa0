use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(blueprint_getter = GetWidth)]
    pub width: i32,
}

#[uclass]
impl Door {
    #[ufunction(blueprint_pure)]
    pub fn get_width(&self) -> i32 {
        self.width
    }
}

fn main() {}
