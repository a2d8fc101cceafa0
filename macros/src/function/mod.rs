//! Functions, impl blocks and interfaces.

use proc_macro2::TokenStream;

pub(crate) fn expand_impl(_args: TokenStream, item: TokenStream) -> TokenStream {
    item
}

pub(crate) fn expand_free(_args: TokenStream, item: TokenStream) -> TokenStream {
    item
}

pub(crate) fn expand_interface(_args: TokenStream, item: TokenStream) -> TokenStream {
    item
}

pub(crate) fn expand_stray_param(_args: TokenStream, item: TokenStream) -> TokenStream {
    item
}
