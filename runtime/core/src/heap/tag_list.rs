//! The gameplay tags that a project has declared.

use std::collections::{BTreeMap, BTreeSet};

use once_cell::sync::Lazy;

use super::{Extension, Heap};
use crate::name::lookup;
use crate::reflect::tags::{GameplayTag, NativeGameplayTag};
use crate::{Error, ErrorKind, Result};

/// Tags with their comments.
type Comments = BTreeMap<GameplayTag, String>;

/// The [`GameplayTag`]s that a heap knows: those of [`gameplay_tags!`](crate::gameplay_tags), of its
/// config and of [`declare`](Self::declare), and all their parents.
///
/// Once it has any, editors offer them, and checked edits and imported tables refuse others. A load
/// keeps any tag, so a save outlives a mod that is turned off.
///
/// ```
/// use uobject::{GameplayTagList, Heap};
///
/// let mut heap = Heap::new();
/// GameplayTagList::of_mut(&mut heap).declare("Damage.Fire".into(), "Sets things alight");
/// let list = GameplayTagList::of(&heap);
/// assert_eq!(list.request("Damage")?, "Damage");
/// assert!(list.request("Damage.Fier").unwrap_err().to_string().contains("`Damage.Fire`?"));
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct GameplayTagList {
    declared: Comments,
    /// Kept apart, since a new config takes the place of the last.
    pub(crate) configured: Comments,
}

/// The tags that are declared in code.
impl Default for GameplayTagList {
    fn default() -> Self {
        let mut list = Self { declared: Comments::new(), configured: Comments::new() };
        NativeGameplayTag::all().into_iter().for_each(|(tag, comment)| list.declare(tag, comment));
        list
    }
}

impl Extension for GameplayTagList {}

impl GameplayTagList {
    /// The list of a heap.
    #[must_use]
    pub fn of(heap: &Heap) -> &Self {
        static NATIVE: Lazy<GameplayTagList> = Lazy::new(GameplayTagList::default);
        heap.extension::<Self>().unwrap_or_else(|| &NATIVE)
    }

    /// The list of a heap, to add to.
    pub fn of_mut(heap: &mut Heap) -> &mut Self {
        heap.extension_mut()
    }

    /// Adds a tag, with a comment that may be empty.
    pub fn declare(&mut self, tag: GameplayTag, comment: &str) {
        if !tag.is_none() {
            self.declared.insert(tag, comment.to_owned());
        }
    }

    fn sources(&self) -> impl Iterator<Item = &Comments> {
        [&self.configured, &self.declared].into_iter()
    }

    /// Whether no tag is declared.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.sources().all(Comments::is_empty)
    }

    /// Whether `tag`, or a tag under it, is declared.
    #[must_use]
    pub fn contains(&self, tag: GameplayTag) -> bool {
        self.sources().any(|all| all.range(tag..).next().is_some_and(|(next, _)| next.matches(tag)))
    }

    /// What its declaration says of `tag`, if anything.
    #[must_use]
    pub fn comment(&self, tag: GameplayTag) -> Option<&str> {
        self.sources().filter_map(|all| all.get(&tag)).map(String::as_str).find(|it| !it.is_empty())
    }

    /// Every tag, each followed by those under it.
    pub fn iter(&self) -> impl Iterator<Item = GameplayTag> + use<> {
        let all = self.sources().flat_map(Comments::keys).flat_map(|tag| tag.ancestry());
        BTreeSet::from_iter(all).into_iter()
    }

    /// The declared tag spelt `text`.
    ///
    /// # Errors
    ///
    /// If `text` is malformed, or no such tag is declared. The error names the nearest ones.
    pub fn request(&self, text: &str) -> Result<GameplayTag> {
        let tag = text.parse()?;
        if self.contains(tag) {
            return Ok(tag);
        }
        let cure = "declare it with `gameplay_tags!`, or with `+GameplayTagList` in the config";
        let hint = lookup::suggest_or(text, self.iter().map(|it| it.as_str()), cure);
        Err(Error::new(
            ErrorKind::NotFound,
            format!("the gameplay tag `{tag}` is not declared{hint}"),
        ))
    }
}
