//! The layers of INI files that make up a project's settings.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::ini::Ini;
use super::lines::{Content, Line, Setting};
use super::operators::{Operator, OperatorList};
use crate::asset::file;
use crate::asset::lock::real_path;
use crate::asset::transaction::{FileKind, lock_for_reading};
use crate::serial::Limits;
use crate::serial::literal::syntax;
use crate::serial::text::line_start;
use crate::{Error, ErrorKind, Result};

/// Where a config file stands. Later layers override earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ConfigLayer {
    /// `BaseGame.ini`: what an engine or a library ships.
    Base,
    /// `DefaultGame.ini`: the project's settings.
    Default,
    /// `Windows/WindowsGame.ini`: what differs on one platform.
    Platform,
    /// `UserGame.ini`: what one player or developer has changed.
    User,
}

impl ConfigLayer {
    /// How the names of its files start. That of the platform layer is the platform's name.
    fn prefix(self) -> &'static str {
        match self {
            Self::Base => "Base",
            Self::Default => "Default",
            Self::Platform => "Platform",
            Self::User => "User",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct File {
    pub(super) layer: ConfigLayer,
    /// What a class calls it in `config = ..`.
    pub(super) name: String,
    pub(super) path: Option<PathBuf>,
    pub(super) ini: Ini,
}

impl File {
    /// What errors call it. One from memory has the name that it would have in a folder.
    pub(super) fn label(&self) -> PathBuf {
        let made_up = || format!("{}{}.ini", self.layer.prefix(), self.name).into();
        self.path.clone().unwrap_or_else(made_up)
    }

    /// The real folder of a file on disk, whose lock covers it.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        Some(file::folder_of(&real_path(self.path.as_ref()?)).into())
    }

    /// Reads the file from its path, if it has one. A file that is not there is empty.
    pub(super) fn read(&mut self, limits: Limits) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let read = match path.try_exists() {
            Ok(false) => Ok(Vec::new()),
            _ => file::read(path, limits),
        };
        let read = read.and_then(|bytes| Ini::parse(&bytes, self.ini.label.as_deref(), limits));
        self.ini = read.map_err(|error| error.in_file(self.label()))?;
        Ok(())
    }
}

/// A setting, and where it stands.
#[derive(Clone)]
pub(super) struct Located {
    pub(super) setting: Setting,
    /// The index of its file in the config.
    pub(super) file: usize,
    label: PathBuf,
    pub(super) line: usize,
    /// Whether the setting is one field of the line's literal.
    pub(super) is_field: bool,
}

impl Located {
    /// It is `None` if `line`, which is in the file at the index `file`, is no setting.
    pub(super) fn new(config: &Config, file: usize, line: &Line) -> Option<Self> {
        let Content::Setting(setting) = &line.content else { return None };
        let label = config.files[file].label();
        Some(Self { setting: setting.clone(), file, label, line: line.number, is_field: false })
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        error.at(line_start(self.line)).in_file(&self.label)
    }
}

/// INI files in layers, for [`Heap::load_config`](crate::Heap::load_config).
///
/// Each file has a layer, and a name that classes ask for with `config = Name`. Files of one name
/// apply in the order of their layers, and within a layer in the order that they were added.
///
/// ```
/// use uobject::asset::{Config, ConfigLayer};
///
/// let mut config = Config::new();
/// config.add(ConfigLayer::User, "Game", "[Audio]\nVolume=0.5\n")?;
/// config.add(ConfigLayer::Default, "Game", "[Audio]\nVolume=1\n")?;
/// assert_eq!(config.get("Game", "Audio", "Volume").as_deref(), Some("0.5"));
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(super) files: Vec<File>,
    /// Where a file that a save needs is made.
    folder: Option<PathBuf>,
    /// The platform's folder inside that one, with whose name its files start.
    platform: String,
    pub(super) limits: Limits,
    encoding: Option<String>,
}

