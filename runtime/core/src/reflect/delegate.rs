//! Delegates, as plain data. Binding and calling them is the work of `call`.

use std::fmt;
use std::marker::PhantomData;

use super::ty::reflect_as;
use super::{
    Kind, Listeners, ObjectId, Reflect, Type, Value, ValueMut, ValueRef, forward, type_of,
};
use crate::Name;

/// A function of an object, which is held weakly.
///
/// A value of [`Kind::Delegate`](super::Kind::Delegate) is one of these, and a value of
/// [`Kind::MulticastDelegate`](super::Kind::MulticastDelegate) is a list of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    pub(crate) target: ObjectId,
    pub(crate) function: Name,
}

impl Binding {
    /// The object to call; null if nothing is bound.
    #[must_use]
    pub fn target(self) -> ObjectId {
        self.target
    }

    /// The name of the function to call.
    #[must_use]
    pub fn function(self) -> Name {
        self.function
    }
}

/// The parameters and the result of a delegate.
pub struct Signature {
    pub(crate) params: &'static [&'static Type],
    pub(crate) result: &'static Type,
}

impl Signature {
    /// The types of the parameters.
    #[must_use]
    pub fn params(&self) -> &'static [&'static Type] {
        self.params
    }

    /// The type of the result, which is `()` if there is none.
    #[must_use]
    pub fn result(&self) -> &'static Type {
        self.result
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(ToString::to_string).collect();
        write!(f, "fn({})", params.join(", "))?;
        if self.result.is::<()>() { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

mod sealed {
    pub trait Sealed {}
}

/// The parameters of a delegate: a tuple of up to twelve reflected types.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of delegate parameters",
    label = "not a tuple of reflected types",
    note = "write the parameters as a tuple: `()`, `(i32,)` or `(Name, f32)`"
)]
pub trait DelegateParams: sealed::Sealed + 'static {
    #[doc(hidden)]
    const TYPES: &'static [&'static Type];

    #[doc(hidden)]
    fn with_values<R>(self, then: impl FnOnce(&mut [Value]) -> R) -> R;

    #[doc(hidden)]
    fn from_values(values: &mut dyn Iterator<Item = Value>) -> Option<Self>
    where
        Self: Sized;
}

