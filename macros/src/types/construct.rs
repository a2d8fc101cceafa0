//! The `Default` and `Clone` impls.
//!
//! A property is made and copied through `Reflect`, so a type that is not reflected gives one error
//! and not one for each trait that it lacks.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;

use super::generics::Bounds;
use super::model::{Body, Field, Item, Primitive, Role};
use super::table::described;
use crate::specifier::{Target, Value};
use crate::tokens::converted;

pub(super) fn default_impl(item: &Item) -> Option<TokenStream> {
    if item.derives("Default").is_some() || item.specifiers.has("custom_default") {
        return None;
    }
    let initialisers = |fields: &[Field]| {
        let (members, values) =
            (fields.iter().map(|field| &field.member), fields.iter().map(initial));
        quote!(#(#members: #values,)*)
    };
    let value = match &item.body {
        _ if item.is_refused => quote!(::core::unreachable!()),
        Body::Struct(fields) => {
            let (base, fields) = (base(item), initialisers(fields));
            quote!(Self { #base #fields })
        }
        Body::Enum { .. } => item.default_variant().map_or_else(
            || quote!(__u::stand_in()),
            |variant| {
                let (ident, fields) = (&variant.ident, initialisers(&variant.fields));
                quote!(Self::#ident { #fields })
            },
        ),
    };
    let (body, krate, ident) =
        (quote!(fn default() -> Self { #value }), item.specifiers.crate_path(), &item.ident);
    Some(if item.is_generic() {
        item.implement_for(Bounds::Default, &quote!(__u::Default), &body)
    } else {
        quote!(#krate::__add_custom_default_to_write_your_own!(#ident { #body });)
    })
}

/// `<Parent as AsClass>::name`, which covers exactly the parent's tokens.
///
/// Each use then raises the very same error for a parent that is no class, and it is shown once.
pub(super) fn of_parent(item: &Item, name: &str) -> TokenStream {
    let (private, ty) = (quote!(__u), item.parent.clone().unwrap_or_else(|| quote!(__u::Object)));
    let mut spans = ty.clone().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let name = Ident::new(name, spans.last().unwrap_or(first));
    quote_spanned!(first=> <#ty as #private::AsClass>::#name)
}

fn base(item: &Item) -> Option<TokenStream> {
    let parent = item.parent.as_ref()?;
    let value = match item.target {
        Target::Class => {
            let initial = of_parent(item, "initial");
            quote!(#initial())
        }
        _ => quote!(<#parent as __u::AsStruct>::initial()),
    };
    let Some(Value::Assignments(changes)) = item.specifiers.get("defaults").map(|it| &it.value)
    else {
        return Some(quote!(base: #value,));
    };
    let base = Ident::new("__base", Span::mixed_site());
    // A field of the item's own has been reported.
    let changes: Vec<_> = changes.iter().filter(|(field, _)| !item.owns(field)).collect();
    let (fields, values) =
        (changes.iter().map(|it| &it.0), changes.iter().map(|it| converted(&it.1)));
    Some(quote!(base: { let mut #base = #value; #(#base.#fields = #values;)* #base },))
}

fn initial(field: &Field) -> TokenStream {
    let ty = &field.ty_tokens;
    match field.specifiers.tokens("default") {
        _ if field.role == Role::Refused || field.specifiers.is_unreadable("default") => {
            quote!(__u::stand_in())
        }
        Some(value) => converted(value),
        None if let Some(primitive) = primitive(field) => match primitive {
            Primitive::Bool => quote!(false),
            Primitive::Integer => quote!(0),
            Primitive::Float => quote!(0.0),
        },
        None if field.is_native() => quote!(<#ty as __u::Reflect>::__initial()),
        None if let Some(adapter) = field.specifiers.tokens("with") => {
            let described = described(ty, adapter);
            quote!(#described.default_value())
        }
        None if field.is_probed() && !matches!(field.ty, Type::Array(_)) => {
            quote!({ use __u::OpaqueDefault as _; <__u::Probe<#ty>>::initial() })
        }
        None => unreflected_default(&field.ty),
    }
}

/// Such a property is made by a literal and copied plainly, which compiles faster than calls.
fn primitive(field: &Field) -> Option<Primitive> {
    field.primitive.filter(|_| field.is_native())
}

fn unreflected_default(ty: &Type) -> TokenStream {
    // Long arrays have no `Default` of their own.
    if let Type::Array(array) = ty {
        let element = unreflected_default(&array.elem);
        return quote!(::core::array::from_fn(|_| #element));
    }
    quote!(<#ty as __u::FieldDefault>::field_default())
}

pub(super) fn clone_impl(item: &Item) -> Option<TokenStream> {
    if item.target == Target::Class || item.derives("Clone").is_some() {
        return None;
    }
    let value = match &item.body {
        _ if item.is_refused => quote!(::core::unreachable!()),
        _ if item.derives("Copy").is_some() && !item.is_generic() => quote!(*self),
        Body::Struct(fields) => {
            let base = item.parent.as_ref().map(|it| match item.is_dependent(it) {
                true => quote!(base: __u::Clone::clone(&self.base),),
                false => quote!(base: <#it as __u::AsStruct>::copy(&self.base),),
            });
            let others = fields.iter().filter(|field| primitive(field).is_none());
            let rest = (others.clone().count() < fields.len()).then(|| quote!(..*self));
            let members = others.clone().map(|field| &field.member);
            let values = others
                .map(|field @ Field { member, .. }| copied(item, field, &quote!(self.#member)));
            quote!(Self { #base #(#members: #values,)* #rest })
        }
        Body::Enum { variants, .. } => {
            let arms = variants.iter().map(|variant| {
                let ident = &variant.ident;
                let members: Vec<_> = variant.fields.iter().map(|field| &field.member).collect();
                let names: Vec<_> = (0..members.len()).map(|at| format_ident!("__field{at}")).collect();
                let values = variant.fields.iter().zip(&names).map(|(it, name)| copied(item, it, &quote!(*#name)));
                quote!(Self::#ident { #(#members: ref #names),* } => Self::#ident { #(#members: #values),* })
            });
            quote!(match *self { #(#arms,)* })
        }
    };
    let body = quote!(#[inline] fn clone(&self) -> Self { #value });
    let (krate, ident) = (item.specifiers.crate_path(), &item.ident);
    Some(if item.is_generic() {
        item.implement_for(Bounds::Clone, &quote!(__u::Clone), &body)
    } else {
        quote!(#krate::__move_your_derive_below_the_attribute!(#ident { #body });)
    })
}

fn copied(item: &Item, field: &Field, place: &TokenStream) -> TokenStream {
    let ty = &field.ty_tokens;
    match field.role {
        Role::Refused => quote!(__u::stand_in()),
        _ if primitive(field).is_some() => place.clone(),
        // An instance can be cloned even if its arguments are not reflected.
        _ if field.is_native() && !item.is_dependent(ty) => {
            quote!(<#ty as __u::Reflect>::__copy(&#place))
        }
        _ => quote!(<#ty as __u::FieldClone>::field_clone(&#place)),
    }
}

/// Files and editors read and make variants where the dead-code lint cannot see, so this does too.
pub(super) fn use_of_every_variant(item: &Item) -> Option<TokenStream> {
    let Body::Enum { variants, .. } = &item.body else { return None };
    let owner = if item.is_generic() { quote!(Self) } else { item.ty() };
    let uses = variants.iter().map(|variant| {
        let ident = &variant.ident;
        let members: Vec<_> = variant.fields.iter().map(|field| &field.member).collect();
        let names = (0..members.len()).map(|at| format_ident!("__field{at}"));
        quote!(if let #owner::#ident { #(#members: #names),* } = &(#owner::#ident { #(#members: __u::stand_in()),* }) {})
    });
    (!item.is_refused).then(|| quote!(let _ = || { #(#uses)* };))
}
