use uobject::prelude::*;

#[ustruct]
pub struct Stack {
    #[uproperty]
    pub count: i32,
}
