//! Gameplay tags: dotted names that match by hierarchy, sets of them, and queries over such sets.

mod container;
mod native;
mod query;
mod tag;

pub use container::GameplayTagContainer;
pub use native::NativeGameplayTag;
pub use query::GameplayTagQuery;
pub use tag::GameplayTag;
