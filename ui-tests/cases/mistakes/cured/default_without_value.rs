use uobject::prelude::*;

#[ustruct]
pub struct Stack {
    #[uproperty(default = 1)]
    pub count: i32,
}
