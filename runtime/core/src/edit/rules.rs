//! The rules of edits, which imports share.

pub use crate::asset::rules::Access;
pub(super) use crate::asset::rules::{
    Role, Rules, fields_of, is_null, len_of, not_allowed, sibling,
};
