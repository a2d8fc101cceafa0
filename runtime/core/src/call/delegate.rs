//! Binding functions to delegates.

use std::fmt;
use std::marker::PhantomData;

use self::sealed::Bound;
use super::thunk::Return;
use super::{Function, FunctionFlags};
use crate::reflect::{Binding, Delegate, DelegateParams, IsA, Kind, MulticastDelegate, ObjectId};
use crate::reflect::{Listeners, ObjectPtr, Reflect, Signature, Type, UClass, ViewMut, type_of};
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
    use super::{Binding, Listeners};

    pub enum Bound<'a> {
        One(&'a mut Binding),
        Many(&'a mut Listeners),
    }

    pub trait Bindings {
        fn bound(&mut self) -> Bound<'_>;
    }
}

/// A [`Delegate`] or a [`MulticastDelegate`].
pub trait AnyDelegate: Reflect + sealed::Bindings {}

impl<Params: DelegateParams, R: Reflect> AnyDelegate for Delegate<Params, R> {}

impl<Params, R> sealed::Bindings for Delegate<Params, R> {
    fn bound(&mut self) -> Bound<'_> {
        Bound::One(&mut self.binding)
    }
}

impl<Params: DelegateParams> AnyDelegate for MulticastDelegate<Params> {}

impl<Params> sealed::Bindings for MulticastDelegate<Params> {
    fn bound(&mut self) -> Bound<'_> {
        Bound::Many(&mut self.listeners)
    }
}

impl Function {
    /// Checks that a delegate of this signature may call it.
    pub fn check_signature(&self, signature: &Signature) -> Result<()> {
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
        let (Kind::Delegate(signature) | Kind::MulticastDelegate(signature)) =
            type_of::<D>().kind()
        else {
            unreachable!("only delegates implement `AnyDelegate`");
        };
        let binding = self.checked_binding(target.into(), name, signature)?;
        match self.pruned(owner, delegate)? {
            Bound::One(only) => *only = binding,
            Bound::Many(all) => all.add(binding),
        }
        Ok(())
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
        match self.pruned(owner, delegate)? {
            Bound::One(only) if *only == (Binding { target, function }) => {
                *only = Binding::default()
            }
            Bound::One(_) => {}
            Bound::Many(all) => _ = all.remove(target, Some(function)),
        }
        Ok(())
    }

    /// A delegate of `owner`, which has dropped its collected listeners if that was due.
    fn pruned<T: UClass, D: AnyDelegate>(
        &mut self,
        owner: ObjectPtr<T>,
        mut delegate: impl FnMut(&mut T) -> &mut D,
    ) -> Result<Bound<'_>> {
        if self.get(owner).is_none() {
            return Err(self.invalid_handle(owner.id()));
        }
        if let Bound::Many(all) = delegate(&mut self[owner]).bound() {
            // It is taken out, since the heap cannot be asked while the owner is borrowed.
            let mut taken = std::mem::take(all);
            taken.prune_if_due(|id| self.exists(id));
            if let Bound::Many(all) = delegate(&mut self[owner]).bound() {
                *all = taken;
            }
        }
        Ok(delegate(&mut self[owner]).bound())
    }

    fn checked_binding(
        &self,
        target: ObjectId,
        name: &str,
        signature: &Signature,
    ) -> Result<Binding> {
        let function = self.function_of(target, name)?;
        function.check_signature(signature)?;
        Ok(Binding { target, function: Name::new(function.name) })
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
        let (Kind::Delegate(signature) | Kind::MulticastDelegate(signature)) = ty.kind() else {
            let message = format!("a `{ty}` cannot be bound; name a delegate");
            return Err(Error::new(ErrorKind::TypeMismatch, message).in_field(path));
        };
        let binding = self.checked_binding(target.into(), name, signature)?;
        if let Some(all) = self.property_mut(owner, path)?.listeners() {
            let mut taken = std::mem::take(all);
            taken.prune_if_due(|id| self.exists(id));
            taken.add(binding);
            self.property_mut(owner, path)?
                .listeners()
                .into_iter()
                .for_each(|all| std::mem::swap(all, &mut taken));
        } else if let ViewMut::Delegate(only) = self.property_mut(owner, path)?.view() {
            *only = binding;
        }
        Ok(())
    }
}
