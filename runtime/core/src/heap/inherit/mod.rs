//! Inheritance: what an object takes from its template, what it overrides, and how it follows.
//!
//! Each object follows its own archetype, and so does each of its subobjects. So an override never
//! reaches into another object, and an inline object is inherited if it is linked to the base's.

mod apply;
mod compare;
mod following;
mod inline;
mod link;
mod list;
mod overrides;
mod path;
mod plan;
mod propagate;
mod query;
mod reparent;
mod snapshot;
mod table;

pub(crate) use compare::equal_objects;
pub(crate) use following::Followed;
pub(crate) use inline::{Replacement, inline_objects};
pub(crate) use link::Inheritance;
pub(super) use link::Links;
pub(crate) use list::{ListOverride, inline_elements};
pub(crate) use overrides::Override;
pub(crate) use path::{FieldPath, copy_at, differing_fields, field_path, is_instanced, path_text};
pub(crate) use propagate::{BaseChange, Reach};
