use uobject::prelude::*;

#[ustruct]
pub struct Stack {
    #[uproperty]
    pub count: int32,
}

fn main() {}
