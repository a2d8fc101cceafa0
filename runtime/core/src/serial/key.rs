//! The keys that the formats reserve. A map key that starts with `$` is written with another.

/// The type of an instanced struct.
pub(crate) const TYPE: &str = "$type";
/// The version of a struct or class; `$version:PATH` is that of one of its bases.
pub(crate) const VERSION: &str = "$version";
/// Wraps a `Some` whose content would otherwise read as `None`.
pub(crate) const SOME: &str = "$some";
/// Removed fields that are kept apart from those of today, with the versions that saved them.
pub(crate) const UNKNOWN: &str = "$unknown";
pub(crate) const REF: &str = "$ref";
pub(crate) const IMPORT: &str = "$import";
/// The parts of the override of a list of inline objects.
pub(crate) const ADDED: &str = "$added";
pub(crate) const BEFORE: &str = "$before";
pub(crate) const REMOVED: &str = "$removed";
pub(crate) const ORDER: &str = "$order";
/// Marks an instanced struct that inherits the fields which are left out.
pub(crate) const PARTIAL: &str = "$partial";
/// All the values of an object, for the case that its template is removed.
pub(crate) const INHERITED: &str = "$inherited";
/// The paths that `set_overridden` has marked in an object that has no base.
pub(crate) const OVERRIDDEN: &str = "$overridden";
/// Starts the key of a line that only keeps overrides apart.
pub(crate) const DIVIDER: &str = "$/";
/// Stands for the list of those objects in an Outer that have an order.
pub(crate) const CHILDREN: &str = "$children";
