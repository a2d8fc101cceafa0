//! Forgiving look-up of names that come from text, and suggestions when it fails.
//!
//! ```
//! use uobject::lookup;
//!
//! assert!(lookup::loosely_equal("MaxHealth", "max_health"));
//! assert_eq!(lookup::suggest("helth", ["health", "speed"]), "; did you mean `health`?");
//! ```

use crate::Error;

/// Something that text can name.
pub(crate) trait Named {
    /// Its name in the source code.
    fn current_name(&self) -> &str;

    /// Whether `is_match` accepts one of its `renamed_from` names.
    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool;

    /// Whether Unreal would spell it with a `b` in front.
    fn is_boolean(&self) -> bool {
        false
    }
}

impl<T: Named + ?Sized> Named for &T {
    fn current_name(&self) -> &str {
        (**self).current_name()
    }

    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool {
        (**self).was_named(is_match)
    }

    fn is_boolean(&self) -> bool {
        (**self).is_boolean()
    }
}

/// The characters of `text` in lower case, without underscores.
pub(super) fn fold_loosely(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().filter(|&c| c != '_').flat_map(char::to_lowercase)
}

/// Whether two names are equal when case and underscores are ignored.
#[must_use]
pub fn loosely_equal(a: &str, b: &str) -> bool {
    fold_loosely(a).eq(fold_loosely(b))
}

/// `name` without the `b` that Unreal puts before a boolean, as in `bHidden`.
pub(crate) fn strip_bool_prefix(name: &str) -> Option<&str> {
    name.strip_prefix('b').filter(|rest| rest.starts_with(char::is_uppercase))
}

/// Whether one name is the other with that `b`.
pub(crate) fn differ_by_bool_prefix(a: &str, b: &str) -> bool {
    let is_prefixed =
        |long, short| strip_bool_prefix(long).is_some_and(|it| loosely_equal(it, short));
    is_prefixed(a, b) || is_prefixed(b, a)
}

/// All the items that `text` names under the first rule that names any: the exact name, a former
/// name, either without case and underscores, then without Unreal's `b` prefix on booleans, then all
/// of those for its [`authored_name`].
pub(crate) fn candidates<T: Named>(items: impl Iterator<Item = T> + Clone, text: &str) -> Vec<T> {
    let unprefixed = text.strip_prefix(['b', 'B']);
    let loose = |item: &T, text: &str| {
        loosely_equal(item.current_name(), text) || item.was_named(&|old| loosely_equal(old, text))
    };
    // `bLocked` is the boolean `locked` rather than `blocked`.
    let is_prefixed = strip_bool_prefix(text).is_some();
    let boolean = |item: &T| item.is_boolean() && unprefixed.is_some_and(|rest| loose(item, rest));
    let rules: [&dyn Fn(&T) -> bool; 6] = [
        &|item| item.current_name() == text,
        &|item| item.was_named(&|old| old == text),
        &|item| is_prefixed && boolean(item),
        &|item| loose(item, text),
        &boolean,
        &|item| item.is_boolean() && item.was_named(&|old| differ_by_bool_prefix(old, text)),
    ];
    let mut matches = rules.iter().map(|rule| items.clone().filter(rule).collect::<Vec<_>>());
    matches.find(|found| !found.is_empty()).unwrap_or_else(|| {
        let authored = authored_name(text);
        // Only one suffix comes off, so that a long name cannot recurse deeply.
        let is_member = authored != text && authored_name(authored) == authored;
        if is_member { candidates(items.clone(), authored) } else { Vec::new() }
    })
}

/// `name` without the number and the GUID that Unreal appends to a member of a Blueprint struct.
pub(crate) fn authored_name(name: &str) -> &str {
    let authored = || {
        let (rest, guid) = name.rsplit_once('_')?;
        let (authored, number) = rest.rsplit_once('_')?;
        let is_guid = guid.len() == 32 && guid.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_guid && number.parse::<u32>().is_ok()).then_some(authored)
    };
    authored().unwrap_or(name)
}

/// The one item that `text` names under the rules of [`candidates`].
pub(crate) fn find<T: Named>(items: impl Iterator<Item = T> + Clone, text: &str) -> Option<T> {
    let mut found = candidates(items, text);
    found.pop().filter(|_| found.is_empty())
}

/// Up to three of `names` that resemble `text`, the nearest first.
#[must_use]
pub fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    nearest_among(text, &mut names.into_iter())
}

fn nearest_among<'a>(text: &str, names: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    // The distance is quadratic, and `text` may come from a damaged file.
    let wanted: String = fold_loosely(text).take(128).collect();
    let mut scored: Vec<(usize, &str)> = Vec::new();
    for name in names {
        let known: String = fold_loosely(name).collect();
        let distance = strsim::osa_distance(&wanted, &known);
        if distance <= wanted.len().div_ceil(3) || (wanted.len() > 2 && known.contains(&wanted)) {
            scored.push((distance, name));
        }
    }
    scored.sort_unstable();
    scored.dedup();
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

/// The end of a "no such thing" message: `; did you mean ..?`, or else the choices if they are few.
#[must_use]
pub fn suggest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    suggest_among(text, &mut names.into_iter())
}

/// `; did you mean ..?` with the nearest of `names`, or else `; ` and the `cure`.
#[must_use]
pub fn suggest_or<'a>(text: &str, names: impl IntoIterator<Item = &'a str>, cure: &str) -> String {
    match &nearest(text, names)[..] {
        [] => format!("; {cure}"),
        near => format!("; did you mean `{}`?", near.join("` or `")),
    }
}

impl Error {
    /// Ends the message as [`suggest`] does, once it is read.
    pub(crate) fn suggesting(
        self,
        text: &str,
        names: impl Iterator<Item = &'static str> + Clone + Send + Sync + 'static,
    ) -> Self {
        let text = text.to_owned();
        self.with_hint(move || suggest(&text, names.clone()))
    }
}

fn suggest_among(text: &str, names: &mut dyn Iterator<Item = &str>) -> String {
    let names: Vec<&str> = names.collect();
    let near = nearest(text, names.iter().copied());
    if !near.is_empty() {
        format!("; did you mean `{}`?", near.join("` or `"))
    } else if (1..=12).contains(&names.len()) {
        format!("; choose from `{}`", names.join("`, `"))
    } else {
        String::new()
    }
}
