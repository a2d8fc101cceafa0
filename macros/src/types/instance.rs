//! The expansion of a generic struct or enum: a static for the declaration, and a function that
//! describes each instance. The runtime's `reflect::generic` explains the two.

use proc_macro2::TokenStream;
use quote::quote;

use super::assertions::Checks;
use super::construct::use_of_every_variant;
use super::expand::{impls, number_kind, own_type, proof_of_field_types};
use super::generics::Sort;
use super::model::{Body, Item};
use super::table::{field_table, locate_body, record, variant_table};

pub(super) fn description(item: &Item, checks: &Checks) -> TokenStream {
    let (krate, name) = (item.specifiers.crate_path(), &item.name);
    let (kind, third, members, body, own) = match &item.body {
        Body::Struct(fields) => {
            let declared_parent = match &item.parent {
                Some(parent) if item.is_dependent(parent) => quote!(__u::Some(&__u::DEPENDENT)),
                Some(parent) => quote!(__u::Some(<#parent as __u::AsStruct>::STRUCT)),
                None => quote!(__u::None),
            };
            let parent = item.parent.as_ref().map_or(quote!(__u::None), |parent| {
                quote!(__u::Some((<#parent as __u::AsStruct>::STRUCT, <#parent as __u::AsStruct>::TYPE)))
            });
            let (table, locate) = (field_table(item, fields, false), locate_body(item, fields));
            let body = quote! {
                __u::Body::of_struct::<Self>(#parent, &const { #table }, |__value, __addresses, __others| #locate)
            };
            let own = quote!(<Self as __u::UStruct>::static_struct());
            (quote!(Struct), declared_parent, field_table(item, fields, true), body, own)
        }
        Body::Enum { tag, variants } => {
            let table = variant_table(item, variants, false);
            let body = quote!(__u::Body::of_enum(&const { #table }));
            let own = quote!(<Self as __u::UEnum>::static_enum());
            (
                quote!(Enum),
                number_kind(tag.as_ref()),
                variant_table(item, variants, true),
                body,
                own,
            )
        }
    };
    let arguments = item.parameters().map(|(name, sort)| match sort {
        Sort::Value | Sort::Struct => quote!(__u::Argument::Type(__u::type_of::<#name>())),
        Sort::Class => quote!(__u::Argument::Class(<#name as __u::UClass>::CLASS)),
        Sort::Interface => quote!(__u::Argument::Interface(<#name as __u::UInterface>::INTERFACE)),
        Sort::Const => quote!(__u::Argument::Const(&#name)),
    });
    let migration = item.specifiers.tokens("migrate").map(|hook| {
        let this = item.ty();
        quote! {
            __u::needs_saving! {
                "migrate",
                const MIGRATION: __u::AnyMigration = __u::Some(&__u::Migration::new::<#this>(|__value, __old| {
                    __u::Migration::call::<#this>(#hook, __value, __old)
                }));
            }
        }
    });
    let Checks { constant, start_up, .. } = checks;
    let check = (!start_up.is_empty())
        .then(|| quote!(fn check(__faults: &mut __u::Faults) { let __own = #own; #start_up }));
    let (proof, uses) = (proof_of_field_types(item), use_of_every_variant(item));
    let generic = item.implement_unsafe(
        &quote!(__u::Generic),
        &quote! {
            const DECLARATION: __u::Kind = __u::Kind::#kind(&__TYPE);
            const ARGUMENTS: &'static [__u::Argument] = { #constant &[#(#arguments),*] };
            #migration
            fn body() -> __u::Body { #proof #uses #body }
            #check
        },
    );
    let (meta, ty) = (record(&item.specifiers, &item.attrs), own_type(item));
    let impls = impls(item, &quote!(&__TYPE), &quote!(__u::generic_type::<Self>()));
    quote! {
        static __TYPE: __u::#kind = unsafe {
            __u::#kind::declare_generic(&__TYPE, #name, __u::module_path!(), #third, #meta, &#members)
        };
        #krate::__submit!(__u::Registration::new(#ty));
        #generic
        #impls
    }
}
