//! Delegates and interfaces, as plain data.

use std::fmt;

use super::{Class, ObjectId, Type};
use crate::Name;

/// A function of an object, which is held weakly.
///
/// A value of [`Kind::Delegate`](super::Kind::Delegate) is one of these, and a value of
/// [`Kind::MulticastDelegate`](super::Kind::MulticastDelegate) is a `Vec` of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    pub(crate) target: ObjectId,
    pub(crate) function: Name,
}

impl Binding {
    /// The object to call; null if nothing is bound.
    #[must_use]
    pub fn target(self) -> ObjectId {
        self.target
    }

    /// The name of the function to call.
    #[must_use]
    pub fn function(self) -> Name {
        self.function
    }
}

/// The parameters and the result of a delegate.
pub struct Signature {
    pub(crate) params: &'static [&'static Type],
    pub(crate) result: &'static Type,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(ToString::to_string).collect();
        write!(f, "fn({})", params.join(", "))?;
        if self.result.is::<()>() { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

/// The description of a `#[uinterface]` trait.
///
/// A value of [`Kind::Interface`](super::Kind::Interface) is an [`ObjectId`].
pub struct Interface {
    pub(crate) name: &'static str,
    pub(crate) is_implemented_by: fn(&'static Class) -> bool,
}

impl Interface {
    /// The name of the trait.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether `class` or one of its ancestors implements it.
    #[must_use]
    pub fn is_implemented_by(&self, class: &'static Class) -> bool {
        (self.is_implemented_by)(class)
    }
}
