//! Interned names, and the ways of looking things up by name.

mod interner;
pub mod lookup;
pub(crate) mod loose;
mod table;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use once_cell::sync::Lazy;

use interner::{Hashed, Interner};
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
pub struct Name(&'static NameEntry);

/// One spelling of a name.
struct NameEntry {
    text: &'static str,
    /// The same for all spellings that differ only in case.
    key: u32,
}

static NONE: NameEntry = NameEntry { text: "None", key: 0 };

static INTERNER: Lazy<RwLock<Interner>> = Lazy::new(|| RwLock::new(Interner::new()));

fn interner() -> RwLockReadGuard<'static, Interner> {
    INTERNER.read().unwrap_or_else(PoisonError::into_inner)
}

fn interner_mut() -> RwLockWriteGuard<'static, Interner> {
    INTERNER.write().unwrap_or_else(PoisonError::into_inner)
}

/// The order of two texts without case.
fn compare(a: &str, b: &str) -> Ordering {
    for (x, y) in a.bytes().zip(b.bytes()) {
        if !(x | y).is_ascii() {
            return fold(a).cmp(fold(b));
        }
        if !x.eq_ignore_ascii_case(&y) {
            return x.to_ascii_lowercase().cmp(&y.to_ascii_lowercase());
        }
    }
    a.len().cmp(&b.len())
}

fn fold(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().flat_map(char::to_lowercase)
}

impl Name {
    /// The empty name.
    pub const NONE: Self = Self(&NONE);

    /// The name spelt `text`.
    #[must_use]
    pub fn new(text: &str) -> Self {
        Self::new_if(text, &mut |_| true).expect("nothing is refused")
    }

    /// The name spelt `text`, unless that is new and `may_add` refuses it. `may_add` must make no name.
    pub(crate) fn new_if(text: &str, may_add: &mut dyn FnMut(&str) -> bool) -> Option<Self> {
        let text = Hashed::new(text);
        let known = interner().find_exact(text);
        known.or_else(|| interner_mut().intern_if(text, may_add))
    }

    /// A name equal to `text`, if there is one. Unlike [`Name::new`], this never stores anything.
    #[must_use]
    pub fn existing(text: &str) -> Option<Self> {
        interner().existing(Hashed::new(text))
    }

    /// The names spelt `texts`, as far as the first new one that `may_add` refuses. This is faster
    /// than making them one by one. `may_add` must make no name.
    pub(crate) fn intern_all(texts: &[&str], may_add: &mut dyn FnMut(&str) -> bool) -> Vec<Self> {
        interner_mut().intern_all(texts, may_add)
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
        compare(self.as_str(), other).is_eq() || (other.is_empty() && self.is_none())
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

impl PartialEq<Name> for &str {
    fn eq(&self, other: &Name) -> bool {
        other == self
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
        if self == other { Ordering::Equal } else { compare(self.as_str(), other.as_str()) }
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

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.as_str().to_owned()
    }
}

impl std::str::FromStr for Name {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::new(text))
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
