//! Config: layered INI files, read into class defaults.

mod apply;
mod baseline;
mod files;
mod globals;
mod ini;
mod lines;
mod redirects;
mod save;
mod sections;
mod value;
mod versions;

use apply::Applier;
pub use files::{Config, ConfigLayer};

use sections::{Sections, config_properties, owners};

use crate::compact::{NumberMap, SharedSort, address, pair};
use crate::heap::Extension;
use crate::reflect::{Class, ClassFlags, ObjectId, Property, Value};
use crate::serial::loader::{Access, Loader};
use crate::serial::report::Tolerance;
use crate::serial::walk::Graph;
use crate::serial::{LoadOptions, Redirects, Report};
use crate::{Error, ErrorKind, Heap, Position, Result};

/// The config of a heap.
#[derive(Default)]
struct State {
    config: Config,
    sections: Sections,
    /// What the properties of default objects held before config changed them. Lines apply to
    /// this, so that loading twice gives what loading once does.
    originals: NumberMap<Value>,
    /// What config last made of those.
    applied: NumberMap<Value>,
    baselines: baseline::Baselines,
    is_listening: bool,
}

impl Extension for State {
    const NAME: &'static str = "config";

    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|state: &mut Self, heap| state.baselines.forget_dead(heap));
    }
}

/// A value that is ready to be stored.
type Change = (ObjectId, &'static Property, Value);

impl<'a> Applier<'a> {
    fn new(heap: &'a Heap, config: &Config, redirects: &'a Redirects) -> Self {
        let options = LoadOptions {
            tolerance: Tolerance::Removals,
            ..LoadOptions::new().limits(config.limits)
        };
        Self {
            loader: Loader::new(&options, redirects, Access::Shared(heap)),
            graph: Graph::by_path(heap),
            faults: Vec::new(),
        }
    }

    fn check(&mut self) -> Result<()> {
        let line = |fault: &Error| {
            if let Some(Position::Text { line, .. }) = fault.position() { line } else { 0 }
        };
        self.faults.shared_sort_by(|a, b| (a.file(), line(a)).cmp(&(b.file(), line(b))));
        let Some(kind) = self.faults.first().map(Error::kind) else { return Ok(()) };
        let heading = "the config was not applied; correct these lines";
        Err(Error::several(kind, heading, std::mem::take(&mut self.faults)))
    }
}

fn original_key(id: ObjectId, property: &'static Property) -> u128 {
    pair(id.bits(), address(property))
}

fn value_of(heap: &Heap, id: ObjectId, property: &Property) -> Option<Value> {
    Some(heap.object(id)?.as_struct()?.get(property)?.to_value())
}

/// Whether the object is a class default object, or a subobject of one.
fn is_default(heap: &Heap, id: ObjectId) -> bool {
    heap.is_default_object(id) || heap.outers(id).any(|link| heap.is_default_object(link))
}

/// The name that the object's own section would have. A generated name does not last, so it has none.
fn section_name(heap: &Heap, id: ObjectId) -> Option<&'static str> {
    let has_section = heap.resolve(id)?.flags().contains(ClassFlags::PER_OBJECT_CONFIG)
        && !heap.is_default_object(id);
    has_section.then(|| heap.raw_name(id)).flatten().map(|name| name.as_str())
}

impl State {
    /// The value of a property of the object before any line applies.
    fn original(&self, heap: &Heap, id: ObjectId, property: &'static Property) -> Value {
        let source = if is_default(heap, id) {
            Some(id)
        } else {
            heap.existing_default_object(heap.class_of(id))
        };
        let known = |id| {
            self.originals
                .get(original_key(id, property))
                .cloned()
                .or_else(|| value_of(heap, id, property))
        };
        source.and_then(known).expect("the class default object was made first")
    }

