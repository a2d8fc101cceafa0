//! Which lines of a [`Config`] belong to which class, object and property.

use super::Config;
use super::apply::{Applier, Step};
use super::files::File;
use super::ini::{Content, Line, Setting};
use crate::compact::TextMap;
use crate::reflect::{Class, ClassFlags, MetaValue, Property, PropertyFlags, Value};
use crate::serial::NoteKind;
use crate::serial::loader::Loader;
use crate::serial::node::excerpt;
use crate::serial::text::line_start;
use crate::{Error, ErrorKind, Result};

/// The sections that hold the collector's settings.
pub(super) const VARIABLE_SECTIONS: [&str; 3] =
    ["ConsoleVariables", "SystemSettings", "/Script/Engine.GarbageCollectionSettings"];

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
    let mut owners: Vec<Owner> = classes.iter().map(|&class| (class, None)).collect();
    if let Some(object) = object {
        for class in classes {
            owners.push((class, Some(object.to_lowercase())));
        }
    }
    owners
}

/// A file, and a line in it.
type Place = (usize, usize);

/// The lines that set one property in the sections of one owner.
pub(super) struct Key {
    pub(super) owner: Owner,
    pub(super) property: &'static Property,
    places: Vec<Place>,
}

/// The places of the settings, by [`key_text`].
#[derive(Default)]
pub(super) struct Sections(TextMap<Key>);

fn key_text((class, object): &Owner, property: &Property) -> String {
    format!("{:p} {object:?} {}", *class, property.name())
}

fn note(
    loader: &mut Loader<'_>,
    kind: NoteKind,
    (file, line): (&File, &Line),
    error: Error,
) -> Result<()> {
    let subject = error.message().to_owned();
    loader.notes.add(kind, subject, || file.blame(error.at(line_start(line.number))))
}

impl Sections {
    /// Sorts the lines, and reports those that no property takes.
    pub(super) fn new(config: &Config, loader: &mut Loader<'_>) -> Result<Self> {
        let mut sections = Self::default();
        for (place, file) in config.files.iter().enumerate() {
            let mut owner = None;
            for (index, (title, line)) in file.ini.in_sections().enumerate() {
                let found = match (&line.content, &owner) {
                    (Content::Section(title), _) => {
                        let found = Self::section(loader, file, title);
                        owner = found.as_ref().ok().cloned().flatten();
                        found.map(drop).map_err(|error| (NoteKind::UnknownType, error))
                    }
                    (Content::Setting(setting), Some(owner)) => Self::key(loader, owner, setting)
                        .map(|property| sections.add(owner, property, (place, index)))
                        .map_err(|error| (NoteKind::UnknownProperty, error)),
                    (Content::Setting(_), None) if title.is_empty() => {
                        let message = "this setting is in no section, and was skipped; put `[Section]` above it";
                        Err((NoteKind::UnknownProperty, Error::new(ErrorKind::Syntax, message)))
                    }
                    (Content::Unknown, _) => {
                        let message = "this line is not `Key=value`, and was skipped; start a comment with `;`";
                        Err((NoteKind::UnknownProperty, Error::new(ErrorKind::Syntax, message)))
                    }
                    _ => Ok(()),
                };
                found.or_else(|(kind, error)| note(loader, kind, (file, line), error))?;
            }
        }
        Ok(sections)
    }

    fn add(&mut self, owner: &Owner, property: &'static Property, place: Place) {
        let first = Key { owner: owner.clone(), property, places: Vec::new() };
        self.0.or_insert(&key_text(owner, property), first).places.push(place);
    }

    /// The owner of a section, or `None` for one that is not meant for a class.
    fn section(loader: &Loader<'_>, file: &File, title: &str) -> Result<Option<Owner>> {
        let is_path = title.starts_with('/');
        let (class, object) = match owner_of(loader, title) {
            _ if VARIABLE_SECTIONS.iter().any(|it| it.eq_ignore_ascii_case(title)) => {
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

    pub(super) fn has(&self, owner: &Owner, property: &Property) -> bool {
        !self.lines(owner, property).is_empty()
    }

    pub(super) fn lines(&self, owner: &Owner, property: &Property) -> &[(usize, usize)] {
        self.0.get(&key_text(owner, property)).map_or(&[], |key| &key.places)
    }

    /// Each section with each property that it sets, in the order of the files.
    pub(super) fn all(&self) -> &[Key] {
        self.0.values()
    }

    /// Applies the lines that `owners` have for `property`. Of the last owner's, only those in the
    /// first `files` files count.
    pub(super) fn apply(
        &self,
        config: &Config,
        (owners, files): (&[Owner], usize),
        property: &Property,
        applier: &mut Applier<'_>,
        value: &mut Value,
    ) -> Result<()> {
        let mut steps = Vec::new();
        for (rank, owner) in owners.iter().enumerate() {
            for &(place, line) in self.lines(owner, property) {
                let file = &config.files[place];
                if let Line { content: Content::Setting(setting), number, .. } =
                    &file.ini.lines[line]
                    && (rank + 1 < owners.len() || place < files)
                {
                    steps.push(Step { setting, group: (rank, place), file, line: *number });
                }
            }
        }
        applier.apply(property, &steps, value)
    }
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
