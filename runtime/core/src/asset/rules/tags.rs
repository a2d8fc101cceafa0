//! The gameplay tags that a value may be given.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::{Rules, not_allowed};
use crate::Result;
use crate::heap::{GameplayTagList, Heap};
use crate::reflect::tags::GameplayTag;
use crate::reflect::{Flow, OfType, ValueRef};

/// Checks the tags of a new value. Those that the value had before pass, or one that was loaded and
/// is no longer declared would block each edit of what holds it.
pub(super) struct TagCheck<'a> {
    old: Option<ValueRef<'a>>,
    old_tags: OnceCell<HashSet<GameplayTag>>,
}

impl<'a> TagCheck<'a> {
    pub(super) fn new(old: Option<ValueRef<'a>>) -> Self {
        Self { old, old_tags: OnceCell::new() }
    }

    pub(super) fn check(&self, rules: Rules, heap: Option<&Heap>, new: ValueRef<'_>) -> Result<()> {
        let Some(tag) = new.downcast_ref() else { return Ok(()) };
        let Err(error) = rules.check_tag(heap, *tag) else { return Ok(()) };
        let old_tags = self.old_tags.get_or_init(|| {
            let mut found = HashSet::default();
            self.old.inspect(|old| {
                old.visit::<OfType<GameplayTag>>(&mut |visit| {
                    found.extend(visit.value().downcast_ref::<GameplayTag>());
                    Flow::Enter
                });
            });
            found
        });
        if old_tags.contains(tag) { Ok(()) } else { Err(error) }
    }
}

impl Rules {
    /// Whether `tag` lies under one of the property's `categories`, if it has any.
    pub(crate) fn allows_tag(self, tag: GameplayTag) -> bool {
        let mut categories = self.categories().peekable();
        categories.peek().is_none() || tag.matches_any(categories.filter_map(|it| it.parse().ok()))
    }

    /// Unreal lists several in one string.
    fn categories(self) -> impl Iterator<Item = &'static str> {
        self.meta().texts("categories").flat_map(|list| list.split(',')).map(str::trim)
    }

    /// Without a heap the list is not known, since config adds to it.
    fn check_tag(self, heap: Option<&Heap>, tag: GameplayTag) -> Result<()> {
        if tag.is_none() {
            return Ok(());
        }
        if let Some(list) = heap.map(GameplayTagList::of).filter(|list| !list.is_empty()) {
            list.request(tag.as_str())?;
        }
        if self.allows_tag(tag) {
            return Ok(());
        }
        let categories = Vec::from_iter(self.categories()).join("` or `");
        Err(not_allowed(format!(
            "`{tag}` is not in its `categories`; pick a tag under `{categories}`"
        )))
    }
}
