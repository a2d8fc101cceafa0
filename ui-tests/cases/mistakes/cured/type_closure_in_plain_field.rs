use uobject::prelude::*;

#[uclass]
pub struct Lever {
    pub on_pull: Option<Box<dyn Fn(i32) + Send + Sync>>,
}
