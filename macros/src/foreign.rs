//! Types and values as people write them who come from Unreal or Godot, and what they are here.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Type;

use crate::errors::Errors;
use crate::tokens::{bare, is_punct, last_name, parts, regroup, source_text};

/// Only names with one exact counterpart are here: a program may well declare its own `FVector`.
fn type_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "int8" => "i8",
        "int16" => "i16",
        "int32" => "i32",
        "int64" => "i64",
        "uint8" => "u8",
        "uint16" => "u16",
        "uint32" => "u32",
        "uint64" => "u64",
        "FString" | "GString" => "String",
        "FName" | "StringName" => "Name",
        "FText" => "Text",
        "TArray" => "Vec",
        "TOptional" => "Option",
        "TMap" => "std::collections::HashMap",
        "TSet" => "std::collections::HashSet",
        "TObjectPtr" | "Gd" => "ObjectPtr",
        "TWeakObjectPtr" => "WeakObjectPtr",
        "TSoftObjectPtr" => "SoftObjectPtr",
        "TSoftClassPtr" => "SoftClassPtr",
        "TSubclassOf" => "SubclassOf",
        "TInstancedStruct" | "FInstancedStruct" => "InstancedStruct",
        "UObject" => "Object",
        "AActor" => "Actor",
        "UActorComponent" => "ActorComponent",
        "UDataAsset" | "UPrimaryDataAsset" => "DataAsset",
        "UGameInstance" => "GameInstance",
        "ULevel" => "Level",
        "UWorld" => "World",
        _ => return None,
    })
}

