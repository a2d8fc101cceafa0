//! The node that sets a timer. Those that act on one are plain functions.

use uobject_core::Value;
use uobject_core::call::Pin as FunctionPin;
use uobject_core::reflect::type_of;
use uobject_core::world::{TimerHandle, TimerMode};

use super::call;
use super::check::Check;
use super::wire::Flow;
use crate::run::fail;

pub(super) fn set(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    check.needs_exclusive(format_args!("set a timer"));
    let target = check.object_or_self(FunctionPin::TARGET)?;
    let seconds = check.input("seconds", type_of::<f64>());
    let seconds = check.code.word(&seconds);
    let looping = check.optional("looping", type_of::<bool>()).map(|it| check.code.word(&it));
    let context = check.world_context();
    let function = call::find_on(target.ty, &check.node.name.text);
    let function = check.take(function.and_then(|it| it.check_timer_call().map(|()| it)))?;
    let target = check.code.word(&target);
    // A timer would otherwise be a way to call what a script may not.
    call::check_access(check, function, target);
    let (register, handle) = check.code.result(type_of::<TimerHandle>());
    check.code.routine(move |machine| {
        let (class, owner) = (machine.target(target)?, machine.handle(target));
        if function.dispatch(class).is_none() {
            let name = function.path();
            return Err(fail(format!("the target is a `{class}`, which has no `{name}`")));
        }
        let loops = looping.is_some_and(|word| machine.word(word) != 0);
        let mode = if loops { TimerMode::Looping } else { TimerMode::Once };
        // A graph goes on after it has destroyed its own object, for which nothing waits.
        let mut timer = TimerHandle::default();
        if machine.heap.is_valid(owner) {
            let (world, seconds) = (machine.world(context)?, f64::from_bits(machine.word(seconds)));
            let heap = machine.heap.get_mut()?;
            timer = world.try_set_timer(heap, owner, function.name(), seconds, mode)?;
        }
        machine.put(register, Value::new(timer));
        Ok(())
    });
    check.output(FunctionPin::RETURN_VALUE, handle);
    Some(check.then())
}
