use uobject::prelude::*;

#[uclass]
pub struct Lock;

#[uclass(extends = Actor, extends = Lock)]
pub struct Door {}

fn main() {}
