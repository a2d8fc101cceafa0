//! Writes the config properties of one object back to a file.

use super::apply::{Applier, is_collection};
use super::sections::{
    Owner, Sections, config_properties, file_name, owner_of, owners, property_for,
};
use super::{Config, ConfigLayer, State, is_default, section_name, value_of};
use crate::compact::TextKeys;
use crate::reflect::{ClassFlags, ObjectId, Property, PropertyFlags, Value, ValueRef, View};
use crate::serial::LoadOptions;
use crate::serial::text::LiteralWriter;
use crate::serial::walk::Graph;
use crate::{Error, ErrorKind, Heap, Result};

/// The lines that give `key` this value, whatever the layers below say.
fn lines_for(graph: &Graph<'_>, key: &str, value: ValueRef<'_>) -> Result<Vec<String>> {
    let mut writer = LiteralWriter::new(graph);
    let parts: Vec<(ValueRef<'_>, Option<ValueRef<'_>>)> = match value.view() {
        View::List(list) if is_collection(value.unboxed().ty()) => {
            list.iter().map(|it| (it, None)).collect()
        }
        View::Set(set) => graph.entries(set.0).into_iter().map(|(it, _)| (it, None)).collect(),
        View::Map(map) => graph.entries(map).into_iter().map(|(key, it)| (key, Some(it))).collect(),
        _ => {
            return Ok(vec![format!("{key}={}", writer.capture(|writer| writer.value(value, 0))?)]);
        }
    };
    let (mut lines, mut seen) = (vec![format!("!{key}=ClearArray")], TextKeys::default());
    for (element, value) in parts {
        let text = writer.capture(|writer| match value {
            Some(value) => writer.list(&mut [element, value].into_iter(), 0),
            None => writer.value(element, 0),
        })?;
        // Under an `@` line of any layer, `+` would replace a struct that has the same key.
        let is_distinct = element.as_struct().is_none() && seen.insert(&text).1;
        lines.push(format!("{}{key}={text}", if is_distinct { '+' } else { '.' }));
    }
    Ok(lines)
}

