//! Gameplay tags, their containers and their queries, as the structs that they are in Unreal.

use std::borrow::Cow;

use super::native::{fields, word};
use super::syntax;
use crate::reflect::tags::{GameplayTag, GameplayTagContainer, GameplayTagQuery};
use crate::reflect::{Kind, Type, ValueRef};
use crate::serial::Limits;
use crate::serial::node::Unread;
use crate::{Error, ErrorKind, Result};

/// The name in `(TagName="A.B")`.
pub(crate) fn tag_name(text: Unread<'_>) -> Option<Cow<'_, str>> {
    let [name] = fields(text, ["TagName"])?;
    word(Some(name?))
}

/// The list in `(GameplayTags=(..))`. The parents that may stand beside it follow from it.
pub(crate) fn tag_list(text: Unread<'_>) -> Option<Unread<'_>> {
    let [tags, _] = fields(text, ["GameplayTags", "ParentTags"])?;
    Some(tags.unwrap_or(Unread::Literal("")))
}

/// Whether `ty` is a tag or a container, and `text` is its struct. That is no newtype around it.
pub(crate) fn is_struct_of(text: Unread<'_>, ty: &Type) -> bool {
    ty.is_gameplay_tag() && tag_name(text).is_some()
        || ty.is::<GameplayTagContainer>() && tag_list(text).is_some()
}

/// The list of tags and the list of bytes that an `FGameplayTagQuery` is.
pub(crate) fn query_parts(text: Unread<'_>) -> Option<[Unread<'_>; 2]> {
    let names = [
        "TagDictionary",
        "QueryTokenStream",
        "TokenStreamVersion",
        "UserDescription",
        "AutoDescription",
    ];
    let [tags, tokens, ..] = fields(text, names)?;
    Some([tags, tokens].map(|part| part.unwrap_or(Unread::Literal(""))))
}

/// The tokens are a version, whether there is an expression, and that expression: its kind, a count,
/// and that many expressions or indices of `tags`.
pub(crate) fn decode_query(
    tags: &[GameplayTag],
    tokens: &[u8],
    limits: &Limits,
) -> Result<GameplayTagQuery> {
    match tokens {
        [] | [0, 0] => Ok(GameplayTagQuery::Empty),
        [0, 1, rest @ ..] => {
            let mut rest = rest;
            let query = decode(tags, &mut rest, limits, 0)?;
            if rest.is_empty() { Ok(query) } else { Err(malformed()) }
        }
        _ => Err(malformed()),
    }
}

fn malformed() -> Error {
    let message = "the `QueryTokenStream` is no expression over its `TagDictionary`; export the query \
                   again, or write it as `AnyTags((\"A.B\"))`";
    Error::new(ErrorKind::Syntax, message)
}

fn decode(
    tags: &[GameplayTag],
    tokens: &mut &[u8],
    limits: &Limits,
    depth: usize,
) -> Result<GameplayTagQuery> {
    use GameplayTagQuery::{
        AllOf, AllTags, AllTagsExact, AnyOf, AnyTags, AnyTagsExact, NoTags, NoneOf,
    };
    let (&[kind, count], rest) = tokens.split_first_chunk().ok_or_else(malformed)?;
    *tokens = rest;
    if let 4..=6 = kind {
        let depth = limits.deeper(depth)?;
        let parts = (0..count).map(|_| decode(tags, tokens, limits, depth));
        return parts.collect::<Result<_>>().map([AnyOf, AllOf, NoneOf][usize::from(kind - 4)]);
    }
    let indices = tokens.split_off(..usize::from(count)).ok_or_else(malformed)?;
    let named = indices.iter().map(|&index| tags.get(usize::from(index)).copied());
    let named = named.collect::<Option<_>>().ok_or_else(malformed)?;
    match kind {
        1..=3 => Ok([AnyTags, AllTags, NoTags][usize::from(kind - 1)](named)),
        7 => Ok(AnyTagsExact(named)),
        8 => Ok(AllTagsExact(named)),
        _ => Err(malformed()),
    }
}

/// `None` if a count or an index does not fit a byte, or a part is empty.
fn encode(query: &GameplayTagQuery, tags: &mut Vec<GameplayTag>, out: &mut Vec<u8>) -> Option<()> {
    use GameplayTagQuery as Query;
    let none = &GameplayTagContainer::new();
    let (kind, named, parts): (u8, _, &[Query]) = match query {
        Query::Empty => return None,
        Query::AnyTags(named) => (1, named, &[]),
        Query::AllTags(named) => (2, named, &[]),
        Query::NoTags(named) => (3, named, &[]),
        Query::AnyOf(parts) => (4, none, parts),
        Query::AllOf(parts) => (5, none, parts),
        Query::NoneOf(parts) => (6, none, parts),
        Query::AnyTagsExact(named) => (7, named, &[]),
        Query::AllTagsExact(named) => (8, named, &[]),
    };
    out.extend([kind, u8::try_from(named.len() + parts.len()).ok()?]);
    for tag in named {
        let index = tags.iter().position(|&known| known == tag).unwrap_or(tags.len());
        tags.extend((index == tags.len()).then_some(tag));
        out.push(u8::try_from(index).ok()?);
    }
    parts.iter().try_for_each(|part| encode(part, tags, out))
}

fn write_tag(tag: GameplayTag, out: &mut String) {
    out.push_str("(TagName=");
    syntax::quote(if tag.is_none() { "" } else { tag.as_str() }, out);
    out.push(')');
}

fn write_list(tags: &mut dyn Iterator<Item = GameplayTag>, out: &mut String) {
    out.push('(');
    for (index, tag) in tags.enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        write_tag(tag, out);
    }
    out.push(')');
}

/// Writes `value` if it is a tag or a container, or a query `for_unreal`. Returns how deep it nests.
pub(crate) fn write(value: ValueRef<'_>, for_unreal: bool, out: &mut String) -> Option<usize> {
    let value = value.unboxed();
    match value.ty().kind() {
        Kind::Adapted(_) if value.ty().is_gameplay_tag() => {
            write_tag(*value.downcast_ref()?, out);
            return Some(1);
        }
        Kind::Set(_) => {
            let tags: &GameplayTagContainer = value.downcast_ref()?;
            out.push_str("(GameplayTags=");
            write_list(&mut tags.iter(), out);
        }
        Kind::Enum(_) if for_unreal => {
            let (mut tags, mut tokens) = (Vec::new(), vec![0, 1]);
            match value.downcast_ref()? {
                GameplayTagQuery::Empty => tokens.clear(),
                query => encode(query, &mut tags, &mut tokens)?,
            }
            out.push_str("(TokenStreamVersion=0,TagDictionary=");
            write_list(&mut tags.into_iter(), out);
            let tokens = Vec::from_iter(tokens.iter().map(u8::to_string)).join(",");
            out.extend([",QueryTokenStream=(", &tokens, ")"]);
        }
        _ => return None,
    }
    out.push(')');
    Some(3)
}
