//! Loads the file that it is given, in a program that depends on `weapons` but never mentions it.

use uobject::prelude::*;

fn main() {
    let path = std::env::args().nth(1).expect("the file to load");
    let bytes = std::fs::read(path).expect("a readable file");
    match Heap::new().load::<Object>(&bytes) {
        Ok(_) => println!("loaded"),
        Err(error) => println!("{error}"),
    }
}
