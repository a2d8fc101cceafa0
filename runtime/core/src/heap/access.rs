//! From a handle to its object.

use std::any::type_name;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::{Heap, ObjectFlags};
use crate::error::{Error, ErrorKind};
use crate::reflect::{
    Class, Object, ObjectId, ObjectPtr, UClass, ValueMut, ValueRef, WeakObjectPtr,
};
use crate::store::{ObjectMut, ObjectRef, Store};

impl Heap {
    /// The object, or `None` if the handle is null, collected, garbage or from another heap.
    #[must_use]
    #[inline]
    pub fn get<T: UClass>(&self, object: ObjectPtr<T>) -> Option<&T> {
        self.store.get(object.id(), false)
    }

    /// As [`get`](Self::get), for writing. The collector, undo and packages all learn of the write.
    #[must_use]
    #[inline]
    pub fn get_mut<T: UClass>(&mut self, object: ObjectPtr<T>) -> Option<&mut T> {
        self.before_write(object.id(), false);
        self.store.get_mut(object.id(), false).ok()
    }

    /// For a caller that needs `&mut T`, and writes nothing through it.
    pub(crate) fn get_mut_without_barrier<T: UClass>(
        &mut self,
        object: ObjectPtr<T>,
    ) -> Option<&mut T> {
        self.store.get_mut(object.id(), false).ok()
    }

