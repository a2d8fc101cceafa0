//! Types and functions as they are written, before any name in them is looked up.
//!
//! Programs use the methods. The fields are for the readers and writers of script files.

use std::sync::Arc;

use super::constant::{Constant, Token};
use super::faults::{Faults, Site};
use super::specifier::Settings;
use crate::call::{Body, Function, HeapAccess};
use crate::{ObjectId, Result, Value};

/// A class or a struct to be made at run time, whose functions are `F`s.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct TypeDef<F = ClosureFunction> {
    /// Its name, without the package.
    pub name: Token,
    /// Whether it is a class and not a struct.
    pub is_class: bool,
    /// The name or the path of its parent.
    pub extends: Option<Token>,
    /// The names of its interfaces.
    pub implements: Vec<Token>,
    /// Its specifiers.
    pub specifiers: Settings,
    /// Its own properties.
    pub variables: Vec<Variable>,
    /// The components that it adds, and those whose class it changes.
    pub components: Vec<Component>,
    /// Changed defaults of inherited properties and of components, by path.
    pub defaults: Settings,
    /// Its functions.
    pub functions: Vec<F>,
}

impl<F> TypeDef<F> {
    /// A class that extends the `blueprintable` class with the name or path `parent`.
    pub fn class(name: &str, parent: &str) -> Self {
        Self { is_class: true, ..Self::structure(name).extends(parent) }
    }

    /// A struct.
    pub fn structure(name: &str) -> Self {
        let (extends, implements, specifiers, variables, defaults, functions) = Default::default();
        let (name, is_class) = (name.into(), false);
        let components = Vec::new();
        Self {
            name,
            is_class,
            extends,
            implements,
            specifiers,
            variables,
            components,
            defaults,
            functions,
        }
    }

    /// Names the type that it extends.
    pub fn extends(mut self, parent: &str) -> Self {
        self.extends = Some(parent.into());
        self
    }

    /// Adds an interface to a class, whose functions it may then override.
    pub fn implements(mut self, interface: &str) -> Self {
        self.implements.push(interface.into());
        self
    }

    /// Adds a specifier, such as `("abstract", true)`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((key.into(), Constant::of(value)));
        self
    }

    /// Adds a property.
    pub fn variable(mut self, variable: impl Into<Variable>) -> Self {
        self.variables.push(variable.into());
        self
    }

    /// Adds a component to an actor class.
    pub fn component(mut self, component: impl Into<Component>) -> Self {
        self.components.push(component.into());
        self
    }

    /// Changes the default of an inherited property, or with a path such as `lamp.radius` of a component's.
    pub fn default_value(mut self, property: &str, value: impl Into<Value>) -> Self {
        self.defaults.push((property.into(), Constant::of(value)));
        self
    }

    /// Adds a function to a class.
    pub fn function(mut self, function: F) -> Self {
        self.functions.push(function);
        self
    }
}

/// A property of a [`TypeDef`], or a parameter or a local variable of a function.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: Token,
    /// Its type, as it is written in Rust.
    pub ty: Token,
    /// Its first value.
    pub default: Option<Constant>,
    /// Its specifiers.
    pub specifiers: Settings,
}

impl Variable {
    /// A variable whose type is written as in Rust, such as `Vec<ObjectPtr<Actor>>`.
    pub fn new(name: &str, ty: &str) -> Self {
        Self { name: name.into(), ty: ty.into(), default: None, specifiers: Vec::new() }
    }

    /// Gives its first value.
    pub fn default_value(mut self, value: impl Into<Value>) -> Self {
        self.default = Some(Constant::of(value));
        self
    }

    /// Adds a specifier, such as `("save_game", true)` or `("category", "Door")`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((key.into(), Constant::of(value)));
        self
    }
}

/// From a name and a type.
impl From<(&str, &str)> for Variable {
    fn from((name, ty): (&str, &str)) -> Self {
        Self::new(name, ty)
    }
}

/// A component that each actor of a class is born with, in a `default_subobject` property.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Component {
    /// The name of the property, and of the component.
    pub name: Token,
    /// The name or the path of its class.
    pub class: Token,
    /// Whether it only changes the class of an inherited component.
    pub is_override: bool,
    /// The specifiers of the property, which is `visible_anywhere` and `blueprint_read_only` unless
    /// they say otherwise.
    pub specifiers: Settings,
}

