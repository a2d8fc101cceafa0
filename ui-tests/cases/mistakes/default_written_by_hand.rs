use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty]
    pub width: i32,
}

impl Default for Door {
    fn default() -> Self {
        Self { width: 3 }
    }
}

fn main() {}
