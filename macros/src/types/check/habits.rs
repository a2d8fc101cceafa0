//! What people write on a type out of habit from C++, Godot, Bevy or serde.

use proc_macro2::TokenTree;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{Attribute, Member, PathArguments, Type, TypeParamBound};

use crate::errors::Errors;
use crate::foreign;
use crate::function::check_plain_events;
use crate::specifier::Target;
use crate::tokens::{flatten, is_word, last_name, parts};
use crate::types::contents::is_plain_data;
use crate::types::model::{Body, Field, Item, Role};

const STANDARD_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

pub(super) fn check(item: &mut Item, errors: &mut Errors) {
    let is_alone = item.derived.iter().all(|it| STANDARD_DERIVES.iter().any(|name| it == name));
    let (name, krate) = (&item.name, item.specifiers.crate_path());
    let mut count = 0_u32;
    let mut each = |field: &mut Field, errors: &mut Errors| {
        if is_alone && attributes(&field.attrs, errors) {
            field.role = Role::Refused;
        }
        if field.primitive.is_some() {
            return default_is_no_string(field, errors);
        }
        if foreign::respelt_type(&field.ty_tokens, errors).is_some() {
            count += 1;
            let module = format_ident!("__uobject_names_{name}_{count}");
            errors.emit(foreign::imports(&field.ty_tokens, &module, &krate));
            field.role = Role::Refused;
        } else if field.is_native()
            && let Some((ty, message)) = foreign::trait_object(&field.ty)
        {
            errors.on(ty, message);
            field.role = Role::Refused;
        } else if let Some(closure) = local_closure(&field.ty) {
            errors.on(closure, "a reflected type is `Send + Sync`; add `+ Send + Sync` here");
            field.role = Role::Refused;
        }
    };
    match &mut item.body {
        Body::Struct(fields) => fields.iter_mut().for_each(|field| each(field, errors)),
        Body::Enum { variants, .. } => {
            for variant in variants {
                if is_alone {
                    attributes(&variant.attrs, errors);
                }
                variant.fields.iter_mut().for_each(|field| each(field, errors));
            }
        }
    }
    saves_something(item, errors);
    // No other class pays for this, since its tokens do not say whether a world calls it.
    if item.target == Target::Class
        && !item.is_generic()
        && let Some(last) = item.parent.iter().flat_map(Clone::clone).last()
        && (is_word(&last, "Actor") || is_word(&last, "ActorComponent"))
    {
        errors.emit(check_plain_events(&krate, &item.ident));
    }
}

/// Reports the attributes of other libraries, and says whether any was refused.
fn attributes(attrs: &[Attribute], errors: &mut Errors) -> bool {
    let mut is_refused = false;
    for attr in attrs {
        let Some(name) = attr.path().get_ident() else { continue };
        let message = match name.to_string().as_str() {
            "UPROPERTY" => "`UPROPERTY` is Unreal's spelling; write `uproperty`",
            "UMETA" => "`UMETA` is Unreal's spelling; write `umeta`",
            "export" => "`#[export]` is Godot's spelling; write `#[uproperty(edit_anywhere)]`",
            "var" => "`#[var]` is Godot's spelling; write `#[uproperty(blueprint_read_write)]`",
            "init" => "`#[init]` is Godot's spelling; write `#[uproperty(default = ..)]`",
            // These may belong to a derive above the item's attribute, which no macro can see.
            name @ ("serde" | "reflect") => {
                errors.warn(attr.path().span(), format!(
                    "uobject does not read `#[{name}]`; its `#[uproperty(..)]` takes `transient`, `skip`, `default = ..` and `renamed_from = \"old\"`. If this is for a derive, put that below the type's attribute"
                ));
                continue;
            }
            _ => continue,
        };
        errors.on(name, message);
        is_refused = true;
    }
    is_refused
}

/// A `dyn Fn` with no other bound, in standard containers only.
fn local_closure(ty: &Type) -> Option<&Type> {
    match (ty, last_name(ty).as_deref()) {
        (Type::TraitObject(object), _) => match Vec::from_iter(&object.bounds)[..] {
            [TypeParamBound::Trait(only)] => {
                let arguments = &only.path.segments.last()?.arguments;
                matches!(arguments, PathArguments::Parenthesized(_)).then_some(ty)
            }
            _ => None,
        },
        (_, Some("Box" | "Arc" | "Option" | "Vec" | "HashMap")) => {
            parts(ty).into_iter().find_map(local_closure)
        }
        _ => None,
    }
}

/// serde names a function in a string, and Unreal quotes its numbers.
fn default_is_no_string(field: &mut Field, errors: &mut Errors) {
    let Some(value) = field.specifiers.tokens("default") else { return };
    let [TokenTree::Literal(literal)] = &flatten(value.clone())[..] else { return };
    let source = literal.to_string();
    let Some(text) = source.strip_prefix('"').and_then(|it| it.strip_suffix('"')) else { return };
    let is_function = text.starts_with(char::is_alphabetic) && text.parse::<bool>().is_err();
    let call = if is_function { "()" } else { "" };
    errors.on(
        value,
        format!("a default is an expression, not a string; write `default = {text}{call}`"),
    );
    field.role = Role::Refused;
}

/// With serde or Bevy, every field of such a struct would be saved.
fn saves_something(item: &Item, errors: &mut Errors) {
    let Body::Struct(fields) = &item.body else { return };
    let is_forgotten = |field: &Field| {
        field.role == Role::Plain
            && matches!(field.member, Member::Named(_))
            && is_plain_data(&field.ty)
    };
    if item.target == Target::Struct
        && item.parent.is_none()
        && !fields.is_empty()
        && fields.iter().all(is_forgotten)
    {
        errors.warn(item.ident.span(), format!(
            "no field of `{}` is a property, so none is saved or edited; put `#[uproperty]` on each, or `#[uproperty(skip)]` if that is meant",
            item.name
        ));
    }
}
