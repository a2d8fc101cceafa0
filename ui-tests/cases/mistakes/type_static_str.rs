use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty]
    pub label: &'static str,
}

fn main() {}
