//! The `[CoreRedirects]` section.

use std::borrow::Cow;

use crate::serial::Redirects;
use crate::serial::text::syntax::{self, Assignment, expected};
use crate::{Error, ErrorKind, Result};

/// The last part of `Owner.Member` or `Enum::Variant`.
fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    let message = format!("{what} is not supported, so this redirect was skipped");
    Error::new(ErrorKind::Unsupported, message)
}

/// The old and new name of each `(old, new)` in a list.
fn value_changes(text: &str) -> Option<Vec<(Cow<'_, str>, Cow<'_, str>)>> {
    let pair = |item| match syntax::items(syntax::group(item)?).collect::<Vec<_>>()[..] {
        [old, new] => Some((syntax::string(old), syntax::string(new))),
        _ => None,
    };
    syntax::items(syntax::group(text)?).map(pair).collect()
}

/// Adds the redirect of one line. An error of the kind `Unsupported` is about a well-formed one.
pub(super) fn add(redirects: &mut Redirects, key: &str, value: &str) -> Result<()> {
    let malformed = || expected(r#"`(OldName="..",NewName="..")`"#, value);
    let (mut old, mut new, mut changes, mut by_substring) = (None, None, Vec::new(), false);
    // Unreal does not miss the last parenthesis, so files in use lack it.
    let closed = format!("{value})");
    let inner = syntax::group(value).or_else(|| syntax::group(&closed));
    for item in syntax::items(inner.ok_or_else(malformed)?) {
        let Assignment { name, value, .. } = Assignment::parse(item).ok_or_else(malformed)?;
        let is_on = crate::serial::text::number::boolean(value).ok();
        match &*name.to_ascii_lowercase() {
            "oldname" => old = Some(syntax::string(value)),
            "newname" => new = Some(syntax::string(value)),
            "valuechanges" => {
                let pairs = value_changes(value);
                changes = pairs.ok_or_else(|| expected(r#"`(("Old","New"), ..)`"#, value))?;
            }
            "matchsubstring" => by_substring = is_on.ok_or_else(malformed)?,
            _ if is_on == Some(false) => {}
            _ => return Err(unsupported(format_args!("the option `{name}`"))),
        }
    }
    let old = old.ok_or_else(malformed)?;
    let new = new.or_else(|| (!changes.is_empty()).then(|| old.clone())).ok_or_else(malformed)?;
    if by_substring && !(old.starts_with('/') && old.ends_with('/') && new.ends_with('/')) {
        return Err(unsupported(
            "`MatchSubstring`, on anything but a folder such as `/Game/Old/`,",
        ));
    }
    // An old name that stands alone is a member of the type that the new name is in, or of any.
    let owner = old.rsplit_once('.').or(new.rsplit_once('.')).map_or("", |(owner, _)| owner);
    match key.to_ascii_lowercase().strip_suffix("redirects") {
        Some("class" | "struct" | "enum") => {
            // Unreal's paths keep the `E` of an enum, and Rust's names seldom have one.
            for (before, after) in &changes {
                redirects.add_variant(&new, last_part(before), last_part(after));
                if let Some(owner) = last_part(&new).strip_prefix('E') {
                    redirects.add_variant(owner, last_part(before), last_part(after));
                }
            }
            redirects.add_type(&old, &new)
        }
        Some("property") => redirects.add_property(owner, last_part(&old), last_part(&new)),
        Some("function") => redirects.add_function(owner, last_part(&old), last_part(&new)),
        Some("package") => redirects.add_package(&old, &new),
        Some("object") => redirects.add_object(&old, &new),
        _ => return Err(unsupported(format_args!("`{key}`"))),
    };
    Ok(())
}
