//! Data tables: their order, their rules, and files that can be read in two ways.

mod ambiguity;
mod exports;
mod order;
mod rules;

use uobject::prelude::*;

#[track_caller]
fn assert_says(message: impl std::fmt::Display, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

#[ustruct(module = "Tables")]
#[derive(Debug, PartialEq)]
pub struct TbCount {
    #[uproperty]
    pub count: i32,
}
