//! Tests of the collector that need more than the public API.

mod internals;
mod model;
