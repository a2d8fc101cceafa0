//! Classes, structs and enums.
//!
//! The attribute only [rewrites](rewrite) the item and hands it to a hidden derive, because a derive
//! sees fields and variants after `cfg` and `cfg_attr` are resolved. The derive does the rest.

mod assertions;
mod check;
mod construct;
mod contents;
mod expand;
mod generics;
mod instance;
mod model;
mod parse;
mod rewrite;
mod table;

use proc_macro2::TokenStream;

pub(crate) use self::rewrite::rewrite;
use crate::errors::Errors;

/// The helper attribute that carries the outer attribute's arguments to the derive.
const HELPER_ATTRIBUTE: &str = "uobject_declaration";

pub(crate) fn derive(item: TokenStream) -> TokenStream {
    Errors::collect(|errors| {
        let Some(mut item) = parse::item(item, errors) else {
            return TokenStream::new();
        };
        check::all(&mut item, errors);
        expand::item(&item, &assertions::all(&item, errors))
    })
}
