//! Rust closures that listen to multicast delegates.
//!
//! They are kept beside the objects, by the delegate's offset in its object. So whatever copies,
//! compares, saves or overwrites a value neither sees nor disturbs them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::delegate::widens;
use crate::heap::{Extension, FirstPanic, ObjectFlags};
use crate::reflect::{DelegateParams, Kind, MulticastDelegate, ObjectId, ObjectPtr, Type, UClass};
use crate::reflect::{Value, ValueRef, type_of};
use crate::{Error, ErrorKind, Heap, Result};

/// Stands for one closure that [`Heap::listen`] has bound, for [`Heap::unlisten`].
///
/// Dropping it unbinds nothing. The default one stands for no closure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DelegateHandle {
    // In this order, so that those of one delegate are neighbours, oldest first.
    target: ObjectId,
    offset: usize,
    number: u64,
}

/// It is given values of exactly its parameters' types.
type Callback = Arc<dyn Fn(&mut Heap, Vec<Value>) + Send + Sync>;

#[derive(Clone)]
struct Closure {
    owner: ObjectId,
    params: &'static [&'static Type],
    callback: Callback,
}

#[derive(Default)]
struct Closures {
    bound: BTreeMap<DelegateHandle, Closure>,
    next_number: u64,
    /// The object whose [`Heap::rebinding_closures`] is running, and what that has bound for each.
    binder: ObjectId,
    by_binder: HashMap<ObjectId, Vec<DelegateHandle>>,
}

impl Extension for Closures {
    const NAME: &'static str = "closures";

    /// Not before, since undo may bring back an owner or a target that is only garbage.
    fn cycle_ended(heap: &mut Heap) {
        let mut bound = std::mem::take(&mut heap.extension_mut::<Self>().bound);
        let is_over = |handle: &DelegateHandle, closure: &mut Closure| {
            !heap.exists(handle.target) || !heap.exists(closure.owner)
        };
        let ended: Vec<_> = bound.extract_if(.., is_over).collect();
        let mut by_binder = std::mem::take(&mut heap.extension_mut::<Self>().by_binder);
        by_binder.retain(|&binder, _| heap.exists(binder));
        let this = heap.extension_mut::<Self>();
        (this.bound, this.by_binder) = (bound, by_binder);
        FirstPanic::scope(|panics| ended.into_iter().for_each(|it| _ = panics.catch(|| drop(it))));
    }
}

impl Heap {
    /// Has each broadcast of a delegate of `target` call `listener`, for as long as `owner` is valid.
    ///
    /// Closures are called after the delegate's functions, oldest first. One is dropped when it is
    /// [unbound](Self::unlisten), or when its owner or its target is collected, and it keeps neither
    /// alive. It is no part of the delegate's value, so it is not counted, saved, copied or undone.
    /// `delegate` must only select the field, since this does not count as a write to `target`.
    ///
    /// The collector does not see the handles that a closure captures. That of `owner` is valid in each
    /// call. Test any other before use, or capture a [`StrongObjectPtr`](crate::StrongObjectPtr).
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
    /// let mut heap = Heap::new();
    /// let dummy = heap.add(Dummy::default());
    /// heap.listen(dummy, |it| &mut it.on_hit, dummy, move |heap, (damage,)| {
    ///     heap[dummy].damage += damage;
    /// })?;
    /// heap.broadcast(dummy, |it| &it.on_hit, (7,));
    /// assert_eq!(heap[dummy].damage, 7);
    /// # Ok::<(), uobject::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If either object is not valid, or the delegate is in a list, a map or a box, where it may move.
    pub fn listen<T: UClass, Params: DelegateParams>(
        &mut self,
        target: ObjectPtr<T>,
        delegate: impl FnOnce(&mut T) -> &mut MulticastDelegate<Params>,
        owner: impl Into<ObjectId>,
        listener: impl Fn(&mut Self, Params) + Send + Sync + 'static,
    ) -> Result<DelegateHandle> {
        let Some(object) = self.get_mut_without_barrier(target) else {
            return Err(self.invalid_handle(target.id()));
        };
        let address = std::ptr::from_mut(delegate(object)).addr();
        self.add_closure(target.id(), address, closure(owner.into(), listener))
    }

    /// As [`listen`](Self::listen), for the delegate at a property path of `target`. It need not have a
    /// Rust field, so this reaches a variable of a Blueprint class.
    ///
    /// # Errors
    ///
    /// As there, and if no multicast delegate with these parameters is at that path in `target` itself.
    pub fn listen_property<Params: DelegateParams>(
        &mut self,
        target: impl Into<ObjectId>,
        path: &str,
        owner: impl Into<ObjectId>,
        listener: impl Fn(&mut Self, Params) + Send + Sync + 'static,
    ) -> Result<DelegateHandle> {
        let target = target.into();
        let delegate = self.property_ref(target, path)?;
        let address = checked_address(delegate, type_of::<MulticastDelegate<Params>>());
        address
            .and_then(|it| self.add_closure(target, it, closure(owner.into(), listener)))
            .map_err(|error| error.in_field(path))
    }

