//! Keeping the keys of localised texts whose words are edited.

use foldhash::HashMap;

use super::route::{self, Step, each_leaf};
use super::rules::len_of;
use crate::Result;
use crate::reflect::{Property, Text, TextIdentity, Value, ValueRef, View};

/// Each text in `value`, with the route to it.
fn texts_in(value: ValueRef<'_>) -> Vec<(Vec<Step>, Text)> {
    let mut found = Vec::new();
    each_leaf(value, &mut Vec::new(), &mut |route, leaf| {
        if let View::Text(text) = leaf.view() {
            found.push((route.to_vec(), text.clone()));
        }
    });
    found
}

/// Gives each text of `new` that has no identity that of the text in `old` which it stands for.
/// That is one with the same words in the same field of any element, or else the one in its place.
pub(super) fn keep_identities(new: &mut Value, old: ValueRef<'_>) -> Result<()> {
    let is_plain = |text: &Text| *text.identity() == TextIdentity::None;
    let given = texts_in(new.as_ref());
    if !given.iter().any(|(_, text)| is_plain(text)) {
        return Ok(());
    }
    let words = |route: &[Step], text: &Text| {
        let field = route.iter().rev().find_map(Step::property).map(std::ptr::from_ref::<Property>);
        (field, text.as_str().to_owned())
    };
    // The old texts that no new one has the words of, last first.
    let mut unclaimed = HashMap::<_, Vec<Text>>::default();
    for (route, text) in texts_in(old).into_iter().rev() {
        unclaimed.entry(words(&route, &text)).or_default().push(text);
    }
    let mut claim = |route: &[Step], text: &Text| unclaimed.get_mut(&words(route, text))?.pop();
    let same_words = Vec::from_iter(given.iter().map(|(route, text)| claim(route, text)));
    for ((route, text), same_words) in given.iter().zip(same_words) {
        let in_place = || {
            let len = |value, steps| len_of(route::read(value, &route[..steps])?.get());
            let is_shifted =
                |at| matches!(route[at], Step::Nth(_)) && len(old, at) != len(new.as_ref(), at);
            let found = route::read(old, route).filter(|_| !(0..route.len()).any(is_shifted))?;
            let found = found.get().downcast_ref::<Text>()?.clone();
            claim(route, &found).map(|_| found)
        };
        if let Some(source) = same_words.or_else(in_place).filter(|_| is_plain(text)) {
            let keyed = Text::with_identity(text.as_str(), source.identity().clone());
            route::write(new.as_mut(), route, keyed.into())?;
        }
    }
    Ok(())
}
