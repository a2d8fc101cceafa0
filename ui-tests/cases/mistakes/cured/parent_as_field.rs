use uobject::prelude::*;

#[uclass]
pub struct Fixture;

#[uclass(extends = Fixture)]
pub struct Door {}
