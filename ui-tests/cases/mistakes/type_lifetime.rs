use uobject::prelude::*;

#[ustruct]
pub struct Sign<'a> {
    #[uproperty]
    pub label: &'a str,
}

fn main() {}
