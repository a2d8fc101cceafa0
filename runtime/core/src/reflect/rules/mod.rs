//! Declaration rules that need types, as `const fn`s over the real descriptions.
//!
//! The macros call these from `static` initialisers, so they run under `cargo check`. A broken rule
//! panics, and `track_caller` puts the error on the user's token.

mod condition;
mod need;
mod relation;
mod shown;
mod strong;
mod text;

pub use self::condition::{Operand, bit_test, boolean, equality, field, number, variant};
pub(crate) use self::need::has_script_arguments;
pub use self::need::{Need, is_script_type};
pub use self::relation::{
    base_struct_fits, has_config_file, hides_nothing, is_const_class, is_open_to_scripts,
    may_extend_parent, names_a_list, subobject_fits, title_exists, within_is_no_looser,
};
pub use self::shown::shows_reference;
pub(crate) use self::strong::Untraced;
pub use self::strong::{Assume, Strong, holds_reference};
pub use self::text::expect;
use self::text::{distance, fail, same};
use super::declare::{DEPENDENT, struct_type};
use super::fields::Fields;
use super::{Enum, Kind, MetaEntry, MetaValue, Struct, Type};

/// `for` over a slice, which a `const fn` cannot write.
macro_rules! each {
    ($item:ident in $slice:expr => $body:block) => {
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    };
}
use each;

const fn meta(entries: &[MetaEntry], key: &str) -> Option<MetaValue> {
    each!(entry in entries => {
        if same(entry.0, key) {
            return Some(entry.1);
        }
    });
    None
}

const fn says(structure: &Struct, key: &str) -> bool {
    meta(structure.identity.meta.0, key).is_some()
}

/// The struct, or its nearest ancestor, that has `key`.
const fn nearest_with(structure: &'static Struct, key: &str) -> Option<&'static Struct> {
    match structure.parent {
        _ if says(structure, key) => Some(structure),
        Some(parent) => nearest_with(parent, key),
        None => None,
    }
}

/// Addresses cannot be compared at compile time, and start-up refuses two types with one path.
const fn is_same(a: &super::identity::Identity, b: &super::identity::Identity) -> bool {
    same(a.name, b.name) && same(a.home, b.home)
}

/// Whether it stands for a type that depends on the arguments of a generic one.
const fn is_dependent(structure: &Struct) -> bool {
    structure.identity.name.is_empty()
}

/// The instances of one generic struct count as the same.
const fn is_a(structure: &Struct, base: &Struct) -> bool {
    match structure.parent {
        _ if is_same(&structure.identity, &base.identity) || is_dependent(structure) => true,
        Some(parent) => is_a(parent, base),
        None => false,
    }
}

/// The type inside any options, boxes and containers. That of a map is its value.
const fn element(ty: &'static Type) -> &'static Type {
    match ty.kind {
        Kind::Option(option) => element(option.inner()),
        Kind::Box(inner) => element(inner),
        Kind::Array(array) => element(array.element()),
        Kind::List(list) => element(list.element()),
        Kind::Set(set) => element(set.element()),
        Kind::Map(map) => element(map.value()),
        _ => ty,
    }
}

/// The properties that a name in a specifier may refer to.
#[derive(Clone, Copy)]
pub struct Scope {
    name: &'static str,
    fields: &'static Fields,
    parent: Option<&'static Struct>,
}

impl Scope {
    /// The own and inherited properties of a struct or class.
    #[must_use]
    pub const fn of(structure: &'static Struct) -> Self {
        Self { name: structure.identity.name, fields: structure.fields, parent: structure.parent }
    }

    /// The fields of one variant.
    #[must_use]
    pub const fn of_variant(enumeration: &'static Enum, index: usize) -> Self {
        let variant = &enumeration.declared[index];
        Self { name: variant.name, fields: &variant.fields, parent: None }
    }

    /// The type of the property `name`, with the name of the type that declares it.
    const fn find(self, name: &str) -> Option<(&'static Type, &'static str)> {
        let mut at = 0;
        each!(own in self.fields.names => {
            if same(own, name) {
                return Some((self.fields.types[at].0, self.name));
            }
            at += 1;
        });
        if let Some(parent) = self.parent { Self::of(parent).find(name) } else { None }
    }

    /// The type of the property `name`, or an error that offers the nearest one.
    #[track_caller]
    const fn expect(self, name: &str) -> &'static Type {
        if let Some((ty, _)) = self.find(name) {
            return ty;
        }
        let (mut scope, mut nearest, mut least) = (self, "", name.len() / 3 + 2);
        loop {
            if scope.name.is_empty() {
                return struct_type(&DEPENDENT);
            }
            each!(other in scope.fields.names => {
                let apart = distance(name, other);
                if apart < least {
                    (nearest, least) = (*other, apart);
                }
            });
            let Some(parent) = scope.parent else { break };
            scope = Self::of(parent);
        }
        if nearest.is_empty() {
            fail(
                "`{0}` has no property `{1}`; name a field that has `#[uproperty]`",
                &[self.name, name],
            )
        }
        fail("`{0}` has no property `{1}`; did you mean `{2}`?", &[self.name, name, nearest])
    }
}
