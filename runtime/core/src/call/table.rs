//! The functions of each class, with its overrides in the slots of what they replace.

use foldhash::HashMap;

use super::body::Code;
use super::catalog::catalog;
use super::declare::Implementation;
use super::{Function, FunctionFlags};
use crate::name::loose::{FEW_NAMES, NamedList};
use crate::name::{NameTable, lookup};
use crate::reflect::{Class, Meta};
use crate::{Error, ErrorKind, Result};

/// The virtual function of `Object` that a class overrides to provide a world.
const GET_WORLD: &str = "get_world";

pub(super) struct Table {
    pub(super) slots: Vec<&'static Function>,
    by_name: NameTable<&'static Function>,
    /// Its override of [`GET_WORLD`], if it has or inherits one.
    world_source: Option<&'static Function>,
    /// Why some declarations are not in the table. Start-up validation reports these.
    pub(super) faults: Vec<Error>,
}

pub(super) struct Builder {
    class: &'static Class,
    slots: Vec<&'static Function>,
    slot_by_name: HashMap<&'static str, usize>,
    pub(super) faults: Vec<Error>,
}

impl Builder {
    pub(super) fn new(class: &'static Class) -> Self {
        let slots = class.parent().map(|parent| parent.table().slots.clone()).unwrap_or_default();
        let slot_by_name = slots.iter().map(|function| (function.name, function.slot)).collect();
        Self { class, slots, slot_by_name, faults: Vec::new() }
    }

    pub(super) fn find(&self, name: &str) -> Option<&'static Function> {
        self.slot_by_name.get(name).map(|&slot| self.slots[slot])
    }

    /// Gives `function` a new slot, or that of the inherited function of its name.
    pub(super) fn add(&mut self, mut function: Function) {
        function.owner = Some(self.class);
        let Some(old) = self.find(function.name) else {
            function.slot = self.slots.len();
            self.slot_by_name.insert(function.name, function.slot);
            self.slots.push(Box::leak(Box::new(function)));
            return;
        };
        match self.conflict(&function, old) {
            Some(message) => self.faults.push(Error::new(ErrorKind::InvalidDeclaration, message)),
            None => self.slots[old.slot] = Box::leak(Box::new(function.replacing(old))),
        }
    }

    fn conflict(&self, new: &Function, old: &Function) -> Option<String> {
        let why = if old.owner == Some(self.class) {
            "has the name of"
        } else if !old.has(FunctionFlags::VIRTUAL) || old.has(FunctionFlags::FINAL) {
            "would hide a function that cannot be overridden,"
        } else if !new.has_signature_of(old) {
            let heap =
                |of: &Function| if of.has(FunctionFlags::EXCLUSIVE) { "changes" } else { "reads" };
            return Some(format!(
                "`{new}`, which {} the heap, cannot override `{old}`, which {} it; give it the same signature",
                heap(new),
                heap(old)
            ));
        } else {
            return None;
        };
        Some(format!("{} {why} {}; rename one of them", new.describe(), old.describe()))
    }

    fn implement(&mut self, implementation: &Implementation) {
        for declared in implementation.interface.functions() {
            let entry = implementation.entries.iter().find(|(name, _)| *name == declared.name);
            if let Some((_, entry)) = entry {
                self.add(Function {
                    code: Code::Entry(*entry),
                    direct: entry.direct,
                    ..**declared
                });
            }
        }
    }

    pub(super) fn finish(self) -> Table {
        let world_source = self.find(GET_WORLD).filter(|function| function.overrides.is_some());
        let by_name = NameTable::new(self.slots.iter().map(|&function| (function.name, function)));
        Table { slots: self.slots, by_name, world_source, faults: self.faults }
    }
}

impl Function {
    pub(super) fn has_signature_of(&self, other: &Self) -> bool {
        let receiver = FunctionFlags::EXCLUSIVE | FunctionFlags::STATIC;
        let shape = |of: &Self| of.params.iter().map(|param| (param.ty, param.is_output()));
        self.flags & receiver == other.flags & receiver
            && self.result == other.result
            && shape(self).eq(shape(other))
    }

    /// This body as an override, which takes its parameters and specifiers from `old`.
    fn replacing(self, old: &'static Self) -> Self {
        let inherited = old.meta.iter().filter(|(key, _)| self.meta.get(key).is_none());
        let meta = Meta::new(self.meta.iter().chain(inherited).collect::<Vec<_>>().leak());

        Self {
            name: old.name,
            interface: self.interface.or(old.interface),
            params: old.params,
            flags: old.flags | (self.flags - FunctionFlags::BLUEPRINT_PURE),
            meta,
            context: old.context,
            slot: old.slot,
            overrides: Some(old),
            ..self
        }
    }
}

impl Table {
    #[cold]
    fn of_native(class: &'static Class) -> Self {
        let mut builder = Builder::new(class);
        catalog().declared_by(class).for_each(|function| builder.add(function));
        catalog().implemented_by(class).iter().for_each(|it| builder.implement(it));
        builder.finish()
    }
}

impl Class {
    #[inline]
    pub(super) fn table(&'static self) -> &'static Table {
        self.cached(|| Table::of_native(self))
    }

    /// Every function, inherited ones first. An override stands in place of what it replaces.
    #[must_use]
    pub fn functions(&'static self) -> &'static [&'static Function] {
        &self.table().slots
    }

    /// The function that an object of this class runs under `name`.
    ///
    /// The look-up tries the exact name, then `renamed_from`, then ignores case and underscores.
    #[must_use]
    #[inline]
    pub fn function(&'static self, name: &str) -> Option<&'static Function> {
        self.exact_function(name).or_else(|| self.loose_function(name))
    }

    #[inline]
    pub(super) fn exact_function(&'static self, name: &str) -> Option<&'static Function> {
        self.table().by_name.get(name)
    }

    #[cold]
    fn loose_function(&'static self, name: &str) -> Option<&'static Function> {
        let functions = self.functions();
        if functions.len() <= FEW_NAMES {
            return lookup::find(functions.iter().copied(), name);
        }
        self.cached(|| NamedList::new(functions)).find(name).copied()
    }

    #[inline]
    pub(super) fn function_at(&'static self, slot: usize) -> Option<&'static Function> {
        self.table().slots.get(slot).copied()
    }

    /// [`Class::function`], as an error with the nearest names.
    #[inline]
    pub(crate) fn find_function(&'static self, name: &str) -> Result<&'static Function> {
        self.function(name).ok_or_else(|| self.no_such_function(name))
    }

    #[cold]
    fn no_such_function(&'static self, name: &str) -> Error {
        let message = format!("`{self}` has no `#[ufunction]` `{name}`");
        let name = name.to_owned();
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            match crate::registry().function(&name) {
                Some(_) => "; call a free function with `heap.call_from`".to_owned(),
                None => lookup::suggest(&name, self.functions().iter().map(|it| it.name)),
            }
        })
    }

    /// Whether it overrides `get_world`, or inherits an override.
    #[must_use]
    pub fn provides_world(&'static self) -> bool {
        self.world_source().is_some()
    }

    pub(crate) fn world_source(&'static self) -> Option<&'static Function> {
        self.table().world_source
    }
}