    /// Several objects at once, from an array or a tuple of handles. It is `None` if one is not
    /// valid or two are the same object.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Purse {
    ///     #[uproperty]
    ///     coins: u32,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let [a, b] = [3, 5].map(|coins| heap.add(Purse { coins }));
    /// let [from, to] = heap.get_disjoint_mut([a, b]).unwrap();
    /// to.coins += std::mem::take(&mut from.coins);
    /// assert_eq!(heap[b].coins, 8);
    /// assert!(heap.get_disjoint_mut((a, a)).is_none());
    /// ```
    #[must_use]
    pub fn get_disjoint_mut<H: DisjointHandles>(&mut self, handles: H) -> Option<H::Objects<'_>> {
        handles.borrow_from(self)
    }

    fn disjoint<const N: usize>(&mut self, ids: [ObjectId; N]) -> Option<[ObjectMut<'_>; N]> {
        self.store.disjoint_mut(ids)?;
        for id in ids {
            self.before_write(id, false);
        }
        self.store.disjoint_mut(ids)
    }

    /// Whether the handle points at an object of this heap that is neither collected nor garbage.
    #[must_use]
    #[inline]
    pub fn is_valid(&self, object: impl Into<ObjectId>) -> bool {
        self.store.is_valid(object.into())
    }

    /// The same handle as another class, if the object is valid and is a `T`. It takes constant time.
    #[must_use]
    #[inline]
    pub fn cast<T: UClass>(&self, object: impl Into<ObjectId>) -> Option<ObjectPtr<T>> {
        let id = object.into();
        self.store.get::<T>(id, false).map(|_| ObjectPtr::from_id(id))
    }

    /// The object's own class, which may be a subclass of the handle's.
    ///
    /// # Panics
    ///
    /// As `heap[object]` does. For a handle in doubt, use [`get_class`](Self::get_class).
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn class_of<Handle: Into<ObjectId>>(&self, object: Handle) -> &'static Class {
        self.class_through::<Handle>(object.into())
    }

    /// As [`Self::class_of`], for an id that came from a `Handle`.
    #[inline]
    #[track_caller]
    pub(crate) fn class_through<Handle>(&self, id: ObjectId) -> &'static Class {
        match self.class_even_if_garbage(id) {
            Some(class) => class,
            None => bad_handle(&self.store, id, type_name::<Handle>()),
        }
    }

    /// The object's own class, if the handle is valid.
    #[must_use]
    #[inline]
    pub fn get_class(&self, object: impl Into<ObjectId>) -> Option<&'static Class> {
        self.resolve(object.into())
    }

    /// The object that this one is named within. It is `None` for a package, and for a handle that
    /// is null, collected or foreign.
    #[must_use]
    pub fn outer(&self, object: impl Into<ObjectId>) -> Option<ObjectPtr<Object>> {
        let id = object.into();
        if !self.store.exists(id) {
            return None;
        }
        let outer = match self.store.outer(id.index()) {
            ObjectId::NULL if !self.flags(id).contains(ObjectFlags::PACKAGE) => self.transient,
            outer => outer,
        };
        (!outer.is_null()).then(|| outer.into())
    }

    /// The valid objects of class `T` and its subclasses, without default objects, in no set order.
    ///
    /// It lists them as they are now and does not borrow the heap, so a loop may change the heap.
    #[must_use]
    pub fn objects<T: UClass>(&self) -> Objects<T> {
        Objects { ids: self.objects_of_class(T::CLASS).ids, class: PhantomData }
    }

    /// As [`objects`](Self::objects), for a class that is chosen at run time.
    #[must_use]
    pub fn objects_of_class(&self, class: &Class) -> Objects<Object> {
        let ids: Vec<_> = self.store.listed_ids(class.forever()).collect();
        Objects { ids: ids.into_iter(), class: PhantomData }
    }

    /// The number of objects that `objects::<Object>()` would list.
    #[must_use]
    pub fn len(&self) -> usize {
        self.store.listed()
    }

    /// Whether [`len`](Self::len) is zero.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A valid object as a reflected value of its own class.
    #[must_use]
    #[inline]
    pub fn object(&self, object: impl Into<ObjectId>) -> Option<ValueRef<'_>> {
        self.store.object(object.into(), false).map(ObjectRef::value)
    }

    /// As [`object`](Self::object), for writing.
    #[must_use]
    #[inline]
    pub fn object_mut(&mut self, object: impl Into<ObjectId>) -> Option<ValueMut<'_>> {
        let id = object.into();
        self.before_write(id, false);
        self.store.object_mut(id, false).map(ObjectMut::value)
    }

    /// As [`object`](Self::object), also for garbage that has not been collected yet.
    #[must_use]
    #[inline]
    pub fn object_even_if_garbage(&self, id: ObjectId) -> Option<ValueRef<'_>> {
        self.store.object(id, true).map(ObjectRef::value)
    }

    /// As [`object_even_if_garbage`](Self::object_even_if_garbage), for writing.
    #[must_use]
    #[inline]
    pub fn object_mut_even_if_garbage(&mut self, id: ObjectId) -> Option<ValueMut<'_>> {
        self.before_write(id, true);
        self.store.object_mut(id, true).map(ObjectMut::value)
    }

    #[inline]
    pub(crate) fn resolve(&self, id: ObjectId) -> Option<&'static Class> {
        self.store.object(id, false).map(ObjectRef::class)
    }

    /// As [`name_of`](Self::name_of), but interns nothing.
    #[must_use]
    pub fn name_text(&self, object: impl Into<ObjectId>) -> String {
        self.shown_name(object.into()).text().into_owned()
    }

    /// The class of an object that is valid, or is garbage that has not been collected yet.
    #[must_use]
    #[inline]
    pub fn class_even_if_garbage(&self, id: ObjectId) -> Option<&'static Class> {
        self.store.object(id, true).map(ObjectRef::class)
    }

    /// The error for a handle that did not resolve. It says why not, and what to do.
    #[cold]
    #[must_use]
    pub fn invalid_handle(&self, id: ObjectId) -> Error {
        Error::new(ErrorKind::InvalidHandle, format!("the handle {}", diagnose(&self.store, id)))
    }
}

fn diagnose(store: &Store, id: ObjectId) -> String {
    if id.is_null() {
        "is null; assign it first, or test it with `heap.is_valid`".to_owned()
    } else if store.is_garbage(id) {
        "points at an object that is marked as garbage; test it with `heap.is_valid`".to_owned()
    } else if let Some(object) = store.object(id, false) {
        format!("points at a `{}`; convert handles with `heap.cast`", object.class())
    } else if store.may_have_issued(id) {
        "points at an object that was collected; a local variable is not a root, so keep the object \
         in a property of a reachable one, or use `heap.add_to_root` or `heap.pin`"
            .to_owned()
    } else {
        "is foreign: it belongs to another heap; use it with the heap that made it".to_owned()
    }
}

