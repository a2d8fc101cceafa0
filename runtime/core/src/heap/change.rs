//! What `post_edit_change` is told.

use crate::reflect::Property;

/// Why `post_edit_change` is running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeCause {
    /// The object, or an inline object that it owns, was edited.
    #[default]
    Edit,
    /// It followed an edit of its class default or template.
    Propagation,
    /// An edit was undone, or rolled back after an error.
    Undo,
    /// An edit was redone.
    Redo,
}

/// An edit that has been made to an object.
#[derive(Clone, Debug, Default)]
pub struct PropertyChange {
    pub(crate) path: String,
    pub(crate) property: Option<&'static Property>,
    pub(crate) cause: ChangeCause,
    /// The property is a list that has only lost objects which an undo or a redo has ended, or
    /// gained those which it has revived. Nothing outside the step had a part in that.
    pub(crate) is_only_members: bool,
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

    /// Why the object changed.
    #[must_use]
    pub fn cause(&self) -> ChangeCause {
        self.cause
    }
}
