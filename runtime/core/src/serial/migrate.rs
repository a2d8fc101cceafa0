//! Versions of structs and classes, and the hooks that bring old data up to date.

use std::fmt;

use super::layout::Level;
use super::node::{Node, Saved};
use crate::error::{Error, ErrorKind, Result};
use crate::name::lookup;
use crate::reflect::{Reflect, Type, ValueMut, default_of};

/// The fields that an older version of a type saved, for its `migrate` hook.
///
/// The hook runs after every field that still fits has been loaded. A field that it reads is no
/// longer a loss. In a hierarchy, each type has its own version and hook, and bases run first.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct(version = 2, migrate = from_seconds)]
/// pub struct Cooldown {
///     #[uproperty]
///     pub milliseconds: u64,
/// }
///
/// fn from_seconds(cooldown: &mut Cooldown, old: &mut OldFields<'_>) -> uobject::Result<()> {
///     if old.version() < 2 {
///         cooldown.milliseconds = (old.get::<f64>("seconds")? * 1000.0) as u64;
///     }
///     Ok(())
/// }
///
/// let cooldown: Cooldown = uobject::from_json(r#"{"$version": 1, "seconds": 1.5}"#)?;
/// assert_eq!(cooldown.milliseconds, 1500);
/// # uobject::Result::<()>::Ok(())
/// ```
pub struct OldFields<'a> {
    pub(super) version: u32,
    pub(super) saved: Saved<'a>,
    pub(super) was_read: &'a mut [bool],
    /// The fields are only an object's overrides, or those that an earlier migration left over.
    pub(super) is_partial: bool,
    pub(super) assign: &'a mut dyn FnMut(&Node<'_>, ValueMut<'_>) -> Result<()>,
}

impl OldFields<'_> {
    /// The version that saved the fields; 0 if the type had none then.
    #[must_use]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The names of the fields, as they were saved.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.saved.iter().map(|(name, _)| &**name).filter(|name| !name.starts_with('$'))
    }

    fn find(&self, name: &str) -> Option<usize> {
        let by =
            |test: fn(&str, &str) -> bool| self.saved.iter().position(|(old, _)| test(old, name));
        by(str::eq)
            .or_else(|| by(|old, name| lookup::loosely_equal(lookup::authored_name(old), name)))
            .or_else(|| by(lookup::differ_by_bool_prefix))
    }

    /// Whether the field was saved. A delta or a save game leaves some out.
    #[must_use]
    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The field's value as a `T`, by the usual conversions.
    ///
    /// The file of an object that has a base holds only its overrides. There any other field reads as
    /// the default of `T`, and what the hook makes of that is replaced by the base's value.
    ///
    /// # Errors
    ///
    /// If the field was not saved, or its value cannot become a `T`.
    pub fn get<T: Reflect>(&mut self, name: &str) -> Result<T> {
        let mut value = default_of::<T>();
        self.read(name, ValueMut::new(&mut value)).map(|()| value)
    }

    fn read(&mut self, name: &str, into: ValueMut<'_>) -> Result<()> {
        let Some(index) = self.find(name) else {
            if self.is_partial {
                return Ok(());
            }
            let (version, hint) = (self.version, lookup::suggest(name, self.names()));
            let message = format!("version {version} saved no field `{name}` here{hint}");
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        (self.assign)(&self.saved[index].1, into).map_err(|error| error.in_field(name))?;
        self.was_read[index] = true;
        Ok(())
    }

    /// Says that the field is left behind on purpose, so that it is not a loss.
    pub fn discard(&mut self, name: &str) {
        if let Some(index) = self.find(name) {
            self.was_read[index] = true;
        }
    }
}

impl fmt::Debug for OldFields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.names().collect();
        f.debug_struct("OldFields").field("version", &self.version).field("names", &names).finish()
    }
}

pub(crate) type Hook = fn(ValueMut<'_>, &mut OldFields<'_>) -> Result<()>;

/// What `migrate = path` registers.
#[doc(hidden)]
pub struct Migration {
    is_for: fn(&Type) -> bool,
    hook: Hook,
}

inventory::collect!(Migration);

impl Migration {
    #[must_use]
    pub const fn new<T: 'static>(hook: Hook) -> Self {
        Self { is_for: Type::is::<T>, hook }
    }

    pub fn call<T: 'static>(
        hook: fn(&mut T, &mut OldFields<'_>) -> Result<()>,
        value: ValueMut<'_>,
        old: &mut OldFields<'_>,
    ) -> Result<()> {
        hook(value.downcast_mut().expect("a hook is found by its type"), old)
    }
}

impl Level {
    pub(crate) fn hook(&self) -> Option<Hook> {
        struct Found(Option<Hook>);
        let find = || match self.owner.instance_migration() {
            Some(migration) => migration.downcast_ref(),
            None => inventory::iter::<Migration>().find(|entry| (entry.is_for)(self.owner.ty())),
        };
        self.owner.cached(|| Found(find().map(|entry| entry.hook))).0
    }
}
