use uobject::prelude::*;

#[uclass]
pub struct Rule;

#[uclass]
impl Rule {
    #[ufunction(virtual)]
    pub fn allows(&self, _count: i32) -> bool { true }

    #[ufunction(virtual)]
    pub fn reset(&self) {}

    #[ufunction(virtual)]
    pub fn cost(&self) {}

    #[ufunction(virtual)]
    pub fn rank(&self) {}

    #[ufunction]
    pub fn id(&self) {}

    #[ufunction]
    pub fn tag(&self) {}
}

#[uclass(extends = Rule)]
pub struct Limit;

#[uclass]
impl Limit {
    #[ufunction(override)]
    fn alows(&self, _count: i32) -> bool { true }

    #[ufunction(override)]
    fn allows(&self, _count: u32) -> bool { true }

    #[ufunction(override)]
    fn reset(&mut self) {}

    #[ufunction]
    fn cost(&self) {}

    #[ufunction(override)]
    fn id(&self) {}

    #[ufunction]
    fn tag(&self) {}

    #[ufunction(override, final)]
    fn rank(&self) {}

    #[ufunction(virtual)]
    fn no_object() {}

    #[ufunction(final)]
    fn fresh(&self) {}
}

#[uclass(extends = Limit)]
pub struct HardLimit;

#[uclass]
impl HardLimit {
    #[ufunction(override)]
    fn rank(&self) {}

    #[ufunction(override, blueprint_native_event)]
    fn allows(&self, #[uparam(default = 1)] _count: i32) -> bool { true }
}

fn main() {}
