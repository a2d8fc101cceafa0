//! Config: layered INI files, read into class defaults.

mod apply;
mod files;
mod globals;
mod ini;
mod lines;
mod operators;
mod save;
mod sections;
mod state;
mod tags;
mod value;
mod versions;

use apply::Applier;
pub use files::{Config, ConfigLayer};
use sections::Sections;
use state::{ConfigState, is_default};

use crate::reflect::{Class, ClassFlags, ObjectId, Value};
use crate::serial::{Redirects, Report};
use crate::{Error, ErrorKind, GameplayTagList, Heap, Result};

/// Gives an object the values of the present config: `all`, or those that lines set for it.
fn refresh(heap: &mut Heap, id: ObjectId, all: bool) -> Result<()> {
    heap.with_extension(|state: &mut ConfigState, heap| {
        state.values(heap, &[id], all).map(|values| state.store(heap, values))
    })
}

/// Gives a new default object, or a new object with a section of its own, its values.
fn initialize(heap: &mut Heap, id: ObjectId) {
    // `load_config` has checked every line, so only a limit can be at fault.
    if heap.class_of(id).flags().contains(ClassFlags::CONFIG)
        && let Err(error) = refresh(heap, id, false)
    {
        log::warn!(target: "uobject::config", "{error}");
    }
}

impl Heap {
    /// Reads `config` into the class default objects, in place of any earlier config.
    ///
    /// Objects that [`new_object`](Self::new_object) and [`create`](Self::create) make from now on
    /// start with its values. Of those that exist, only ones with a section of their own change.
    /// `[CoreRedirects]` is added to the heap's redirects, and the `gc.` keys of
    /// `[ConsoleVariables]` change the collector's settings. The sections of gameplay tags add to the
    /// [`GameplayTagList`] and the redirects. The report lists each section, key and line that nothing took.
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
        let report = self.with_extension(|state: &mut ConfigState, heap| {
            let (before, mut redirects) = (Redirects::new(), heap.redirects_mut().clone());
            let mut settings = heap.gc_settings().clone();
            let mut applier = Applier::new(heap, config.limits, &before);
            applier.add_redirects(&config, &mut redirects)?;
            applier.set_gc_variables(&config, &mut settings)?;
            let tags = applier.read_tags(&config, &mut redirects)?;
            applier.loader.redirects = &redirects;
            config.files.iter_mut().try_for_each(|file| applier.migrate(file))?;

            // Each line is checked and reported once, however many objects it applies to.
            let sections = Sections::new(&config, &mut applier.loader)?;
            for (property, lines) in sections.all() {
                applier.apply(property, &[lines], Value::default_of(property.ty()))?;
            }
            applier.check()?;
            let report = applier.loader.finish();

            let applier = Applier::new(heap, config.limits, &redirects);
            let values = state.values_from(heap, &sections, applier, &targets, false)?;
            state.store(heap, values);
            *heap.redirects_mut() = redirects;
            *heap.gc_settings_mut() = settings;
            GameplayTagList::of_mut(heap).configured = tags;
            (state.config, state.sections) = (config, sections);
            Result::<_>::Ok(report)
        })?;
        report.log();
        Ok(report)
    }

    fn listen_for_config(&mut self) {
        if !std::mem::replace(&mut self.extension_mut::<ConfigState>().is_listening, true) {
            self.on_default_object(initialize);
        }
    }

    /// The objects that a new config may change. Later default objects go through `initialize`.
    fn config_targets(&mut self) -> Vec<ObjectId> {
        let has = |heap: &Self, id, flag| {
            heap.resolve(id).is_some_and(|class| class.flags().contains(flag))
        };
        let mut targets = self.all_ids();
        targets.retain(|&id| {
            has(self, id, ClassFlags::CONFIG)
                && (is_default(self, id) || has(self, id, ClassFlags::PER_OBJECT_CONFIG))
        });
        for index in 0..targets.len() {
            let class = self.class_of(targets[index]);
            if self.existing_default_object(class).is_none() {
                targets.push(self.default_object_of(class).id());
            }
        }
        targets
    }

    /// The config that was loaded last, with what has been saved to it since.
    #[must_use]
    pub fn config(&self) -> Option<&Config> {
        self.extension::<ConfigState>().map(|state| &state.config)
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
        refresh(self, id, true)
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