    /// The values that `config` gives an object. Unless `all` are wanted, those of an instance are
    /// the ones in its own section.
    fn stage(
        &self,
        heap: &Heap,
        (config, sections): (&Config, &Sections),
        id: ObjectId,
        all: bool,
        applier: &mut Applier<'_>,
    ) -> Result<Vec<Change>> {
        let (class, is_default, mut changes) =
            (heap.class_of(id), is_default(heap, id), Vec::new());
        for property in config_properties(class) {
            let owners = owners(class, section_name(heap, id), property);
            let is_set = |owner: &sections::Owner| {
                (is_default || owner.1.is_some()) && sections.has(owner, property)
            };
            if all
                || owners.iter().any(is_set)
                || self.originals.get(original_key(id, property)).is_some()
            {
                let mut value = self.original(heap, id, property);
                sections.apply(config, (&owners, usize::MAX), property, applier, &mut value)?;
                changes.push((id, property, value));
            }
        }
        Ok(changes)
    }

    fn commit(&mut self, heap: &mut Heap, changes: Vec<Change>) {
        for (id, property, value) in changes {
            if is_default(heap, id) {
                let (key, old) = (original_key(id, property), self.class_value(heap, id, property));
                if old != value && heap.is_default_object(id) {
                    self.baselines.keep(heap, id, property, old.clone());
                }
                self.originals.or_insert(key, old);
                self.applied.insert(key, value.clone());
            } else {
                self.baselines.set(id, property, value.clone(), false);
            }
            let field = heap.object_mut(id).and_then(|object| object.as_struct()?.get(property));
            drop(field.map(|mut field| field.replace(value)));
        }
    }

    /// Applies the present config to objects, all or none.
    fn refresh(&mut self, heap: &mut Heap, ids: &[ObjectId], all: bool) -> Result<()> {
        let changes = self.changes(heap, ids, all)?;
        self.commit(heap, changes);
        Ok(())
    }

    fn changes(&self, heap: &Heap, ids: &[ObjectId], all: bool) -> Result<Vec<Change>> {
        let redirects = heap.redirects_for(&LoadOptions::new());
        let (mut applier, mut changes) = (Applier::new(heap, &self.config, &redirects), Vec::new());
        for &id in ids {
            changes.extend(self.stage(
                heap,
                (&self.config, &self.sections),
                id,
                all,
                &mut applier,
            )?);
        }
        applier.check().map(|()| changes)
    }
}

/// Gives a new default object, or a new object with a section of its own, its values.
fn initialize(heap: &mut Heap, id: ObjectId) {
    if heap.class_of(id).flags().contains(ClassFlags::CONFIG) {
        // `load_config` has checked every line, so only a limit can be at fault.
        if let Err(error) =
            heap.with_extension(|state: &mut State, heap| state.refresh(heap, &[id], false))
        {
            log::warn!(target: "uobject::config", "{error}");
        }
    }
}

