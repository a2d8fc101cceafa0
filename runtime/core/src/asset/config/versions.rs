//! The versions that a save states on each of its lines, and the migration of a class's older lines.
//!
//! Older lines are rewritten in memory, so the rest of this module sees only present versions.

use foldhash::HashMap;

use super::apply::Applier;
use super::files::File;
use super::ini::Rewrites;
use super::lines::{Content, Setting};
use super::operators::Operator;
use super::sections::{config_properties, file_name, owner_of, property_for};
use super::value::lines_for;
use crate::reflect::{Class, Property, Value, ValueRef};
use crate::serial::layout::Layout;
use crate::serial::node::{Fields, Node, Unread, key};
use crate::serial::text::line_start;
use crate::{Error, Result};

/// The present versions of `class` and its bases, such as `$version=0`.
pub(super) fn present_versions(class: &'static Class) -> String {
    let levels = &Layout::of(class).levels;
    let own = levels.iter().find(|level| level.key == key::VERSION).map_or(0, |it| it.version);
    let bases = levels.iter().filter(|level| level.key != key::VERSION);
    let bases: String = bases.map(|level| format!(",{}={}", level.key, level.version)).collect();
    format!("{}={own}{bases}", key::VERSION)
}

fn parse_versions(versions: &str) -> Fields<'_> {
    let pairs = versions.split(',').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs
        .map(|(key, number)| {
            (key.into(), number.parse().map_or(Node::Str(number.into()), Node::UInt))
        })
        .collect()
}

/// A line that states its versions.
struct SavedLine<'a> {
    setting: &'a Setting,
    versions: &'a str,
    title: &'a str,
    /// The indices in the file of this line, and of its section's title.
    index: usize,
    heading: usize,
}

/// Groups the lines whose `name` is the same without case, in the order of their first lines.
fn group_by(
    lines: Vec<SavedLine<'_>>,
    name: fn(&SavedLine<'_>) -> String,
) -> Vec<Vec<SavedLine<'_>>> {
    let (mut groups, mut indices) = (Vec::<Vec<_>>::new(), HashMap::default());
    for line in lines {
        let index = *indices.entry(name(&line).to_lowercase()).or_insert(groups.len());
        groups.resize_with(indices.len(), Vec::new);
        groups[index].push(line);
    }
    groups
}

/// The one literal that a save's lines for a key amount to.
fn literal_of(lines: &[SavedLine<'_>], property: Option<&Property>) -> String {
    let text = |line: &Setting| match property {
        Some(property) => line.literal(property.ty()).into_owned(),
        None => line.value.clone(),
    };
    match lines {
        [.., last] if last.setting.operator == Operator::Set => text(last.setting),
        _ => {
            let adds =
                |line: &&Setting| matches!(line.operator, Operator::Add | Operator::AddUnique);
            let items: Vec<_> =
                lines.iter().map(|line| line.setting).filter(adds).map(text).collect();
            format!("({})", items.join(","))
        }
    }
}

fn field<'v>(values: &'v Value, property: &Property) -> Option<ValueRef<'v>> {
    values.as_ref().as_struct()?.get(property)
}

impl Applier<'_> {
    /// Brings the saved lines of `file` up to the present versions of their classes.
    pub(super) fn migrate(&mut self, file: &mut File) -> Result<()> {
        let (mut saved, mut heading, mut rewrites) = (Vec::new(), 0, Rewrites::default());
        for (index, (title, line)) in file.ini.in_sections().enumerate() {
            match &line.content {
                Content::Section(_) => heading = index,
                Content::Setting(setting @ Setting { versions: Some(versions), .. }) => {
                    saved.push(SavedLine { setting, versions, title, index, heading });
                }
                _ => {}
            }
        }
        for group in group_by(saved, |line| format!("{}]{}", line.title, line.versions)) {
            let Ok((class, _)) = owner_of(&self.loader, group[0].title) else { continue };
            if file_name(class).is_some_and(|name| name.eq_ignore_ascii_case(&file.name)) {
                let line = line_start(file.ini.lines[group[0].index].number);
                let locate = |error: Error| error.at(line).in_file(file.label());
                let mark = self.loader.notes.mark();
                let done = self.migrate_group(file, class, group, &mut rewrites);
                self.faults.extend(self.loader.notes.locate(mark, done, locate).err());
            }
        }
        file.ini.rewrite(&rewrites)
    }

    /// Migrates the lines of one section that state the same versions.
    fn migrate_group(
        &mut self,
        file: &File,
        class: &'static Class,
        group: Vec<SavedLine<'_>>,
        rewrites: &mut Rewrites,
    ) -> Result<()> {
        let SavedLine { versions: old_versions, heading, .. } = group[0];
        let mut older = self.loader.older_levels(class, &parse_versions(old_versions))?;
        older.retain(|(level, _)| level.hook().is_some());
        if older.is_empty() {
            return Ok(());
        }
        let keys = group_by(group, |line| line.setting.key.clone());
        let properties: Vec<_> = keys
            .iter()
            .map(|lines| property_for(&self.loader, class, &lines[0].setting.key))
            .collect();
        let texts: Vec<_> =
            keys.iter().zip(&properties).map(|it| literal_of(it.0, *it.1)).collect();
        let saved: Fields<'_> = (keys.iter().zip(&texts))
            .map(|(lines, text)| {
                ((&*lines[0].setting.key).into(), Node::Unread(Unread::Literal(text)))
            })
            .collect();

        self.loader.text.is_saved = true;
        let (mut values, mut fits) = (Value::default_of(class.ty()), Vec::new());
        for ((_, node), property) in saved.iter().zip(&properties) {
            let notes = self.loader.aside(&mut |loader| {
                let into = property.and_then(|it| values.as_mut().as_struct()?.get(it));
                into.map_or(Ok(()), |into| loader.assign(node, into).map(drop))
            })?;
            fits.push(!notes.has_losses());
        }
        let before = values.clone();
        let was_read = self.loader.run_hooks(&older, &saved, values.as_mut())?;

        let (versions, graph) = (present_versions(class), &self.graph);
        let is_changed = |property| field(&values, property) != field(&before, property);
        let lines_of = |key: &str, property| {
            lines_for(graph, key, field(&values, property).expect("the class has it"), &versions)
        };
        for (index, lines) in keys.iter().enumerate() {
            let new = match properties[index] {
                Some(it) if is_changed(it) || was_read[index] && !fits[index] => {
                    Some(lines_of(&lines[0].setting.key, it)?)
                }
                None if was_read[index] => Some(Vec::new()),
                _ => None,
            };
            let is_replaced = new.is_some();
            let mut new = new.unwrap_or_default();
            for &SavedLine { index: at, setting, .. } in lines {
                let comment = setting.comment.trim();
                let mut text = std::mem::take(&mut new);
                if !is_replaced {
                    text.push(file.ini.lines[at].raw.trim_end().replace(old_versions, &versions));
                } else if !comment.is_empty() {
                    text.push(comment.to_owned());
                }
                rewrites.insert(at, text);
            }
        }
        // A hook that read no saved value has only changed the defaults, which need no lines.
        for property in config_properties(class).filter(|_| was_read.contains(&true)) {
            let is_stated = properties.iter().flatten().any(|it| it.name() == property.name());
            if is_changed(property) && !is_stated {
                // First in the section, so that a line which states the property outright wins.
                let title = file.ini.lines[heading].raw.trim_end().to_owned();
                let lines = lines_of(property.name(), property)?;
                rewrites.entry(heading).or_insert(vec![title]).extend(lines);
            }
        }
        Ok(())
    }
}
