use uobject::prelude::*;

#[ustruct]
#[derive(Clone)]
pub struct Stack {
    #[uproperty]
    pub count: i32,
}
