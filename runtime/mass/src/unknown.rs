//! Unknown data, which stays with its entity: fragments of types that the program does not have, and
//! what a load could not place inside the others.
//!
//! It is held in two fragments that no user can name. So it moves, is traced and is remapped as any
//! value is, and only saving knows of it.

use uobject_core::reflect::Value;
use uobject_core::serial::{PartlyUnknown, UnknownStruct};
use uobject_core::ustruct;

use crate::store::{Archetype, Key, Signature};

/// Shared by every entity that has unknown data.
#[ustruct(module = "Mass")]
#[derive(PartialEq)]
pub(crate) struct UnknownKinds {
    #[uproperty]
    pub(crate) tags: Vec<UnknownStruct>,
    #[uproperty]
    pub(crate) shared: Vec<UnknownStruct>,
    /// The path of the type of each of [`UnknownColumns::values`].
    #[uproperty]
    pub(crate) columns: Vec<String>,
    #[uproperty]
    pub(crate) in_tags: Vec<PartlyUnknown>,
    #[uproperty]
    pub(crate) in_shared: Vec<PartlyUnknown>,
}

/// The unknown data of which each entity has its own.
#[ustruct(module = "Mass")]
pub(crate) struct UnknownColumns {
    #[uproperty]
    pub(crate) values: Vec<UnknownStruct>,
    #[uproperty]
    pub(crate) in_known: Vec<PartlyUnknown>,
}

pub(crate) fn keys() -> [Key; 2] {
    [Key::of::<UnknownKinds>(true), Key::of::<UnknownColumns>(false)]
}

pub(crate) fn has_any(signature: &Signature) -> bool {
    kinds(signature).is_some()
}

pub(crate) fn kinds(signature: &Signature) -> Option<&UnknownKinds> {
    signature.shared_value(keys()[0].ty).and_then(Value::downcast_ref)
}

/// The sorted paths of the unknown types that the entities of `archetype` have.
pub(crate) fn paths(archetype: &Archetype) -> Vec<&str> {
    let Some(UnknownKinds { tags, shared, columns, .. }) = kinds(&archetype.signature) else {
        return Vec::new();
    };
    let others = tags.iter().chain(shared).map(UnknownStruct::type_path);
    let mut paths: Vec<_> = columns.iter().map(String::as_str).chain(others).collect();
    paths.sort_unstable();
    paths
}