#[cold]
#[track_caller]
fn bad_handle(store: &Store, id: ObjectId, handle: &str) -> ! {
    // Without the modules, as the user writes it.
    let words = handle.trim_start_matches('&').split_inclusive(['<', ' ']);
    let handle: String = words.filter_map(|path| path.rsplit("::").next()).collect();
    panic!("this `{handle}` {}", diagnose(store, id))
}

/// Unlike [`Heap::get`], this reaches garbage until it is collected, so a method can finish after
/// something that it called has destroyed its object.
///
/// # Panics
///
/// If the handle is null, collected or from another heap. The message says which.
impl<T: UClass> Index<ObjectPtr<T>> for Heap {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, object: ObjectPtr<T>) -> &T {
        match self.store.get(object.id(), true) {
            Some(value) => value,
            None => bad_handle(&self.store, object.id(), type_name::<ObjectPtr<T>>()),
        }
    }
}

impl<T: UClass> IndexMut<ObjectPtr<T>> for Heap {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index_mut(&mut self, object: ObjectPtr<T>) -> &mut T {
        self.before_write(object.id(), true);
        match self.store.get_mut(object.id(), true) {
            Ok(value) => value,
            Err(store) => bad_handle(store, object.id(), type_name::<ObjectPtr<T>>()),
        }
    }
}

impl<T: UClass> WeakObjectPtr<T> {
    /// A strong handle to the target, unless it is garbage or collected.
    #[must_use]
    #[inline]
    pub fn get(self, heap: &Heap) -> Option<ObjectPtr<T>> {
        heap.cast(self)
    }
}

/// The iterator of [`Heap::objects`].
pub struct Objects<T> {
    ids: std::vec::IntoIter<ObjectId>,
    class: PhantomData<fn() -> T>,
}

impl<T> Iterator for Objects<T> {
    type Item = ObjectPtr<T>;

    fn next(&mut self) -> Option<ObjectPtr<T>> {
        self.ids.next().map(ObjectPtr::from_id)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }
}

impl<T> DoubleEndedIterator for Objects<T> {
    fn next_back(&mut self) -> Option<ObjectPtr<T>> {
        self.ids.next_back().map(ObjectPtr::from_id)
    }
}

impl<T> Clone for Objects<T> {
    fn clone(&self) -> Self {
        Self { ids: self.ids.clone(), class: PhantomData }
    }
}

impl<T> ExactSizeIterator for Objects<T> {}

impl<T> FusedIterator for Objects<T> {}

impl<T> std::fmt::Debug for Objects<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.ids.as_slice()).finish()
    }
}

mod sealed {
    pub trait Sealed {}
}

/// What [`Heap::get_disjoint_mut`] takes: an array of handles, or a tuple of two to four.
pub trait DisjointHandles: sealed::Sealed {
    /// The same shape, with a mutable reference for each handle.
    type Objects<'a>;

    #[doc(hidden)]
    fn borrow_from(self, heap: &mut Heap) -> Option<Self::Objects<'_>>;
}

impl<T: UClass, const N: usize> sealed::Sealed for [ObjectPtr<T>; N] {}

impl<T: UClass, const N: usize> DisjointHandles for [ObjectPtr<T>; N] {
    type Objects<'a> = [&'a mut T; N];

    fn borrow_from(self, heap: &mut Heap) -> Option<[&mut T; N]> {
        let objects = heap.disjoint(self.map(ObjectPtr::id))?.map(ObjectMut::downcast);
        objects.iter().all(Option::is_some).then(|| objects.map(Option::unwrap))
    }
}

macro_rules! disjoint_tuple {
    ($($class:ident $object:ident),*) => {
        impl<$($class: UClass),*> sealed::Sealed for ($(ObjectPtr<$class>,)*) {}

        impl<$($class: UClass),*> DisjointHandles for ($(ObjectPtr<$class>,)*) {
            type Objects<'a> = ($(&'a mut $class,)*);

            fn borrow_from(self, heap: &mut Heap) -> Option<Self::Objects<'_>> {
                let ($($object,)*) = self;
                let [$($object),*] = heap.disjoint([$($object.id()),*])?;
                Some(($($object.downcast()?,)*))
            }
        }
    };
}

disjoint_tuple!(A a, B b);
disjoint_tuple!(A a, B b, C c);
disjoint_tuple!(A a, B b, C c, D d);
