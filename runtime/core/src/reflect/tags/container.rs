//! A set of tags.

use std::collections::{BTreeSet, btree_set};
use std::fmt;
use std::iter::Copied;

use super::GameplayTag;
use crate::reflect::ty::reflect_as;
use crate::reflect::type_of;

/// Up to this many, testing each tag is faster than a search that compares their spellings.
const FEW: usize = 8;

/// A set of [`GameplayTag`]s, which also has each of their parents.
///
/// It is reflected as a sorted set of the tags that were inserted.
///
/// ```
/// use uobject::{GameplayTag, GameplayTagContainer};
///
/// let state = GameplayTagContainer::from(["State.Stunned", "Team.Red"]);
/// assert!(state.has_tag(GameplayTag::new("State")));
/// assert!(!state.has_tag_exact(GameplayTag::new("State")));
/// assert!(state.has_all(&["Team", "State.Stunned"].into()));
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct GameplayTagContainer(BTreeSet<GameplayTag>);

// SAFETY: it has the layout of the set that it wraps, and any such set is a valid container.
reflect_as!(unsafe [] GameplayTagContainer => type_of::<BTreeSet<GameplayTag>>().declared_kind());

impl GameplayTagContainer {
    /// An empty container.
    #[must_use]
    pub const fn new() -> Self {
        Self(BTreeSet::new())
    }

    /// The number of its own tags, without their parents.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no tag.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its own tags, in order.
    pub fn iter(&self) -> Copied<btree_set::Iter<'_, GameplayTag>> {
        self.0.iter().copied()
    }

    /// Adds a tag, and says whether it is new. [`GameplayTag::NONE`] is not added.
    pub fn insert(&mut self, tag: GameplayTag) -> bool {
        !tag.is_none() && self.0.insert(tag)
    }

    /// Removes exactly this tag, and says whether it was there. Those under it stay.
    pub fn remove(&mut self, tag: GameplayTag) -> bool {
        self.0.remove(&tag)
    }

    /// Keeps only the tags for which `keeps` is true.
    pub fn retain(&mut self, mut keeps: impl FnMut(GameplayTag) -> bool) {
        self.0.retain(|&tag| keeps(tag));
    }

    /// Removes every tag.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether it has `tag`, or a tag under it.
    #[must_use]
    pub fn has_tag(&self, tag: GameplayTag) -> bool {
        if self.len() <= FEW {
            return self.iter().any(|own| own.matches(tag));
        }
        self.0.range(tag..).next().is_some_and(|own| own.matches(tag))
    }

    /// Whether `tag` is one of its own tags.
    #[must_use]
    pub fn has_tag_exact(&self, tag: GameplayTag) -> bool {
        if self.len() <= FEW {
            return self.iter().any(|own| own.matches_exact(tag));
        }
        !tag.is_none() && self.0.contains(&tag)
    }

    /// Whether it [has](Self::has_tag) one of `tags`. That is false if there are none.
    #[must_use]
    pub fn has_any(&self, tags: &Self) -> bool {
        tags.iter().any(|tag| self.has_tag(tag))
    }

    /// As [`has_any`](Self::has_any), without parents.
    #[must_use]
    pub fn has_any_exact(&self, tags: &Self) -> bool {
        tags.iter().any(|tag| self.has_tag_exact(tag))
    }

    /// Whether it [has](Self::has_tag) each of `tags`. That is true if there are none.
    #[must_use]
    pub fn has_all(&self, tags: &Self) -> bool {
        // An editor's new element is `NONE` until it is picked, and asks for nothing.
        tags.iter().all(|tag| tag.is_none() || self.has_tag(tag))
    }

    /// As [`has_all`](Self::has_all), without parents.
    #[must_use]
    pub fn has_all_exact(&self, tags: &Self) -> bool {
        tags.iter().all(|tag| tag.is_none() || self.has_tag_exact(tag))
    }

    /// Those of its tags that [match](GameplayTag::matches) one of `tags`.
    #[must_use]
    pub fn filter(&self, tags: &Self) -> Self {
        self.iter().filter(|own| own.ancestry().any(|it| tags.has_tag_exact(it))).collect()
    }
}

impl Extend<GameplayTag> for GameplayTagContainer {
    fn extend<I: IntoIterator<Item = GameplayTag>>(&mut self, tags: I) {
        self.0.extend(tags.into_iter().filter(|tag| !tag.is_none()));
    }
}

impl FromIterator<GameplayTag> for GameplayTagContainer {
    fn from_iter<I: IntoIterator<Item = GameplayTag>>(tags: I) -> Self {
        Self(tags.into_iter().filter(|tag| !tag.is_none()).collect())
    }
}

/// From tags, or from strings as [`GameplayTag::new`] takes them.
impl<T: Into<GameplayTag>, const N: usize> From<[T; N]> for GameplayTagContainer {
    fn from(tags: [T; N]) -> Self {
        tags.into_iter().map(Into::into).collect()
    }
}

impl From<GameplayTag> for GameplayTagContainer {
    fn from(tag: GameplayTag) -> Self {
        [tag].into()
    }
}

impl IntoIterator for GameplayTagContainer {
    type Item = GameplayTag;
    type IntoIter = btree_set::IntoIter<GameplayTag>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a GameplayTagContainer {
    type Item = GameplayTag;
    type IntoIter = Copied<btree_set::Iter<'a, GameplayTag>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for GameplayTagContainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
