//! The parameters of a generic struct or enum, and the bounds that its impls need.
//!
//! Parameters are bounded and the types of fields are not, since that would be a cycle for a
//! recursive type.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, GenericParam, PathArguments, Type};

use super::model::{Field, Item, Role};
use crate::errors::Errors;
use crate::specifier::Target;
use crate::tokens::{bare, find, find_word, last_name, last_segment, parts};

/// The handles whose argument is a class.
const CLASS_HANDLES: [&str; 5] =
    ["ObjectPtr", "WeakObjectPtr", "SoftObjectPtr", "SubclassOf", "SoftClassPtr"];

/// What a parameter may stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Value,
    Struct,
    Class,
    Interface,
    Const,
}

/// Which impl the bounds are for. Each asks for all that the one before does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Bounds {
    Written,
    Clone,
    Default,
    Reflect,
}

/// `ty` and each type that is written inside it.
fn nested(ty: &Type) -> Vec<&Type> {
    std::iter::once(ty).chain(parts(ty).into_iter().flat_map(nested)).collect()
}

fn is_named(ty: &Type, name: &Ident) -> bool {
    matches!(bare(ty), Type::Path(ty) if ty.qself.is_none() && ty.path.is_ident(name))
}

impl Item {
    pub(super) fn parameters(&self) -> impl Iterator<Item = (&Ident, Sort)> {
        self.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some((&param.ident, self.sort_of(&param.ident))),
            GenericParam::Const(param) => Some((&param.ident, Sort::Const)),
            GenericParam::Lifetime(_) => None,
        })
    }

    /// One trait cannot cover values and classes, so a parameter's uses and bounds tell which it is.
    fn sort_of(&self, param: &Ident) -> Sort {
        let types = || self.fields().flat_map(|field| nested(&field.ty));
        let is_argument_of = |names: &[&str]| {
            types().any(|ty| {
                matches!(parts(ty)[..], [only] if is_named(only, param))
                    && last_name(ty).is_some_and(|name| names.contains(&&*name))
            })
        };
        let inline = self.generics.type_params().filter(|it| it.ident == *param);
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let in_clause = predicates.filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(it) if is_named(&it.bounded_ty, param) => Some(&it.bounds),
            _ => None,
        });
        let bounds: Vec<_> = inline.map(|it| &it.bounds).chain(in_clause).flatten().collect();
        let has_bound = |names: &[&str]| {
            bounds.iter().any(|bound| match bound {
                syn::TypeParamBound::Trait(it) => it
                    .path
                    .segments
                    .last()
                    .is_some_and(|it| names.iter().any(|name| it.ident == name)),
                _ => false,
            })
        };
        if is_argument_of(&CLASS_HANDLES) || has_bound(&["UClass", "Concrete"]) {
            Sort::Class
        } else if is_argument_of(&["InterfacePtr"]) || has_bound(&["UInterface"]) {
            Sort::Interface
        } else if is_argument_of(&["InstancedStruct"]) {
            Sort::Struct
        } else {
            Sort::Value
        }
    }

    fn parameter_names(&self) -> impl Iterator<Item = &Ident> {
        let types = self.generics.type_params().map(|it| &it.ident);
        types.chain(self.generics.const_params().map(|it| &it.ident))
    }

    /// Whether `tokens` name a parameter, and so have no meaning outside an impl.
    pub(super) fn is_dependent(&self, tokens: &TokenStream) -> bool {
        let is_parameter = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if self.parameter_names().any(|it| it == word));
        self.is_generic() && find(tokens, &is_parameter).is_some()
    }

    /// Whether the type of `field`, or its adapter, depends on the arguments.
    pub(super) fn has_dependent(&self, field: &Field) -> bool {
        self.is_dependent(&field.ty_tokens)
            || field.specifiers.tokens("with").is_some_and(|adapter| self.is_dependent(adapter))
    }

    /// Whether `ty` is an associated type of a parameter, such as `T::Item`.
    fn is_projection(&self, ty: &Type) -> bool {
        let Type::Path(path) = ty else { return false };
        let is_parameter = |first: &Ident| self.parameter_names().any(|it| it == first);
        match &path.qself {
            Some(_) => self.is_dependent(&ty.to_token_stream()),
            None => path.path.segments.len() > 1 && is_parameter(&path.path.segments[0].ident),
        }
    }

    /// The types that only the arguments decide, and of which a `ty` may own values.
    pub(super) fn held_arguments<'a>(&self, ty: &'a Type) -> Vec<&'a Type> {
        let is_value =
            |(name, sort)| is_named(ty, name) && matches!(sort, Sort::Value | Sort::Struct);
        if self.is_projection(ty) || self.parameters().any(is_value) {
            return vec![ty];
        }
        if last_name(ty).as_deref() == Some("PhantomData") {
            return Vec::new();
        }
        parts(ty).into_iter().flat_map(|part| self.held_arguments(part)).collect()
    }

    /// The item as a type.
    pub(super) fn ty(&self) -> TokenStream {
        let (ident, (_, arguments, _)) = (&self.ident, self.generics.split_for_impl());
        quote!(#ident #arguments)
    }

    /// Its parameters as an impl declares them, each followed by a comma.
    pub(super) fn declared_parameters(&self) -> TokenStream {
        let each = self.generics.params.iter().map(|param| match param {
            GenericParam::Lifetime(param) => param.to_token_stream(),
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => quote!(#ident: #bounds),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
        });
        quote!(#(#each,)*)
    }

    /// The predicates of an impl's `where` clause, each followed by a comma.
    pub(super) fn predicates(&self, bounds: Bounds) -> TokenStream {
        let written = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let (mut all, this) = (quote!(#(#written,)*), self.ty());
        if self.is_refused {
            return quote!(#this: __u::Send + __u::Sync + 'static, #all);
        }
        let of_value = match bounds {
            Bounds::Written => return all,
            Bounds::Clone => quote!(__u::Clone),
            _ => quote!(__u::Reflect),
        };
        for (name, sort) in self.parameters() {
            all.extend(match sort {
                Sort::Value => quote!(#name: #of_value,),
                Sort::Struct => quote!(#name: __u::UStruct,),
                Sort::Class => quote!(#name: __u::UClass,),
                Sort::Interface => quote!(#name: __u::UInterface,),
                Sort::Const => continue,
            });
        }
        for field in self.fields().filter(|it| it.role != Role::Refused && self.has_dependent(it)) {
            let projections = nested(&field.ty).into_iter().filter(|ty| self.is_projection(ty));
            all.extend(projections.map(|ty| quote!(#ty: #of_value,)));
            if bounds >= Bounds::Default {
                all.extend(self.needs_of(field));
            }
        }
        if bounds == Bounds::Reflect {
            // These impls are the user's, with bounds of their own.
            if self.derives("Default").is_some() || self.specifiers.has("custom_default") {
                all.extend(quote!(#this: __u::Default,));
            }
            if self.derives("Clone").is_some() {
                all.extend(quote!(#this: __u::Clone,));
            }
        }
        all
    }

    /// What it takes, beyond reflected arguments, to make and describe `field`.
    fn needs_of(&self, field: &Field) -> TokenStream {
        let ty = &field.ty_tokens;
        // No one bound says that an adapter fits the whole type or its elements.
        if field.specifiers.has("with") {
            return TokenStream::new();
        }
        if !field.is_native() {
            let is_made = !field.specifiers.has("default")
                && self.derives("Default").is_none()
                && !self.specifiers.has("custom_default");
            let mut element = &field.ty;
            while let Type::Array(array) = element {
                element = &array.elem;
            }
            let default = is_made.then(|| quote!(#element: __u::Default,));
            let serde = field
                .specifiers
                .has("serde")
                .then(|| quote!(__u::SerdeAdapter: __u::Adapter<#ty>,));
            return quote!(#default #serde);
        }
        let keys = nested(&field.ty).into_iter().filter_map(|ty| {
            let key = parts(ty)
                .into_iter()
                .next()
                .filter(|key| self.is_dependent(&key.to_token_stream()))?;
            match last_name(ty)?.as_str() {
                "BTreeMap" | "BTreeSet" => Some(quote!(#key: ::core::cmp::Ord,)),
                "HashMap" | "HashSet" | "IndexMap" | "IndexSet" => {
                    Some(quote!(#key: ::core::cmp::Eq + ::core::hash::Hash,))
                }
                _ => None,
            }
        });
        keys.collect()
    }

    /// A use of the item in its own fields with an argument that is larger than a parameter.
    pub(super) fn growing_recursion(&self) -> Option<&Type> {
        let grows = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) if self.parameter_names().any(|it| is_named(ty, it)) => false,
            _ => self.is_dependent(&argument.to_token_stream()),
        };
        let properties = self.fields().filter(|field| field.is_native());
        properties.flat_map(|field| nested(&field.ty)).find(|ty| {
            // A longer path may lead to another type of this name.
            matches!(ty, Type::Path(it) if it.path.segments.len() == 1)
                && last_segment(ty).is_some_and(|last| {
                    last.ident == self.ident
                        && matches!(&last.arguments, PathArguments::AngleBracketed(it) if it.args.iter().any(grows))
                })
        })
    }
}

/// Reports the parameters that cannot be reflected, and marks the item if it has any.
pub(super) fn refuse_unsuitable(item: &mut Item, errors: &mut Errors) {
    if !item.is_generic() {
        return;
    }
    let name = &item.name;
    let is_parameter = |parent: &&TokenStream| {
        syn::parse2((*parent).clone())
            .is_ok_and(|ty| item.parameter_names().any(|it| is_named(&ty, it)))
    };
    if let Some(lifetime) = item.generics.lifetimes().next() {
        errors.on(lifetime, "a reflected type cannot borrow; remove the lifetime and own the data (`String` for `&str`), or point at an object with `ObjectPtr<T>`");
    } else if item.target == Target::Class {
        errors.on(&item.generics.params, "a class cannot be generic, since it has one default object and one table of functions; put the generic part in a `#[ustruct]`, and hold that in a class for each use");
    } else if let Some(ty) = item.growing_recursion() {
        errors.on(ty, format!("each `{name}` would hold one with larger arguments, so there would be no end of types to describe; give it its own parameters, as `Self` does"));
    } else if let Some(parent) = item.parent.as_ref().filter(is_parameter) {
        errors.on(parent, "a struct cannot extend its own parameter; remove `extends`, and hold the value in a property");
    } else {
        return;
    }
    item.is_refused = true;
}

/// `tokens` with the static that describes a plain type replaced by the local `__own`.
pub(super) fn for_instance(tokens: TokenStream) -> TokenStream {
    if find_word(&tokens, "__TYPE").is_none() {
        return tokens;
    }
    let replace = |token| match token {
        TokenTree::Group(group) => {
            crate::tokens::regroup(&group, for_instance(group.stream())).into()
        }
        TokenTree::Ident(name) if name == "__TYPE" => quote!((*__own)),
        _ => token.into(),
    };
    tokens.into_iter().map(replace).collect()
}