macro_rules! delegate_params {
    ($($($ty:ident $value:ident)*;)*) => {$(
        impl<$($ty: Reflect),*> sealed::Sealed for ($($ty,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($ty: Reflect),*> DelegateParams for ($($ty,)*) {
            const TYPES: &'static [&'static Type] = &[$(type_of::<$ty>()),*];

            #[inline]
            fn with_values<R>(self, then: impl FnOnce(&mut [Value]) -> R) -> R {
                let ($($value,)*) = self;
                then(&mut [$(Value::new($value)),*])
            }

            fn from_values(_values: &mut dyn Iterator<Item = Value>) -> Option<Self> {
                Some(($(_values.next()?.take::<$ty>().ok()?,)*))
            }
        }
    )*};
}

delegate_params! {
    ;
    A a;
    A a B b;
    A a B b C c;
    A a B b C c D d;
    A a B b C c D d E e;
    A a B b C c D d E e F f;
    A a B b C c D d E e F f G g;
    A a B b C c D d E e F f G g H h;
    A a B b C c D d E e F f G g H h I i;
    A a B b C c D d E e F f G g H h I i J j;
    A a B b C c D d E e F f G g H h I i J j K k;
    A a B b C c D d E e F f G g H h I i J j K k L l;
}

/// A slot for one function of one object, which takes the tuple `Params` and returns `R`.
///
/// It does not keep the object alive. It is saved with its owner, and a duplicate of the owner is
/// bound to the copy of the object, if that was copied too.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// pub struct Shop {
///     #[uproperty]
///     pub price_of: Delegate<(i32,), i32>,
/// }
///
/// #[uclass]
/// impl Shop {
///     #[ufunction]
///     pub fn double(&self, cost: i32) -> i32 { cost * 2 }
/// }
///
/// let mut heap = Heap::new();
/// let shop = heap.add(Shop::default());
/// heap[shop].price_of.bind(shop, Shop::FN_DOUBLE);
/// assert_eq!(heap.execute(shop, |shop| &shop.price_of, (4,))?, Some(8));
/// # Ok::<(), uobject::Error>(())
/// ```
#[repr(transparent)]
pub struct Delegate<Params = (), R = ()> {
    pub(crate) binding: Binding,
    signature: PhantomData<fn(Params) -> R>,
}

impl<Params, R> Delegate<Params, R> {
    /// A delegate with nothing bound.
    #[must_use]
    pub fn new() -> Self {
        Self { binding: Binding::default(), signature: PhantomData }
    }

    /// What is bound, even if the object has died since.
    #[must_use]
    pub fn binding(&self) -> Option<Binding> {
        Some(self.binding).filter(|binding| !binding.target.is_null())
    }

    /// Forgets what is bound.
    pub fn unbind(&mut self) {
        self.binding = Binding::default();
    }
}

/// A list of listeners, each a function of an object, which take the tuple `Params`.
///
/// It does not keep them alive. It is saved and duplicated as a [`Delegate`] is. Call the listeners
/// with [`Heap::broadcast`](crate::Heap::broadcast). The heap keeps any
/// [closures](crate::Heap::listen) that listen too, and the methods here leave those out.
#[repr(transparent)]
pub struct MulticastDelegate<Params = ()> {
    pub(crate) listeners: Listeners,
    signature: PhantomData<fn(Params)>,
}

impl<Params> MulticastDelegate<Params> {
    /// A delegate with no listeners.
    #[must_use]
    pub const fn new() -> Self {
        Self { listeners: Listeners::new(), signature: PhantomData }
    }

    /// The listeners in the order they were added, with any that have died since the last
    /// broadcast. After a change to a long list, this makes a copy of it.
    #[must_use]
    pub fn bindings(&self) -> &[Binding] {
        self.listeners.as_slice()
    }

    /// The length of [`bindings`](Self::bindings), in constant time.
    #[must_use]
    pub fn len(&self) -> usize {
        self.listeners.len()
    }

    /// Whether it has no listeners.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes every function of `target`.
    pub fn remove_all(&mut self, target: impl Into<ObjectId>) {
        self.listeners.remove(target.into(), None);
    }

    /// Removes every listener.
    pub fn clear(&mut self) {
        self.listeners.as_vec_mut().clear();
    }
}

impl<'a> ValueRef<'a> {
    /// The listeners of a multicast delegate. Unlike its view, this copies nothing.
    pub(crate) fn listeners(self) -> Option<&'a Listeners> {
        let is_multicast = matches!(self.ty().kind(), Kind::MulticastDelegate(_));
        // SAFETY: a value of this kind is a `Listeners`, and is borrowed for `'a`.
        is_multicast.then(|| unsafe { &*self.address().cast() })
    }
}

impl<'a> ValueMut<'a> {
    /// The listeners of a multicast delegate. Unlike its view, this keeps their index.
    pub(crate) fn listeners(self) -> Option<&'a mut Listeners> {
        let is_multicast = matches!(self.ty().kind(), Kind::MulticastDelegate(_));
        // SAFETY: a value of this kind is a `Listeners`, and is borrowed exclusively for `'a`.
        is_multicast.then(|| unsafe { &mut *self.address().cast() })
    }
}

impl<Params> Clone for MulticastDelegate<Params> {
    fn clone(&self) -> Self {
        Self { listeners: self.listeners.clone(), signature: PhantomData }
    }
}

forward!([Params, R] Delegate<Params, R> { binding }: Copy, Default(new), Eq, Debug(Delegate));
forward!(
    [Params] MulticastDelegate<Params> { listeners }: Default(new), Eq, Debug(MulticastDelegate)
);

// SAFETY: they are transparent wrappers of a `Binding` and a `Listeners`, which these kinds hold.
reflect_as!(unsafe [P: DelegateParams, R: Reflect] Delegate<P, R> => Kind::Delegate(
    &const { Signature { params: P::TYPES, result: type_of::<R>() } }
));
reflect_as!(unsafe [P: DelegateParams] MulticastDelegate<P> => Kind::MulticastDelegate(
    &const { Signature { params: P::TYPES, result: type_of::<()>() } }
));
