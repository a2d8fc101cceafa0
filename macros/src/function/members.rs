//! Splits the braces of an impl or a trait into functions and everything else.
//!
//! Bodies stay as tokens. That is quicker than parsing them, and one that is half typed cannot
//! take the rest of the block with it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, FnArg, Signature, Token, Visibility};

use crate::errors::Errors;
use crate::specifier::is_attribute;

/// A function as the user wrote it.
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
    let mut token: TokenTree = input.parse()?;
    loop {
        let inner = match &token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                return Ok(group.clone());
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                group.stream().into_iter().next()
            }
            _ => None,
        };
        token = inner.ok_or_else(|| syn::Error::new(token.span(), "expected a body"))?;
    }
}

impl ToTokens for Written {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, .. } = self;
        let body = (self.body.as_ref()).map_or_else(|| quote!(;), ToTokens::to_token_stream);
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}

/// An impl or a trait.
pub(super) struct Block<Header> {
    /// The item with nothing in its braces.
    pub(super) header: Header,
    pub(super) functions: Vec<Written>,
    /// Constants, types and macro calls.
    pub(super) others: Vec<TokenStream>,
    inner_attrs: Vec<Attribute>,
    braces: Group,
}

impl<Header: Parse + ToTokens> Block<Header> {
    pub(super) fn parse(item: TokenStream, errors: &mut Errors) -> syn::Result<Self> {
        let mut tokens: Vec<TokenTree> = item.into_iter().collect();
        let mut braces = Group::new(Delimiter::Brace, TokenStream::new());
        if let Some(TokenTree::Group(last)) = tokens.last_mut()
            && last.delimiter() == Delimiter::Brace
        {
            std::mem::swap(last, &mut braces);
            last.set_span(braces.span());
        }
        let mut block = Self {
            header: syn::parse2(tokens.into_iter().collect())?,
            functions: Vec::new(),
            others: Vec::new(),
            inner_attrs: Vec::new(),
            braces,
        };
        let contents = block.braces.stream();
        (|input: ParseStream<'_>| block.members(input, errors)).parse2(contents)?;
        Ok(block)
    }

    fn members(&mut self, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<()> {
        self.inner_attrs = input.call(Attribute::parse_inner)?;
        while !input.is_empty() {
            let ahead = input.fork();
            if let Ok(function) = ahead.parse::<Written>() {
                input.advance_to(&ahead);
                self.functions.extend(super::configure::variants(function));
                continue;
            }
            let other = other_member(input)?;
            let bare = without_helpers(other.clone());
            // Rebuilding a group may change how it is spaced.
            let text = |tokens: &TokenStream| tokens.to_string().replace(char::is_whitespace, "");
            if text(&bare) != text(&other) {
                errors.on(&other, "`#[ufunction]` goes on a function, and this is not a whole one");
            }
            self.others.push(bare);
        }
        Ok(())
    }

    /// The item again, holding `functions` in place of its own.
    pub(super) fn with(&self, functions: &TokenStream) -> TokenStream {
        let (attrs, others) = (&self.inner_attrs, &self.others);
        let mut braces = Group::new(Delimiter::Brace, quote!(#(#attrs)* #(#others)* #functions));
        braces.set_span(self.braces.span());
        let mut tokens: Vec<TokenTree> = self.header.to_token_stream().into_iter().collect();
        tokens.pop();
        quote!(#(#tokens)* #braces)
    }
}

/// The tokens up to the next semicolon or closing brace that ends a member.
fn other_member(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    let mut has_value = false;
    while !input.is_empty() {
        let token: TokenTree = input.parse()?;
        let ends = match &token {
            TokenTree::Punct(punct) => {
                has_value |= punct.as_char() == '=';
                punct.as_char() == ';'
            }
            TokenTree::Group(group) => !has_value && group.delimiter() == Delimiter::Brace,
            _ => false,
        };
        tokens.extend([token]);
        if ends {
            break;
        }
    }
    Ok(tokens)
}

/// The same tokens with no `#[ufunction]` or `#[uparam]`, each of which would be a second error.
pub(super) fn without_helpers(tokens: TokenStream) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let after_hash = matches!(kept.last(), Some(TokenTree::Punct(p)) if p.as_char() == '#');
        let names_helper = matches!(
            group.stream().into_iter().next(),
            Some(TokenTree::Ident(name)) if name == "ufunction" || name == "uparam"
        );
        if after_hash && names_helper {
            kept.pop();
        } else {
            let mut bare = Group::new(group.delimiter(), without_helpers(group.stream()));
            bare.set_span(group.span());
            kept.push(bare.into());
        }
    }
    kept.into_iter().collect()
}
