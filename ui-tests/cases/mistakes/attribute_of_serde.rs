use uobject::prelude::*;

#[ustruct]
pub struct Stats {
    #[uproperty]
    #[serde(skip)]
    pub cached: i32,
}

fn main() {}
