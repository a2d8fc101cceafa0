//! Makes the classes and structs that a Blueprint describes.
//!
//! The stages are the types with their variables, then defaults and signatures, then graphs. Each
//! reports all its faults, and the next is tried unless those would only echo in it.

mod defaults;
mod failures;
mod functions;
mod shape;
mod spelling;
mod types;

use super::Blueprint;
use super::asset::specifier::Subject;
use super::asset::{Settings, Word};
use super::faults::{Faults, Site};
use super::positions::Positions;
use crate::name::lookup;
use crate::reflect::{Class, Interface, Struct, SubclassOf, UClass};
use crate::{Error, ErrorKind, Result, registry};

/// The types that [`Blueprint::register`] made.
#[derive(Clone, Debug)]
pub struct Registered {
    types: Vec<&'static Struct>,
    warnings: Vec<Error>,
}

impl Registered {
    /// Its classes, in the order of the Blueprint.
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> + Clone {
        self.types.iter().filter_map(|body| body.as_class())
    }

    /// Its structs, in the order of the Blueprint.
    pub fn structs(&self) -> impl Iterator<Item = &'static Struct> + Clone {
        self.types.iter().copied().filter(|body| body.as_class().is_none())
    }

    /// Its class of this name.
    ///
    /// # Errors
    ///
    /// If it has none, with the nearest names.
    pub fn class(&self, name: &str) -> Result<&'static Class> {
        let missing = || missing("class", name, self.classes().map(|class| class.name()));
        self.classes().find(|class| class.name() == name).ok_or_else(missing)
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
        let missing = || missing("struct", name, self.structs().map(Struct::name));
        self.structs().find(|body| body.name() == name).ok_or_else(missing)
    }

    /// What is doubtful but works, such as a node that never runs or a deprecated function. Each
    /// has been logged.
    #[must_use]
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}

fn missing<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("the Blueprint has no {noun} `{name}`{}", lookup::suggest(name, known)),
    )
}

impl Blueprint {
    /// Checks the Blueprint against the program, compiles its graphs, and adds its types to the
    /// [`registry`], for every heap.
    ///
    /// Registering a type's path again makes a new type, which look-ups and loads then find.
    /// Existing objects and subclasses keep the old one. No type is ever freed.
    ///
    /// # Errors
    ///
    /// [`Error::faults`] lists the first 50 faults, each by its class, function, node and pin, and by its
    /// line if the Blueprint was read from JSON. Then nothing is registered.
    pub fn register(&self) -> Result<Registered> {
        let registered = failures::unless_known(self, || self.make_types())?;
        registered.warnings.iter().for_each(|it| log::warn!(target: "uobject::script", "{it}"));
        Ok(registered)
    }

    fn make_types(&self) -> Result<Registered> {
        let (mut faults, subject) =
            (Faults::new(&self.source), format!("the Blueprint `{}`", self.package.it));
        let Some(shapes) = shape::make(self, &mut faults) else {
            return Err(faults
                .finish(ErrorKind::InvalidDeclaration, &subject)
                .expect_err("there is a fault"));
        };
        let warnings = registry().add_run_time(&shapes.bodies, || {
            defaults::set(&shapes, &mut faults);
            functions::define(&shapes, &mut faults);
            faults.finish(ErrorKind::InvalidDeclaration, &subject)
        })?;
        Ok(Registered { types: shapes.bodies, warnings })
    }

    /// The other Blueprints that it imports, or in which it names a type or a function by path.
    pub(super) fn needs(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for definition in &self.types {
            let graphs = || definition.functions.iter();
            let variables = graphs()
                .flat_map(|graph| graph.inputs.iter().chain(&graph.outputs).chain(&graph.locals));
            let types = definition.variables.iter().chain(variables).map(|variable| &variable.ty);
            for ty in
                types.chain(graphs().flat_map(|graph| &graph.returns)).chain(&definition.extends)
            {
                names.extend(
                    spelling::Spelling::parse(&ty.it).iter().flat_map(spelling::Spelling::leaves),
                );
            }
            names.extend(graphs().flat_map(|graph| &graph.nodes).map(|(_, node)| &*node.name.it));
        }
        let mut packages: Vec<_> = names.into_iter().filter_map(super::mount::package_of).collect();
        packages.extend(self.imports.iter().map(|package| &*package.it));
        packages.retain(|package| !package.eq_ignore_ascii_case(&self.package.it));
        packages.sort();
        packages.dedup();
        packages
    }
}

fn fault(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidDeclaration, message)
}

/// Checks a new name, which must also differ from `others` as a look-up sees them.
fn check_name(name: &Word, others: &Positions<'_>) -> Result<()> {
    let name = &*name.it;
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if !is_word || name.chars().next().is_none_or(char::is_numeric) {
        let message =
            format!("`{name}` cannot be a name; use letters, digits and `_`, and no digit first");
        return Err(Error::new(ErrorKind::InvalidName, message));
    }
    others.like(name).map_or(Ok(()), |(other, _)| {
        Err(Error::new(
            ErrorKind::NameTaken,
            format!("there is a `{other}` already; choose another name"),
        ))
    })
}

/// A builder's specifiers have not been through the reader.
fn check_specifiers(
    subject: Subject,
    specifiers: &Settings,
    site: Site<'_>,
    faults: &mut Faults<'_>,
) {
    for (index, (key, value)) in specifiers.iter().enumerate() {
        faults.take(site, key.at, subject.check(&key.it, value));
        if specifiers[..index].iter().any(|(earlier, _)| earlier.it == key.it) {
            faults.add(site, key.at, fault(format!("`{}` is given twice; remove one", key.it)));
        }
    }
}

fn find_interface(name: &str) -> Result<&'static Interface> {
    registry().interface(name).ok_or_else(|| {
        let hint = lookup::suggest(name, registry().interfaces().map(|interface| interface.name()));
        Error::new(
            ErrorKind::NotFound,
            format!("there is no `#[uinterface]` `{name}`, or there are several{hint}"),
        )
    })
}
