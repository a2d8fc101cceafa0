//! Versions of structs and classes, and the hooks that bring old data up to date.

use std::cell::RefCell;
use std::fmt;

use super::key;
use super::layout::Level;
use super::node::Saved;
use super::sample::Sample;
use crate::error::{Error, ErrorKind, Result};
use crate::name::lookup;
use crate::reflect::{PropertyFlags, Reflect, Type, ValueMut, ValueRef, default_of};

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
    pub(super) absent: Absent,
    /// The fields that were asked for, and that [`Absent::Sampled`] has answered for.
    pub(super) sampled: RefCell<Vec<String>>,
    /// Stores the field at a place in `saved`, or with no value discards it.
    pub(super) take: &'a mut dyn FnMut(usize, Option<ValueMut<'_>>) -> Result<()>,
    /// The value before the hook, if it has inherited fields.
    pub(super) start: Option<ValueRef<'a>>,
}

/// What a field that a record lacks reads as.
#[derive(Clone, Copy)]
pub(crate) enum Absent {
    Error,
    /// The record has only the fields that an earlier migration left over.
    Default,
    /// The record has only overrides, and the old values of the base are not known.
    Sampled(Sample),
}

/// Among the sampled fields, it says that the hook has listed them all.
pub(super) const ALL_FIELDS: &str = "";

impl OldFields<'_> {
    /// The version that saved the fields; 0 if the type had none then.
    #[must_use]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The names of the fields, as they were saved.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sample(ALL_FIELDS);
        self.saved_names()
    }

    fn sample(&self, name: &str) -> Option<Sample> {
        let Absent::Sampled(sample) = self.absent else { return None };
        self.sampled.borrow_mut().push(name.to_owned());
        Some(sample)
    }

    fn saved_names(&self) -> impl Iterator<Item = &str> {
        self.saved.iter().map(|(name, _)| &**name).filter(|name| !name.starts_with('$'))
    }

    fn find(&self, name: &str) -> Option<usize> {
        let by = |test: fn(&str, &str) -> bool| {
            self.saved.iter().position(|(old, _)| old != key::INHERITED && test(old, name))
        };
        by(str::eq)
            .or_else(|| by(|old, name| lookup::loosely_equal(lookup::authored_name(old), name)))
            .or_else(|| by(lookup::differ_by_bool_prefix))
    }

    /// Whether the field was saved. A delta or a save game leaves some out.
    #[must_use]
    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some() || self.sample(name).is_some_and(|it| it.has(name))
    }

    /// The field's value as a `T`, by the usual conversions.
    ///
    /// For an object that has a base, a field that it does not override is the one that the base saved.
    /// The hook may run several times then, also with made-up values, so it should have no side effects.
    ///
    /// # Errors
    ///
    /// If the field was not saved, or its value cannot become a `T`.
    pub fn get<T: Reflect>(&mut self, name: &str) -> Result<T> {
        let mut value = default_of::<T>();
        self.read(name, ValueMut::new(&mut value)).map(|()| value)
    }

    fn read(&mut self, name: &str, mut into: ValueMut<'_>) -> Result<()> {
        let Some(index) = self.find(name) else {
            if let Some(sample) = self.sample(name) {
                // A field that the type still saves has been given its value already.
                let start = self.start.and_then(ValueRef::as_struct).and_then(|start| {
                    let property = start.struct_type().exact_property(name)?;
                    start
                        .get(property)
                        .filter(|_| !property.flags().contains(PropertyFlags::TRANSIENT))
                });
                if start.is_none_or(|it| into.replace(it.to_value()).is_err()) {
                    sample.store(name, into);
                }
            }
            if !matches!(self.absent, Absent::Error) {
                return Ok(());
            }
            let (version, hint) = (self.version, lookup::suggest(name, self.saved_names()));
            let message = format!("version {version} saved no field `{name}` here{hint}");
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        if let (Absent::Sampled(sample), Some(_)) = (self.absent, into.ty().as_struct()) {
            // The record may override only some fields of the struct.
            sample.store(name, into.reborrow());
        }
        (self.take)(index, Some(into)).map_err(|error| error.in_field(name))
    }

    /// Says that the field is left behind on purpose, so that it is not a loss.
    pub fn discard(&mut self, name: &str) {
        if let Some(index) = self.find(name) {
            _ = (self.take)(index, None);
        }
    }
}

impl fmt::Debug for OldFields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.saved_names().collect();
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
