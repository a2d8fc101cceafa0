//! A reflected function, as the checks and the expansion see it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::format_ident;

use super::written::Written;
use crate::specifier::Specifiers;
use crate::tokens::unraw;

/// Where a function is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Free,
    Class,
    Interface,
    /// In a class's impl of an interface.
    Implementation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Receiver {
    None,
    /// `&self`
    Shared,
    /// `&mut self`
    Exclusive,
    /// `this: ObjectPtr<Self>`
    Handle,
}

/// One thing that the Rust function takes, in the order written.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Receiver,
    Heap,
    /// An index into [`Function::params`].
    Param(usize),
}

/// How the Rust function takes a parameter that reflection holds as an owned value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Owned,
    /// `&T`, `&str` or `&[T]`
    Borrowed,
    /// `&mut T`
    Mutable,
}

pub(super) struct Param {
    /// The name that reflection gives it, without `r#` or a leading underscore.
    pub(super) name: String,
    /// What generated functions call it.
    pub(super) ident: Ident,
    pub(super) specs: Specifiers,
    pub(super) passing: Passing,
    /// Its type as written, with `Self` spelt out.
    pub(super) ty: TokenStream,
    /// The same without its `&` or `&mut`.
    pub(super) referent: TokenStream,
    /// The type that reflection holds: `String` for `&str`.
    pub(super) owned: TokenStream,
    /// Whether it is a `str` or a slice behind its reference.
    pub(super) is_unsized: bool,
    /// The last name in its type's path, if it is a path: `ObjectPtr`.
    pub(super) type_name: Option<String>,
    pub(super) span: Span,
}

impl Param {
    pub(super) fn is_output(&self) -> bool {
        self.passing == Passing::Mutable && !self.specs.has("const")
    }

    pub(super) fn is_input(&self) -> bool {
        !self.is_output() || self.specs.has("ref") || self.is_unsized
    }
}

pub(super) struct Function {
    /// Without our attributes.
    pub(super) written: Written,
    pub(super) home: Home,
    pub(super) specs: Specifiers,
    pub(super) receiver: Receiver,
    pub(super) inputs: Vec<Input>,
    pub(super) params: Vec<Param>,
    /// The `&mut self` or `&mut Heap` by which it can change objects.
    pub(super) mutation: Option<TokenStream>,
    /// The return type with `Self` spelt out, unless it is absent or `()`.
    pub(super) returns: Option<TokenStream>,
    /// False if reflection cannot call this signature. It then gets stand-ins only.
    pub(super) is_callable: bool,
    /// The errors to emit beside it, each under its `cfg`.
    pub(super) mistakes: TokenStream,
}

pub(super) const EVENTS: &[&str] = &["blueprint_native_event", "blueprint_implementable_event"];
pub(super) const REMOTE: &[&str] = &["server", "client", "net_multicast"];
pub(super) const OVERRIDABLE: &[&str] = &["virtual", "override", EVENTS[0], EVENTS[1]];

impl Function {
    pub(super) fn ident(&self) -> &Ident {
        &self.written.sig.ident
    }

    pub(super) fn name(&self) -> String {
        unraw(self.ident())
    }

    /// The name under which the body is emitted.
    pub(super) fn body_ident(&self) -> Ident {
        if self.home == Home::Class && self.is_overridable() {
            format_ident!("{}_impl", self.name(), span = self.ident().span())
        } else {
            self.ident().clone()
        }
    }

    pub(super) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.specs.has(name))
    }

    pub(super) fn is_method(&self) -> bool {
        self.receiver != Receiver::None
    }

    pub(super) fn takes_heap(&self) -> bool {
        self.inputs.iter().any(|input| matches!(input, Input::Heap))
    }

    pub(super) fn is_exclusive(&self) -> bool {
        self.mutation.is_some()
    }

    /// Whether a call looks at the object's class to find the body.
    pub(super) fn is_overridable(&self) -> bool {
        let in_interface = matches!(self.home, Home::Interface | Home::Implementation);
        self.is_method() && (in_interface || self.has_any(OVERRIDABLE))
    }

    pub(super) fn is_override(&self) -> bool {
        self.home == Home::Class && self.is_method() && self.specs.has("override")
    }

    /// Whether no subclass may override this override.
    pub(super) fn is_sealed(&self) -> bool {
        self.is_override() && self.has_any(&["final", "sealed_event"])
    }

    /// Whether the class's handles have anything for it that they do not inherit.
    pub(super) fn adds_to_handles(&self) -> bool {
        !self.is_override() || self.is_sealed()
    }

    pub(super) fn has_output(&self) -> bool {
        self.returns.is_some() || self.params.iter().any(Param::is_output)
    }

    /// Whether a graph draws it with no exec pins.
    pub(super) fn is_pure(&self) -> bool {
        if self.specs.written("blueprint_pure").is_some() {
            return self.specs.has("blueprint_pure");
        }
        self.specs.has("blueprint_callable")
            && self.receiver == Receiver::Shared
            && self.has_output()
    }

    pub(super) fn is_script_visible(&self) -> bool {
        self.specs.written("blueprint_pure").is_some()
            || self.specs.has("blueprint_callable")
            || self.has_any(EVENTS)
    }

    /// The parameter that a specifier calls `name`.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let name = name.trim_start_matches('_');
        self.params.iter().position(|param| param.name == name)
    }

    /// The parameter that `world_context` picks.
    pub(super) fn world_context(&self) -> Option<usize> {
        self.specs.get("world_context")?;
        match self.specs.word("world_context") {
            Some(word) => self.position(&word.text),
            None => (self.params.iter()).position(|param| {
                param.type_name.as_deref() == Some("ObjectPtr") && param.is_input()
            }),
        }
    }
}

/// Whether a specifier's `name` stands for the returned value.
pub(super) fn is_return_value(name: &str) -> bool {
    matches!(name, "return_value" | "ReturnValue" | "return")
}
