//! From the model to a static table and the impls that point at it.
//!
//! Everything but a class's method table sits in one `const _`, where `__u` is the runtime's hidden
//! module. No expression of the user's is put inside an `unsafe` block. Each name declared in there
//! starts with `__`. It can shadow one of the user's, so field types that could mean something else
//! there are checked against the item, and discriminants are evaluated outside.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::assertions::Checks;
use super::construct;
use super::generics::Bounds;
use super::model::{Body, Field, Item, Role, Variant};
use super::table::{field_table, locate_body, record, variant_table};
use crate::specifier::Target;
use crate::tokens::{at, find, is_group, unraw};

pub(super) fn item(item: &Item, checks: &Checks) -> TokenStream {
    let krate = item.specifiers.crate_path();
    let description = match item.is_generic() {
        _ if item.is_refused => stand_ins(item),
        true => super::instance::description(item, checks),
        false => description(item),
    };
    // The compiler would add an overflow of its own for any function that makes such a value.
    let is_endless = item.is_refused && item.growing_recursion().is_some();
    let (default, clone) = match is_endless {
        true => (None, None),
        false => (construct::default_impl(item), construct::clone_impl(item)),
    };
    let (discriminants, assertions) = (written_discriminants(item), &checks.items);
    let (methods, inheritance) = (methods(item, &krate), inheritance(item));
    let mut body = quote! {
        use #krate::__private::{self as __u, MetaValue as __M};
        #description
        #inheritance
        #default
        #clone
        #assertions
    };
    if let Some(discriminants) = discriminants {
        body = quote!(#discriminants { #body });
    }
    quote! {
        #methods
        #[allow(deprecated)]
        const _: () = { #body };
    }
}

/// The discriminants that are written out. A variant with a payload cannot be cast to its own.
fn written_discriminants(item: &Item) -> Option<TokenStream> {
    let Body::Enum { tag, variants } = &item.body else { return None };
    let tag = tag.clone().unwrap_or_else(|| format_ident!("isize"));
    let values: Vec<_> = variants.iter().filter_map(|it| it.discriminant.as_ref()).collect();
    let count = values.len();
    (count > 0 && !item.is_refused)
        .then(|| quote!(const __DISCRIMINANTS: [::core::primitive::#tag; #count] = [#(#values),*];))
}

/// Code that compiles only if `base` and each property have the very types that the table gives.
///
/// The same tokens can name another type here than in the item. A raw pointer is what they are
/// compared as, since it allows neither subtyping nor `Deref`.
pub(super) fn proof_of_field_types(item: &Item) -> Option<TokenStream> {
    let needs_proof = |field: &&Field| field.is_listed() && may_differ(&field.ty_tokens);
    let mut proofs = TokenStream::new();
    match &item.body {
        Body::Struct(fields) => {
            let parent = item.parent.iter().filter(|ty| may_differ(ty));
            proofs.extend(parent.map(|ty| quote!(let _: *mut #ty = &mut __value.base;)));
            for Field { member, ty_tokens, .. } in fields.iter().filter(needs_proof) {
                proofs.extend(quote!(let _: *mut #ty_tokens = &mut __value.#member;));
            }
        }
        Body::Enum { variants, .. } => {
            let owner = &item.ident;
            for Variant { ident, fields, .. } in variants {
                for Field { member, ty_tokens, .. } in fields.iter().filter(needs_proof) {
                    proofs.extend(quote! {
                        if let #owner::#ident { #member: ref mut __field, .. } = *__value {
                            let _: *mut #ty_tokens = __field;
                        }
                    });
                }
            }
        }
    }
    (!proofs.is_empty()).then(|| {
        let owner = item.ty();
        quote!(let _ = |__value: &mut #owner| { #proofs };)
    })
}

/// Whether a type could be another when its tokens are written again in the expansion: it has a name
/// that the expansion may shadow, a macro or one's fragment, or an expression.
fn may_differ(ty: &TokenStream) -> bool {
    let is_doubtful = |token: &TokenTree| match token {
        TokenTree::Ident(name) => unraw(name).starts_with("__"),
        TokenTree::Punct(punct) => matches!(punct.as_char(), '!' | ';'),
        _ => is_group(token, Delimiter::Brace) || is_group(token, Delimiter::None),
    };
    find(ty, &is_doubtful).is_some()
}

impl Item {
    /// `impl #bound for Item { #body }`.
    pub(super) fn implement(&self, bound: &TokenStream, body: &TokenStream) -> TokenStream {
        self.implement_for(Bounds::Reflect, bound, body)
    }

    pub(super) fn implement_for(
        &self,
        bounds: Bounds,
        bound: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        self.implement_as(&quote!(impl), bounds, bound, body)
    }

    pub(super) fn implement_unsafe(&self, bound: &TokenStream, body: &TokenStream) -> TokenStream {
        self.implement_as(&quote!(unsafe impl), Bounds::Reflect, bound, body)
    }

    fn implement_as(
        &self,
        keyword: &TokenStream,
        bounds: Bounds,
        bound: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let ident = &self.ident;
        if !self.is_generic() {
            return quote!(#[automatically_derived] #keyword #bound for #ident { #body });
        }
        let (parameters, ty, predicates) =
            (self.declared_parameters(), self.ty(), self.predicates(bounds));
        quote!(#[automatically_derived] #keyword<#parameters> #bound for #ty where #predicates { #body })
    }

    fn methods_ident(&self) -> Ident {
        format_ident!("{}Methods", self.name, span = at(self.ident.span()))
    }
}

fn description(item: &Item) -> TokenStream {
    let Item { ident, name, .. } = item;
    let krate = item.specifiers.crate_path();
    let meta = record(&item.specifiers, &item.attrs);
    let (kind, third, (items, members)) = match &item.body {
        Body::Struct(fields) => {
            let (field_table, locate) =
                (field_table(item, fields, false), locate_body(item, fields));
            let locate = quote! {
                unsafe fn __locate(__value: *const #ident, __addresses: *mut *const (), __others: &__u::Unreflected) { #locate }
            };
            let table = (locate, quote!(&#field_table, __locate));
            match (item.target, &item.parent) {
                (Target::Class, _) => {
                    let parent = construct::of_parent(item, "CLASS");
                    (quote!(Class), quote!(__u::Some(#parent)), table)
                }
                (_, Some(parent)) => {
                    (quote!(Struct), quote!(__u::Some(<#parent as __u::AsStruct>::STRUCT)), table)
                }
                (_, None) => (quote!(Struct), quote!(__u::None), table),
            }
        }
        Body::Enum { tag, variants } => {
            let count = variants.len();
            let variants = variant_table(item, variants, false);
            (
                quote!(Enum),
                number_kind(tag.as_ref()),
                (quote!(static __TABLE: [__u::VariantDecl; #count] = #variants;), quote!(&__TABLE)),
            )
        }
    };
    let (proof, uses) = (proof_of_field_types(item), construct::use_of_every_variant(item));
    let (ty, impls) = (own_type(item), impls(item, &quote!(&__TYPE), &quote!(__TYPE.type_of())));
    // A refused field may be what makes the item `!Send`. The build has failed, so these are harmless.
    let auto_traits = item
        .fields()
        .any(|field| field.role == Role::Refused)
        .then(|| quote!(unsafe impl __u::Send for #ident {} unsafe impl __u::Sync for #ident {}));
    let parent = item.parent.as_ref().filter(|_| item.target == Target::Struct);
    let extending = parent.map(|parent| quote!(.extending(<#parent as __u::AsStruct>::TYPE)));
    let migration = item.specifiers.tokens("migrate").map(|hook| {
        quote! {
            __u::needs_saving! {
                "migrate",
                #krate::__submit!(__u::Migration::new::<#ident>(|__value, __old| {
                    __u::Migration::call::<#ident>(#hook, __value, __old)
                }));
            }
        }
    });
    quote! {
        #migration
        #items
        #uses
        #proof
        static __TYPE: __u::#kind = unsafe {
            __u::#kind::declare::<#ident>(&__TYPE, #name, __u::module_path!(), #third, #meta, #members) #extending
        };
        #krate::__submit!(__u::Registration::new(#ty));
        #impls
        #auto_traits
    }
}

/// The `NumberKind` of an enum's tag.
pub(super) fn number_kind(tag: Option<&Ident>) -> TokenStream {
    let tag = tag.map_or("isize".to_owned(), Ident::to_string);
    let kind = format_ident!("{}{}", tag[..1].to_uppercase(), &tag[1..]);
    quote!(__u::NumberKind::#kind)
}

/// The item as a `&'static Type`.
pub(super) fn own_type(item: &Item) -> TokenStream {
    match item.target {
        Target::Class => quote!(__u::class_type(&__TYPE)),
        Target::Struct => quote!(__u::struct_type(&__TYPE)),
        _ => quote!(__TYPE.ty()),
    }
}

/// The traits that say what the item is. `this` is its description, and `type_of` its `TypeOf`.
pub(super) fn impls(item: &Item, this: &TokenStream, type_of: &TokenStream) -> TokenStream {
    let unsafe_impl = |bound, body| item.implement_unsafe(&bound, &body);
    if item.target == Target::Class {
        // A parent that is no class counts as `Object` here, so that only the description reports it.
        let parent = item.parent.as_ref().map_or_else(
            || quote!(__u::Object),
            |parent| {
                let is_class = quote!({ use __u::Opaque as _; <__u::Probe<#parent>>::IS_CLASS });
                quote!(<__u::Verdict<#is_class> as __u::needs::OrObject<#parent>>::Class)
            },
        );
        let methods = item.methods_ident();
        let mut impls = unsafe_impl(
            quote!(__u::UClass),
            quote! {
                type Parent = #parent;
                type Methods = #methods;
                const CLASS: &'static __u::Class = #this;
            },
        );
        if !item.specifiers.has("abstract") {
            impls.extend(item.implement(&quote!(__u::Concrete), &quote!()));
        }
        return impls;
    }
    let reflect = item.implement(
        &quote!(__u::Reflect),
        &quote!(const TYPE: __u::TypeOf<Self> = unsafe { #type_of };),
    );
    let kind = match item.target {
        Target::Struct => {
            let generic = item.is_generic().then(|| {
                quote!(
                    const IS_GENERIC: ::core::primitive::bool = true;
                )
            });
            unsafe_impl(
                quote!(__u::UStruct),
                quote!(const STRUCT: &'static __u::Struct = #this; #generic),
            )
        }
        _ => item.implement(&quote!(__u::UEnum), &quote!(const ENUM: &'static __u::Enum = #this;)),
    };
    let as_output = (!item.is_refused).then(|| {
        let (parameters, ty) = (item.declared_parameters(), item.ty());
        let clause = item.is_generic().then(|| item.predicates(Bounds::Reflect)).map(|it| quote!(where #it));
        quote!(impl<'a, #parameters> __u::call::Pass for &'a mut #ty #clause { type Held = __u::call::Out<'a, #ty>; })
    });
    quote!(#reflect #kind #as_output)
}

/// Impls for an item that cannot be described, so that its uses raise no further errors.
fn stand_ins(item: &Item) -> TokenStream {
    let (this, ty) = match item.target {
        Target::Class => (quote!(<__u::Object as __u::UClass>::CLASS), quote!()),
        _ => (quote!(__u::stand_in()), quote!(__u::TypeOf::new(<() as __u::Reflect>::TYPE.get()))),
    };
    let impls = item.growing_recursion().is_none().then(|| impls(item, &this, &ty));
    // The compiler's search for these never ends if the item holds ever larger instances of itself.
    // The build has failed, so they are harmless.
    let (parameters, ty) = (item.declared_parameters(), item.ty());
    let clause = &item.generics.where_clause;
    quote! {
        #impls
        unsafe impl<#parameters> __u::Send for #ty #clause {}
        unsafe impl<#parameters> __u::Sync for #ty #clause {}
    }
}

/// `IsA`, and `Deref` to the parent.
fn inheritance(item: &Item) -> TokenStream {
    let ident = &item.ident;
    if item.target == Target::Enum || item.is_refused {
        return TokenStream::new();
    }
    match &item.parent {
        Some(parent) => {
            let (parameters, ty) = (item.declared_parameters(), item.ty());
            let predicates = item.predicates(Bounds::Written);
            let deref =
                quote!(type Target = #parent; #[inline] fn deref(&self) -> &#parent { &self.base });
            let deref_mut =
                quote!(#[inline] fn deref_mut(&mut self) -> &mut #parent { &mut self.base });
            let deref = item.implement_for(Bounds::Written, &quote!(__u::Deref), &deref);
            let deref_mut = item.implement_for(Bounds::Written, &quote!(__u::DerefMut), &deref_mut);
            quote! {
                #[automatically_derived]
                impl<#parameters __Base> __u::Lineage<__Base, <#parent as __u::needs::Resolves>::Unit> for #ty where #predicates #parent: __u::Lineage<__Base> {}
                #deref
                #deref_mut
            }
        }
        None if item.target == Target::Class => {
            quote!(#[automatically_derived] impl __u::Lineage<__u::Object> for #ident {})
        }
        None => TokenStream::new(),
    }
}

/// The struct that a handle derefs to, on which `#[uclass] impl` puts the class's functions.
fn methods(item: &Item, krate: &TokenStream) -> Option<TokenStream> {
    if item.target != Target::Class {
        return None;
    }
    let (vis, methods) = (&item.vis, item.methods_ident());
    let private = quote!(#krate::__private);
    let class = &item.ident;
    let parent = match item.parent {
        Some(_) if !item.is_refused => quote!(<#class as #private::UClass>::Parent),
        _ => quote!(#private::Object),
    };
    let doc = format!(
        "The functions that can be called on an `ObjectPtr<{0}>`, a handle to a [`{0}`].\n\n\
         It derefs to those of the parent class.",
        item.name
    );

    Some(quote! {
        #[doc = #doc]
        #[repr(transparent)]
        #vis struct #methods(#private::ObjectMethods);
        #[automatically_derived]
        impl #private::Deref for #methods {
            type Target = <#parent as #private::UClass>::Methods;
            #[inline]
            fn deref(&self) -> &Self::Target { <#parent as #private::AsClass>::methods(&self.0) }
        }
    })
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::may_differ;

    #[test]
    fn a_type_is_checked_against_its_field_when_its_tokens_may_mean_another() {
        for ty in [
            quote!(__M),
            quote!(r#__u::Text),
            quote!((u8, pick!())),
            quote!([u8; Own::n()]),
            quote!(Row<{ 1 }>),
        ] {
            assert!(may_differ(&ty), "{ty}");
        }
        assert!(!may_differ(&quote!(Vec<(self::Item, u8)>)));
    }
}
