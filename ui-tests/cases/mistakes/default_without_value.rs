use uobject::prelude::*;

#[ustruct]
pub struct Stack {
    #[uproperty(default)]
    pub count: i32,
}

fn main() {}
