//! Writes the config properties of one object back to a file.

use super::apply::{Applier, is_collection};
use super::baseline::Status;
use super::sections::{
    Owner, Sections, config_properties, file_name, owner_of, owners, property_for,
};
use super::{
    Config, ConfigLayer, State, is_default, original_key, section_name, value_of, versions,
};
use crate::asset::file::WriteLock;
use crate::compact::{SharedSort, TextKeys};
use crate::reflect::{
    ClassFlags, ObjectId, Property, PropertyFlags, Value, ValueRef, View, registry,
};
use crate::serial::LoadOptions;
use crate::serial::text::LiteralWriter;
use crate::serial::walk::Graph;
use crate::{Error, ErrorKind, Heap, Result};

/// The lines that give `key` this value, whatever the layers below say. Each states `versions`.
pub(super) fn lines_for(
    graph: &Graph<'_>,
    key: &str,
    value: ValueRef<'_>,
    versions: &str,
) -> Result<Vec<String>> {
    let mut writer = LiteralWriter::new(graph);
    let parts: Vec<(ValueRef<'_>, Option<ValueRef<'_>>)> = match value.view() {
        View::List(list) if is_collection(value.unboxed().ty()) => {
            list.iter().map(|it| (it, None)).collect()
        }
        View::Set(set) => graph.entries(set.0).into_iter().map(|(it, _)| (it, None)).collect(),
        View::Map(map) => graph.entries(map).into_iter().map(|(key, it)| (key, Some(it))).collect(),
        _ => {
            let text = writer.capture(|writer| writer.value(value, 0))?;
            return Ok(vec![format!("{key}={text} // {versions}")]);
        }
    };
    let (mut lines, mut seen) =
        (vec![format!("!{key}=ClearArray // {versions}")], TextKeys::default());
    for (element, value) in parts {
        let text = writer.capture(|writer| match value {
            Some(value) => writer.list(&mut [element, value].into_iter(), 0),
            None => writer.value(element, 0),
        })?;
        // Under an `@` line of any layer, `+` would replace a struct that has the same key.
        let is_distinct = element.as_struct().is_none() && seen.insert(&text).1;
        lines.push(format!("{}{key}={text} // {versions}", if is_distinct { '+' } else { '.' }));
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
        ini.replace(&self.title, &is_section, &is_key, (&self.lines, self.property.ty()))
    }
}

