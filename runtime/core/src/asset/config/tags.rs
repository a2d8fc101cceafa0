//! The sections that declare and redirect gameplay tags.

use std::collections::BTreeMap;

use super::apply::Applier;
use super::files::{Config, Located};
use super::globals::{listed, settings};
use super::sections::{TAG_SECTIONS, owner_of};
use crate::reflect::tags::GameplayTag;
use crate::reflect::type_of;
use crate::serial::Redirects;
use crate::serial::literal::syntax::{self, Assignment, expected};
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Name, Result};

/// Tags with their comments.
type Declared = BTreeMap<GameplayTag, String>;

impl Applier<'_> {
    /// The tags that `config` declares. Their redirects are added to `table`.
    pub(super) fn read_tags(&mut self, config: &Config, table: &mut Redirects) -> Result<Declared> {
        let mut declared = Declared::new();
        for title in TAG_SECTIONS {
            // A class of the program that has this section judges its lines.
            let is_ours = owner_of(&self.loader, title).is_err();
            let list_of = |line: &Located| {
                (config.files[line.file].name.to_lowercase(), line.setting.key.to_lowercase())
            };
            let mut lines = settings(config, &[title]);
            lines.sort_by_cached_key(list_of);
            for of_one_key in lines.chunk_by(|a, b| list_of(a) == list_of(b)) {
                for line in listed(of_one_key) {
                    let value = line.setting.literal(type_of::<(Name, Name)>());
                    match read_line(&line.setting.key, &value, &mut declared, table) {
                        Err(error) if is_ours => {
                            self.report(error, ErrorKind::Unsupported, line)?
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(declared)
    }
}

/// An error of the kind `Unsupported` is about a key that has no meaning here.
fn read_line(key: &str, value: &str, declared: &mut Declared, table: &mut Redirects) -> Result<()> {
    let field = |wanted: &str| {
        let mut fields = syntax::items(syntax::group(value)?).filter_map(Assignment::parse);
        fields.find(|it| it.name.eq_ignore_ascii_case(wanted)).map(|it| syntax::string(it.value))
    };
    let tag = |name| field(name).map(|text| text.parse::<GameplayTag>()).transpose();
    match &*key.to_ascii_lowercase() {
        "gameplaytaglist" | "restrictedgameplaytaglist" => {
            let tag = tag("Tag")?.filter(|tag| !tag.is_none());
            let tag = tag.ok_or_else(|| expected(r#"`(Tag="A.B",DevComment="..")`"#, value))?;
            declared.insert(tag, field("DevComment").unwrap_or_default().into_owned());
        }
        "gameplaytagredirects" => {
            let names = tag("OldTagName")?.filter(|tag| !tag.is_none()).zip(tag("NewTagName")?);
            let form = r#"`(OldTagName="A.B",NewTagName="A.C")`"#;
            let (old, new) = names.ok_or_else(|| expected(form, value))?;
            table.add_tag(old.as_str(), new.as_str());
        }
        "importtagsfromconfig" if value.eq_ignore_ascii_case("true") => {}
        _ => {
            let message = format!(
                "the line was skipped: `{}` has no effect here; tags come from `GameplayTagList` and \
                 `GameplayTagRedirects`",
                excerpt(key)
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    }
    Ok(())
}
