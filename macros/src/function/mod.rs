//! Functions, impl blocks and interfaces.

mod check;
mod configure;
mod expand;
mod habits;
mod hooks;
mod interface;
mod members;
mod model;
mod names;
mod parse;
mod processor;
mod written;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ItemImpl, Type};

pub(crate) use self::expand::{check_plain_events, check_reference};
pub(crate) use self::interface::expand_interface;
use self::members::{Block, without_helpers};
use self::model::{Function, Home};
use self::parse::Scope;
use self::written::Written;
use crate::errors::Errors;
use crate::specifier::{Specifiers, Target};
use crate::tokens::{bare, find_word};

pub(crate) const STRAY_PARAM: &str = "`#[uparam]` goes on a parameter of a `#[ufunction]`";

/// `#[uclass]` on an impl.
pub(crate) fn expand_impl(args: TokenStream, item: TokenStream) -> TokenStream {
    Errors::collect(|errors| {
        let krate = Specifiers::parse(args, Target::Impl, errors).crate_path();
        let mut block = match Block::<ItemImpl>::parse(item.clone(), errors) {
            Ok(block) => block,
            Err(error) => {
                errors.push(error);
                return without_helpers(item);
            }
        };
        let generics = &block.header.generics;
        if !generics.params.is_empty() {
            errors.on(generics, "a `#[uclass] impl` cannot be generic; write one for each class");
            return without_helpers(item);
        }
        habits::translate_block(&mut block, errors);
        match &block.header.trait_ {
            None => class_functions(&block, &krate, errors),
            Some((path, _)) if hooks::is_trait(path) => hooks::expand(block, &krate, errors),
            Some((path, _)) if processor::is_impl(path, &block) => {
                processor::expand(block, &krate, errors)
            }
            Some((path, _)) => interface::implementation(&block, path, &krate, errors),
        }
    })
}

fn class_functions(
    block: &Block<ItemImpl>,
    krate: &TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let class = &*block.header.self_ty;
    let scope = Scope { home: Home::Class, class: Some(class) };
    let (mut members, mut functions, mut plain) = (TokenStream::new(), Vec::new(), Vec::new());
    for mut written in block.functions.iter().cloned() {
        if !written.is_marked() {
            written.reject_uparams(STRAY_PARAM, errors);
            written.to_tokens(&mut members);
            members.extend(habits::seen_marker(&written));
            plain.extend(written.has_receiver().then_some(written));
            continue;
        }
        let function = read(written, scope);
        if is_repeat(&function, &functions, errors) {
            continue;
        }
        members.extend(expand::body(&function, krate));
        members.extend(habits::seen_marker(&function.written));
        functions.push(function);
    }
    let item = block.with(&members);
    let generated = named_class(class, errors).map(|path| {
        let class = expand::Class::new(class, path);
        let (table, methods) = (class.table(&functions), class.methods(&functions));
        let (inherent, checks) = (class.inherent(&functions), class.checks(&functions, &plain));
        expand::enclosed(krate, &quote!(#table #methods #inherent #checks))
    });
    quote!(#item #generated)
}

fn named_class<'a>(class: &'a Type, errors: &mut Errors) -> Option<&'a syn::Path> {
    match bare(class) {
        Type::Path(path) if path.qself.is_none() => Some(&path.path),
        _ => {
            errors.on(class, "a `#[uclass] impl` is for a class; name one here");
            None
        }
    }
}

/// Parses and checks a function. Its mistakes are kept with it, since a `cfg` may remove it.
fn read(mut written: Written, scope: Scope<'_>) -> Function {
    let (cfgs, mut errors) = (written.cfgs(), Errors::default());
    let specs = Specifiers::take(&mut written.attrs, Target::Function, &mut errors);
    let specs = specs.unwrap_or_default();
    habits::translate_types(&mut written, &mut errors);
    if specs.has("override") {
        habits::refuse_super(&mut written, &mut errors);
    }
    let mut function = parse::function(written, specs, scope, &mut errors);
    check::function(&function, &mut errors);
    function.mistakes = errors.into_compile_errors().map(|error| quote!(#cfgs #error)).collect();
    function
}

/// Reports a function whose name an earlier one has, under the same conditions.
fn is_repeat(function: &Function, earlier: &[Function], errors: &mut Errors) -> bool {
    let key = |function: &Function| function.written.cfgs().to_string();
    let repeats =
        (earlier.iter()).any(|it| it.name() == function.name() && key(it) == key(function));
    if repeats {
        errors.on(
            function.ident(),
            format!(
                "there is already a function `{}` here, and calls by name could not tell them apart; rename one",
                function.name()
            ),
        );
    }
    repeats
}

/// `#[ufunction]` anywhere that no `#[uclass] impl` has taken it away.
pub(crate) fn expand_free(args: TokenStream, item: TokenStream) -> TokenStream {
    Errors::collect(|errors| {
        let written = syn::parse2::<Written>(item.clone()).ok();
        let Some(written) = written.or_else(|| members::without_default_arguments(&item, errors))
        else {
            errors.at(
                Span::call_site(),
                "`#[ufunction]` goes on a function; a type takes `#[uclass]`, `#[ustruct]` or `#[uenum]`",
            );
            return without_helpers(item);
        };
        let signature = written.sig.to_token_stream();
        let is_method = matches!(written.sig.inputs.first(), Some(syn::FnArg::Receiver(_)));
        if is_method || find_word(&signature, "Self").is_some() {
            errors.at(
                Span::call_site(),
                "this `#[ufunction]` is in an impl that lacks `#[uclass]`; add `#[uclass]` above the `impl` (only classes have functions)",
            );
            let (item, marker) = (without_helpers(item), habits::seen_marker(&written));
            return quote!(#item #marker);
        }
        let scope = Scope { home: Home::Free, class: None };
        let mut output = TokenStream::new();
        for mut written in configure::variants(written) {
            written.attrs.insert(0, syn::parse_quote!(#[ufunction(#args)]));
            output.extend(expand::free(&read(written, scope)));
        }
        output
    })
}
