//! The forms in which a call by name takes arguments and gives a result.

use std::convert::identity;

use super::site::direct;
use super::thunk::Parameter;
use super::{Function, FunctionFlags, Param};
use crate::name::lookup::loosely_equal;
use crate::reflect::{Class, Object, ObjectId, ObjectPtr, Reflect, Text, Type, Value, type_of};
use crate::{Collector, Heap, Name, Result};

mod sealed {
    use super::{Collector, Function, Heap, ObjectId, Result, Value};

    /// The arguments of one call, with their types erased.
    pub struct Supplied<'a> {
        pub positional: &'a mut [Value],
        /// A bit for each positional argument that is a `&mut`, and must get its output back.
        pub lent: u32,
        pub named: &'a [(String, Value)],
        /// Where to leave every output, under its parameter's name.
        pub outputs: Option<&'a mut Vec<(&'static str, Value)>>,
    }

    impl<'a> Supplied<'a> {
        #[inline]
        pub fn positional(positional: &'a mut [Value], lent: u32) -> Self {
            Self { positional, lent, named: &[], outputs: None }
        }
    }

    pub trait Argument {
        const IS_LENT: bool = false;
        type Rest;
        /// The type of the Rust parameter that could take this as it is.
        type Direct: 'static;

        fn into_direct(self) -> Self::Direct;
        fn split(self) -> (Value, Self::Rest);

        #[inline]
        fn give_back(_rest: Self::Rest, _slot: &mut Value) {}
    }

    /// Stands for an argument that always needs a frame. No function takes one.
    pub struct Indirect;

    pub trait Arguments: Sized {
        /// Calls the Rust body with no frame, if these and `R` are exactly its types.
        #[inline]
        fn call_direct<R: CallResult>(
            self,
            _: &Function,
            _: &mut Heap,
            _: ObjectId,
        ) -> Result<R, Self> {
            Err(self)
        }

        fn supply(self, call: impl FnOnce(Supplied<'_>) -> Result<Value>) -> Result<Value>;
    }

    pub trait CallResult: Sized + 'static {
        /// `None` if any type will do.
        const WANTED: Option<&'static super::Type>;

        fn from_result(value: Value, heap: &Heap) -> Result<Self>;
        fn spare(&self, collector: &mut Collector);
    }
}

use sealed::Indirect;
pub(super) use sealed::Supplied;

/// One argument of a call by name.
///
/// It is any reflected value, a [`Value`], a `&str` or a slice. An output is a `&mut` to a number,
/// a `bool`, a text type, a `Vec`, an `Option` or a handle, or an [`Out`] for any other type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a call by name",
    note = "pass a reflected type by value; lend your own struct or enum for an output as `Out(&mut value)`"
)]
pub trait Argument: sealed::Argument {}

#[diagnostic::do_not_recommend]
impl<T: sealed::Argument> Argument for T {}

/// Lends a value to a `&mut` parameter of a call by name.
///
/// A plain `&mut` does the same for the standard types, but Rust's coherence rules keep that from
/// extending to yours.
#[derive(Debug)]
pub struct Out<'a, T>(pub &'a mut T);

impl<T: Reflect> sealed::Argument for Out<'_, T> {
    const IS_LENT: bool = true;
    type Rest = Self;
    type Direct = Indirect;

    fn into_direct(self) -> Indirect {
        Indirect
    }

    #[inline]
    fn split(self) -> (Value, Self) {
        (Value::new(self.0.clone()), self)
    }

    #[inline]
    fn give_back(rest: Self, slot: &mut Value) {
        std::mem::swap(rest.0, T::borrow(slot));
    }
}

macro_rules! inputs {
    ($([$($generics:tt)*] $ty:ty => $direct:ty = $convert:expr;)*) => {$(
        impl<$($generics)*> sealed::Argument for $ty {
            type Rest = ();
            type Direct = $direct;

            #[inline]
            fn into_direct(self) -> $direct {
                $convert(self)
            }

            #[inline]
            fn split(self) -> (Value, ()) {
                (self.into_direct().into(), ())
            }
        }
    )*};
}

