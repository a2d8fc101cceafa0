//! Keeping the keys of localised texts whose words are edited.

use foldhash::HashMap;

use super::route::{self, Step};
use super::rules::len_of;
use crate::Result;
use crate::reflect::{Flow, OfType, Property, Text, TextIdentity, Value, ValueRef};

/// Each text in `value`, with the route to it.
fn texts_in(value: ValueRef<'_>) -> Vec<(Vec<Step>, Text)> {
    let mut found = Vec::new();
    value.visit::<OfType<Text>>(&mut |visit| {
        found.extend(visit.value().downcast_ref().map(|text: &Text| (visit.steps(), text.clone())));
        Flow::Enter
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
    let mut keyed = Vec::new();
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
            keyed.push((route, Text::with_identity(text.as_str(), source.identity().clone())));
        }
    }
    // A map's value is written before its key, since the route to it names the old key.
    keyed
        .into_iter()
        .rev()
        .try_for_each(|(route, text)| route::write(new.as_mut(), route, text.into()))
}
