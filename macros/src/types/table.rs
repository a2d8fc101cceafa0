//! The tables of an item's fields and variants, and the function that locates the fields.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Attribute;

use super::contents::walk_length;
use super::model::{Field, Item, Role, Variant};
use crate::specifier::{Specifiers, Target};

pub(super) fn record(specifiers: &Specifiers, attrs: &[Attribute]) -> TokenStream {
    specifiers.record(attrs, &quote!(__M), &quote!(__u))
}

/// The class or struct as a `&'static Struct`.
pub(super) fn own_struct(item: &Item) -> TokenStream {
    if item.target == Target::Class { quote!(__u::class_body(&__TYPE)) } else { quote!(&__TYPE) }
}

/// The runtime's `Fields`. Those of a generic declaration leave out what depends on its arguments.
pub(super) fn field_table(item: &Item, fields: &[Field], is_declaration: bool) -> TokenStream {
    let is_value = item.target != Target::Class;
    let (meta, private) = (quote!(__M), quote!(__u));
    let properties = || fields.iter().filter(|field| field.is_listed());
    let (mut words, mut more) = (Vec::new(), TokenStream::new());
    for (at, field) in properties().enumerate() {
        let (packed, entries) = field.specifiers.record_packed(&field.attrs, &meta, &private);
        // These take effect only where the property that holds the struct says the same.
        words.push(if field.is_inferred && is_value {
            "edit_anywhere\0save_game\0".to_owned()
        } else {
            packed
        });
        if !entries.is_empty() && !is_declaration {
            more.extend(quote!((#at, &[#entries]),));
        }
    }
    while words.pop_if(|packed| packed.is_empty()).is_some() {}
    let types = properties().map(|field| match is_declaration && item.has_dependent(field) {
        true => {
            quote!(__u::erased(__u::struct_type(&__u::DEPENDENT)))
        }
        false => erased_type(field),
    });
    let names = properties().map(|field| &field.name);
    quote! {
        __u::Fields { names: &[#(#names),*], types: &[#(#types),*], words: &[#(#words),*], more: &[#more] }
    }
}

/// The body of the runtime's `Locate`.
pub(super) fn locate_body(item: &Item, fields: &[Field]) -> TokenStream {
    let members: Vec<_> =
        fields.iter().filter(|field| field.is_listed()).map(|field| &field.member).collect();
    let count = members.len();
    let is_unreflected = |field: &&Field| matches!(field.role, Role::Plain | Role::Skipped);
    let others = fields.iter().filter(is_unreflected).filter(|field| field.primitive.is_none());
    let mut others: TokenStream = others
        .map(|field @ Field { member, ty, .. }| {
            let steps = std::iter::repeat_n(quote!(.next()), walk_length(ty));
            unless_reflected(
                item,
                field,
                quote!(__others.field(&raw const (*__value).#member) #(#steps)*;),
            )
        })
        .collect();
    if !others.is_empty() {
        others = quote!(use __u::{NextContainer as _, NextOpaque as _}; #others);
    }
    // Undo never touches such a field of an object, so only a struct pays for this.
    if item.target != Target::Class {
        others.extend(fields.iter().filter(is_unreflected).map(
            |field @ Field { member, .. }| {
                unless_reflected(
                    item,
                    field,
                    quote!(__others.plain(&raw const (*__value).#member).list();),
                )
            },
        ));
        if !others.is_empty() {
            others.extend(quote!(
                use __u::ListIncomparable as _;
            ));
        }
    }
    quote! {
        unsafe {
            #others
            *(__addresses as *mut [*const (); #count]) = [#(&raw const (*__value).#members as *const ()),*]
        }
    }
}

/// The compiler's `answer` about the type of `field`.
pub(super) fn probe(field: &Field, answer: &TokenStream) -> TokenStream {
    let ty = &field.ty_tokens;
    quote!(({ use __u::Opaque as _; <__u::Probe<#ty>>::#answer }))
}

fn unless_reflected(item: &Item, field: &Field, statement: TokenStream) -> TokenStream {
    if !field.is_probed() {
        return statement;
    }
    // No type of the user's may be written here, inside `unsafe`.
    let (own, name) = (own_struct(item), &field.name);
    quote!(if __u::is_unreflected(#own, #name) { #statement })
}

fn erased_type(field: &Field) -> TokenStream {
    if field.is_probed() {
        return probe(field, &quote!(ERASED));
    }
    if field.is_native() {
        let ty = &field.ty_tokens;
        return quote!(<#ty as __u::Reflect>::__ERASED);
    }
    let ty = field_type(field);
    quote!(__u::erased(#ty))
}

/// The `TypeOf` that `adapter` gives `ty`, as a whole or inside its containers.
pub(super) fn described(ty: &TokenStream, adapter: &TokenStream) -> TokenStream {
    let route = quote!({ use __u::AnyRoute as _; <__u::With<#adapter, #ty>>::ROUTE });
    quote!(__u::described::<#ty, #adapter, _>(#route))
}

pub(super) fn field_type(field: &Field) -> TokenStream {
    let ty = &field.ty_tokens;
    match field.specifiers.tokens("with") {
        Some(adapter) => {
            let described = described(ty, adapter);
            quote!(#described.get())
        }
        None if field.specifiers.has("serde") => {
            quote!(__u::needs_saving!("serde", __u::adapted_type::<#ty, __u::SerdeAdapter>()))
        }
        None if field.specifiers.has("with") => quote!(__u::stand_in()),
        None => quote!(<#ty as __u::Reflect>::__ERASED.0),
    }
}

pub(super) fn variant_table(
    item: &Item,
    variants: &[Variant],
    is_declaration: bool,
) -> TokenStream {
    let (mut start, mut step, mut written) = (None, 0, 0_usize);
    let rows = variants.iter().map(|variant| {
        if variant.discriminant.is_some() {
            start = Some(quote!(__DISCRIMINANTS[#written] as ::core::primitive::i128 +));
            (step, written) = (0, written + 1);
        }
        let distance = Literal::i128_unsuffixed(step);
        step += 1;
        let (name, meta) = (&variant.name, record(&variant.specifiers, &variant.attrs));
        let fields = field_table(item, &variant.fields, is_declaration);
        quote!(__u::VariantDecl { name: #name, discriminant: #start #distance, fields: #fields, meta: #meta })
    });
    quote!([#(#rows),*])
}
