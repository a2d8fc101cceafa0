//! What `post_edit_change` is told.

use crate::reflect::Property;

/// An edit that has been made to an object.
#[derive(Clone, Debug, Default)]
pub struct PropertyChange {
    pub(crate) path: String,
    pub(crate) property: Option<&'static Property>,
}

impl PropertyChange {
    /// The path of what changed, such as `rules[0].max_stack`. It is empty if anything may have.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The object's own property that holds what changed, if there is just one.
    #[must_use]
    pub fn property(&self) -> Option<&'static Property> {
        self.property
    }
}
