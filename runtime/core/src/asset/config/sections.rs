//! Which lines of a [`Config`] belong to which class, object and property.

use foldhash::HashMap;

use super::files::{Config, File, Located};
use super::lines::{Content, Setting};
use super::operators::Operator;
use crate::reflect::{Class, ClassFlags, MetaValue, Property, PropertyFlags};
use crate::serial::NoteKind;
use crate::serial::literal::syntax;
use crate::serial::loader::Loader;
use crate::serial::node::{Operation, excerpt};
use crate::serial::text::line_start;
use crate::{Error, ErrorKind, Result};

/// The sections that hold the collector's settings.
pub(super) const VARIABLE_SECTIONS: [&str; 3] =
    ["ConsoleVariables", "SystemSettings", "/Script/Engine.GarbageCollectionSettings"];

/// The sections that declare gameplay tags.
pub(super) const TAG_SECTIONS: [&str; 3] = [
    "/Script/GameplayTags.GameplayTagsSettings",
    "/Script/GameplayTags.GameplayTagsList",
    "/Script/GameplayTags.RestrictedGameplayTagsList",
];

/// Whose section it is: a class's, or that of its objects with one lower-case name.
pub(super) type Owner = (&'static Class, Option<String>);

/// The file that `config = ..` names, on the class or an ancestor.
pub(super) fn file_name(class: &Class) -> Option<&'static str> {
    class.inherited_meta("config").and_then(MetaValue::as_text)
}

