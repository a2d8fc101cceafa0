//! The choices of one save or load.

use std::path::{Path, PathBuf};

use super::report::Tolerance;
use super::table::Omitted;
use super::{Limits, Redirects};
use crate::name::Name;
use crate::reflect::ObjectId;

/// A file format. Loading detects it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Compact, fast and guarded by a checksum, for shipping and for save games.
    #[default]
    Binary,
    /// One value a line in a stable order, for version control and for editing by hand.
    Json,
    /// `Begin Object` blocks, as on Unreal's clipboard.
    Text,
}

/// How to save. A [`Format`] converts to the plain options for it.
///
/// ```
/// use uobject::serial::{Format, SaveOptions};
///
/// let options = SaveOptions::new(Format::Binary).save_game().only_owned();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SaveOptions {
    pub(crate) format: Format,
    pub(crate) omitted: Omitted,
    pub(crate) template: Option<ObjectId>,
    pub(crate) only_owned: bool,
    pub(crate) overwrite: bool,
    pub(crate) overwritten_files: Vec<PathBuf>,
    pub(crate) limits: Limits,
}

impl From<Format> for SaveOptions {
    fn from(format: Format) -> Self {
        Self::new(format)
    }
}

/// So that what takes a [`Format`] or options takes borrowed ones too.
impl From<&Self> for SaveOptions {
    fn from(options: &Self) -> Self {
        options.clone()
    }
}

impl SaveOptions {
    /// Saves every value in full.
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// Leaves out each property that equals the class default, so that it follows later changes to
    /// that default. [`Heap::set_overridden`](crate::Heap::set_overridden) keeps one in.
    pub fn delta(mut self) -> Self {
        self.omitted |= Omitted::DELTA;
        self
    }

    /// As [`delta`](Self::delta), but compares the root with `template`, an object of its class.
    ///
    /// A template in another named package is recorded by path. Any other must be given again, with
    /// [`LoadOptions::template`].
    pub fn template(mut self, template: impl Into<ObjectId>) -> Self {
        self.template = Some(template.into());
        self.delta()
    }

    /// Saves only properties marked `save_game`, and the objects that they reach.
    ///
    /// A struct that marks none of its fields is saved whole. With a game instance, a world, a level
    /// or an actor as the root, it saves the game in play: all that lies inside the root, and what
    /// has been spawned and destroyed there. [`LoadOptions::existing`] restores that.
    pub fn save_game(mut self) -> Self {
        self.omitted |= Omitted::SAVE_GAME;
        self
    }

    /// Makes it an error to embed an object that the root does not own, by Outer or through an
    /// `instanced` property.
    pub fn only_owned(mut self) -> Self {
        self.only_owned = true;
        self
    }

    /// Replaces or removes a file even if it was never loaded, loaded with losses, or has changed since.
    pub fn overwrite(mut self) -> Self {
        self.overwrite = true;
        self
    }

    /// As [`overwrite`](Self::overwrite), but only for the file that a refusal has
    /// [named](crate::Error::file). Call it once for each such file.
    pub fn overwrite_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.overwritten_files.push(file.into());
        self
    }

    pub(crate) fn names_file(&self, file: &Path) -> bool {
        self.overwritten_files.iter().any(|it| it == file)
    }

    /// Sets the limits on depth and size.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }
}

/// How to load.
///
/// ```
/// use uobject::serial::LoadOptions;
///
/// let options = LoadOptions::new().strict().name("SecondCopy");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    pub(crate) outer: Option<ObjectId>,
    pub(crate) name: Option<Name>,
    pub(crate) existing: Option<ObjectId>,
    pub(crate) template: Option<ObjectId>,
    pub(crate) tolerance: Tolerance,
    /// In an existing object, what the file leaves out goes back to its default.
    pub(crate) reset_missing: bool,
    pub(crate) limits: Limits,
    pub(crate) redirects: Redirects,
}

impl LoadOptions {
    /// Makes a fresh copy in the transient package, and reports losses.
    pub fn new() -> Self {
        Self::default()
    }

    /// The Outer of each object whose own is not in the file, which is usual for the root.
    pub fn outer(mut self, outer: impl Into<ObjectId>) -> Self {
        self.outer = Some(outer.into());
        self
    }

    /// Names the root, and fails if that name is taken. Otherwise the root keeps its saved name
    /// where that is free, and gets a generated one where it is not.
    pub fn name(mut self, name: impl Into<Name>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Loads the root's values into `object`, whose handles stay valid. So do those of the named
    /// objects inside it that the file also has.
    ///
    /// Properties that the file leaves out keep their values, except that a delta resets them.
    pub fn existing(mut self, object: impl Into<ObjectId>) -> Self {
        self.existing = Some(object.into());
        self
    }

    /// The object whose values the root starts from, in place of the class default.
    pub fn template(mut self, template: impl Into<ObjectId>) -> Self {
        self.template = Some(template.into());
        self
    }

    /// Makes the first loss an error, of the kind [`DataLoss`](crate::ErrorKind::DataLoss).
    pub fn strict(mut self) -> Self {
        self.tolerance = Tolerance::Nothing;
        self
    }

    /// Sets the limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Applies these redirects, on top of [the heap's](crate::Heap::redirects_mut).
    pub fn redirects(mut self, redirects: Redirects) -> Self {
        self.redirects = redirects;
        self
    }
}
