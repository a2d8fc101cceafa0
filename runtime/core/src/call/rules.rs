//! Compile-time rules about functions, which generated code states as trait bounds.
//!
//! Each function leaves a hidden method on its class's method table, whose return type is a
//! [`Declared`]. A rule is a method on that type, with a bound that holds only if the rule does.

#![allow(missing_docs, reason = "only the macros name these")]

use std::marker::PhantomData;

use crate::heap::hooks::RegisteredHooks;
use crate::reflect::{Kind, Text, Type};
use crate::{Name, Result};

/// `Shape` is `(access, parameters, result)`.
pub struct Declared<Openness, Signature, Shape>(PhantomData<(Openness, Signature, Shape)>);

impl<Openness, Signature, Shape> Default for Declared<Openness, Signature, Shape> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// No class in the ancestry declares the name.
pub struct Missing;
/// The declaration has had its own error, so every rule holds.
#[derive(Default)]
pub struct Excused;

pub enum Open {}
pub enum Closed {}
pub enum Sealed {}
pub enum Reads {}
pub enum Writes {}
pub enum Static {}

/// Declares rules that always fail, each with its message and its cure.
macro_rules! refusals {
    ($($name:ident $message:literal $note:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "here", note = $note)]
        pub trait $name {}
    )*};
}

refusals! {
    IsMarkedOverride "this method has the name of an inherited virtual function, but would never run in its place"
        "write `#[ufunction(override)]` above it, or rename it";
    OverridesVirtual "this function overrides one that is not `virtual`"
        "mark the parent's function `virtual` or `blueprint_native_event`, or rename this one";
    OverridesUnsealed "a parent class has made this function `final`"
        "remove `final` or `sealed_event` from the parent's override, or remove this one";
    SaysOverride "this function has the name of an inherited virtual function"
        "write `#[ufunction(override)]` to replace that one, or rename this one";
    HidesNothing "this function has the name of an inherited function that cannot be overridden"
        "rename it, or make the parent's `virtual` and this one `override`";
}

#[diagnostic::on_unimplemented(
    message = "this override's signature differs from that of the function it overrides",
    label = "must be `{Inherited}`",
    note = "`&Heap` there stands for `&self` or a shared heap, and `&mut Heap` for `&mut self` or a mutable one"
)]
pub trait SameSignature<Inherited> {}

#[diagnostic::do_not_recommend]
impl<F> SameSignature<F> for (F,) {}

#[diagnostic::on_unimplemented(
    message = "this function cannot be the property's getter",
    label = "wrong signature",
    note = "a getter takes `&self` and no parameter, and returns the property's type"
)]
pub trait Getter<Shape> {}

#[diagnostic::do_not_recommend]
impl<T> Getter<(Reads, (), T)> for (T,) {}
#[diagnostic::do_not_recommend]
impl<T, E> Getter<(Reads, (), Result<T, E>)> for (T,) {}

#[diagnostic::on_unimplemented(
    message = "this function cannot be the property's setter",
    label = "wrong signature",
    note = "a setter takes `&mut self` or a mutable heap, and one parameter of the property's type"
)]
pub trait Setter<Shape> {}

#[diagnostic::do_not_recommend]
impl<T, R> Setter<(Writes, (T,), R)> for (T,) {}

#[diagnostic::on_unimplemented(
    message = "this function cannot be told of the property's changes",
    label = "wrong signature",
    note = "it must be a method that returns nothing, and takes either nothing or the property's old value"
)]
pub trait Notify<Shape> {}

macro_rules! shapes {
    ($rule:ident: $($shape:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> $rule<$shape> for (T,) {}
    )*};
}

shapes!(Notify: (Reads, (), ()), (Writes, (), ()), (Reads, (T,), ()), (Writes, (T,), ()));

#[diagnostic::on_unimplemented(
    message = "this function cannot list the property's options",
    label = "wrong signature",
    note = "it must take no parameter and no `&mut`, and return a `Vec` of `String`, `Name` or `Text`"
)]
pub trait Options<Shape> {}

shapes!(Options: (Reads, (), Vec<String>), (Reads, (), Vec<Name>), (Reads, (), Vec<Text>));
shapes!(Options: (Static, (), Vec<String>), (Static, (), Vec<Name>), (Static, (), Vec<Text>));

// These are written out because an error would show a macro's whole invocation.
impl<F, S> Declared<Open, F, S> {
    pub fn overridden<T: SameSignature<F>>(self) {}
    pub fn redeclared<T: SaysOverride>(self) {}
    pub fn unmarked<T: IsMarkedOverride>(self) {}
}

impl<F, S> Declared<Closed, F, S> {
    pub fn overridden<T: OverridesVirtual>(self) {}
    pub fn redeclared<T: HidesNothing>(self) {}
    pub fn unmarked<T>(self) {}
}

impl<F, S> Declared<Sealed, F, S> {
    pub fn overridden<T: OverridesUnsealed>(self) {}
    pub fn redeclared<T: HidesNothing>(self) {}
    pub fn unmarked<T>(self) {}
}

impl<O, F, S> Declared<O, F, S> {
    pub fn gets<T: Getter<S>>(self) {}
    pub fn sets<T: Setter<S>>(self) {}
    pub fn is_notified_of<T: Notify<S>>(self) {}
    pub fn offers<T: Options<S>>(self) {}
}

