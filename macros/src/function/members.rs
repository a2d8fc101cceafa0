//! Splits the braces of an impl or a trait into functions and everything else.
//!
//! Bodies stay as tokens. That is quicker than parsing them, and one that is half typed cannot
//! take the rest of the block with it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Attribute;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;

use super::written::Written;
use crate::errors::Errors;
use crate::tokens::{is_group, is_punct, is_word, regroup, stream};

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
            if is_generated_body(&other, errors) {
                continue;
            }
            if let Some(function) = without_default_arguments(&other, errors) {
                self.functions.extend(super::configure::variants(function));
                continue;
            }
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
        let braces = regroup(&self.braces, quote!(#(#attrs)* #(#others)* #functions));
        let mut tokens: Vec<TokenTree> = self.header.to_token_stream().into_iter().collect();
        tokens.pop();
        quote!(#(#tokens)* #braces)
    }
}

fn is_generated_body(member: &TokenStream, errors: &mut Errors) -> bool {
    let first = member.clone().into_iter().next().filter(|it| is_word(it, "GENERATED_BODY"));
    first.map(|it| errors.on(it, "`#[uclass]` generates everything; remove this line")).is_some()
}

/// The function that `item` is once each `= value` is taken from its parameters.
///
/// The compiler has refused those already, so this only adds the cure.
pub(super) fn without_default_arguments(
    item: &TokenStream,
    errors: &mut Errors,
) -> Option<Written> {
    let mut tokens = Vec::from_iter(item.clone());
    let keyword = tokens.iter().position(|it| is_word(it, "fn"))?;
    let list = tokens[keyword..].iter_mut().find(|it| is_group(it, Delimiter::Parenthesis))?;
    let TokenTree::Group(group) = list.clone() else { return None };
    let (inside, mut values) = (Vec::from_iter(group.stream()), Vec::new());
    let params = inside.split(|it| is_punct(it, ',')).map(|param| {
        let Some(equals) = param.iter().position(|it| is_punct(it, '=')) else {
            return stream(param);
        };
        values.push(stream(&param[equals + 1..]));
        stream(&param[..equals])
    });
    *list = regroup(&group, quote!(#(#params),*));
    let function = syn::parse2(stream(&tokens)).ok()?;
    for value in values {
        let cure = format!("write `#[uparam(default = {value})]` before the parameter's name");
        errors.warn(value.span(), cure);
    }
    Some(function)
}

/// The tokens up to the next semicolon or closing brace that ends a member.
fn other_member(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    let mut has_value = false;
    while !input.is_empty() {
        let token: TokenTree = input.parse()?;
        has_value |= is_punct(&token, '=');
        let ends = is_punct(&token, ';') || !has_value && is_group(&token, Delimiter::Brace);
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
        let first = group.stream().into_iter().next();
        let names_helper =
            first.is_some_and(|it| is_word(&it, "ufunction") || is_word(&it, "uparam"));
        if !names_helper || kept.pop_if(|last| is_punct(last, '#')).is_none() {
            kept.push(regroup(&group, without_helpers(group.stream())));
        }
    }
    kept.into_iter().collect()
}
