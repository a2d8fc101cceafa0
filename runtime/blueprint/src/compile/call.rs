//! The nodes that call a function.

use uobject_core::call::{ArgumentSource, Function, FunctionFlags, Param, Pin as FunctionPin};
use uobject_core::reflect::{Class, Kind, Type};
use uobject_core::{Error, ErrorKind, Result, Value, lookup, registry};

use super::check::{Check, no_world};
use super::code::{Code, Mutability, Operand, Pin, converts, element_of, reference_to};
use super::wire::Flow;
use super::{fault, flow, library};
use crate::document::SELF;
use crate::run::{Cell, Machine, Register, Root, ValuePath, Word, fail};

/// A call whose function, object and frame were chosen when the graph was compiled.
#[derive(Clone)]
struct Call {
    function: &'static Function,
    target: Word,
    /// Whether it calls the version that the graph overrides, whatever the object's class.
    is_parent: bool,
    /// The cells of the arguments.
    frame: std::ops::Range<usize>,
    result: Option<Register>,
}

impl Call {
    #[inline]
    fn run(&self, machine: &mut Machine<'_>) -> Result<()> {
        let (this, mut function) = (machine.handle(self.target), self.function);
        if !(self.is_parent || function.flags().contains(FunctionFlags::STATIC)) {
            let class = machine.target(self.target)?;
            let lacks_it = || {
                fail(format!("the target is a `{class}`, which has no `{}`", self.function.name()))
            };
            function = function.dispatch(class).ok_or_else(lacks_it)?;
        }
        let frame = &mut machine.frame.cells[self.frame.clone()];
        let result = match machine.heap.reborrow() {
            heap if function.is_skipped_by_scripts(&heap, this) => function.default_result(),
            heap if self.is_parent => function.run_body(heap, this, frame)?,
            heap => function.run(heap, this, frame)?,
        };
        if let Some(register) = self.result {
            machine.put(register, result);
        }
        Ok(())
    }

    /// A static function gets the graph's own object as `target`.
    fn new(code: &mut Code, function: &'static Function, target: Word, is_parent: bool) -> Self {
        let first = code.program.cells.len();
        function.params().iter().for_each(|param| _ = code.new_cell(param.ty()));
        Self { function, target, is_parent, frame: first..code.program.cells.len(), result: None }
    }

    /// Where the argument `index` goes, and where an output is afterwards.
    fn slot(&self, index: usize) -> Pin {
        let cell = Cell((self.frame.start + index) as u32);
        Pin::in_register(self.function.params()[index].ty(), Register::Cell(cell))
    }

    /// Emits the call, and returns the pin of its result. Each output goes to the variable that is
    /// its entry in `arguments`, even if the call fails.
    fn emit(&self, check: &mut Check<'_, '_, '_>, arguments: &[Option<Pin>]) -> Option<Pin> {
        let mut by_ref = Vec::new();
        for (index, param) in self.function.params().iter().enumerate() {
            if let Some(Some(variable)) = arguments.get(index).filter(|_| param.is_output()) {
                by_ref.extend(RefArgument::new(check, param.name(), self.slot(index), variable));
            }
            if !param.is_input() {
                check.code.reset(Cell((self.frame.start + index) as u32));
            }
        }
        let code = &mut *check.code;
        let (register, result) = self.function.returns().map(|ty| code.result(ty)).unzip();
        let bound = Self { result: register, ..self.clone() };
        if by_ref.is_empty() {
            code.routine(move |machine| bound.run(machine));
            return result;
        }
        code.routine(move |machine| {
            machine.failure = bound.run(machine).err();
            Ok(())
        });
        by_ref.into_iter().for_each(|argument| argument.write_back(check));
        check.code.routine(|machine| machine.failure.take().map_or(Ok(()), Err));
        result
    }
}

/// A variable that is linked to a `ref` parameter. The function works on a copy, in `slot`.
struct RefArgument<'a> {
    name: &'static str,
    slot: Pin,
    variable: &'a Pin,
    /// What it held before the call, if it is in an object, where the function can reach it too.
    before: Option<Cell>,
}

