//! Field types that are known by sight never to work.
//!
//! The trait bounds would refuse them too, but with several errors and no cure that fits.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Type;

use crate::errors::Errors;
use crate::tokens::{last_name, parts};
use crate::types::model::{Body, Field, Item, Role};

pub(super) fn refuse_unsuitable(item: &mut Item, errors: &mut Errors) {
    let is_refused = item.is_refused;
    let mut each = |field: &mut Field| {
        // A borrow comes with a lifetime parameter, which is reported once for the whole item.
        if is_refused || field.role == Role::Refused {
            return;
        }
        if let Some((tokens, message)) = fault(&field.ty, field.is_native()) {
            errors.on(tokens, message);
            field.role = Role::Refused;
        }
    };
    match &mut item.body {
        Body::Struct(fields) => fields.iter_mut().for_each(each),
        Body::Enum { variants, .. } => {
            variants.iter_mut().flat_map(|it| &mut it.fields).for_each(&mut each)
        }
    }
}

fn fault(ty: &Type, is_property: bool) -> Option<(TokenStream, String)> {
    let parts = parts(ty);
    // A name with no arguments may be one of the user's own.
    let generic = last_name(ty).filter(|_| !parts.is_empty());
    let own = |message: String| Some((ty.to_token_stream(), message));
    match (ty, generic.as_deref().unwrap_or_default()) {
        (_, "PhantomData" | "Delegate" | "MulticastDelegate") => None,
        (_, name @ ("Rc" | "RefCell")) if !is_property => own(format!(
            "a reflected type is `Send + Sync`, which `{name}` is not; use `{}`",
            if name == "Rc" { "Arc" } else { "RwLock" }
        )),
        _ if !is_property => parts.into_iter().find_map(|part| fault(part, false)),
        (Type::Reference(_), _) => own(
            "a property cannot borrow; own the value (`String` for `&str`, `Vec<T>` for `&[T]`), or point at an object with `ObjectPtr<T>`".to_owned(),
        ),
        (Type::Ptr(_), _) => own("a raw pointer cannot be a property; point at an object with `ObjectPtr<T>`".to_owned()),
        (_, "Arc") if last_name(parts[0]).is_some_and(|it| it == "str") => None,
        (_, name @ ("Rc" | "Arc")) => own(format!(
            "`{name}` cannot be a property, since sharing is lost on save and copy; hold the value itself, or share an object with `ObjectPtr<T>`"
        )),
        (_, name @ ("Mutex" | "RwLock" | "Cell" | "RefCell" | "OnceCell" | "OnceLock" | "UnsafeCell")) => own(format!(
            "`{name}` cannot be a property, since the heap would not see writes through it; hold the value itself, and change it through `&mut`"
        )),
        (_, name @ ("StrongObjectPtr" | "Rooted")) => own(format!(
            "`{name}` cannot be a property: it is a root, so a cycle through it would never be collected; write `{}`, which a property keeps alive",
            if name == "Rooted" { "T" } else { "ObjectPtr<T>" }
        )),
        (_, "HashMap" | "BTreeMap" | "HashSet" | "BTreeSet" | "IndexMap" | "IndexSet") if let Some(fault) = key_fault(parts[0]) => Some(fault),
        _ => parts.into_iter().find_map(|part| fault(part, true)),
    }
}

fn key_fault(key: &Type) -> Option<(TokenStream, String)> {
    let message = match last_name(key).as_deref() {
        Some("InstancedStruct" | "InstancedStructContainer") => {
            "an instanced struct cannot be a key or a set element, since its payload has no hash or order; use a `Name` or a plain struct"
        }
        Some("Text") => {
            "`Text` cannot be a key or a set element, since it changes with the language; use a `Name` or a `String`"
        }
        Some("f32" | "f64") => {
            "a float cannot be a key or a set element, since it has no hash or total order; use an integer"
        }
        Some("Vec" | "VecDeque" | "Option" | "Box") | None => {
            return parts(key).into_iter().find_map(key_fault);
        }
        Some(_) => return None,
    };
    Some((key.to_token_stream(), message.to_owned()))
}
