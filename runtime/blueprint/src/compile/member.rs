//! The nodes that read and write variables, properties and the fields of structs.

use std::sync::Arc;

use uobject_core::call::{Function, Pin as FunctionPin, ScriptProperty};
use uobject_core::reflect::{Class, Kind, Property};
use uobject_core::{Error, ErrorKind, Result, lookup};

use super::check::Check;
use super::code::{Mutability, Operand, Pin, check_writable, is_visible};
use super::wire::Flow;
use super::{call, fault, refusal};
use crate::run::{Root, Word};

const VALUE: &str = "value";

/// What a name leads to.
struct Found {
    pin: Pin,
    /// The function that writes it, with the object to call that on.
    setter: Option<(&'static Function, Word)>,
}

impl Check<'_, '_, '_> {
    /// Applies the rules that hold for every use of a property.
    pub(super) fn use_property(&mut self, property: &'static Property) -> Result<()> {
        let Some(owner) = property.owner() else { return Ok(()) };
        let name = property.name();
        self.warn_if(property.meta(), "deprecated_property", format_args!("{owner}.{name}"));
        if property.meta().has("blueprint_protected")
            && owner.as_class().is_some()
            && !self.scope.class.is_a(owner)
        {
            let why =
                "only graphs of that class and its subclasses may use it; call a function instead";
            return Err(refusal(format!("`{owner}.{name}` is `blueprint_protected`, so {why}")));
        }
        Ok(())
    }

    /// The handle of an object that the node acts on, which must be valid when it runs.
    pub(super) fn valid_target(&mut self, object: &Pin) -> Word {
        let word = self.code.word(object);
        if word != Word::THIS {
            self.code.routine(move |machine| machine.target(word).map(drop));
        }
        word
    }

    fn property(
        &mut self,
        object: &Pin,
        class: &'static Class,
        name: &str,
        reads: bool,
    ) -> Result<Found> {
        let ScriptProperty { property, accessor: getter } = ScriptProperty::readable(class, name)?;
        self.use_property(property)?;
        let (target, name) = (self.valid_target(object), property.name());
        let written = ScriptProperty::writable(class, name);
        let written = written.and_then(|it| {
            self.check_exclusive(format_args!("write `{name}`")).map(|()| it.accessor)
        });
        let setter = written.clone().ok().flatten().map(|setter| (setter, target));
        let getter = getter.filter(|_| reads);
        let mutability = match written {
            Err(error) => Mutability::Forbidden(error),
            Ok(None) if getter.is_none() => Mutability::Allowed,
            Ok(_) => Mutability::Forbidden(refusal(format!(
                "`{class}.{name}` has a getter or a setter; change a copy in a local variable, and `set` it whole"
            ))),
        };
        let pin = getter.and_then(|getter| call::accessor(self, getter, target, None));
        let pin = pin.unwrap_or_else(|| Pin::field(Root::Object(target).into(), property));
        Ok(Found { pin: Pin { mutability, ..pin }, setter })
    }

    fn member(&mut self, of: &Pin, name: &str, reads: bool) -> Result<Found> {
        if let Some(object) = self.code.as_handle(of) {
            let Kind::Object(class) = object.ty.kind() else {
                let message = format!("`{}` has no properties; `cast` it to a class first", of.ty);
                return Err(fault(message));
            };
            return self.property(&object, class, name, reads);
        }
        let (pin, property) = of.member(name)?;
        self.use_property(property).map(|()| Found { pin, setter: None })
    }

    /// What the node's name leads to, from a local variable, `target` or the graph's own object.
    fn variable(&mut self, reads: bool) -> Option<Found> {
        let (scope, node) = (self.scope, self.node);
        let mut path = node.name.text.split('.').peekable();
        let first = *path.peek()?;
        let local = scope.variable_names.exact(first).map(|at| &scope.variables[at]);
        let root = match (self.written(FunctionPin::TARGET), local) {
            (None, Some((_, local))) => path.next().map(|_| local.clone()),
            (None, None) if scope.class.property(first).is_none() => {
                let (class, locals) = (scope.class, Arc::clone(&scope.known_variables));
                let message =
                    format!("neither the function nor `{class}` has a variable `{first}`");
                let first = first.to_owned();
                self.fault(Error::new(ErrorKind::NotFound, message).with_hint(move || {
                    let visible = class.properties().iter().filter(|it| is_visible(it));
                    let visible = visible.map(|it| it.name() as &str);
                    lookup::suggest(&first, locals.iter().map(String::as_str).chain(visible))
                }));
                None
            }
            _ => self.object_or_self(FunctionPin::TARGET),
        };
        let mut found = Found { pin: root?, setter: None };
        while let Some(name) = path.next() {
            let next = self.member(&found.pin, name, reads || path.peek().is_some());
            found = self.take(next)?;
        }
        Some(found)
    }
}

pub(super) fn get(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let found = check.variable(true)?;
    check.output(VALUE, found.pin);
    Some(Flow::Pure)
}

pub(super) fn set(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let Found { pin: variable, setter } = check.variable(false)?;
    let mut value = check.input(VALUE, variable.ty);
    if check.scope.is_read[check.index] {
        value = check.code.copy(&value);
    }
    match (setter, &variable.mutability) {
        (Some((setter, target)), _) => drop(call::accessor(check, setter, target, Some(&value))),
        (None, Mutability::Allowed) => check.code.assign(&value, &variable),
        (None, Mutability::Forbidden(error)) => check.fault(error.clone()),
        (None, Mutability::Temporary) => {
            let (name, cure) =
                (&check.node.name.text, "mark it `ref`, or copy it to a local variable");
            check.fault(refusal(format!("`{name}` is an input; {cure}")));
        }
    }
    check.output(VALUE, Pin { mutability: Mutability::Temporary, ..value });
    Some(check.then())
}

pub(super) fn make(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let body = check.find_struct()?;
    let cell = check.code.new_cell(body.ty());
    // The fields that have no input keep their defaults, since nothing else writes here.
    for property in body.properties() {
        let (name, writable) = (property.name(), check_writable(body, property));
        match writable {
            Err(error) if check.written(name).is_some() => check.fault_on(name, error),
            Err(_) => continue,
            Ok(()) => {}
        }
        if let Some(value) = check.optional(name, property.ty()) {
            let used = check.use_property(property);
            check.take(used);
            check.code.assign(&value, &Pin::field(Root::Cell(cell).into(), property));
        }
    }
    check.output(VALUE, Pin::new(body.ty(), Operand::Path(Root::Cell(cell).into())));
    Some(Flow::Pure)
}

pub(super) fn split(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let value = check.given(VALUE, None)?;
    let Some(body) = value.ty.as_struct() else {
        let is_instanced = matches!(value.ty.kind(), Kind::InstancedStruct(_));
        let cure = if is_instanced { "`cast` it to one" } else { "link one" };
        return check.wrong_type(VALUE, "a struct", &value, cure);
    };
    for (pin, property) in
        body.properties().iter().flat_map(|property| value.member(property.name()))
    {
        check.output(property.name(), pin);
    }
    Some(Flow::Pure)
}
