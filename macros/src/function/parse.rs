//! Reads a signature into the model, and reports what reflection could not call.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{FnArg, Pat, PatType, ReceiverKind, ReturnType, Safety, Type};

use super::model::{Function, Home, Input, Param, Passing, Receiver};
use super::written::Written;
use crate::errors::Errors;
use crate::foreign;
use crate::specifier::{Specifiers, Target};
use crate::tokens::{
    argument_of, at, bare, find, find_word, is_punct, last_name, replace_self, unraw,
};

const RECEIVERS: &str = "`&self`, `&mut self`, or `this: ObjectPtr<Self>` with the heap";

/// The names of the expansion's own locals, which no parameter may take.
const LOCALS: &[&str] = &["heap", "this"];

/// Where the functions being read are declared.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) home: Home,
    /// What `Self` stands for, if that is one known class.
    pub(super) class: Option<&'a Type>,
}

pub(super) fn function(
    mut written: Written,
    specs: Specifiers,
    scope: Scope<'_>,
    errors: &mut Errors,
) -> Function {
    let param_specs: Vec<_> = (written.param_attrs())
        .map(|attrs| Specifiers::take(attrs, Target::Param, errors))
        .collect();
    let inputs = written.sig.inputs.clone();
    let mut reader = Reader {
        function: Function {
            written,
            home: scope.home,
            specs,
            receiver: Receiver::None,
            inputs: Vec::new(),
            params: Vec::new(),
            mutation: None,
            returns: None,
            is_callable: true,
            mistakes: TokenStream::new(),
        },
        scope,
        errors,
    };
    reader.qualifiers();
    for (input, specs) in inputs.iter().zip(param_specs) {
        reader.input(input, specs);
    }
    reader.output();
    if reader.function.receiver == Receiver::Handle && !reader.function.takes_heap() {
        reader.reject(
            &inputs[0],
            "a handle is of no use without its heap; add `heap: &Heap` or `heap: &mut Heap` after it",
        );
    }
    reader.function
}

struct Reader<'a> {
    function: Function,
    scope: Scope<'a>,
    errors: &'a mut Errors,
}

