//! `#[uinterface]` on a trait, and `#[uclass]` on an impl of one.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{ItemImpl, ItemTrait, TypeParamBound, parse_quote};

use super::expand;
use super::members::{Block, without_helpers};
use super::model::{EVENTS, Function, Home, Receiver};
use super::parse::Scope;
use super::written::Written;
use crate::errors::Errors;
use crate::specifier::{Specifiers, Target};
use crate::tokens::{at, find_word, unraw};

/// `#[uinterface]`.
pub(crate) fn expand_interface(args: TokenStream, item: TokenStream) -> TokenStream {
    Errors::collect(|errors| {
        let key = key(&args, &item);
        let specs = Specifiers::parse(args, Target::Interface, errors);
        let Ok(mut block) = Block::<ItemTrait>::parse(item.clone(), errors) else {
            errors.at(
                Span::call_site(),
                "`#[uinterface]` goes on a trait; a class implements one with `#[uclass] impl Trait for Class`",
            );
            return without_helpers(item);
        };
        if !block.header.generics.params.is_empty() {
            errors.on(
                &block.header.generics,
                "an interface cannot be generic; write one for each type",
            );
            return without_helpers(item);
        }
        for other in block.others.drain(..) {
            errors.on(
                other,
                "an interface holds only functions; offer a value through a function that returns it",
            );
        }
        let krate = specs.crate_path();
        let parent = parent(&mut block.header, &specs, errors);
        block.header.colon_token.get_or_insert_default();
        (block.header.supertraits).push(parse_quote!(#krate::__private::call::Implements<#key>));
        let mut members = TokenStream::new();
        let functions = functions(&block, &mut members, &krate, errors);
        check_scripting(&specs, &functions, errors);
        let item = block.with(&members);
        let description = describe(&block.header, &specs, key, parent.as_ref(), &functions);
        quote!(#item #description)
    })
}

/// The number that stands for the interface in the runtime's `Implements`. Two get the same only if
/// they also have the same path, which start-up validation refuses.
fn key(args: &TokenStream, item: &TokenStream) -> u64 {
    let mut hasher = DefaultHasher::new();
    (std::env::var("CARGO_PKG_NAME").ok(), args.to_string(), item.to_string()).hash(&mut hasher);
    hasher.finish()
}

/// The interface that this one extends, written as a supertrait or with `extends`.
fn parent(header: &mut ItemTrait, specs: &Specifiers, errors: &mut Errors) -> Option<syn::Path> {
    if let Some(Ok(bound)) = specs.tokens("extends").cloned().map(syn::parse2) {
        header.colon_token.get_or_insert_default();
        header.supertraits.push(bound);
    }
    let mut parents = header.supertraits.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => {
            let last = &bound.path.segments.last()?.ident;
            (last != "Send" && last != "Sync").then_some(&bound.path)
        }
        _ => None,
    });
    let first = parents.next();
    for extra in parents {
        errors.on(extra, "an interface extends at most one other; let the class implement both");
    }
    first.cloned()
}

/// Reads the trait's methods, each of which is reflected unless it says `where Self: Sized`.
fn functions(
    block: &Block<ItemTrait>,
    members: &mut TokenStream,
    krate: &TokenStream,
    errors: &mut Errors,
) -> Vec<Function> {
    let scope = Scope { home: Home::Interface, class: None };
    let mut functions = Vec::new();
    for mut written in block.functions.iter().cloned() {
        if !written.is_marked() && is_unreflected(&written) {
            written.reject_uparams(super::STRAY_PARAM, errors);
            written.to_tokens(members);
            continue;
        }
        let mut function = super::read(written, scope);
        if !function.is_method() {
            function.is_callable = false;
            errors.on(
                function.ident(),
                "an interface's function is called on an object; give it `&self` or `this: ObjectPtr<Self>`, or keep it from reflection with `where Self: Sized`",
            );
        }
        if super::is_repeat(&function, &functions, errors) {
            continue;
        }
        // Without this bound, `dyn Trait` would not be a type.
        if function.receiver == Receiver::Handle || !function.is_callable {
            let clause = function.written.sig.generics.make_where_clause();
            (clause.predicates).push(parse_quote!(Self: #krate::__private::call::UClass));
        }
        members.extend(expand::body(&function, krate));
        functions.push(function);
    }
    functions
}

fn is_unreflected(function: &Written) -> bool {
    let clause = function.sig.generics.where_clause.to_token_stream();
    find_word(&clause, "Sized").is_some()
}

fn check_scripting(specs: &Specifiers, functions: &[Function], errors: &mut Errors) {
    const NATIVE_ONLY: &[&str] = &["not_blueprintable", "cannot_implement_interface_in_blueprint"];
    let native_only = specs.among(NATIVE_ONLY).next().map(|entry| entry.spec.name);
    if let (Some(entry), Some(other)) = (specs.get("blueprintable"), native_only) {
        return entry.refuse(&format!("contradicts `{other}`; keep one of them"), errors);
    }
    for function in functions {
        let event = function.specs.among(EVENTS).next();
        let mut callable = (function.specs).among(&["blueprint_callable", "blueprint_pure"]);
        match (event, native_only, callable.next()) {
            (Some(event), Some(other), _) => errors.at(
                event.span,
                format!(
                    "the interface says `{other}`, so no Blueprint could implement this event; use `blueprint_callable`"
                ),
            ),
            (None, _, Some(entry)) if specs.has("blueprintable") => errors.at(
                entry.span,
                "a Blueprint that implements this interface could not give this function a body; add `blueprint_native_event`, or make the interface `not_blueprintable`",
            ),
            _ => {}
        }
    }
}

fn describe(
    header: &ItemTrait,
    specs: &Specifiers,
    key: u64,
    parent: Option<&syn::Path>,
    functions: &[Function],
) -> TokenStream {
    let (krate, vis, ident) = (specs.crate_path(), &header.vis, &header.ident);
    let name = unraw(ident);
    let methods = format_ident!("{name}Methods", span = at(ident.span()));
    let private = quote!(#krate::__private::call);
    // The handle derefs to the inherited functions, and asks nothing of a parent that is wrong.
    let (inherited, parent) = match parent.map(dyn_of) {
        Some(parent) => (
            quote!(#private::InterfacePtr<#parent>),
            quote!(__c::Some(<#parent as __c::Extendable>::INTERFACE)),
        ),
        None => (quote!(#private::ObjectPtr<#private::Object>), quote!(__c::None)),
    };
    let doc = format!("The functions that can be called on an `InterfacePtr<dyn {name}>`.");
    let meta = expand::record(specs, &header.attrs);
    let table = expand::table(&quote!(Interface(&__INTERFACE)), functions, None);
    let callable = || functions.iter().filter(|function| function.is_callable);
    let entries = callable().map(|function| {
        let (cfgs, name) = (function.written.cfgs(), function.name());
        let target = function.ident();
        let entry = expand::entry(function, &quote!(__T), &quote!(<__T as #ident>::#target));
        quote!(#cfgs (#name, #entry))
    });
    let public = parse_quote!(pub);
    let handle_methods =
        (functions.iter().filter(|function| function.is_method())).map(|function| {
            expand::handle_method(function, &public, None, &quote!(__c::InterfacePtr<dyn #ident>))
        });
    let checks = callable().map(|function| expand::type_checks(function, None));
    let generated = quote! {
        const __META: &[__c::MetaEntry] = #meta;
        static __INTERFACE: __c::Interface = __c::Interface::declare(
            #name, __c::module_path!(), #parent, __META,
        );
        #[automatically_derived]
        unsafe impl __c::UInterface for dyn #ident {
            type Methods = #methods;
            const INTERFACE: &'static __c::Interface = &__INTERFACE;
        }
        #[automatically_derived]
        impl<__T: #ident + __c::UClass> __c::Entries<__T> for dyn #ident {
            const ENTRIES: &'static [(&'static __c::str, __c::Entry)] = &[#(#entries),*];
        }
        #[automatically_derived]
        impl __c::Deref for #methods {
            type Target = #inherited;
            #[inline]
            fn deref(&self) -> &Self::Target { &self.0 }
        }
        impl dyn #ident {
            #[doc(hidden)]
            #[allow(dead_code)]
            pub const __UOBJECT_KEY: __c::u64 = #key;
        }
        impl #methods { #(#handle_methods)* }
        #table
        #(#checks)*
    };
    let generated = expand::enclosed(&krate, &generated);
    quote! {
        #[doc = #doc]
        #[repr(transparent)]
        #vis struct #methods(#inherited);
        #generated
    }
}

/// `dyn Trait`, reported on the trait's name.
fn dyn_of(path: &syn::Path) -> TokenStream {
    let keyword = syn::Token![dyn](syn::spanned::Spanned::span(path));
    quote!(#keyword #path)
}

/// `#[uclass] impl Interface for Class`.
pub(super) fn implementation(
    block: &Block<ItemImpl>,
    interface: &syn::Path,
    krate: &TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let class = &*block.header.self_ty;
    let scope = Scope { home: Home::Implementation, class: Some(class) };
    let mut members = TokenStream::new();
    let mut functions = Vec::new();
    for mut written in block.functions.iter().cloned() {
        let specs = Specifiers::take(&mut written.attrs, Target::Function, errors);
        for entry in specs.iter().flat_map(Specifiers::iter) {
            if entry.spec.name != "override" {
                entry.refuse("belongs on this function in the interface; move it there", errors);
            }
        }
        written.reject_uparams(
            "`#[uparam]` belongs on this parameter in the interface; move it there",
            errors,
        );
        written.to_tokens(&mut members);
        if !is_unreflected(&written) {
            // The interface has reported any fault of the signature, and the compiler compares them.
            let ignored = &mut Errors::default();
            let function = super::parse::function(written, Specifiers::default(), scope, ignored);
            if function.is_callable && function.is_method() {
                functions.push(function);
            }
        }
    }
    let item = block.with(&members);
    let generated = super::named_class(class, errors).map(|path| {
        let methods = expand::Class::new(class, path).methods(&functions);
        let interface = dyn_of(interface);
        let (described, entries) = (
            quote!(<#interface as __c::Implementable<#class>>::INTERFACE),
            quote!(<#interface as __c::Implementable<#class>>::ENTRIES),
        );
        let generated = quote! {
            #[allow(unused_imports)]
            use __c::Keyless as _;
            #[automatically_derived]
            impl __c::Implements<{ <#interface>::__UOBJECT_KEY }> for #class {}
            __c::submit!(__c::Conformance { class: <#class as __c::Receiver>::CLASS, interface: #described });
            __c::submit!(__c::Implementation {
                class: <#class as __c::Receiver>::CLASS,
                interface: #described,
                entries: #entries,
            });
            #methods
        };
        expand::enclosed(krate, &generated)
    });
    quote!(#item #generated)
}
