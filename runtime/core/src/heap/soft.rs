//! Making and resolving soft references, without loading.

use super::Heap;
use crate::reflect::{
    Hold, Object, ObjectId, ObjectLookup, ObjectPtr, SoftClassPtr, SoftObjectPtr, SubclassOf,
    UClass, ValueRef, registry,
};

impl Heap {
    /// Calls `each` with every handle in `value`, as [`ValueRef::for_each_handle`] does, and then with
    /// the target of each soft reference that is loaded, as [`Hold::Weak`].
    pub fn for_each_target(&self, value: ValueRef<'_>, each: &mut dyn FnMut(ObjectId, Hold)) {
        let mut loaded = Vec::new();
        value.for_each_reference(each, &mut |path| loaded.extend(self.find::<Object>(path)));
        loaded.into_iter().for_each(|target| each(target.id(), Hold::Weak));
    }
}

impl<T: UClass> SoftObjectPtr<T> {
    /// A soft reference to the path that `object` has now. It is null if the handle is not valid.
    #[must_use]
    pub fn to(heap: &Heap, object: ObjectPtr<T>) -> Self {
        heap.lookup_path(object.id()).map_or_else(|_| Self::null(), Self::new)
    }

    /// The target, if it is in the heap and is a `T`. Nothing is loaded, and no redirect applies:
    /// those change a path as it is read from a file.
    #[must_use]
    pub fn get(self, heap: &Heap) -> Option<ObjectPtr<T>> {
        heap.find(self.path())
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
        if self.is_null() {
            return None;
        }
        SubclassOf::new(registry().class(self.path())?).ok()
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
