//! Questions about what a field's type holds, as constant expressions for the compiler to answer.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::generics::Bounds;
use super::model::{Item, Primitive};
use crate::tokens::{last_name, last_segment, parts};

/// Whether `ty` is written as a reflected scalar or string, or a list or option of them.
pub(super) fn is_plain_data(ty: &Type) -> bool {
    let Some(segment) = last_segment(ty) else { return false };
    match segment.ident.to_string().as_str() {
        "char" | "String" | "Name" | "Text" => true,
        "Vec" | "Option" => matches!(parts(ty)[..], [element] if is_plain_data(element)),
        name => Primitive::named(name).is_some(),
    }
}

/// A type that is written in a field's type, or is that type.
struct TypePart<'a> {
    ty: &'a Type,
    /// The types that it is written inside.
    wrappers: Vec<&'a Type>,
}

/// `ty` and the types written inside it, without those that plainly hold nothing.
///
/// The parts are asked about too, since a foreign wrapper may hide them from the compiler.
fn type_parts(ty: &Type) -> Vec<TypePart<'_>> {
    let name = last_name(ty);
    // By name `Text` and `Name` are plain too, but a user's own types of those names may not be.
    let is_plain =
        |name| matches!(name, "String" | "PhantomData") || Primitive::named(name).is_some();
    if name.as_deref().is_some_and(is_plain)
        || matches!(ty, Type::FnPtr(_) | Type::TraitObject(_) | Type::Ptr(_))
    {
        return Vec::new();
    }
    if matches!(name.as_deref(), Some("Vec" | "Option"))
        && matches!(parts(ty)[..], [element] if !may_be_constant(element) && type_parts(element).is_empty())
    {
        return Vec::new();
    }
    let inner = parts(ty).into_iter().filter(|part| !may_be_constant(part));
    let mut all: Vec<_> = inner.flat_map(type_parts).collect();
    all.iter_mut().for_each(|part| part.wrappers.push(ty));
    all.insert(0, TypePart { ty, wrappers: Vec::new() });
    all
}

/// `N` in `SmallVec<T, N>` parses as a type. Constants are told by their case.
fn may_be_constant(ty: &Type) -> bool {
    last_segment(ty).is_some_and(|it| {
        it.arguments.is_none() && !it.ident.to_string().contains(char::is_lowercase)
    })
}

/// Whether `ty` holds a strong reference; `None` if it plainly does not.
///
/// A type that is written inside counts only if every wrapper may be hiding it, and never if it is a
/// class, which may be a handle's marker.
pub(super) fn holds_reference(item: &Item, ty: &Type) -> Option<TokenStream> {
    let type_parts = type_parts(ty);
    let inner = type_parts.split_first()?.1.iter().map(|TypePart { ty, wrappers }| {
        quote!(<__u::Probe<#ty>>::IS_SEND && !<__u::Probe<#ty>>::IS_CLASS #(&& <__u::Probe<#wrappers>>::MAY_HIDE)*)
    });
    let is_send = quote!(<__u::Probe<#ty>>::IS_SEND #(, #inner)*);
    let types = type_parts.iter().map(|it| it.ty);
    Some(compare(item, &is_send, &quote!(#(<__u::Probe<#types>>::IS_SEND),*), type_parts.len()))
}

/// The runtime's `rules::strong` explains this.
fn compare(item: &Item, is_send: &TokenStream, assumed: &TokenStream, count: usize) -> TokenStream {
    let (mut parameters, mut predicates, mut arguments) = Default::default();
    if item.is_dependent(assumed) {
        (parameters, predicates) = (item.declared_parameters(), item.predicates(Bounds::Reflect));
        arguments = Vec::from_iter(item.parameters().map(|(name, _)| name));
    }
    // The user's bounds stay where they were written, and ours are in the `where` clause.
    let lint = item.is_generic().then(|| quote!(#[allow(clippy::multiple_bound_locations)]));
    quote!(({
        #lint
        const fn __assumed<#parameters __T>() -> [::core::primitive::bool; #count]
        where #predicates __u::rules::Strong: __u::rules::Assume<Unknown = __T> { [#assumed] }
        __u::rules::holds_reference([#is_send], __assumed::<#(#arguments,)* ()>())
    }))
}

/// Whether `ty` is seen to have interior mutability; `None` if it plainly has none.
pub(super) fn is_mutable(ty: &Type) -> Option<TokenStream> {
    /// Other crates' locks and cells, which the runtime cannot name.
    const CELLS: [&str; 11] = [
        "Mutex",
        "RwLock",
        "ReentrantMutex",
        "OnceCell",
        "Atomic",
        "AtomicCell",
        "AtomicRefCell",
        "ArcSwap",
        "ArcSwapOption",
        "DashMap",
        "DashSet",
    ];
    let type_parts: Vec<_> = type_parts(ty).into_iter().map(|it| it.ty).collect();
    let is_cell = |ty: &&Type| {
        let Some(name) = last_name(ty) else { return false };
        let atomic_of = name.strip_prefix("Atomic").map(str::to_lowercase);
        atomic_of.is_some_and(|it| Primitive::named(&it).is_some())
            || (!parts(ty).is_empty() && CELLS.contains(&name.as_str()))
    };
    if type_parts.iter().any(is_cell) {
        return Some(quote!(true));
    }
    (!type_parts.is_empty()).then(|| quote!((#(<__u::Probe<#type_parts>>::IS_MUTABLE)||*)))
}

/// How many types the runtime's `Walk` may have to visit in `ty`.
pub(super) fn walk_length(ty: &Type) -> usize {
    /// For the types that an alias hides.
    const HIDDEN: usize = 6;
    fn written(ty: &Type) -> usize {
        1 + parts(ty).into_iter().map(written).sum::<usize>()
    }
    if is_plain_data(ty) { 1 } else { written(ty) + HIDDEN }
}

#[cfg(test)]
mod tests {
    use syn::{Type, parse_quote};

    use super::is_mutable;

    #[test]
    fn the_atomics_of_other_crates_are_told_by_name() {
        let is_refused = |ty: Type| is_mutable(&ty).is_some_and(|it| it.to_string() == "true");
        assert!(is_refused(parse_quote!(Arc<portable_atomic::AtomicF32>)));
        assert!(is_refused(parse_quote!(Arc<Atomic<Mode>>)));
        assert!(!is_refused(parse_quote!(Arc<AtomicNumber>)));
    }
}
