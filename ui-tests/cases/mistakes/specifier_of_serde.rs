use uobject::prelude::*;

#[ustruct]
pub struct Stats {
    #[uproperty(rename = "hp")]
    pub health: i32,
}

fn main() {}
