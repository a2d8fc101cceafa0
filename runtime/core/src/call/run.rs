//! Running a function on a frame, and the hooks that may take a remote call instead.

use super::body::{Code, Thunk};
use super::{Body, Function, FunctionFlags, HeapAccess};
use crate::reflect::{ObjectId, Value};
use crate::{Error, ErrorKind, Extension, Heap, Result};

const NEEDS_EXCLUSIVE: &str = "changes the heap, so only a function that may can call it";

/// Is given the function, the object and the arguments of a remote call, before its body runs.
pub type CallHook = fn(&Heap, &Function, ObjectId, &[Value]) -> Result<HookAction>;

/// What a [`CallHook`] wants done with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookAction {
    /// Ask the next hook, and after the last run the body.
    Run,
    /// Return to the caller. The body does not run here.
    Skip,
}

#[derive(Default)]
struct CallHooks(Vec<CallHook>);

impl Extension for CallHooks {}

impl Heap {
    /// Has `hook` asked before each call of a `server`, `client` or `net_multicast` function: on a
    /// handle or an interface, by name, by a delegate or by a script. Adding one again changes nothing.
    ///
    /// A call of the parent's version from an override is not a new call, and nor is the Rust method
    /// on the object itself. An error fails the call, or is logged where the caller cannot take one.
    /// A hook shares the heap, so it keeps what it collects behind a lock in an [`Extension`].
    pub fn add_call_hook(&mut self, hook: CallHook) {
        let hooks = &mut self.extension_mut::<CallHooks>().0;
        if !hooks.iter().any(|&known| std::ptr::fn_addr_eq(known, hook)) {
            hooks.push(hook);
        }
    }

    #[cold]
    fn call_hooks(&self) -> &[CallHook] {
        self.extension::<CallHooks>().map_or(&[], |hooks| &hooks.0)
    }
}

impl Function {
    /// Whether a call must go by [`Self::run`], since a hook wants to see it.
    #[inline]
    pub(super) fn is_hooked(&self, heap: &Heap) -> bool {
        self.flags.intersects(FunctionFlags::REMOTE) && !heap.call_hooks().is_empty()
    }

    /// Runs this very version of the function, unless a [hook](Heap::add_call_hook) takes the call.
    ///
    /// This is for interpreters, which have checked types beforehand and use [`Self::dispatch`].
    /// `frame` has one value for each parameter, and inputs may be moved out of it. Outside a
    /// function's body, call it within [`Heap::defer_collection`].
    ///
    /// # Errors
    ///
    /// If a hook or the body fails, or the function changes the heap and `heap` is shared.
    ///
    /// # Panics
    ///
    /// It may, unless `frame` has exactly the parameters' types and `this` has the function.
    #[inline]
    pub fn run(&self, heap: HeapAccess<'_>, this: ObjectId, frame: &mut [Value]) -> Result<Value> {
        if self.is_hooked(&heap) && self.ask_hooks(&heap, this, frame)? == HookAction::Skip {
            return Ok(self.default_result());
        }
        self.run_body(heap, this, frame)
    }

    /// As [`Self::run`], but asks no hook. An override calls its parent's version with this.
    #[inline]
    pub fn run_body(
        &self,
        heap: HeapAccess<'_>,
        this: ObjectId,
        frame: &mut [Value],
    ) -> Result<Value> {
        let Code::Entry(entry) = &self.code else { return self.run_other_body(heap, this, frame) };
        match (entry.thunk, heap) {
            (Thunk::Shared(thunk), heap) => thunk(&heap, this, frame),
            (Thunk::Exclusive(thunk), HeapAccess::Exclusive(heap)) => thunk(heap, this, frame),
            (Thunk::Exclusive(_), _) => Err(self.not_allowed(NEEDS_EXCLUSIVE)),
        }
    }

    #[cold]
    fn ask_hooks(&self, heap: &Heap, this: ObjectId, frame: &[Value]) -> Result<HookAction> {
        let mut answers = heap.call_hooks().iter().map(|hook| hook(heap, self, this, frame));
        answers.find(|answer| !matches!(answer, Ok(HookAction::Run))).unwrap_or(Ok(HookAction::Run))
    }

    fn run_other_body(
        &self,
        heap: HeapAccess<'_>,
        this: ObjectId,
        frame: &mut [Value],
    ) -> Result<Value> {
        let heap = match heap {
            _ if !self.has(FunctionFlags::EXCLUSIVE) => HeapAccess::Shared(&heap),
            HeapAccess::Exclusive(heap) => HeapAccess::Exclusive(heap),
            HeapAccess::Shared(_) => return Err(self.not_allowed(NEEDS_EXCLUSIVE)),
        };
        let Code::RunTime(body) = self.code else { return Ok(self.default_result()) };
        let body =
            body.get().ok_or_else(|| self.not_allowed("has no body until it is registered"))?;
        let mut result = body(heap, this, frame);
        // Callers take the result and the outputs as the declared types, even after an error.
        if let Some(wrong) = result.as_ref().ok().filter(|value| value.ty() != self.result) {
            let error = wrong.ty().mismatch(self.result);
            result = Err(error.context(format_args!("the result of `{self}`")));
        }
        for (value, param) in frame.iter_mut().zip(self.params) {
            if param.is_output() && value.ty() != param.ty {
                let error = value.ty().mismatch(param.ty);
                result =
                    Err(error.context(format_args!("the output `{}` of `{self}`", param.name)));
                *value = Value::default_of(param.ty);
            }
        }
        result
    }

    #[cold]
    fn not_allowed(&self, why: &str) -> Error {
        Error::new(ErrorKind::NotAllowed, format!("`{}` {why}", self.qualified_name()))
    }

    /// Gives a function made at run time its body. Only the first counts.
    pub(crate) fn set_body(&self, body: Body) {
        if let Code::RunTime(slot) = self.code {
            slot.get_or_init(|| body);
        }
    }

    /// What a call gives when no body runs.
    #[must_use]
    pub fn default_result(&self) -> Value {
        Value::default_of(self.result)
    }
}
