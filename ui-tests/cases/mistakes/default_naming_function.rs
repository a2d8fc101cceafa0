use uobject::prelude::*;

fn ten() -> i32 {
    10
}

#[ustruct]
pub struct Stack {
    #[uproperty(default = "ten")]
    pub count: i32,
}

fn main() {}
