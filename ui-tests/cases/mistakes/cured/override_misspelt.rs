use uobject::prelude::*;

#[uclass]
pub struct Rule;

#[uclass]
impl Rule {
    #[ufunction(blueprint_native_event)]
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
