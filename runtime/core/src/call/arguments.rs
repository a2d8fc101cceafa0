//! The lists in which a call by name takes its arguments.

use super::matching::Supplied;
use super::passing::{Form, Held};
use super::site::direct;
use super::{Argument, Function, FunctionFlags};
use crate::name::lookup::loosely_equal;
use crate::reflect::{ObjectId, Value};
use crate::{Collector, Heap, Result};

mod sealed {
    use super::{Collector, Function, Heap, ObjectId, Result, Value};

    pub trait Arguments {
        type List: List;

        fn into_list(self) -> Self::List;
    }

    /// The arguments while a call runs. The call moves them out, so it can be made only once.
    pub trait List {
        /// Calls the Rust body with no frame, if these and `R` are exactly its types.
        #[inline]
        fn call_direct<R: 'static>(
            &mut self,
            _function: &Function,
            _heap: &mut Heap,
            _this: ObjectId,
            _add_roots: impl Fn(&R, &mut Collector),
        ) -> Option<R> {
            None
        }

        fn call_by_frame(
            &mut self,
            function: &Function,
            heap: &mut Heap,
            this: ObjectId,
        ) -> Result<Value>;
    }
}

pub(super) use sealed::List;

/// The arguments of a call by name: a tuple of up to 16 [`Argument`]s, a `Vec<Value>`, or
/// [`CallArgs`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arguments",
    note = "write the arguments as a tuple: `()`, `(3,)` or `(\"potion\", 3)`"
)]
pub trait Arguments: sealed::Arguments {}

/// The type of the Rust parameter that takes the held argument `A` as it is.
type AsGiven<'a, A> = <<A as Held>::Form as Form>::Parameter<'a>;

macro_rules! tuples {
    () => { tuples!(@impl); };
    ($head:ident $head_value:ident $($ty:ident $value:ident)*) => {
        tuples!(@impl $head $head_value $($ty $value)*);
        tuples!($($ty $value)*);
    };
    (@impl $($ty:ident $value:ident)*) => {
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {}

        impl<$($ty: Argument),*> sealed::Arguments for ($($ty,)*) {
            type List = ($($ty::Held,)*);

            #[inline]
            #[allow(clippy::unused_unit, reason = "the empty tuple is a list too")]
            fn into_list(self) -> Self::List {
                let ($($value,)*) = self;
                ($($ty::Held::from($value),)*)
            }
        }

        impl<$($ty: Held),*> List for ($($ty,)*) {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn call_direct<R: 'static>(
                &mut self,
                function: &Function,
                heap: &mut Heap,
                this: ObjectId,
                add_roots: impl Fn(&R, &mut Collector),
            ) -> Option<R> {
                let ($($value,)*) = self;
                // A handle of another heap is an error, which the call by frame reports.
                if false $(|| $value.is_foreign(heap))* {
                    return None;
                }
                if !function.has(FunctionFlags::EXCLUSIVE) {
                    let body: for<'a> fn(&'a Heap, ObjectId, $(AsGiven<'a, $ty>),*) -> R =
                        direct(function, heap)?;
                    return Some(body(heap, this, $($value.lend()),*));
                }
                let body: for<'a> fn(&'a mut Heap, ObjectId, $(AsGiven<'a, $ty>),*) -> R =
                    direct(function, heap)?;
                let result = heap.defer_collection(|heap| body(heap, this, $($value.lend()),*));
                // A closure that holds the arguments would keep them out of registers.
                if const { bits(&[$($ty::IS_OUTPUT),*]) == 0 } {
                    heap.run_deferred_collection(|collector| add_roots(&result, collector));
                } else {
                    heap.run_deferred_collection(|collector| {
                        add_roots(&result, collector);
                        $($value.add_roots(collector);)*
                    });
                }
                Some(result)
            }

            #[inline]
            #[allow(non_snake_case, reason = "each slot is named after its type")]
            fn call_by_frame(
                &mut self,
                function: &Function,
                heap: &mut Heap,
                this: ObjectId,
            ) -> Result<Value> {
                let ($($value,)*) = self;
                let mut frame = [$($value.value()),*];
                let lent = const { bits(&[$($ty::IS_OUTPUT),*]) };
                let result = function.call_with(heap, this, &mut frame, lent);
                let [$($ty),*] = &mut frame;
                $($value.give_back($ty);)*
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

macro_rules! lists {
    ($($ty:ty: |$list:ident, $function:ident, $heap:ident, $this:ident| $call:expr;)*) => {$(
        impl Arguments for $ty {}

        impl sealed::Arguments for $ty {
            type List = Self;

            fn into_list(self) -> Self {
                self
            }
        }

        impl List for $ty {
            fn call_by_frame(
                &mut self,
                $function: &Function,
                $heap: &mut Heap,
                $this: ObjectId,
            ) -> Result<Value> {
                let $list = self;
                $call
            }
        }
    )*};
}

lists! {
    Vec<Value>: |values, function, heap, this| function.call_with(heap, this, values, 0);
    CallArgs: |args, function, heap, this| args.call(function, heap, this);
    &mut CallArgs: |args, function, heap, this| args.call(function, heap, this);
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

    fn call(&mut self, function: &Function, heap: &mut Heap, this: ObjectId) -> Result<Value> {
        self.outputs.clear();
        let (named, outputs) = (&self.named, Some(&mut self.outputs));
        let supplied = Supplied { positional: &mut self.positional, lent: 0, named, outputs };
        function.call_matching(heap, this, supplied)
    }
}
