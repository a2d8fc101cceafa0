//! From the derive's input to the model.
//!
//! The tables vouch for the item's layout, so it is verified here and not trusted to the attribute.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Fields, Member, Meta, Type};

use super::HELPER_ATTRIBUTE;
use super::model::{Body, Field, Item, Primitive, Role, Variant};
use crate::errors::Errors;
use crate::fragments;
use crate::specifier::{Specifiers, Target};
use crate::tokens::{
    at, bare, find, find_word, is_attribute, is_group, is_punct, last_name, replace_self, unraw,
};

pub(super) fn item(tokens: TokenStream, errors: &mut Errors) -> Option<Item> {
    // The compiler has already reported whatever does not parse.
    let DeriveInput { mut attrs, vis, ident, generics, data } = syn::parse2(tokens).ok()?;
    let Some((target, args, derived)) = helper_arguments(&attrs, &data) else {
        let message = "write `#[uclass]`, `#[ustruct]` or `#[uenum]` instead of this derive";
        errors.at(Span::call_site(), message);
        return None;
    };
    let (_, arguments, _) = generics.split_for_impl();
    let arguments = arguments.as_turbofish().to_token_stream();
    let specifiers = Specifiers::parse(without_self(args, &ident, &arguments), target, errors);
    let reprs = reprs(&attrs);
    let mut parser = Parser { owner: &ident, arguments, errors };
    parser.misplaced(&mut attrs, None);
    let (parent, body) = match data {
        Data::Struct(data) => parser.structure(data.fields, &specifiers, &reprs),
        Data::Enum(data) => {
            let tag = parser.tag(&reprs, data.variants.is_empty());
            let variants = data.variants.into_iter().map(|it| parser.variant(it)).collect();
            (None, Body::Enum { tag, variants })
        }
        Data::Union(_) => return None,
    };
    let name = unraw(&ident);
    let mut item = Item {
        target,
        ident,
        name,
        vis,
        generics,
        is_refused: false,
        attrs,
        specifiers,
        derived,
        parent,
        body,
    };
    infer_properties(&mut item);
    Some(item)
}

/// A tuple struct that marks no field has as properties all those whose types are reflected.
fn infer_properties(item: &mut Item) {
    let Body::Struct(fields) = &item.body else { return };
    if fields.iter().any(|it| it.is_property() || matches!(it.member, Member::Named(_))) {
        return;
    }
    // In generic code the compiler says no to what it cannot prove, which would lose the value.
    let is_sure: Vec<_> =
        fields.iter().map(|it| it.primitive.is_some() || item.has_dependent(it)).collect();
    let Body::Struct(fields) = &mut item.body else { return };
    for (field, is_sure) in fields.iter_mut().zip(is_sure) {
        field.is_inferred = field.role == Role::Plain
            && last_name(bare(&field.ty)).as_deref() != Some("PhantomData");
        if field.is_inferred && is_sure {
            field.role = Role::Property;
        }
    }
}

/// Reads `#[HELPER_ATTRIBUTE(attribute (arguments) Derived..)]`.
fn helper_arguments(attrs: &[Attribute], data: &Data) -> Option<(Target, TokenStream, Vec<Ident>)> {
    let helper = attrs.iter().rfind(|attr| attr.path().is_ident(HELPER_ATTRIBUTE))?;
    let mut tokens = helper.meta.require_list().ok()?.tokens.clone().into_iter();
    let target = match (tokens.next()?.to_string().as_str(), data) {
        ("uclass", Data::Struct(_)) => Target::Class,
        ("ustruct", Data::Struct(_)) => Target::Struct,
        ("uenum", Data::Enum(_)) => Target::Enum,
        _ => return None,
    };
    let TokenTree::Group(args) = tokens.next()? else {
        return None;
    };
    Some((target, args.stream(), identifiers(tokens.collect())))
}

fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let each = |token| match token {
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(each).collect()
}

