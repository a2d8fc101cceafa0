//! A tour of uobject.

fn main() {}