impl Reader<'_> {
    fn reject(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.function.is_callable = false;
        self.errors.on(tokens, message);
    }

    fn qualifiers(&mut self) {
        let sig = self.function.written.sig.clone();
        if let Some(token) = sig.asyncness {
            self.reject(
                token,
                "a reflected function cannot be `async`; start the work here and report its end through a delegate",
            );
        }
        if let Safety::Unsafe(token) = sig.safety {
            self.reject(
                token,
                "a reflected function cannot be `unsafe`, since any script may call it; wrap it in a safe one",
            );
        }
        if !sig.generics.params.is_empty() {
            self.reject(
                &sig.generics,
                "a reflected function cannot be generic; use concrete types, such as `SubclassOf<Base>` to choose a class",
            );
        }
    }

    fn input(&mut self, input: &FnArg, specs: Option<Specifiers>) {
        let kind = match input {
            FnArg::Receiver(receiver) => self.receiver(receiver),
            FnArg::Typed(typed) if self.is_this(typed) => {
                self.function.receiver = Receiver::Handle;
                Input::Receiver
            }
            FnArg::Typed(typed) if is_heap(&typed.ty) => self.heap(typed),
            FnArg::Typed(typed) => {
                let param = self.param(typed, specs.unwrap_or_default());
                let index = self.function.params.len();
                self.function.params.push(param);
                self.function.inputs.push(Input::Param(index));
                return;
            }
        };
        if let Some(entry) = specs.as_ref().and_then(|specs| specs.iter().next()) {
            self.errors.at(
                entry.span,
                "the receiver and the heap are not reflected parameters; remove this `#[uparam]`",
            );
        }
        self.function.inputs.push(kind);
    }

    fn receiver(&mut self, receiver: &syn::Receiver) -> Input {
        let mutable = match &receiver.kind {
            ReceiverKind::Reference(_, _, mutable) => Some(mutable.is_some()),
            ReceiverKind::Typed(_, ty) => match bare(ty) {
                Type::Reference(reference) => Some(reference.mutability.is_some()),
                _ => None,
            },
            _ => None,
        };
        if mutable.is_none() {
            self.reject(
                receiver,
                format!("an object stays in its heap, so a method takes {RECEIVERS}"),
            );
        }
        self.function.receiver = Receiver::Shared;
        if mutable == Some(true) {
            self.function.receiver = Receiver::Exclusive;
            self.function.mutation = Some(receiver.to_token_stream());
        }
        Input::Receiver
    }

    /// A first parameter that is a handle and is either called `this` or spelt `ObjectPtr<Self>`.
    fn is_this(&self, typed: &PatType) -> bool {
        let spelling = typed.ty.to_token_stream().to_string().replace(' ', "");
        let named_this = name_of(&typed.pat).is_some_and(|name| name == "this" || name == "_this");
        let unnamed = matches!(*typed.pat, Pat::Wild(_));
        let of_self = spelling.ends_with("ObjectPtr<Self>");
        let may_be_method = self.scope.home != Home::Free || of_self;
        self.function.inputs.is_empty() && may_be_method && (named_this || unnamed && of_self)
    }

    fn heap(&mut self, typed: &PatType) -> Input {
        let mutable = match bare(&typed.ty) {
            Type::Reference(reference) => reference.mutability.is_some(),
            _ => {
                self.reject(&typed.ty, "the heap is lent: write `&Heap` or `&mut Heap`");
                true
            }
        };
        let cure = "take `this: ObjectPtr<Self>, heap: &mut Heap` and use `heap[this]`";
        if self.function.takes_heap() {
            self.reject(typed, "a function takes one heap; remove this one");
        } else if self.function.receiver == Receiver::Exclusive {
            self.reject(
                &typed.ty,
                format!(
                    "`&mut self` is part of the heap, so the two cannot be lent together; {cure}"
                ),
            );
        } else if self.function.receiver == Receiver::Shared && mutable {
            self.reject(
                &typed.ty,
                format!("`&self` is part of the heap, so the heap cannot be `&mut`; {cure}"),
            );
        }
        if mutable {
            self.function.mutation = Some(typed.ty.to_token_stream());
        }
        Input::Heap
    }

    fn param(&mut self, typed: &PatType, specs: Specifiers) -> Param {
        let span = typed.ty.span();
        let (passing, inner) = match bare(&typed.ty) {
            Type::Reference(reference) => {
                if let Some(lifetime) = reference.lifetime.as_ref().filter(|l| l.ident == "static")
                {
                    self.reject(
                        lifetime,
                        "an argument lives only as long as the call; remove `'static`",
                    );
                }
                match reference.mutability {
                    Some(_) => (Passing::Mutable, bare(&reference.elem)),
                    None => (Passing::Borrowed, bare(&reference.elem)),
                }
            }
            other => (Passing::Owned, other),
        };
        let type_name = last_name(inner);
        let (owned, is_unsized) = match inner {
            Type::Slice(slice) => {
                let item = &slice.elem;
                (quote_spanned!(at(span)=> __c::Vec<#item>), true)
            }
            _ if type_name.as_deref() == Some("str") => (quote!(__c::String), true),
            _ => (inner.to_token_stream(), false),
        };
        match foreign::trait_object(&typed.ty) {
            Some((ty, message)) => self.reject(ty, message),
            None => self.plain(inner, "only a whole parameter can be borrowed"),
        }

        let index = self.function.params.len();
        let name = (name_of(&typed.pat).map(unraw))
            .map(|name| name.trim_start_matches('_').to_owned())
            .filter(|name| !name.is_empty() && self.function.position(name).is_none())
            .unwrap_or_else(|| format!("param_{index}"));
        // Hygienic, so that no name of the user's can meet a local of the expansion by accident.
        let mut ident = syn::parse_str::<Ident>(&name)
            .ok()
            .or_else(|| name_of(&typed.pat).cloned())
            .filter(|_| !LOCALS.contains(&name.as_str()))
            .unwrap_or_else(|| format_ident!("param_{index}"));
        ident.set_span(Span::mixed_site());
        Param {
            name,
            ident,
            specs,
            passing,
            ty: self.spelt_out(typed.ty.to_token_stream()),
            referent: self.spelt_out(inner.to_token_stream()),
            owned: self.spelt_out(owned),
            is_unsized,
            type_name,
            span,
        }
    }

    fn output(&mut self) {
        let ReturnType::Type(_, ty) = self.function.written.sig.output.clone() else {
            return;
        };
        if matches!(bare(&ty), Type::Tuple(tuple) if tuple.elems.is_empty()) {
            return;
        }
        // The `E` of a `Result<T, E>` is not reflected, and so may be a `&'static str`.
        let value = argument_of("Result", &ty).unwrap_or(&ty);
        if let Some((ty, message)) = foreign::trait_object(value) {
            self.reject(ty, message);
        } else if self.scope.home == Home::Class && last_name(value).is_some_and(|it| it == "Self")
        {
            self.reject(
                value,
                "scripts get objects from the heap, so a constructor cannot be reflected; remove `#[ufunction]`, and give a field its first value with `#[uproperty(default = ..)]`",
            );
        } else {
            self.plain(value, "a reflected function cannot return a borrow");
        }
        self.function.returns = Some(self.spelt_out(ty.to_token_stream()));
    }

    /// Rejects a type that borrows or that has no name, which later stages could not spell.
    fn plain(&mut self, ty: &Type, borrow: &str) {
        let tokens = ty.to_token_stream();
        let is_borrow = |token: &TokenTree| is_punct(token, '&') || is_punct(token, '\'');
        if find_word(&tokens, "impl").is_some() {
            self.reject(ty, "a reflected function cannot use `impl Trait`; name a concrete type");
        } else if find(&tokens, &is_borrow).is_some() && !has_only_static_lifetimes(&tokens) {
            if self.function.written.sig.generics.params.is_empty() {
                self.reject(
                    ty,
                    format!(
                        "{borrow}; use an owned type here, such as `String`, `Vec` or `ObjectPtr`"
                    ),
                );
            }
        } else if self.scope.home == Home::Interface
            && let Some(token) = find_word(&tokens, "Self")
        {
            self.reject(
                token,
                "a caller of an interface does not know `Self`; use `ObjectPtr<Object>` or an `InterfacePtr`",
            );
        }
    }

    fn spelt_out(&self, tokens: TokenStream) -> TokenStream {
        without_self(tokens, self.scope.class)
    }
}

/// Spells `Self` as `class`, which is resolved where it was written but reported at the `Self`.
pub(super) fn without_self(tokens: TokenStream, class: Option<&Type>) -> TokenStream {
    let Some(class) = class else { return tokens };
    replace_self(tokens, &|span| {
        let moved = |mut token: TokenTree| {
            token.set_span(token.span().located_at(span));
            token
        };
        class.to_token_stream().into_iter().map(moved).collect()
    })
}

fn is_heap(ty: &Type) -> bool {
    match bare(ty) {
        Type::Reference(reference) => is_heap(&reference.elem),
        other => last_name(other).is_some_and(|name| name == "Heap"),
    }
}

fn name_of(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(pattern) => Some(&pattern.ident),
        _ => None,
    }
}

/// Whether a type, such as `Cow<'static, str>`, has no `&` and no lifetime that ends.
fn has_only_static_lifetimes(ty: &TokenStream) -> bool {
    let text = ty.to_string();
    let is_static = |after: &str| {
        after.split(|it: char| !it.is_alphanumeric() && it != '_').next() == Some("static")
    };
    !text.contains('&') && text.split('\'').skip(1).all(is_static)
}
