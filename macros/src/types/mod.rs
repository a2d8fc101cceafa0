//! Classes, structs and enums.

use proc_macro2::TokenStream;

use crate::specifier::Target;

pub(crate) fn expand(_target: Target, _args: TokenStream, item: TokenStream) -> TokenStream {
    item
}
