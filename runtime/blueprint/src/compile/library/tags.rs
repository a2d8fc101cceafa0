//! Gameplay tags.

use uobject_core::reflect::type_of;
use uobject_core::{GameplayTag, GameplayTagContainer, GameplayTagQuery};
use uobject_core::{Result, Value, ValueMut};

use super::Method::{Change, Run};
use super::{Arguments, BOOL, INT, PinType, rows};

const TAG: PinType = PinType::Is(type_of::<GameplayTag>());
const TAGS: PinType = PinType::Is(type_of::<GameplayTagContainer>());
const QUERY: PinType = PinType::Is(type_of::<GameplayTagQuery>());

rows! {
    "tag.matches" (tag: TAG, other: TAG) -> BOOL = Run(|it| Ok(tag(it, 0).matches(tag(it, 1)).into()));
    "tag.matches_exact" (tag: TAG, other: TAG) -> BOOL = Run(|it| Ok(tag(it, 0).matches_exact(tag(it, 1)).into()));
    "tag.matches_any" (tag: TAG, others: TAGS) -> BOOL = Run(|it| Ok(tag(it, 0).matches_any(tags(it, 1)).into()));
    "tag.is_valid" (tag: TAG) -> BOOL = Run(|it| Ok((!tag(it, 0).is_none()).into()));
    "tag.parent" (tag: TAG) -> TAG = Run(|it| Ok(tag(it, 0).parent().unwrap_or_default().into()));

    "tags.has" (tags: TAGS, tag: TAG) -> BOOL = Run(|it| Ok(tags(it, 0).has_tag(tag(it, 1)).into()));
    "tags.has_exact" (tags: TAGS, tag: TAG) -> BOOL = Run(|it| Ok(tags(it, 0).has_tag_exact(tag(it, 1)).into()));
    "tags.has_any" (tags: TAGS, others: TAGS) -> BOOL = Run(|it| Ok(tags(it, 0).has_any(tags(it, 1)).into()));
    "tags.has_all" (tags: TAGS, others: TAGS) -> BOOL = Run(|it| Ok(tags(it, 0).has_all(tags(it, 1)).into()));
    "tags.has_any_exact" (tags: TAGS, others: TAGS) -> BOOL = Run(|it| Ok(tags(it, 0).has_any_exact(tags(it, 1)).into()));
    "tags.has_all_exact" (tags: TAGS, others: TAGS) -> BOOL = Run(|it| Ok(tags(it, 0).has_all_exact(tags(it, 1)).into()));
    "tags.matches_query" (tags: TAGS, query: QUERY) -> BOOL =
        Run(|it| Ok(it.get::<GameplayTagQuery>(1).matches(tags(it, 0)).into()));
    "tags.filter" (tags: TAGS, others: TAGS) -> TAGS = Run(|it| Ok(tags(it, 0).filter(tags(it, 1)).into()));
    "tags.length" (tags: TAGS) -> INT = Run(|it| Ok((tags(it, 0).len() as i64).into()));

    "tags.add" (tags: TAGS, tag: TAG) -> BOOL = Change(|all, rest| change(all, rest, |all, &tag| all.insert(tag)));
    "tags.remove" (tags: TAGS, tag: TAG) -> BOOL = Change(|all, rest| change(all, rest, |all, &tag| all.remove(tag)));
    "tags.add_all" (tags: TAGS, others: TAGS) =
        Change(|all, rest| change(all, rest, |all, others: &GameplayTagContainer| all.extend(others)));
    "tags.remove_all" (tags: TAGS, others: TAGS) =
        Change(|all, rest| change(all, rest, |all, others: &GameplayTagContainer| all.retain(|it| !others.has_tag_exact(it))));
}

fn tag(of: &Arguments<'_, '_>, index: usize) -> GameplayTag {
    *of.get(index)
}

fn tags<'a>(of: &Arguments<'a, '_>, index: usize) -> &'a GameplayTagContainer {
    of.get(index)
}

fn change<T: 'static, R: Into<Value>>(
    all: ValueMut<'_>,
    rest: std::vec::IntoIter<Value>,
    change: fn(&mut GameplayTagContainer, &T) -> R,
) -> Result<Value> {
    let inputs = all.downcast_mut().zip(rest.as_slice()[0].downcast_ref());
    let (all, other) = inputs.expect("the graph was type-checked");
    Ok(change(all, other).into())
}
