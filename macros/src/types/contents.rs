//! Questions about what a field's type holds, as constant expressions for the compiler to answer.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::check::{last_segment, parts};
use super::model::Primitive;

/// Whether `ty` is written as a reflected scalar or string, or a list or option of them.
pub(super) fn is_plain_data(ty: &Type) -> bool {
    let Some(segment) = last_segment(ty) else { return false };
    match segment.ident.to_string().as_str() {
        "char" | "String" | "Name" | "Text" => true,
        "Vec" | "Option" => matches!(parts(ty)[..], [element] if is_plain_data(element)),
        name => Primitive::named(name).is_some(),
    }
}

/// `ty` and the types written inside it, without those that plainly hold nothing.
///
/// The parts are asked about too, since a foreign wrapper may hide them from the compiler.
fn suspects(ty: &Type) -> Vec<&Type> {
    let name = last_segment(ty).map(|segment| segment.ident.to_string());
    // By name `Text` and `Name` are plain too, but a user's own types of those names may not be.
    let is_plain =
        |name| matches!(name, "String" | "PhantomData") || Primitive::named(name).is_some();
    if name.as_deref().is_some_and(is_plain)
        || matches!(ty, Type::FnPtr(_) | Type::TraitObject(_) | Type::Ptr(_))
    {
        return Vec::new();
    }
    if matches!(name.as_deref(), Some("Rooted" | "StrongObjectPtr")) {
        return vec![ty];
    }
    if matches!(name.as_deref(), Some("Vec" | "Option"))
        && matches!(parts(ty)[..], [element] if !may_be_constant(element) && suspects(element).is_empty())
    {
        return Vec::new();
    }
    let inner = parts(ty).into_iter().filter(|part| !may_be_constant(part));
    std::iter::once(ty).chain(inner.flat_map(suspects)).collect()
}

/// `N` in `SmallVec<T, N>` parses as a type. Constants are told by their case.
fn may_be_constant(ty: &Type) -> bool {
    last_segment(ty).is_some_and(|it| {
        it.arguments.is_none() && !it.ident.to_string().contains(char::is_lowercase)
    })
}

/// Whether `ty` holds a strong reference; `None` if it plainly does not.
///
/// A class that is only named inside the type does not count, since it may be a handle's marker.
pub(super) fn holds_reference(ty: &Type) -> Option<TokenStream> {
    let suspects = suspects(ty);
    let (whole, inner) = suspects.split_first()?;
    let is_send = quote!(<__u::Probe<#whole>>::IS_SEND #(, <__u::Probe<#inner>>::IS_SEND && !<__u::Probe<#inner>>::IS_CLASS)*);
    Some(compare(&is_send, &quote!(#(<__u::Probe<#suspects>>::IS_SEND),*), suspects.len()))
}

/// Whether the stand-in that `adapter` gives for `ty` holds a strong reference.
pub(super) fn repr_holds_reference(ty: &Type, adapter: &TokenStream) -> TokenStream {
    let is_send = quote!(<__u::Probe<<#adapter as __u::Adapter<#ty>>::Repr>>::IS_SEND);
    compare(&quote!(true), &is_send, 1)
}

/// The runtime's `rules::strong` explains this.
fn compare(is_send: &TokenStream, assumed: &TokenStream, count: usize) -> TokenStream {
    quote!(({
        const fn __assumed<__T>() -> [::core::primitive::bool; #count]
        where __u::rules::Strong: __u::rules::Assume<Unknown = __T> { [#assumed] }
        __u::rules::holds_reference([#is_send], __assumed::<()>())
    }))
}

/// Whether `ty` is seen to have interior mutability; `None` if it plainly has none.
pub(super) fn is_mutable(ty: &Type) -> Option<TokenStream> {
    /// Other crates' locks and cells, which the runtime cannot name.
    const CELLS: [&str; 9] = [
        "Mutex",
        "RwLock",
        "ReentrantMutex",
        "OnceCell",
        "AtomicCell",
        "AtomicRefCell",
        "ArcSwap",
        "DashMap",
        "DashSet",
    ];
    let suspects = suspects(ty);
    let is_cell = |ty: &&Type| {
        !parts(ty).is_empty()
            && last_segment(ty).is_some_and(|it| CELLS.iter().any(|cell| it.ident == cell))
    };
    if suspects.iter().any(is_cell) {
        return Some(quote!(true));
    }
    (!suspects.is_empty()).then(|| quote!((#(<__u::Probe<#suspects>>::IS_MUTABLE)||*)))
}

/// How many types the runtime's `Walk` may have to visit in `ty`.
pub(super) fn walk_length(ty: &Type) -> usize {
    /// For the types that an alias hides.
    const SPARE: usize = 6;
    fn written(ty: &Type) -> usize {
        1 + parts(ty).into_iter().map(written).sum::<usize>()
    }
    if is_plain_data(ty) { 1 } else { written(ty) + SPARE }
}
