use uobject::prelude::*;

#[uclass]
pub struct Door { #[uproperty] pub health: i32 = 100 }

fn main() {}
