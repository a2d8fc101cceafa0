//! Descriptions of classes, and the root class.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};

use super::declare::{Registration, class_type};
use super::fields::Fields;
use super::identity::by_address;
use super::{MetaValue, ObjectId, Struct};

/// A type declared with `#[uclass]`.
///
/// # Safety
///
/// `CLASS` must describe `Self`, and `Methods` must be a `repr(transparent)` wrapper of
/// [`ObjectId`] with no invariant of its own. Only the macro implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    label = "not a `#[uclass]`",
    note = "put `#[uclass]` on `{Self}`, or name a type that has it"
)]
pub unsafe trait UClass: Default + Send + Sync + 'static {
    /// The class that this one extends. That of [`Object`] is itself.
    type Parent: UClass;

    /// The functions that can be called on a handle to this class.
    type Methods: Send + Sync + 'static;

    #[doc(hidden)]
    const CLASS: &'static Class;

    /// The description of this class.
    #[must_use]
    #[inline]
    fn class() -> &'static Class {
        Self::CLASS
    }
}

/// A class that is not `abstract`. `#[uclass]` implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have instances, because it is abstract or is not a class",
    label = "not a concrete class",
    note = "for an abstract class, create one of its subclasses, or remove `abstract` from its `#[uclass(..)]`",
    note = "a `#[ustruct]` is a value: hold it in a property of a class, or make it a `#[uclass]`"
)]
pub trait Concrete: UClass {}

/// Holds when a class or struct is `Base` or derives from it. The macros implement this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive from `{Base}`",
    label = "not a `{Base}`",
    note = "add `extends = {Base}` to `{Self}`; to go from a base to a subclass, use `heap.cast`"
)]
pub trait IsA<Base> {}

/// What the macros implement. [`IsA`] is one step away so that its errors name the type that was
/// asked about and not an ancestor, by an attribute that a module with no prelude could not write.
#[doc(hidden)]
pub trait Lineage<Base, Unit = ()> {}

impl<T> Lineage<T> for T {}

#[diagnostic::do_not_recommend]
impl<T: Lineage<Base>, Base> IsA<Base> for T {}

/// The description of a class. It derefs to the [`Struct`] that has its name and properties.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass(extends = DataAsset)]
/// pub struct Recipe {
///     #[uproperty]
///     pub minutes: u32,
/// }
///
/// fn outline(class: &Class) -> String {
///     format!("{class} {:?}", class.properties())
/// }
///
/// assert_eq!(outline(Recipe::class()), "Recipe [minutes: u32]");
/// assert_eq!(Recipe::class().parent(), Some(DataAsset::class()));
/// assert!(Recipe::class().is_a(Object::class()));
/// ```
pub struct Class {
    pub(super) body: Struct,
    pub(super) parent: Option<&'static Class>,
    /// Those of the nearest class that is written in Rust.
    pub(super) handles: super::dynamic::HandleIds,
    /// Set once it is known that making an instance takes only a slot. It has a field of its own,
    /// not a cached plan, because every allocation reads it.
    pub(super) is_plain: AtomicBool,
}

by_address!(Class);

impl Class {
    pub(super) const fn assemble(
        body: Struct,
        parent: Option<&'static Self>,
        handles: super::dynamic::HandleIds,
    ) -> Self {
        Self { body, parent, handles, is_plain: AtomicBool::new(false) }
    }

    /// This description with the lifetime that it really has, so that users need not write it.
    #[inline(always)]
    pub(crate) const fn forever(&self) -> &'static Self {
        // SAFETY: a class lives for ever as the `Struct` in it does, and no way is given to move or drop one.
        unsafe { &*(self as *const Self) }
    }

    #[inline]
    pub(crate) fn is_known_plain(&self) -> bool {
        self.is_plain.load(Ordering::Relaxed)
    }

    pub(crate) fn mark_plain(&self) {
        self.is_plain.store(true, Ordering::Relaxed);
    }

    /// The class that it extends; `None` only for [`Object`].
    #[must_use]
    #[inline]
    pub fn parent(&self) -> Option<&'static Class> {
        self.parent
    }

    /// This class, then each of its ancestors up to [`Object`].
    pub fn ancestry(&self) -> impl Iterator<Item = &'static Class> + Clone + use<> {
        std::iter::successors(Some(self.forever()), |class| class.parent)
    }

    /// The class that the Outer of each instance must have.
    #[must_use]
    pub fn within(&self) -> Option<&'static Class> {
        self.inherited_meta("within")?.as_class()
    }
}

impl Deref for Class {
    type Target = Struct;

    #[inline]
    fn deref(&self) -> &Struct {
        &self.body
    }
}

/// The class that every other derives from. `ObjectPtr<Object>` can point at any object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Object;

/// The functions that can be called on a handle to any object.
#[derive(Debug)]
#[repr(transparent)]
pub struct ObjectMethods(pub(crate) ObjectId);

impl ObjectMethods {
    /// The same handle with the functions of `T`. A wrong `T` is harmless: calls check the class.
    #[inline]
    pub(crate) fn as_those_of<T: UClass>(&self) -> &T::Methods {
        // SAFETY: both are transparent wrappers of `ObjectId`, as `UClass` promises.
        unsafe { &*std::ptr::from_ref(self).cast::<T::Methods>() }
    }
}

// SAFETY: `Object` has no fields and no parent, and `OBJECT` is this static.
static OBJECT: Class = unsafe {
    const META: &[super::MetaEntry] = &[("module", MetaValue::Text("CoreUObject"))];
    Class::declare::<Object>(
        &OBJECT,
        "Object",
        module_path!(),
        None,
        META,
        Fields::NONE,
        |_, _, _| {},
    )
};

crate::__submit!(Registration::new(class_type(&OBJECT)));

// SAFETY: `OBJECT` describes `Object`, and `ObjectMethods` is a transparent `ObjectId`.
unsafe impl UClass for Object {
    type Parent = Self;
    type Methods = ObjectMethods;
    const CLASS: &'static Class = &OBJECT;
}

impl Concrete for Object {}
