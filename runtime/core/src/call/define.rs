//! The functions of a class made at run time.

use super::body::Code;
use super::param::DefaultValue;
use super::table::Builder;
use super::{Direction, Function, FunctionFlags, Param};
use crate::reflect::rules::Untraced;
use crate::reflect::{Class, Interface, Meta, Type, Value, type_of};
use crate::{Error, ErrorKind, Result};

impl Param {
    /// A parameter of a function made at run time. `default` must be of the type `ty`.
    pub(crate) fn new(
        name: &'static str,
        ty: &'static Type,
        direction: Direction,
        default: Option<Value>,
    ) -> Self {
        let default =
            default.map_or(DefaultValue::None, |it| DefaultValue::Fixed(Untraced::new(it)));
        let meta = Meta::default();
        Self { name, ty, direction, meta, default, is_hidden: false, takes_self: false }
    }
}

impl Function {
    /// A function for [`define_functions`], which waits for [`Self::set_body`].
    pub(crate) fn new(
        name: &'static str,
        params: &'static [Param],
        returns: Option<&'static Type>,
        flags: FunctionFlags,
        meta: Meta,
    ) -> Self {
        let mut flags = (flags | meta.flags()).with_implied();
        flags.set(FunctionFlags::FINAL, meta.has("sealed_event"));
        Self {
            name,
            owner: None,
            interface: None,
            params,
            result: returns.unwrap_or(type_of::<()>()),
            flags,
            meta,
            context: None,
            code: Code::RunTime(Box::leak(Box::default())),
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
    mut functions: Vec<Function>,
    interfaces: &[&'static Interface],
) -> Result<()> {
    let mut builder = Builder::new(class);
    let mut new_interfaces: Vec<_> = interfaces.iter().flat_map(|it| it.ancestry()).collect();
    new_interfaces.retain(|it| class.parent().is_none_or(|parent| !it.is_implemented_by(parent)));
    new_interfaces.sort_unstable();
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
