use uobject::prelude::*;

#[ustruct(extends = TableRowBase)]
pub struct Loot {
    #[uproperty]
    pub weight: f32,
}

fn main() {}
