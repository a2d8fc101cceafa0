//! Finding what the user meant.

use super::{Spec, Target, table};

/// A name without its case and underscores, which is all that tells Unreal's spelling from ours.
pub(super) fn fold(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = fold(name);
    // Unreal prefixes booleans with `b`, which is one edit even in the shortest name.
    let limit = (name.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &fold(candidate)), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// "; did you mean `x`?" if a candidate is close to `name`. Otherwise `lead` and all the candidates.
pub(crate) fn did_you_mean(name: &str, candidates: &[&str], lead: &str) -> String {
    match nearest(name, candidates.iter().copied()) {
        Some(near) => format!("; did you mean `{near}`?"),
        None => format!("; {lead} `{}`", candidates.join("`, `")),
    }
}

/// What to say about a key that `target` does not take.
pub(super) enum Guess {
    /// The same name in another case, as Unreal spells it.
    Respelt(&'static Spec),
    /// A specifier of other kinds of item; the text says which.
    Elsewhere(&'static str, String),
    Misspelt(&'static Spec),
    Unknown,
}

pub(super) fn guess(name: &str, target: Target) -> Guess {
    let folded = fold(name);
    if let Some(spec) = table::of(target).find(|spec| fold(spec.name) == folded) {
        return Guess::Respelt(spec);
    }
    let homes: Vec<_> = table::all().filter(|spec| fold(spec.name) == folded).collect();
    if let Some(first) = homes.first() {
        let mut places: Vec<_> = (homes.iter().flat_map(|spec| spec.targets))
            .map(|home| format!("{} (`#[{}]`)", home.noun(), home.attribute()))
            .collect();
        let last = places.pop().unwrap_or_default();
        let places =
            if places.is_empty() { last } else { format!("{} or {last}", places.join(", ")) };
        return Guess::Elsewhere(first.name, places);
    }
    nearest(name, table::of(target).map(|spec| spec.name))
        .and_then(|name| table::find(name, target))
        .map_or(Guess::Unknown, Guess::Misspelt)
}

/// What to write for a word that serde, Bevy, Godot or C++ has for one of our specifiers.
pub(super) fn translation(name: &str, target: Target) -> Option<(&'static Spec, &'static str)> {
    let (ours, cure) = match name {
        "base" | "parent" | "inherits" | "super" => ("extends", ""),
        "alias" => ("renamed_from", ""),
        "rename" => (
            "renamed_from",
            "files use the Rust name, so rename the item itself and list its old name in `renamed_from = \"old\"`; editors show `display_name = \"text\"`",
        ),
        "ignore" => ("skip", ""),
        "skip_serializing" | "skip_deserializing" => ("transient", ""),
        "val" | "init" | "value" if target != Target::Class => ("default", ""),
        "min" => ("clamp_min", ""),
        "max" => ("clamp_max", ""),
        "range" => ("clamp_min", "write `meta(clamp_min = .., clamp_max = ..)`"),
        "get" | "getter" => ("blueprint_getter", ""),
        "set" | "setter" => ("blueprint_setter", ""),
        "read_only" | "readonly" => ("visible_anywhere", ""),
        _ => return None,
    };
    Some((table::find(ours, target)?, cure))
}

/// `MaxStack` as `max_stack`, and `UIMin` as `ui_min`.
pub(crate) fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, &c) in chars.iter().enumerate() {
        if c.is_uppercase() && index > 0 && chars[index - 1] != '_' {
            let next_is_lower = chars.get(index + 1).is_some_and(|next| next.is_lowercase());
            if !chars[index - 1].is_uppercase() || next_is_lower {
                snake.push('_');
            }
        }
        snake.extend(c.to_lowercase());
    }
    snake
}
