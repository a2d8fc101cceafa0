use uobject::prelude::*;

#[uclass]
pub struct Rule;

#[uclass]
impl Rule {
    #[ufunction(blueprint_callable)]
    pub fn allows(&self) -> bool {
        true
    }
}

#[uclass(extends = Rule)]
pub struct Limit;

#[uclass]
impl Limit {
    #[ufunction(override)]
    pub fn allows(&self) -> bool {
        false
    }
}

fn main() {}
