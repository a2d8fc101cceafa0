//! Prints the registry of a program that links `weapons` by the documented line.

use uobject::prelude::*;
use {pawns as _, weapons as _};

#[ustruct]
struct Weighted<T> {
    #[uproperty]
    value: T,
}

fn main() -> uobject::Result<()> {
    registry().validate()?;
    // No declared type holds this instance, and it is asked for before any code uses it.
    let found = registry().find_struct("Weighted<u16>")?;
    assert!(std::ptr::eq(found, Weighted::<u16>::static_struct()));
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
