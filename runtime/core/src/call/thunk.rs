//! What generated code does with the values of a signature's types.
//!
//! The macros reach each type through one of these traits, so that their messages explain a type
//! that reflection cannot pass.

#![allow(missing_docs, reason = "only the macros name these")]

use std::any::Any;
use std::fmt::Display;

use crate::reflect::{
    Class, ObjectId, ObjectPtr, Reflect, Type, UClass, Value, default_of, type_of,
};
use crate::{Collector, Error, Heap, Result};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    label = "not a `#[uclass]`",
    note = "only a class has functions; make `{Self}` a `#[uclass]`, or write a free `#[ufunction]` that takes it"
)]
pub trait Receiver {
    /// The methods of the parent class.
    type Inherited: 'static;
    const CLASS: &'static Class;

    /// For checks that are compiled and never run.
    #[must_use]
    fn inherited() -> &'static Self::Inherited {
        crate::__private::stand_in()
    }

    fn get(heap: &Heap, this: ObjectId) -> &Self;
    fn get_mut(heap: &mut Heap, this: ObjectId) -> &mut Self;
}

#[diagnostic::do_not_recommend]
impl<T: UClass> Receiver for T {
    type Inherited = <T::Parent as UClass>::Methods;
    const CLASS: &'static Class = T::CLASS;

    #[inline]
    #[track_caller]
    fn get(heap: &Heap, this: ObjectId) -> &T {
        &heap[typed(this)]
    }

    #[inline]
    #[track_caller]
    fn get_mut(heap: &mut Heap, this: ObjectId) -> &mut T {
        &mut heap[typed(this)]
    }
}

#[diagnostic::on_unimplemented(
    message = "a reflected function cannot take a `{Self}`",
    label = "not a reflected type",
    note = "mark your own type with `#[ustruct]` or `#[uenum]`, and take an object as `ObjectPtr<Class>`"
)]
pub trait Parameter: Sized {
    const TYPE: &'static Type;

    fn wrap(value: Self) -> Value;
    fn copy(value: &Self) -> Value;
    fn borrow(slot: &mut Value) -> &mut Self;
    fn take(slot: &mut Value) -> Self;
    fn add_roots(value: &Self, collector: &mut Collector);
}

#[diagnostic::do_not_recommend]
impl<T: Reflect> Parameter for T {
    const TYPE: &'static Type = type_of::<T>();

    #[inline]
    fn wrap(value: T) -> Value {
        Value::new(value)
    }

    fn copy(value: &T) -> Value {
        Value::new(value.clone())
    }

    #[inline]
    fn borrow(slot: &mut Value) -> &mut T {
        slot.downcast_mut().unwrap_or_else(|| bad_frame())
    }

    #[inline]
    fn take(slot: &mut Value) -> T {
        let value = Self::borrow(slot);
        if std::mem::needs_drop::<T>() {
            std::mem::replace(value, default_of())
        } else {
            value.clone()
        }
    }

    fn add_roots(value: &T, collector: &mut Collector) {
        collector.add_value(value);
    }
}

#[diagnostic::on_unimplemented(
    message = "a reflected function cannot return a `{Self}`",
    label = "not a reflected type",
    note = "mark your own type with `#[ustruct]` or `#[uenum]`, and return an object as `ObjectPtr<Class>`",
    note = "a `Result` may be returned if its value is reflected and its error implements `Display`"
)]
pub trait Return<const IS_RESULT: bool = false>: Sized {
    /// What a call by name gives: the type itself, or the `Ok` of a `Result`.
    const TYPE: &'static Type;

    fn into_value(result: Self) -> Result<Value>;
    /// What a Rust caller gets from an override made at run time.
    fn from_script(result: Result<Value>) -> Self;
    /// The result of an event that nothing implements.
    fn nothing() -> Self;
    fn add_roots(result: &Self, collector: &mut Collector);
}

