//! Interned names, and the ways of looking things up by name.

mod interner;
pub(crate) mod lookup;
mod table;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use once_cell::sync::Lazy;

use interner::Interner;
pub(crate) use table::NameTable;

/// An interned string that compares without case and keeps its own spelling.
///
/// Copying, comparing and hashing a name cost no more than they do for an integer. Each spelling
/// is stored once and never freed, so use `String` for text without bounds. The empty name, which
/// is the default, is spelt `None`.
///
/// ```
/// use uobject::Name;
///
/// let name = Name::from("HealthPotion");
/// assert_eq!(name, Name::from("healthpotion"));
/// assert_eq!(name.to_string(), "HealthPotion");
/// assert!(Name::from("").is_none());
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name(&'static Spelling);

struct Spelling {
    text: &'static str,
    /// The same for all spellings that differ only in case.
    key: u32,
}

static NONE: Spelling = Spelling { text: "None", key: 0 };

static INTERNER: Lazy<RwLock<Interner>> = Lazy::new(|| RwLock::new(Interner::new()));

fn fold(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().flat_map(char::to_lowercase)
}

impl Name {
    /// The empty name.
    pub const NONE: Self = Self(&NONE);

    /// The name spelt `text`.
    #[must_use]
    pub fn new(text: &str) -> Self {
        Self::spelt(text).unwrap_or_else(|| Self::intern(text))
    }

    /// The name with exactly this spelling, if it has been interned.
    pub(crate) fn spelt(text: &str) -> Option<Self> {
        INTERNER.read().unwrap_or_else(PoisonError::into_inner).spelt(text)
    }

    /// A name equal to `text`, if there is one. Unlike [`Name::new`], this never stores anything.
    #[must_use]
    pub fn existing(text: &str) -> Option<Self> {
        INTERNER.read().unwrap_or_else(PoisonError::into_inner).existing(text)
    }

    /// [`Name::new`], for text that is known to be new.
    pub(crate) fn intern(text: &str) -> Self {
        INTERNER.write().unwrap_or_else(PoisonError::into_inner).intern(text)
    }

    /// The names spelt `texts`, as far as the first new one that `may_add` refuses. This is faster
    /// than making them one by one. `may_add` must make no name.
    pub(crate) fn intern_all(texts: &[&str], may_add: &mut dyn FnMut(&str) -> bool) -> Vec<Self> {
        INTERNER.write().unwrap_or_else(PoisonError::into_inner).intern_all(texts, may_add)
    }

    /// A number that equal names share, and no others. It differs between runs.
    #[inline]
    pub(crate) fn key(self) -> u32 {
        self.0.key
    }

    /// The name's own spelling.
    #[must_use]
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// Whether this is the empty name.
    #[must_use]
    #[inline]
    pub fn is_none(self) -> bool {
        self.0.key == NONE.key
    }
}

impl Default for Name {
    #[inline]
    fn default() -> Self {
        Self::NONE
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for Name {}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        fold(self.as_str()).eq(fold(other)) || (other.is_empty() && self.is_none())
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        *self == **other
    }
}

impl PartialEq<String> for Name {
    fn eq(&self, other: &String) -> bool {
        *self == **other
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

/// Names sort alphabetically without case, so the order is the same in every run.
impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { fold(self.as_str()).cmp(fold(other.as_str())) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