impl Heap {
    /// Reads `config` into the class default objects, in place of any earlier config.
    ///
    /// Objects that [`new_object`](Self::new_object) and [`create`](Self::create) make from now on
    /// start with its values. Of those that exist, only ones with a section of their own change.
    /// `[CoreRedirects]` is added to the heap's redirects, and the `gc.` keys of
    /// `[ConsoleVariables]` change the collector's settings. The report lists each section, key and
    /// line that nothing took.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass(config = Game, module = "Arena")]
    /// struct Lobby {
    ///     #[uproperty(config, default = 4)]
    ///     max_players: i32,
    /// }
    ///
    /// let mut config = Config::new();
    /// config.add(ConfigLayer::Default, "Game", "[/Script/Arena.Lobby]\nMaxPlayers=16\n")?;
    /// let mut heap = Heap::new();
    /// assert!(heap.load_config(config)?.is_empty());
    /// let lobby = heap.new_object::<Lobby>(heap.transient());
    /// assert_eq!(heap[lobby].max_players, 16);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a value cannot be read. [`Error::faults`] lists every such line, and nothing changes.
    pub fn load_config(&mut self, mut config: Config) -> Result<Report> {
        self.listen_for_config();
        let targets = self.config_targets();
        let report = self.with_extension(|state: &mut State, heap| {
            let (before, mut redirects) = (Redirects::new(), heap.redirects_mut().clone());
            let mut applier = Applier::new(heap, &config, &before);
            globals::add_redirects(&config, &mut redirects, &mut applier)?;
            let settings = globals::collector_settings(&config, heap.gc_settings(), &mut applier)?;
            applier.loader.redirects = &redirects;
            config.files.iter_mut().try_for_each(|file| applier.migrate(file))?;

            // Each line is checked and reported once, however many objects it applies to.
            let sections = Sections::new(&config, &mut applier.loader)?;
            for sections::Key { owner, property, .. } in sections.all() {
                let (mut value, owners) =
                    (Value::default_of(property.ty()), std::slice::from_ref(owner));
                sections.apply(
                    &config,
                    (owners, usize::MAX),
                    property,
                    &mut applier,
                    &mut value,
                )?;
            }
            applier.check()?;
            let report = applier.loader.finish();

            let (mut applier, mut changes) = (Applier::new(heap, &config, &redirects), Vec::new());
            for &id in &targets {
                changes.extend(state.stage(heap, (&config, &sections), id, false, &mut applier)?);
            }
            applier.check()?;
            drop(applier);
            state.commit(heap, changes);
            *heap.redirects_mut() = redirects;
            *heap.gc_settings_mut() = settings;
            (state.config, state.sections) = (config, sections);
            Result::<_>::Ok(report)
        })?;
        report.log();
        Ok(report)
    }

    fn listen_for_config(&mut self) {
        if !std::mem::replace(&mut self.extension_mut::<State>().is_listening, true) {
            self.on_default_object(initialize);
        }
    }

    /// The objects that a new config may change. Default objects that are made later see to themselves.
    fn config_targets(&mut self) -> Vec<ObjectId> {
        let has = |heap: &Self, id, flag| {
            heap.resolve(id).is_some_and(|class| class.flags().contains(flag))
        };
        let mut targets = self.all_ids();
        targets.retain(|&id| {
            has(self, id, ClassFlags::CONFIG)
                && (is_default(self, id) || has(self, id, ClassFlags::PER_OBJECT_CONFIG))
        });
        for place in 0..targets.len() {
            let class = self.class_of(targets[place]);
            if self.existing_default_object(class).is_none() {
                targets.push(self.default_object_of(class).id());
            }
        }
        targets
    }

    /// The config that was loaded last, with what has been saved to it since.
    #[must_use]
    pub fn config(&self) -> Option<&Config> {
        self.extension::<State>().map(|state| &state.config)
    }

    /// Gives every `config` property of an existing object the value that a new one would have.
    ///
    /// Call it on an object that was made with [`add`](Self::add), renamed, or made before the
    /// config was loaded.
    ///
    /// # Errors
    ///
    /// If the handle is not valid, or the class has no config.
    pub fn reload_config(&mut self, object: impl Into<ObjectId>) -> Result<()> {
        let id = object.into();
        self.config_class(id)?;
        self.with_extension(|state: &mut State, heap| state.refresh(heap, &[id], true))
    }

    /// The class of an object that has config, once its default object exists.
    fn config_class(&mut self, id: ObjectId) -> Result<&'static Class> {
        let class = self.resolve(id).ok_or_else(|| self.invalid_handle(id))?;
        if !class.flags().contains(ClassFlags::CONFIG) {
            let message =
                format!("`{class}` has no config; add `config = Game` to its `#[uclass]`");
            return Err(Error::new(ErrorKind::NotAllowed, message).in_object(self.path_of(id)));
        }
        self.listen_for_config();
        self.default_object_of(class);
        Ok(class)
    }
}
