//! A function as a node in a graph editor.

use super::param::is_listed;
use super::{Function, FunctionFlags, Param};
use crate::reflect::{Class, ClassFlags, Kind, Meta, Type, Value};

/// Where a script's call gets the value of an input. See [`Function::argument_source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentSource {
    /// Its pin: the script must give it, unless it has a default.
    Pin,
    /// The pin, or the calling object if nothing is connected.
    PinOrCaller,
    /// There is no pin, and the value is the calling object.
    Caller,
    /// There is no pin, and the value is the parameter's default.
    Default,
}

/// What flows through a [`Pin`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PinKind {
    /// Control.
    Exec,
    /// A value of this type.
    Data(&'static Type),
}

/// One pin of the node that calls a function. See [`Function::pins`].
#[derive(Clone, Debug)]
pub struct Pin {
    name: &'static str,
    label: String,
    kind: PinKind,
    is_input: bool,
    param: Option<&'static Param>,
    defaults_to_self: bool,
    type_from: Option<&'static str>,
}

impl Pin {
    /// The name of the exec pin by which a node is entered.
    pub const EXECUTE: &'static str = "execute";
    /// The name of the exec pin by which a node is left.
    pub const THEN: &'static str = "then";
    /// The name of the pin for a method's object.
    pub const TARGET: &'static str = "target";
    /// The name of the pin for the result.
    pub const RETURN_VALUE: &'static str = "return_value";

    fn new(name: &'static str, kind: PinKind, is_input: bool) -> Self {
        let label = Meta::default().display_name_or(name);
        Self { name, label, kind, is_input, param: None, defaults_to_self: false, type_from: None }
    }

    /// A parameter's name, one of this type's constants, or the variant that an exec pin stands for.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The label to draw.
    #[must_use]
    pub fn display_name(&self) -> &str {
        &self.label
    }

    /// What flows through it.
    #[must_use]
    pub fn kind(&self) -> PinKind {
        self.kind
    }

    /// Whether it carries control and not a value.
    #[must_use]
    pub fn is_exec(&self) -> bool {
        self.kind == PinKind::Exec
    }

    /// Whether it is on the left of the node.
    #[must_use]
    pub fn is_input(&self) -> bool {
        self.is_input
    }

    /// The parameter that it stands for, or that it is one value of.
    #[must_use]
    pub fn param(&self) -> Option<&'static Param> {
        self.param
    }

    /// Whether an input is the calling object when nothing is connected to it.
    #[must_use]
    pub fn defaults_to_self(&self) -> bool {
        self.defaults_to_self
    }

    /// The value of an input when nothing is connected to it.
    #[must_use]
    pub fn default_value(&self) -> Option<Value> {
        self.param.filter(|_| self.is_input && !self.is_exec())?.default_value()
    }

    /// The input whose class narrows the type of this output, under `determines_output_type`.
    #[must_use]
    pub fn type_determined_by(&self) -> Option<&'static str> {
        self.type_from
    }

    /// One exec pin for each value that this data pin can have.
    fn expanded(self) -> Vec<Self> {
        let exec = |name, label| Self { name, label, kind: PinKind::Exec, ..self.clone() };
        match self.kind {
            PinKind::Data(ty) => match ty.as_enum() {
                Some(body) => {
                    let shown = body.variants().iter().filter(|it| !it.meta().has("hidden"));
                    shown.map(|variant| exec(variant.name(), variant.display_name())).collect()
                }
                None => vec![exec("true", "True".to_owned()), exec("false", "False".to_owned())],
            },
            PinKind::Exec => vec![self],
        }
    }
}

impl Class {
    pub(super) fn shows_world_context_pin(&self) -> bool {
        self.flags().contains(ClassFlags::SHOW_WORLD_CONTEXT_PIN)
    }
}

const EXPANDING: [&str; 2] = ["expand_enum_as_execs", "expand_bool_as_execs"];

impl Function {
    /// The pins that an editor draws for a call made by `caller`: inputs, then outputs, with the
    /// exec pins first in each. Hidden pins are left out.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[ufunction(blueprint_callable, world_context, meta(expand_bool_as_execs = return_value))]
    /// fn is_crowded(heap: &Heap, context: ObjectPtr<Object>, limit: usize) -> bool {
    ///     heap.world_of(context).is_some_and(|world| heap[world].actors().len() > limit)
    /// }
    ///
    /// let names = |caller| -> Vec<_> {
    ///     registry().function("is_crowded").unwrap().pins(caller).iter().map(|pin| pin.name()).collect()
    /// };
    /// assert_eq!(names(Actor::class()), ["execute", "limit", "true", "false"]);
    /// assert_eq!(names(Object::class()), ["execute", "context", "limit", "true", "false"]);
    /// ```
    #[must_use]
    pub fn pins(&self, caller: &'static Class) -> Vec<Pin> {
        let data = self.data_pins(caller);
        let (expanded, data): (Vec<_>, Vec<_>) = data.into_iter().partition(|it| self.expands(it));
        let mut pins: Vec<_> = expanded.into_iter().flat_map(Pin::expanded).collect();
        if !self.is_pure() {
            for (name, is_input) in [(Pin::EXECUTE, true), (Pin::THEN, false)] {
                if !pins.iter().any(|pin| pin.is_input == is_input) {
                    pins.push(Pin::new(name, PinKind::Exec, is_input));
                }
            }
        }
        pins.extend(data);
        pins.sort_by_cached_key(|pin| usize::from(!pin.is_input));
        pins
    }

