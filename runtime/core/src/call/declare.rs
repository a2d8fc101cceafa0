//! The tables that the function macros emit.

#![allow(missing_docs, reason = "only the macros name these")]

use std::panic::Location;

use super::body::{Code, Entry};
use super::param::{DefaultValue, is_listed};
use super::{Direction, Function, FunctionFlags, Param};
use crate::reflect::{Class, Interface, Meta, MetaEntry, Type, Value};

pub struct ParamDecl {
    pub name: &'static str,
    pub ty: &'static Type,
    pub direction: Direction,
    pub meta: &'static [MetaEntry],
    pub default: Option<fn() -> Value>,
}

pub struct FunctionDecl {
    pub name: &'static str,
    pub meta: &'static [MetaEntry],
    pub params: &'static [ParamDecl],
    pub returns: &'static Type,
    pub is_static: bool,
    pub is_pure: bool,
    pub is_exclusive: bool,
    pub context: Option<usize>,
    pub body: Code,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Free,
    Class(&'static Class),
    Interface(&'static Interface),
}

/// The functions of one impl or one trait, or one free function.
pub struct Block {
    pub(super) owner: Owner,
    home: &'static str,
    pub(super) location: &'static Location<'static>,
    functions: &'static [FunctionDecl],
}

inventory::collect!(Block);

/// The bodies that a class gives to the functions of an interface.
pub struct Implementation {
    pub class: &'static Class,
    pub interface: &'static Interface,
    pub entries: &'static [(&'static str, Entry)],
}

inventory::collect!(Implementation);

impl Block {
    #[must_use]
    #[track_caller]
    pub const fn new(owner: Owner, home: &'static str, functions: &'static [FunctionDecl]) -> Self {
        Self { owner, home, location: Location::caller(), functions }
    }

    /// Its functions as they are declared, before any is put in a table.
    pub(super) fn functions(&self) -> impl Iterator<Item = Function> {
        self.functions.iter().map(|declared| Function {
            name: declared.name,
            owner: if let Owner::Class(class) = self.owner { Some(class) } else { None },
            interface: if let Owner::Interface(it) = self.owner { Some(it) } else { None },
            params: declared.params.iter().map(|it| declared.param(it)).collect::<Vec<_>>().leak(),
            result: declared.returns,
            flags: declared.flags(self.owner),
            meta: Meta::new(declared.meta),
            context: declared.context,
            code: declared.body,
            direct: if let Code::Entry(entry) = declared.body { entry.direct } else { &() },
            slot: 0,
            overrides: None,
            home: self.home,
            location: Some(self.location),
        })
    }
}

impl FunctionDecl {
    fn flags(&self, owner: Owner) -> FunctionFlags {
        let meta = Meta::new(self.meta);
        let mut flags = meta.flags::<FunctionFlags>();
        for (flag, holds) in [
            (FunctionFlags::STATIC, self.is_static),
            (FunctionFlags::EXCLUSIVE, self.is_exclusive),
            (FunctionFlags::BLUEPRINT_PURE, self.is_pure),
            (FunctionFlags::BLUEPRINT_CALLABLE, meta.get("blueprint_pure").is_some()),
            (FunctionFlags::FINAL, meta.has("sealed_event")),
            (FunctionFlags::VIRTUAL, matches!(owner, Owner::Interface(_))),
        ] {
            if holds {
                flags |= flag;
            }
        }
        flags.with_implied()
    }

    fn param(&self, declared: &ParamDecl) -> Param {
        let &ParamDecl { name, ty, direction, .. } = declared;
        let meta = Meta::new(declared.meta);
        let lists = |key| is_listed(Meta::new(self.meta), key, name);
        let (is_hidden, takes_self) = (lists("hide_pin"), lists("default_to_self"));
        let default = match declared.default {
            _ if meta.has("required") => DefaultValue::None,
            Some(make) => DefaultValue::Native(make),
            None if lists("auto_create_ref_term") || is_hidden => DefaultValue::OfType,
            None => DefaultValue::None,
        };
        Param { name, ty, direction, meta, default, is_hidden, takes_self }
    }
}
