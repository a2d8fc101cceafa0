//! One tag.

use std::cmp::Ordering;
use std::fmt;

use crate::reflect::{Adapter, Reflect, Type, TypeOf, adapted, type_of};
use crate::{Error, ErrorKind, Name, Result};

/// The most bytes in a tag.
const MAX_LENGTH: usize = 1024;

/// A dotted name such as `Damage.Fire.Burn`, which also counts as each of its parents.
///
/// It is as cheap to copy, compare and hash as a [`Name`], and like one it ignores case. The default
/// is [`NONE`](Self::NONE), which matches nothing. [`gameplay_tags!`](crate::gameplay_tags) declares
/// tags in code.
///
/// ```
/// use uobject::GameplayTag;
///
/// let (burn, damage) = (GameplayTag::new("Damage.Fire.Burn"), GameplayTag::new("Damage"));
/// assert!(burn.matches(damage) && !damage.matches(burn));
/// assert_eq!(burn.parent(), Some(GameplayTag::new("damage.fire")));
/// assert!("Damage..Fire".parse::<GameplayTag>().is_err());
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct GameplayTag(Name);

/// Why `text` is not the name of a tag, with the cure.
pub(super) const fn flaw(text: &str) -> Option<&'static str> {
    let bytes = text.as_bytes();
    if bytes.len() > MAX_LENGTH {
        return Some("a gameplay tag has at most 1024 bytes; shorten it");
    }
    let (mut at, mut before) = (0, b'.');
    while at <= bytes.len() {
        let byte = if at < bytes.len() { bytes[at] } else { b'.' };
        match (before, byte) {
            (b'.', b'.') => {
                return Some("a gameplay tag has a word on each side of each dot; write `A.B`");
            }
            (b'.', b' ') | (b' ', b'.') => {
                return Some("no word of a gameplay tag starts or ends with a space; remove it");
            }
            (b'.', b'(') | (_, ..b' ' | 0x7f | b'"' | b'\'' | b',' | b';' | b'=') => {
                return Some(
                    "a gameplay tag has no quote, `,`, `;`, `=` or control character, and no word \
                     of it starts with `(`; write one tag such as `A.B`",
                );
            }
            _ => (at, before) = (at + 1, byte),
        }
    }
    None
}

impl GameplayTag {
    /// No tag. It is spelt `None`.
    pub const NONE: Self = Self(Name::NONE);

    /// The tag spelt `text`, whether or not it is declared. Use `parse` for text that may be wrong,
    /// and [`GameplayTagList::request`](crate::GameplayTagList::request) to insist on a declared one.
    ///
    /// # Panics
    ///
    /// If `text` has an empty word, a quote, `,`, `;`, `=` or a control character, or is over 1024 bytes.
    #[must_use]
    #[track_caller]
    pub fn new(text: &str) -> Self {
        match text.parse() {
            Ok(tag) => tag,
            Err(error) => panic!("{error}"),
        }
    }

    /// Fails unless `text` is the name of a tag, or is empty.
    pub(crate) fn check(text: &str) -> Result<()> {
        let Some(flaw) = flaw(text).filter(|_| !text.is_empty()) else { return Ok(()) };
        let start = &text[..text.floor_char_boundary(80)];
        Err(Error::new(ErrorKind::InvalidName, format!("{start:?} is no tag: {flaw}")))
    }

    /// The whole dotted name.
    #[must_use]
    pub fn name(self) -> Name {
        self.0
    }

    /// The whole dotted name, in this tag's own spelling.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }

    /// Whether this is [`NONE`](Self::NONE).
    #[must_use]
    pub fn is_none(self) -> bool {
        self.0.is_none()
    }

    /// The tag without its last word, if it has several.
    #[must_use]
    pub fn parent(self) -> Option<Self> {
        Some(Self(self.as_str().rsplit_once('.')?.0.into())).filter(|it| !it.is_none())
    }

    /// The tag and then each of its parents. [`NONE`](Self::NONE) gives nothing.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self).filter(|it| !it.is_none()), |it| it.parent())
    }

    /// Whether this is `other` or lies under it: `A.B` matches `A`, but `A` does not match `A.B`.
    #[must_use]
    pub fn matches(self, other: Self) -> bool {
        let text = self.as_str();
        let is_parent = |(at, byte)| byte == b'.' && other.0 == text[..at];
        !other.is_none() && (self == other || text.bytes().enumerate().any(is_parent))
    }

    /// Whether this is `other`. Unlike `==`, it is false for [`NONE`](Self::NONE).
    #[must_use]
    pub fn matches_exact(self, other: Self) -> bool {
        self == other && !other.is_none()
    }

    /// Whether it [matches](Self::matches) one of `others`.
    #[must_use]
    pub fn matches_any(self, others: impl IntoIterator<Item = Self>) -> bool {
        others.into_iter().any(|other| self.matches(other))
    }
}

/// Tags sort word by word without case, so those under a tag follow it directly. `NONE` comes first.
impl Ord for GameplayTag {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other || self.is_none() || other.is_none() {
            return (self != other && other.is_none()).cmp(&(self != other && self.is_none()));
        }
        let [a, b] = [self, other].map(|tag| tag.as_str());
        if a.is_ascii() && b.is_ascii() {
            let fold = |byte: u8| if byte == b'.' { 0 } else { byte.to_ascii_lowercase() };
            return a.bytes().map(fold).cmp(b.bytes().map(fold));
        }
        let fold = |letter| char::to_lowercase(if letter == '.' { '\0' } else { letter });
        a.chars().flat_map(fold).cmp(b.chars().flat_map(fold))
    }
}

impl PartialOrd for GameplayTag {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::str::FromStr for GameplayTag {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::check(text).map(|()| Self(text.into()))
    }
}

/// As [`GameplayTag::new`], so that a property's `default` may be a string.
impl From<&str> for GameplayTag {
    #[track_caller]
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl TryFrom<Name> for GameplayTag {
    type Error = Error;

    fn try_from(name: Name) -> Result<Self> {
        Self::check(name.as_str()).map(|()| Self(name))
    }
}

impl PartialEq<&str> for GameplayTag {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for GameplayTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for GameplayTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

struct Dotted;

impl Adapter<GameplayTag> for Dotted {
    type Repr = Name;

    const NAME: Option<&'static str> = Some("GameplayTag");

    fn to_repr(tag: &GameplayTag) -> Name {
        tag.0
    }

    fn from_repr(name: Name) -> Result<GameplayTag> {
        name.try_into()
    }

    fn default_value() -> GameplayTag {
        GameplayTag::NONE
    }
}

impl Reflect for GameplayTag {
    const TYPE: TypeOf<Self> = adapted::<Self, Dotted>();
}

impl Type {
    /// Whether this is a tag in its own form, and not through a user's adapter.
    #[inline]
    pub(crate) fn is_gameplay_tag(&self) -> bool {
        self.is::<GameplayTag>() && self == type_of::<GameplayTag>()
    }
}
