//! Writing lists, maps and sets whose types are known only at run time.

use super::list::RawSlice;
use super::map::AnyMap;
use super::{Kind, ListType, MapRef, MapType, Type, Value, ValueMut, ValueRef, View};
use crate::{Error, ErrorKind, Result};

/// The error for an index past the end of a list.
#[cold]
pub(crate) fn out_of_range(index: usize, len: usize) -> Error {
    let message = format!("the index {index} is past the end; the length is {len}");
    Error::new(ErrorKind::OutOfRange, message)
}

impl ValueMut<'_> {
    /// Lets `work` change a `Vec` in place of a list that is made anew to change its length, such as
    /// a `Box<[T]>`. Any other value is given to it as it is.
    ///
    /// The result is an error if the list refuses the new elements. It stays as it was after that,
    /// and after a result of `work` that `is_done` rejects.
    pub(crate) fn with_vec<R>(
        &mut self,
        work: impl FnOnce(ValueMut<'_>) -> R,
        is_done: fn(&R) -> bool,
    ) -> Result<R> {
        let Kind::List(ListType { rebuilt: Some(rebuilt), .. }) = self.ty().kind else {
            return Ok(work(self.reborrow()));
        };
        let at = self.address();
        // SAFETY: the value is this list, and `write_vec` writes a `vec`.
        let mut vec = unsafe { Value::build(rebuilt.vec, |vec| (rebuilt.write_vec)(at, vec)) };
        let result = work(vec.as_mut());
        if is_done(&result) {
            // SAFETY: the value is this list, and is borrowed uniquely.
            unsafe { (rebuilt.assign)(at, vec)? };
        }
        Ok(result)
    }
}

/// The elements of a list or an array, for writing.
pub struct ListMut<'a> {
    value: ValueMut<'a>,
    element: &'static Type,
    /// `None` for an array.
    list: Option<&'static ListType>,
}

impl<'a> ListMut<'a> {
    #[inline]
    pub(super) fn new(value: ValueMut<'a>) -> Self {
        match value.ty().kind {
            Kind::List(list) => Self { value, element: list.element, list: Some(list) },
            Kind::Array(array) => Self { value, element: array.element(), list: None },
            _ => unreachable!("the view checks the kind"),
        }
    }

