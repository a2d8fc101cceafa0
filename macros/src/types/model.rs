//! A declared type, as the checks and the expansion see it.

use proc_macro2::{Ident, TokenStream};
use syn::{Attribute, Expr, Generics, Member, Type, Visibility};

use crate::specifier::{Specifiers, Target};

pub(super) struct Item {
    /// `Class`, `Struct` or `Enum`.
    pub(super) target: Target,
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) vis: Visibility,
    /// Always a mistake; kept so that stand-in impls can be written.
    pub(super) generics: Generics,
    pub(super) attrs: Vec<Attribute>,
    pub(super) specifiers: Specifiers,
    /// Which of `Default`, `Clone` and `Copy` the user derives.
    pub(super) derived: Vec<Ident>,
    /// The type of the `base` field.
    pub(super) parent: Option<TokenStream>,
    pub(super) body: Body,
}

pub(super) enum Body {
    /// The fields, without `base`.
    Struct(Vec<Field>),
    /// `tag` is the integer `repr`, which only a faulty enum lacks.
    Enum {
        tag: Option<Ident>,
        variants: Vec<Variant>,
    },
}

pub(super) struct Variant {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) attrs: Vec<Attribute>,
    pub(super) specifiers: Specifiers,
    pub(super) discriminant: Option<Expr>,
    pub(super) fields: Vec<Field>,
}

pub(super) struct Field {
    pub(super) member: Member,
    pub(super) name: String,
    /// With `Self` replaced by the item's name, since the tables are outside any impl.
    pub(super) ty: Type,
    /// `ty` as tokens, which the expansion needs several times.
    pub(super) ty_tokens: TokenStream,
    pub(super) attrs: Vec<Attribute>,
    pub(super) specifiers: Specifiers,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Property,
    /// Has no `#[uproperty]`, so it must hold no strong reference.
    Plain,
    /// `#[uproperty(skip)]`.
    Skipped,
    /// Its type has been reported. The expansion asks nothing more of it.
    Refused,
}

impl Item {
    pub(super) fn derives(&self, name: &str) -> Option<&Ident> {
        self.derived.iter().find(|derived| *derived == name)
    }

    /// The fields of the struct, or those of each variant.
    pub(super) fn field_lists(&self) -> Vec<&[Field]> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum { variants, .. } => variants.iter().map(|it| it.fields.as_slice()).collect(),
        }
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.field_lists().into_iter().flatten()
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }
}

impl Field {
    pub(super) fn is_property(&self) -> bool {
        self.role == Role::Property
    }

    /// Whether it is a property whose own type implements `Reflect`.
    pub(super) fn is_native(&self) -> bool {
        self.is_property() && !self.specifiers.has("with") && !self.specifiers.has("serde")
    }
}
