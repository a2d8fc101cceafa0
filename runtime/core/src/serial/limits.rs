//! How much a file may ask of the program that reads it.

use crate::error::{Error, ErrorKind, Result};
use crate::name::Name;

/// Bounds on what one load may use. Below them, time and memory are linear in the file's size.
///
/// What saves under the default limits loads under them: a save that would not is refused.
///
/// ```
/// use uobject::serial::{Limits, LoadOptions};
///
/// // For files that players send to each other.
/// let options = LoadOptions::new().limits(Limits::new().size(1 << 20).allocation(16 << 20));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(crate) depth: usize,
    pub(crate) size: usize,
    pub(crate) allocation: usize,
    /// The limit on what [`large_bytes`] counts.
    pub(crate) large_allocation: usize,
    pub(crate) new_names: usize,
    pub(crate) repeats: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

impl Limits {
    /// The default limits, which each method states.
    pub const fn new() -> Self {
        Self {
            depth: 256,
            size: 1 << 30,
            allocation: usize::MAX,
            large_allocation: 1 << 31,
            new_names: usize::MAX,
            repeats: 256,
        }
    }

    /// How deep values may nest; 256 by default. References between objects do not count.
    ///
    /// Nested values are read by recursion, so a much higher limit needs a larger stack.
    pub const fn depth(mut self, levels: usize) -> Self {
        self.depth = levels;
        self
    }

    /// The largest file; 1 GiB by default.
    pub const fn size(mut self, bytes: usize) -> Self {
        self.size = bytes;
        self
    }

    /// The memory that a load may ask for in all, counted by element sizes.
    ///
    /// By default it is 256 bytes for each value in the file, and 2 GiB more for larger values.
    pub const fn allocation(mut self, bytes: usize) -> Self {
        (self.allocation, self.large_allocation) = (bytes, bytes);
        self
    }

    /// How many [`Name`]s that the process has never seen a load may make. Names are never freed.
    /// By default only the file's size bounds them.
    pub const fn new_names(mut self, count: usize) -> Self {
        self.new_names = count;
        self
    }

    /// How many places the report lists for one cause, such as one removed field; 256 by default.
    /// Further places are only counted, in [`Note::count`](super::Note::count).
    pub const fn repeats(mut self, count: usize) -> Self {
        self.repeats = count;
        self
    }

    pub(crate) fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes > self.size {
            return Err(exceeded("size", format_args!("the file has {bytes} bytes"), self.size));
        }
        Ok(())
    }

    /// The depth inside a value that is itself at `depth`.
    #[inline]
    pub(crate) fn deeper(&self, depth: usize) -> Result<usize> {
        if depth >= self.depth {
            return Err(exceeded("depth", format_args!("values nest too deeply"), self.depth));
        }
        Ok(depth + 1)
    }
}

/// How much of `count` items of `size` bytes the default limit counts.
///
/// Each item takes at least a byte of the file, so the file's size bounds the first 256 bytes of each.
#[inline]
pub(crate) fn large_bytes(count: usize, size: usize) -> usize {
    count.saturating_mul(size.saturating_sub(256))
}

/// What is left of the [`Limits`] during one load.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    pub(crate) limits: Limits,
    pub(crate) allocation: usize,
    large_allocation: usize,
    new_names: usize,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        let Limits { allocation, large_allocation, new_names, .. } = limits;
        Self { limits, allocation, large_allocation, new_names }
    }

    /// Accounts for `count` items of `size` bytes, before they are allocated.
    #[inline]
    pub(crate) fn allocate(&mut self, count: usize, size: usize) -> Result<()> {
        let all = self.allocation.checked_sub(count.saturating_mul(size));
        match all.zip(self.large_allocation.checked_sub(large_bytes(count, size))) {
            Some(left) => (self.allocation, self.large_allocation) = left,
            None => return Err(self.spent()),
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn spent(&self) -> crate::Error {
        let what = format_args!("the file asks for too much memory");
        exceeded("allocation", what, self.limits.large_allocation)
    }

    /// Makes a name from a file's text.
    pub(crate) fn name(&mut self, text: &str) -> Result<Name> {
        let mut allowed = Ok(());
        let name = Name::new_if(text, &mut |text| {
            allowed = self.add_name(text);
            allowed.is_ok()
        });
        allowed.map(|()| name.expect("it was not refused"))
    }

    /// [`name`](Self::name), for many at once.
    pub(crate) fn names(&mut self, texts: &[&str]) -> Result<Vec<Name>> {
        let mut allowed = Ok(());
        let names = Name::intern_all(texts, &mut |text| {
            allowed = self.add_name(text);
            allowed.is_ok()
        });
        allowed.map(|()| names)
    }

    fn add_name(&mut self, text: &str) -> Result<()> {
        let Some(left) = self.new_names.checked_sub(1) else {
            let what = format_args!("the file holds too many new names");
            return Err(exceeded("new_names", what, self.limits.new_names));
        };
        self.new_names = left;
        self.allocate(2 * text.len(), 1)
    }
}

/// `method` is the method of `Limits` that raises the limit.
#[cold]
pub(crate) fn exceeded(method: &str, cause: std::fmt::Arguments<'_>, limit: usize) -> Error {
    let message = format!("{cause}, and the limit is {limit}; raise it with `Limits::{method}`");
    Error::new(ErrorKind::LimitExceeded, message)
}
