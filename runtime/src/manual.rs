//! The pages of the manual, included so that the tests compile their code.

#[doc = include_str!("../../docs/collection.md")]
mod collection {}
