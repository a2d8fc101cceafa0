use uobject::prelude::*;

#[derive(UClass)]
pub struct Door {
    #[uproperty]
    pub width: i32,
}

fn main() {}
