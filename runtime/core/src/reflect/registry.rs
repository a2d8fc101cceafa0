//! The list of every reflected type in the program.

mod generic;
mod index;

use std::cell::RefCell;
use std::sync::{Arc, PoisonError, RwLock};

use once_cell::sync::{Lazy, OnceCell};

use self::index::{NameIndex, RunTimeTypes};
use super::declare::Registration;
use super::generic::name;
use super::identity::Identity;
use super::{Class, Enum, Kind, Struct, Type};
use crate::name::lookup::{self, Named};
use crate::{Error, ErrorKind, Result};

/// Every annotated type in the program. It is built on first use.
///
/// ```standalone_crate
/// use uobject::prelude::*;
///
/// #[uclass]
/// pub struct Door;
///
/// assert_eq!(registry().class("Door"), Some(Door::class()));
/// let error = registry().find_class("Dor").unwrap_err();
/// assert!(error.to_string().contains("did you mean `Door`?"));
/// ```
#[must_use]
pub fn registry() -> &'static Registry {
    static REGISTRY: Lazy<Registry> = Lazy::new(Registry::collect);
    &REGISTRY
}

/// The classes, structs and enums of a program, sorted by name. See [`registry`].
///
/// A type is named `Type` or `/Script/Module.Type`. A look-up tries the exact name, then
/// `renamed_from`, then ignores case and underscores. A short name that several modules have is
/// ambiguous, except that a user's type hides one of `uobject`'s own.
///
/// A generic type is here as each instance that the program uses, such as `Weighted<Vec<Sword>>`.
pub struct Registry {
    /// Sorted by name. A generic type is here as its declaration.
    native: Vec<Entry>,
    native_names: OnceCell<NameIndex>,
    run_time: RwLock<RunTimeTypes>,
    pub(super) validation: OnceCell<Result<()>>,
}

#[derive(Clone, Copy, PartialEq)]
enum TypeCategory {
    Class,
    Struct,
    Enum,
}

const IN_CATEGORY: &str = "a look-up finds only the category that it is asked for";

/// A class, a struct or an enum.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) ty: &'static Type,
    pub(super) identity: &'static Identity,
}

impl Entry {
    pub(super) fn new(ty: &'static Type) -> Self {
        match ty.kind() {
            Kind::Struct(body) => Self { ty, identity: &body.identity },
            Kind::Enum(body) => Self { ty, identity: &body.identity },
            _ => unreachable!("`{ty}` has no name of its own to register"),
        }
    }

    pub(super) fn path(self) -> String {
        self.identity.path()
    }

    /// The path, and where the type is declared.
    pub(super) fn describe(self) -> String {
        match self.identity.location {
            Some(location) => format!("`{}` ({location})", self.path()),
            None => format!("`{}`", self.path()),
        }
    }

    fn category(self) -> TypeCategory {
        match self.ty.as_struct() {
            Some(body) if body.as_class().is_some() => TypeCategory::Class,
            Some(_) => TypeCategory::Struct,
            None => TypeCategory::Enum,
        }
    }

    fn class(self) -> Option<&'static Class> {
        self.ty.as_struct()?.as_class()
    }

    fn structure(self) -> Option<&'static Struct> {
        self.ty.as_struct().filter(|body| body.as_class().is_none())
    }
}

thread_local! {
    /// The types that this thread is still making. Only its own look-ups find them.
    static PENDING: RefCell<Arc<RunTimeTypes>> = RefCell::default();
}

/// An entry as a look-up within one package sees it.
#[derive(Clone, Copy)]
struct InPackage<'a>(Entry, Option<&'a str>);

impl InPackage<'_> {
    fn is_in(&self, package: &str) -> bool {
        self.1.is_none_or(|wanted| lookup::loosely_equal(wanted, package))
    }

    fn is_in_own_package(&self) -> bool {
        self.1.is_none() || self.is_in(&self.0.identity.package())
    }
}

impl Named for InPackage<'_> {
    fn current_name(&self) -> &str {
        // No name has a dot, so this matches nothing.
        if self.is_in_own_package() { self.0.identity.name } else { "." }
    }

    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool {
        self.0.identity.meta.was_named(&|old| match old.rsplit_once('.') {
            Some((package, name)) => is_match(name) && self.is_in(package),
            None => is_match(old) && self.is_in_own_package(),
        })
    }
}

impl Registry {
    fn collect() -> Self {
        let native = sorted(inventory::iter::<Registration>().map(|it| Entry::new(it.0)));
        Self {
            native,
            native_names: OnceCell::new(),
            run_time: RwLock::default(),
            validation: OnceCell::new(),
        }
    }