impl Config {
    /// No files.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// No files, and these limits on those that are added.
    #[must_use]
    pub fn with_limits(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// States the encoding of the files that are added from now on, such as `windows-1250`.
    ///
    /// A byte order mark overrides it. Without either, a file must be UTF-8.
    pub fn set_encoding(&mut self, label: impl Into<String>) -> &mut Self {
        self.encoding = Some(label.into());
        self
    }

    /// Reads a project's config folder, for the platform that the program runs on.
    ///
    /// # Errors
    ///
    /// As [`add_folder`](Self::add_folder).
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::new().with_folder(folder.as_ref())
    }

    /// As [`open`](Self::open), for files in a [stated encoding](Self::set_encoding).
    ///
    /// # Errors
    ///
    /// As [`add_folder`](Self::add_folder).
    pub fn open_with_encoding(folder: impl AsRef<Path>, label: &str) -> Result<Self> {
        Self { encoding: Some(label.into()), ..Self::new() }.with_folder(folder.as_ref())
    }

    fn with_folder(mut self, folder: &Path) -> Result<Self> {
        let platform = match std::env::consts::OS {
            "macos" => "Mac",
            "windows" => "Windows",
            "linux" => "Linux",
            "android" => "Android",
            "ios" => "IOS",
            other => other,
        };
        self.add_folder(folder, platform)?;
        Ok(self)
    }

    /// Adds each `Base*.ini`, `Default*.ini` and `User*.ini` of `folder`, and each file such as
    /// `Windows/WindowsGame.ini` of `platform`, and the lists of gameplay tags in `Tags`. A save makes
    /// the files that it lacks in the folder that was added last.
    ///
    /// # Errors
    ///
    /// If the folder or one of the files cannot be read. Then nothing is added.
    pub fn add_folder(&mut self, folder: impl AsRef<Path>, platform: &str) -> Result<&mut Self> {
        self.read_folder(folder.as_ref(), platform)
    }

    fn read_folder(&mut self, folder: &Path, platform: &str) -> Result<&mut Self> {
        let mut found = Self { platform: platform.into(), ..self.clone() };
        for path in file::list_folder(folder)? {
            if strip_prefix(&path, platform) == Some("") && path.is_dir() {
                // Its case may differ, and a save must not make a second folder.
                found.platform = path.file_name().unwrap_or_default().to_string_lossy().into();
                for path in file::list_folder(&path)? {
                    found.add_if_named(ConfigLayer::Platform, platform, "", &path)?;
                }
            }
            if strip_prefix(&path, "Tags") == Some("") && path.is_dir() {
                for path in file::list_folder(&path)? {
                    found.add_if_named(ConfigLayer::Default, "", "Tags/", &path)?;
                }
            }
            for layer in [ConfigLayer::Base, ConfigLayer::Default, ConfigLayer::User] {
                found.add_if_named(layer, layer.prefix(), "", &path)?;
            }
        }
        *self = Self { folder: Some(folder.into()), ..found };
        Ok(self)
    }

