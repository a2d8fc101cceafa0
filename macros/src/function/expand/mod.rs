//! From the model to tables, thunks and the methods of handles.
//!
//! All of it sits in a `const`, where `__c` is the runtime's hidden module for calls. A user's type
//! is always reached as `<Type as Trait>::item`, so that a wrong one gives the same error each time
//! and the compiler shows it once.

mod checks;
mod events;
mod handle;
mod lookup;
mod table;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Type};

pub(super) use self::checks::type_checks;
pub(crate) use self::events::check_plain_events;
pub(super) use self::handle::handle_method;
pub(crate) use self::lookup::check_reference;
pub(super) use self::table::{entry, table};
use super::model::{Function, Home, Param, Passing};
use crate::specifier::Specifiers;
use crate::tokens::{at, unraw};

fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub(super) fn enclosed(krate: &TokenStream, items: &TokenStream) -> TokenStream {
    quote!(#[allow(deprecated)] const _: () = { use #krate::__private::call as __c; #items };)
}

pub(super) fn record(specs: &Specifiers, attrs: &[Attribute]) -> TokenStream {
    specs.record(attrs, &quote!(__c::MetaValue), &quote!(__c))
}

/// The user's function, under the name that its body gets.
pub(super) fn body(function: &Function, krate: &TokenStream) -> TokenStream {
    let (item, mistakes) = (item(function, krate), &function.mistakes);
    quote!(#item #mistakes)
}

fn item(function: &Function, krate: &TokenStream) -> TokenStream {
    let mut written = function.written.clone();
    written.sig.ident = function.body_ident();
    let is_empty = (written.body.as_ref()).is_none_or(|body| body.stream().is_empty());
    let is_event = function.specs.has("blueprint_implementable_event");
    let is_required = function.home == Home::Interface && !is_event;
    // The signature is reflection's to choose, whatever the body needs.
    let lints = quote! {
        #[allow(
            clippy::unused_self, clippy::needless_pass_by_value, clippy::must_use_candidate,
            clippy::trivially_copy_pass_by_ref, clippy::needless_pass_by_ref_mut,
            clippy::missing_const_for_fn, clippy::unnecessary_wraps
        )]
    };
    if !is_empty || is_required || (written.body.is_some() && !is_event) {
        return quote!(#lints #written);
    }
    let result = match &written.sig.output {
        syn::ReturnType::Type(_, ty) if function.is_callable => {
            let as_return = as_return(&ty.to_token_stream(), &quote!(#krate::__private::call));
            quote!(#as_return::nothing())
        }
        _ if function.returns.is_some() => quote!(loop {}),
        _ => TokenStream::new(),
    };
    let (attrs, vis, sig) = (&written.attrs, &written.vis, &written.sig);
    quote!(#(#attrs)* #lints #[allow(unused_variables)] #vis #sig { #result })
}

/// A free function and its registration.
pub(super) fn free(function: &Function) -> TokenStream {
    let krate = function.specs.crate_path();
    let (item, cfgs) = (body(function, &krate), function.written.cfgs());
    if !function.is_callable {
        return item;
    }
    let table = table(&quote!(Free), std::slice::from_ref(function), None);
    let checks = type_checks(function, None);
    // A macro cannot see that it is in an impl. There the pattern below finds no constant and binds
    // a new name, which leaves the number an `i32`.
    let (holder, number) = (format_ident!("ufunction_{}", function.name()), local("number"));
    quote! {
        #item
        #cfgs
        #[allow(dead_code, deprecated, non_upper_case_globals)]
        const #holder: #krate::__private::call::u8 = {
            use #krate::__private::call as __c;
            const _: () = {
                let #number = 0;
                if let #holder = #number {}
                __c::stands_alone(#number);
            };
            #table
            #checks
            0
        };
    }
}

/// The class that an impl is for.
pub(super) struct Class<'a> {
    ty: &'a Type,
    /// The struct that its handles deref to.
    methods: syn::Path,
    is_root: bool,
}

impl<'a> Class<'a> {
    pub(super) fn new(ty: &'a Type, path: &syn::Path) -> Self {
        let mut methods = path.clone();
        let mut is_root = false;
        if let Some(last) = methods.segments.last_mut() {
            is_root = last.ident == "Object";
            last.ident = format_ident!("{}Methods", unraw(&last.ident), span = last.ident.span());
        }
        Self { ty, methods, is_root }
    }

    fn description(&self) -> TokenStream {
        let ty = self.ty;
        quote!(<#ty as __c::Receiver>::CLASS)
    }

    pub(super) fn table(&self, functions: &[Function]) -> TokenStream {
        let class = self.description();
        table(&quote!(Class(#class)), functions, Some(self.ty))
    }
}

impl Param {
    /// `<Type as Parameter>`
    fn as_parameter(&self) -> TokenStream {
        let owned = &self.owned;
        quote!(<#owned as __c::Parameter>)
    }
}

impl Function {
    fn return_type(&self) -> TokenStream {
        self.returns.clone().unwrap_or_else(|| quote!(()))
    }

    fn as_return(&self) -> TokenStream {
        as_return(&self.return_type(), &quote!(__c))
    }

    fn heap_type(&self) -> TokenStream {
        if self.is_exclusive() { quote!(&mut __c::Heap) } else { quote!(&__c::Heap) }
    }

    /// The signature that all overrides of a function share, whatever their receivers.
    fn signature(&self) -> TokenStream {
        let (heap, returns) = (self.heap_type(), self.return_type());
        let types = self.params.iter().map(|param| &param.ty);
        quote!(fn(#heap, #(#types),*) -> #returns)
    }

    /// The type of the pointer by which Rust calls the body. It has one lifetime for all its
    /// borrows, since that is the only form that a call by name can spell for any arguments.
    fn direct_type(&self) -> TokenStream {
        let (mutable, returns) = (self.is_exclusive().then(|| quote!(mut)), self.return_type());
        let types = self.params.iter().map(|Param { passing, referent, .. }| match passing {
            Passing::Owned => referent.clone(),
            Passing::Borrowed => quote!(&'__call #referent),
            Passing::Mutable => quote!(&'__call mut #referent),
        });
        quote!(for<'__call> fn(&'__call #mutable __c::Heap, __c::ObjectId, #(#types),*) -> #returns)
    }

    /// The parameters' owned types as a tuple, which is how a delegate lists them.
    fn argument_tuple(&self) -> TokenStream {
        let types = self.params.iter().map(|param| {
            let owned = &param.owned;
            if param.is_output() {
                quote!(__c::Out<'static, #owned>)
            } else {
                owned.to_token_stream()
            }
        });
        quote!((#(#types,)*))
    }
}

/// `<Type as Return>`, with the trait in the module `call`.
fn as_return(ty: &TokenStream, call: &TokenStream) -> TokenStream {
    // Only the compiler can tell that an alias is a `Result`, but the commonest types are spared that.
    if matches!(&*ty.to_string(), "()" | "bool" | "i32" | "u32" | "i64" | "f32" | "f64") {
        return quote!(<#ty as #call::Return>);
    }
    quote!(<#ty as #call::Return<{ use #call::NoResult as _; <#call::Returned<#ty>>::IS_RESULT }>>)
}
