//! The nodes that bind and broadcast multicast delegates.

use uobject_core::call::{Pin as FunctionPin, ScriptDelegate};
use uobject_core::reflect::{Kind, PropertyFlags, type_of};
use uobject_core::{Error, ErrorKind, Name};

use super::check::Check;
use super::wire::Flow;
use super::{call, fault, refusal};
use crate::document::{Input, NodeKind};
use crate::run::Word;

/// The object and the delegate that the node names. That must have the flag that `specifier` gives.
fn delegate(
    check: &mut Check<'_, '_, '_>,
    specifier: &str,
    flag: PropertyFlags,
) -> Option<(Word, ScriptDelegate)> {
    let (name, verb) = (&*check.node.name.text, check.node.kind.text());
    check.needs_exclusive(format_args!("{verb} `{name}`"));
    let target = check.object_or_self(FunctionPin::TARGET)?;
    let Kind::Object(class) = target.ty.kind() else {
        let message = "an interface has no delegates; `cast` it to a class first";
        check.fault_on(FunctionPin::TARGET, fault(message));
        return None;
    };
    let property = check.take(class.find_property(name))?;
    let Some(delegate) = ScriptDelegate::of(property) else {
        let message =
            format!("`{class}.{name}` is a `{}`; name a `MulticastDelegate`", property.ty());
        check.fault(Error::new(ErrorKind::TypeMismatch, message));
        return None;
    };
    if !property.flags().contains(flag) {
        check.fault(refusal(format!(
            "a script cannot {verb} `{class}.{name}`; mark it `{specifier}`"
        )));
    }
    let used = check.use_property(property);
    check.take(used);
    Some((check.valid_target(&target), delegate))
}

pub(super) fn bind(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    const FUNCTION: &str = "function";
    let (owner, delegate) =
        delegate(check, "blueprint_assignable", PropertyFlags::BLUEPRINT_ASSIGNABLE)?;
    let listener = check.object_or_self("listener")?;
    let given = check.given(FUNCTION, Some(type_of::<String>()));
    let name = match check.written(FUNCTION).filter(|_| given.is_some())? {
        Input::Constant(name) => name.json().map(|it| it.as_str().unwrap_or_default()),
        Input::Link(_) => {
            Err(fault("the function is checked as the class loads; give its name as a constant"))
        }
    };
    let function = name.and_then(|name| call::find_on(listener.ty, name));
    let function = function
        .and_then(|function| function.check_signature(delegate.signature()).map(|()| function));
    let function = function.map_err(|error| check.fault_on(FUNCTION, error)).ok()?;
    let (listener, adds) = (check.code.word(&listener), check.node.kind == NodeKind::Bind);
    // Binding would otherwise be a way to call what a script may not.
    call::check_access(check, function, listener);
    let function = Name::new(function.name());
    check.code.routine(move |machine| {
        let (owner, target) = (machine.handle(owner), machine.handle(listener));
        if adds {
            machine.target(listener).map_err(|error| error.context("cannot bind the listener"))?;
        }
        delegate.set_bound(machine.heap.get_mut()?, owner, (target, function), adds)
    });
    Some(check.then())
}

pub(super) fn broadcast(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let (owner, delegate) =
        delegate(check, "blueprint_callable", PropertyFlags::BLUEPRINT_CALLABLE)?;
    let mut arguments = Vec::new();
    for (index, ty) in delegate.signature().params().iter().enumerate() {
        let argument = check.input(&index.to_string(), ty);
        arguments.push(check.code.place(&argument));
    }
    check.code.routine(move |machine| {
        let (values, owner) = (machine.copies(&arguments)?, machine.handle(owner));
        delegate.broadcast(machine.heap.get_mut()?, owner, &values)
    });
    Some(check.then())
}
