//! Binding and calling delegates.

use std::fmt;
use std::marker::PhantomData;

use super::arguments::Supplied;
use super::thunk::{Parameter, Return, report};
use super::{Function, FunctionFlags};
use crate::reflect::{Binding, Delegate, DelegateParams, IsA, Kind, MulticastDelegate, ObjectId};
use crate::reflect::{ObjectPtr, Reflect, Signature, Type, UClass, Value, type_of};
use crate::{Error, ErrorKind, Heap, Name, Result};

/// A method of the class `C` that takes the tuple `Params` and returns `R`, checked by the compiler.
///
/// Each `#[ufunction]` method `name` has one, as the constant `C::FN_NAME`.
pub struct Method<C, Params, R> {
    name: &'static str,
    signature: PhantomData<fn(C, Params) -> R>,
}

#[doc(hidden)]
#[must_use]
pub const fn method<C, Params, R>(name: &'static str) -> Method<C, Params, R> {
    Method { name, signature: PhantomData }
}

impl<C, Params, R> Method<C, Params, R> {
    /// The name of the function.
    #[must_use]
    pub const fn name(self) -> &'static str {
        self.name
    }

    fn on<T>(self, target: ObjectPtr<T>) -> Binding {
        Binding { target: target.id(), function: Name::new(self.name) }
    }
}

impl<C, Params, R> Clone for Method<C, Params, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, Params, R> Copy for Method<C, Params, R> {}

impl<C, Params, R> fmt::Debug for Method<C, Params, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Method").field(&self.name).finish()
    }
}

impl<Params, R> Delegate<Params, R> {
    /// Binds a method of `target`, in place of whatever was bound. An override of it is what runs.
    pub fn bind<T: IsA<C>, C>(
        &mut self,
        target: ObjectPtr<T>,
        method: Method<C, Params, impl Return<Output = R>>,
    ) {
        self.binding = method.on(target);
    }
}

impl<Params> MulticastDelegate<Params> {
    /// Adds a method of `target` as the last listener, unless it is one already.
    pub fn add<T: IsA<C>, C>(
        &mut self,
        target: ObjectPtr<T>,
        method: Method<C, Params, impl Return<Output = ()>>,
    ) {
        add_unique(&mut self.bindings, method.on(target));
    }

    /// Removes a listener, and says whether it was there.
    pub fn remove<T: IsA<C>, C, R>(
        &mut self,
        target: ObjectPtr<T>,
        method: Method<C, Params, R>,
    ) -> bool {
        let (binding, before) = (method.on(target), self.bindings.len());
        self.bindings.retain(|known| *known != binding);
        self.bindings.len() < before
    }

    /// Whether this method of `target` is a listener.
    #[must_use]
    pub fn contains<T: IsA<C>, C, R>(
        &self,
        target: ObjectPtr<T>,
        method: Method<C, Params, R>,
    ) -> bool {
        self.bindings.contains(&method.on(target))
    }
}

fn add_unique(bindings: &mut Vec<Binding>, binding: Binding) {
    if !bindings.contains(&binding) {
        bindings.push(binding);
    }
}

mod sealed {
    use super::Binding;

    pub trait Bindings {
        fn bindings(&self) -> Vec<Binding>;
        /// Keeps `bindings`, or the last of them if there is room for one only.
        fn set_bindings(&mut self, bindings: Vec<Binding>);
    }
}

/// A [`Delegate`] or a [`MulticastDelegate`].
pub trait AnyDelegate: Reflect + sealed::Bindings {}

impl<Params: DelegateParams, R: Reflect> AnyDelegate for Delegate<Params, R> {}

impl<Params, R> sealed::Bindings for Delegate<Params, R> {
    fn bindings(&self) -> Vec<Binding> {
        self.binding().into_iter().collect()
    }

    fn set_bindings(&mut self, mut bindings: Vec<Binding>) {
        self.binding = bindings.pop().unwrap_or_default();
    }
}

impl<Params: DelegateParams> AnyDelegate for MulticastDelegate<Params> {}

impl<Params> sealed::Bindings for MulticastDelegate<Params> {
    fn bindings(&self) -> Vec<Binding> {
        self.bindings.clone()
    }

    fn set_bindings(&mut self, bindings: Vec<Binding>) {
        self.bindings = bindings;
    }
}

impl Function {
    /// Checks that a delegate of this signature may call it.
    pub(crate) fn check_signature(&self, signature: &Signature) -> Result<()> {
        let widens = |from: &Type, to: &Type| match (from.kind(), to.kind()) {
            (Kind::Object(from), Kind::Object(to)) => from.is_a(to),
            _ => from == to,
        };
        let mut pairs = signature.params.iter().zip(self.params);
        let why = if self.has(FunctionFlags::STATIC) {
            "it is not a method".to_owned()
        } else if signature.params.len() != self.params.len() {
            "the number of parameters differs".to_owned()
        } else if let Some((_, param)) = pairs.find(|(ty, it)| it.is_output() || !widens(ty, it.ty))
        {
            format!("the type of `{}` differs", param.name)
        } else if !widens(self.result, signature.result) {
            "the result differs".to_owned()
        } else {
            return Ok(());
        };
        let message = format!("cannot bind `{self}` to a delegate of `{signature}`: {why}");
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }
}

