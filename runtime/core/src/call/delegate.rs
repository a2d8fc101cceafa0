//! Binding functions to delegates.

use std::fmt;
use std::marker::PhantomData;

use super::thunk::Gives;
use super::{Function, FunctionFlags};
use crate::reflect::{Binding, Delegate, DelegateParams, IsA, Kind, MulticastDelegate, ObjectId};
use crate::reflect::{ObjectPtr, Reflect, Signature, Type, UClass, ValueMut, ViewMut};
use crate::{Error, ErrorKind, Heap, Name, Result};

/// A method of the class `C` that takes the tuple `Params` and returns `R`, checked by the compiler.
///
/// Each `#[ufunction]` method `name` has one, as the constant `C::FN_NAME`. [`Heap::broadcast`] has an
/// example.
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
        method: Method<C, Params, impl Gives<R>>,
    ) {
        self.binding = method.on(target);
    }
}

impl<Params> MulticastDelegate<Params> {
    /// Adds a method of `target` as the last listener, unless it is one already.
    pub fn add<T: IsA<C>, C>(
        &mut self,
        target: ObjectPtr<T>,
        method: Method<C, Params, impl Gives<()>>,
    ) {
        self.listeners.add(method.on(target));
    }

    /// Removes a listener, and says whether it was there.
    pub fn remove<T: IsA<C>, C, R>(
        &mut self,
        target: ObjectPtr<T>,
        method: Method<C, Params, R>,
    ) -> bool {
        self.listeners.remove(target.id(), Some(Name::new(method.name)))
    }

    /// Whether this method of `target` is a listener.
    #[must_use]
    pub fn contains<T: IsA<C>, C, R>(
        &self,
        target: ObjectPtr<T>,
        method: Method<C, Params, R>,
    ) -> bool {
        self.listeners.contains(method.on(target))
    }
}

mod sealed {
    pub trait Sealed {}

    impl<Params, R> Sealed for super::Delegate<Params, R> {}
    impl<Params> Sealed for super::MulticastDelegate<Params> {}
}

/// A [`Delegate`] or a [`MulticastDelegate`].
pub trait AnyDelegate: Reflect + sealed::Sealed {}

impl<Params: DelegateParams, R: Reflect> AnyDelegate for Delegate<Params, R> {}
impl<Params: DelegateParams> AnyDelegate for MulticastDelegate<Params> {}

/// Whether a value of `from` can be passed as a `to`.
pub(super) fn widens(from: &Type, to: &Type) -> bool {
    match (from.kind(), to.kind()) {
        (Kind::Object(from), Kind::Object(to)) => from.is_a(to),
        _ => from == to,
    }
}

impl Function {
    /// Checks that a delegate of this signature may call it.
    pub fn check_signature(&self, signature: &Signature) -> Result<()> {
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
    /// has that one already.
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
        let binding = self.checked_binding(crate::reflect::type_of::<D>(), target.into(), name)?;
        self.set_bound(&mut field_of(owner, delegate), binding, true)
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
        self.set_bound(&mut field_of(owner, delegate), Binding { target, function }, false)
    }

    /// As [`Heap::bind`], for the delegate at a property path of `owner`. It need not have a
    /// Rust field, so this reaches a variable of a Blueprint class.
    ///
    /// # Errors
    ///
    /// As there, and if there is no delegate at that path.
    pub fn bind_property(
        &mut self,
        owner: impl Into<ObjectId>,
        path: &str,
        target: impl Into<ObjectId>,
        name: &str,
    ) -> Result<()> {
        let owner = owner.into();
        let ty = self.property_ref(owner, path)?.ty();
        let binding =
            self.checked_binding(ty, target.into(), name).map_err(|error| error.in_field(path))?;
        self.set_bound(&mut |heap| heap.property_mut(owner, path), binding, true)
    }

    fn checked_binding(&self, delegate: &Type, target: ObjectId, name: &str) -> Result<Binding> {
        let (Kind::Delegate(signature) | Kind::MulticastDelegate(signature)) = delegate.kind()
        else {
            let message = format!("a `{delegate}` cannot be bound; name a delegate");
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        };
        let function = self.function_of(target, name)?;
        function.check_signature(signature)?;
        Ok(Binding { target, function: Name::new(function.name) })
    }

    /// Adds or removes a binding. A multicast delegate first drops collected listeners, if that is due.
    pub(super) fn set_bound(
        &mut self,
        delegate: &mut dyn FnMut(&mut Self) -> Result<ValueMut<'_>>,
        binding: Binding,
        is_bound: bool,
    ) -> Result<()> {
        // The listeners are taken out, since the heap cannot be asked while their owner is borrowed.
        if let Some(mut listeners) = delegate(self)?.listeners().map(std::mem::take) {
            listeners.prune_if_due(|id| self.exists(id));
            match is_bound {
                true => listeners.add(binding),
                false => _ = listeners.remove(binding.target, Some(binding.function)),
            }
            *delegate(self)?.listeners().expect("it is still multicast") = listeners;
        } else if let ViewMut::Delegate(only) = delegate(self)?.view()
            && (is_bound || *only == binding)
        {
            *only = if is_bound { binding } else { Binding::default() };
        }
        Ok(())
    }
}

fn field_of<T: UClass, D: Reflect>(
    owner: ObjectPtr<T>,
    mut field: impl FnMut(&mut T) -> &mut D,
) -> impl FnMut(&mut Heap) -> Result<ValueMut<'_>> {
    move |heap| match heap.get(owner) {
        Some(_) => Ok(ValueMut::new(field(&mut heap[owner]))),
        None => Err(heap.invalid_handle(owner.id())),
    }
}