#[diagnostic::do_not_recommend]
impl<T: Reflect> Return for T {
    const TYPE: &'static Type = type_of::<T>();

    #[inline]
    fn into_value(result: T) -> Result<Value> {
        Ok(Value::new(result))
    }

    fn from_script(result: Result<Value>) -> T {
        match result {
            Ok(value) => value.take().unwrap_or_else(|_| bad_frame()),
            Err(error) => {
                report(&error);
                default_of()
            }
        }
    }

    fn nothing() -> T {
        default_of()
    }

    fn add_roots(result: &T, collector: &mut Collector) {
        collector.add_value(result);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Reflect, E: Display + 'static> Return<true> for Result<T, E> {
    const TYPE: &'static Type = type_of::<T>();

    #[inline]
    fn into_value(result: Self) -> Result<Value> {
        result.map(Value::new).map_err(|error| {
            let ours = (&error as &dyn Any).downcast_ref::<Error>();
            ours.cloned().unwrap_or_else(|| Error::other(&error))
        })
    }

    fn from_script(result: Result<Value>) -> Self {
        match result.as_ref().err().and_then(error_as) {
            Some(error) => Err(error),
            None => Ok(<T as Return>::from_script(result)),
        }
    }

    fn nothing() -> Self {
        Ok(default_of())
    }

    fn add_roots(result: &Self, collector: &mut Collector) {
        result.iter().for_each(|value| collector.add_value(value));
    }
}

/// Chooses the parameter of [`Return`]. A `Result` may be a reflected value itself, but one that is
/// returned always says whether the call failed. The inherent constant comes before the trait's.
pub struct Returned<T>(std::marker::PhantomData<T>);

impl<T, E> Returned<Result<T, E>> {
    pub const IS_RESULT: bool = true;
}

pub trait NoResult {
    const IS_RESULT: bool = false;
}

impl<T> NoResult for Returned<T> {}

/// A return type for which a call by name gives an `Output`.
#[diagnostic::on_unimplemented(
    message = "this delegate takes a method that returns `{Output}`, not `{Self}`",
    label = "the method returns `{Self}`",
    note = "bind a method that returns `{Output}`, or a `Result` of that"
)]
pub trait Gives<Output> {}

#[diagnostic::do_not_recommend]
impl<T: Reflect> Gives<T> for T {}
#[diagnostic::do_not_recommend]
impl<T: Reflect, E: Display> Gives<T> for Result<T, E> {}

/// `error` as an `E`, if that is a type that can hold any error.
fn error_as<E: 'static>(error: &Error) -> Option<E> {
    let forms: [Box<dyn Any>; 4] = [
        Box::new(error.clone()),
        Box::new(error.to_string()),
        Box::new(Box::<dyn std::error::Error>::from(error.clone())),
        Box::new(Box::<dyn std::error::Error + Send + Sync>::from(error.clone())),
    ];
    forms.into_iter().find_map(|form| form.downcast().ok()).map(|error| *error)
}

/// Logs an error that the caller has no way to receive.
pub(crate) fn report(error: &Error) {
    log::error!(target: "uobject::script", "{error}");
}

#[cold]
fn bad_frame() -> ! {
    unreachable!("a frame holds exactly the types that its function declares")
}

#[inline]
pub fn slots<const N: usize>(frame: &mut [Value]) -> &mut [Value; N] {
    frame.try_into().unwrap_or_else(|_| bad_frame())
}

/// Copies back what an override made at run time did to a slice, which cannot change its length.
pub fn write_slice<T>(slice: &mut [T], values: Vec<T>) {
    slice.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
}

#[inline]
#[must_use]
pub fn typed<T>(this: ObjectId) -> ObjectPtr<T> {
    ObjectPtr::from_id(this)
}

#[inline]
#[must_use]
pub fn untyped<T>(this: ObjectPtr<T>) -> ObjectId {
    this.id()
}
