//! Reading and writing the properties of objects by path.

use super::Heap;
use crate::reflect::ObjectPtr;
use crate::reflect::path::Follow;
use crate::reflect::{
    Class, Object, ObjectId, ObjectLookup, PathRef, SoftClassPtr, SoftObjectPtr, SubclassOf, Type,
    UClass, Value, ValueMut, ValueRef, View, registry,
};
use crate::{Error, ErrorKind, Result};

impl<'a> Follow<'a> for &'a Heap {
    fn follow(&self, id: ObjectId) -> Result<ValueRef<'a>> {
        self.object(id).ok_or_else(|| self.invalid_handle(id))
    }
}

impl ObjectLookup for Heap {
    fn lookup_class(&self, id: ObjectId) -> Result<&'static Class> {
        self.resolve(id).ok_or_else(|| self.invalid_handle(id))
    }

    fn lookup_path(&self, id: ObjectId) -> Result<String> {
        self.lookup_class(id).map(|_| self.path_of(id))
    }

    fn lookup_object(&self, path: &str) -> Result<ObjectId> {
        self.find::<Object>(path).map(ObjectId::from).ok_or_else(|| {
            let message =
                format!("no object has the path `{path}`; check it, or load its package first");
            Error::new(ErrorKind::NotFound, message)
        })
    }
}

/// What a value may also be read as: the content of its box, option or instanced struct, or its base.
fn inner(value: ValueRef<'_>) -> Option<ValueRef<'_>> {
    match value.view() {
        _ if value.unboxed().ty() != value.ty() => Some(value.unboxed()),
        View::Option(content) | View::InstancedStruct(content) => content,
        View::Struct(fields) => fields.upcast(fields.struct_type().parent()?),
        _ => None,
    }
}

impl Heap {
    /// Reads the value at a [path](crate::PropertyPath), which may pass through other objects.
    ///
    /// `V` is the type of the value. It may also be the content of a box, an option or an instanced
    /// struct, or a base of a struct.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Hero {
    ///     #[uproperty]
    ///     pub scores: Vec<u16>,
    ///     #[uproperty]
    ///     pub friend: ObjectPtr<Hero>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let friend = heap.add(Hero { scores: vec![1, 2], ..Hero::default() });
    /// let hero = heap.add(Hero { friend, ..Hero::default() });
    /// heap.set_property(hero, "friend.scores[1]", 20)?;
    /// assert_eq!(heap.property::<u16>(hero, "friend.scores[1]")?, &20);
    /// assert!(heap.set_property(hero, "friend.scores[1]", -1).is_err());
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a handle on the way is not valid, the path leads nowhere, or the value is not a `V`.
    #[inline(always)]
    pub fn property<'p, V: 'static>(
        &self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
    ) -> Result<&V> {
        let (id, path) = (object.into(), path.into());
        if let Some(root) = self.store.object(id, false)
            && let Some(value) = root.shortcut(path)
            && let Some(value) = value.downcast_ref()
        {
            return Ok(value);
        }
        self.property_in_full(id, path)
    }

    #[cold]
    #[inline(never)]
    fn property_in_full<V: 'static>(&self, id: ObjectId, path: PathRef<'_>) -> Result<&V> {
        let value = self.property_ref(id, path)?;
        let mut readings = std::iter::successors(Some(value), |&value| inner(value));
        readings.find_map(ValueRef::downcast_ref).ok_or_else(|| {
            let (found, asked) = (value.ty(), std::any::type_name::<V>());
            let message =
                format!("the value has the type `{found}`, not `{asked}`; read it as `{found}`");
            Error::new(ErrorKind::TypeMismatch, message).in_field(path).in_object(self.path_of(id))
        })
    }

    /// As [`property`](Self::property), for a value of any type.
    ///
    /// # Errors
    ///
    /// If a handle on the way is not valid, or the path leads nowhere.
    pub fn property_ref<'p>(
        &self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
    ) -> Result<ValueRef<'_>> {
        self.locate(object.into(), path.into()).map(|(value, ..)| value)
    }

    /// The value at `path`, the last object on the way, and the number of steps that lead to that.
    fn locate(&self, id: ObjectId, path: PathRef<'_>) -> Result<(ValueRef<'_>, ObjectId, usize)> {
        let root = self.follow(id)?;
        if let Some(value) = path.shortcut(root) {
            return Ok((value, id, 0));
        }
        let found = path.locate(root, &self).map_err(|error| error.in_object(self.path_of(id)))?;
        let (holder, skip) = found.entered.unwrap_or((id, 0));
        Ok((found.value, holder, skip))
    }

    /// As [`property_ref`](Self::property_ref), for writing.
    ///
    /// # Errors
    ///
    /// If a handle on the way is not valid, or the path leads nowhere.
    pub fn property_mut<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
    ) -> Result<ValueMut<'_>> {
        let path = path.into();
        let (_, holder, skip) = self.locate(object.into(), path)?;
        path.walk_mut(self.object_mut(holder).expect("the path led through it"), skip)
    }

    /// Writes the value at a path, after [converting](Self::convert) it to the declared type.
    ///
    /// This is a plain write, as from Rust: access specifiers and clamps do not apply.
    ///
    /// # Errors
    ///
    /// If the path leads nowhere, or the value cannot be converted. Then nothing changes.
    pub fn set_property<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
        value: impl Into<Value>,
    ) -> Result<()> {
        self.write_property(object.into(), path.into(), value.into())
    }

    fn write_property(&mut self, id: ObjectId, path: PathRef<'_>, value: Value) -> Result<()> {
        let ty = self.property_ref(id, path)?.ty();
        let converted = value.convert(ty, self);
        let value = converted.map_err(|error| error.in_field(path).in_object(self.path_of(id)))?;
        self.property_mut(id, path)?.replace(value).map(drop)
    }

    /// Converts `value` to the type `to`, by the rules that writes and calls by name use.
    ///
    /// - A number converts if it fits. Strings, names and texts convert among themselves.
    /// - A string names a variant, a class, an object in this heap or a soft target.
    /// - Strong, weak and soft references convert among themselves, if the target's class fits.
    /// - `T` becomes `Some`, and `Some` becomes `T`. Boxes and adapters are seen through.
    /// - Lists, arrays and sets convert among themselves by element, as do maps, and tuples.
    /// - A struct becomes the payload of an instanced struct, and back.
    ///
    /// # Errors
    ///
    /// If no rule applies, or the value does not fit.
    pub fn convert(&self, value: impl Into<Value>, to: &'static Type) -> Result<Value> {
        value.into().convert(to, self)
    }
}

