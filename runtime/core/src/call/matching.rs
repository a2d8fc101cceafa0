//! Matches arguments to parameters, and converts them.

use super::{ArgumentSource, Function};
use crate::name::lookup;
use crate::reflect::{Class, Kind, ObjectId, Type, Value};
use crate::{Error, ErrorKind, Heap, Result};

/// A frame of up to this many values is built on the stack.
const SMALL_FRAME: usize = 4;

/// The arguments of one call, with their types erased.
pub(super) struct Supplied<'a> {
    pub(super) positional: &'a mut [Value],
    /// A bit for each positional argument that is a `&mut`, and must get its output back.
    pub(super) lent: u32,
    pub(super) named: &'a [(String, Value)],
    /// Where to leave every output, under its parameter's name. The arguments are then kept too.
    pub(super) outputs: Option<&'a mut Vec<(&'static str, Value)>>,
}

#[inline]
fn is_lent(lent: u32, position: usize) -> bool {
    position < u32::BITS as usize && lent >> position & 1 == 1
}

/// The quick cases of [`Function::fit`].
#[inline]
fn is_or_casts_to(value: &mut Value, ty: &'static Type, heap: &Heap) -> bool {
    (std::ptr::eq(value.ty(), ty) || value.cast_in_place(ty))
        && heap.foreign_handle(value.as_ref()).is_none()
}

fn vacant() -> Value {
    Value::new(())
}

impl Function {
    /// Calls it with `arguments`, which are used up but for those that have a bit in `lent`.
    #[inline]
    pub(super) fn call_with(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        arguments: &mut [Value],
        lent: u32,
    ) -> Result<Value> {
        if arguments.len() != self.params.len() {
            let supplied = Supplied { positional: arguments, lent, named: &[], outputs: None };
            return self.call_matching(heap, this, supplied);
        }
        for (index, (value, param)) in arguments.iter_mut().zip(self.params).enumerate() {
            if lent != 0 || !is_or_casts_to(value, param.ty, heap) {
                self.fit(index, value, is_lent(lent, index), heap)?;
            }
        }
        self.enter(heap, this, arguments)
    }

    /// Calls it with arguments that are not simply one for each parameter.
    #[inline(never)]
    pub(super) fn call_matching(
        &self,
        heap: &mut Heap,
        this: ObjectId,
        mut supplied: Supplied<'_>,
    ) -> Result<Value> {
        let (mut small, mut large): ([Value; SMALL_FRAME], Vec<Value>);
        let frame = if self.params.len() <= SMALL_FRAME {
            small = [vacant(), vacant(), vacant(), vacant()];
            &mut small[..self.params.len()]
        } else {
            large = vec![vacant(); self.params.len()];
            &mut large[..]
        };
        let caller = Caller::new(heap, this);
        let skipped =
            self.context.filter(|&context| !self.is_context_given(context, &caller, &supplied));
        self.fill_frame(frame, &caller, &mut supplied, skipped)?;
        let result = self.enter(heap, this, frame);
        for (index, (param, value)) in self.params.iter().zip(frame).enumerate() {
            let lent = position(index, skipped).filter(|&at| is_lent(supplied.lent, at));
            match (lent, &mut supplied.outputs) {
                (_, Some(outputs)) if param.is_output() => {
                    outputs.push((param.name, std::mem::replace(value, vacant())));
                }
                (Some(at), _) => std::mem::swap(&mut supplied.positional[at], value),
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
        let is_named =
            |index| supplied.named.iter().any(|it| self.param_index(&it.0) == Some(index));
        count >= self.params.len()
            || (self.argument_source(context, caller.class) != ArgumentSource::Caller
                && supplied.positional.get(context).is_some_and(is_reference)
                && (count..self.params.len())
                    .all(|index| self.params[index].is_optional() || is_named(index)))
    }

    /// No positional argument is for the parameter `skipped`.
    fn fill_frame(
        &self,
        frame: &mut [Value],
        caller: &Caller<'_>,
        supplied: &mut Supplied<'_>,
        skipped: Option<usize>,
    ) -> Result<()> {
        let count = supplied.positional.len();
        if count > frame.len() {
            return Err(self.too_many(count - frame.len()));
        }
        let given_at = |index| position(index, skipped).filter(|&at| at < count);
        let mut named: Vec<(usize, &Value)> = Vec::new();
        for (name, value) in supplied.named {
            let Some(index) = self.param_index(name) else {
                let hint = lookup::suggest(name, self.params.iter().map(|param| param.name));
                return Err(self.refuse(format_args!("there is no parameter `{name}`{hint}")));
            };
            if given_at(index).is_some() || named.iter().any(|it| it.0 == index) {
                let name = self.params[index].name;
                return Err(self.refuse(format_args!("`{name}` is given twice; remove one")));
            }
            named.push((index, value));
        }
        for (index, slot) in frame.iter_mut().enumerate() {
            let is_lent = given_at(index).is_some_and(|at| is_lent(supplied.lent, at));
            match (given_at(index), named.iter().find(|it| it.0 == index)) {
                (Some(at), _) if is_lent || supplied.outputs.is_some() => {
                    *slot = supplied.positional[at].clone();
                }
                (Some(at), _) => std::mem::swap(slot, &mut supplied.positional[at]),
                (None, Some(&(_, value))) => *slot = value.clone(),
                (None, None) => *slot = self.left_out(index, caller)?,
            }
            if is_lent || !is_or_casts_to(slot, self.params[index].ty, caller.heap) {
                self.fit(index, slot, is_lent, caller.heap)?;
            }
        }
        Ok(())
    }

    /// Makes `value` one of the type of the parameter `index`. After an error it is as it was.
    fn fit(&self, index: usize, value: &mut Value, is_lent: bool, heap: &Heap) -> Result<()> {
        let param = &self.params[index];
        if is_lent && !param.is_output() {
            let name = param.name;
            return Err(
                self.refuse(format_args!("`{name}` is not an output; pass it without `&mut`"))
            );
        }
        let converted = if let Err(foreign) = heap.check_handles(value.as_ref()) {
            Err(foreign)
        } else if value.ty() == param.ty {
            Ok(())
        } else if is_lent {
            Err(value.ty().mismatch(param.ty))
        } else {
            value.as_ref().convert(param.ty, heap).map(|converted| *value = converted)
        };
        converted.map_err(|error| {
            error.context(format_args!("cannot call `{self}`: argument `{}`", param.name))
        })
    }

    /// The value of a parameter that the call leaves out.
    fn left_out(&self, index: usize, caller: &Caller<'_>) -> Result<Value> {
        let param = &self.params[index];
        let is_context = self.context == Some(index);
        let is_callers = || {
            matches!(
                self.argument_source(index, caller.class),
                ArgumentSource::Caller | ArgumentSource::PinOrCaller
            )
        };
        if (is_context || param.takes_self) && is_callers()
            || is_context && caller.has_outer_with_world()
        {
            return Ok(caller.id.into());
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
    fn too_many(&self, extra: usize) -> Error {
        let last = self.params.last().map(|param| format!(" after `{}`", param.name));
        let last = last.unwrap_or_default();
        self.refuse(format_args!("{extra} too many arguments; there is no parameter{last}"))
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

    /// Whether an Outer of the caller provides a world, which its own class cannot tell.
    fn has_outer_with_world(&self) -> bool {
        let outers = std::iter::successors(self.heap.outer(self.id), |&it| self.heap.outer(it));
        self.class.is_some_and(|class| !class.shows_world_context_pin())
            && outers.filter_map(|outer| self.heap.get_class(outer)).any(Class::provides_world)
    }
}
