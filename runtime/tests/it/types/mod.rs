//! Each sort of property type, along every route that a value can take.

mod changes;
mod foreign;
mod references;
mod refusals;
mod routes;
mod table;

use uobject::prelude::*;

const FORMATS: [Format; 3] = [Format::Binary, Format::Json, Format::Text];

/// A value from a file of any format, which must lose nothing.
#[track_caller]
fn read<T: Reflect>(bytes: &[u8]) -> T {
    uobject::serial::load_value(bytes, &LoadOptions::new().strict()).unwrap().value
}
