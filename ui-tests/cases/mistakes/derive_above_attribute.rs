use uobject::prelude::*;

#[derive(Clone)]
#[ustruct]
pub struct Stack {
    #[uproperty]
    pub count: i32,
}

fn main() {}