/// A property, and the place of the file that it is saved to.
type Target = (&'static Property, usize);

/// New lines for one key of one file.
struct Edit {
    file: usize,
    owner: Owner,
    /// How to title the section, if the file lacks it.
    title: String,
    property: &'static Property,
    lines: Vec<String>,
}

impl Edit {
    fn apply(&self, config: &mut Config, applier: &Applier<'_>) -> Result<()> {
        let class = self.owner.0;
        let ini = &mut config.files[self.file].ini;
        let is_section =
            |title: &str| owner_of(&applier.loader, title).is_ok_and(|owner| owner == self.owner);
        let is_key = |key: &str| {
            property_for(&applier.loader, class, key)
                .is_some_and(|it| it.name() == self.property.name())
        };
        ini.replace(&self.title, &is_section, &is_key, &self.lines)
    }
}

impl State {
    /// The config with the object's values in it, once the files on disk have them too.
    ///
    /// Those may have been edited since they were read. The edits stay out of the heap's config, since
    /// each object that still held the earlier value would then seem to have changed it back.
    fn save(&self, heap: &Heap, id: ObjectId, layer: ConfigLayer) -> Result<Config> {
        let (class, name, mut known) =
            (heap.class_of(id), section_name(heap, id), self.config.clone());
        let saved = |it: &&Property| !it.flags().contains(PropertyFlags::DEPRECATED);
        let mut target = |property| {
            let owner = owners(class, name, property).pop().expect("a property has a section");
            Ok((property, known.target(layer, file_name(owner.0).unwrap_or_default())?))
        };
        // A file that is added goes last in its layer, so the places of the others there hold.
        let properties: Vec<_> =
            config_properties(class).filter(saved).map(&mut target).collect::<Result<_>>()?;
        let mut on_disk = known.clone();
        let changed = self.put(heap, id, &properties, &mut known)?;

        let mut files = Vec::new();
        for &(_, file) in &changed {
            if !files.contains(&file) {
                files.push(file);
                on_disk.files[file].read(known.limits)?;
            }
        }
        let written = self.put(heap, id, &changed, &mut on_disk)?;
        files.retain(|&file| written.iter().any(|it| it.1 == file));
        for file in files.into_iter().map(|place| &on_disk.files[place]) {
            if let Some(path) = &file.path {
                crate::asset::write_file(path, &file.ini.spelling.encode(&file.ini.text()))?;
            }
        }
        Ok(known)
    }

    /// Makes `config` give the object's values of `properties`, and returns those that it did not.
    fn put(
        &self,
        heap: &Heap,
        id: ObjectId,
        properties: &[Target],
        config: &mut Config,
    ) -> Result<Vec<Target>> {
        let (class, name) = (heap.class_of(id), section_name(heap, id));
        let redirects = heap.redirects_for(&LoadOptions::new());
        let mut applier = Applier::new(heap, config, &redirects);
        let sections = Sections::new(config, &mut applier.loader)?;
        let mut edits = Vec::new();
        for &(property, file) in properties {
            let mut owners = owners(class, name, property);
            let value = value_of(heap, id, property).expect("the class has the property");
            let mut is_given_by = |files: usize| {
                let mut given: Value = self.original(heap, id, property);
                sections.apply(config, (&owners, files), property, &mut applier, &mut given)?;
                Result::<_>::Ok(std::mem::take(&mut applier.faults).is_empty() && given == value)
            };
            if is_given_by(file + 1)? {
                continue;
            }
            let is_inherited = is_given_by(file)?;
            let owner = owners.pop().expect("a property has a section");
            let own = sections.lines(&owner, property).iter().find(|(place, _)| *place == file);
            let key = own
                .and_then(|&(_, line)| config.files[file].ini.lines[line].key())
                .unwrap_or(property.name());
            // A value that the layers below give is left to them, so that it follows their changes.
            let lines = if is_inherited {
                Ok(Vec::new())
            } else {
                lines_for(&applier.graph, key, value.as_ref())
            };
            let lines = lines.map_err(|error| error.in_field(property.name()))?;
            let name = name.filter(|_| owner.1.is_some());
            let title = name.map_or_else(|| owner.0.path(), |name| format!("{name} {}", owner.0));
            edits.push(Edit { file, owner, title, property, lines });
        }
        for edit in &edits {
            edit.apply(config, &applier)?;
        }
        Ok(edits.iter().map(|edit| (edit.property, edit.file)).collect())
    }
}

impl Heap {
    /// Writes the object's `config` properties to the user layer, or for a `default_config` class
    /// to the default layer, and updates the class defaults to match.
    ///
    /// Only the lines of values that have changed are touched: the rest of the file, its comments,
    /// line breaks and encoding stay. A file on disk is read again first, so that edits to its other
    /// keys are kept for the next load, and is replaced whole or not at all. For one in memory, see
    /// [`Config::text`].
    ///
    /// # Errors
    ///
    /// If the handle is not valid, the class has no config, a `per_object_config` object has no
    /// name, or the file cannot be read or written.
    pub fn save_config(&mut self, object: impl Into<ObjectId>) -> Result<()> {
        let id = object.into();
        let is_shared = self.config_class(id)?.flags().contains(ClassFlags::DEFAULT_CONFIG);
        self.save_config_to(id, if is_shared { ConfigLayer::Default } else { ConfigLayer::User })
    }

    /// As [`save_config`](Self::save_config), to the given layer.
    ///
    /// # Errors
    ///
    /// As [`save_config`](Self::save_config), or if the layer is that of a platform and the config's
    /// folder was added with none.
    pub fn save_config_to(
        &mut self,
        object: impl Into<ObjectId>,
        layer: ConfigLayer,
    ) -> Result<()> {
        self.write_config(object.into(), layer)
    }

    fn write_config(&mut self, id: ObjectId, layer: ConfigLayer) -> Result<()> {
        let class = self.config_class(id)?;
        if class.flags().contains(ClassFlags::PER_OBJECT_CONFIG) && self.raw_name(id).is_none() {
            let message = format!(
                "a `{class}` is saved under its name, and this one has none; give it one with `rename`"
            );
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
        let mut defaults = self.config_targets();
        defaults.retain(|&id| is_default(self, id));
        self.with_extension(|state: &mut State, heap| {
            let config = state.save(heap, id, layer)?;
            let redirects = heap.redirects_for(&LoadOptions::new());
            let mut applier = Applier::new(heap, &config, &redirects);
            (state.sections, state.config) = (Sections::new(&config, &mut applier.loader)?, config);
            drop(applier);
            state.refresh(heap, &defaults, false)
        })
    }
}
