use uobject::prelude::*;

#[derive(Default, Clone)]
pub struct Cache;

#[ustruct]
pub struct Path {
    #[uproperty]
    pub length: i32,
    pub cache: Cache,
}
