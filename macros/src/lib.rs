//! The attribute macros of `uobject`. Depend on `uobject`, which re-exports them.
//!
//! Each macro parses its item into a plain model, checks that, and expands it to static data. All
//! three stages report to one [`errors::Errors`] sink and carry on, and the item is always emitted.

#![allow(dead_code, unused_imports)]

mod errors;
mod function;
mod specifier;
mod types;

use proc_macro::{TokenStream, TokenTree};

use crate::specifier::Target;

/// Declares a class when put on a struct, and its functions or hooks when put on an impl.
#[proc_macro_attribute]
pub fn uclass(args: TokenStream, item: TokenStream) -> TokenStream {
    if is_impl(&item) {
        function::expand_impl(args.into(), item.into()).into()
    } else {
        types::expand(Target::Class, args.into(), item.into()).into()
    }
}

/// Declares a reflected struct.
#[proc_macro_attribute]
pub fn ustruct(args: TokenStream, item: TokenStream) -> TokenStream {
    types::expand(Target::Struct, args.into(), item.into()).into()
}

/// Declares a reflected enum.
#[proc_macro_attribute]
pub fn uenum(args: TokenStream, item: TokenStream) -> TokenStream {
    types::expand(Target::Enum, args.into(), item.into()).into()
}

/// Makes a free function, or one in a `#[uclass] impl`, callable by name.
#[proc_macro_attribute]
pub fn ufunction(args: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_free(args.into(), item.into()).into()
}

/// Gives specifiers to a parameter of a `#[ufunction]`.
#[proc_macro_attribute]
pub fn uparam(args: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_stray_param(args.into(), item.into()).into()
}

/// Declares a trait as an interface that classes implement.
#[proc_macro_attribute]
pub fn uinterface(args: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_interface(args.into(), item.into()).into()
}

fn is_impl(item: &TokenStream) -> bool {
    let keywords = item.clone().into_iter().filter_map(|token| match token {
        TokenTree::Ident(ident) => Some(ident.to_string()),
        _ => None,
    });
    keywords.take(2).any(|keyword| keyword == "impl")
}
