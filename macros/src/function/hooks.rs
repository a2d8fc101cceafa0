//! `#[uclass] impl ObjectHooks for T`, which tells the heap which hooks a class has.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ItemImpl;

use super::expand::enclosed;
use super::members::Block;
use super::names::{HOOKS, WORLD_EVENTS, meant_name};
use crate::errors::Errors;
use crate::specifier::did_you_mean;
use crate::tokens::unraw;

pub(super) fn is_trait(path: &syn::Path) -> bool {
    (path.segments.last()).is_some_and(|segment| segment.ident == "ObjectHooks")
}

pub(super) fn expand(
    mut block: Block<ItemImpl>,
    krate: &TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let (mut members, mut names) = (TokenStream::new(), TokenStream::new());
    for other in block.others.drain(..) {
        errors.on(
            other,
            "only a hook that is written out as a `fn` here is ever called; to share hooks, have a macro write the whole `#[uclass] impl`",
        );
    }
    let class = block.header.self_ty.clone();
    let (mut steps, mut reports) = (TokenStream::new(), TokenStream::new());
    for hook in &mut block.functions {
        hook.reject_helpers("the heap calls a hook", errors);
        let name = unraw(&hook.sig.ident);
        if HOOKS.iter().any(|(hook, _)| *hook == name) {
            let (ident, cfgs) = (&hook.sig.ident, hook.cfgs());
            steps.extend(quote!(#cfgs let __hooks = __hooks.#ident();));
            names.extend(quote!(#cfgs #name,));
            if name == "add_referenced_objects" {
                reports.extend(quote!(#cfgs impl __c::ReportsReferences for #class {}));
            }
            hook.to_tokens(&mut members);
        } else {
            errors.on(&hook.sig.ident, not_a_hook(&name));
        }
    }
    let registration = quote! {
        #reports
        #[automatically_derived]
        impl __c::RegisteredHooks for #class { const NAMES: &'static [&'static __c::str] = &[#names]; }
        __c::submit!({
            let __hooks = __c::HooksOf::<#class>::new();
            #steps
            __hooks.entry()
        });
    };
    let (item, registration) = (block.with(&members), enclosed(krate, &registration));
    quote!(#item #registration)
}

fn not_a_hook(name: &str) -> String {
    let meant = meant_name(name);
    if meant == "get_world" || WORLD_EVENTS.contains(&&*meant) {
        return format!(
            "`{meant}` is a function, not a hook; move it to the class's own `#[uclass] impl`, under `#[ufunction(override)]`"
        );
    }
    let hint = did_you_mean(&meant, &HOOKS.map(|(hook, _)| hook), "the hooks are");
    format!("there is no hook called `{name}`{hint}")
}
