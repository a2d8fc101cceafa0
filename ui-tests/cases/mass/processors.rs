use uobject::mass::*;
use uobject::prelude::*;

#[ustruct]
struct Dead;

#[uclass(extends = MassProcessor)]
struct NoAttribute;

impl Processor for NoAttribute {
    type Query = ();

    fn execute(&self, _: Chunk<'_, Self>) {}
}

#[uclass]
struct NoBase;

#[uclass]
impl Processor for NoBase {
    type Query = ();

    fn execute(&self, _: Chunk<'_, Self>) {}
}

#[uclass(extends = MassProcessor)]
struct Misspelt;

#[uclass]
impl Processor for Misspelt {
    type Query = ();
    type Triger = OnAdd<Dead>;

    fn execute(&self, _: Chunk<'_, Self>) {}
}

#[uclass(extends = MassProcessor)]
struct BareTrigger;

#[uclass]
impl Processor for BareTrigger {
    type Query = ();
    type Trigger = Dead;

    fn execute(&self, _: Chunk<'_, Self>) {}
}

fn main() {}