    /// The file's name in the config is `group` and what follows `prefix`.
    fn add_if_named(
        &mut self,
        layer: ConfigLayer,
        prefix: &str,
        group: &str,
        path: &Path,
    ) -> Result<()> {
        match strip_prefix(path, prefix).and_then(|rest| rest.rsplit_once('.')) {
            Some((name, extension)) if extension.eq_ignore_ascii_case("ini") => {
                self.add_file(layer, &format!("{group}{name}"), path).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Adds the file at `path`, where saves to it also go. It need not exist yet.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is not text, or has a broken section line.
    pub fn add_file(
        &mut self,
        layer: ConfigLayer,
        name: &str,
        path: impl Into<PathBuf>,
    ) -> Result<&mut Self> {
        let mut file =
            File { layer, name: name.into(), path: Some(path.into()), ini: self.empty()? };
        let _lock = lock_for_reading(FileKind::Config, file.folder().as_deref())?;
        file.read(self.limits)?;
        self.insert(file);
        Ok(self)
    }

    /// Adds a file from memory. After a save, [`text`](Self::text) gives its new content.
    ///
    /// # Errors
    ///
    /// If it is not text, or has a broken section line.
    pub fn add(
        &mut self,
        layer: ConfigLayer,
        name: &str,
        bytes: impl AsRef<[u8]>,
    ) -> Result<&mut Self> {
        let mut file = File { layer, name: name.into(), path: None, ini: Ini::default() };
        file.ini = Ini::parse(bytes.as_ref(), self.encoding.as_deref(), self.limits)
            .map_err(|error| error.in_file(file.label()))?;
        self.insert(file);
        Ok(self)
    }

    fn empty(&self) -> Result<Ini> {
        Ini::parse(&[], self.encoding.as_deref(), self.limits)
    }

    fn insert(&mut self, file: File) -> usize {
        let index = self.files.partition_point(|other| other.layer <= file.layer);
        self.files.insert(index, file);
        index
    }

    fn last(&self, layer: ConfigLayer, name: &str) -> Option<usize> {
        self.files
            .iter()
            .rposition(|file| file.layer == layer && file.name.eq_ignore_ascii_case(name))
    }

    /// The index of the file that a save to this layer and name changes, which is added if need be.
    pub(super) fn target(&mut self, layer: ConfigLayer, name: &str) -> Result<usize> {
        if let Some(index) = self.last(layer, name) {
            return Ok(index);
        }
        let path = match (&self.folder, layer, self.platform.as_str()) {
            (None, ..) => None,
            (Some(folder), ConfigLayer::Platform, "") => {
                let message = "this folder was added with no platform, so its platform layer has no \
                               file; name one in `Config::add_folder`, or save to another layer";
                return Err(Error::new(ErrorKind::NotFound, message).in_file(folder));
            }
            (Some(folder), ConfigLayer::Platform, platform) => {
                Some(folder.join(platform).join(format!("{platform}{name}.ini")))
            }
            (Some(folder), ..) => Some(folder.join(format!("{}{name}.ini", layer.prefix()))),
        };
        Ok(self.insert(File { layer, name: name.into(), path, ini: self.empty()? }))
    }

    /// The content of the last file with this layer and name.
    #[must_use]
    pub fn text(&self, layer: ConfigLayer, name: &str) -> Option<String> {
        Some(self.files[self.last(layer, name)?].ini.text())
    }

    /// The last value of a key in the files called `name`, without its quotes. This is for sections
    /// that belong to no class.
    #[must_use]
    pub fn get(&self, name: &str, section: &str, key: &str) -> Option<Cow<'_, str>> {
        self.get_all(name, section, key).pop()
    }

    /// The values of a key in the files called `name`, after the operators have been applied.
    #[must_use]
    pub fn get_all(&self, name: &str, section: &str, key: &str) -> Vec<Cow<'_, str>> {
        let mut values = OperatorList::new();
        for file in self.files.iter().filter(|file| file.name.eq_ignore_ascii_case(name)) {
            let mut replaces = true;
            for (title, line) in file.ini.in_sections() {
                let Content::Setting(setting) = &line.content else { continue };
                if title.eq_ignore_ascii_case(section) && setting.key.eq_ignore_ascii_case(key) {
                    if setting.operator == Operator::Set && std::mem::take(&mut replaces) {
                        values = OperatorList::new();
                    }
                    let value = syntax::string(&setting.value);
                    values.apply(setting.operator, value.to_string(), value);
                }
            }
        }
        values.finish().collect()
    }
}

/// The rest of the file's name, if it starts with `prefix` in any case.
fn strip_prefix<'a>(path: &'a Path, prefix: &str) -> Option<&'a str> {
    let (start, rest) = path.file_name()?.to_str()?.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