    /// Borrows the list again, for a shorter time.
    #[must_use]
    #[inline]
    pub fn reborrow(&mut self) -> ListMut<'_> {
        ListMut { value: self.value.reborrow(), element: self.element, list: self.list }
    }

    /// The type of the elements.
    #[must_use]
    pub fn element_type(&self) -> &'static Type {
        self.element
    }

    /// Whether this is an array, whose length cannot change.
    #[must_use]
    pub fn is_fixed(&self) -> bool {
        self.list.is_none()
    }

    /// The number of elements.
    #[must_use]
    #[inline]
    pub fn len(&self) -> usize {
        let View::List(list) = self.value.as_ref().view() else { unreachable!("this is a list") };
        list.len()
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn run(&mut self) -> RawSlice {
        let at = self.value.address();
        let Some(list) = self.list else { return (at, self.len()) };
        // SAFETY: the value is this list, and is borrowed uniquely.
        unsafe {
            match list.rebuilt {
                Some(rebuilt) => (rebuilt.head_mut)(at),
                None => list.with_buffer(at, |buffer| (list.reserve)(buffer, 0)),
            }
        }
    }

    #[inline]
    fn is_rebuilt(&self) -> bool {
        self.list.is_some_and(|list| list.rebuilt.is_some())
    }

    /// Makes several changes as one. A list such as a `Box<[T]>`, which is made anew at each change
    /// of its length, is then made only once, and not at all if `work` fails.
    ///
    /// # Errors
    ///
    /// That of `work`, or of a [`ListAdapter`](super::ListAdapter) that refuses the elements.
    pub fn batch<R>(&mut self, work: impl FnOnce(ListMut<'_>) -> Result<R>) -> Result<R> {
        self.value.with_vec(|list| work(ListMut::new(list)), Result::is_ok)?
    }

    /// The element at `index`.
    #[must_use]
    #[inline]
    pub fn get(self, index: usize) -> Option<ValueMut<'a>> {
        self.elements_from(index).next()
    }

    /// The elements, in order.
    #[inline]
    pub fn elements(self) -> impl ExactSizeIterator<Item = ValueMut<'a>> {
        self.elements_from(0)
    }

    #[inline]
    fn elements_from(mut self, start: usize) -> impl ExactSizeIterator<Item = ValueMut<'a>> {
        let ((first, len), ty) = (self.run(), self.element);
        // SAFETY: each index is inside the run and is given once, and `self` is used up.
        (start..len)
            .map(move |at| unsafe { ValueMut::from_raw(first.add(at * ty.layout.size()), ty) })
    }

    fn resizable(&self) -> Result<&'static ListType> {
        self.list.ok_or_else(|| {
            let message = format!("`{}` has a fixed length; use a `Vec`", self.value.ty());
            Error::new(ErrorKind::NotAllowed, message)
        })
    }

    /// Makes room for `more` elements. An array is left as it is.
    ///
    /// # Panics
    ///
    /// If the list would be larger than `isize::MAX` bytes.
    pub fn reserve(&mut self, more: usize) {
        if let Some(list) = self.list.filter(|_| !self.is_rebuilt()) {
            // SAFETY: the value is this list, and is borrowed uniquely.
            unsafe {
                list.with_buffer(self.value.address(), |buffer| (list.reserve)(buffer, more))
            };
        }
    }

    /// Puts `element` before `index`.
    ///
    /// # Errors
    ///
    /// If this is an array, the index is past the end, or the element has another type.
    pub fn insert(&mut self, index: usize, element: Value) -> Result<()> {
        element.ty().expect(self.element)?;
        self.batch(|mut list| list.insert_in_place(index, element))
    }

    /// `element` has the type of the elements.
    fn insert_in_place(&mut self, index: usize, element: Value) -> Result<()> {
        let (list, size) = (self.resizable()?, self.element.layout.size());
        // SAFETY: there is room for one more, the later elements are moved up, and the gap is filled
        // with a value of the element type before the length grows. Nothing between can panic.
        unsafe {
            list.with_buffer(self.value.address(), |buffer| {
                let (first, len) = (list.reserve)(buffer, 1);
                let later = len.checked_sub(index).ok_or_else(|| out_of_range(index, len))?;
                let gap = first.add(index * size);
                gap.copy_to(gap.add(size), later * size);
                element.move_to(gap);
                (list.set_len)(buffer, len + 1);
                Ok(())
            })
        }
    }

    /// Appends `element`.
    ///
    /// # Errors
    ///
    /// If this is an array, or the element has another type.
    pub fn push(&mut self, element: Value) -> Result<()> {
        self.insert(self.len(), element)
    }

    /// Appends a default element, and returns it for writing.
    ///
    /// # Errors
    ///
    /// If this is an array.
    #[inline]
    pub fn push_default(&mut self) -> Result<ValueMut<'_>> {
        let (list, ty) = (self.resizable()?, self.element);
        if self.is_rebuilt() {
            let index = self.len();
            self.push(Value::default_of(ty))?;
            return self.reborrow().get(index).ok_or_else(|| out_of_range(index, index));
        }
        let size = self.value.ty().layout.size();
        // SAFETY: there is room for one more, and the length grows only once it is written.
        unsafe {
            let last = list.with_buffer(self.value.address(), |buffer| {
                let (first, len) = (list.reserve)(buffer, 1);
                let last = first.add(len * ty.layout.size());
                ty.init(last);
                (list.set_len)(buffer, len + 1);
                // Elements that lie in the list itself have just been borrowed with it.
                let is_inline = first.addr().wrapping_sub(buffer.addr()) < size;
                if is_inline {
                    (list.reserve)(buffer, 0).0.add(len * ty.layout.size())
                } else {
                    last
                }
            });
            Ok(ValueMut::from_raw(last, ty))
        }
    }

    /// Takes out the element at `index`.
    ///
    /// # Errors
    ///
    /// If this is an array, or the index is past the end.
    pub fn remove(&mut self, index: usize) -> Result<Value> {
        self.batch(|mut list| list.remove_in_place(index))
    }

    fn remove_in_place(&mut self, index: usize) -> Result<Value> {
        let (list, ty, size) = (self.resizable()?, self.element, self.element.layout.size());
        // SAFETY: the element is moved out, and the later ones close the gap as the length shrinks.
        unsafe {
            list.with_buffer(self.value.address(), |buffer| {
                let (first, len) = (list.reserve)(buffer, 0);
                if index >= len {
                    return Err(out_of_range(index, len));
                }
                let gap = first.add(index * size);
                let removed = Value::build(ty, |to| to.copy_from_nonoverlapping(gap, size));
                gap.copy_from(gap.add(size), (len - index - 1) * size);
                (list.set_len)(buffer, len - 1);
                Ok(removed)
            })
        }
    }

    /// Removes every element.
    ///
    /// # Errors
    ///
    /// If this is an array.
    pub fn clear(&mut self) -> Result<()> {
        self.batch(|mut list| list.resizable().map(|_| list.value.reset()))
    }

    /// Moves the element at `from` to `to`, and shifts those between.
    ///
    /// # Errors
    ///
    /// If either index is past the end.
    pub fn move_element(&mut self, from: usize, to: usize) -> Result<()> {
        let ((first, len), size) = (self.run(), self.element.layout.size());
        let (low, high) = (from.min(to), from.max(to));
        if high >= len {
            return Err(out_of_range(high, len));
        }
        // SAFETY: the range is inside the run. Its bytes may be padding, hence `MaybeUninit`.
        let bytes: &mut [std::mem::MaybeUninit<u8>] = unsafe {
            std::slice::from_raw_parts_mut(first.add(low * size).cast(), (high - low + 1) * size)
        };
        if from < to {
            bytes.rotate_left(size)
        } else {
            bytes.rotate_right(size)
        }
        Ok(())
    }
}

