//! The one place where mistakes are collected, so that a single build shows them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

/// Collects the mistakes found in one item.
#[derive(Default)]
pub(crate) struct Errors {
    found: Vec<syn::Error>,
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
        self.found.into_iter().flatten().map(syn::Error::into_compile_error)
    }

    /// Underlines one token.
    pub(crate) fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// Underlines a run of tokens, from the first to the last.
    pub(crate) fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub(crate) fn push(&mut self, error: syn::Error) {
        self.found.push(error);
    }
}
