use uobject::prelude::*;

#[derive(Default)]
pub struct Cache;

#[ustruct]
pub struct Path {
    #[uproperty]
    pub length: i32,
    pub cache: Cache,
}

fn main() {}
