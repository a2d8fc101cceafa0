//! The one error type of the crate.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// `Result` with [`Error`] as its usual error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong, for programs that react to errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A handle is null, collected, garbage or from another heap.
    InvalidHandle,
    /// No type, object, property, element, function or file has that name.
    NotFound,
    /// A name fits more than one thing.
    Ambiguous,
    /// A name cannot be used for an object or a package.
    InvalidName,
    /// Another object already has that name.
    NameTaken,
    /// The Outer breaks `within`, or would contain itself.
    InvalidOuter,
    /// An abstract class cannot have instances.
    AbstractClass,
    /// A value cannot become the type that is needed.
    TypeMismatch,
    /// A number does not fit, or an index is past the end.
    OutOfRange,
    /// The arguments of a call do not fit its parameters.
    InvalidArguments,
    /// A specifier or the state of the object forbids the operation.
    NotAllowed,
    /// Annotated types contradict each other.
    InvalidDeclaration,
    /// Text does not follow its syntax.
    Syntax,
    /// Saved data is truncated or damaged.
    Corrupt,
    /// Saved data comes from a newer version.
    NewerVersion,
    /// Input exceeds a limit.
    LimitExceeded,
    /// Going on would lose data.
    DataLoss,
    /// The input is understood, but is of a kind that is not handled.
    Unsupported,
    /// A script failed while it ran.
    Script,
    /// The operation was cancelled.
    Cancelled,
    /// The operating system reported an error.
    Io,
    /// Anything else, such as an error from a user's function.
    Other,
    /// Something has been changed by someone else in a way that the operation would overwrite.
    Conflict,
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Position {
    /// An offset in binary data.
    Byte(usize),
    /// A place in text.
    Text {
        /// The line, from 1.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
    },
}

impl Position {
    /// The line and column of the byte at `offset` in `text`.
    #[must_use]
    pub fn in_text(text: &[u8], offset: usize) -> Self {
        let before = &text[..offset.min(text.len())];
        let start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        Self::Text {
            line: 1 + before.iter().filter(|&&byte| byte == b'\n').count(),
            column: 1 + String::from_utf8_lossy(&before[start..]).chars().count(),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Text { line, column } => write!(f, "line {line}, column {column}"),
        }
    }
}

/// An error: its cause and cure in words, and the file, object and property where it arose.
///
/// ```
/// use uobject::{Error, ErrorKind};
///
/// let error = Error::new(ErrorKind::OutOfRange, "300 does not fit a `u8`")
///     .in_field("count")
///     .in_element(2)
///     .in_field("items");
/// assert_eq!(error.property_path(), Some("items[2].count"));
/// assert_eq!(error.to_string(), "`items[2].count`: 300 does not fit a `u8`");
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    hint: Option<Hint>,
    file: Option<PathBuf>,
    position: Option<Position>,
    object: Option<String>,
    property: String,
    faults: Vec<Error>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The end of a message that is worked out when the message is first read.
#[derive(Clone)]
struct Hint {
    make: Arc<dyn Fn() -> String + Send + Sync>,
    whole_message: OnceLock<String>,
}

impl Error {
    /// An error with no place yet. The message should give the cause and the cure.
    #[cold]
    #[must_use]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            hint: None,
            file: None,
            position: None,
            object: None,
            property: String::new(),
            faults: Vec::new(),
            source: None,
        }))
    }

    /// An error of the kind [`ErrorKind::Other`], for a user's own failures.
    #[cold]
    #[must_use]
    pub fn other(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Other, message.to_string())
    }

    /// One error that lists several `faults` under a heading.
    #[cold]
    #[must_use]
    pub fn several(kind: ErrorKind, heading: impl Into<String>, faults: Vec<Error>) -> Self {
        let mut error = Self::new(kind, heading);
        error.0.faults = faults;
        error
    }

    /// How many faults a message lists.
    pub(crate) const LISTED: usize = 100;

    /// What kind of thing went wrong.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause and the cure, without the place.
    #[must_use]
    pub fn message(&self) -> &str {
        let Some(hint) = &self.0.hint else { return &self.0.message };
        hint.whole_message.get_or_init(|| self.0.message.clone() + &(hint.make)())
    }

    /// The file that was being read or written.
    #[must_use]
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The place in the file.
    #[must_use]
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// The path of the object concerned.
    #[must_use]
    pub fn object(&self) -> Option<&str> {
        self.0.object.as_deref()
    }

    /// The path of the property concerned, such as `party[2].weapon`.
    #[must_use]
    pub fn property_path(&self) -> Option<&str> {
        Some(self.0.property.as_str()).filter(|path| !path.is_empty())
    }

    /// The single faults of an error that lists several; empty otherwise.
    #[must_use]
    pub fn faults(&self) -> &[Error] {
        &self.0.faults
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.file.get_or_insert_with(|| file.into());
        self
    }

    /// Gives the place in the file, unless one is given already.
    #[must_use]
    pub fn at(mut self, position: Position) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    /// Names the object, unless one is named already.
    #[must_use]
    pub fn in_object(mut self, path: impl fmt::Display) -> Self {
        self.0.object.get_or_insert_with(|| path.to_string());
        self
    }

    /// Puts a field, or a longer path, in front of the property path.
    #[must_use]
    pub fn in_field(mut self, field: impl fmt::Display) -> Self {
        let (field, rest) = (field.to_string(), &self.0.property);
        let joined = field.is_empty() || rest.is_empty() || rest.starts_with('[');
        self.0.property = format!("{field}{}{rest}", if joined { "" } else { "." });
        self
    }

    /// Puts an index or a key in front of the property path.
    #[must_use]
    pub fn in_element(self, key: impl fmt::Display) -> Self {
        self.in_field(format_args!("[{key}]"))
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Ends the message with what `hint` returns, which is called only if the message is read. So a
    /// miss that the program handles does not pay for a "did you mean".
    ///
    /// Making `hint` must be cheap too: let it hold `'static` data, an `Arc` or a folder's path.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Fn() -> String + Send + Sync + 'static) -> Self {
        self.0.hint = Some(Hint { make: Arc::new(hint), whole_message: OnceLock::new() });
        self
    }

    /// Puts `context` in front of the message.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        if let Some(hint) = &mut self.0.hint {
            hint.whole_message.take();
        }
        self
    }

    /// Keeps the error that caused this one, for [`std::error::Error::source`].
    #[must_use]
    pub fn caused_by(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = [
            self.file().map(|file| file.display().to_string()),
            self.position().map(|position| position.to_string()),
            self.object().map(str::to_owned),
            self.property_path().map(|path| format!("`{path}`")),
        ];
        let place = places.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if !place.is_empty() {
            write!(f, "{place}: ")?;
        }
        f.write_str(self.message())?;
        let (listed, rest) = self.faults().split_at(self.faults().len().min(Self::LISTED));
        listed.iter().try_for_each(|fault| write!(f, "\n  - {fault}"))?;
        if rest.is_empty() { Ok(()) } else { write!(f, "\n  and {} more", rest.len()) }
    }
}

// `main` and `unwrap` print with `Debug`, and their reader needs the words.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string()).caused_by(error)
    }
}
