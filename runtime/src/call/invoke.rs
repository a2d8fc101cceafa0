//! Calls by name, and the matching of arguments to parameters.

use super::arguments::Supplied;
use super::{Arguments, CallResult, Function, FunctionFlags, Source};
use crate::name::lookup;
use crate::reflect::{Class, Kind, ObjectId, Type, Value, registry};
use crate::{Error, ErrorKind, Heap, Result};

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

    #[inline(always)]
    fn call<R: CallResult>(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        args: impl Arguments,
    ) -> Result<R> {
        args.call_direct(self, heap, this).or_else(|args| self.call_by_frame(heap, this, args))
    }

    #[inline(never)]
    fn call_by_frame<R: CallResult>(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        args: impl Arguments,
    ) -> Result<R> {
        if let Some(wanted) = R::WANTED.filter(|&wanted| wanted != self.result) {
            self.check_result(wanted)?;
        }
        let result = args.supply(|supplied| self.call_with(heap, this, supplied))?;
        R::from_result(result, heap)
    }

    /// Refuses a result type that no value could be converted to, while the body has not yet run.
    fn check_result(&self, wanted: &'static Type) -> Result<()> {
        match (family(self.result), family(wanted)) {
            (Some(given), Some(asked)) if given != asked && !wanted.is::<()>() => {
                let message =
                    format!("`{self}` does not return a `{wanted}`; ask for `{}`", self.result);
                Err(Error::new(ErrorKind::TypeMismatch, message))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn call_with(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        supplied: Supplied<'_>,
    ) -> Result<Value> {
        if supplied.is_frame_for(self.params) {
            self.enter(heap, this, supplied.positional)
        } else {
            self.call_converting(heap, this, supplied)
        }
    }

    /// Runs the body, then any collection that it asked for.
    #[inline]
    fn enter(&self, heap: &mut Heap, this: ObjectId, frame: &mut [Value]) -> Result<Value> {
        if !self.has(FunctionFlags::EXCLUSIVE) {
            return self.run_shared(heap, this, frame);
        }
        self.enter_exclusive(heap, this, frame)
    }

    fn enter_exclusive(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        frame: &mut [Value],
    ) -> Result<Value> {
        let result = heap.defer_collection(|heap| self.run(heap, this, frame));
        heap.run_deferred_collection(|collector| {
            let outputs = frame.iter().zip(self.params).filter(|(_, param)| param.is_output());
            let given_back = result.iter().chain(outputs.map(|(value, _)| value));
            given_back.for_each(|value| collector.add_reflected(value.as_ref()));
        });
        result
    }

    #[inline(never)]
    fn call_converting(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        mut supplied: Supplied<'_>,
    ) -> Result<Value> {
        let caller = Caller::new(heap, this);
        let skipped =
            self.context.filter(|&context| !self.is_context_given(context, &caller, &supplied));
        let mut frame = self.frame(&caller, &supplied, skipped)?;
        let result = self.enter(heap, this, &mut frame);
        for (index, (param, value)) in self.params.iter().zip(frame).enumerate() {
            let lent = position(index, skipped).filter(|&at| supplied.is_lent(at));
            match (lent, &mut supplied.outputs) {
                (_, Some(outputs)) if param.is_output() => outputs.push((param.name, value)),
                (Some(at), _) => supplied.positional[at] = value,
                _ => {}
            }
        }
        result
    }

    /// Whether the positional arguments include one for the world context.
    fn is_context_given(
        &self,
        context: usize,
        caller: &Caller<'_>,
        supplied: &Supplied<'_>,
    ) -> bool {
        let count = supplied.positional.len();
        let is_reference = |value: &Value| {
            matches!(value.ty().kind(), Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_))
        };
        count >= self.params.len()
            || (self.source(context, caller.class) != Source::Caller
                && supplied.positional.get(context).is_some_and(is_reference)
                && self.params[count..]
                    .iter()
                    .all(|it| it.is_optional() || !supplied.named.is_empty()))
    }

    /// Matches the arguments to the parameters. No positional one is for the parameter `skipped`.
    fn frame(
        &self,
        caller: &Caller<'_>,
        supplied: &Supplied<'_>,
        skipped: Option<usize>,
    ) -> Result<Vec<Value>> {
        let (count, most) = (supplied.positional.len(), self.params.len());
        if count > most {
            let last = self.params.last().map(|param| format!(" after `{}`", param.name));
            let (extra, last) = (count - most, last.unwrap_or_default());
            return Err(self
                .refuse(format_args!("{extra} too many arguments; there is no parameter{last}")));
        }
        let positional = |index| supplied.positional.get(position(index, skipped)?);
        let mut given: Vec<_> = (0..most).map(positional).collect();
        for (name, value) in supplied.named {
            let Some(index) = self.position(name) else {
                let hint = lookup::suggest(name, self.params.iter().map(|param| param.name));
                return Err(self.refuse(format_args!("there is no parameter `{name}`{hint}")));
            };
            if given[index].replace(value).is_some() {
                let name = self.params[index].name;
                return Err(self.refuse(format_args!("`{name}` is given twice; remove one")));
            }
        }
        let slot = |(index, value): (usize, Option<&Value>)| match value {
            Some(value) => {
                let is_lent = position(index, skipped).is_some_and(|at| supplied.is_lent(at));
                self.convert(index, value, is_lent, caller.heap)
            }
            None => self.fill(index, caller),
        };
        given.into_iter().enumerate().map(slot).collect()
    }

    fn convert(&self, index: usize, value: &Value, is_lent: bool, heap: &Heap) -> Result<Value> {
        let (param, ty) = (&self.params[index], value.ty());
        let name = param.name;
        if is_lent && !param.is_output() {
            return Err(
                self.refuse(format_args!("`{name}` is not an output; pass it without `&mut`"))
            );
        }
        if ty == param.ty {
            return Ok(value.clone());
        }
        let converted = if is_lent {
            Err(ty.mismatch(param.ty))
        } else {
            value.as_ref().convert(param.ty, heap)
        };
        converted
            .map_err(|error| error.context(format_args!("cannot call `{self}`: argument `{name}`")))
    }

    /// The value of a parameter that the call leaves out.
    fn fill(&self, index: usize, caller: &Caller<'_>) -> Result<Value> {
        let param = &self.params[index];
        let is_context = self.context == Some(index);
        if matches!(self.source(index, caller.class), Source::Caller | Source::PinOrCaller)
            || is_context && caller.lends_its_outers_world()
        {
            return self.convert(index, &caller.id.into(), false, caller.heap);
        }
        if param.is_optional() {
            return Ok(param.default_value().unwrap_or_else(|| Value::default_of(param.ty)));
        }
        let why = match caller.class {
            _ if !is_context => String::new(),
            None => ", and there is no valid caller to take the world from; pass it".to_owned(),
            Some(class) if class.shows_world_context_pin() => {
                format!(", and `{class}` says `show_world_context_pin`; pass it")
            }
            Some(class) => format!(
                ", and a `{class}` cannot stand for it; pass it, override `get_world` in the caller's \
                 class, or mark the function `callable_without_world_context`"
            ),
        };
        Err(self.refuse(format_args!("argument `{}` is missing{why}", param.name)))
    }

    #[cold]
    pub(super) fn refuse(&self, why: std::fmt::Arguments<'_>) -> Error {
        Error::new(ErrorKind::InvalidArguments, format!("cannot call `{self}`: {why}"))
    }
}

/// Which positional argument is for the parameter `index`.
fn position(index: usize, skipped: Option<usize>) -> Option<usize> {
    match skipped {
        Some(skipped) if index == skipped => None,
        Some(skipped) if index > skipped => Some(index - 1),
        _ => Some(index),
    }
}

struct Caller<'a> {
    heap: &'a Heap,
    id: ObjectId,
    class: Option<&'static Class>,
}

impl<'a> Caller<'a> {
    fn new(heap: &'a Heap, id: ObjectId) -> Self {
        Self { heap, id, class: heap.class_even_if_garbage(id) }
    }

    /// A class knows nothing of where its objects will be, but one object may well be in a world.
    fn lends_its_outers_world(&self) -> bool {
        let outers = std::iter::successors(self.heap.outer(self.id), |&it| self.heap.outer(it));
        self.class.is_some_and(|class| !class.shows_world_context_pin())
            && outers.filter_map(|outer| self.heap.get_class(outer)).any(Class::provides_world)
    }
}

#[derive(PartialEq)]
enum Family {
    Bool,
    Number,
    /// Whatever text can name.
    Word,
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
        _ => Family::Word,
    })
}
