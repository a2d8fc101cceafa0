//! Reading values whose types are known only at run time.

use std::marker::PhantomData;

use super::{
    Binding, Class, InstancedStructContainer, Kind, ListRef, MapRef, Number, ObjectId, Property,
    Reflect, SetRef, Struct, Text, TupleField, Type, UClass, Value, Variant, type_of,
};
use crate::Name;

/// A shared borrow of a value of any reflected type.
///
/// Two are equal if their types are, and they hold the same in every reflected field. Floats are
/// compared by their bits and names by their spelling, so that equal values save as equal bytes.
///
/// ```
/// use uobject::ValueRef;
/// use uobject::reflect::View;
///
/// let scores = vec![3_u32, 5];
/// let View::List(list) = ValueRef::new(&scores).view() else { unreachable!() };
/// assert_eq!(list.get(1).and_then(|score| score.downcast_ref()), Some(&5_u32));
/// ```
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    at: *const u8,
    ty: &'static Type,
    borrow: PhantomData<&'a ()>,
}

// SAFETY: it is a shared borrow of a reflected value, and all of those are `Sync`.
unsafe impl Send for ValueRef<'_> {}
// SAFETY: as above.
unsafe impl Sync for ValueRef<'_> {}

/// What a [`ValueRef`] holds. Boxes are seen through.
#[non_exhaustive]
pub enum View<'a> {
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// A number.
    Number(Number),
    /// A `String`.
    String(&'a str),
    /// A [`Name`].
    Name(Name),
    /// A [`Text`].
    Text(&'a Text),
    /// An `Option`.
    Option(Option<ValueRef<'a>>),
    /// A list or an array.
    List(ListRef<'a>),
    /// A tuple.
    Tuple(TupleRef<'a>),
    /// A set.
    Set(SetRef<'a>),
    /// A map.
    Map(MapRef<'a>),
    /// A struct, or the fields of an object.
    Struct(StructRef<'a>),
    /// An enum.
    Enum(EnumRef<'a>),
    /// A strong reference, to a class or to an interface.
    Object(ObjectId),
    /// A weak reference.
    Weak(ObjectId),
    /// The path in a soft reference, to an object or to a class.
    Soft(Name),
    /// A `SubclassOf`.
    Class(Option<&'static Class>),
    /// The payload of an instanced struct.
    InstancedStruct(Option<ValueRef<'a>>),
    /// A container of instanced structs.
    InstancedStructContainer(&'a InstancedStructContainer),
    /// A delegate.
    Delegate(Binding),
    /// A multicast delegate.
    MulticastDelegate(&'a [Binding]),
    /// The stand-in of a foreign value.
    Adapted(Value),
}

impl<'a> ValueRef<'a> {
    /// Borrows `value`.
    #[must_use]
    #[inline]
    pub fn new<T: Reflect>(value: &'a T) -> Self {
        // SAFETY: the type describes `T`, and the borrow lasts for `'a`.
        unsafe { Self::from_raw(std::ptr::from_ref(value).cast(), type_of::<T>()) }
    }

    /// Borrows the fields that the class `T` has.
    #[must_use]
    #[inline]
    pub fn of_object<T: UClass>(object: &'a T) -> Self {
        // SAFETY: the class describes `T`, and the borrow lasts for `'a`.
        unsafe { Self::from_raw(std::ptr::from_ref(object).cast(), T::CLASS.ty()) }
    }

    /// # Safety
    ///
    /// `at` must hold a value of `ty` that does not change during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(at: *const u8, ty: &'static Type) -> Self {
        Self { at, ty, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn address(self) -> *const u8 {
        self.at
    }

    /// # Safety
    ///
    /// The value must have a part of type `ty` at `offset`.
    #[inline]
    pub(super) unsafe fn part(self, offset: usize, ty: &'static Type) -> Self {
        // SAFETY: a part lives as long as the whole.
        unsafe { Self::from_raw(self.at.add(offset), ty) }
    }

    /// The type of the value.
    #[must_use]
    #[inline]
    pub fn ty(self) -> &'static Type {
        self.ty
    }

    /// The value as a `T`, if that is exactly its type.
    #[must_use]
    #[inline]
    pub fn downcast_ref<T: 'static>(self) -> Option<&'a T> {
        // SAFETY: the type has just been checked.
        self.ty.is::<T>().then(|| unsafe { &*self.at.cast::<T>() })
    }

    /// A deep copy. That of an object has the default in each field that is not reflected.
    #[must_use]
    #[inline]
    pub fn to_value(self) -> Value {
        // SAFETY: `clone_to` writes a value of this type, from a valid one.
        unsafe { Value::build(self.ty, |to| self.ty.clone_to(self.at, to)) }
    }

    /// What is inside any boxes around the value.
    #[must_use]
    #[inline]
    pub fn unboxed(mut self) -> Self {
        while let Kind::Box(inner) = self.ty.kind {
            // SAFETY: a box is a pointer to its content, which it owns.
            self = unsafe { Self::from_raw(self.at.cast::<*const u8>().read(), inner) };
        }
        self
    }

    /// A reference to an object or a class, as the same sort of reference to the parent class.
    pub(crate) fn widened(self) -> Option<Self> {
        let kind = match self.ty.kind {
            Kind::Object(class) => Kind::Object(class.parent()?),
            Kind::Weak(class) => Kind::Weak(class.parent()?),
            Kind::Soft(class) => Kind::Soft(class.parent()?),
            Kind::Class(class) => Kind::Class(class.parent()?),
            Kind::SoftClass(class) => Kind::SoftClass(class.parent()?),
            _ => return None,
        };
        // SAFETY: what these kinds hold does not depend on their class.
        Some(unsafe { Self::from_raw(self.at, Type::reference(kind)?) })
    }

    /// The value's fields, if it is a struct or an object.
    #[must_use]
    #[inline]
    pub fn as_struct(self) -> Option<StructRef<'a>> {
        let value = self.unboxed();
        Some(StructRef { value, structure: value.ty.as_struct()? })
    }

    /// The property `name` of a struct or an object.
    #[must_use]
    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        self.as_struct()?.field(name)
    }

    /// Opens the value by its kind.
    #[must_use]
    #[inline]
    pub fn view(self) -> View<'a> {
        let value = self.unboxed();
        let at = value.at;
        // SAFETY: each arm reads the representation that its kind stands for, within the borrow.
        unsafe {
            match value.ty.kind {
                Kind::Bool => View::Bool(*at.cast()),
                Kind::Char => View::Char(*at.cast()),
                Kind::Number(kind) => View::Number(kind.read(at)),
                Kind::String => View::String(&*at.cast::<String>()),
                Kind::Name => View::Name(*at.cast()),
                Kind::Text => View::Text(&*at.cast()),
                Kind::Option(option) => {
                    let content = (option.get)(at);
                    View::Option(
                        (!content.is_null()).then(|| Self::from_raw(content, option.inner())),
                    )
                }
                Kind::Box(_) => unreachable!("the value was unboxed"),
                Kind::Array(array) => {
                    let runs = [(at.cast_mut(), array.length()), (at.cast_mut(), 0)];
                    View::List(ListRef::from_runs(runs, array.element()))
                }
                Kind::List(list) => View::List(ListRef::from_runs(list.runs(at), list.element)),
                Kind::Tuple(fields) => View::Tuple(TupleRef { value, fields }),
                Kind::Set(set) => View::Set(SetRef(MapRef::from_raw(at, &set.0))),
                Kind::Map(map) => View::Map(MapRef::from_raw(at, map)),
                Kind::Struct(body) => {
                    View::Struct(StructRef { value, structure: value.ty.own_struct(body) })
                }
                Kind::Enum(body) => {
                    View::Enum(EnumRef { value, variant: value.ty.own_enum(body).variant_at(at) })
                }
                Kind::Object(_) | Kind::Interface(_) => View::Object(*at.cast()),
                Kind::Weak(_) => View::Weak(*at.cast()),
                Kind::Soft(_) | Kind::SoftClass(_) => View::Soft(*at.cast()),
                Kind::Class(_) => View::Class(*at.cast()),
                Kind::InstancedStruct(_) => {
                    View::InstancedStruct((*at.cast::<Option<Value>>()).as_ref().map(Value::as_ref))
                }
                Kind::InstancedStructContainer => View::InstancedStructContainer(&*at.cast()),
                Kind::Delegate(_) => View::Delegate(*at.cast()),
                Kind::MulticastDelegate(_) => {
                    View::MulticastDelegate((*at.cast::<super::Listeners>()).as_slice())
                }
                Kind::Adapted(adapted) => View::Adapted((adapted.to_repr)(at)),
            }
        }
    }
}

impl<'a, T: Reflect> From<&'a T> for ValueRef<'a> {
    fn from(value: &'a T) -> Self {
        Self::new(value)
    }
}

/// The fields of a struct or an object.
#[derive(Clone, Copy)]
pub struct StructRef<'a> {
    value: ValueRef<'a>,
    structure: &'static Struct,
}

impl<'a> StructRef<'a> {
    /// The description of the struct.
    #[must_use]
    #[inline]
    pub fn struct_type(self) -> &'static Struct {
        self.structure
    }

    /// The value of `property`, if this struct has it.
    #[must_use]
    #[inline]
    pub fn get(self, property: &Property) -> Option<ValueRef<'a>> {
        let has_it = self.structure.is_a(property.owner()?);
        // SAFETY: the owner of the property is this struct, or a base at offset 0.
        has_it.then(|| unsafe { self.value.part(property.offset(), property.ty()) })
    }

    /// The value of the property `name`.
    #[must_use]
    #[inline]
    pub fn field(self, name: &str) -> Option<ValueRef<'a>> {
        let property = self.structure.property(name)?;
        // SAFETY: the property is one of this struct's.
        Some(unsafe { self.value.part(property.offset(), property.ty()) })
    }

    /// Every property with its value.
    #[inline]
    pub fn fields(
        self,
    ) -> impl ExactSizeIterator<Item = (&'static Property, ValueRef<'a>)> + Clone {
        // SAFETY: the properties are this struct's.
        unsafe { fields_of(self.value, self.structure.properties()) }
    }

    /// The part that is `base`, if the struct derives from it.
    #[must_use]
    pub fn upcast(self, base: &Struct) -> Option<ValueRef<'a>> {
        // SAFETY: every base is at offset 0.
        self.structure.is_a(base).then(|| unsafe { self.value.part(0, base.ty()) })
    }
}

/// # Safety
///
/// `value` must have every one of `properties`.
#[inline]
unsafe fn fields_of<'a>(
    value: ValueRef<'a>,
    properties: &'static [Property],
) -> impl ExactSizeIterator<Item = (&'static Property, ValueRef<'a>)> + Clone {
    // SAFETY: the caller vouches for the properties.
    properties.iter().map(move |field| (field, unsafe { value.part(field.offset(), field.ty()) }))
}

/// A value of an enum.
#[derive(Clone, Copy)]
pub struct EnumRef<'a> {
    value: ValueRef<'a>,
    variant: &'static Variant,
}

impl<'a> EnumRef<'a> {
    /// The variant that the value is.
    #[must_use]
    #[inline]
    pub fn variant(self) -> &'static Variant {
        self.variant
    }

    /// Every field of the variant with its value.
    #[inline]
    pub fn fields(
        self,
    ) -> impl ExactSizeIterator<Item = (&'static Property, ValueRef<'a>)> + Clone {
        // SAFETY: the value is this variant.
        unsafe { fields_of(self.value, self.variant.fields()) }
    }
}

/// The elements of a tuple.
#[derive(Clone, Copy)]
pub struct TupleRef<'a> {
    value: ValueRef<'a>,
    fields: &'static [TupleField],
}

impl<'a> TupleRef<'a> {
    /// The elements, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = ValueRef<'a>> + Clone {
        // SAFETY: the fields are this tuple's.
        self.fields.iter().map(move |field| unsafe { self.value.part(field.offset, field.ty()) })
    }
}