inputs! {
    [T: Reflect] T => T = identity;
    [] Value => Value = identity;
    [] ObjectId => ObjectPtr<Object> = ObjectPtr::from;
    [] &str => String = str::to_owned;
    [] &'static Class => Value = Value::from;
    [T: Reflect] &[T] => Vec<T> = <[T]>::to_vec;
}

macro_rules! references {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        inputs!([$($generics)*] &$ty => $ty = Clone::clone;);

        impl<'a, $($generics)*> sealed::Argument for &'a mut $ty {
            const IS_LENT: bool = true;
            type Rest = Out<'a, $ty>;
            type Direct = Indirect;

            fn into_direct(self) -> Indirect {
                Indirect
            }

            #[inline]
            fn split(self) -> (Value, Self::Rest) {
                sealed::Argument::split(Out(self))
            }

            #[inline]
            fn give_back(rest: Self::Rest, slot: &mut Value) {
                Out::give_back(rest, slot);
            }
        }
    )*};
}

references! {
    [] i8; [] i16; [] i32; [] i64; [] i128; [] isize; [] f32; [] f64;
    [] u8; [] u16; [] u32; [] u64; [] u128; [] usize; [] bool; [] char;
    [] String; [] Name; [] Text;
    [T: Reflect] Vec<T>; [T: Reflect] Option<T>; [T: crate::UClass] ObjectPtr<T>;
    [T: Reflect, const N: usize] [T; N];
}

/// The arguments of a call by name: a tuple of up to 16 [`Argument`]s, a `Vec<Value>`, or
/// [`CallArgs`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arguments",
    note = "write the arguments as a tuple: `()`, `(3,)` or `(\"potion\", 3)`"
)]
pub trait Arguments: sealed::Arguments {}