pub(super) fn config_properties(class: &'static Class) -> impl Iterator<Item = &'static Property> {
    class.properties().iter().filter(|property| property.flags().contains(PropertyFlags::CONFIG))
}

/// The class, and for `[Name Class]` the object, that a section's title names.
pub(super) fn owner_of(loader: &Loader<'_>, title: &str) -> Result<Owner> {
    let (object, class) = match title.split_once(' ') {
        Some((object, class)) if !title.starts_with('/') => {
            (Some(object.to_lowercase()), class.trim())
        }
        _ => (None, title),
    };
    Ok((loader.peek_class(class)?, object))
}

/// The sections that give `property` its value in an object of `class`, in the order they apply.
pub(super) fn owners(
    class: &'static Class,
    object: Option<&str>,
    property: &Property,
) -> Vec<Owner> {
    let declarer = property.owner().expect("a property of a class has an owner");
    let mut classes: Vec<_> = class.ancestry().filter(|class| class.is_a(declarer)).collect();
    classes.reverse();
    if property.flags().contains(PropertyFlags::GLOBAL_CONFIG) {
        return vec![(classes[0], None)];
    }
    let object = object.filter(|_| class.flags().contains(ClassFlags::PER_OBJECT_CONFIG));
    let names = std::iter::once(None).chain(object.map(|name| Some(name.to_lowercase())));
    names.flat_map(|name| classes.iter().map(move |&class| (class, name.clone()))).collect()
}

/// The lines that set each property, by its name, in the sections of each owner.
#[derive(Default)]
pub(super) struct Sections(HashMap<(Owner, &'static str), (&'static Property, Vec<Located>)>);

impl Sections {
    /// Sorts the lines, and reports those that no property takes.
    pub(super) fn new(config: &Config, loader: &mut Loader<'_>) -> Result<Self> {
        let mut sections = Self::default();
        for (index, file) in config.files.iter().enumerate() {
            let mut owner = None;
            for (title, line) in file.ini.in_sections() {
                let malformed = |message| Err(Error::new(ErrorKind::Syntax, message));
                let taken = match (&line.content, &owner) {
                    (Content::Section(title), _) => {
                        owner = None;
                        Self::section(loader, file, title).map(|found| owner = found)
                    }
                    (Content::Setting(_), Some(owner)) => Located::new(config, index, line)
                        .map_or(Ok(()), |line| sections.add(loader, owner, line)),
                    (Content::Setting(_), None) if title.is_empty() => malformed(
                        "this setting is in no section, and was skipped; put `[Section]` above it",
                    ),
                    (Content::Unknown, _) => malformed(
                        "this line is not `Key=value`, and was skipped; start a comment with `;`",
                    ),
                    _ => Ok(()),
                };
                let Err(error) = taken else { continue };
                let kind = match line.content {
                    Content::Section(_) => NoteKind::UnknownType,
                    _ => NoteKind::UnknownProperty,
                };
                let subject = error.message().to_owned();
                let located = || error.at(line_start(line.number)).in_file(file.label());
                loader.notes.add(kind, subject, located)?;
            }
        }
        Ok(sections)
    }

    /// Gives a line to its property. `Key=(A=1,B=2)` also sets the properties `key_a` and `key_b`, if
    /// there is no `key`.
    fn add(&mut self, loader: &Loader<'_>, owner: &Owner, line: Located) -> Result<()> {
        let is_known = |line: &Located| property_for(loader, owner.0, &line.setting.key).is_some();
        let fields = if is_known(&line) { None } else { fields_of(&line) };
        let lines = fields.filter(|all| all.iter().any(is_known)).unwrap_or_else(|| vec![line]);
        let properties = lines.iter().map(|line| Self::key(loader, owner, &line.setting));
        for (property, line) in properties.collect::<Result<Vec<_>>>()?.into_iter().zip(lines) {
            let entry = self.0.entry((owner.clone(), property.name()));
            entry.or_insert((property, Vec::new())).1.push(line);
        }
        Ok(())
    }

    /// The owner of a section, or `None` for one that is not meant for a class.
    fn section(loader: &Loader<'_>, file: &File, title: &str) -> Result<Option<Owner>> {
        let is_path = title.starts_with('/');
        let (class, object) = match owner_of(loader, title) {
            _ if VARIABLE_SECTIONS.iter().any(|it| it.eq_ignore_ascii_case(title)) => {
                return Ok(None);
            }
            Err(_) if TAG_SECTIONS.iter().any(|it| it.eq_ignore_ascii_case(title)) => {
                return Ok(None);
            }
            Err(error) if is_path || title.contains(' ') => {
                return Err(error.context("the section was skipped"));
            }
            Ok((class, object)) if is_path || file_name(class).is_some() => (class, object),
            _ => return Ok(None),
        };
        let fault = match file_name(class) {
            None => format!("`{class}` has no config; add `config = {}` to it", file.name),
            Some(name) if !name.eq_ignore_ascii_case(&file.name) => {
                format!("`{class}` reads the `{name}` files; move the section there")
            }
            _ if object.is_some() && !class.flags().contains(ClassFlags::PER_OBJECT_CONFIG) => {
                format!("`{class}` is not `per_object_config`; write `[{}]`", class.path())
            }
            _ => return Ok(Some((class, object))),
        };
        Err(Error::new(ErrorKind::NotAllowed, format!("the section was skipped: {fault}")))
    }

    /// The property that a line sets.
    fn key(
        loader: &Loader<'_>,
        (class, object): &Owner,
        setting: &Setting,
    ) -> Result<&'static Property> {
        let found = property_for(loader, class, &setting.key);
        let property = found.map_or_else(|| class.find_property(&excerpt(&setting.key)), Ok)?;
        let (name, declarer) = (property.name(), property.owner().expect("the class has it"));
        let fault = if !property.flags().contains(PropertyFlags::CONFIG) {
            format!("`{name}` is not a config property; add `config` to it")
        } else if property.flags().contains(PropertyFlags::GLOBAL_CONFIG)
            && (object.is_some() || declarer.as_class() != Some(class))
        {
            format!("`{name}` is `global_config`; set it in `[{}]`", declarer.path())
        } else {
            return Ok(property);
        };
        Err(Error::new(ErrorKind::NotAllowed, format!("the line was skipped: {fault}")))
    }

    /// The lines that each of `owners` has for `property`, in the order of the files.
    pub(super) fn lines(&self, owners: &[Owner], property: &Property) -> Vec<&[Located]> {
        let of_owner = |owner: &Owner| self.0.get(&(owner.clone(), property.name()));
        owners.iter().map(|owner| of_owner(owner).map_or(&[][..], |(_, lines)| lines)).collect()
    }

    /// The lines of each owner for each property, in the order of the files.
    pub(super) fn all(&self) -> Vec<&(&'static Property, Vec<Located>)> {
        let mut all = Vec::from_iter(self.0.values());
        all.sort_by_key(|(property, lines)| (lines[0].file, lines[0].line, property.name()));
        all
    }
}

/// A line for each field, if `line` sets a key to the literal of a struct.
fn fields_of(line: &Located) -> Option<Vec<Located>> {
    let Setting { operator: Operator::Set, index: None, key, value, .. } = &line.setting else {
        return None;
    };
    let (fields, rest) = syntax::split_group(value)?;
    (rest.is_empty() || rest.trim_start().starts_with(';')).then_some(())?;
    // Copied once without its value, which may be long.
    let mut blank = line.clone();
    (blank.setting.value, blank.setting.comment, blank.is_field) =
        (String::new(), String::new(), true);
    let field = |item| {
        let field = syntax::Assignment::parse(item).filter(|it| it.operation == Operation::Set)?;
        let mut line = blank.clone();
        (line.setting.key, line.setting.value) =
            (format!("{}.{}", excerpt(key), field.name), field.value.into());
        Some(line)
    };
    syntax::items(fields).map(field).collect()
}

/// The property that a key names. Unreal's console-style keys have dots, as in `r.MobileHDR`.
pub(super) fn property_for(
    loader: &Loader<'_>,
    class: &'static Class,
    key: &str,
) -> Option<&'static Property> {
    loader
        .peek_property(class, key)
        .or_else(|| loader.peek_property(class, &key.replace(['.', ' ', '-'], "_")))
}
