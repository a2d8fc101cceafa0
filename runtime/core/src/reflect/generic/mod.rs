//! Generic structs and enums.
//!
//! Rust has no generic statics, so there are three descriptions where a plain type has one:
//!
//! - The *declaration* is a static with the name, the specifiers and what is known of the fields
//!   without arguments. Only the compiler's [rules](super::rules) and the registry read it.
//! - The constant [`Type`] of an *instance*, such as `Weighted<u8>`, has the declaration in its
//!   `kind`, and a [`Recipe`]. The fields are behind a function, so recursion is no cycle.
//! - [`Type::kind`] follows the recipe, once in a process, to the instance's own [`Struct`] or [`Enum`].

mod check;
mod linker;
pub(crate) mod name;
mod table;

use std::any::Any;
use std::fmt::{self, Write};

pub use self::check::Faults;
pub(super) use self::table::instances;
use super::declare::VariantDecl;
use super::enumeration::Untagged;
use super::fields::{Fields, Locate, Locator};
use super::identity::{Genericity, Identity};
use super::structure::Late;
use super::ty::{InitFn, clone_native, init_native};
use super::{Class, Enum, Interface, Kind, Reflect, Struct, Type, TypeOf};

/// An instance of a generic struct or enum.
///
/// # Safety
///
/// `DECLARATION` is a struct or an enum that was made by `declare_generic`, and `body` gives a
/// body of that sort, which meets the demands of its `declare` for `Self`.
pub unsafe trait Generic: Clone + Send + Sync + 'static {
    /// The struct or enum without its arguments.
    const DECLARATION: Kind;
    /// One for each parameter.
    const ARGUMENTS: &'static [Argument];
    /// Its `migrate` hook.
    const MIGRATION: AnyMigration = None;

    /// Its fields or its variants.
    fn body() -> Body;

    /// Checks the rules whose answers depend on the arguments.
    fn check(_faults: &mut Faults) {}
}

/// The `Migration` of a `migrate` hook, which this layer cannot name.
pub type AnyMigration = Option<&'static (dyn Any + Send + Sync)>;

/// What a generic parameter stands for in one instance.
#[derive(Clone, Copy)]
pub enum Argument {
    /// A reflected type.
    Type(&'static Type),
    /// A class, for a parameter that handles point at.
    Class(&'static Class),
    /// An interface, likewise.
    Interface(&'static Interface),
    /// The value of a const parameter.
    Const(&'static (dyn fmt::Debug + Sync)),
}

/// With `{:#}`, each declared type is given by its path.
impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Class(class) => class.ty().fmt(f),
            Self::Interface(interface) if f.alternate() => write!(f, "dyn {}", interface.path()),
            Self::Interface(interface) => write!(f, "dyn {interface}"),
            Self::Const(value) => write!(f, "{value:?}"),
        }
    }
}

/// The part of an instance's description that its declaration cannot have.
pub struct Body(Members);

enum Members {
    Struct { parent: Option<Parent>, fields: &'static Fields, locator: Locator },
    Enum(&'static [VariantDecl], Option<&'static Untagged>),
}

/// A struct that another extends: what constants see of it, and its type.
type Parent = (&'static Struct, &'static Type);

impl Body {
    /// That of a struct.
    #[must_use]
    pub fn of_struct<T>(
        parent: Option<Parent>,
        fields: &'static Fields,
        locate: Locate<T>,
    ) -> Self {
        Self(Members::Struct { parent, fields, locator: Locator::new(locate) })
    }

    /// That of an enum.
    #[must_use]
    pub fn of_enum(variants: &'static [VariantDecl]) -> Self {
        Self(Members::Enum(variants, None))
    }

