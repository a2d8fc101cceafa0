//! The rules that look a function up by its name, among those that a class has or inherits.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;

use super::{enclosed, local};
use crate::function::model::Function;
use crate::function::names::{meant_name, meant_override, misplaced_hook};
use crate::function::written::Written;
use crate::tokens::{at, unraw};

pub(super) fn accessor_ident(function: &Ident) -> Ident {
    format_ident!("__uobject_fn_{}", unraw(function), span = at(function.span()))
}

/// `meant` as an identifier, if that differs from `written`.
fn other_ident(meant: &str, written: &Ident) -> Option<Ident> {
    if meant == unraw(written) { None } else { syn::parse_str(meant).ok() }
}

/// The body of a function that is never called, and compiles only if the rules hold.
pub(super) struct Lookup {
    /// An expression for the method table where each search starts.
    methods: TokenStream,
    accessors: Vec<Ident>,
    statements: TokenStream,
}

impl Lookup {
    pub(super) fn new(methods: TokenStream) -> Self {
        Self { methods, accessors: Vec::new(), statements: TokenStream::new() }
    }

    /// Each name gets an accessor at the end of the `Deref` chain, so that one which no class
    /// declares is `Missing` and not an error.
    pub(super) fn into_items(self) -> TokenStream {
        let Self { methods, mut accessors, statements } = self;
        accessors.sort();
        accessors.dedup();
        let this = local("this");
        quote! {
            #[allow(dead_code, non_snake_case)]
            trait __Undeclared { #(fn #accessors(&self) -> __c::Missing { __c::Missing })* }
            impl __Undeclared for __c::ObjectMethods {}
            #[allow(dead_code, non_snake_case)]
            fn __check() { let #this = #methods; #statements }
        }
    }

    fn accessor(&mut self, name: &Ident) -> Ident {
        self.accessors.push(accessor_ident(name));
        accessor_ident(name)
    }

    /// Applies the runtime's `rule` to the declaration of `name`.
    fn apply(&mut self, cfgs: &TokenStream, name: &Ident, rule: &str, argument: &TokenStream) {
        let (span, this, accessor) = (at(name.span()), local("this"), self.accessor(name));
        // The compiler underlines the type argument, so that must begin and end on the name.
        let (rule, argument) = (Ident::new(rule, span), quote_spanned!(span=> (#argument,)));
        self.statements.extend(quote!(#cfgs #this.#accessor().#rule::<#argument>();));
    }

    /// A constant expression that asks the runtime's `question` of `name`.
    pub(super) fn ask(&mut self, question: &str, name: &Ident) -> TokenStream {
        let (question, accessor) = (format_ident!("{question}"), self.accessor(name));
        let methods = &self.methods;
        quote!(__c::#question(&|| (#methods).#accessor()))
    }

    pub(super) fn refuse_if(
        &mut self,
        cfgs: &TokenStream,
        name: &Ident,
        is_wrong: &TokenStream,
        message: &str,
    ) {
        let call = quote_spanned!(name.span()=> __c::refuse_if(IS_WRONG, #message));
        let constant = Ident::new("IS_WRONG", name.span());
        self.statements
            .extend(quote!(#cfgs const _: () = { const #constant: __c::bool = #is_wrong; #call };));
    }

    /// Requires that `name` is found. The runtime's `Declaration` explains how, and has `place`.
    fn require(&mut self, cfgs: &TokenStream, name: &Ident, place: &str, params: usize) {
        let (this, found, accessor) = (local("this"), local("found"), self.accessor(name));
        let place = Ident::new(place, name.span());
        // As many as the function of a handle takes, or the compiler would not offer to paste it.
        let (units, values) =
            (vec![quote!(_: ()); params + 1], vec![quote!(__c::stand_in()); params + 1]);
        self.statements.extend(quote! {
            #cfgs {
                #[allow(unused_imports)]
                use __c::Declaration as _;
                struct __Found;
                #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
                impl __Found { fn #name(&self, #(#units),*) -> __c::IsUfunction { __c::IsUfunction } }
                #[warn(deprecated)]
                let #found = #this.#accessor().#place(&__Found, #this);
                let __c::IsUfunction = #found.#name(#(#values),*);
            }
        });
    }

    /// Requires that `name` is found, where it looks like another spelling of `meant`.
    fn require_respelt(
        &mut self,
        cfgs: &TokenStream,
        name: &Ident,
        meant: &Ident,
        otherwise: &str,
    ) {
        let (exists, other) = (self.ask("exists", name), self.ask("exists", meant));
        let message = format!("there is no function `{name}`; write `{meant}`");
        self.refuse_if(cfgs, name, &quote!(!#exists && #other), &message);
        self.refuse_if(cfgs, name, &quote!(!#exists && !#other), otherwise);
    }

    /// An override must fit what it overrides, and any other function must hide nothing.
    pub(super) fn inheritance(&mut self, function: &Function, is_new: &dyn Fn(&Ident) -> bool) {
        let (cfgs, name) = (function.written.cfgs(), function.ident());
        if !function.is_override() {
            self.apply(&cfgs, name, "redeclared", &function.signature());
            if function.is_method() {
                self.is_no_misspelt_override(&function.written, is_new);
            }
            return;
        }
        self.apply(&cfgs, name, "overridden", &function.signature());
        let meant = meant_override(&function.name());
        if let Some(message) = misplaced_hook(&meant) {
            let exists = self.ask("exists", name);
            self.refuse_if(&cfgs, name, &quote!(!#exists), &message);
        } else if let Some(meant) = other_ident(&meant, name) {
            let otherwise = "this says `override`, but no parent class has a `#[ufunction]` of its name; check the spelling and `extends`, or write `virtual` for a new function";
            self.require_respelt(&cfgs, name, &meant, otherwise);
        } else {
            self.require(&cfgs, name, "in_parent", function.params.len());
        }
    }

    /// A method with no attribute must not look like an override or a hook, for it would never run.
    pub(super) fn plain_method(
        &mut self,
        method: &Written,
        class: &Type,
        is_new: &dyn Fn(&Ident) -> bool,
    ) {
        let (cfgs, name) = (method.cfgs(), &method.sig.ident);
        let meant = meant_name(&unraw(name));
        if let Some(message) = misplaced_hook(&meant) {
            // A hook that the class has may pass its work on to this.
            let is_alone = quote!({
                #[allow(unused_imports)]
                use __c::NoHooks as _;
                !__c::contains(<__c::HookNames<#class>>::NAMES, #meant)
            });
            return self.refuse_if(&cfgs, name, &is_alone, &message);
        }
        self.apply(&cfgs, name, "unmarked", &quote!(()));
        self.is_no_misspelt_override(method, is_new);
    }

    fn is_no_misspelt_override(&mut self, method: &Written, is_new: &dyn Fn(&Ident) -> bool) {
        let name = &method.sig.ident;
        let Some(meant) = other_ident(&meant_name(&unraw(name)), name).filter(is_new) else {
            return;
        };
        let (exists, is_open) = (self.ask("exists", name), self.ask("is_open", &meant));
        let message = format!(
            "`{name}` does not override the inherited `{meant}`; write `#[ufunction(override)] fn {meant}`, or give it another name"
        );
        self.refuse_if(&method.cfgs(), name, &quote!(!#exists && #is_open), &message);
    }
}

/// An item that compiles only if `class` has or inherits a `function` that passes the runtime's `rule`.
pub(crate) fn check_reference(
    krate: &TokenStream,
    class: &Ident,
    function: &Ident,
    rule: &str,
    field: &TokenStream,
) -> TokenStream {
    let mut lookup = Lookup::new(quote!(__c::stand_in::<&<#class as __c::UClass>::Methods>()));
    let cfgs = TokenStream::new();
    lookup.apply(&cfgs, function, rule, field);
    if let Some(meant) = other_ident(&meant_name(&unraw(function)), function) {
        let otherwise = "the class has no `#[ufunction]` of this name; check the spelling, and that it is marked `#[ufunction]` in a `#[uclass] impl`";
        lookup.require_respelt(&cfgs, function, &meant, otherwise);
    } else {
        lookup.require(&cfgs, function, "in_class", usize::from(rule == "sets"));
    }
    enclosed(krate, &lookup.into_items())
}
