//! The wording of the errors for a field whose type does not suit it.
//!
//! [`Need`](crate::reflect::rules::Need) decides. Each trait here is implemented only for a verdict
//! of `true`, so a `false` makes the compiler print the trait's message.

use crate::reflect::{Object, UClass};

/// Whether a type meets a need.
pub struct Verdict<const FITS: bool>;

/// The verdict `true`.
pub trait Passed {}

impl Passed for Verdict<true> {}

macro_rules! needs {
    ($($name:ident: $message:literal, $label:literal, $cure:literal;)*) => {$(
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = $label, note = $cure)]
        pub trait $name<T> {
            /// Naming this is what asks for the trait.
            const MET: () = ();
            /// The error for an instance of a generic type, which no trait can judge.
            const WORDING: &'static str = concat!($message, "; ", $cure);
        }

        #[diagnostic::do_not_recommend]
        impl<T, V: Passed> $name<T> for V {}
    )*};
}

needs! {
    Untraced: "this field holds a strong object reference, but the collector cannot see it",
        "`{T}` needs `#[uproperty]`",
        "add `#[uproperty]`, or `#[uproperty(transient)]` to leave it unsaved (a struct of your own needs `#[ustruct]`); if `add_referenced_objects` reports it, write `#[uproperty(skip)]`; if it need not keep its target alive, use `WeakObjectPtr` or write `#[uproperty(untraced)]`";
    NoParent: "a field named `base` does not make `{T}` the parent class",
        "only a field",
        "remove it and write `extends` in `#[uclass(..)]`, which adds `base` by itself";
    Reported: "this `skip` field holds a strong object reference, but its class has no `add_referenced_objects`",
        "nothing reports the references in `{T}`",
        "report them from `add_referenced_objects` in a `#[uclass] impl ObjectHooks`, or write `transient` for `skip`; if they need not keep their targets alive, use `WeakObjectPtr` or write `untraced`";
    SkippedInStruct: "this `skip` field holds a strong object reference, but a struct cannot report references",
        "nothing reports the references in `{T}`",
        "write `transient` for `skip`, or move the field to a class that has `add_referenced_objects`; if it need not keep its target alive, use `WeakObjectPtr` or write `untraced`";
    ShownByAdapter: "this field holds a strong object reference, but the type that stands in for it has none",
        "the collector cannot see the references in `{T}`",
        "use `with` and an adapter whose `Repr` holds each reference as an `ObjectPtr`; if they need not keep their targets alive, use `WeakObjectPtr` or add `untraced`";
    Immutable: "a property cannot have interior mutability, and this one has type `{T}`",
        "undo and saving would not see writes through a lock or an atomic",
        "hold the value itself and change it through `&mut`, or remove `#[uproperty]`";
    Instanced: "`instanced` needs a strong object reference, but this property has type `{T}`",
        "nothing here can own an object",
        "use `ObjectPtr<T>` or a container of them; in a struct, mark the struct's own field";
    Clamp: "a clamp needs a number, but this property has type `{T}`",
        "only numbers can be clamped",
        "remove the clamp; to limit the length of text, write `max_length`";
    Numeric: "this key needs a number, but the property has type `{T}`",
        "only for numbers",
        "remove it, or make the property a number";
    Integer: "this key needs an integer, but the property has type `{T}`",
        "only for integers",
        "remove it, or make the property an integer";
    Textual: "this key needs text, but the property has type `{T}`",
        "only for `String`, `Name` and `Text`",
        "remove it; to limit a number, write `clamp_max`";
    Container: "this specifier needs a list, a set or a map, but the property has type `{T}`",
        "there are no elements to fix",
        "remove it, or make the property a container";
    Keyed: "`read_only_keys` needs a map, but this property has type `{T}`",
        "there are no keys",
        "remove it, or make the property a map";
    Nullable: "`no_clear` needs a value that can be null, but this property has type `{T}`",
        "there is nothing to clear",
        "remove it, or make the property a reference or an `Option`";
    ClassFilter: "a class filter needs a reference to an object or a class, but this property has type `{T}`",
        "no class is picked here",
        "remove it; for an instanced struct, write `base_struct`";
    StructFilter: "a struct filter needs an `InstancedStruct`, but this property has type `{T}`",
        "no struct is picked here",
        "remove it; for a reference to an object, write `allowed_classes`";
    Multicast: "this specifier needs a `MulticastDelegate`, but the property has type `{T}`",
        "only for multicast delegates",
        "to show a value to scripts, write `blueprint_read_only` or `blueprint_read_write`";
    Config: "a config file cannot hold a strong object reference, and this property has type `{T}`",
        "read before any object exists",
        "use `SoftObjectPtr<T>`, `SoftClassPtr<T>` or `SubclassOf<T>`";
    Script: "scripts cannot use `{T}`, so they cannot see this property",
        "needs a `blueprint_type`",
        "add `blueprint_type` to the `#[ustruct]` or `#[uenum]` that this property holds";
    SaveGame: "this property is in save games, but no field of the struct in `{T}` has `save_game`",
        "does not say which fields to keep",
        "add `save_game` to each field of the struct that should be kept";
}

/// `Default`, for a field that reflection cannot make.
#[diagnostic::on_unimplemented(
    message = "this field needs a default value, and `{Self}` has no `Default`",
    label = "no default",
    note = "write `#[uproperty(skip, default = ..)]` (for a property, `default = ..` alone), or make the field an `Option`"
)]
pub trait FieldDefault {
    /// The default value.
    fn field_default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> FieldDefault for T {
    #[inline]
    fn field_default() -> Self {
        Self::default()
    }
}

/// `Clone`, for a field that reflection cannot copy.
#[diagnostic::on_unimplemented(
    message = "a `#[ustruct]` is copied by value, and `{Self}` has no `Clone`",
    label = "cannot be copied",
    note = "implement `Clone` for it, share it through an `Arc`, or move the field to a `#[uclass]`"
)]
pub trait FieldClone {
    /// A copy.
    #[must_use]
    fn field_clone(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> FieldClone for T {
    #[inline]
    fn field_clone(&self) -> Self {
        self.clone()
    }
}

/// `T` for a verdict of `true`, which says that it is a class, and otherwise `Object`.
pub trait OrObject<T> {
    /// That class.
    type Class: UClass;
}

impl<T: UClass> OrObject<T> for Verdict<true> {
    type Class = T;
}

impl<T> OrObject<T> for Verdict<false> {
    type Class = Object;
}

/// Puts a type into the header of an impl, to no effect. If its name does not resolve, the compiler
/// then passes over the impl, and does not find it in conflict with others.
pub trait Resolves {
    /// It is `()`.
    type Unit;
}

impl<T: ?Sized> Resolves for T {
    type Unit = ();
}

/// Writes a type's `Default`. If the type has another, this name is all that the compiler's error
/// lets a library add.
#[doc(hidden)]
#[macro_export]
macro_rules! __add_custom_default_to_write_your_own {
    ($ty:ident $body:tt) => {
        #[automatically_derived]
        impl ::core::default::Default for $ty $body
    };
}

/// Writes a type's `Clone`, and is named for the same reason.
#[doc(hidden)]
#[macro_export]
macro_rules! __move_your_derive_below_the_attribute {
    ($ty:ident $body:tt) => {
        #[automatically_derived]
        impl ::core::clone::Clone for $ty $body
    };
}
