//! The rules that need types, as code that compiles only if they hold.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::lookup::{Lookup, accessor_ident};
use super::{Class, local, table};
use crate::function::model::{EVENTS, Function, REMOTE, is_return_value};
use crate::function::written::Written;
use crate::tokens::{at, unraw};

/// A hidden method whose return type describes `function`.
///
/// Method look-up follows `Deref` from a class's methods to its ancestors', so calling this finds
/// the nearest declaration of a name, across crates.
pub(super) fn accessor(function: &Function) -> TokenStream {
    let (cfgs, ident) = (function.written.cfgs(), accessor_ident(function.ident()));
    let openness = if function.is_sealed() {
        quote!(Sealed)
    } else if function.is_overridable() {
        quote!(Open)
    } else {
        quote!(Closed)
    };
    let access = match (function.is_method(), function.is_exclusive()) {
        (false, _) => quote!(Static),
        (true, false) => quote!(Reads),
        (true, true) => quote!(Writes),
    };
    let ty = if function.is_callable {
        let (signature, arguments) = (function.signature(), function.argument_tuple());
        let returns = function.return_type();
        quote!(__c::Declared<__c::#openness, #signature, (__c::#access, #arguments, #returns)>)
    } else {
        quote!(__c::Excused)
    };
    quote!(#cfgs #[doc(hidden)] pub fn #ident(&self) -> #ty { __c::Default::default() })
}

impl Class<'_> {
    /// `plain` are the impl's methods that have no `#[ufunction]`.
    pub(in crate::function) fn checks(
        &self,
        functions: &[Function],
        plain: &[Written],
    ) -> TokenStream {
        let callable = || functions.iter().filter(|function| function.is_callable);
        let of_types = callable().map(|function| type_checks(function, Some(self.ty)));
        let against_parent = (!self.is_root).then(|| {
            let ty = self.ty;
            // Where the impl names the methods anyway, a type that is no class gets no more errors.
            let (methods, is_named) =
                (&self.methods, functions.iter().any(Function::adds_to_handles));
            let mut lookup = Lookup::new(if is_named {
                quote!(&**__c::stand_in::<&#methods>())
            } else {
                quote!(<#ty as __c::Receiver>::inherited())
            });
            // A helper may be named after a function that the same impl has.
            let is_new = |meant: &Ident| functions.iter().all(|it| it.name() != unraw(meant));
            for function in callable() {
                lookup.inheritance(function, &is_new);
            }
            for method in plain {
                lookup.plain_method(method, ty, &is_new);
            }
            lookup.into_items()
        });
        quote!(#(#of_types)* #against_parent)
    }
}

/// Assertions on the reflected types of a function. Only a `static` may look inside those.
struct Assertions<'a> {
    function: &'a Function,
    items: TokenStream,
}

impl Assertions<'_> {
    fn require(&mut self, span: Span, condition: &TokenStream, message: &str) {
        let cfgs = self.function.written.cfgs();
        let assertion = quote_spanned!(at(span)=> if !#condition { __c::panic!(#message) });
        self.items.extend(
            quote!(#cfgs const _: () = { #[allow(dead_code)] static RULE: () = #assertion; };),
        );
    }

    /// Requires `test` of each parameter that `specifier` names.
    fn of_named(&mut self, specifier: &str, test: &str, need: &str) {
        let test = format_ident!("{test}");
        for word in self.function.specs.words(specifier) {
            let ty = match self.function.position(&word.text) {
                Some(index) => self.function.params[index].as_parameter(),
                None if is_return_value(&word.text) && self.function.returns.is_some() => {
                    self.function.as_return()
                }
                None => continue,
            };
            let message = format!("`{specifier}` needs `{}` to be {need}", word.text);
            self.require(word.span, &quote!(__c::#test(#ty::TYPE)), &message);
        }
    }
}

pub(in crate::function) fn type_checks(function: &Function, class: Option<&Type>) -> TokenStream {
    let mut assertions = Assertions { function, items: TokenStream::new() };
    for (specifier, test, need) in [
        ("world_context", "is_object", "an `ObjectPtr`"),
        ("default_to_self", "is_object", "an `ObjectPtr`"),
        ("expand_enum_as_execs", "is_choice", "a `#[uenum]` or a `bool`"),
        ("expand_bool_as_execs", "is_choice", "a `bool` or a `#[uenum]`"),
        (
            "determines_output_type",
            "gives_class",
            "a `SubclassOf`, a `SoftClassPtr` or an `ObjectPtr`",
        ),
    ] {
        assertions.of_named(specifier, test, need);
    }
    let params = (function.params.iter()).map(|param| (param.span, param.as_parameter()));
    let result = (function.returns.iter()).map(|ty| (ty.span(), function.as_return()));
    for (span, ty) in params.chain(result) {
        if function.is_script_visible() {
            assertions.require(
                span,
                &quote!(__c::is_script_type(#ty::TYPE)),
                "scripts can call this function, but cannot use this type; add `blueprint_type` to the type's attribute",
            );
        }
        if function.has_any(REMOTE) {
            assertions.require(
                span,
                &quote!(!__c::is_delegate(#ty::TYPE)),
                "a delegate is bound to objects on this machine, so a remote call cannot take one; send an identifier",
            );
        }
    }
    if let (Some(class), Some(mutation)) = (class, &function.mutation)
        && function.has_any(EVENTS)
    {
        assertions.require(
            mutation.span(),
            &quote!(!__c::is_const_class(<#class as __c::Receiver>::CLASS)),
            "scripts cannot change an object of a `const` class, so its events take `&self`; drop `mut`",
        );
    }
    let mut items = assertions.items;
    items.extend(class.and_then(|class| validator(function, class)));
    items
}

/// `with_validation` needs a function that takes the same parameters and returns `bool`.
fn validator(function: &Function, class: &Type) -> Option<TokenStream> {
    let entry = function.specs.get("with_validation")?;
    if !function.has_any(REMOTE) || !function.is_method() {
        return None;
    }
    let named = function.specs.word("with_validation").and_then(|word| word.ident());
    let ident =
        named.unwrap_or_else(|| format_ident!("{}_validate", function.name(), span = entry.span));
    let (class, target) = (class.to_token_stream(), quote!(<#class>::#ident));
    let call = table::call(function, &class, &target, |it| it.ident.to_token_stream());
    let (cfgs, heap, this) = (function.written.cfgs(), local("heap"), local("this"));
    let heap_type = function.heap_type();
    let names = function.params.iter().map(|param| &param.ident);
    let types = function.params.iter().map(|param| &param.ty);
    let call = quote_spanned!(at(entry.span)=> __c::validated::<_>((#call)););
    // Stands in for a validator that is missing, so that the error is in the runtime's words.
    let any: Vec<_> = (0..function.inputs.len()).map(|index| format_ident!("T{index}")).collect();
    Some(quote! {
        #cfgs const _: () = {
            #[allow(dead_code)]
            trait __Unwritten { fn #ident<#(#any),*>(#(_: #any),*) -> __c::Missing { __c::Missing } }
            impl __Unwritten for #class {}
            #[allow(dead_code, unused_parens)]
            fn validates(#heap: #heap_type, #this: __c::ObjectId, #(#names: #types),*) { #call }
        };
    })
}
