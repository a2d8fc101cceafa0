//! Makes and registers the types of one package.
//!
//! The stages are the types with their variables, then components, then defaults and signatures, then
//! bodies. Each reports all its faults. The next is skipped if those would cause more faults in it.

use std::sync::atomic::{AtomicU64, Ordering};

use super::constant::Token;
use super::definition::{ClosureFunction, FunctionSource, TypeDef};
use super::faults::Faults;
use super::package::PackageDraft;
use super::{components, defaults, functions};
use crate::reflect::{Class, Struct, SubclassOf, UClass};
use crate::{Error, ErrorKind, Result, lookup, registry};

/// See [`Registered::total`].
static TOTAL: AtomicU64 = AtomicU64::new(0);

/// The types of one package, whose functions are `F`s. The [module](super) has an example.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct TypeBuilder<F = ClosureFunction> {
    package: Token,
    /// The structs, and then the classes.
    types: Vec<TypeDef<F>>,
}

impl TypeBuilder {
    /// An empty builder for a package such as `/Game/Doors`, with closures for bodies.
    pub fn new(package: &str) -> Self {
        Self::in_package(package.into())
    }
}

impl<F: FunctionSource> TypeBuilder<F> {
    /// An empty builder for a package, with bodies in any language.
    pub fn in_package(package: Token) -> Self {
        Self { package, types: Vec::new() }
    }

    /// Adds a class or a struct. The order of types does not matter.
    pub fn with(mut self, definition: TypeDef<F>) -> Self {
        let structs = self.types.partition_point(|known| !known.is_class);
        self.types.insert(if definition.is_class { self.types.len() } else { structs }, definition);
        self
    }

    /// The name of the package.
    #[must_use]
    pub fn package(&self) -> &Token {
        &self.package
    }

    /// Its structs, and then its classes.
    pub fn types(&self) -> &[TypeDef<F>] {
        &self.types
    }

    /// Checks the definitions against the program, compiles their functions, and adds the types to
    /// the [`registry`], for every heap.
    ///
    /// Registering a type's path again makes a new type, which look-ups and loads then find.
    /// Existing objects and subclasses keep the old one. No type is ever freed.
    ///
    /// # Errors
    ///
    /// [`Error::faults`] lists the first 50 faults, each with its place. Then nothing is registered.
    pub fn register(&self) -> Result<Registered> {
        self.register_script("package", Faults::default())
    }

    /// As [`register`](Self::register), for definitions that were read from the text of `faults`.
    /// The error calls that a `noun`, such as "Blueprint".
    pub fn register_script(&self, noun: &str, mut faults: Faults<'_>) -> Result<Registered> {
        let subject = format!("the {noun} `{}`", self.package.text);
        let finish = |faults: Faults<'_>| faults.finish(ErrorKind::InvalidDeclaration, &subject);
        let Some(package) = PackageDraft::lay_out(&self.package, &self.types, &mut faults) else {
            return Err(finish(faults).expect_err("there is a fault"));
        };
        let warnings = registry().add_run_time(&package.bodies, || {
            components::define(&package, &mut faults);
            if faults.count() > 0 {
                return finish(faults);
            }
            defaults::set(&package, &mut faults);
            functions::define(&package, &mut faults);
            finish(faults)
        })?;
        TOTAL.fetch_add(1, Ordering::AcqRel);
        warnings.iter().for_each(|warning| log::warn!(target: "uobject::script", "{warning}"));
        Ok(Registered { types: package.bodies, warnings })
    }
}

/// The types that [`TypeBuilder::register`] made.
#[derive(Clone, Debug)]
pub struct Registered {
    types: Vec<&'static Struct>,

    warnings: Vec<Error>,
}

impl Registered {
    /// How many times the process has registered a package. Until this changes, definitions that
    /// have failed would only fail again.
    #[must_use]
    pub fn total() -> u64 {
        TOTAL.load(Ordering::Acquire)
    }

    /// Its classes, in the order of their definitions.
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> + Clone {
        self.types.iter().filter_map(|body| body.as_class())
    }

    /// Its structs, in the order of their definitions.
    pub fn structs(&self) -> impl Iterator<Item = &'static Struct> + Clone {
        self.types.iter().copied().filter(|body| body.as_class().is_none())
    }

    /// Its class of this name.
    ///
    /// # Errors
    ///
    /// If it has none, with the nearest names.
    pub fn class(&self, name: &str) -> Result<&'static Class> {
        find("class", name, self.classes(), |class| class.name())
    }

    /// Its class of this name, ready to create or spawn as a `T`.
    ///
    /// # Errors
    ///
    /// As for [`Self::class`], and if that class does not derive from `T`.
    pub fn subclass<T: UClass>(&self, name: &str) -> Result<SubclassOf<T>> {
        SubclassOf::new(self.class(name)?)
    }

    /// Its struct of this name.
    ///
    /// # Errors
    ///
    /// If it has none, with the nearest names.
    pub fn structure(&self, name: &str) -> Result<&'static Struct> {
        find("struct", name, self.structs(), Struct::name)
    }

    /// What is doubtful but works, such as a node that never runs or a deprecated function. Each
    /// has been logged.
    #[must_use]
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}

fn find<T: Copy>(
    noun: &str,
    name: &str,
    all: impl Iterator<Item = T> + Clone,
    name_of: fn(T) -> &'static str,
) -> Result<T> {
    all.clone().find(|&it| name_of(it) == name).ok_or_else(|| {
        let hint = lookup::suggest(name, all.map(name_of));
        Error::new(ErrorKind::NotFound, format!("the package has no {noun} `{name}`{hint}"))
    })
}
