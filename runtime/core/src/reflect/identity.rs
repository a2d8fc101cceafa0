//! What classes, structs and enums have in common: a name in a module, and specifiers.

use std::panic::Location;

use super::{Instance, Meta};

pub(crate) struct Identity {
    pub(super) name: &'static str,
    /// A Rust module path, of which only the crate counts, or the package of a type made at run time.
    pub(super) home: &'static str,
    pub(super) meta: Meta,
    /// `None` for a type made at run time.
    pub(super) location: Option<&'static Location<'static>>,
    pub(super) genericity: Genericity,
}

/// Which of the descriptions of a [generic](super::generic) type this is, if any.
#[derive(Clone, Copy)]
pub(super) enum Genericity {
    None,
    Declaration,
    Instance(&'static Instance),
}

/// The name by which files and users know all the crates of this library.
pub(crate) const BUILT_IN: &str = "uobject";

/// The crate that a Rust module path starts with.
pub(crate) fn crate_of(module_path: &str) -> &str {
    // Rustdoc merges a crate's examples into one, with a module for each. They are written as
    // separate programs, so their names must not clash.
    let mut parts = module_path.split("::");
    match parts.find(|part| !part.starts_with("doctest_bundle_")).unwrap_or(module_path) {
        // A type keeps its saved path when it moves from one of these to another.
        "uobject_core" | "uobject_blueprint" | "uobject_mass" => BUILT_IN,
        name => name,
    }
}

impl Identity {
    pub(super) const fn new(
        name: &'static str,
        home: &'static str,
        meta: Meta,
        location: Option<&'static Location<'static>>,
    ) -> Self {
        Self { name, home, meta, location, genericity: Genericity::None }
    }

    /// Whether it is a generic declaration, which describes no value.
    pub(super) fn is_generic(&self) -> bool {
        matches!(self.genericity, Genericity::Declaration)
    }

    /// Guards what is worked out for one type from being shared by all the instances of a declaration.
    pub(super) fn expect_values(&self) {
        assert!(
            !self.is_generic(),
            "`{}` is generic, so only its instances have fields",
            self.name
        );
    }

    pub(super) fn instance(&self) -> Option<&'static Instance> {
        if let Genericity::Instance(instance) = self.genericity { Some(instance) } else { None }
    }

    /// Itself, unless it is an instance.
    pub(super) fn declaration(&self) -> &Self {
        self.instance().map_or(self, |instance| instance.declaration)
    }

    pub(super) fn path(&self) -> String {
        format!("{}.{}", self.package(), self.instance().map_or(self.name, |it| &it.saved_name))
    }

    pub(super) fn display_name(&self) -> String {
        let declared = self.declaration().name;
        self.meta.display_name_or(declared) + &self.name[declared.len()..]
    }

    pub(super) fn module(&self) -> &'static str {
        self.meta.text("module").unwrap_or_else(|| crate_of(self.home))
    }

    pub(super) fn package(&self) -> String {
        let module = self.module();
        if module.starts_with('/') { module.to_owned() } else { format!("/Script/{module}") }
    }

    pub(super) fn is_built_in(&self) -> bool {
        crate_of(self.home) == BUILT_IN
    }
}

/// The accessors of a type that has an `identity` field, with the traits that compare by address.
macro_rules! identity_methods {
    ($ty:ident) => {
        impl $ty {
            /// The name of the type, without its module. That of a generic one has its arguments.
            #[must_use]
            #[inline]
            pub fn name(&self) -> &'static str {
                self.identity.name
            }

            /// The crate that declares it, unless `module = ".."` says otherwise.
            #[must_use]
            pub fn module(&self) -> &'static str {
                self.identity.module()
            }

            /// The package of its path, such as `/Script/game`.
            #[must_use]
            pub fn package(&self) -> String {
                self.identity.package()
            }

            /// The name that files use, such as `/Script/game.Sword`.
            #[must_use]
            pub fn path(&self) -> String {
                self.identity.path()
            }

            /// The specifiers and meta keys as they were written.
            #[must_use]
            pub fn meta(&self) -> $crate::reflect::Meta {
                self.identity.meta
            }

            /// `display_name`, or else the name as words.
            #[must_use]
            pub fn display_name(&self) -> String {
                self.identity.display_name()
            }

            /// `tool_tip`, or else the doc comment.
            #[must_use]
            pub fn tool_tip(&self) -> Option<&'static str> {
                self.meta().tool_tip()
            }

            /// Where it is declared; `None` for a type made at run time.
            #[must_use]
            pub fn location(&self) -> Option<&'static std::panic::Location<'static>> {
                self.identity.location
            }
        }

        $crate::reflect::identity::by_address!($ty);
    };
}
pub(super) use identity_methods;

/// The traits of a description that exists once, and that has `name()` and `path()`.
macro_rules! by_address {
    ($ty:ident) => {
        impl PartialEq for $ty {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        /// Sorts by name, then by module, so the order does not depend on the linker.
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                let key =
                    |of: &Self| (of.name(), of.module(), of.location(), std::ptr::from_ref(of));
                key(self).cmp(&key(other))
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl std::fmt::Display for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.path())
            }
        }
    };
}
pub(super) use by_address;
