//! Calling what is bound to a delegate.

use std::ops::Range;

use super::DelegateHandle;
use super::thunk::{Parameter, report};
use crate::heap::FirstPanic;
use crate::reflect::{Binding, Delegate, DelegateParams, MulticastDelegate, ObjectPtr};
use crate::reflect::{Reflect, UClass, Value, type_of};
use crate::{Error, ErrorKind, Heap, Result};

impl Heap {
    /// Calls what is bound to a [`Delegate`] of `owner`. Gives `None` if nothing valid is.
    ///
    /// # Errors
    ///
    /// If the function returns one, or a loaded binding no longer fits it.
    ///
    /// # Panics
    ///
    /// Where `heap[owner]` would.
    #[track_caller]
    pub fn execute<T: UClass, Params: DelegateParams, R: Reflect>(
        &mut self,
        owner: ObjectPtr<T>,
        delegate: impl FnOnce(&T) -> &Delegate<Params, R>,
        args: Params,
    ) -> Result<Option<R>> {
        delegate(&self[owner]).execute(self, args)
    }

    /// Calls each listener of a [`MulticastDelegate`] of `sender`, in the order they were added, and
    /// then each [closure](Heap::listen).
    ///
    /// The list is copied first, so a listener may bind, unbind, destroy the sender or broadcast
    /// again. One that is no longer valid when its turn comes is skipped. An error from a listener
    /// is logged and does not stop the rest; to get it, use [`Heap::try_broadcast`].
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Dummy {
    ///     #[uproperty]
    ///     pub on_hit: MulticastDelegate<(i32,)>,
    ///     pub damage: i32,
    /// }
    ///
    /// #[uclass]
    /// impl Dummy {
    ///     #[ufunction]
    ///     pub fn count(&mut self, damage: i32) { self.damage += damage; }
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let dummy = heap.add(Dummy::default());
    /// heap[dummy].on_hit.add(dummy, Dummy::FN_COUNT);
    /// heap.broadcast(dummy, |dummy| &dummy.on_hit, (7,));
    /// assert_eq!(heap[dummy].damage, 7);
    /// ```
    ///
    /// # Panics
    ///
    /// Where `heap[sender]` would, and if a listener does, once the rest have had their turns.
    #[track_caller]
    pub fn broadcast<T: UClass, Params: DelegateParams>(
        &mut self,
        sender: ObjectPtr<T>,
        delegate: impl FnOnce(&T) -> &MulticastDelegate<Params>,
        args: Params,
    ) {
        if let Err(error) = self.try_broadcast(sender, delegate, args) {
            report(&error);
        }
    }

    /// [`Heap::broadcast`], which gives the listeners' errors to the caller.
    ///
    /// # Errors
    ///
    /// After every listener has had its turn: the error of the one that failed, or one that lists
    /// them if several did.
    ///
    /// # Panics
    ///
    /// As for [`Heap::broadcast`].
    #[track_caller]
    pub fn try_broadcast<T: UClass, Params: DelegateParams>(
        &mut self,
        sender: ObjectPtr<T>,
        delegate: impl FnOnce(&T) -> &MulticastDelegate<Params>,
        args: Params,
    ) -> Result<()> {
        let delegate = delegate(&self[sender]);
        let snapshot = delegate.listeners.for_broadcast(|id| self.exists(id));
        let closures = self.closures_at(sender.id(), std::ptr::from_ref(delegate).addr());
        args.with_values(|values| self.broadcast_values(&snapshot, closures, values))
    }

    pub(super) fn broadcast_values(
        &mut self,
        bindings: &[Binding],
        closures: Option<Range<DelegateHandle>>,
        args: &[Value],
    ) -> Result<()> {
        let mut frame = Vec::new();
        let mut call = |heap: &mut Self, binding| {
            args.clone_into(&mut frame);
            heap.call_binding(binding, &mut frame).err()
        };
        let mut faults = self.defer_collection(|heap| {
            FirstPanic::scope(|panics| {
                let faults = bindings.iter().filter_map(|&it| panics.catch(|| call(heap, it))?);
                let mut faults: Vec<_> = faults.collect();
                if let Some(closures) = closures {
                    heap.call_closures(closures, args, panics, &mut faults);
                }
                faults
            })
        });
        self.run_deferred_collection(|_| {});
        match faults.len() {
            0 | 1 => faults.pop().map_or(Ok(()), Err),
            count => {
                Err(Error::several(ErrorKind::Other, format!("{count} listeners failed"), faults))
            }
        }
    }

    /// Gives `None` if the target is not valid.
    fn call_binding(&mut self, binding: Binding, args: &mut [Value]) -> Result<Option<Value>> {
        let Some(class) = self.resolve(binding.target) else { return Ok(None) };
        let result = class
            .find_function(binding.function.as_str())
            .and_then(|function| function.call_with(self, binding.target, args, 0));
        result.map(Some).map_err(|error| match self.get_class(binding.target) {
            Some(_) => error.in_object(self.path_of(binding.target)),
            None => error,
        })
    }
}

impl<Params: DelegateParams, R: Reflect> Delegate<Params, R> {
    /// Calls what is bound, as [`Heap::execute`] does, for a delegate that is not in an object.
    ///
    /// # Errors
    ///
    /// As for [`Heap::execute`].
    pub fn execute(self, heap: &mut Heap, args: Params) -> Result<Option<R>> {
        let result = args.with_values(|values| heap.call_binding(self.binding, values))?;
        let converted = result.map(|value| value.convert(type_of::<R>(), heap)).transpose()?;
        Ok(converted.map(|mut value| R::take(&mut value)))
    }
}
