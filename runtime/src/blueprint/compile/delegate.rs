//! The nodes that bind and broadcast multicast delegates.

use super::{Check, Flow, fault};
use crate::blueprint::asset::{Input, NodeKind};
use crate::blueprint::run::{Place, Root};
use crate::call::Pin as FunctionPin;
use crate::call::private::report;
use crate::reflect::{Binding, Kind, PropertyFlags, Signature, View, ViewMut, type_of};
use crate::{Error, ErrorKind, Name, Result};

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
        let View::MulticastDelegate(old) = machine.read(&place)?.view() else {
            unreachable!("it is a delegate")
        };
        let stays = |known: &Binding| {
            machine.heap.get().exists(known.target) && (adds || *known != binding)
        };
        let mut bindings: Vec<_> = old.iter().copied().filter(stays).collect();
        if adds && !bindings.contains(&binding) {
            machine.target(listener).map_err(|error| error.context("cannot bind the listener"))?;
            bindings.push(binding);
        }
        if let ViewMut::MulticastDelegate(delegate) = machine.write(&place)?.view() {
            *delegate = bindings;
        }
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
        let View::MulticastDelegate(bindings) = machine.read(&place)?.view() else {
            unreachable!("it is a delegate")
        };
        let values = arguments.iter().map(|argument| Ok(machine.read(argument)?.to_value()));
        let (bindings, values) = (bindings.to_vec(), values.collect::<Result<Vec<_>>>()?);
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
