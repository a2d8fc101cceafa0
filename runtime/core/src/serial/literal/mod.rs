//! The syntax of Unreal's literals, which the loader reads and the emitter writes.

pub(crate) mod fields;
pub(crate) mod localized;
mod locgen;
pub(crate) mod native;
pub(crate) mod number;
pub(crate) mod scope;
pub(crate) mod syntax;
pub(crate) mod tags;
pub(crate) mod verbatim;
