//! Looking into tokens and types, for all the macros.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, GenericArgument, PathArguments, PathSegment, Type};

pub(crate) fn is_punct(token: &TokenTree, c: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == c)
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// Whether `attr` is `#[name]` or `#[some::path::name]`.
pub(crate) fn is_attribute(attr: &Attribute, name: &str) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == name)
}

/// The name that reflection gives an identifier: `r#type` is `type`.
pub(crate) fn unraw(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

/// A span that points at the user's token but that lints know to be generated.
pub(crate) fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The first token or group, at any depth, that passes `test`.
pub(crate) fn find(tokens: &TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> Option<TokenTree> {
    tokens.clone().into_iter().find_map(|token| match &token {
        _ if test(&token) => Some(token),
        TokenTree::Group(group) => find(&group.stream(), test),
        _ => None,
    })
}

pub(crate) fn find_word(tokens: &TokenStream, word: &str) -> Option<TokenTree> {
    find(tokens, &|token| is_word(token, word))
}

/// Opens the invisible groups that `macro_rules!` puts around its fragments.
pub(crate) fn flatten(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flat.extend(flatten(group.stream()));
            }
            _ => flat.push(token),
        }
    }
    flat
}

/// The non-empty runs between commas.
pub(crate) fn split(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split(|token| is_punct(token, ',')).filter(|item| !item.is_empty())
}

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The same delimiters and span around other contents.
pub(crate) fn regroup(group: &Group, contents: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), contents);
    new.set_span(group.span());
    new.into()
}

/// Spells out each `Self` by `owner`, which is given its span. Generated code stands outside the
/// user's item, where `Self` means something else.
pub(crate) fn replace_self(
    tokens: TokenStream,
    owner: &dyn Fn(Span) -> TokenStream,
) -> TokenStream {
    if find_word(&tokens, "Self").is_none() {
        return tokens;
    }
    let replace = |token| match token {
        TokenTree::Group(group) => regroup(&group, replace_self(group.stream(), owner)).into(),
        _ if is_word(&token, "Self") => owner(token.span()),
        _ => token.into(),
    };
    tokens.into_iter().map(replace).collect()
}

/// A default value. A string literal becomes the type that is wanted, be that `String`, `Name` or `Text`.
pub(crate) fn converted(value: &TokenStream) -> TokenStream {
    match &flatten(value.clone())[..] {
        [TokenTree::Literal(literal)] if literal.to_string().starts_with(['"', 'r']) => {
            quote!(::core::convert::From::from(#value))
        }
        _ => value.clone(),
    }
}

/// A type without the parentheses or the invisible group around it.
pub(crate) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub(crate) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// The last name in a type's path: `Vec` for `std::vec::Vec<u8>`.
pub(crate) fn last_name(ty: &Type) -> Option<String> {
    last_segment(ty).map(|segment| segment.ident.to_string())
}

/// The types written directly inside `ty`.
pub(crate) fn parts(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Array(array) => vec![&array.elem],
        Type::Slice(slice) => vec![&slice.elem],
        Type::Group(group) => vec![&group.elem],
        Type::Paren(paren) => vec![&paren.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        _ => match last_segment(ty).map(|segment| &segment.arguments) {
            Some(PathArguments::AngleBracketed(list)) => (list.args.iter())
                .filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None })
                .collect(),
            _ => Vec::new(),
        },
    }
}

/// The `T` of a type that is written `name<T, ..>`.
pub(crate) fn argument_of<'a>(name: &str, ty: &'a Type) -> Option<&'a Type> {
    last_segment(bare(ty)).filter(|last| last.ident == name)?;
    parts(bare(ty)).first().copied()
}

/// A type or a number without the spaces that printing tokens adds.
pub(crate) fn source_text(tokens: &TokenStream) -> String {
    let spaced = tokens.to_string();
    let is_word = |c: char| c == '_' || c.is_alphanumeric();
    let mut text = String::new();
    for part in spaced.split_whitespace() {
        if text.ends_with([',', ';']) || text.ends_with(is_word) && part.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(part);
    }
    text
}
