//! The nodes that call a function.

use super::code::{Code, Operand, Pin, Writing, element_of};
use super::{Check, Flow, fault, flow, object, reference_to};
use crate::blueprint::asset::SELF;
use crate::blueprint::library;
use crate::blueprint::run::{Access, Cell, Machine, Place, Register, Root, Word, fail};
use crate::call::{Function, FunctionFlags, Param, Pin as FunctionPin, Source};
use crate::name::lookup;
use crate::reflect::{Class, Kind, ObjectId, Type, View};
use crate::world::NetMode;
use crate::{Error, ErrorKind, Heap, Result, Value, registry};

/// A call whose function, object and frame were chosen when the graph was compiled.
struct Bound {
    function: &'static Function,
    target: Word,
    /// Whether the object's class chooses the body.
    is_virtual: bool,
    /// The cells of the arguments.
    frame: std::ops::Range<usize>,
    result: Option<Register>,
}

/// Whether the net mode of the world of `object` keeps a script from running a function with `flags`.
#[inline]
pub(in crate::blueprint) fn is_skipped(
    flags: FunctionFlags,
    heap: &Heap,
    object: ObjectId,
) -> bool {
    let (authority, cosmetic) =
        (FunctionFlags::BLUEPRINT_AUTHORITY_ONLY, FunctionFlags::BLUEPRINT_COSMETIC);
    flags.intersects(authority | cosmetic)
        && match heap.net_mode_of(object) {
            NetMode::Client => flags.contains(authority),
            NetMode::Server => flags.contains(cosmetic),
            _ => false,
        }
}

impl Bound {
    #[inline]
    fn run(&self, machine: &mut Machine<'_>) -> Result<()> {
        let (this, mut function) = (machine.handle(self.target), self.function);
        if self.is_virtual {
            let class = machine.target(self.target)?;
            let lacks_it = || {
                fail(format!("the target is a `{class}`, which has no `{}`", self.function.name()))
            };
            function = function.dispatch(class).ok_or_else(lacks_it)?;
        }
        let frame = &mut machine.frame.cells[self.frame.clone()];
        let result = match &mut machine.heap {
            heap if is_skipped(function.flags(), heap.get(), this) => function.default_result(),
            Access::Exclusive(heap) => function.run(heap, this, frame)?,
            Access::Shared(heap) => function.run_shared(heap, this, frame)?,
        };
        if let Some(register) = self.result {
            machine.put(register, result);
        }
        Ok(())
    }
}

/// A call in the making.
struct Call {
    bound: Bound,
    /// Where each argument goes, and where each output is afterwards.
    slots: Vec<Pin>,
}

impl Call {
    /// A static function gets the graph's own object as `target`.
    fn new(code: &mut Code, function: &'static Function, target: Word, is_virtual: bool) -> Self {
        let first = code.program.cells.len();
        let slot =
            |param: &Param| Pin::in_register(param.ty(), Register::Cell(code.new_cell(param.ty())));
        let slots: Vec<_> = function.params().iter().map(slot).collect();
        let frame = first..first + slots.len();
        Self { bound: Bound { function, target, is_virtual, frame, result: None }, slots }
    }

    /// Emits the call, and returns the pin of its result. Each output goes to the variable that is
    /// its entry in `arguments`, even if the call fails.
    fn emit(self, check: &mut Check<'_, '_, '_>, arguments: &[Option<Pin>]) -> Option<Pin> {
        let mut bound = self.bound;
        let mut loans = Vec::new();
        for ((param, slot), argument) in
            bound.function.params().iter().zip(self.slots).zip(arguments)
        {
            let variable = argument.as_ref().filter(|_| param.is_output());
            loans.extend(variable.and_then(|it| Loan::new(check, param.name(), slot, it)));
        }
        let code = &mut *check.code;
        for (index, param) in bound.function.params().iter().enumerate() {
            if !param.is_input() {
                code.reset(Cell((bound.frame.start + index) as u32));
            }
        }
        let (register, result) = bound.function.returns().map(|ty| code.result(ty)).unzip();
        bound.result = register;
        if loans.is_empty() {
            code.routine(move |machine| bound.run(machine));
            return result;
        }
        code.routine(move |machine| {
            machine.failure = bound.run(machine).err();
            Ok(())
        });
        loans.into_iter().for_each(|loan| loan.write_back(check));
        check.code.routine(|machine| machine.failure.take().map_or(Ok(()), Err));
        result
    }
}

/// A variable that is linked to a `ref` parameter. The function works on a copy, in `slot`.
struct Loan<'a> {
    name: &'static str,
    slot: Pin,
    variable: &'a Pin,
    /// What it held before the call, if it is in an object, where the function can reach it too.
    before: Option<Cell>,
}

