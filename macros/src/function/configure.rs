//! Deals with `cfg` and `cfg_attr`, which an attribute macro sees before they are resolved.
//!
//! A function whose reflection depends on a condition becomes two functions, one under the
//! condition and one under its negation, and the compiler keeps the one that applies.

use proc_macro2::TokenStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, Meta, Token, parse_quote};

use super::written::Written;
use crate::tokens::{find, is_punct, is_word};

/// The forms of `function` that hold no unresolved condition that reflection depends on.
pub(super) fn variants(mut function: Written) -> Vec<Written> {
    let Some(condition) = first_condition(&mut function) else {
        return vec![function];
    };
    let (mut on, mut off) = (function.clone(), function);
    resolve(&mut on, &condition, true);
    resolve(&mut off, &condition, false);
    on.attrs.push(parse_quote!(#[cfg(#condition)]));
    off.attrs.push(parse_quote!(#[cfg(not(#condition))]));
    [on, off].into_iter().flat_map(variants).collect()
}

fn first_condition(function: &mut Written) -> Option<TokenStream> {
    let on_function = function.attrs.iter().find_map(conditional_helper);
    on_function.map(|(condition, _)| condition).or_else(|| {
        function.param_attrs().flatten().find_map(|attr| {
            cfg_condition(attr).or_else(|| conditional_helper(attr).map(|(condition, _)| condition))
        })
    })
}

fn resolve(function: &mut Written, condition: &TokenStream, holds: bool) {
    let condition = condition.to_string();
    let is_it = |attr: &Attribute| cfg_condition(attr).is_some_and(|c| c.to_string() == condition);
    let apply = |attrs: &mut Vec<Attribute>| {
        for attr in std::mem::take(attrs) {
            match conditional_helper(&attr) {
                Some((other, inner)) if other.to_string() == condition => {
                    let applied = inner.into_iter().filter(|_| holds);
                    attrs.extend(applied.map(|meta| -> Attribute { parse_quote!(#[#meta]) }));
                }
                _ => attrs.push(attr),
            }
        }
    };
    apply(&mut function.attrs);
    function.param_attrs().for_each(apply);

    for mut input in std::mem::take(&mut function.sig.inputs) {
        let attrs = match &mut input {
            FnArg::Receiver(receiver) => &mut receiver.attrs,
            FnArg::Typed(typed) => &mut typed.attrs,
        };
        if attrs.extract_if(.., |attr| is_it(attr)).count() == 0 || holds {
            function.sig.inputs.push(input);
        }
    }
}

fn cfg_condition(attr: &Attribute) -> Option<TokenStream> {
    match &attr.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(list.tokens.clone()),
        _ => None,
    }
}

/// The condition and the attributes of a `cfg_attr` that holds a `ufunction`, `uparam` or `cfg`.
fn conditional_helper(attr: &Attribute) -> Option<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let list = attr.path().is_ident("cfg_attr").then(|| attr.meta.require_list())?.ok()?;
    find(&list.tokens, &|token| {
        ["ufunction", "uparam", "cfg"].iter().any(|it| is_word(token, it))
    })?;
    let mut tokens = list.tokens.clone().into_iter();
    let condition = tokens.by_ref().take_while(|token| !is_punct(token, ',')).collect();
    let inner = syn::parse::Parser::parse2(Punctuated::parse_terminated, tokens.collect()).ok()?;
    Some((condition, inner))
}
