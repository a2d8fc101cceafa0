//! Calls by name.

use super::arguments::List;
use super::{Arguments, CallResult, Function, FunctionFlags, HeapAccess};
use crate::reflect::{ObjectId, Value, registry};
use crate::{Collector, Error, ErrorKind, Heap, Result};

impl Heap {
    /// Calls the function `name` of an object, or its override in the object's class.
    ///
    /// Arguments and the result are converted to the types that are needed, as by
    /// [`Heap::set_property`]. If the function returns a `Result`, its error is this call's.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Counter { count: u8 }
    ///
    /// #[uclass]
    /// impl Counter {
    ///     #[ufunction]
    ///     pub fn add(&mut self, amount: u8) -> u8 { self.count += amount; self.count }
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let counter = heap.add(Counter::default());
    /// assert_eq!(heap.call::<u8>(counter, "add", (5,))?, 5);
    /// assert!(heap.call::<u8>(counter, "add", (-1,)).unwrap_err().to_string().contains("`amount`"));
    /// # Ok::<(), uobject::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the object is not valid, it has no such function, or the arguments do not fit. The body
    /// has then not run.
    #[inline]
    pub fn call<R: CallResult>(
        &mut self,
        object: impl Into<ObjectId>,
        name: &str,
        args: impl Arguments,
    ) -> Result<R> {
        let this = object.into();
        self.function_of(this, name)?.call(self, this, args)
    }

    #[inline]
    pub(super) fn function_of(&self, object: ObjectId, name: &str) -> Result<&'static Function> {
        match self.resolve(object) {
            Some(class) => class.find_function(name),
            None => Err(self.no_target(object, name)),
        }
    }

    #[cold]
    fn no_target(&self, object: ObjectId, function: &str) -> Error {
        self.invalid_handle(object).context(format_args!("cannot call `{function}`"))
    }

    /// Calls a free or static function on behalf of `caller`, which fills its world context and its
    /// `default_to_self` parameter. A function with neither takes any caller, even a null one.
    ///
    /// Leave the context out of `args`. If the caller has no world to offer, or its class says
    /// `show_world_context_pin`, pass the context in its place among them.
    ///
    /// # Errors
    ///
    /// As for [`Heap::call`] and [`Registry::find_function`](crate::reflect::Registry::find_function).
    #[inline]
    pub fn call_from<R: CallResult>(
        &mut self,
        caller: impl Into<ObjectId>,
        name: &str,
        args: impl Arguments,
    ) -> Result<R> {
        registry().find_function(name)?.invoke(self, caller, args)
    }
}

impl Function {
    /// Calls it, which saves the look-up of [`Heap::call`] or [`Heap::call_from`].
    ///
    /// For a method, `target` is the object, and an override in its class is what runs. For a free
    /// or static function, `target` is the caller.
    ///
    /// # Errors
    ///
    /// As for [`Heap::call`], and if the object's class does not have this function.
    #[inline]
    pub fn invoke<R: CallResult>(
        &self,
        heap: &mut Heap,
        target: impl Into<ObjectId>,
        args: impl Arguments,
    ) -> Result<R> {
        let this = target.into();
        let function = if self.has(FunctionFlags::STATIC) {
            Some(self)
        } else {
            heap.resolve(this).and_then(|class| self.dispatch(class))
        };
        match function {
            Some(function) => function.call(heap, this, args),
            None => Err(self.wrong_target(heap, this)),
        }
    }

    #[cold]
    fn wrong_target(&self, heap: &Heap, target: ObjectId) -> Error {
        let name = self.qualified_name();
        let Some(class) = heap.resolve(target) else { return heap.no_target(target, &name) };
        let message = format!("cannot call `{name}` on a `{class}`, which does not have it");
        Error::new(ErrorKind::TypeMismatch, message)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call<R: CallResult>(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        args: impl Arguments,
    ) -> Result<R> {
        let mut list = args.into_list();
        match list.call_direct(self, heap, this, R::add_roots) {
            Some(result) => Ok(result),
            None => self.call_inexact(heap, this, list),
        }
    }

    /// Takes `list` by value, so that the exact call above can keep it in registers.
    #[inline(never)]
    fn call_inexact<R: CallResult>(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        mut list: impl List,
    ) -> Result<R> {
        let add_roots = |result: &Result<R>, collector: &mut Collector| {
            if let Ok(value) = result {
                value.add_roots(collector);
            }
        };
        if let Some(result) = list.call_direct(self, heap, this, add_roots) {
            return result;
        }
        if let Some(wanted) = R::WANTED.filter(|&wanted| wanted != self.result) {
            self.check_result(wanted)?;
        }
        R::from_result(list.call_by_frame(self, heap, this)?, heap)
    }

    /// Runs the body, then any collection that it asked for.
    #[inline]
    pub(super) fn enter(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        frame: &mut [Value],
    ) -> Result<Value> {
        if !self.has(FunctionFlags::EXCLUSIVE) {
            return self.run(HeapAccess::Shared(heap), this, frame);
        }
        self.enter_exclusive(heap, this, frame)
    }

    fn enter_exclusive(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        frame: &mut [Value],
    ) -> Result<Value> {
        let result =
            heap.defer_collection(|heap| self.run(HeapAccess::Exclusive(heap), this, frame));
        heap.run_deferred_collection(|collector| {
            let outputs = frame.iter().zip(self.params).filter(|(_, param)| param.is_output());
            let given_back = result.iter().chain(outputs.map(|(value, _)| value));
            given_back.for_each(|value| collector.add_reflected(value.as_ref()));
        });
        result
    }
}
