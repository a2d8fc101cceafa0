//! The attribute's own pass: adds `base`, a `repr` and the hidden derive.
//!
//! It looks only at the outermost tokens, so the fields are parsed once, by the derive.

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::HELPER_ATTRIBUTE;
use crate::errors::Errors;
use crate::specifier::{Specifiers, Target};
use crate::tokens::{flatten, is_punct, split};

pub(crate) fn rewrite(written: Target, args: TokenStream, item: TokenStream) -> TokenStream {
    Errors::collect(|errors| {
        let mut tokens: Vec<TokenTree> = item.into_iter().collect();
        let attributes_end =
            2 * tokens.chunks(2).take_while(|pair| attribute(pair).is_some()).count();
        let (attributes, rest) = tokens.split_at_mut(attributes_end);
        let attributes: Vec<Vec<TokenTree>> = attributes.chunks(2).filter_map(attribute).collect();
        let Some(target) = target_of(written, rest, errors) else {
            return tokens.into_iter().collect();
        };
        let mut rest = rest.to_vec();

        // The derive parses the arguments again, and reports their mistakes.
        let specifiers = Specifiers::parse(args.clone(), target, &mut Errors::default());
        let has_repr = |is_match: &dyn Fn(&Ident) -> bool| {
            arguments_of("repr", &attributes).any(|it| is_match(&it))
        };
        let mut added = TokenStream::new();
        if target == Target::Enum {
            if !has_repr(&|repr| repr != "align") {
                added.extend(tag_type(&rest).map(|tag| quote!(#[repr(#tag)])));
            }
        } else if let Some(parent) = specifiers.tokens("extends")
            && add_base(&mut rest, parent)
            && !has_repr(&|repr| repr == "C" || repr == "transparent")
        {
            added.extend(quote!(#[repr(C)]));
        }

        let derived = arguments_of("derive", &attributes);
        let (krate, helper) = (specifiers.crate_path(), format_ident!("{HELPER_ATTRIBUTE}"));
        let kind = format_ident!("{}", target.attribute());
        let attributes = &tokens[..attributes_end];
        // Last, so that the derive describes the item as any other attribute macro has left it.
        quote! {
            #(#attributes)*
            #added
            #[derive(#krate::__private::Declaration)]
            #[#helper(#kind (#args) #(#derived)*)]
            #(#rest)*
        }
    })
}

/// The contents of `#[..]`.
fn attribute(pair: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let [TokenTree::Punct(pound), TokenTree::Group(group)] = pair else {
        return None;
    };
    (pound.as_char() == '#').then(|| flatten(group.stream()))
}

/// Every identifier directly inside an attribute `#[name(..)]`.
fn arguments_of(name: &str, attributes: &[Vec<TokenTree>]) -> impl Iterator<Item = Ident> {
    let lists = attributes.iter().filter_map(move |attribute| match attribute.as_slice() {
        [.., TokenTree::Ident(ident), TokenTree::Group(list)] if ident == name => {
            Some(flatten(list.stream()))
        }
        _ => None,
    });
    lists.flatten().filter_map(|it| if let TokenTree::Ident(it) = it { Some(it) } else { None })
}

/// What the item must be declared as. The wrong attribute is reported, then treated as the right one.
fn target_of(written: Target, item: &[TokenTree], errors: &mut Errors) -> Option<Target> {
    let keyword = item.iter().find_map(|token| match token {
        TokenTree::Ident(ident) if ident != "pub" => Some(ident),
        _ => None,
    });
    let span = keyword.map_or_else(Span::call_site, Ident::span);
    let attribute = written.attribute();
    let (cure, target) = match (keyword.map(ToString::to_string).as_deref(), written) {
        (Some("struct"), Target::Class | Target::Struct) | (Some("enum"), Target::Enum) => {
            return Some(written);
        }
        (Some("struct"), _) => {
            ("for a struct, write `#[ustruct]` or `#[uclass]`", Some(Target::Struct))
        }
        (Some("enum"), _) => ("for an enum, write `#[uenum]`", Some(Target::Enum)),
        (Some("trait"), _) => ("for a trait, write `#[uinterface]`", None),
        (Some("fn"), _) => ("for a function, write `#[ufunction]`", None),
        (Some("impl"), _) => ("only a class has reflected functions, so remove it here", None),
        (Some("union"), _) => {
            ("a union cannot be reflected, so use a `#[uenum]` with payloads", None)
        }
        _ => ("remove it here", None),
    };
    let home = match written {
        Target::Class => "a struct or an impl block",
        Target::Struct => "a struct",
        _ => "an enum",
    };
    errors.at(span, format!("`#[{attribute}]` goes on {home}; {cure}"));
    target
}

/// Makes `base` the first field. A tuple struct cannot have it, which the derive reports.
fn add_base(item: &mut Vec<TokenTree>, parent: &TokenStream) -> bool {
    let (fields, span) = match item.as_slice() {
        [.., TokenTree::Group(body)] if body.delimiter() == Delimiter::Brace => {
            (body.stream(), body.span())
        }
        [.., TokenTree::Ident(_), TokenTree::Punct(semicolon)] => {
            (TokenStream::new(), semicolon.span())
        }
        _ => return false,
    };
    let base = quote! {
        /// The part of the value that is inherited.
        pub base: #parent,
    };
    // The user's own `base` is reported by the derive; a second would add rustc's errors to that.
    let tokens: Vec<_> = fields.clone().into_iter().collect();
    if tokens.windows(2).any(|pair| matches!(pair, [TokenTree::Ident(name), TokenTree::Punct(colon)] if name == "base" && colon.as_char() == ':' && colon.spacing() == proc_macro2::Spacing::Alone)) {
        return false;
    }
    let mut body = Group::new(Delimiter::Brace, quote!(#base #fields));
    body.set_span(span);
    item.pop();
    item.push(body.into());
    true
}

/// A primitive `repr` is what fixes the offsets of an enum's tag and fields. An empty enum can have none.
fn tag_type(item: &[TokenTree]) -> Option<Ident> {
    let [.., TokenTree::Group(body)] = item else {
        return None;
    };
    let tokens = flatten(body.stream());
    let (mut next, mut fits_byte) = (0_u64, true);
    for variant in split(&tokens) {
        match variant.iter().position(|token| is_punct(token, '=')).map(|at| &variant[at + 1..]) {
            None => {}
            Some([TokenTree::Literal(value)]) if let Some(value) = byte(value) => {
                next = value.into()
            }
            // Whatever else is written was written for the type that Rust gives discriminants.
            Some(_) => fits_byte = false,
        }
        fits_byte &= next <= u8::MAX.into();
        next += 1;
    }
    (next > 0).then(|| format_ident!("{}", if fits_byte { "u8" } else { "isize" }))
}

/// The value of a number below 256 in any radix. One with a suffix has chosen its type.
fn byte(literal: &Literal) -> Option<u8> {
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Int(number) if number.suffix().is_empty() => number.base10_parse().ok(),
        _ => None,
    }
}
