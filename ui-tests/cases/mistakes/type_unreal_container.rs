use uobject::prelude::*;

#[uclass]
pub struct Bag {
    #[uproperty]
    pub tags: TArray<Name>,
}

pub fn count(bag: &Bag) -> usize {
    bag.tags.len()
}

fn main() {}