    /// Whether its node has no exec pins, and runs whenever an output is read.
    #[must_use]
    pub fn is_pure(&self) -> bool {
        self.has(FunctionFlags::BLUEPRINT_PURE) && !EXPANDING.iter().any(|key| self.meta.has(key))
    }

    fn data_pins(&self, caller: &'static Class) -> Vec<Pin> {
        let mut pins: Vec<_> = self.target_pin(caller).into_iter().collect();
        for (index, param) in self.params.iter().enumerate() {
            let source = self.argument_source(index, Some(caller));
            let pin = |is_input| Pin {
                label: param.display_name(),
                param: Some(param),
                defaults_to_self: is_input && source == ArgumentSource::PinOrCaller,
                ..Pin::new(param.name, PinKind::Data(param.ty), is_input)
            };
            if matches!(source, ArgumentSource::Pin | ArgumentSource::PinOrCaller) {
                pins.extend(param.is_input().then(|| pin(true)));
                pins.extend(param.is_output().then(|| pin(false)));
            }
        }
        if let Some(ty) = self.returns() {
            let mut pin = Pin::new(Pin::RETURN_VALUE, PinKind::Data(ty), false);
            pin.label = self.meta.text("return_display_name").map_or(pin.label, str::to_owned);
            pins.push(pin);
        }
        for pin in &mut pins {
            pin.type_from = self.narrowing(pin);
        }
        pins
    }

    fn target_pin(&self, caller: &'static Class) -> Option<Pin> {
        let declared = std::iter::successors(Some(self), |function| function.overrides).last()?;
        let kind = match declared.owner {
            _ if self.has(FunctionFlags::STATIC) => return None,
            Some(class) => Kind::Object(class),
            None => Kind::Interface(declared.interface?),
        };
        let pin = Pin::new(Pin::TARGET, PinKind::Data(Type::reference(kind)?), true);
        Some(Pin { defaults_to_self: declared.dispatch(caller).is_some(), ..pin })
    }

    fn names_pin(&self, key: &str, pin: &Pin) -> bool {
        match pin.param {
            Some(param) => is_listed(self.meta, key, param.name),
            None if pin.is_input => false,
            None => [Pin::RETURN_VALUE, "ReturnValue", "return"]
                .iter()
                .any(|it| is_listed(self.meta, key, it)),
        }
    }

    fn expands(&self, pin: &Pin) -> bool {
        let is_read_side = pin.is_input && pin.param.is_some_and(Param::is_output);
        !is_read_side && EXPANDING.iter().any(|key| self.names_pin(key, pin))
    }

    fn narrowing(&self, pin: &Pin) -> Option<&'static str> {
        let input = self.meta.text("determines_output_type")?.trim_start_matches('_');
        let is_narrowed = if self.meta.has("dynamic_output_param") {
            self.names_pin("dynamic_output_param", pin)
        } else {
            pin.param.is_none()
        };
        (is_narrowed && !pin.is_input).then_some(input)
    }

    /// Where a node in a graph of `caller` gets the parameter `index` from.
    ///
    /// # Panics
    ///
    /// If there is no such parameter.
    #[must_use]
    pub fn argument_source(&self, index: usize, caller: Option<&'static Class>) -> ArgumentSource {
        let param = &self.params[index];
        let may_be_caller = param.takes_self || self.context == Some(index);
        let fitting = caller.filter(|class| may_be_caller && param.ty.check_target(class).is_ok());
        let &Param { is_hidden, takes_self, .. } = param;
        if self.context == Some(index) {
            let is_optional = takes_self || self.has(FunctionFlags::CALLABLE_WITHOUT_WORLD_CONTEXT);
            return match fitting {
                Some(class) if class.shows_world_context_pin() => ArgumentSource::Pin,
                Some(class) if class.provides_world() => ArgumentSource::Caller,
                Some(_) if is_optional => ArgumentSource::PinOrCaller,
                None if is_optional && caller.is_none() => ArgumentSource::PinOrCaller,
                _ => ArgumentSource::Pin,
            };
        }
        match (is_hidden, takes_self && fitting.is_some()) {
            (true, true) => ArgumentSource::Caller,
            (true, false) => ArgumentSource::Default,
            (false, true) => ArgumentSource::PinOrCaller,
            (false, false) => ArgumentSource::Pin,
        }
    }
}
