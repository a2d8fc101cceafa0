//! A function as the user wrote it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, FnArg, Signature, Token, Visibility};

use crate::errors::Errors;
use crate::tokens::{argument_of, flatten, is_attribute};

#[derive(Clone)]
pub(super) struct Written {
    pub(super) attrs: Vec<Attribute>,
    pub(super) vis: Visibility,
    pub(super) sig: Signature,
    /// `None` if it ends in a semicolon.
    pub(super) body: Option<Group>,
}

impl Written {
    pub(super) fn is_marked(&self) -> bool {
        (self.attrs.iter()).any(|attr| is_attribute(attr, "ufunction"))
    }

    /// Whether it is called on an object.
    pub(super) fn has_receiver(&self) -> bool {
        self.sig.inputs.first().is_some_and(|first| match first {
            FnArg::Receiver(_) => true,
            FnArg::Typed(typed) => argument_of("ObjectPtr", &typed.ty).is_some(),
        })
    }

    /// The attributes of each parameter.
    pub(super) fn param_attrs(&mut self) -> impl Iterator<Item = &mut Vec<Attribute>> {
        self.sig.inputs.iter_mut().map(|input| match input {
            FnArg::Receiver(receiver) => &mut receiver.attrs,
            FnArg::Typed(typed) => &mut typed.attrs,
        })
    }

    /// Removes each `#[uparam]` and reports it with `message`.
    pub(super) fn reject_uparams(&mut self, message: &str, errors: &mut Errors) {
        for attrs in self.param_attrs() {
            for attr in attrs.extract_if(.., |attr| is_attribute(attr, "uparam")) {
                errors.on(attr, message);
            }
        }
    }

    /// Removes and reports our attributes, from a function that only `caller` calls.
    pub(super) fn reject_helpers(&mut self, caller: &str, errors: &mut Errors) {
        for attr in self.attrs.extract_if(.., |attr| is_attribute(attr, "ufunction")) {
            errors.on(attr, format_args!("{caller} by itself; remove `#[ufunction]`"));
        }
        self.reject_uparams(super::STRAY_PARAM, errors);
    }

    /// The `#[cfg]` attributes, which everything made from the function must repeat.
    pub(super) fn cfgs(&self) -> TokenStream {
        self.attrs_named("cfg")
    }

    pub(super) fn attrs_named(&self, name: &str) -> TokenStream {
        let attrs = self.attrs.iter().filter(|attr| attr.path().is_ident(name));
        quote!(#(#attrs)*)
    }
}

impl Parse for Written {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attrs = input.call(Attribute::parse_outer)?;
        let (vis, sig) = (input.parse()?, input.parse()?);
        let body =
            if input.parse::<Option<Token![;]>>()?.is_some() { None } else { Some(braces(input)?) };
        Ok(Self { attrs, vis, sig, body })
    }
}

/// A body, also one that `macro_rules!` has wrapped in an invisible group.
fn braces(input: ParseStream<'_>) -> syn::Result<Group> {
    let token: TokenTree = input.parse()?;
    match flatten([token.clone()]).first() {
        Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => Ok(body.clone()),
        first => Err(syn::Error::new(first.unwrap_or(&token).span(), "expected a body")),
    }
}

impl ToTokens for Written {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, .. } = self;
        let body = (self.body.as_ref()).map_or_else(|| quote!(;), ToTokens::to_token_stream);
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}
