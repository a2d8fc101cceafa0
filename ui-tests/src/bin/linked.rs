//! Prints the registry of a program that links `weapons` by the documented line.

use uobject::prelude::*;
use {pawns as _, weapons as _};

fn main() -> uobject::Result<()> {
    registry().validate()?;
    for class in registry().classes() {
        let functions: Vec<_> = class.functions().iter().map(|function| function.name()).collect();
        println!("{} {:?} {functions:?}", class.path(), class.properties());
    }
    for structure in registry().structs() {
        println!("{} {:?}", structure.path(), structure.properties());
    }
    for enumeration in registry().enums() {
        println!("{} {:?}", enumeration.path(), enumeration.variants());
    }
    Ok(())
}