    /// The types that are declared in Rust, the generic ones too.
    pub(super) fn declared(&self) -> &[Entry] {
        &self.native
    }

    /// Those that are not generic.
    pub(super) fn native(&self) -> impl Iterator<Item = Entry> {
        self.native.iter().copied().filter(|entry| !entry.identity.is_generic())
    }

    /// The classes that are declared in Rust.
    pub(crate) fn native_classes(&self) -> impl Iterator<Item = &'static Class> {
        self.native.iter().filter_map(|entry| entry.class())
    }

    fn entries(&self) -> Vec<Entry> {
        PENDING.with_borrow(|pending| self.entries_with(pending))
    }

    /// Every type, with the `pending` ones in place of those of the same paths.
    fn entries_with(&self, pending: &RunTimeTypes) -> Vec<Entry> {
        let listed = self.run_time.read().unwrap_or_else(PoisonError::into_inner);
        let listed = listed.iter().filter(|&entry| !pending.has_path_of(entry));
        sorted(self.native().chain(self.instances()).chain(listed).chain(pending.iter()))
    }

    /// The types declared in Rust that `name` could name.
    fn native_near(&self, name: &str) -> Vec<Entry> {
        self.native_names.get_or_init(|| NameIndex::of(&self.native)).near(name)
    }

    /// The pending and the listed types made at run time that `name` could name.
    fn run_time_near(&self, name: &str) -> (Vec<Entry>, Vec<Entry>) {
        let mut listed =
            self.run_time.read().unwrap_or_else(PoisonError::into_inner).names.near(name);
        PENDING.with_borrow(|pending| {
            listed.retain(|&entry| !pending.has_path_of(entry));
            (pending.names.near(name), listed)
        })
    }

    /// Lists structs and classes made at run time, all at once, if `finish` succeeds. They take the
    /// place of any such ones with the same paths. While it runs, only this thread finds them.
    pub(crate) fn add_run_time<T>(
        &self,
        bodies: &[&'static Struct],
        finish: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        struct Restore(Arc<RunTimeTypes>);

        impl Drop for Restore {
            fn drop(&mut self) {
                PENDING.set(std::mem::take(&mut self.0));
            }
        }

        let entries = bodies.iter().map(|body| Entry::new(body.ty()));
        let mut pending = RunTimeTypes::default();
        entries.clone().for_each(|entry| pending.insert(entry));
        let _restore = Restore(PENDING.replace(pending.into()));
        let finished = finish()?;
        let mut listed = self.run_time.write().unwrap_or_else(PoisonError::into_inner);
        entries.for_each(|entry| listed.insert(entry));
        Ok(finished)
    }

    /// The types of one category that `text` names.
    fn matches(&self, category: TypeCategory, text: &str) -> Vec<Entry> {
        if text.contains('<') {
            return self.matching_instances(category, text);
        }
        self.named(text, &|entry| entry.category() == category && !entry.identity.is_generic())
    }

    /// The entries that pass `test` and that `text`, which has no arguments, names.
    fn named(&self, text: &str, test: &dyn Fn(Entry) -> bool) -> Vec<Entry> {
        let (package, name) = split_path(text);
        let is_exact = |entry: &&Entry| {
            entry.identity.name == name
                && test(**entry)
                && package.is_none_or(|package| entry.identity.package() == package)
        };
        let (pending, listed) = self.run_time_near(name);
        let mut found: Vec<Entry> = pending.iter().filter(is_exact).copied().collect();
        if found.is_empty() {
            let start = self.native.partition_point(|entry| entry.identity.name < name);
            let native = self.native[start..].iter().take_while(|it| it.identity.name == name);
            found.extend(native.chain(&listed).filter(is_exact));
        }
        if found.is_empty() {
            let native = self.native_near(name);
            let all = native.iter().chain(&listed).chain(&pending);
            let all = all.filter(|it| test(**it)).map(|&it| InPackage(it, package));
            found = lookup::candidates(all, name).into_iter().map(|found| found.0).collect();
        }
        if found.iter().any(|entry| !entry.identity.is_built_in()) {
            found.retain(|entry| !entry.identity.is_built_in());
        }
        found
    }

    /// Whether a type of any module has or had the name in `path`. This is quick also if none has.
    pub(crate) fn has_name(&self, path: &str) -> bool {
        let path = name::head(path);
        let is_match = |name: &str| lookup::loosely_equal(name, split_path(path).1);
        let is_called = |entry: &Entry| {
            is_match(entry.identity.name) || InPackage(*entry, None).was_named(&is_match)
        };
        let (pending, listed) = self.run_time_near(split_path(path).1);
        self.native_near(split_path(path).1).iter().chain(&listed).chain(&pending).any(is_called)
    }

    fn find(&self, category: TypeCategory, text: &str) -> Result<Entry> {
        match &self.matches(category, text)[..] {
            [entry] => Ok(*entry),
            [] => Err(self.not_found(category, text)),
            several => {
                let paths: Vec<_> = several.iter().map(|entry| entry.describe()).collect();
                let message = format!("`{text}` could be {}; use a full path", paths.join(" or "));
                Err(Error::new(ErrorKind::Ambiguous, message))
            }
        }
    }

    /// The class with this name or path, if there is just one. [`find_class`](Self::find_class)
    /// says why there is not.
    #[must_use]
    pub fn class(&self, name: impl AsRef<str>) -> Option<&'static Class> {
        if let [entry] = self.matches(TypeCategory::Class, name.as_ref())[..] {
            entry.class()
        } else {
            None
        }
    }

    /// The class with this name or path.
    ///
    /// # Errors
    ///
    /// If there is none, with the nearest names; or if there are several.
    pub fn find_class(&self, name: impl AsRef<str>) -> Result<&'static Class> {
        Ok(self.find(TypeCategory::Class, name.as_ref())?.class().expect(IN_CATEGORY))
    }

    /// The struct with this name or path.
    ///
    /// # Errors
    ///
    /// As for [`Registry::find_class`].
    pub fn find_struct(&self, name: impl AsRef<str>) -> Result<&'static Struct> {
        Ok(self.find(TypeCategory::Struct, name.as_ref())?.structure().expect(IN_CATEGORY))
    }

    /// The enum with this name or path.
    ///
    /// # Errors
    ///
    /// As for [`Registry::find_class`].
    pub fn find_enum(&self, name: impl AsRef<str>) -> Result<&'static Enum> {
        Ok(self.find(TypeCategory::Enum, name.as_ref())?.ty.as_enum().expect(IN_CATEGORY))
    }

    /// Every class.
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> + Clone + use<> {
        self.entries().into_iter().filter_map(Entry::class)
    }

    /// Every struct.
    pub fn structs(&self) -> impl Iterator<Item = &'static Struct> + Clone + use<> {
        self.entries().into_iter().filter_map(Entry::structure)
    }

    /// Every enum.
    pub fn enums(&self) -> impl Iterator<Item = &'static Enum> + Clone + use<> {
        self.entries().into_iter().filter_map(|entry| entry.ty.as_enum())
    }
}

