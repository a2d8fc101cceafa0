//! Writing values whose types are known only at run time.

use std::marker::PhantomData;

use super::{
    Binding, Class, InstancedStructContainer, Kind, ListMut, MapMut, Number, ObjectId, Property,
    Reflect, SetMut, Struct, Text, Type, UClass, Value, ValueRef, Variant, type_of,
};
use crate::{Name, Result};

/// A unique borrow of a value of any reflected type.
///
/// ```
/// use uobject::{Value, ValueMut};
///
/// let mut count = 1_u8;
/// ValueMut::new(&mut count).set(200)?;
/// assert!(ValueMut::new(&mut count).set(300).is_err());
/// assert_eq!(count, 200);
/// # uobject::Result::<()>::Ok(())
/// ```
pub struct ValueMut<'a> {
    at: *mut u8,
    ty: &'static Type,
    borrow: PhantomData<&'a mut ()>,
}

// SAFETY: it is a unique borrow of a reflected value, and all of those are `Send` and `Sync`.
unsafe impl Send for ValueMut<'_> {}
// SAFETY: as above.
unsafe impl Sync for ValueMut<'_> {}

/// What a [`ValueMut`] holds. Boxes are seen through.
///
/// Nothing checks the class of a handle that is written here, beyond the check at each access.
#[derive(Debug)]
#[non_exhaustive]
pub enum ViewMut<'a> {
    /// A `bool`.
    Bool(&'a mut bool),
    /// A `char`.
    Char(&'a mut char),
    /// A number.
    Number(NumberMut<'a>),
    /// A `String`.
    String(&'a mut String),
    /// A [`Name`].
    Name(&'a mut Name),
    /// A [`Text`].
    Text(&'a mut Text),
    /// An `Option`.
    Option(OptionMut<'a>),
    /// A list or an array.
    List(ListMut<'a>),
    /// A tuple.
    Tuple(TupleMut<'a>),
    /// A set.
    Set(SetMut<'a>),
    /// A map.
    Map(MapMut<'a>),
    /// A struct, or the fields of an object.
    Struct(StructMut<'a>),
    /// An enum.
    Enum(EnumMut<'a>),
    /// A strong reference, to a class or to an interface.
    Object(&'a mut ObjectId),
    /// A weak reference.
    Weak(&'a mut ObjectId),
    /// The path in a soft reference, to an object or to a class.
    Soft(&'a mut Name),
    /// A `SubclassOf`.
    Class(&'a mut Option<&'static Class>),
    /// An instanced struct.
    InstancedStruct(InstancedMut<'a>),
    /// A container of instanced structs.
    InstancedStructContainer(&'a mut InstancedStructContainer),
    /// A delegate.
    Delegate(&'a mut Binding),
    /// A multicast delegate.
    MulticastDelegate(&'a mut Vec<Binding>),
    /// A foreign value.
    Adapted(AdaptedMut<'a>),
}

impl<'a> ValueMut<'a> {
    /// Borrows `value`.
    #[must_use]
    #[inline]
    pub fn new<T: Reflect>(value: &'a mut T) -> Self {
        // SAFETY: the type describes `T`, and the borrow lasts for `'a`.
        unsafe { Self::from_raw(std::ptr::from_mut(value).cast(), type_of::<T>()) }
    }

    /// Borrows the fields that the class `T` has.
    #[must_use]
    pub fn of_object<T: UClass>(object: &'a mut T) -> Self {
        // SAFETY: the class describes `T`, and the borrow lasts for `'a`.
        unsafe { Self::from_raw(std::ptr::from_mut(object).cast(), T::CLASS.ty()) }
    }

    /// # Safety
    ///
    /// `at` must hold a value of `ty` that nothing else uses during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(at: *mut u8, ty: &'static Type) -> Self {
        Self { at, ty, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn address(&self) -> *mut u8 {
        self.at
    }

    /// # Safety
    ///
    /// The value must have a part of type `ty` at `offset`, and only the result may use that part.
    #[inline]
    pub(super) unsafe fn part(&self, offset: usize, ty: &'static Type) -> Self {
        // SAFETY: a part lives as long as the whole.
        unsafe { Self::from_raw(self.at.add(offset), ty) }
    }

    /// The type of the value.
    #[must_use]
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Borrows the value for reading.
    #[must_use]
    #[inline]
    pub fn as_ref(&self) -> ValueRef<'_> {
        // SAFETY: nothing can write while `self` is borrowed.
        unsafe { ValueRef::from_raw(self.at, self.ty) }
    }

    /// Borrows the value again, for a shorter time.
    #[must_use]
    #[inline]
    pub fn reborrow(&mut self) -> ValueMut<'_> {
        // SAFETY: `self` is unusable while the result lives.
        unsafe { ValueMut::from_raw(self.at, self.ty) }
    }

    /// The value as a `T`, if that is exactly its type.
    #[must_use]
    #[inline]
    pub fn downcast_mut<T: 'static>(self) -> Option<&'a mut T> {
        // SAFETY: the type has just been checked, and `self` is used up.
        self.ty.is::<T>().then(|| unsafe { &mut *self.at.cast::<T>() })
    }

    /// Exchanges this value with `other`.
    ///
    /// # Errors
    ///
    /// If their types differ. Then nothing changes.
    #[inline]
    pub fn swap(&mut self, other: ValueMut<'_>) -> Result<()> {
        other.ty.expect(self.ty)?;
        // SAFETY: these are two unique borrows of one type, and Rust values may be moved bytewise.
        unsafe { std::ptr::swap_nonoverlapping(self.at, other.at, self.ty.layout.size()) };
        Ok(())
    }

    /// Stores `value`, which must have exactly this type, and returns the old value.
    ///
    /// # Errors
    ///
    /// If the types differ. Then nothing changes.
    #[inline]
    pub fn replace(&mut self, mut value: Value) -> Result<Value> {
        self.swap(value.as_mut()).map(|()| value)
    }

    /// Converts `value` to this type and stores it. To convert a handle to another class, which
    /// needs a heap, use `Heap::set_property`.
    ///
    /// # Errors
    ///
    /// If it cannot be converted. Then nothing changes.
    pub fn set(&mut self, value: impl Into<Value>) -> Result<()> {
        self.replace(value.into().convert(self.ty, &super::NoObjects)?).map(drop)
    }

    /// Stores the default value of the type.
    pub fn reset(&mut self) {
        drop(self.replace(Value::default_of(self.ty)));
    }

    /// What is inside any boxes around the value.
    #[must_use]
    #[inline]
    pub fn unboxed(mut self) -> Self {
        while let Kind::Box(inner) = self.ty.kind {
            // SAFETY: a box is a pointer to its content, which it owns uniquely.
            self = unsafe { Self::from_raw(self.at.cast::<*mut u8>().read(), inner) };
        }
        self
    }

    /// The value's fields, if it is a struct or an object.
    #[must_use]
    #[inline]
    pub fn as_struct(self) -> Option<StructMut<'a>> {
        let value = self.unboxed();
        Some(StructMut { structure: value.ty.as_struct()?, value })
    }

    /// The property `name` of a struct or an object.
    #[must_use]
    pub fn field(self, name: &str) -> Option<Self> {
        let fields = self.as_struct()?;
        let property = fields.structure.property(name)?;
        fields.get(property)
    }

    /// Opens the value by its kind.
    #[must_use]
    #[inline]
    pub fn view(self) -> ViewMut<'a> {
        let value = self.unboxed();
        let at = value.at;
        // SAFETY: each arm borrows the representation that its kind stands for, and uses `self` up.
        unsafe {
            match value.ty.kind {
                Kind::Bool => ViewMut::Bool(&mut *at.cast()),
                Kind::Char => ViewMut::Char(&mut *at.cast()),
                Kind::Number(kind) => ViewMut::Number(NumberMut(value, kind)),
                Kind::String => ViewMut::String(&mut *at.cast()),
                Kind::Name => ViewMut::Name(&mut *at.cast()),
                Kind::Text => ViewMut::Text(&mut *at.cast()),
                Kind::Option(option) => ViewMut::Option(OptionMut(value, option)),
                Kind::Box(_) => unreachable!("the value was unboxed"),
                Kind::Array(_) | Kind::List(_) => ViewMut::List(ListMut::new(value)),
                Kind::Tuple(fields) => ViewMut::Tuple(TupleMut(value, fields)),
                Kind::Set(set) => ViewMut::Set(SetMut(MapMut::from_raw(at, &set.0))),
                Kind::Map(map) => ViewMut::Map(MapMut::from_raw(at, map)),
                Kind::Struct(body) => {
                    ViewMut::Struct(StructMut { structure: value.ty.own_struct(body), value })
                }
                Kind::Enum(body) => {
                    let body = value.ty.own_enum(body);
                    ViewMut::Enum(EnumMut(value, body))
                }
                Kind::Object(_) | Kind::Interface(_) => ViewMut::Object(&mut *at.cast()),
                Kind::Weak(_) => ViewMut::Weak(&mut *at.cast()),
                Kind::Soft(_) | Kind::SoftClass(_) => ViewMut::Soft(&mut *at.cast()),
                Kind::Class(_) => ViewMut::Class(&mut *at.cast()),
                Kind::InstancedStruct(_) => {
                    let Kind::InstancedStruct(base) = value.ty.kind() else { unreachable!() };
                    ViewMut::InstancedStruct(InstancedMut { payload: &mut *at.cast(), base })
                }
                Kind::InstancedStructContainer => {
                    ViewMut::InstancedStructContainer(&mut *at.cast())
                }
                Kind::Delegate(_) => ViewMut::Delegate(&mut *at.cast()),
                Kind::MulticastDelegate(_) => {
                    ViewMut::MulticastDelegate((*at.cast::<super::Listeners>()).as_vec_mut())
                }
                Kind::Adapted(adapted) => ViewMut::Adapted(AdaptedMut(value, adapted)),
            }
        }
    }
}

impl<'a, T: Reflect> From<&'a mut T> for ValueMut<'a> {
    fn from(value: &'a mut T) -> Self {
        Self::new(value)
    }
}

impl std::fmt::Debug for ValueMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_ref().fmt(f)
    }
}

/// A number, for writing.
pub struct NumberMut<'a>(ValueMut<'a>, super::NumberKind);

impl NumberMut<'_> {
    /// The type of the number.
    #[must_use]
    #[inline]
    pub fn kind(&self) -> super::NumberKind {
        self.1
    }

    /// Stores `number`, cast by the rules of [`Number::cast`].
    ///
    /// # Errors
    ///
    /// If it does not fit. Then nothing changes.
    #[inline]
    pub fn set(&mut self, number: impl Into<Number>) -> Result<()> {
        let number = number.into();
        let number = if number.kind() == self.1 { number } else { number.try_cast(self.1)? };
        // SAFETY: the number has the kind of the place.
        unsafe { number.write(self.0.at) };
        Ok(())
    }
}

/// An `Option`, for writing.
pub struct OptionMut<'a>(ValueMut<'a>, &'static super::OptionType);

impl<'a> OptionMut<'a> {
    /// The content, if there is one.
    #[must_use]
    pub fn get(self) -> Option<ValueMut<'a>> {
        // SAFETY: the value is this option, and `self` is used up.
        unsafe {
            let content = (self.1.get_mut)(self.0.at);
            (!content.is_null()).then(|| ValueMut::from_raw(content, self.1.inner()))
        }
    }

    /// Stores `Some` of the default value, and returns that for writing.
    #[must_use]
    pub fn insert_default(mut self) -> ValueMut<'a> {
        let content = Value::default_of(self.1.inner());
        // SAFETY: `content` has the inner type, and `give` hands it over.
        let some = unsafe {
            Value::build(self.0.ty, |at| content.give(|content| (self.1.write_some)(at, content)))
        };
        drop(self.0.replace(some));
        self.get().expect("it was just stored")
    }

    /// Stores `None`.
    pub fn clear(&mut self) {
        self.0.reset();
    }
}

/// The elements of a tuple, for writing.
pub struct TupleMut<'a>(ValueMut<'a>, &'static [super::TupleField]);

impl<'a> TupleMut<'a> {
    /// The elements, in order.
    pub fn elements(self) -> impl ExactSizeIterator<Item = ValueMut<'a>> {
        // SAFETY: the fields are this tuple's, they are disjoint, and each is given once.
        self.1.iter().map(move |field| unsafe { self.0.part(field.offset, field.ty()) })
    }
}

/// # Safety
///
/// `properties` must be distinct fields of `value`.
#[inline]
unsafe fn fields_of<'a>(
    value: ValueMut<'a>,
    properties: &'static [Property],
) -> impl ExactSizeIterator<Item = (&'static Property, ValueMut<'a>)> {
    // SAFETY: the fields are disjoint, and each is given once.
    properties.iter().map(move |field| (field, unsafe { value.part(field.offset(), field.ty()) }))
}

/// The fields of a struct or an object, for writing.
pub struct StructMut<'a> {
    value: ValueMut<'a>,
    structure: &'static Struct,
}

impl<'a> StructMut<'a> {
    /// The description of the struct.
    #[must_use]
    #[inline]
    pub fn struct_type(&self) -> &'static Struct {
        self.structure
    }

    /// Borrows the fields again, for a shorter time.
    #[must_use]
    #[inline]
    pub fn reborrow(&mut self) -> StructMut<'_> {
        StructMut { value: self.value.reborrow(), structure: self.structure }
    }

    /// The value of `property`, if this struct has it.
    #[must_use]
    #[inline]
    pub fn get(self, property: &Property) -> Option<ValueMut<'a>> {
        let has_it = self.structure.is_a(property.owner()?);
        // SAFETY: the owner of the property is this struct or a base at offset 0; `self` is used up.
        has_it.then(|| unsafe { self.value.part(property.offset(), property.ty()) })
    }

    /// Every property with its value.
    #[inline]
    pub fn fields(self) -> impl ExactSizeIterator<Item = (&'static Property, ValueMut<'a>)> {
        // SAFETY: the properties are this struct's.
        unsafe { fields_of(self.value, self.structure.properties()) }
    }

    /// The part that is `base`, if the struct derives from it.
    #[must_use]
    pub fn upcast(self, base: &Struct) -> Option<ValueMut<'a>> {
        // SAFETY: every base is at offset 0, and `self` is used up.
        self.structure.is_a(base).then(|| unsafe { self.value.part(0, base.ty()) })
    }
}

/// A value of an enum, for writing.
pub struct EnumMut<'a>(ValueMut<'a>, &'static super::Enum);

impl<'a> EnumMut<'a> {
    /// The variant that the value is.
    #[must_use]
    #[inline]
    pub fn variant(&self) -> &'static Variant {
        // SAFETY: the value is of this enum.
        unsafe { self.1.variant_at(self.0.at) }
    }

    /// Stores `variant`, with the default in each field.
    ///
    /// # Errors
    ///
    /// If it belongs to another enum.
    pub fn set_variant(&mut self, variant: &Variant) -> Result<()> {
        self.0.replace(variant.to_value()).map(drop)
    }

    /// Every field of the variant with its value.
    pub fn fields(self) -> impl ExactSizeIterator<Item = (&'static Property, ValueMut<'a>)> {
        let fields = self.variant().fields();
        // SAFETY: the value is this variant.
        unsafe { fields_of(self.0, fields) }
    }
}

/// An instanced struct, for writing.
pub struct InstancedMut<'a> {
    payload: &'a mut Option<Value>,
    base: Option<&'static Struct>,
}

impl<'a> InstancedMut<'a> {
    /// The payload, if there is one.
    #[must_use]
    pub fn get(self) -> Option<ValueMut<'a>> {
        self.payload.as_mut().map(Value::as_mut)
    }

    /// Stores `payload`, and returns it for writing.
    ///
    /// # Errors
    ///
    /// If it is not a struct that derives from the base. Then nothing changes.
    pub fn insert(self, payload: Value) -> Result<ValueMut<'a>> {
        super::instanced::check_payload(payload.ty(), self.base)?;
        Ok(self.payload.insert(payload).as_mut())
    }

    /// Empties it, and returns the payload.
    pub fn take(&mut self) -> Option<Value> {
        self.payload.take()
    }
}

/// A foreign value, for writing.
pub struct AdaptedMut<'a>(ValueMut<'a>, &'static super::AdaptedType);

impl AdaptedMut<'_> {
    /// The stand-in of the value.
    #[must_use]
    pub fn repr(&self) -> Value {
        // SAFETY: the value is of this adapted type.
        unsafe { (self.1.to_repr)(self.0.at) }
    }

    /// Stores the value that `repr` stands for.
    ///
    /// # Errors
    ///
    /// If `repr` has the wrong type, or the adapter rejects it. Then nothing changes.
    pub fn set_repr(&mut self, repr: Value) -> Result<()> {
        // SAFETY: the value is of this adapted type, and is borrowed uniquely.
        unsafe { (self.1.assign_repr)(self.0.at, repr) }
    }
}
