//! A declared type, as the checks and the expansion see it.

use proc_macro2::{Ident, Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Attribute, Generics, Member, Type, Visibility};

use crate::specifier::{Specifiers, Target, did_you_mean};

/// The specifiers that show a property to scripts. The first two are all that a struct's may have.
pub(super) const SCRIPT_ACCESS: [&str; 4] =
    ["blueprint_read_only", "blueprint_read_write", "blueprint_getter", "blueprint_setter"];

pub(super) struct Item {
    /// `Class`, `Struct` or `Enum`.
    pub(super) target: Target,
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) vis: Visibility,
    pub(super) generics: Generics,
    /// Its parameters have been reported, so it gets stand-in impls and no description.
    pub(super) is_refused: bool,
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
    Enum { tag: Option<Ident>, variants: Vec<Variant> },
}

pub(super) struct Variant {
    pub(super) ident: Ident,
    pub(super) name: String,
    pub(super) attrs: Vec<Attribute>,
    pub(super) specifiers: Specifiers,
    pub(super) discriminant: Option<TokenStream>,
    pub(super) fields: Vec<Field>,
}

pub(super) struct Field {
    pub(super) member: Member,
    pub(super) name: String,
    /// With `Self` replaced by the item's name, since the tables are outside any impl.
    pub(super) ty: Type,
    /// `ty` as tokens, which the expansion needs several times.
    pub(super) ty_tokens: TokenStream,
    /// What `ty` is, if it is written as the bare name of a primitive type.
    pub(super) primitive: Option<Primitive>,
    pub(super) attrs: Vec<Attribute>,
    pub(super) specifiers: Specifiers,
    pub(super) role: Role,
    /// It is an unmarked field of a tuple struct that marks none, and so is a property if its type is
    /// reflected. While its role is `Plain`, only the compiler knows that.
    pub(super) is_inferred: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Primitive {
    Bool,
    Integer,
    Float,
}

impl Primitive {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "bool" => Some(Self::Bool),
            "f32" | "f64" => Some(Self::Float),
            "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => Some(Self::Integer),
            "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => Some(Self::Integer),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Property,
    /// Has no `#[uproperty]`, so it must hold no strong reference.
    Plain,
    /// `#[uproperty(skip)]`, or `untraced` with no adapter.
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

    /// Whether `field`, as `defaults(..)` names one, is the item's own.
    pub(super) fn owns(&self, field: &TokenStream) -> bool {
        let name = field.to_string();
        self.fields().any(|own| own.name == name.trim_start_matches("r#"))
    }

    /// Says why `name` is not a property among `siblings`, unless it is or could be inherited.
    pub(super) fn sibling(&self, siblings: &[Field], name: &str) -> Result<(), String> {
        let properties = siblings.iter().filter(|it| it.is_property()).map(|it| it.name.as_str());
        match siblings.iter().find(|field| field.name == name).map(|field| field.role) {
            Some(Role::Property) => Ok(()),
            Some(_) => Err(format!(
                "`{name}` is not a property, so editors cannot read it; mark it `#[uproperty]`"
            )),
            None if self.specifiers.has("extends") => Ok(()),
            None => {
                let hint = did_you_mean(name, &Vec::from_iter(properties), "use one of");
                Err(format!("`{}` has no property `{name}`{hint}", self.name))
            }
        }
    }

    /// The variant marked `#[default]`, or else the first.
    pub(super) fn default_variant(&self) -> Option<&Variant> {
        let Body::Enum { variants, .. } = &self.body else { return None };
        let is_marked = |it: &&Variant| it.attrs.iter().any(|attr| attr.path().is_ident("default"));
        variants.iter().find(is_marked).or(variants.first())
    }

    pub(super) fn is_open_to_scripts(&self) -> bool {
        self.specifiers.has("blueprint_type") || self.specifiers.has("blueprintable")
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }
}

impl Field {
    /// Its name, or its type if it has none.
    pub(super) fn member_span(&self) -> Span {
        match &self.member {
            Member::Named(ident) => ident.span(),
            Member::Unnamed(_) => self.ty.span(),
        }
    }

    pub(super) fn is_property(&self) -> bool {
        self.role == Role::Property
    }

    /// Whether the compiler is asked if it is a property.
    pub(super) fn is_probed(&self) -> bool {
        self.is_inferred && self.role == Role::Plain
    }

    /// Whether it is in the table of fields.
    pub(super) fn is_listed(&self) -> bool {
        self.is_property() || self.is_probed()
    }

    /// Whether it is a property whose own type implements `Reflect`.
    pub(super) fn is_native(&self) -> bool {
        self.is_property() && !self.specifiers.has("with") && !self.specifiers.has("serde")
    }
}