/// `ty` in Rust's spelling, and the names that were replaced. A name at the end of a path is the
/// program's own.
fn respell(ty: TokenStream, found: &mut Vec<(Ident, &'static str)>) -> TokenStream {
    let (mut output, mut is_in_path) = (TokenStream::new(), false);
    for token in ty {
        match &token {
            TokenTree::Group(group) => {
                output.extend([regroup(group, respell(group.stream(), found))]);
            }
            TokenTree::Ident(name)
                if !is_in_path && let Some(ours) = type_for(&name.to_string()) =>
            {
                let names = ours.split("::").map(|part| Ident::new(part, name.span()));
                output.extend(quote!(#(#names)::*));
                found.push((name.clone(), ours));
            }
            _ => token.to_tokens(&mut output),
        }
        is_in_path = is_punct(&token, ':');
    }
    output
}

/// Reports a type that has such a name anywhere in it, and gives the type that was meant.
pub(crate) fn respelt_type(ty: &TokenStream, errors: &mut Errors) -> Option<TokenStream> {
    let mut found = Vec::new();
    let meant = respell(ty.clone(), &mut found);
    let name = found.first()?.0.to_string();
    let engine = if matches!(&*name, "Gd" | "GString" | "StringName") { "Godot" } else { "Unreal" };
    let cure = source_text(&meant);
    errors.on(
        ty,
        format!("`{name}` is {engine}'s spelling; write `{cure}` (or `self::{name}`, for a type of your own)"),
    );
    Some(meant)
}

/// Items that make those names in `ty` resolve, for a macro that cannot change the tokens.
///
/// They are a glob import, so that any number of items may bring in the same name.
pub(crate) fn imports(ty: &TokenStream, module: &Ident, krate: &TokenStream) -> TokenStream {
    let mut found = Vec::new();
    respell(ty.clone(), &mut found);
    found.sort();
    found.dedup();
    let imports = found.iter().map(|(theirs, ours)| {
        let home = match *ours {
            "String" | "Vec" | "Option" => quote!(::std::prelude::v1),
            _ if ours.starts_with("std") => quote!(),
            _ if ours.starts_with(['i', 'u']) => quote!(::std::primitive),
            _ => krate.clone(),
        };
        let names = ours.split("::").map(|part| Ident::new(part, module.span()));
        quote!(pub use #home #(::#names)* as #theirs;)
    });
    quote!(#[allow(warnings)] mod #module { #(#imports)* } #[allow(unused_imports)] use #module::*;)
}

/// A trait object in `ty` where a handle or a delegate belongs, and the message for it.
pub(crate) fn trait_object(ty: &Type) -> Option<(&Type, String)> {
    if last_name(ty).is_some_and(|name| name == "PhantomData") {
        return None;
    }
    let inner = parts(ty);
    let is_pointer =
        || last_name(ty).is_some_and(|it| matches!(&*it, "Box" | "Rc" | "Arc" | "ObjectPtr"));
    let target = match ty {
        Type::Reference(reference) => bare(&reference.elem),
        _ if matches!(inner[..], [Type::TraitObject(_)]) && is_pointer() => inner[0],
        _ => ty,
    };
    let message = match target {
        Type::TraitObject(_) if last_name(ty).is_some() || !std::ptr::eq(ty, target) => {
            trait_object_cure(target)?
        }
        Type::FnPtr(function) => {
            delegate_cure(function.inputs.iter().map(|it| &it.ty), &function.output)
        }
        _ => {
            let is_named = last_name(ty).is_some();
            let mut others =
                inner.into_iter().filter(|it| !is_named || !matches!(it, Type::TraitObject(_)));
            return others.find_map(trait_object);
        }
    };
    Some((ty, message))
}

fn trait_object_cure(object: &Type) -> Option<String> {
    let Type::TraitObject(object) = object else { return None };
    let path = object.bounds.iter().find_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    })?;
    Some(match &path.segments.last()?.arguments {
        syn::PathArguments::Parenthesized(call) => {
            delegate_cure(call.inputs.iter().map(|it| &it.ty), &call.output)
        }
        _ => {
            let name = source_text(&path.to_token_stream());
            format!(
                "a trait object cannot be reflected; write `InterfacePtr<dyn {name}>`, a handle to any object whose class implements the `#[uinterface]` `{name}`"
            )
        }
    })
}

fn delegate_cure<'a>(inputs: impl Iterator<Item = &'a Type>, output: &syn::ReturnType) -> String {
    let text = |ty: &Type| source_text(&ty.to_token_stream());
    let inputs = Vec::from_iter(inputs.map(text));
    let list = format!("({}{})", inputs.join(", "), if inputs.len() == 1 { "," } else { "" });
    let cure = match output {
        syn::ReturnType::Type(_, ty) => format!("`Delegate<{list}, {}>`", text(ty)),
        syn::ReturnType::Default => {
            format!("`Delegate<{list}>`, or `MulticastDelegate<{list}>` for many listeners")
        }
    };
    format!("code cannot be saved or copied, but a binding to a `#[ufunction]` can; write {cure}")
}

/// The message for a parent that Unreal needs and that has no counterpart.
pub(crate) fn needless_parent(parent: &TokenStream) -> Option<&'static str> {
    Some(match parent.to_string().as_str() {
        "TableRowBase" | "FTableRowBase" => {
            "any `#[ustruct]` can be a row of a table, with no base; remove `extends`"
        }
        "BlueprintFunctionLibrary" | "UBlueprintFunctionLibrary" => {
            "a library of functions needs no base; remove `extends`, or put `#[ufunction]` on free functions"
        }
        written if written.starts_with("dyn ") => {
            "a class does not extend an interface; remove `extends`, and write `#[uclass] impl Interface for Class`"
        }
        "UInterface" => {
            "an interface needs no base; remove `extends`, and write it as `#[uinterface] trait`"
        }
        _ => return None,
    })
}

/// The message for a default value that is written in C++.
pub(crate) fn value_cure(value: &[TokenTree]) -> Option<String> {
    let [TokenTree::Ident(first), rest @ ..] = value else { return None };
    match (first.to_string().as_str(), rest) {
        (name @ ("nullptr" | "null" | "NAME_None"), []) => Some(format!(
            "Rust has no `{name}`; write `Default::default()`, which is a null handle or an empty name"
        )),
        ("TEXT", [TokenTree::Group(text)]) => {
            Some(format!("a string needs no `TEXT`; write `{}`", text.stream()))
        }
        _ => None,
    }
}
