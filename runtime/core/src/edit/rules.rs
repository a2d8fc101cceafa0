//! The rules of edits, which imports share.

pub use crate::asset::rules::Access;
pub(super) use crate::asset::rules::{
    Role, Rules, fields_of, is_null, len_of, not_allowed, sibling,
};

impl Rules {
    pub(super) fn check_choice(
        self,
        heap: &crate::Heap,
        value: crate::ValueRef<'_>,
    ) -> crate::Result<()> {
        self.check_target(Some(heap), value)
    }
}