impl<'a> Loan<'a> {
    /// `slot` must have been filled.
    fn new(
        check: &mut Check<'_, '_, '_>,
        name: &'static str,
        slot: Pin,
        variable: &'a Pin,
    ) -> Option<Self> {
        if let Writing::Forbidden(error) = &variable.writing {
            check.fault_on(name, error.clone());
        }
        if !matches!(variable.writing, Writing::Allowed) {
            return None;
        }
        let is_property =
            matches!(variable.at, Operand::Place(Place { root: Root::Object(_), .. }));
        // A link of the wrong type has had its fault.
        let before = (is_property && super::converts(variable.ty, slot.ty)).then(|| {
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
                let (now, lent) = (machine.read(&now)?, machine.read(&copy)?);
                let before = machine.frame.cells[before.0 as usize].as_ref();
                if now == before || now == lent {
                    return Ok(());
                }
                if lent != before {
                    return Err(fail(format!(
                        "the call changed one property both through `{name}` and directly; \
                         link a local variable to `{name}`, and `set` the property from that"
                    )));
                }
                let now = now.to_value();
                machine.write(&copy)?.replace(now).map(drop)
            });
        }
        let changed = check.fit(name, Some(&slot), variable.ty);
        check.code.assign(&changed, variable);
    }
}

/// Calls a getter or a setter.
pub(super) fn simple(
    check: &mut Check<'_, '_, '_>,
    function: &'static Function,
    target: Word,
    arguments: &[Pin],
) -> Option<Pin> {
    let call = Call::new(check.code, function, target, true);
    for (argument, slot) in arguments.iter().zip(&call.slots) {
        let argument = check.fit("value", Some(argument), slot.ty);
        check.code.assign(&argument, slot);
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
        let message = format!("`{name}` is neither a function of `{class}` nor a free one; ");
        let name = name.to_owned();
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            let callable = class.functions().iter().copied().chain(registry().functions());
            let names = callable
                .filter(|it| it.flags().contains(FunctionFlags::BLUEPRINT_CALLABLE))
                .map(Function::name);
            library::hint(&name).unwrap_or_else(|| match &lookup::nearest(&name, names)[..] {
                [] => format!(
                    "if it is a method of another class, link that object to `{}`",
                    FunctionPin::TARGET
                ),
                near => format!("did you mean `{}`?", near.join("` or `")),
            })
        })
    })
}

pub(super) fn find_on(target: &'static Type, name: &str) -> Result<&'static Function> {
    match target.kind() {
        _ if name.contains(['.', ':']) => registry().find_function(name),
        Kind::Interface(interface) => interface.function(name).ok_or_else(|| {
            let hint = lookup::suggest(
                name,
                interface.ancestry().flat_map(|it| it.functions()).map(|it| it.name()),
            );
            Error::new(
                ErrorKind::NotFound,
                format!("`{}` has no function `{name}`{hint}", interface.name()),
            )
        }),
        Kind::Object(class) => class.function(name).ok_or_else(|| {
            let (message, name) =
                (format!("`{class}` has no function `{name}`; "), name.to_owned());
            Error::new(ErrorKind::NotFound, message).with_hint(move || {
                match &lookup::nearest(&name, class.functions().iter().map(|it| it.name()))[..] {
                    [] => "if a subclass has it, put a `cast` node before the target".to_owned(),
                    near => format!("did you mean `{}`?", near.join("` or `")),
                }
            })
        }),
        _ => unreachable!("the target is a handle"),
    }
}

/// The node's function, and the object that it is called on. That comes from `target`, unless the
/// function has a parameter of that name; `self` always means the object.
fn find(check: &mut Check<'_, '_, '_>) -> Option<(&'static Function, Pin)> {
    let name = &*check.node.name.it;
    let takes_target = |function: &Function| function.position(FunctionPin::TARGET).is_some();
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
        check.fault_on(
            pin,
            fault(format!("`{name}` has a parameter of this name; link its object to `{SELF}`")),
        );
        return None;
    }
    if function.flags().contains(FunctionFlags::STATIC) {
        if is_linked {
            check.fault_on(
                pin,
                fault(format!("`{name}` is not called on an object; remove this input")),
            );
        }
        return Some((function, check.scope.this.clone()));
    }
    check.offers(pin);
    let receiver = match (function.owner(), function.interface()) {
        (Some(class), _) => reference_to(class),
        (None, interface) => Type::reference(Kind::Interface(interface?))?,
    };
    let target = if is_linked || super::converts(target.ty, receiver) {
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
    let declarer =
        std::iter::successors(Some(function), |it| it.overrides()).last().and_then(Function::owner);
    let is_own = target == Word::THIS && declarer.is_none_or(|owner| check.scope.class.is_a(owner));
    let why = if !function.flags().contains(FunctionFlags::BLUEPRINT_CALLABLE) {
        Some("mark it `blueprint_callable` or `blueprint_pure`")
    } else if meta.has("blueprint_internal_use_only") {
        Some("it is `blueprint_internal_use_only`; call another function")
    } else if meta.has("blueprint_protected") && !is_own {
        Some("it is `blueprint_protected`; call it only on the graph's own object")
    } else {
        None
    };
    if let Some(why) = why {
        check.fault(Error::new(
            ErrorKind::NotAllowed,
            format!("a script cannot call `{name}` here: {why}"),
        ));
    }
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
    let source = function.source(index, Some(class));
    let is_context = function.world_context().is_some_and(|context| std::ptr::eq(context, param));
    let is_given =
        matches!(source, Source::Pin | Source::PinOrCaller) && check.offers(param.name());
    match (source, param.default_value()) {
        _ if is_given => check.given(param.name(), Some(param.ty())),
        (Source::Caller | Source::PinOrCaller, _) => Some(check.scope.this.clone()),
        _ if is_context => {
            check.fault_on(param.name(), object::no_world(class));
            None
        }
        (_, Some(default)) => Some(check.code.constant(default)),
        (Source::Default, None) => Some(check.code.constant(Value::default_of(param.ty()))),
        (Source::Pin, None) => check.given(param.name(), Some(param.ty())),
    }
}

/// The class that an argument is known to be, or to be an object of.
pub(super) fn known_class(argument: &Pin) -> Option<&'static Class> {
    if let Operand::Place(place) = &argument.at
        && let Root::Constant(constant) = place.root
        && let View::Class(Some(class)) = constant.as_ref().view()
    {
        return Some(class);
    }
    match argument.ty.kind() {
        Kind::Class(class) | Kind::SoftClass(class) | Kind::Object(class) | Kind::Soft(class) => {
            Some(class)
        }
        _ => None,
    }
}

