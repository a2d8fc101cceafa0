use uobject::prelude::*;

#[uclass]
pub struct Bag {
    #[uproperty]
    pub tags: Vec<Name>,
}

pub fn count(bag: &Bag) -> usize {
    bag.tags.len()
}
