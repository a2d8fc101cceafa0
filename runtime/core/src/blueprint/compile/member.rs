//! The nodes that read and write variables, properties and the fields of structs.

use std::sync::Arc;

use super::code::{Operand, Pin, Writing};
use super::{Check, Flow, call, fault, object};
use crate::blueprint::run::{Root, Word};
use crate::call::{Function, Pin as FunctionPin, ScriptProperty};
use crate::name::lookup;
use crate::reflect::{Class, ClassFlags, Kind, Meta, Property, PropertyFlags, Struct};
use crate::{Error, ErrorKind, Result, registry};

const VALUE: &str = "value";

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::NotAllowed, message)
}

fn is_visible(property: &Property) -> bool {
    property
        .flags()
        .intersects(PropertyFlags::BLUEPRINT_READ_ONLY | PropertyFlags::BLUEPRINT_READ_WRITE)
}

fn is_writable(property: &Property) -> bool {
    property.flags().contains(PropertyFlags::BLUEPRINT_READ_WRITE)
}

/// The field `name` of a struct, which can be changed if both allow it.
pub(super) fn field(of: &Pin, name: &str) -> Result<(Pin, &'static Property)> {
    let (Some(body), Operand::Place(place)) = (of.ty.as_struct(), &of.at) else {
        let cure = match of.ty.kind() {
            Kind::Object(_) => "read its property with a `get` node",
            _ => "only a struct has fields",
        };
        return Err(Error::new(
            ErrorKind::TypeMismatch,
            format!("`{}` has no field `{name}`; {cure}", of.ty),
        ));
    };
    let property = body.find_property(name)?;
    let name = property.name();
    if !is_visible(property) {
        return Err(refusal(format!(
            "a script cannot read `{body}.{name}`; mark it `blueprint_read_only`"
        )));
    }
    let writing = match &of.writing {
        Writing::Allowed if !is_writable(property) => Writing::Forbidden(refusal(format!(
            "a script cannot write `{body}.{name}`; mark it `blueprint_read_write`"
        ))),
        writing => writing.clone(),
    };
    Ok((Pin { writing, ..Pin::field(place.clone(), property) }, property))
}

/// What a name leads to.
struct Found {
    pin: Pin,
    /// The function that writes it, with the object to call that on.
    setter: Option<(&'static Function, Word)>,
}

impl Check<'_, '_, '_> {
    /// Warns if `meta` has the switch `key`, which says that `what` is deprecated.
    pub(super) fn warn_if(&mut self, meta: Meta, key: &str, what: std::fmt::Arguments<'_>) {
        if meta.has(key) {
            let advice = meta.text("deprecation_message").unwrap_or("stop using it");
            self.warn(format!("`{what}` is deprecated: {advice}"));
        }
    }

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
        let writing = match written {
            Err(error) => Writing::Forbidden(error),
            Ok(None) if getter.is_none() => Writing::Allowed,
            Ok(_) => Writing::Forbidden(refusal(format!(
                "`{class}.{name}` has a getter or a setter; change a copy in a local variable, and `set` it whole"
            ))),
        };
        let pin = getter.and_then(|getter| call::simple(self, getter, target, &[]));
        let pin = pin.unwrap_or_else(|| Pin::field(Root::Object(target).into(), property));
        Ok(Found { pin: Pin { writing, ..pin }, setter })
    }

    fn member(&mut self, of: &Pin, name: &str, reads: bool) -> Result<Found> {
        if let Some(object) = object::as_handle(self.code, of) {
            let Kind::Object(class) = object.ty.kind() else {
                return Err(fault(format!(
                    "`{}` has no properties; `cast` it to a class first",
                    of.ty
                )));
            };
            return self.property(&object, class, name, reads);
        }
        let (pin, property) = field(of, name)?;
        self.use_property(property).map(|()| Found { pin, setter: None })
    }

    /// What the node's name leads to, from a local variable, `target` or the graph's own object.
    fn variable(&mut self, reads: bool) -> Option<Found> {
        let (scope, node) = (self.scope, self.node);
        let mut path = node.name.it.split('.').peekable();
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
    if check.is_read {
        value = check.code.copy(&value);
    }
    match (setter, &variable.writing) {
        (Some((setter, target)), _) => drop(call::simple(check, setter, target, &[value.clone()])),
        (None, Writing::Allowed) => check.code.assign(&value, &variable),
        (None, Writing::Forbidden(error)) => check.fault(error.clone()),
        (None, Writing::Lost) => {
            let name = &check.node.name.it;
            check.fault(refusal(format!(
                "`{name}` is an input; mark it `ref`, or copy it to a local variable"
            )));
        }
    }
    check.output(VALUE, Pin { writing: Writing::Lost, ..value });
    Some(check.then())
}

/// Fails unless scripts may name the class or struct.
pub(in crate::blueprint) fn check_is_open(body: &'static Struct) -> Result<()> {
    if body.meta().has("blueprint_internal_use_only") {
        return Err(refusal(format!(
            "`{body}` is `blueprint_internal_use_only`; use another type"
        )));
    }
    if body.flags().contains(ClassFlags::BLUEPRINT_TYPE)
        || body.as_class().is_some_and(|it| it.parent().is_none())
    {
        return Ok(());
    }
    Err(refusal(format!("scripts cannot use `{body}`; mark it `blueprint_type`")))
}

pub(super) fn make(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let body = registry()
        .find_struct(&check.node.name.it)
        .and_then(|body| check_is_open(body).map(|()| body));
    let body = check.take(body)?;
    let cell = check.code.new_cell(body.ty());
    // The fields that have no input keep their defaults, since nothing else writes here.
    for property in body.properties() {
        let name = property.name();
        let is_written = check.written(name).is_some();
        if !is_writable(property) && is_written {
            check.fault_on(
                name,
                refusal(format!(
                    "a script cannot write `{body}.{name}`; mark it `blueprint_read_write`"
                )),
            );
        }
        if let Some(value) = (is_writable(property) || is_written)
            .then(|| check.optional(name, property.ty()))
            .flatten()
        {
            let used = check.use_property(property);
            check.take(used);
            check.code.assign(&value, &Pin::field(Root::Cell(cell).into(), property));
        }
    }
    check.output(VALUE, Pin::new(body.ty(), Operand::Place(Root::Cell(cell).into())));
    Some(Flow::Pure)
}

pub(super) fn split(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let value = check.given(VALUE, None)?;
    let Some(body) = value.ty.as_struct() else {
        let cure = if matches!(value.ty.kind(), Kind::InstancedStruct(_)) {
            "`cast` it to one"
        } else {
            "link one"
        };
        let message = format!("it takes a struct, but is given `{}`; {cure}", value.ty);
        check.fault_on(VALUE, Error::new(ErrorKind::TypeMismatch, message));
        return None;
    };
    for (pin, property) in
        body.properties().iter().flat_map(|property| field(&value, property.name()))
    {
        check.output(property.name(), pin);
    }
    Some(Flow::Pure)
}
