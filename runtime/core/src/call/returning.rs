//! The result of a call by name, as the type that the caller asks for.

use super::Function;
use super::thunk::Parameter;
use crate::reflect::{Kind, Reflect, Type, Value, type_of};
use crate::{Collector, Error, ErrorKind, Heap, Result};

mod sealed {
    use super::{Collector, Heap, Result, Type, Value};

    pub trait CallResult: Sized + 'static {
        /// `None` if any type will do.
        const WANTED: Option<&'static Type>;

        fn from_result(value: Value, heap: &Heap) -> Result<Self>;
        fn add_roots(&self, collector: &mut Collector);
    }
}

/// What a call by name can return: any reflected type, or a [`Value`]. `()` discards the result.
#[diagnostic::on_unimplemented(
    message = "a call by name cannot return a `{Self}`",
    note = "ask for a reflected type or a `Value`; for a function that returns `Result<T>`, ask for `T`"
)]
pub trait CallResult: sealed::CallResult {}

#[diagnostic::do_not_recommend]
impl<T: sealed::CallResult> CallResult for T {}

impl sealed::CallResult for Value {
    const WANTED: Option<&'static Type> = None;

    #[inline]
    fn from_result(value: Value, _: &Heap) -> Result<Self> {
        Ok(value)
    }

    fn add_roots(&self, collector: &mut Collector) {
        collector.add_reflected(self.as_ref());
    }
}

impl<T: Reflect> sealed::CallResult for T {
    const WANTED: Option<&'static Type> = Some(type_of::<T>());

    fn add_roots(&self, collector: &mut Collector) {
        collector.add_value(self);
    }

    #[inline]
    fn from_result(value: Value, heap: &Heap) -> Result<T> {
        value.take().or_else(|other| {
            let converted = convert_result(other, type_of::<T>(), heap);
            converted.map(|mut value| T::take(&mut value))
        })
    }
}

fn convert_result(value: Value, to: &'static Type, heap: &Heap) -> Result<Value> {
    if to.is::<()>() {
        return Ok(Value::new(()));
    }
    value
        .convert(to, heap)
        .map_err(|error| error.context("the function ran, but its result does not fit"))
}

impl Function {
    /// Refuses a result type that no value could be converted to, while the body has not yet run.
    pub(super) fn check_result(&self, wanted: &'static Type) -> Result<()> {
        match (family(self.result), family(wanted)) {
            (Some(given), Some(asked)) if given != asked && !wanted.is::<()>() => {
                let message =
                    format!("`{self}` does not return a `{wanted}`; ask for `{}`", self.result);
                Err(Error::new(ErrorKind::TypeMismatch, message))
            }
            _ => Ok(()),
        }
    }
}

#[derive(PartialEq)]
enum Family {
    Bool,
    Number,
    /// Strings, and whatever a string can name.
    Text,
    Sequence,
    Map,
    Tuple,
    Struct,
}

/// Conversion never crosses from one family to another. A wrapper has none.
fn family(ty: &Type) -> Option<Family> {
    Some(match ty.kind() {
        Kind::Bool => Family::Bool,
        Kind::Number(_) => Family::Number,
        Kind::Array(_) | Kind::List(_) | Kind::Set(_) => Family::Sequence,
        Kind::Map(_) => Family::Map,
        Kind::Tuple(_) => Family::Tuple,
        Kind::Struct(_) | Kind::InstancedStruct(_) => Family::Struct,
        Kind::Option(_) | Kind::Box(_) | Kind::Adapted(_) => return None,
        _ => Family::Text,
    })
}
