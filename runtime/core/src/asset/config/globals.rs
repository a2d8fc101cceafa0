//! The sections that belong to the heap itself: redirects and the collector's settings.

use super::apply::{Applier, Elements};
use super::files::File;
use super::ini::{Content, Operator, Setting};
use super::sections::VARIABLE_SECTIONS;
use super::{Config, redirects};
use crate::compact::TextMap;
use crate::reflect::type_of;
use crate::serial::text::{line_start, syntax};
use crate::serial::{NoteKind, Redirects};
use crate::{Error, ErrorKind, GcSettings, Name, Result};

/// A setting, with its file and line.
type Found<'a> = (&'a File, usize, &'a Setting);

fn settings<'a>(config: &'a Config, sections: &[&str]) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for file in &config.files {
        for (title, line) in file.ini.in_sections() {
            if let Content::Setting(setting) = &line.content
                && sections.iter().any(|it| it.eq_ignore_ascii_case(title))
            {
                found.push((file, line.number, setting));
            }
        }
    }
    found
}

impl Applier<'_> {
    /// Makes `error` a note if it is of the kind that is `skipped`, and a fault otherwise.
    fn sort(
        &mut self,
        error: Error,
        skipped: ErrorKind,
        (file, line, setting): Found<'_>,
    ) -> Result<()> {
        let error = file.blame(error.at(line_start(line)));
        if error.kind() == skipped {
            return self.loader.notes.add(NoteKind::UnknownProperty, &setting.key, || error);
        }
        self.faults.push(error);
        Ok(())
    }
}

pub(super) fn add_redirects(
    config: &Config,
    table: &mut Redirects,
    applier: &mut Applier<'_>,
) -> Result<()> {
    let mut lists = TextMap::default();
    for found @ (_, _, setting) in settings(config, &["CoreRedirects"]) {
        let list = lists.or_insert(&setting.key.to_ascii_lowercase(), Elements::default());
        // A line that lacks its `+` is still meant as one more redirect.
        let operator =
            if setting.operator == Operator::Set { Operator::AddUnique } else { setting.operator };
        list.apply(operator, &setting.value, found);
    }
    for list in lists.into_values() {
        for found @ (_, _, setting) in list.finish() {
            let added =
                redirects::add(table, &setting.key, &setting.literal(type_of::<(Name, Name)>()));
            added.or_else(|error| applier.sort(error, ErrorKind::Unsupported, found))?;
        }
    }
    Ok(())
}

/// `current` with each `gc.` variable applied. Other variables are left to the program.
pub(super) fn collector_settings(
    config: &Config,
    current: &GcSettings,
    applier: &mut Applier<'_>,
) -> Result<GcSettings> {
    let mut changed = current.clone();
    for found @ (_, _, setting) in settings(config, &VARIABLE_SECTIONS) {
        if setting.key.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("gc.")) {
            let value = syntax::string(setting.split_remark(type_of::<f64>()).0);
            let number = value.strip_suffix('f').filter(|number| number.parse::<f64>().is_ok());
            let set =
                changed.set(&crate::serial::node::excerpt(&setting.key), number.unwrap_or(&value));
            set.or_else(|error| applier.sort(error, ErrorKind::NotFound, found))?;
        }
    }
    Ok(changed)
}