impl Heap {
    /// Binds the function `name` of `target` to a delegate of `owner`, and checks its signature.
    ///
    /// A [`Delegate`] forgets what was bound. A [`MulticastDelegate`] gains a listener unless it
    /// has that one already, and forgets those that have been collected.
    ///
    /// # Errors
    ///
    /// If either object is not valid, or `target` has no such function, or its signature differs.
    pub fn bind<T: UClass, D: AnyDelegate>(
        &mut self,
        owner: ObjectPtr<T>,
        delegate: impl FnMut(&mut T) -> &mut D,
        target: impl Into<ObjectId>,
        name: &str,
    ) -> Result<()> {
        let (Kind::Delegate(signature) | Kind::MulticastDelegate(signature)) =
            type_of::<D>().kind()
        else {
            unreachable!("only delegates implement `AnyDelegate`");
        };
        let binding = self.checked_binding(target.into(), name, signature)?;
        self.edit_bindings(owner, delegate, |bindings| add_unique(bindings, binding))
    }

    /// Removes the function `name` of `target` from a delegate of `owner`, if it is bound.
    ///
    /// # Errors
    ///
    /// If `owner` is not valid.
    pub fn unbind<T: UClass, D: AnyDelegate>(
        &mut self,
        owner: ObjectPtr<T>,
        delegate: impl FnMut(&mut T) -> &mut D,
        target: impl Into<ObjectId>,
        name: &str,
    ) -> Result<()> {
        let target = target.into();
        let function = Name::new(self.function_of(target, name).map_or(name, |found| found.name));
        let binding = Binding { target, function };
        self.edit_bindings(owner, delegate, |bindings| bindings.retain(|known| *known != binding))
    }

    fn edit_bindings<T: UClass, D: AnyDelegate>(
        &mut self,
        owner: ObjectPtr<T>,
        mut delegate: impl FnMut(&mut T) -> &mut D,
        edit: impl FnOnce(&mut Vec<Binding>),
    ) -> Result<()> {
        if self.get(owner).is_none() {
            return Err(self.invalid_handle(owner.id()));
        }
        let mut bindings = delegate(&mut self[owner]).bindings();
        bindings.retain(|binding| self.class_even_if_garbage(binding.target).is_some());
        edit(&mut bindings);
        delegate(&mut self[owner]).set_bindings(bindings);
        Ok(())
    }

    pub(crate) fn checked_binding(
        &self,
        target: ObjectId,
        name: &str,
        signature: &Signature,
    ) -> Result<Binding> {
        let function = self.function_of(target, name)?;
        function.check_signature(signature)?;
        Ok(Binding { target, function: Name::new(function.name) })
    }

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

    /// Calls each listener of a [`MulticastDelegate`] of `sender`, in the order they were added.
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
    /// Where `heap[sender]` would.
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
    #[track_caller]
    pub fn try_broadcast<T: UClass, Params: DelegateParams>(
        &mut self,
        sender: ObjectPtr<T>,
        delegate: impl FnOnce(&T) -> &MulticastDelegate<Params>,
        args: Params,
    ) -> Result<()> {
        let snapshot = delegate(&self[sender]).bindings.clone();
        args.with_values(|values| self.broadcast_values(&snapshot, values))
    }

    pub(crate) fn broadcast_values(&mut self, bindings: &[Binding], args: &[Value]) -> Result<()> {
        let mut frame = Vec::new();
        let mut call = |heap: &mut Self, binding| {
            args.clone_into(&mut frame);
            heap.call_binding(binding, &mut frame).err()
        };
        let mut faults: Vec<_> = self
            .defer_collection(|heap| bindings.iter().filter_map(|&it| call(heap, it)).collect());
        self.run_deferred_collection(|_| {});
        match faults.len() {
            0 | 1 => faults.pop().map_or(Ok(()), Err),
            count => {
                Err(Error::several(ErrorKind::Other, format!("{count} listeners failed"), faults))
            }
        }
    }

    /// Gives `None` if the target is not valid.
    pub(crate) fn call_binding(
        &mut self,
        binding: Binding,
        args: &mut [Value],
    ) -> Result<Option<Value>> {
        let Some(class) = self.resolve(binding.target) else { return Ok(None) };
        let result = class.find_function(binding.function.as_str()).and_then(|function| {
            function.call_with(self, binding.target, Supplied::positional(args, 0))
        });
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
