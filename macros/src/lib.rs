//! The attribute macros of `uobject`. Depend on `uobject`, which re-exports them.
//!
//! Each macro parses its item into a plain model, checks that, and expands it to static data. All
//! three stages report to one `Errors` sink and carry on, and the item is always emitted.

mod errors;
mod foreign;
mod fragments;
mod function;
#[cfg(test)]
mod mutations;
mod specifier;
mod tokens;
mod types;

use proc_macro::{TokenStream, TokenTree};

use crate::specifier::Target;

/// Declares a class when put on a struct, and its functions or hooks when put on an impl.
#[proc_macro_attribute]
pub fn uclass(args: TokenStream, item: TokenStream) -> TokenStream {
    if is_impl(&item) {
        function::expand_impl(args.into(), item.into()).into()
    } else {
        types::rewrite(Target::Class, args.into(), item.into()).into()
    }
}

/// Declares a reflected struct.
#[proc_macro_attribute]
pub fn ustruct(args: TokenStream, item: TokenStream) -> TokenStream {
    types::rewrite(Target::Struct, args.into(), item.into()).into()
}

/// Declares a reflected enum.
#[proc_macro_attribute]
pub fn uenum(args: TokenStream, item: TokenStream) -> TokenStream {
    types::rewrite(Target::Enum, args.into(), item.into()).into()
}

/// Makes a free function, or one in a `#[uclass] impl`, callable by name.
#[proc_macro_attribute]
pub fn ufunction(args: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_free(args.into(), item.into()).into()
}

/// Gives specifiers to a parameter of a `#[ufunction]`.
#[proc_macro_attribute]
pub fn uparam(_args: TokenStream, item: TokenStream) -> TokenStream {
    stray(function::STRAY_PARAM, item)
}

/// Declares a trait as an interface that classes implement.
#[proc_macro_attribute]
pub fn uinterface(args: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_interface(args.into(), item.into()).into()
}

/// Makes a field of a `#[uclass]` or `#[ustruct]` a property.
#[proc_macro_attribute]
pub fn uproperty(_args: TokenStream, item: TokenStream) -> TokenStream {
    stray(
        "`#[uproperty]` goes on a field of a `#[uclass]`, `#[ustruct]` or `#[uenum]`; move it there, or remove it",
        item,
    )
}

/// Gives specifiers to a variant of a `#[uenum]`.
#[proc_macro_attribute]
pub fn umeta(_args: TokenStream, item: TokenStream) -> TokenStream {
    stray("`#[umeta]` goes on a variant of a `#[uenum]`; move it there, or remove it", item)
}

#[doc(hidden)]
#[proc_macro_derive(
    Declaration,
    // The second line is what people write for ours, which the derive can then report.
    attributes(
        uobject_declaration, uproperty, umeta, ufunction, uparam, default,
        UPROPERTY, UMETA, export, var, init
    )
)]
pub fn declaration(item: TokenStream) -> TokenStream {
    types::derive(item.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(UClass, attributes(uproperty))]
pub fn derive_class(_: TokenStream) -> TokenStream {
    stray("`UClass` is not derived; write `#[uclass]` instead", TokenStream::new())
}

#[doc(hidden)]
#[proc_macro_derive(UStruct, attributes(uproperty))]
pub fn derive_struct(_: TokenStream) -> TokenStream {
    stray("`UStruct` is not derived; write `#[ustruct]` instead", TokenStream::new())
}

#[doc(hidden)]
#[proc_macro_derive(UEnum, attributes(uproperty, umeta))]
pub fn derive_enum(_: TokenStream) -> TokenStream {
    stray("`UEnum` is not derived; write `#[uenum]` instead", TokenStream::new())
}

/// An attribute that its item's own macro should have consumed.
fn stray(message: &str, item: TokenStream) -> TokenStream {
    let report = |errors: &mut errors::Errors| {
        errors.at(proc_macro2::Span::call_site(), message);
        item.into()
    };
    errors::Errors::collect(report).into()
}

fn is_impl(item: &TokenStream) -> bool {
    let keywords = item.clone().into_iter().filter_map(|token| match token {
        TokenTree::Ident(ident) => Some(ident.to_string()),
        _ => None,
    });
    keywords.take(2).any(|keyword| keyword == "impl")
}