impl State {
    /// The config with the object's values in it, once the files on disk have them too.
    ///
    /// Those may have been edited since they were read. The edits stay out of the heap's config, since
    /// each object that still held the earlier value would then seem to have changed it back.
    fn save(
        &self,
        heap: &Heap,
        id: ObjectId,
        layer: ConfigLayer,
        properties: &[(&'static Property, Status)],
    ) -> Result<Config> {
        let (class, name, mut known) =
            (heap.class_of(id), section_name(heap, id), self.config.clone());
        // A file that is added goes last in its layer, so the places of the others there hold.
        let mut targets = Vec::new();
        for &(property, status) in properties {
            let owner = owners(class, name, property).pop().expect("a property has a section");
            let file = known.target(layer, file_name(owner.0).unwrap_or_default())?;
            targets.push(((property, file), status));
        }
        let mut on_disk = known.clone();
        let edited = self.put(heap, id, &targets, &mut known)?;
        targets.retain_mut(|((property, _), status)| {
            std::mem::replace(status, Status::Changed) == Status::Changed
                || edited.iter().any(|it| it.0.name() == property.name())
        });
        self.write(heap, id, &targets, &mut on_disk).map(|()| known)
    }

    /// Reads the files of `targets` again, and writes those that lack the object's values.
    fn write(
        &self,
        heap: &Heap,
        id: ObjectId,
        targets: &[(Target, Status)],
        config: &mut Config,
    ) -> Result<()> {
        let mut files: Vec<_> = targets.iter().map(|((_, file), _)| *file).collect();
        files.shared_sort();
        files.dedup();
        files.retain(|&file| config.files[file].path.is_some());
        if files.is_empty() {
            return Ok(());
        }
        let paths: Vec<_> =
            files.iter().filter_map(|&it| config.files[it].path.as_deref()).collect();
        let lock = WriteLock::new(&paths)?;
        let redirects = heap.redirects_for(&LoadOptions::new());
        let mut applier = Applier::new(heap, config, &redirects);
        for &file in &files {
            config.files[file].read(config.limits)?;
            applier.migrate(&mut config.files[file])?;
        }
        applier.check()?;
        let edited = self.put(heap, id, targets, config)?;
        files.retain(|&file| edited.iter().any(|it| it.1 == file));
        for file in files.into_iter().map(|place| &config.files[place]) {
            if let Some(path) = &file.path {
                lock.write(path, &file.ini.encoding.encode(&file.ini.text()))?;
            }
        }
        Ok(())
    }

    /// Makes `config` give the object's values of `properties`, and returns those that it did not.
    fn put(
        &self,
        heap: &Heap,
        id: ObjectId,
        properties: &[(Target, Status)],
        config: &mut Config,
    ) -> Result<Vec<Target>> {
        let (class, name) = (heap.class_of(id), section_name(heap, id));
        let redirects = heap.redirects_for(&LoadOptions::new());
        let mut applier = Applier::new(heap, config, &redirects);
        let sections = Sections::new(config, &mut applier.loader)?;
        let mut edits = Vec::new();
        for &((property, file), status) in properties {
            let mut owners = owners(class, name, property);
            let value = value_of(heap, id, property).expect("the class has the property");
            let mut is_given_by = |files: usize| {
                let mut given: Value = self.original(heap, id, property);
                sections.apply(config, (&owners, files), property, &mut applier, &mut given)?;
                Result::<_>::Ok(std::mem::take(&mut applier.faults).is_empty() && given == value)
            };
            if is_given_by(file + 1)? || status == Status::Saved && !is_given_by(usize::MAX)? {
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
                lines_for(&applier.graph, key, value.as_ref(), &versions::stamp(owner.0))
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
    /// Writes the `config` properties that have changed in this object to the user layer, or for a
    /// `default_config` class to the default layer, and updates the class defaults to match.
    ///
    /// A value has changed if it differs from what the object started with, or last saved or
    /// reloaded. For an object from [`add`](Self::add), that is the default in the code.
    ///
    /// Only the lines of those values are touched: the rest of the file, its comments,
    /// line breaks and encoding stay. A file on disk is locked and read again first, so that edits to its other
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
        if class.flags().contains(ClassFlags::PER_OBJECT_CONFIG) && !self.has_stored_name(id) {
            let message = format!(
                "a `{class}` is saved under its name, and this one has none; give it one with `rename`"
            );
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
        let defaults = self.config_defaults();
        self.with_extension(|state: &mut State, heap| {
            let saved = |it: &&Property| !it.flags().contains(PropertyFlags::DEPRECATED);
            let mut properties = Vec::new();
            for property in config_properties(class).filter(saved) {
                if heap.is_default_object(id) && class.package().starts_with("/Script/") {
                    // What it held before the program wrote to it is known only from the code.
                    let in_code = Value::default_of(class.ty());
                    let field = in_code.as_ref().as_struct().and_then(|all| all.get(property));
                    let field = field.expect("the class has the property").to_value();
                    state.originals.or_insert(original_key(id, property), field);
                }
                let value = value_of(heap, id, property).expect("the class has the property");
                let status = state.status(heap, id, property, &value);
                properties.extend((status != Status::Unchanged).then_some((property, status)));
            }
            let config = state.save(heap, id, layer, &properties)?;
            let redirects = heap.redirects_for(&LoadOptions::new());
            let mut applier = Applier::new(heap, &config, &redirects);
            (state.sections, state.config) = (Sections::new(&config, &mut applier.loader)?, config);
            drop(applier);
            for (property, _) in properties.into_iter().filter(|_| !is_default(heap, id)) {
                let value = value_of(heap, id, property).expect("the class has the property");
                state.baselines.set(id, property, value, true);
            }
            let mut changes = state.changes(heap, &defaults, false)?;
            // Another default object may hold a change that is still to be saved.
            changes
                .retain(|(id, property, value)| state.class_value(heap, *id, property) != *value);
            state.commit(heap, changes);
            Ok(())
        })
    }

    /// The class default objects that have config, and such default subobjects of any.
    fn config_defaults(&self) -> Vec<ObjectId> {
        let classes = registry().classes();
        let mut ids: Vec<_> = classes.filter_map(|it| self.existing_default_object(it)).collect();
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            ids.extend(self.default_subobjects(id).filter(|&child| self.raw_outer(child) == id));
            next += 1;
        }
        ids.retain(|&id| self.class_of(id).flags().contains(ClassFlags::CONFIG));
        ids
    }
}