impl<'a> RefArgument<'a> {
    /// `slot` must have been filled.
    fn new(
        check: &mut Check<'_, '_, '_>,
        name: &'static str,
        slot: Pin,
        variable: &'a Pin,
    ) -> Option<Self> {
        if let Mutability::Forbidden(error) = &variable.mutability {
            check.fault_on(name, error.clone());
        }
        if !matches!(variable.mutability, Mutability::Allowed) {
            return None;
        }
        let is_property =
            matches!(variable.at, Operand::Path(ValuePath { root: Root::Object(_), .. }));
        // A link of the wrong type has had its fault.
        let before = (is_property && converts(variable.ty, slot.ty)).then(|| {
            let cell = check.code.new_cell(slot.ty);
            check.code.assign(&slot, &Pin::in_register(slot.ty, Register::Cell(cell)));
            cell
        });
        Some(Self { name, slot, variable, before })
    }

    fn write_back(self, check: &mut Check<'_, '_, '_>) {
        let Self { name, slot, variable, before } = self;
        if let Some(before) = before {
            let now = check.fit(name, Some(variable), slot.ty);
            let (now, copy) = (check.code.place(&now), check.code.place(&slot));
            check.code.routine(move |machine| {
                let (now, argument) = (machine.read(&now)?, machine.read(&copy)?);
                let before = machine.frame.cells[before.0 as usize].as_ref();
                if now == before || now == argument {
                    return Ok(());
                }
                if argument != before {
                    return Err(fail(format!(
                        "the call changed one property both through `{name}` and directly; \
                         link a local variable to `{name}`, and `set` the property from that"
                    )));
                }
                let now = now.to_value();
                machine.write(&copy)?.replace(now).map(drop)
            });
        }
        check.pass(name, Some(&slot), variable);
    }
}

/// Calls a getter or a setter.
pub(super) fn accessor(
    check: &mut Check<'_, '_, '_>,
    function: &'static Function,
    target: Word,
    value: Option<&Pin>,
) -> Option<Pin> {
    let call = Call::new(check.code, function, target, false);
    if value.is_some() {
        check.pass("value", value, &call.slot(0));
    }
    call.emit(check, &[])
}

/// The function that `name` names when no object is linked.
fn find_alone(class: &'static Class, name: &str) -> Result<&'static Function> {
    if name.contains(['.', ':']) {
        return registry().find_function(name);
    }
    class.function(name).map_or_else(|| registry().find_function(name), Ok).map_err(|error| {
        if error.kind() != ErrorKind::NotFound {
            return error;
        }
        let message = format!("`{name}` is neither a function of `{class}` nor a free one");
        let name = name.to_owned();
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            let callable = class.functions().iter().copied().chain(registry().functions());
            let names = callable
                .filter(|it| it.flags().contains(FunctionFlags::BLUEPRINT_CALLABLE))
                .map(Function::name);
            let cure = "if it is a method of another class, link that object to `target`";
            library::hint(&name).unwrap_or_else(|| lookup::suggest_or(&name, names, cure))
        })
    })
}