macro_rules! tuples {
    () => { tuples!(@impl); };
    ($head:ident $head_value:ident $($ty:ident $value:ident)*) => {
        tuples!(@impl $head $head_value $($ty $value)*);
        tuples!($($ty $value)*);
    };
    (@impl $($ty:ident $value:ident)*) => {
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {}

        impl<$($ty: Argument),*> sealed::Arguments for ($($ty,)*) {
            #[inline(always)]
            fn call_direct<R: sealed::CallResult>(
                self,
                function: &Function,
                heap: &mut Heap,
                this: ObjectId,
            ) -> Result<R, Self> {
                let ($($value,)*) = self;
                if !function.has(FunctionFlags::EXCLUSIVE) {
                    return match direct::<fn(&Heap, ObjectId, $($ty::Direct),*) -> R>(function) {
                        Some(body) => Ok(body(heap, this, $($value.into_direct()),*)),
                        None => Err(($($value,)*)),
                    };
                }
                let Some(body) = direct::<fn(&mut Heap, ObjectId, $($ty::Direct),*) -> R>(function)
                else {
                    return Err(($($value,)*));
                };
                let result = heap.defer_collection(|heap| body(heap, this, $($value.into_direct()),*));
                heap.run_deferred_collection(|collector| result.spare(collector));
                Ok(result)
            }

            #[inline]
            #[allow(non_snake_case, reason = "each slot is named after its type")]
            fn supply(self, call: impl FnOnce(Supplied<'_>) -> Result<Value>) -> Result<Value> {
                let ($($value,)*) = self;
                $(let ($ty, $value) = $value.split();)*
                let mut frame = [$($ty),*];
                let lent = const { bits(&[$($ty::IS_LENT),*]) };
                let result = call(Supplied::positional(&mut frame, lent));
                let [$($ty),*] = &mut frame;
                $(<$ty>::give_back($value, $ty);)*
                result
            }
        }
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k L l M m N n O o P p);

const fn bits(flags: &[bool]) -> u32 {
    match flags {
        [] => 0,
        [first, rest @ ..] => *first as u32 | bits(rest) << 1,
    }
}

impl Arguments for Vec<Value> {}

impl sealed::Arguments for Vec<Value> {
    fn supply(mut self, call: impl FnOnce(Supplied<'_>) -> Result<Value>) -> Result<Value> {
        call(Supplied::positional(&mut self, 0))
    }
}

/// Arguments put together at run time, by position and by name.
///
/// Pass it as `&mut` to read the outputs afterwards, or to use it again.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ufunction]
/// fn divide(dividend: i32, divisor: i32, remainder: &mut i32) -> i32 {
///     *remainder = dividend % divisor;
///     dividend / divisor
/// }
///
/// let mut heap = Heap::new();
/// let mut args = CallArgs::new().arg(7).named("divisor", 2);
/// assert_eq!(heap.call_from::<i32>(ObjectId::NULL, "divide", &mut args)?, 3);
/// assert_eq!(args.output("remainder"), Some(&Value::new(1)));
/// # Ok::<(), uobject::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CallArgs {
    positional: Vec<Value>,
    named: Vec<(String, Value)>,
    outputs: Vec<(&'static str, Value)>,
}

impl CallArgs {
    /// No arguments.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next argument by position.
    #[must_use]
    pub fn arg(mut self, value: impl Into<Value>) -> Self {
        self.positional.push(value.into());
        self
    }

    /// Adds the argument for the parameter `name`.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.named.push((name.into(), value.into()));
        self
    }

    /// What the last call left in its `&mut` parameter `name`.
    #[must_use]
    pub fn output(&self, name: &str) -> Option<&Value> {
        self.outputs().find(|(known, _)| loosely_equal(known, name)).map(|(_, value)| value)
    }

    /// Every output of the last call, with its parameter's name.
    pub fn outputs(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.outputs.iter().map(|(name, value)| (*name, value))
    }
}

impl Arguments for &mut CallArgs {}

impl sealed::Arguments for &mut CallArgs {
    fn supply(self, call: impl FnOnce(Supplied<'_>) -> Result<Value>) -> Result<Value> {
        self.outputs.clear();
        let (named, outputs) = (&self.named, Some(&mut self.outputs));
        call(Supplied { positional: &mut self.positional, lent: 0, named, outputs })
    }
}

impl Arguments for CallArgs {}

impl sealed::Arguments for CallArgs {
    fn supply(mut self, call: impl FnOnce(Supplied<'_>) -> Result<Value>) -> Result<Value> {
        sealed::Arguments::supply(&mut self, call)
    }
}

impl Supplied<'_> {
    /// Whether the arguments already are a frame for `params`.
    #[inline]
    pub(super) fn is_frame_for(&self, params: &[Param]) -> bool {
        let fits = |(index, (value, param)): (usize, (&Value, &Param))| {
            value.ty() == param.ty && (!self.is_lent(index) || param.is_output())
        };
        self.named.is_empty()
            && self.outputs.is_none()
            && self.positional.len() == params.len()
            && self.positional.iter().zip(params).enumerate().all(fits)
    }

    #[inline]
    pub(super) fn is_lent(&self, index: usize) -> bool {
        index < u32::BITS as usize && self.lent >> index & 1 == 1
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

    fn spare(&self, collector: &mut Collector) {
        collector.add_reflected(self.as_ref());
    }
}

impl<T: Reflect> sealed::CallResult for T {
    const WANTED: Option<&'static Type> = Some(type_of::<T>());

    fn spare(&self, collector: &mut Collector) {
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

#[cold]
fn convert_result(value: Value, to: &'static Type, heap: &Heap) -> Result<Value> {
    if to.is::<()>() {
        return Ok(Value::new(()));
    }
    value
        .convert(to, heap)
        .map_err(|error| error.context("the function ran, but its result does not fit"))
}