    /// Unbinds and drops a closure, and says whether it was bound. A broadcast that is under way does
    /// not call it any more. A closure may unbind itself.
    pub fn unlisten(&mut self, handle: DelegateHandle) -> bool {
        self.extension_mut::<Closures>().bound.remove(&handle).is_some()
    }

    /// Runs an event of `binder` that may run again, as `begin_play` does after an undo. What it bound
    /// the last time is unbound first. `event` must not panic.
    pub(crate) fn rebinding_closures(
        &mut self,
        binder: ObjectId,
        panics: &mut FirstPanic,
        event: impl FnOnce(&mut Self, &mut FirstPanic),
    ) {
        let closures = self.extension_mut::<Closures>();
        let outer = std::mem::replace(&mut closures.binder, binder);
        for handle in closures.by_binder.remove(&binder).into_iter().flatten() {
            panics.catch(|| self.unlisten(handle));
        }
        event(self, panics);
        self.extension_mut::<Closures>().binder = outer;
    }

    fn add_closure(
        &mut self,
        target: ObjectId,
        address: usize,
        closure: Closure,
    ) -> Result<DelegateHandle> {
        if !self.is_valid(closure.owner) {
            return Err(self.invalid_handle(closure.owner).context("the owner is not valid"));
        }
        let object = self.object(target).expect("the caller has borrowed it");
        let offset = address.wrapping_sub(object.address().addr());
        if offset >= object.ty().layout().size() {
            let message = "a closure listens only to a delegate that lies in the object itself, and \
                           not in a list, a map, a box or another object; make the object that holds \
                           it the target, or bind a `#[ufunction]`";
            return Err(Error::new(ErrorKind::Unsupported, message).in_object(self.path_of(target)));
        }
        self.set_flags(target, ObjectFlags::HAS_CLOSURES, true);
        let Closures { bound, next_number, binder, by_binder } = self.extension_mut();
        let handle = DelegateHandle { target, offset, number: *next_number };
        *next_number += 1;
        bound.insert(handle, closure);
        if !binder.is_null() {
            by_binder.entry(*binder).or_default().push(handle);
        }
        Ok(handle)
    }

    /// The closures that the delegate at `address` in `sender` has now, and none that are bound later.
    #[inline]
    pub(super) fn closures_at(
        &self,
        sender: ObjectId,
        address: usize,
    ) -> Option<Range<DelegateHandle>> {
        let has_any = self.flags(sender).contains(ObjectFlags::HAS_CLOSURES);
        if has_any { self.closure_range(sender, address) } else { None }
    }

    #[cold]
    fn closure_range(&self, target: ObjectId, address: usize) -> Option<Range<DelegateHandle>> {
        let offset = address.wrapping_sub(self.object_even_if_garbage(target)?.address().addr());
        let handle = |number| DelegateHandle { target, offset, number };
        Some(handle(0)..handle(self.extension::<Closures>()?.next_number))
    }

    /// Calls those of `waiting` that are still bound when their turn comes.
    pub(super) fn call_closures(
        &mut self,
        mut waiting: Range<DelegateHandle>,
        args: &[Value],
        panics: &mut FirstPanic,
        faults: &mut Vec<Error>,
    ) {
        while let Some((&handle, closure)) =
            self.extension::<Closures>().and_then(|it| it.bound.range(waiting.clone()).next())
        {
            waiting.start.number = handle.number + 1;
            if !self.is_valid(closure.owner) {
                continue;
            }
            let Closure { params, callback, .. } = closure.clone();
            // The closure moves in, since its `Drop` runs here if it has unbound itself.
            let called = panics.catch(|| {
                let callback = callback;
                let typed = args.iter().zip(params).map(|(it, ty)| it.clone().convert(ty, self));
                typed.collect::<Result<_>>().map(|args| callback(self, args))
            });
            faults.extend(called.and_then(Result::err));
        }
    }
}

fn closure<Params: DelegateParams>(
    owner: ObjectId,
    listener: impl Fn(&mut Heap, Params) + Send + Sync + 'static,
) -> Closure {
    let callback = move |heap: &mut Heap, args: Vec<Value>| {
        if let Some(args) = Params::from_values(&mut args.into_iter()) {
            listener(heap, args);
        }
    };
    Closure { owner, params: Params::TYPES, callback: Arc::new(callback) }
}

/// The address of `delegate`, if it can call a listener of the delegate type `wanted`.
fn checked_address(delegate: ValueRef<'_>, wanted: &Type) -> Result<usize> {
    if let (Kind::MulticastDelegate(given), Kind::MulticastDelegate(taken)) =
        (delegate.ty().kind(), wanted.kind())
        && given.params.len() == taken.params.len()
        && given.params.iter().zip(taken.params).all(|(from, to)| widens(from, to))
    {
        return Ok(delegate.address().addr());
    }
    let message = format!(
        "this is a `{}`, and the closure is for a `{wanted}`; name a multicast delegate, and take its \
         parameters as a tuple",
        delegate.ty()
    );
    Err(Error::new(ErrorKind::TypeMismatch, message))
}