impl Component {
    /// A new component of a subclass of [`ActorComponent`](crate::ActorComponent).
    pub fn new(name: &str, class: &str) -> Self {
        Self { name: name.into(), class: class.into(), is_override: false, specifiers: Vec::new() }
    }

    /// Makes the inherited component `name` of `class`, which extends the class that it had.
    pub fn overriding(name: &str, class: &str) -> Self {
        Self { is_override: true, ..Self::new(name, class) }
    }

    /// Adds a specifier, such as `("category", "Light")`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((key.into(), Constant::of(value)));
        self
    }
}

/// From a name and a class.
impl From<(&str, &str)> for Component {
    fn from((name, class): (&str, &str)) -> Self {
        Self::new(name, class)
    }
}

/// A function without its body. It may change the heap, unless it is `const` or `blueprint_pure`.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct FunctionDef {
    /// Its name.
    pub name: Token,
    /// Its specifiers.
    pub specifiers: Settings,
    /// The parameters that come first in its frame.
    pub inputs: Vec<Variable>,
    /// The parameters that follow those.
    pub outputs: Vec<Variable>,
    /// The type of its result.
    pub returns: Option<Token>,
}

impl FunctionDef {
    /// A new function.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The override of an inherited event or of a function of an interface, whose signature it takes.
    pub fn overriding(name: &str) -> Self {
        Self::new(name).specifier("override", true)
    }

    /// Adds a specifier, such as `("blueprint_pure", true)`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((key.into(), Constant::of(value)));
        self
    }

    /// Adds an input parameter.
    pub fn input(mut self, parameter: impl Into<Variable>) -> Self {
        self.inputs.push(parameter.into());
        self
    }

    /// Adds an output parameter.
    pub fn output(mut self, parameter: impl Into<Variable>) -> Self {
        self.outputs.push(parameter.into());
        self
    }

    /// Gives the type of the result.
    pub fn returns(mut self, ty: &str) -> Self {
        self.returns = Some(ty.into());
        self
    }

    /// Completes it with a closure, which keeps the rules of a [`Body`]. But its result and outputs
    /// are [converted](crate::Heap::convert) to their declared types, since Rust cannot name one such
    /// as `ObjectPtr<Goblin>` for a class that is made at run time.
    pub fn body(
        self,
        body: impl Fn(HeapAccess<'_>, ObjectId, &mut [Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> ClosureFunction {
        ClosureFunction { definition: self, body: Arc::new(Box::new(body)) }
    }
}

/// A function in some language.
pub trait FunctionSource {
    /// Its name, signature and specifiers.
    fn definition(&self) -> &FunctionDef;

    /// Makes the body of `function`, or adds faults at `site`. By now every type and function of the
    /// package exists, and this thread finds them in the registry.
    fn compile(
        &self,
        function: &'static Function,
        site: Site<'_>,
        faults: &mut Faults<'_>,
    ) -> Option<Body>;
}

/// A function whose body is a Rust closure. [`FunctionDef::body`] makes one.
#[derive(Clone)]
pub struct ClosureFunction {
    definition: FunctionDef,
    body: Arc<Body>,
}

impl FunctionSource for ClosureFunction {
    fn definition(&self) -> &FunctionDef {
        &self.definition
    }

    fn compile(
        &self,
        function: &'static Function,
        _: Site<'_>,
        _: &mut Faults<'_>,
    ) -> Option<Body> {
        let body = Arc::clone(&self.body);
        Some(Box::new(move |mut heap, this, frame| {
            let mut result = body(heap.reborrow(), this, frame);
            for (value, param) in frame.iter_mut().zip(function.params()) {
                if param.is_output() && value.ty() != param.ty() {
                    let given = std::mem::replace(value, Value::default_of(param.ty()));
                    match heap.convert(given, param.ty()) {
                        Ok(converted) => *value = converted,
                        Err(error) => {
                            let place = format!("the output `{}` of `{function}`", param.name());
                            result = result.and(Err(error.context(place)));
                        }
                    }
                }
            }
            match (result?, function.returns()) {
                (value, Some(ty)) if value.ty() != ty => heap
                    .convert(value, ty)
                    .map_err(|error| error.context(format_args!("the result of `{function}`"))),
                (value, _) => Ok(value),
            }
        }))
    }
}

impl std::fmt::Debug for ClosureFunction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.definition.fmt(f)
    }
}
