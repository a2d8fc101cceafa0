//! `#[uclass] impl Processor for T`, which registers a Mass processor.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ImplItemType, ItemImpl, Type};

use super::expand::enclosed;
use super::members::Block;
use crate::errors::Errors;
use crate::specifier::did_you_mean;
use crate::tokens::{argument_of, bare, find_word, is_punct, regroup, unraw};

const TYPES: [&str; 6] = ["Query", "Trigger", "Thread", "Lookup", "Output", "Input"];

fn has_function(block: &Block<ItemImpl>, name: &str) -> bool {
    block.functions.iter().any(|function| function.sig.ident == name)
}

fn works_once_a_tick(block: &Block<ItemImpl>) -> bool {
    has_function(block, "before_chunks") || has_function(block, "after_chunks")
}

/// An interface may be called `Processor` too, but has no types and is given no `Chunk`.
pub(super) fn is_impl(path: &syn::Path, block: &Block<ItemImpl>) -> bool {
    let mut signatures = block.functions.iter().map(|function| function.sig.to_token_stream());
    path.segments.last().is_some_and(|segment| segment.ident == "Processor")
        && (block.others.iter().any(|other| syn::parse2::<ImplItemType>(other.clone()).is_ok())
            || works_once_a_tick(block)
            || signatures.any(|signature| find_word(&signature, "Chunk").is_some()))
}

pub(super) fn expand(
    mut block: Block<ItemImpl>,
    krate: &TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let mut written = Vec::new();
    block.others.retain_mut(|other| {
        let Ok(item) = syn::parse2::<ImplItemType>(other.clone()) else { return true };
        let name = unraw(&item.ident);
        if !TYPES.contains(&name.as_str()) {
            let hint = did_you_mean(&name, &TYPES, "it has");
            errors.on(&item.ident, format!("a processor has no type called `{name}`{hint}"));
            return false;
        }
        check_borrows(&item.ty, &mut Vec::new(), errors);
        *other = with_lifetimes(other.clone());
        written.push(name);
        true
    });
    let mut members = quote!(
        const ADD_UCLASS_TO_THIS_IMPL: () = ();
    );
    let defaults = [
        ("Trigger", quote!(type Trigger = #krate::mass::EachFrame;)),
        ("Thread", quote!(type Thread = #krate::mass::AnyThread;)),
        ("Lookup", quote!(type Lookup = #krate::mass::WithAny<()>;)),
        (
            "Output",
            quote!(
                type Output = ();
            ),
        ),
        (
            "Input",
            quote!(
                type Input = ();
            ),
        ),
    ];
    if works_once_a_tick(&block) {
        members.extend(quote!(
            const WORKS_ONCE_A_TICK: bool = true;
        ));
        // With a trigger, it would never run for want of entities that match.
        let needs_chunks = written.iter().any(|it| it == "Query" || it == "Trigger");
        if !needs_chunks && !has_function(&block, "execute") {
            members.extend(quote! {
                type Query = #krate::mass::WithAny<()>;

                fn execute(&self, _: #krate::mass::Chunk<'_, Self>) {}
            });
        }
    }
    for (name, default) in defaults {
        if !written.iter().any(|written| written == name) {
            members.extend(default);
        }
    }
    for function in &mut block.functions {
        function.reject_helpers("the scheduler calls a processor", errors);
        function.to_tokens(&mut members);
    }
    let class = &block.header.self_ty;
    let entry = quote_spanned!(class.span()=> of::<#class>());
    let registration =
        enclosed(krate, &quote!(__c::submit!(#krate::mass::__ProcessorEntry::#entry);));
    let item = block.with(&members);
    quote!(#item #registration)
}

/// Gives each reference the `'static` that an associated type needs.
fn with_lifetimes(tokens: TokenStream) -> TokenStream {
    let (mut output, mut tokens) = (TokenStream::new(), tokens.into_iter().peekable());
    while let Some(mut token) = tokens.next() {
        if let TokenTree::Group(group) = &token {
            token = regroup(group, with_lifetimes(group.stream()));
        }
        token.to_tokens(&mut output);
        if is_punct(&token, '&') && !tokens.peek().is_some_and(|next| is_punct(next, '\'')) {
            output.extend(quote_spanned!(token.span()=> 'static));
        }
    }
    output
}

/// Reports a fragment that is spelt twice and written once. The scheduler catches other spellings.
fn check_borrows(ty: &Type, seen: &mut Vec<(String, bool)>, errors: &mut Errors) {
    match bare(ty) {
        Type::Tuple(tuple) => tuple.elems.iter().for_each(|part| check_borrows(part, seen, errors)),
        Type::Reference(reference) => {
            let name = reference.elem.to_token_stream().to_string().replace(' ', "");
            let writes = reference.mutability.is_some();
            if seen.iter().any(|(earlier, wrote)| *earlier == name && (writes || *wrote)) {
                let cure = format!("keep only `&mut {name}`");
                errors
                    .on(ty, format!("the query borrows `{name}` twice, once for writing; {cure}"));
            }
            seen.push((name, writes));
        }
        _ if let Some(inner) = argument_of("Option", ty) => check_borrows(inner, seen, errors),
        _ => {}
    }
}
