//! The functions of a class made at run time.

use super::function::Code;
use super::param::DefaultValue;
use super::table::Builder;
use super::{Direction, Function, FunctionFlags, Param};
use crate::reflect::rules::Untraced;
use crate::reflect::{Class, Interface, Meta, ObjectId, Type, Value, type_of};
use crate::{Error, ErrorKind, Heap, Result};

type SharedBody = dyn Fn(&Heap, ObjectId, &mut [Value]) -> Result<Value> + Send + Sync;
type ExclusiveBody = dyn Fn(&mut Heap, ObjectId, &mut [Value]) -> Result<Value> + Send + Sync;

/// A body made at run time. It gets the object and a frame.
///
/// It must leave each output in its slot, and return exactly the declared type, or `()` for none.
pub(crate) enum Body {
    Shared(Box<SharedBody>),
    Exclusive(Box<ExclusiveBody>),
}

impl Param {
    /// A parameter of a function made at run time.
    pub(crate) fn new(name: &'static str, ty: &'static Type, direction: Direction) -> Self {
        let (meta, default) = (Meta::default(), DefaultValue::None);
        Self { name, ty, direction, meta, default, is_hidden: false, takes_self: false }
    }

    /// `value` must be of the parameter's type.
    pub(crate) fn with_default(self, value: Value) -> Self {
        Self { default: DefaultValue::Fixed(Untraced::new(value)), ..self }
    }
}

/// A function to give to a class made at run time.
pub(crate) struct NewFunction {
    pub(crate) name: &'static str,
    pub(crate) params: Vec<Param>,
    pub(crate) returns: Option<&'static Type>,
    /// `EXCLUSIVE` is taken from the body. `VIRTUAL` or `EVENT` lets subclasses override it.
    pub(crate) flags: FunctionFlags,
    pub(crate) meta: Meta,
    pub(crate) body: Body,
}

impl NewFunction {
    /// An override of an inherited function, or the body of an interface's.
    pub(crate) fn overriding(function: &Function, body: Body) -> Self {
        let (name, params, returns) = (function.name, function.params.to_vec(), function.returns());
        Self { name, params, returns, flags: FunctionFlags::empty(), meta: Meta::default(), body }
    }

    fn into_function(self) -> Function {
        let mut flags = self.flags.with_implied();
        flags.set(FunctionFlags::EXCLUSIVE, matches!(self.body, Body::Exclusive(_)));
        Function {
            name: self.name,
            owner: None,
            interface: None,
            params: self.params.leak(),
            result: self.returns.unwrap_or(type_of::<()>()),
            flags,
            meta: self.meta,
            context: None,
            code: Code::RunTime(Box::leak(Box::new(self.body))),
            direct: &(),
            slot: 0,
            overrides: None,
            home: "",
            location: None,
        }
    }
}

/// Gives a class made at run time its functions and interfaces, before anything asks for either.
///
/// A function with an inherited name is an override. A function of one of `interfaces` that gets no
/// body does nothing. After an error the class is as it was.
pub(crate) fn define_functions(
    class: &'static Class,
    functions: Vec<NewFunction>,
    interfaces: &[&'static Interface],
) -> Result<()> {
    let mut builder = Builder::new(class);
    let mut functions: Vec<_> = functions.into_iter().map(NewFunction::into_function).collect();
    let mut new_interfaces: Vec<_> = interfaces.iter().flat_map(|it| it.ancestry()).collect();
    new_interfaces.retain(|it| class.parent().is_none_or(|parent| !it.is_implemented_by(parent)));
    new_interfaces.sort();
    new_interfaces.dedup();
    for &declared in new_interfaces.into_iter().flat_map(Interface::functions) {
        let given = functions.iter().position(|it| it.name == declared.name);
        match given.map(|index| functions.remove(index)) {
            Some(given) if !given.has_signature_of(declared) => {
                let message = format!("`{given}` must have the signature of `{declared}`");
                builder.faults.push(Error::new(ErrorKind::InvalidDeclaration, message));
            }
            given => {
                builder.add(Function { code: given.map_or(Code::None, |it| it.code), ..*declared });
            }
        }
    }
    functions.into_iter().for_each(|function| builder.add(function));
    if !builder.faults.is_empty() {
        let heading = format!("the functions of `{class}` are not valid");
        return Err(Error::several(ErrorKind::InvalidDeclaration, heading, builder.faults));
    }

    let mut table = Some(builder.finish());
    class.cached(|| table.take().expect("a cache builds at most once"));
    let implemented = class.interfaces_with(interfaces);
    if table.is_some() || interfaces.iter().any(|it| !implemented.contains(it)) {
        let message = format!("`{class}` was used before its functions were defined");
        return Err(Error::new(ErrorKind::InvalidDeclaration, message));
    }
    Ok(())
}
