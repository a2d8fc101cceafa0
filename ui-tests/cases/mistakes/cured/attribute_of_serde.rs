use uobject::prelude::*;

#[ustruct]
pub struct Stats {
    #[uproperty(transient)]
    pub cached: i32,
}
