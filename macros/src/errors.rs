//! The one place where mistakes are collected, so that a single build shows them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// Collects the mistakes found in one item.
#[derive(Default)]
pub(crate) struct Errors {
    found: Vec<syn::Error>,
    /// Items that raise warnings, or that keep a mistake from causing more errors.
    items: Vec<TokenStream>,
}

impl Errors {
    /// Runs a macro's stages with a fresh sink, and appends what they reported to their output.
    ///
    /// Each macro starts here, so no mistake can be forgotten.
    pub(crate) fn collect(stages: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let mut errors = Self::default();
        let mut output = stages(&mut errors);
        output.extend(errors.into_compile_errors());
        output
    }

    /// A `compile_error!` for each mistake.
    pub(crate) fn into_compile_errors(self) -> impl Iterator<Item = TokenStream> {
        self.found.into_iter().flatten().map(syn::Error::into_compile_error).chain(self.items)
    }

    /// Underlines one token.
    pub(crate) fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// Underlines a run of tokens, from the first to the last.
    pub(crate) fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// Warns of what may be meant, or names the cure for an error that only the compiler can word.
    ///
    /// A macro has no warnings of its own, so this uses something that is deprecated.
    pub(crate) fn warn(&mut self, span: Span, message: impl Display) {
        let (message, name) = (message.to_string(), quote_spanned!(span=> HINT));
        self.emit(quote!(const _: () = { #[deprecated = #message] const #name: () = (); #name };));
    }

    /// Adds an item to the output.
    pub(crate) fn emit(&mut self, item: TokenStream) {
        self.items.push(item);
    }

    pub(crate) fn push(&mut self, error: syn::Error) {
        self.found.push(error);
    }
}
