//! Sorting and look-up tables whose code is generated once for the whole crate.
//!
//! Each use of `sort_by`, and each type of `HashMap`, adds thousands of lines to a build. These pay
//! an indirection instead, so they are for all but the hottest paths.

mod map;
mod sort;

pub(crate) use map::{NumberKeys, NumberMap, TextKeys, TextMap, address, pair};
pub(crate) use sort::SharedSort;
