//! The sections that belong to the heap itself: redirects and the collector's settings.

use std::borrow::Cow;

use super::apply::Applier;
use super::files::{Config, Located};
use super::operators::{Operator, OperatorList};
use super::sections::VARIABLE_SECTIONS;
use crate::reflect::type_of;
use crate::serial::literal::syntax::{self, Assignment, expected};
use crate::serial::node::excerpt;
use crate::serial::{NoteKind, Redirects};
use crate::{Error, ErrorKind, GcSettings, Name, Result};

/// The settings in the sections with these titles, in any file.
pub(super) fn settings(config: &Config, titles: &[&str]) -> Vec<Located> {
    let mut found = Vec::new();
    for (index, file) in config.files.iter().enumerate() {
        for (title, line) in file.ini.in_sections() {
            if titles.iter().any(|it| it.eq_ignore_ascii_case(title)) {
                found.extend(Located::new(config, index, line));
            }
        }
    }
    found
}

/// What the lines of one key leave in its list. A line that lacks its `+` is one more element, as in
/// the files of the folder `Tags`, which have no signs.
pub(super) fn listed(of_one_key: &[Located]) -> impl Iterator<Item = &Located> {
    let mut list = OperatorList::new();
    for line in of_one_key {
        let operator = match line.setting.operator {
            Operator::Set => Operator::AddUnique,
            operator => operator,
        };
        list.apply(operator, line.setting.value.clone(), line);
    }
    list.finish()
}

impl Applier<'_> {
    /// Makes `error` a note if it is of the kind that is `skipped`, and a fault otherwise.
    pub(super) fn report(
        &mut self,
        error: Error,
        skipped: ErrorKind,
        line: &Located,
    ) -> Result<()> {
        let error = line.locate(error);
        if error.kind() == skipped {
            return self.loader.notes.add(NoteKind::UnknownProperty, &line.setting.key, || error);
        }
        self.faults.push(error);
        Ok(())
    }

    /// Adds `[CoreRedirects]` to `table`.
    pub(super) fn add_redirects(&mut self, config: &Config, table: &mut Redirects) -> Result<()> {
        let mut lines = settings(config, &["CoreRedirects"]);
        lines.sort_by_cached_key(|line| line.setting.key.to_ascii_lowercase());
        for of_one_key in lines.chunk_by(|a, b| a.setting.key.eq_ignore_ascii_case(&b.setting.key))
        {
            for line in listed(of_one_key) {
                let value = line.setting.literal(type_of::<(Name, Name)>());
                add_redirect(table, &line.setting.key, &value)
                    .or_else(|error| self.report(error, ErrorKind::Unsupported, line))?;
            }
        }
        Ok(())
    }

    /// Applies each `gc.` variable to `gc`. Other variables are left to the program.
    pub(super) fn set_gc_variables(&mut self, config: &Config, gc: &mut GcSettings) -> Result<()> {
        for line @ Located { setting, .. } in &settings(config, &VARIABLE_SECTIONS) {
            if setting.key.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("gc.")) {
                let value = syntax::string(setting.split_comment(type_of::<f64>()).0);
                let number = value.strip_suffix('f').filter(|it| it.parse::<f64>().is_ok());
                gc.set(&excerpt(&setting.key), number.unwrap_or(&value)).or_else(|error| {
                    let is_known = error.kind() == ErrorKind::Unsupported;
                    let skipped = if is_known { error.kind() } else { ErrorKind::NotFound };
                    self.report(error, skipped, line)
                })?;
            }
        }
        Ok(())
    }
}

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
fn add_redirect(redirects: &mut Redirects, key: &str, value: &str) -> Result<()> {
    let malformed = || expected(r#"`(OldName="..",NewName="..")`"#, value);
    let (mut old, mut new, mut changes, mut by_substring) = (None, None, Vec::new(), false);
    // Unreal does not miss the last parenthesis, so files in use lack it.
    let closed = format!("{value})");
    let inner = syntax::group(value).or_else(|| syntax::group(&closed));
    for item in syntax::items(inner.ok_or_else(malformed)?) {
        let Assignment { name, value, .. } = Assignment::parse(item).ok_or_else(malformed)?;
        let is_on = crate::serial::literal::number::boolean(value).ok();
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