/// A name that is missing is reported where it is required, and not by these.
macro_rules! pass_every_rule {
    ($($ty:ty),*) => {$(
        impl $ty {
            pub fn overridden<T>(self) {}
            pub fn redeclared<T>(self) {}
            pub fn unmarked<T>(self) {}
            pub fn gets<T>(self) {}
            pub fn sets<T>(self) {}
            pub fn is_notified_of<T>(self) {}
            pub fn offers<T>(self) {}
        }
    )*};
}

pass_every_rule!(Missing, Excused);

/// What a look-up of a name gives.
///
/// Only the compiler knows every function of a class, so it is left to suggest the nearest name: an
/// expansion calls the name on what these methods return. That is a type which has it, unless the name
/// is [`Missing`]. Then it is the class's functions, and the warning adds the other cures.
pub trait Declaration: Sized {
    const EXISTS: bool = true;
    const IS_OPEN: bool = false;

    fn in_parent<Found, Functions>(self, found: Found, _: Functions) -> Found {
        found
    }

    fn in_class<Found, Functions>(self, found: Found, _: Functions) -> Found {
        found
    }
}

impl<F, S> Declaration for Declared<Open, F, S> {
    const IS_OPEN: bool = true;
}

impl<F, S> Declaration for Declared<Closed, F, S> {}
impl<F, S> Declaration for Declared<Sealed, F, S> {}
impl Declaration for Excused {}

impl Declaration for Missing {
    const EXISTS: bool = false;
}

impl Missing {
    #[deprecated = "this says `override`, but no parent class has a `#[ufunction]` of its name; check the spelling and `extends`, or write `virtual` for a new function"]
    pub fn in_parent<Found, Functions>(self, _: Found, functions: Functions) -> Functions {
        functions
    }

    #[deprecated = "the class has no `#[ufunction]` of this name; check the spelling, and that it is marked `#[ufunction]` in a `#[uclass] impl`"]
    pub fn in_class<Found, Functions>(self, _: Found, functions: Functions) -> Functions {
        functions
    }
}

/// What only a name that was found returns.
pub struct IsUfunction;

/// The look-ups are closures, which are never called, since a constant cannot follow `Deref`.
pub const fn exists<D: Declaration>(_: &impl FnOnce() -> D) -> bool {
    D::EXISTS
}

pub const fn is_open<D: Declaration>(_: &impl FnOnce() -> D) -> bool {
    D::IS_OPEN
}

#[track_caller]
pub const fn refuse_if(is_wrong: bool, message: &str) {
    assert!(!is_wrong, "{}", message);
}

#[diagnostic::on_unimplemented(
    message = "this function is virtual, so it is called on a handle",
    label = "not a method of the object itself",
    note = "to run the parent's body from an override, add `_impl` to the name, as in `self.base.tick_impl(..)`",
    note = "to run the body that the object's class has, call `handle.name(heap, ..)`"
)]
pub trait CallOnAHandleOrAddImplToTheName<'any> {}

/// The hooks that a class has: those of [`NoHooks`], unless the inherent constant applies.
pub struct HookNames<T>(PhantomData<T>);

impl<T: RegisteredHooks> HookNames<T> {
    pub const NAMES: &'static [&'static str] = T::NAMES;
}

pub trait NoHooks {
    const NAMES: &'static [&'static str] = &[];
}

impl<T> NoHooks for HookNames<T> {}

#[must_use]
pub const fn contains(names: &[&str], name: &str) -> bool {
    match names {
        [] => false,
        [first, rest @ ..] => first.eq_ignore_ascii_case(name) || contains(rest, name),
    }
}

#[diagnostic::on_unimplemented(
    message = "this `#[ufunction]` is in an impl that lacks `#[uclass]`",
    label = "taken for a free function",
    note = "add `#[uclass]` above the `impl` (only classes have functions)"
)]
pub trait StandsAlone: Copy {}

// With one impl only, the compiler would infer it.
#[diagnostic::do_not_recommend]
impl StandsAlone for u8 {}
#[diagnostic::do_not_recommend]
impl StandsAlone for u16 {}

pub const fn stands_alone<T: StandsAlone>(_: T) {}

#[diagnostic::on_unimplemented(
    message = "`with_validation` needs a validator that returns `bool`",
    label = "no such validator",
    note = "add a method `NAME_validate` with this function's parameters, or name one with `with_validation = name`"
)]
pub trait Verdict {}

#[diagnostic::do_not_recommend]
impl Verdict for bool {}

pub fn validated<T: Verdict>(_: T) {}

#[must_use]
pub const fn is_object(ty: &Type) -> bool {
    matches!(ty.declared_kind(), Kind::Object(_))
}

#[must_use]
pub const fn is_choice(ty: &Type) -> bool {
    matches!(ty.declared_kind(), Kind::Bool | Kind::Enum(_))
}

#[must_use]
pub const fn gives_class(ty: &Type) -> bool {
    matches!(
        ty.declared_kind(),
        Kind::Class(_) | Kind::SoftClass(_) | Kind::Object(_) | Kind::Soft(_)
    )
}

#[must_use]
pub const fn is_delegate(ty: &Type) -> bool {
    matches!(ty.declared_kind(), Kind::Delegate(_) | Kind::MulticastDelegate(_))
}
