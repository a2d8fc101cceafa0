//! What people write in an impl out of habit from C++ or Godot.
//!
//! Each habit is reported and then put right, so that the stages after it raise no more errors.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{FnArg, ItemImpl, ReturnType, parse_quote};

use super::members::Block;
use super::names::{WORLD_EVENTS, meant_name, meant_override, seen_ident};
use super::written::Written;
use crate::errors::Errors;
use crate::foreign;
use crate::tokens::{is_punct, is_word, stream, unraw};

/// The constant that [`seen_ident`] names, for a method that is called as a world's event is.
pub(super) fn seen_marker(method: &Written) -> Option<TokenStream> {
    let event = WORLD_EVENTS.iter().find(|event| method.sig.ident == event)?;
    let (cfgs, ident) = (method.cfgs(), seen_ident(event));
    Some(quote!(#cfgs #[doc(hidden)] #[allow(dead_code)] pub const #ident: () = ();))
}

/// The attributes of other engines, and a base class that is written as a trait.
pub(super) fn translate_block(block: &mut Block<ItemImpl>, errors: &mut Errors) {
    if let Some((path, _)) = &block.header.trait_
        && ["Actor", "IActor", "ActorComponent"].iter().any(|it| path.is_ident(it))
        && !block.functions.is_empty()
        && (block.functions.iter())
            .all(|it| WORLD_EVENTS.contains(&&*meant_override(&unraw(&it.sig.ident))))
    {
        let class = block.header.self_ty.to_token_stream();
        errors.on(
            path,
            format!("a base class is not a trait; write `#[uclass] impl {class}`, and `#[ufunction(override)]` above each function"),
        );
        block.header.trait_ = None;
        for function in &mut block.functions {
            function.attrs.push(parse_quote!(#[ufunction(override)]));
        }
    }
    block.functions.retain_mut(|function| {
        for attr in &mut function.attrs {
            let Some(name) = attr.path().get_ident().map(Ident::to_string) else { continue };
            let cure = match name.as_str() {
                "UFUNCTION" => "`UFUNCTION` is Unreal's spelling; write `ufunction`",
                "func" => "`#[func]` is Godot's spelling; write `#[ufunction(blueprint_callable)]`",
                "signal" => {
                    errors.on(attr.path(), "a signal is a field here; give the class a `#[uproperty(blueprint_assignable)]` of type `MulticastDelegate<(..)>`, with these parameters' types");
                    return false;
                }
                _ => continue,
            };
            errors.on(attr.path(), cure);
            *attr = parse_quote!(#[ufunction]);
        }
        true
    });
}

pub(super) fn translate_types(function: &mut Written, errors: &mut Errors) {
    let inputs = function.sig.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&mut typed.ty),
        FnArg::Receiver(_) => None,
    });
    let output = match &mut function.sig.output {
        ReturnType::Type(_, ty) => Some(ty),
        ReturnType::Default => None,
    };
    for ty in inputs.chain(output) {
        if let Some(Ok(meant)) =
            foreign::respelt_type(&ty.to_token_stream(), errors).map(syn::parse2)
        {
            **ty = meant;
        }
    }
}

/// Reports `Super::name(..)` and `super.name(..)` in the override `name`, and drops the body.
pub(super) fn refuse_super(function: &mut Written, errors: &mut Errors) {
    let name = meant_name(&unraw(&function.sig.ident));
    let Some(call) = function.body.as_ref().and_then(|body| super_call(body, &name)) else {
        return;
    };
    let cure = match function.sig.inputs.first() {
        Some(FnArg::Receiver(_)) => format!("self.base.{name}_impl(..)"),
        _ => format!("Self::super_{name}(this, heap, ..)"),
    };
    errors.on(call, format!("to run the parent's body, write `{cure}`"));
    function.attrs.push(parse_quote!(#[allow(unused_variables)]));
    function.body = Some(Group::new(Delimiter::Brace, quote!(loop {})));
}

fn super_call(body: &Group, name: &str) -> Option<TokenStream> {
    let tokens = Vec::from_iter(body.stream());
    let is_name = |it: &Ident| meant_name(&unraw(it)) == name && !unraw(it).ends_with("_impl");
    (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [TokenTree::Group(group), ..] => super_call(group, name),
        [first, dot, TokenTree::Ident(last), ..]
            if is_punct(dot, '.') && is_word(first, "super") && is_name(last) =>
        {
            Some(stream(&tokens[at..at + 3]))
        }
        [first, colon, _, TokenTree::Ident(last), ..]
            if is_punct(colon, ':') && is_word(first, "Super") && is_name(last) =>
        {
            Some(stream(&tokens[at..at + 4]))
        }
        _ => None,
    })
}
