//! The nodes that bind and broadcast multicast delegates.

use super::{Check, Flow, fault};
use crate::blueprint::asset::{Input, NodeKind};
use crate::blueprint::run::{Place, Root};
use crate::call::Pin as FunctionPin;
use crate::call::private::report;
use crate::reflect::{Binding, Kind, PropertyFlags, Signature, type_of};
use crate::{Error, ErrorKind, Name, Result};

const IS_DELEGATE: &str = "the property was checked to be a multicast delegate";

/// The delegate that the node names, which must have the flag that `specifier` gives.
fn delegate(
    check: &mut Check<'_, '_, '_>,
    specifier: &str,
    flag: PropertyFlags,
) -> Option<(Place, &'static Signature)> {
    let (name, verb) = (&*check.node.name.it, check.node.kind.text());
    check.needs_exclusive(format_args!("{verb} `{name}`"));
    let target = check.object_or_self(FunctionPin::TARGET)?;
    let Kind::Object(class) = target.ty.kind() else {
        check.fault_on(
            FunctionPin::TARGET,
            fault("an interface has no delegates; `cast` it to a class first"),
        );
        return None;
    };
    let property = check.take(class.find_property(name))?;
    let Kind::MulticastDelegate(signature) = property.ty().kind() else {
        let message =
            format!("`{class}.{name}` is a `{}`; name a `MulticastDelegate`", property.ty());
        check.fault(Error::new(ErrorKind::TypeMismatch, message));
        return None;
    };
    if !property.flags().contains(flag) {
        let message = format!("a script cannot {verb} `{class}.{name}`; mark it `{specifier}`");
        check.fault(Error::new(ErrorKind::NotAllowed, message));
    }
    let used = check.use_property(property);
    check.take(used);
    Some((
        Place { root: Root::Object(check.valid_target(&target)), path: vec![property] },
        signature,
    ))
}

pub(super) fn bind(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    const FUNCTION: &str = "function";
    let (place, signature) =
        delegate(check, "blueprint_assignable", PropertyFlags::BLUEPRINT_ASSIGNABLE)?;
    let listener = check.object_or_self("listener")?;
    let given = check.given(FUNCTION, Some(type_of::<String>()));
    let name = match check.written(FUNCTION).filter(|_| given.is_some())? {
        Input::Literal(name) => name.text().ok_or_else(|| fault("give the name of a function")),
        Input::Link(_) => {
            Err(fault("the function is checked as the class loads; give its name as a constant"))
        }
    };
    let function = name.and_then(|name| super::call::find_on(listener.ty, &name));
    let function =
        function.and_then(|function| function.check_signature(signature).map(|()| function));
    let function = function.map_err(|error| check.fault_on(FUNCTION, error)).ok()?;
    let (listener, adds) = (check.code.word(&listener), check.node.kind == NodeKind::Bind);
    // Binding would otherwise be a way to call what a script may not.
    super::call::check_access(check, function, listener);
    let function = Name::new(function.name());
    check.code.routine(move |machine| {
        let binding = Binding { target: machine.handle(listener), function };
        if adds {
            machine.target(listener).map_err(|error| error.context("cannot bind the listener"))?;
        }
        // They are taken out, since the heap cannot be asked while their owner is borrowed.
        let mut listeners = std::mem::take(machine.write(&place)?.listeners().expect(IS_DELEGATE));
        listeners.prune_if_due(|id| machine.heap.get().exists(id));
        if adds {
            listeners.add(binding);
        } else {
            listeners.remove(binding.target, Some(function));
        }
        *machine.write(&place)?.listeners().expect(IS_DELEGATE) = listeners;
        Ok(())
    });
    Some(check.then())
}

pub(super) fn broadcast(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let (place, signature) =
        delegate(check, "blueprint_callable", PropertyFlags::BLUEPRINT_CALLABLE)?;
    let mut arguments = Vec::new();
    for (index, ty) in signature.params().iter().enumerate() {
        let argument = check.input(&index.to_string(), ty);
        arguments.push(check.code.place(&argument));
    }
    check.code.routine(move |machine| {
        let listeners = machine.read(&place)?.listeners().expect(IS_DELEGATE);
        let bindings = listeners.for_broadcast(|id| machine.heap.get().exists(id));
        let values = arguments.iter().map(|argument| Ok(machine.read(argument)?.to_value()));
        let values = values.collect::<Result<Vec<_>>>()?;
        // As in Rust, a listener's failure is not the sender's.
        machine
            .heap
            .get_mut()
            .broadcast_values(&bindings, &values)
            .unwrap_or_else(|error| report(&error));
        Ok(())
    });
    Some(check.then())
}