/// The entries by name, each once, in an order that does not depend on the linker.
fn sorted(entries: impl Iterator<Item = Entry>) -> Vec<Entry> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by_key(|&Entry { identity: it, .. }| {
        (it.name, it.module(), it.location, std::ptr::from_ref(it))
    });
    entries.dedup_by(|a, b| std::ptr::eq(a.identity, b.identity));
    entries
}

/// The package, if there is one, and the name.
fn split_path(text: &str) -> (Option<&str>, &str) {
    text.rsplit_once('.').map_or((None, text), |(package, name)| (Some(package), name))
}

#[cold]
fn unknown(category: TypeCategory, text: &str) -> Error {
    let noun = match category {
        TypeCategory::Class => "class",
        TypeCategory::Struct => "struct",
        TypeCategory::Enum => "enum",
    };
    let (message, text) = (format!("there is no {noun} `{text}`"), text.to_owned());
    let pending = PENDING.with_borrow(Arc::clone);
    Error::new(ErrorKind::NotFound, message).with_hint(move || {
        let mut known = registry().entries_with(&pending);
        known.retain(|entry| entry.category() == category);
        hint_for(&text, &known)
    })
}

fn hint_for(text: &str, known: &[Entry]) -> String {
    let (_, name) = split_path(text);
    let nearest = lookup::nearest(name, known.iter().map(|entry| entry.identity.name));
    let spell = |near: &str| match known.iter().find(|entry| entry.identity.name == near) {
        Some(entry) if text != name => entry.path(),
        _ => near.to_owned(),
    };
    let nearest: Vec<_> = nearest.into_iter().map(spell).collect();
    let guess = if nearest.is_empty() {
        ".".to_owned()
    } else {
        format!("; did you mean `{}`?", nearest.join("` or `"))
    };
    let module = text.strip_prefix("/Script/").and_then(|rest| rest.split_once('.'));
    let krate = module.map_or("that_crate", |(module, _)| module);
    format!(
        "{guess} If it is in a crate that the program never mentions, \
         link that with `use {krate} as _;`"
    )
}