fn reprs(attrs: &[Attribute]) -> Vec<Ident> {
    let lists = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::List(list) if list.path.get_ident().is_some_and(|it| unraw(it) == "repr") => {
            Some(list.tokens.clone())
        }
        _ => None,
    });
    // The compiler reads `r#packed` as `packed`.
    let plain = |it: Ident| Ident::new(&unraw(&it), it.span());
    lists.flat_map(identifiers).map(plain).collect()
}

/// Whether `Self` could be other than the item in an expression: in a block's items, or to a macro.
fn may_rebind_self(tokens: &TokenStream) -> bool {
    find(tokens, &|token| is_punct(token, '!') || is_group(token, Delimiter::Brace)).is_some()
}

fn without_self(tokens: TokenStream, owner: &Ident, arguments: &TokenStream) -> TokenStream {
    replace_self(tokens, &|span| {
        // The span of `Self` with the hygiene of a macro, or clippy would ask for `Self` back.
        let mut owner = owner.clone();
        owner.set_span(at(span));
        quote!(#owner #arguments)
    })
}

struct Parser<'a> {
    owner: &'a Ident,
    /// `::<T>`, if the owner is generic.
    arguments: TokenStream,
    errors: &'a mut Errors,
}

impl Parser<'_> {
    fn structure(
        &mut self,
        fields: Fields,
        specifiers: &Specifiers,
        reprs: &[Ident],
    ) -> (Option<TokenStream>, Body) {
        let is_tuple = matches!(fields, Fields::Unnamed(_));
        let mut fields = self.fields(fields, Role::Plain);
        if let Some(packed) = reprs.iter().find(|repr| *repr == "packed") {
            let message = "a reflected type cannot be `packed`, since its fields are lent by reference; remove `packed`";
            self.errors.at(packed.span(), message);
            fields.iter_mut().for_each(|field| field.role = Role::Refused);
        }
        let Some(extends) = specifiers.get("extends") else {
            return (None, Body::Struct(fields));
        };
        let has_repr = |name| reprs.iter().find(|repr| *repr == name);
        let base = fields.iter().position(|field| field.name == "base");
        if is_tuple {
            self.errors.at(extends.span, "`extends` adds a field named `base`, so it needs a struct with named fields; name them");
        } else if let Some(transparent) = has_repr("transparent") {
            let message = "`extends` needs `repr(C)`, to keep `base` first; remove `transparent`";
            self.errors.at(transparent.span(), message);
        } else if base != Some(0) || has_repr("C").is_none() {
            let span =
                base.map_or(extends.span, |at| syn::spanned::Spanned::span(&fields[at].member));
            let message =
                "`extends` adds the field `base` by itself; remove this field, or rename it";
            self.errors.at(span, message);
            return (None, Body::Struct(fields));
        }
        let parent = (base == Some(0)).then(|| fields.remove(0).ty_tokens);
        (parent, Body::Struct(fields))
    }

    fn tag(&mut self, reprs: &[Ident], is_empty: bool) -> Option<Ident> {
        let is_integer =
            |repr: &&Ident| Primitive::named(&repr.to_string()) == Some(Primitive::Integer);
        let tag = reprs.iter().find(is_integer).cloned();
        if is_empty {
            let message = "a reflected enum needs a variant to be its default; add one";
            self.errors.at(self.owner.span(), message);
        } else if let Some(other) = reprs.iter().find(|repr| !is_integer(repr)) {
            let message = format!(
                "a reflected enum cannot be `repr({other})`; use an integer such as `repr(u8)`, or no `repr`"
            );
            self.errors.at(other.span(), message);
        } else if let Some(second) = reprs.iter().find(|repr| Some(*repr) != tag.as_ref()) {
            // The compiler's own complaint is a lint, which can be allowed.
            self.errors.at(second.span(), "a reflected enum has only one `repr`; remove this one");
        } else if tag.is_none() {
            let message = "a reflected enum needs an integer `repr`, such as `repr(u8)`";
            self.errors.at(self.owner.span(), message);
        }
        tag
    }

    fn variant(&mut self, variant: syn::Variant) -> Variant {
        let syn::Variant { mut attrs, ident, fields, discriminant } = variant;
        let specifiers =
            Specifiers::take(&mut attrs, Target::Variant, self.errors).unwrap_or_default();
        self.misplaced(&mut attrs, Some(Target::Variant));
        // An enum's layout is worked out from its fields, so all of them are properties.
        let fields = self.fields(fields, Role::Property);
        let discriminant = discriminant.map(|(_, value)| {
            let value = value.to_token_stream();
            fragments::refuse_split(&value, self.errors);
            // The table must have the very value that the compiler gives the tag.
            if may_rebind_self(&value) {
                value
            } else {
                without_self(value, self.owner, &self.arguments)
            }
        });
        Variant { name: unraw(&ident), ident, attrs, specifiers, discriminant, fields }
    }

    fn fields(&mut self, fields: Fields, unmarked: Role) -> Vec<Field> {
        let numbered = fields.into_iter().enumerate();
        numbered.map(|(index, field)| self.field(index, field, unmarked)).collect()
    }

    fn field(&mut self, index: usize, field: syn::Field, unmarked: Role) -> Field {
        let syn::Field { mut attrs, ident, mut ty, default, .. } = field;
        if let Some((equals, value)) = default {
            // A stable compiler refuses this by itself. On any other, it is the default.
            let is_marked = attrs.iter().any(|attr| is_attribute(attr, "uproperty"));
            let skip = (!is_marked && unmarked == Role::Plain).then(|| quote::quote!(skip,));
            attrs.push(syn::parse_quote!(#[uproperty(#skip default = #value)]));
            let (skip, value) =
                (if skip.is_some() { "skip, " } else { "" }, value.to_token_stream());
            let cure = format!("give the value as `#[uproperty({skip}default = {value})]`");
            self.errors.warn(equals.span, cure);
        }
        for attr in &mut attrs {
            if let Meta::List(list) = &mut attr.meta {
                list.tokens =
                    without_self(std::mem::take(&mut list.tokens), self.owner, &self.arguments);
            }
        }
        let specifiers = Specifiers::take(&mut attrs, Target::Property, self.errors);
        let mut ty_tokens = ty.to_token_stream();
        let is_split = fragments::refuse_split(&ty_tokens, self.errors);
        let role = match &specifiers {
            _ if self.misplaced(&mut attrs, Some(Target::Property)) || is_split => Role::Refused,
            Some(specifiers) if specifiers.has("skip") => Role::Skipped,
            Some(specifiers)
                if specifiers.has("untraced")
                    && specifiers.among(&["with", "serde"]).next().is_none() =>
            {
                Role::Skipped
            }
            Some(_) => Role::Property,
            None => unmarked,
        };
        if find_word(&ty_tokens, "Self").is_some() {
            ty_tokens = without_self(ty_tokens, self.owner, &self.arguments);
            ty = syn::parse2(ty_tokens.clone()).unwrap_or(ty);
        }
        let (name, member) = match ident {
            Some(ident) => (unraw(&ident), Member::Named(ident)),
            None => (index.to_string(), Member::from(index)),
        };
        let primitive = match &ty {
            Type::Path(ty) => ty.path.get_ident().and_then(|it| Primitive::named(&it.to_string())),
            _ => None,
        };
        let specifiers = specifiers.unwrap_or_default();
        Field {
            member,
            name,
            ty,
            ty_tokens,
            primitive,
            attrs,
            specifiers,
            role,
            is_inferred: false,
        }
    }

    /// Reports our attributes that are still in `attrs`, and says whether there were any.
    fn misplaced(&mut self, attrs: &mut Vec<Attribute>, here: Option<Target>) -> bool {
        let before = attrs.len();
        attrs.retain(|attr| {
            let wrong = [Target::Property, Target::Variant, Target::Function, Target::Param]
                .into_iter()
                .find(|other| is_attribute(attr, other.attribute()));
            let Some(wrong) = wrong else { return true };
            let home = if wrong == Target::Property { "a field" } else { wrong.noun() };
            let cure = match here {
                Some(here) => format!("write `#[{}]` here", here.attribute()),
                None => "move it there".to_owned(),
            };
            self.errors
                .on(attr.path(), format!("`#[{}]` goes on {home}; {cure}", wrong.attribute()));
            false
        });
        attrs.len() < before
    }
}