impl<T: UClass> SoftObjectPtr<T> {
    /// A soft reference to the path that `object` has now. It is null if the handle is not valid.
    #[must_use]
    pub fn to(heap: &Heap, object: ObjectPtr<T>) -> Self {
        heap.lookup_path(object.id()).map_or_else(|_| Self::null(), Self::new)
    }

    /// The target, if it is in the heap and is a `T`. Nothing is loaded.
    #[must_use]
    pub fn get(self, heap: &Heap) -> Option<ObjectPtr<T>> {
        heap.find(self.path().as_str())
    }

    /// Whether there is a path, but its target is not in the heap.
    #[must_use]
    pub fn is_pending(self, heap: &Heap) -> bool {
        !self.is_null() && self.get(heap).is_none()
    }
}

impl<T: UClass> SoftClassPtr<T> {
    /// The class, if it is known and derives from `T`. Nothing is loaded.
    #[must_use]
    pub fn get(self, _heap: &Heap) -> Option<SubclassOf<T>> {
        SubclassOf::new(registry().class(self.path().as_str())?).ok()
    }

    /// Whether there is a path, but its class is not known.
    #[must_use]
    pub fn is_pending(self, heap: &Heap) -> bool {
        !self.is_null() && self.get(heap).is_none()
    }
}

impl<T> From<SubclassOf<T>> for SoftClassPtr<T> {
    fn from(class: SubclassOf<T>) -> Self {
        class.get().map_or_else(Self::null, |class| Self::new(class.path()))
    }
}