/// The entries of a map, for writing.
pub struct MapMut<'a> {
    map: &'a mut dyn AnyMap,
    ty: &'static MapType,
}

impl<'a> MapMut<'a> {
    /// # Safety
    ///
    /// `at` must hold a map of `ty` that nothing else uses during `'a`.
    pub(super) unsafe fn from_raw(at: *mut u8, ty: &'static MapType) -> Self {
        // SAFETY: `erase` only adds the map's vtable.
        Self { map: unsafe { &mut *(ty.erase)(at) }, ty }
    }

    /// Borrows the map again, for a shorter time.
    #[must_use]
    pub fn reborrow(&mut self) -> MapMut<'_> {
        MapMut { map: self.map, ty: self.ty }
    }

    /// The description of the map.
    #[must_use]
    pub fn map_type(&self) -> &'static MapType {
        self.ty
    }

    /// The number of entries.
    #[must_use]
    pub fn len(&self) -> usize {
        self.map.len()
    }

    /// Whether there are no entries.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value under `key`, which must have the type of the keys.
    #[must_use]
    pub fn get(self, key: ValueRef<'_>) -> Option<ValueMut<'a>> {
        self.map.get_mut(key)
    }

    /// Reads the entry under `key`. Unlike `get`, this also serves the map behind a set.
    pub(crate) fn peek(&self, key: ValueRef<'_>) -> Option<ValueRef<'_>> {
        self.as_ref().get(key)
    }

    pub(crate) fn as_ref(&self) -> MapRef<'_> {
        MapRef { map: self.map, ty: self.ty }
    }

    /// Puts the entry under `key` before that under `next`, or last, if the map keeps an order.
    pub(crate) fn move_before(&mut self, key: ValueRef<'_>, next: Option<ValueRef<'_>>) {
        self.map.move_before(key, next);
    }

    pub(crate) fn contains(&self, key: ValueRef<'_>) -> bool {
        self.peek(key).is_some()
    }

    /// The keys with their values, in the map's own order.
    pub fn entries(self) -> impl Iterator<Item = (ValueRef<'a>, ValueMut<'a>)> {
        self.map.iter_mut()
    }

    /// Stores `value` under `key`, and tells whether the key is new.
    ///
    /// # Errors
    ///
    /// If either has the wrong type.
    pub fn insert(&mut self, key: Value, value: Value) -> Result<bool> {
        key.ty().expect(self.ty.key())?;
        value.ty().expect(self.ty.value())?;
        Ok(self.map.insert(key, value))
    }

    /// Takes out the value under `key`.
    pub fn remove(&mut self, key: ValueRef<'_>) -> Option<Value> {
        self.map.remove(key)
    }

    /// Empties the map, and returns its entries in its own order.
    pub fn drain(&mut self) -> Vec<(Value, Value)> {
        self.map.drain()
    }
}

/// The elements of a set, for writing.
pub struct SetMut<'a>(pub(crate) MapMut<'a>);

impl SetMut<'_> {
    /// The type of the elements.
    #[must_use]
    pub fn element_type(&self) -> &'static Type {
        self.0.ty.key()
    }

    /// The number of elements.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds `element`, and tells whether it is new.
    ///
    /// # Errors
    ///
    /// If it has the wrong type.
    pub fn insert(&mut self, element: Value) -> Result<bool> {
        self.0.insert(element, Value::new(()))
    }

    /// Removes `element`, and tells whether it was there.
    pub fn remove(&mut self, element: ValueRef<'_>) -> bool {
        self.0.remove(element).is_some()
    }

    /// Empties the set, and returns its elements in its own order.
    pub fn drain(&mut self) -> Vec<Value> {
        self.0.drain().into_iter().map(|(element, _)| element).collect()
    }
}