pub(super) fn find_on(target: &'static Type, name: &str) -> Result<&'static Function> {
    match target.kind() {
        _ if name.contains(['.', ':']) => registry().find_function(name),
        Kind::Interface(interface) => interface.function(name).ok_or_else(|| {
            let known = interface.ancestry().flat_map(|it| it.functions()).map(|it| it.name());
            let hint = lookup::suggest(name, known);
            Error::new(ErrorKind::NotFound, format!("`{interface}` has no function `{name}`{hint}"))
        }),
        Kind::Object(class) => class.function(name).ok_or_else(|| {
            let (message, name) = (format!("`{class}` has no function `{name}`"), name.to_owned());
            Error::new(ErrorKind::NotFound, message).with_hint(move || {
                let cure = "if a subclass has it, put a `cast` node before the target";
                lookup::suggest_or(&name, class.functions().iter().map(|it| it.name()), cure)
            })
        }),
        _ => unreachable!("the target is a handle"),
    }
}

/// The node's function, and the object that it is called on. That comes from `target`, unless the
/// function has a parameter of that name; `self` always means the object.
fn find(check: &mut Check<'_, '_, '_>) -> Option<(&'static Function, Pin)> {
    let name = &*check.node.name.text;
    let takes_target = |function: &Function| function.param_index(FunctionPin::TARGET).is_some();
    let alone = find_alone(check.scope.class, name);
    let pin = if check.written(SELF).is_some() || alone.as_ref().is_ok_and(|it| takes_target(it)) {
        SELF
    } else {
        FunctionPin::TARGET
    };
    let is_linked = check.written(pin).is_some();
    let target = if is_linked { check.object_or_self(pin)? } else { check.scope.this.clone() };
    let function = check.take(if is_linked { find_on(target.ty, name) } else { alone })?;
    if pin != SELF && takes_target(function) {
        let message = format!("`{name}` has a parameter of this name; link its object to `{SELF}`");
        check.fault_on(pin, fault(message));
        return None;
    }
    if function.flags().contains(FunctionFlags::STATIC) {
        if is_linked {
            let message = format!("`{name}` is not called on an object; remove this input");
            check.fault_on(pin, fault(message));
        }
        return Some((function, check.scope.this.clone()));
    }
    check.is_given(pin);
    let receiver = match (function.owner(), function.interface()) {
        (Some(class), _) => reference_to(class),
        (None, interface) => Type::reference(Kind::Interface(interface?))?,
    };
    let target = if is_linked || converts(target.ty, receiver) {
        Some(target)
    } else {
        check.given(pin, Some(receiver))
    };
    Some((function, check.fit(pin, target.as_ref(), receiver)))
}

/// Applies the rules on who may have a function run.
pub(super) fn check_access(
    check: &mut Check<'_, '_, '_>,
    function: &'static Function,
    target: Word,
) {
    let (name, meta) = (function.name(), function.meta());
    check.take(function.check_script_call(check.scope.class, target == Word::THIS));
    check.warn_if(meta, "deprecated_function", format_args!("{name}"));
    if function.flags().contains(FunctionFlags::EXCLUSIVE) {
        check.needs_exclusive(format_args!("call `{name}`, which changes it"));
    }
}

/// An input as the graph gives it, before conversion.
fn argument(
    check: &mut Check<'_, '_, '_>,
    function: &'static Function,
    index: usize,
) -> Option<Pin> {
    let (param, class) = (&function.params()[index], check.scope.class);
    let source = function.argument_source(index, Some(class));
    let is_context = function.world_context().is_some_and(|context| std::ptr::eq(context, param));
    let is_given = matches!(source, ArgumentSource::Pin | ArgumentSource::PinOrCaller)
        && check.is_given(param.name());
    match (source, param.default_value()) {
        _ if is_given => check.given(param.name(), Some(param.ty())),
        (ArgumentSource::Caller | ArgumentSource::PinOrCaller, _) => Some(check.scope.this.clone()),
        _ if is_context => {
            check.fault_on(param.name(), no_world(class));
            None
        }
        (_, Some(default)) => Some(check.code.constant(default)),
        (ArgumentSource::Default, None) => Some(check.code.constant(Value::default_of(param.ty()))),
        (ArgumentSource::Pin, None) => check.given(param.name(), Some(param.ty())),
    }
}

/// An output, or each element of it, as an object of `class`.
fn narrow(code: &mut Code, output: Pin, class: &'static Class) -> Pin {
    let is_wider =
        |ty: &Type| matches!(ty.kind(), Kind::Object(base) if base != class && class.is_a(base));
    match output.ty.kind() {
        Kind::Object(_) if is_wider(output.ty) => code.cast_handle(&output, reference_to(class)).0,
        Kind::Option(option) if is_wider(option.inner()) => {
            let handle = code.convert_by_reflection(&output, option.inner());
            narrow(code, handle, class)
        }
        _ if element_of(output.ty).is_some_and(is_wider) => {
            code.convert_by_reflection(&output, Type::list_of(reference_to(class)))
        }
        _ => output,
    }
}

pub(super) fn call(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    if library::has_prefix_of(&check.node.name.text) {
        return library::check(check);
    }
    let (function, target) = find(check)?;
    let target = check.code.word(&target);
    check_access(check, function, target);
    let pins = function.pins(check.scope.class);
    let data_pin = |name: &str, is_input| {
        let is_it = |pin: &&FunctionPin| {
            pin.param().map_or(pin.name(), Param::name) == name && pin.is_input() == is_input
        };
        pins.iter().filter(|pin| pin.param().is_some() || !pin.is_exec()).find(is_it)
    };

    let call = Call::new(check.code, function, target, false);
    let params = function.params();
    let mut arguments = vec![None; params.len()];
    for (index, param) in params.iter().enumerate().filter(|(_, param)| param.is_input()) {
        if data_pin(param.name(), true).is_some_and(|pin| pin.is_exec() && pin.param().is_some()) {
            flow::entries_for(check, &call.slot(index));
            continue;
        }
        arguments[index] = argument(check, function, index);
        check.pass(param.name(), arguments[index].as_ref(), &call.slot(index));
    }
    let result = call.emit(check, &arguments);

    let mut outputs = Vec::new();
    for (index, param) in params.iter().enumerate().filter(|it| it.1.is_output()) {
        let name = param.name();
        outputs.extend(data_pin(name, false).map(|pin| (name, call.slot(index), Some(pin))));
    }
    outputs.extend(result.map(|result| {
        (FunctionPin::RETURN_VALUE, result, data_pin(FunctionPin::RETURN_VALUE, false))
    }));
    let (data, expanded): (Vec<_>, Vec<_>) =
        outputs.into_iter().partition(|it| it.2.is_some_and(|pin| !pin.is_exec()));
    for (name, output, pin) in data {
        let chooser = pin
            .and_then(FunctionPin::type_determined_by)
            .and_then(|input| function.param_index(input));
        let class = chooser.and_then(|index| arguments[index].as_ref()?.known_class());
        let output =
            class.into_iter().fold(output, |output, class| narrow(check.code, output, class));
        check.output(name, output);
    }
    Some(match &expanded[..] {
        [] if function.is_pure() => Flow::Pure,
        [] => check.then(),
        [(_, only, _)] => Flow::Choose(check.arms(only, ""), None),
        several => {
            let step = |(name, output, _): &(_, Pin, _)| {
                Flow::Choose(check.arms(output, &format!("{name}.")), None)
            };
            Flow::Sequence(several.iter().map(step).collect())
        }
    })
}

pub(super) fn call_parent(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let scope = check.scope;
    let name = scope.function.name();
    let missing = || fault(format!("no parent class has `{name}`; remove the node"));
    let parent = check.take(scope.function.overrides().ok_or_else(missing))?;
    let call = Call::new(check.code, parent, Word::THIS, true);
    let (params, mut arguments) = (parent.params(), Vec::new());
    for (index, (param, (_, own))) in params.iter().zip(&scope.variables).enumerate() {
        let is_given = param.is_input() && check.is_given(param.name());
        let argument =
            if is_given { check.given(param.name(), Some(param.ty())) } else { Some(own.clone()) };
        if param.is_input() {
            check.pass(param.name(), argument.as_ref(), &call.slot(index));
        }
        arguments.push(argument);
    }
    if let Some(result) = call.emit(check, &arguments) {
        check.output(FunctionPin::RETURN_VALUE, result);
    }
    for (index, param) in params.iter().enumerate().filter(|it| it.1.is_output()) {
        check.output(param.name(), call.slot(index));
    }
    Some(check.then())
}