    /// That of an enum that has no primitive `repr`.
    pub(super) fn of_untagged_enum(
        variants: &'static [VariantDecl],
        layout: &'static Untagged,
    ) -> Self {
        Self(Members::Enum(variants, Some(layout)))
    }
}

/// How to finish a constant [`Type`] whose `kind` has a declaration in place of an instance.
pub(super) enum Recipe {
    Instance(Source),
    /// An instanced struct with this base.
    InstancedStruct(&'static Type),
}

/// [`Generic`] without its type.
pub(super) struct Source {
    pub(super) arguments: &'static [Argument],
    migration: AnyMigration,
    body: fn() -> Body,
    check: fn(&mut Faults),
}

/// What the identity of an instance has beyond that of a plain type.
pub(super) struct Instance {
    pub(super) declaration: &'static Identity,
    /// Its name with the path of each declared type among the arguments.
    pub(super) saved_name: String,
    pub(super) source: &'static Source,
}

/// The description of an instance.
#[must_use]
pub const fn generic_type<T: Generic + Reflect + Default>() -> TypeOf<T> {
    let ty = &const { generic_type_with::<T>(init_native::<T>) };
    // SAFETY: the operations are those of `T`, and `Generic` vouches for the kind that it is given.
    unsafe { TypeOf::new(ty) }
}

/// As [`generic_type`], for a `T` whose default value `init` writes.
pub(super) const fn generic_type_with<T: Generic + Reflect>(init: InitFn) -> Type {
    let recipe = &const {
        Recipe::Instance(Source {
            arguments: T::ARGUMENTS,
            migration: T::MIGRATION,
            body: linker::listed_body::<T>,
            check: T::check,
        })
    };
    Type {
        recipe: Some(recipe),
        ..Type::with_operations::<T>(T::DECLARATION, init, clone_native::<T>)
    }
}

impl Type {
    /// This type with its own struct or enum in the field `kind`.
    #[inline(always)]
    pub(super) fn resolved(&self) -> &Self {
        match self.recipe {
            None => self,
            Some(recipe) => table::resolve(self, recipe),
        }
    }

    /// The arguments, if it is an instance.
    pub(super) const fn arguments(&self) -> &'static [Argument] {
        let identity = match (self.recipe, self.kind) {
            (Some(Recipe::Instance(source)), _) => return source.arguments,
            (_, Kind::Struct(body)) => &body.identity,
            (_, Kind::Enum(body)) => &body.identity,
            _ => return &[],
        };
        match identity.genericity {
            Genericity::Instance(instance) => instance.source.arguments,
            _ => &[],
        }
    }
}

impl Struct {
    /// The `Migration` of an instance.
    pub(crate) fn instance_migration(&self) -> AnyMigration {
        self.identity.instance()?.source.migration
    }

    /// Its path without any arguments.
    pub(crate) fn declared_path(&self) -> String {
        self.identity.declaration().path()
    }
}

impl Recipe {
    /// Makes the whole description of `constant`. Of other instances it needs only the arguments,
    /// which are smaller, so this ends for recursive types too.
    fn follow(&'static self, constant: &Type) -> &'static Type {
        let with = |kind| Type { kind, recipe: None, ..*constant };
        let source = match self {
            Self::Instance(source) => source,
            Self::InstancedStruct(base) => {
                return Box::leak(Box::new(with(Kind::InstancedStruct(base.as_struct()))));
            }
        };
        // A description cannot point at itself before it exists, so it starts with the constant.
        let unresolved = Type { ..*constant };
        match (constant.kind, (source.body)().0) {
            (Kind::Struct(declared), Members::Struct { parent, fields, locator }) => {
                let identity = source.identity(&declared.identity);
                let (parent, parent_type) = parent.unzip();
                let body = Struct::assemble(unresolved, None, identity, parent, fields, locator);
                let body = &*Box::leak(Box::new(Struct { parent_type, ..body }));
                &body
                    .late
                    .get_or_init(|| Box::new(Late { ty: with(Kind::Struct(body)), class: None }))
                    .ty
            }
            (Kind::Enum(declared), Members::Enum(variants, untagged)) => {
                let identity = source.identity(&declared.identity);
                let body = Enum::assemble(unresolved, identity, declared.tag, variants);
                let body = Box::leak(Box::new(Enum { untagged, ..body }));
                Box::leak(Box::new(with(Kind::Enum(body))))
            }
            _ => unreachable!("a body is of its declaration's sort"),
        }
    }
}

impl Source {
    fn identity(&'static self, declaration: &'static Identity) -> Identity {
        let (mut name, mut saved_name) = (declaration.name.to_owned(), declaration.name.to_owned());
        for (at, argument) in self.arguments.iter().enumerate() {
            let before = if at == 0 { "<" } else { ", " };
            _ = write!(name, "{before}{argument}");
            _ = write!(saved_name, "{before}{argument:#}");
        }
        let instance = Instance { declaration, saved_name: saved_name + ">", source: self };
        let genericity = Genericity::Instance(Box::leak(Box::new(instance)));
        Identity { name: (name + ">").leak(), genericity, ..*declaration }
    }
}
