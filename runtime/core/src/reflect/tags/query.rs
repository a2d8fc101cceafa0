//! Conditions on a set of tags.

use super::GameplayTagContainer;
use crate::uenum;

/// A condition on a [`GameplayTagContainer`] that designers can edit and files can hold.
///
/// ```
/// use uobject::GameplayTagQuery as Query;
///
/// let can_attack = Query::AllOf(vec![
///     Query::AnyTags(["Weapon"].into()),
///     Query::NoTags(["State.Stunned", "State.Dead"].into()),
/// ]);
/// assert!(can_attack.matches(&["Weapon.Axe"].into()));
/// assert!(!can_attack.matches(&["Weapon.Axe", "State.Stunned.Frozen"].into()));
/// ```
#[uenum(blueprint_type)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GameplayTagQuery {
    /// No condition has been given. It matches nothing.
    #[default]
    Empty,
    /// The container has one of these tags, or a tag under one.
    AnyTags(GameplayTagContainer),
    /// It has each of these tags, or a tag under it.
    AllTags(GameplayTagContainer),
    /// It has none of these tags, and none under one.
    NoTags(GameplayTagContainer),
    /// One of these queries matches.
    AnyOf(Vec<GameplayTagQuery>),
    /// Each of these queries matches.
    AllOf(Vec<GameplayTagQuery>),
    /// None of these queries matches.
    NoneOf(Vec<GameplayTagQuery>),
    /// It has one of these very tags.
    AnyTagsExact(GameplayTagContainer),
    /// It has each of these very tags.
    AllTagsExact(GameplayTagContainer),
}

impl GameplayTagQuery {
    /// Whether `tags` meets the condition.
    #[must_use]
    pub fn matches(&self, tags: &GameplayTagContainer) -> bool {
        match self {
            Self::Empty => false,
            Self::AnyTags(wanted) => tags.has_any(wanted),
            Self::AllTags(wanted) => tags.has_all(wanted),
            Self::NoTags(unwanted) => !tags.has_any(unwanted),
            Self::AnyOf(parts) => parts.iter().any(|part| part.matches(tags)),
            Self::AllOf(parts) => parts.iter().all(|part| part.matches(tags)),
            Self::NoneOf(parts) => !parts.iter().any(|part| part.matches(tags)),
            Self::AnyTagsExact(wanted) => tags.has_any_exact(wanted),
            Self::AllTagsExact(wanted) => tags.has_all_exact(wanted),
        }
    }
}