/// An output, or each element of it, as an object of `class`.
fn narrow(code: &mut Code, output: Pin, class: &'static Class) -> Pin {
    let is_wider =
        |ty: &Type| matches!(ty.kind(), Kind::Object(base) if base != class && class.is_a(base));
    match output.ty.kind() {
        Kind::Object(_) if is_wider(output.ty) => {
            object::cast_handle(code, &output, reference_to(class)).0
        }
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
    if library::has_shelf_for(&check.node.name.it) {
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

    let call =
        Call::new(check.code, function, target, !function.flags().contains(FunctionFlags::STATIC));
    let (params, slots) = (function.params(), call.slots.clone());
    let mut arguments = vec![None; params.len()];
    for (index, param) in params.iter().enumerate().filter(|(_, param)| param.is_input()) {
        if data_pin(param.name(), true).is_some_and(|pin| pin.is_exec() && pin.param().is_some()) {
            flow::entries_for(check, &slots[index]);
            continue;
        }
        arguments[index] = argument(check, function, index);
        let fitted = check.fit(param.name(), arguments[index].as_ref(), param.ty());
        check.code.assign(&fitted, &slots[index]);
    }
    let result = call.emit(check, &arguments);

    let mut outputs = Vec::new();
    for (param, slot) in params.iter().zip(slots).filter(|it| it.0.is_output()) {
        outputs.extend(data_pin(param.name(), false).map(|pin| (param.name(), slot, Some(pin))));
    }
    outputs.extend(result.map(|result| {
        (FunctionPin::RETURN_VALUE, result, data_pin(FunctionPin::RETURN_VALUE, false))
    }));
    let (data, expanded): (Vec<_>, Vec<_>) =
        outputs.into_iter().partition(|it| it.2.is_some_and(|pin| !pin.is_exec()));
    for (name, output, pin) in data {
        let chooser = pin
            .and_then(FunctionPin::type_determined_by)
            .and_then(|input| function.position(input));
        let class = chooser.and_then(|index| known_class(arguments[index].as_ref()?));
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
            Flow::Steps(several.iter().map(step).collect())
        }
    })
}

pub(super) fn call_parent(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let scope = check.scope;
    let name = scope.function.name();
    let parent = scope
        .function
        .overrides()
        .ok_or_else(|| fault(format!("no parent class has `{name}`; remove the node")));
    let parent = check.take(parent)?;
    let call = Call::new(check.code, parent, Word::THIS, false);
    let (params, slots) = (parent.params(), call.slots.clone());
    let mut arguments = Vec::new();
    for ((param, slot), (_, own)) in params.iter().zip(&slots).zip(&scope.variables) {
        let is_given = param.is_input() && check.offers(param.name());
        let argument =
            if is_given { check.given(param.name(), Some(param.ty())) } else { Some(own.clone()) };
        if param.is_input() {
            let fitted = check.fit(param.name(), argument.as_ref(), param.ty());
            check.code.assign(&fitted, slot);
        }
        arguments.push(argument);
    }
    if let Some(result) = call.emit(check, &arguments) {
        check.output(FunctionPin::RETURN_VALUE, result);
    }
    for (param, slot) in params.iter().zip(slots).filter(|it| it.0.is_output()) {
        check.output(param.name(), slot);
    }
    Some(check.then())
}
