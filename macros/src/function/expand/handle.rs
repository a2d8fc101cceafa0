//! What Rust code calls: the methods of handles, `super_NAME`, and the constants for delegates.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Type, Visibility, parse_quote};

use super::{Class, at, local, table};
use crate::function::model::{Function, Home, Passing, REMOTE, Receiver};

impl Class<'_> {
    /// The impl on the struct that handles deref to.
    pub(in crate::function) fn methods(&self, functions: &[Function]) -> TokenStream {
        let (public, class) = (parse_quote!(pub), self.ty);
        let handle = quote!(__c::ObjectPtr<#class>);
        let members = functions.iter().filter(|it| it.adds_to_handles()).map(|function| {
            let vis = match function.home {
                Home::Implementation => &public,
                _ => &function.written.vis,
            };
            // An override is reached through the method of the class that declared it.
            let method = (function.is_method() && !function.is_override())
                .then(|| handle_method(function, vis, Some(self.ty), &handle));
            let accessor = super::checks::accessor(function);
            quote!(#method #accessor)
        });
        let (methods, members): (_, TokenStream) = (&self.methods, members.collect());
        // Only an impl that names the struct needs it in scope.
        if members.is_empty() {
            return members;
        }
        quote!(#[allow(dead_code, private_interfaces)] impl #methods { #members })
    }

    /// The impl on the class itself.
    pub(in crate::function) fn inherent(&self, functions: &[Function]) -> TokenStream {
        let methods = functions.iter().filter(|it| it.is_method() && it.is_callable);
        let members = methods.map(|function| {
            if function.is_override() { self.parent_call(function) } else { constant(function) }
        });
        let ty = self.ty;
        let signposts = self.signposts(functions);
        quote!(#[allow(dead_code)] impl #ty { #(#members)* } #signposts)
    }

    /// A method for each overridable function, under its own name, whose bound never holds. A direct
    /// call then fails with the cure, and method look-up still finds a trait's method of that name.
    fn signposts(&self, functions: &[Function]) -> Option<TokenStream> {
        let methods: TokenStream = (functions.iter().filter(|it| it.is_overridable()))
            .map(|function| {
                let (cfgs, mut ident) = (function.written.cfgs(), function.ident().clone());
                ident.set_span(at(ident.span()));
                quote!(#cfgs #[doc(hidden)] pub fn #ident(&self) {})
            })
            .collect();
        let ty = self.ty;
        (!methods.is_empty()).then(|| {
            quote! {
                #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic, clippy::nursery)]
                impl<'__any> #ty where Self: __c::CallOnAHandleOrAddImplToTheName<'__any> { #methods }
            }
        })
    }

    fn parent_call(&self, function: &Function) -> TokenStream {
        let (heap, this) = (local("heap"), local("this"));
        let (cfgs, name) = (function.written.cfgs(), function.name());
        let ident = format_ident!("super_{name}", span = at(function.ident().span()));
        let (heap_type, params) = (function.heap_type(), parameters(function));
        let (returns, class) = (function.return_type(), self.description());
        let body = dispatched(function, Call::Parent(&class));
        let doc = format!("Calls the version of `{name}` that this class inherits.");
        quote! {
            #cfgs #[doc = #doc]
            fn #ident(#this: __c::ObjectPtr<Self>, #heap: #heap_type, #params) -> #returns {
                let #this = __c::untyped(#this);
                #body
            }
        }
    }
}

fn constant(function: &Function) -> TokenStream {
    let (cfgs, vis, name) = (function.written.cfgs(), &function.written.vis, function.name());
    let ident = format_ident!("FN_{}", name.to_uppercase(), span = at(function.ident().span()));
    let (arguments, returns) = (function.argument_tuple(), function.return_type());
    let doc = format!("The function `{name}`, for binding to a delegate.");
    quote! {
        #cfgs #[doc = #doc]
        #vis const #ident: __c::Method<Self, #arguments, #returns> = __c::method(#name);
    }
}

fn parameters(function: &Function) -> TokenStream {
    let names = function.params.iter().map(|param| &param.ident);
    let types = function.params.iter().map(|param| &param.ty);
    quote!(#(#names: #types),*)
}

/// The method that a handle offers for `function`. An interface has no `class`.
pub(in crate::function) fn handle_method(
    function: &Function,
    vis: &Visibility,
    class: Option<&Type>,
    handle_type: &TokenStream,
) -> TokenStream {
    let (heap, this) = (local("heap"), local("this"));
    let written = &function.written;
    let attrs = ["cfg", "deprecated", "must_use", "doc"].map(|name| written.attrs_named(name));
    let undocumented = written.attrs_named("doc").is_empty().then(|| {
        let doc = format!("Calls `{}` on the object.", function.name());
        quote!(#[doc = #doc])
    });
    let mut ident = function.ident().clone();
    ident.set_span(at(ident.span()));
    let (heap_type, params) = (function.heap_type(), parameters(function));
    let returns = function.return_type();
    let body = match class {
        _ if !function.is_callable => quote!(loop {}),
        // A hook may take a remote call, so that goes by the table too.
        Some(class) if !function.is_overridable() && !function.has_any(REMOTE) => {
            let target = function.ident();
            let (class, target) = (class.to_token_stream(), quote!(<#class>::#target));
            let call = table::call(function, &class, &target, |it| it.ident.to_token_stream());
            if function.receiver == Receiver::Handle { deferring(function, &call) } else { call }
        }
        _ => dispatched(function, Call::On(handle_type)),
    };
    let handle = match class {
        Some(_) => quote!(__c::this(self)),
        None => quote!(<__c::ObjectId as __c::From<_>>::from(self.0)),
    };
    let (generics, clause) = match &written.sig.generics {
        generics if function.is_callable || generics.params.is_empty() => (None, None),
        generics => (Some(generics), generics.where_clause.as_ref()),
    };
    quote! {
        #(#attrs)* #undocumented
        #[inline] #[track_caller]
        #[allow(deprecated, dead_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
        #vis fn #ident #generics (&self, #heap: #heap_type, #params) -> #returns #clause {
            let #this = #handle;
            #body
        }
    }
}

/// Which version of a function is called.
#[derive(Clone, Copy)]
enum Call<'a> {
    /// That of the object, whose handle has this type.
    On(&'a TokenStream),
    /// The one that this class inherits. No hook is asked.
    Parent(&'a TokenStream),
}

/// Finds a function in the table of a class, and calls it.
///
/// A Rust body takes the arguments as they are. One made at run time takes a frame of values.
fn dispatched(function: &Function, call: Call<'_>) -> TokenStream {
    let [heap, this, found, direct, frame, result] =
        ["heap", "this", "__found", "__direct", "__frame", "__result"].map(local);
    let names = function.params.iter().map(|param| &param.ident);
    let values = function.params.iter().map(|param| {
        let (ty, name) = (param.as_parameter(), &param.ident);
        match param.passing {
            Passing::Owned => quote!(#ty::wrap(#name)),
            _ if param.is_unsized => quote!(#ty::wrap(::core::convert::From::from(&*#name))),
            _ => quote!(#ty::copy(#name)),
        }
    });
    let outputs = function.params.iter().enumerate().filter(|(_, param)| param.is_output());
    let write_back = outputs.map(|(index, param)| {
        let (ty, name) = (param.as_parameter(), &param.ident);
        let value = quote!(#ty::take(&mut #frame[#index]));
        if param.is_unsized {
            quote!(__c::write_slice(#name, #value);)
        } else {
            quote!(*#name = #value;)
        }
    });
    let (lookup, pointer, run) = match call {
        Call::On(handle) => (quote!(on::<#handle>(#heap, #this)), quote!(direct), quote!(run)),
        Call::Parent(class) => (quote!(inherited(#class)), quote!(direct_body), quote!(run_body)),
    };
    let access = if function.is_exclusive() { quote!(Exclusive) } else { quote!(Shared) };
    let (name, ty, returns) = (function.name(), function.direct_type(), function.as_return());
    let call = quote! {
        match __c::#pointer::<#ty>(#found, #heap) {
            __c::Some(#direct) => #direct(#heap, #this, #(#names),*),
            __c::None => {
                let mut #frame = [#(#values),*];
                let #result = #found.#run(__c::HeapAccess::#access(#heap), #this, &mut #frame);
                #(#write_back)*
                #returns::from_script(#result)
            }
        }
    };
    let call = deferring(function, &call);
    quote! {
        static __SITE: __c::CallSite = __c::CallSite::new(#name);
        let #found = __SITE.#lookup;
        #call
    }
}

/// Makes a collection that `call` asks for wait until it returns, and keep alive what it gives back.
fn deferring(function: &Function, call: &TokenStream) -> TokenStream {
    if !function.is_exclusive() {
        return call.clone();
    }
    let [heap, result, collector] = ["heap", "__result", "__collector"].map(local);
    let outputs = function.params.iter().filter(|param| param.is_output()).map(|param| {
        let (ty, name) = (param.as_parameter(), &param.ident);
        if param.is_unsized {
            quote!(#ty::add_roots(&::core::convert::From::from(&*#name), #collector);)
        } else {
            quote!(#ty::add_roots(#name, #collector);)
        }
    });
    let returns = function.as_return();
    quote! {
        let #result = __c::Heap::defer_collection(#heap, |#heap| #call);
        __c::Heap::run_deferred_collection(#heap, |#collector| {
            #returns::add_roots(&#result, #collector);
            #(#outputs)*
        });
        #result
    }
}
