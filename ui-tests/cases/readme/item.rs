use uobject::prelude::*;

#[uclass]
pub struct Item {
    #[uproperty(EditAnywhere)]
    pub max_stack: i32,
}

fn main() {}
