//! Reading and writing the properties of objects by path.

use std::any::TypeId;

use super::Heap;
use crate::reflect::{
    Class, Handles, Object, ObjectId, ObjectLookup, PathRef, Type, Value, ValueMut, ValueRef, View,
};
use crate::{Error, ErrorKind, Result};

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

/// What a value may also be read as: the content of its box, option or instanced struct, its base,
/// or a reference to a base.
fn inner(value: ValueRef<'_>) -> Option<ValueRef<'_>> {
    match value.view() {
        _ if value.unboxed().ty() != value.ty() => Some(value.unboxed()),
        View::Option(content) | View::InstancedStruct(content) => content,
        View::Struct(fields) => fields.upcast(fields.struct_type().parent()?),
        _ => value.widened(),
    }
}

impl Heap {
    /// Reads the value at a [path](crate::PropertyPath), which may pass through other objects.
    ///
    /// `V` is the type of the value. It may also be the content of a box, an option or an instanced
    /// struct, a base of a struct, or a reference to a base class.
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
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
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
        let value = self.read_as(id, path, TypeId::of::<V>(), std::any::type_name::<V>())?;
        Ok(value.downcast_ref().expect("the reading has this type"))
    }

    fn read_as(
        &self,
        id: ObjectId,
        path: PathRef<'_>,
        wanted: TypeId,
        asked: &str,
    ) -> Result<ValueRef<'_>> {
        let (value, ..) = self.locate(id, path)?;
        let mut readings = std::iter::successors(Some(value), |&value| inner(value));
        readings.find(|reading| reading.ty().rust_type() == wanted).ok_or_else(|| {
            let found = value.ty();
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
        let follow = |id| self.object(id).ok_or_else(|| self.invalid_handle(id));
        let root = follow(id)?;
        if let Some(value) = path.shortcut(root) {
            return Ok((value, id, 0));
        }
        let found =
            path.locate(root, &follow).map_err(|error| error.in_object(self.path_of(id)))?;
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
        self.reach(holder, path, skip)
    }

    /// The place that [`Self::locate`] found, for writing.
    fn reach(&mut self, holder: ObjectId, path: PathRef<'_>, skip: usize) -> Result<ValueMut<'_>> {
        path.walk_mut(self.object_mut(holder).expect("the path led through it"), skip)
    }

    /// Writes the value at a path, after [converting](Self::convert) it to the declared type.
    ///
    /// This is a plain write, as from Rust: access specifiers and clamps do not apply, and a string
    /// replaces a whole [`Text`](crate::Text), with its key.
    ///
    /// # Errors
    ///
    /// If the path leads nowhere, or the value cannot be converted or holds a handle of another
    /// heap. Then nothing changes.
    pub fn set_property<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
        value: impl Into<Value>,
    ) -> Result<()> {
        self.write_property(object.into(), path.into(), value.into())
    }

    fn write_property(&mut self, id: ObjectId, path: PathRef<'_>, value: Value) -> Result<()> {
        let (old, holder, skip) = self.locate(id, path)?;
        let converted = self.convert(value, old.ty());
        let value = converted.map_err(|error| error.in_field(path).in_object(self.path_of(id)))?;
        self.reach(holder, path, skip)?.replace(value).map(drop)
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
    /// If no rule applies, the value does not fit, or it holds a handle of another heap.
    pub fn convert(&self, value: impl Into<Value>, to: &'static Type) -> Result<Value> {
        let converted = value.into().convert(to, self)?;
        self.check_handles(converted.as_ref()).map(|()| converted)
    }

    /// Checks that no handle in `value`, at any depth, is of another heap.
    #[inline]
    pub(crate) fn check_handles(&self, value: ValueRef<'_>) -> Result<()> {
        self.foreign_handle(value).map_or(Ok(()), |id| Err(self.invalid_handle(id)))
    }

    /// A handle in `value` that another heap has made. One that has died here is not foreign.
    #[inline]
    pub(crate) fn foreign_handle(&self, value: ValueRef<'_>) -> Option<ObjectId> {
        value.ty().can_hold::<Handles>().then(|| self.search_for_foreign_handle(value))?
    }

    fn search_for_foreign_handle(&self, value: ValueRef<'_>) -> Option<ObjectId> {
        let foreign =
            |id: ObjectId| (!id.is_null() && !self.store.may_have_issued(id)).then_some(id);
        if let View::Object(id) | View::Weak(id) = value.view() {
            return foreign(id);
        }
        let mut found = None;
        value.for_each_handle(&mut |id, _| found = found.or(foreign(id)));
        found
    }
}
