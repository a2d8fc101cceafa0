//! Text that is shown to people.

use std::fmt;

/// Text for display, with what a localisation tool needs to find its translations.
///
/// `uobject` keeps and saves the identity but translates nothing: `Display` gives the source
/// string. Text has no `Hash` or `Ord`, because its meaning depends on the language.
///
/// ```
/// use uobject::Text;
///
/// let title = Text::localized("Items", "potion.title", "Health Potion");
/// assert_eq!(title.to_string(), "Health Potion");
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Text {
    source: String,
    /// Boxed, since most text has none.
    identity: Option<Box<TextIdentity>>,
}

/// Where the translations of a [`Text`] are found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextIdentity {
    /// Nowhere yet: the text is a plain string.
    #[default]
    None,
    /// The text is the same in every language.
    Invariant,
    /// Under a key in a namespace.
    Localized {
        /// The group of keys.
        namespace: String,
        /// The key in that group.
        key: String,
    },
    /// Under a key in a string table.
    Table {
        /// The table's name.
        table: String,
        /// The key in that table.
        key: String,
    },
}

impl Text {
    /// Text with this source string and identity.
    #[must_use]
    pub fn with_identity(source: impl Into<String>, identity: TextIdentity) -> Self {
        let identity = (identity != TextIdentity::None).then(|| Box::new(identity));
        Self { source: source.into(), identity }
    }

    /// Text that is translated under `key` in `namespace`.
    #[must_use]
    pub fn localized(
        namespace: impl Into<String>,
        key: impl Into<String>,
        source: impl Into<String>,
    ) -> Self {
        let (namespace, key) = (namespace.into(), key.into());
        Self::with_identity(source, TextIdentity::Localized { namespace, key })
    }

    /// Text that is never translated.
    #[must_use]
    pub fn invariant(source: impl Into<String>) -> Self {
        Self::with_identity(source, TextIdentity::Invariant)
    }

    /// The source string.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the source string is empty.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.source.is_empty()
    }

    pub(super) fn owned_bytes(&self) -> usize {
        let keys = match self.identity() {
            TextIdentity::Localized { namespace: group, key }
            | TextIdentity::Table { table: group, key } => group.capacity() + key.capacity(),
            TextIdentity::None | TextIdentity::Invariant => 0,
        };
        self.source.capacity() + self.identity.as_deref().map_or(0, size_of_val) + keys
    }

    /// Where its translations are found.
    #[must_use]
    pub fn identity(&self) -> &TextIdentity {
        static NONE: TextIdentity = TextIdentity::None;
        self.identity.as_deref().unwrap_or(&NONE)
    }
}

impl From<String> for Text {
    fn from(source: String) -> Self {
        Self { source, identity: None }
    }
}

impl From<&str> for Text {
    fn from(source: &str) -> Self {
        source.to_owned().into()
    }
}

impl From<&String> for Text {
    fn from(source: &String) -> Self {
        source.clone().into()
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.source
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.source)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.source, f)?;
        self.identity.as_ref().map_or(Ok(()), |identity| write!(f, " ({identity:?})"))
    }
}
