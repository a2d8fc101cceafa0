//! Writes the config properties of one object back to a file.

use super::apply::Applier;
use super::files::{Config, ConfigLayer};
use super::sections::{Sections, file_name, owner_of, property_for};
use super::state::{ConfigSlot, ConfigState, Status, section_name};
use super::value::lines_for;
use super::versions::present_versions;
use crate::asset::transaction::{Change, FileKind, Transaction};
use crate::reflect::{ClassFlags, ObjectId, PropertyFlags, registry};
use crate::serial::LoadOptions;
use crate::{Error, ErrorKind, Heap, Result};

/// A value to save.
#[derive(Clone, Copy)]
struct Unsaved {
    slot: ConfigSlot,
    status: Status,
    /// The index of the file that it goes to.
    file: usize,
}

/// One call of `save_config`.
struct Saver<'a> {
    heap: &'a Heap,
    state: &'a ConfigState,
    applier: Applier<'a>,
}

impl Saver<'_> {
    /// The heap's config with the values of `slots` in it, once the files on disk have them too.
    ///
    /// The files may have been edited since they were read. Those edits stay out of the heap's config,
    /// or each object that still holds the earlier value would seem to have changed it back.
    fn save(
        mut self,
        slots: &[(ConfigSlot, Status)],
        layer: ConfigLayer,
    ) -> Result<(Config, Sections)> {
        let (mut config, mut targets) = (self.state.config.clone(), Vec::new());
        for &(slot, status) in slots {
            let (class, _) = slot.owners(self.heap).pop().expect("a property has a section");
            // A file that is added goes last in its layer, so the indices of the others there hold.
            let file = config.target(layer, file_name(class).unwrap_or_default())?;
            targets.push(Unsaved { slot, status, file });
        }
        let (on_disk, mut changed) = (config.clone(), Vec::new());
        let sections = Sections::new(&config, &mut self.applier.loader)?;
        for target in targets {
            let is_changed = self.put(target, &sections, &mut config)?;
            if (is_changed || target.status == Status::Changed)
                && config.files[target.file].path.is_some()
            {
                changed.push(Unsaved { status: Status::Changed, ..target });
            }
        }
        if !changed.is_empty() {
            self.write(&changed, on_disk)?;
        }
        Sections::new(&config, &mut self.applier.loader).map(|sections| (config, sections))
    }

    /// Reads the files of `targets` again, and writes those that lack the object's values.
    fn write(&mut self, targets: &[Unsaved], mut config: Config) -> Result<()> {
        let folder = |target: &Unsaved| Some((target.file, config.files[target.file].folder()?));
        let mut files = Vec::from_iter(targets.iter().filter_map(folder));
        files.sort_unstable();
        files.dedup();
        let transaction =
            Transaction::begin(FileKind::Config, files.iter().map(|it| &*it.1).collect())?;
        for &(file, _) in &files {
            config.files[file].read(config.limits)?;
            self.applier.migrate(&mut config.files[file])?;
        }
        self.applier.check()?;
        let (sections, mut edited) =
            (Sections::new(&config, &mut self.applier.loader)?, Vec::new());
        for (file, folder) in &files {
            let mut is_edited = false;
            for &target in targets.iter().filter(|target| target.file == *file) {
                is_edited |= self.put(target, &sections, &mut config)?;
            }
            let file = &config.files[*file];
            edited.extend(is_edited.then(|| (folder, file.label(), file.ini.bytes())));
        }
        let changes =
            edited.iter().map(|(root, path, bytes)| Change { root, path, bytes: Some(bytes) });
        transaction.commit(&Vec::from_iter(changes), &|_| Ok(()))
    }

    /// Makes `config`, which has these `sections`, give the object's value. Returns whether that took
    /// an edit.
    fn put(&mut self, target: Unsaved, sections: &Sections, config: &mut Config) -> Result<bool> {
        let (Self { heap, state, applier }, Unsaved { slot, status, file }) = (self, target);
        let (property, value, owners) = (slot.property, slot.value(heap), slot.owners(heap));
        let (mut lines, last) = (sections.lines(&owners, property), owners.len() - 1);
        let (owner @ (class, object), own_lines) = (&owners[last], lines[last]);
        // Of the lines in the section that is saved to, only those in the first `files` files count.
        let mut is_given_by = |files: usize| {
            lines[last] = &own_lines[..own_lines.partition_point(|line| line.file < files)];
            let given = applier.apply(property, &lines, state.defaults_of(heap, slot).original)?;
            Result::<_>::Ok(std::mem::take(&mut applier.faults).is_empty() && given == value)
        };
        if is_given_by(file + 1)? || status == Status::Saved && !is_given_by(usize::MAX)? {
            return Ok(false);
        }
        // A value that the layers below give is left to them, so that it follows their changes.
        let mut new = Vec::new();
        // A line that also sets other properties stays, and must be overruled.
        if !is_given_by(file)? || own_lines.iter().any(|line| line.file == file && line.is_field) {
            let old = own_lines.iter().find(|line| line.file == file && !line.is_field);
            let key = old.map_or(property.name(), |line| &line.setting.key);
            new = lines_for(&applier.graph, key, value.as_ref(), &present_versions(class))
                .map_err(|error| error.in_field(property.name()))?;
        }
        let name = section_name(heap, slot.object).filter(|_| object.is_some());
        let title = name.map_or_else(|| class.path(), |name| format!("{name} {class}"));
        let is_section =
            |title: &str| owner_of(&applier.loader, title).is_ok_and(|it| it == *owner);
        let is_key = |key: &str| {
            property_for(&applier.loader, class, key).is_some_and(|it| it.name() == property.name())
        };
        config.files[file].ini.replace(&title, &is_section, &is_key, &new, property.ty())?;
        Ok(true)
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
        self.with_extension(|state: &mut ConfigState, heap| {
            let slots = ConfigSlot::all_of(heap, id)
                .filter(|slot| !slot.property.flags().contains(PropertyFlags::DEPRECATED))
                .map(|slot| (slot, state.status(heap, slot)));
            let slots = Vec::from_iter(slots.filter(|&(_, status)| status != Status::Unchanged));
            let redirects = heap.redirects_for(&LoadOptions::new());
            let applier = Applier::new(heap, state.config.limits, &redirects);
            (state.config, state.sections) = Saver { heap, state, applier }.save(&slots, layer)?;
            slots.iter().for_each(|&(slot, _)| state.record_saved(heap, slot));
            let mut values = state.values(heap, &defaults, false)?;
            // Another default object may hold a change that is still to be saved.
            values.retain(|(slot, value)| state.defaults_of(heap, *slot).applied != *value);
            state.store(heap, values);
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
