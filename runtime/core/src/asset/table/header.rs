//! The names of columns.

use crate::name::lookup;

/// What Unreal puts above the row names.
pub(super) const KEY_HEADER: &str = "---";
/// The key of the row name in JSON.
pub(super) const KEY_FIELD: &str = "Name";

/// Whether two headers differ only in case, spaces and underscores.
pub(super) fn same_header(a: &str, b: &str) -> bool {
    lookup::loosely_equal(&a.replace(' ', ""), &b.replace(' ', ""))
}

pub(super) fn is_key_header(header: &str) -> bool {
    [KEY_HEADER, KEY_FIELD, "RowName"].iter().any(|key| same_header(key, header))
}
