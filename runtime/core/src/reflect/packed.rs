//! Structs of mixed types, packed in one block.

use std::alloc::Layout;
use std::fmt;

use super::instanced::{check_payload, payload_as, payload_as_mut};
use super::ty::reflect_as;
use super::value::{allocate, release};
use super::{InstancedStruct, Kind, Struct, Type, UStruct, Value, ValueMut, ValueRef};
use crate::Result;

#[derive(Clone, Copy)]
struct Payload {
    ty: &'static Type,
    offset: usize,
}

/// A list of structs of any types, whose values all lie in one block of memory.
///
/// It is more compact, and quicker to walk, than a `Vec` of [`InstancedStruct`]s.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// pub struct Wait {
///     #[uproperty]
///     pub seconds: f32,
/// }
///
/// #[ustruct]
/// pub struct Shout {
///     #[uproperty]
///     pub words: String,
/// }
///
/// let mut tasks = InstancedStructContainer::new();
/// tasks.push(Wait { seconds: 2.0 });
/// tasks.push(Shout { words: "Halt!".into() });
/// assert_eq!(tasks.get::<Shout>(1).map(|shout| &*shout.words), Some("Halt!"));
/// assert!(tasks.get::<Shout>(0).is_none());
/// ```
pub struct InstancedStructContainer {
    /// In the order of their offsets. Each names a value that the container owns.
    entries: Vec<Payload>,
    block: *mut u8,
    layout: Layout,
}

// SAFETY: it owns values of reflected types, and all of those are `Send` and `Sync`.
// The bounds always hold; they say that it may have strong references.
unsafe impl Send for InstancedStructContainer where Value: Send {}
// SAFETY: as above.
unsafe impl Sync for InstancedStructContainer where Value: Sync {}

/// Where a value of `ty` goes after `last`.
fn entry_after(last: Option<&Payload>, ty: &'static Type) -> Payload {
    let end = last.map_or(0, |last| last.offset + last.ty.layout.size());
    Payload { ty, offset: end.next_multiple_of(ty.layout.align()) }
}

impl InstancedStructContainer {
    /// An empty container.
    #[must_use]
    pub fn new() -> Self {
        Self::with_block(Layout::new::<()>())
    }

    fn with_block(layout: Layout) -> Self {
        Self { entries: Vec::new(), block: allocate(layout), layout }
    }

    /// The number of structs.
    #[must_use]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no structs.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn buffer_bytes(&self) -> usize {
        self.layout.size() + self.entries.capacity() * size_of::<Payload>()
    }

    /// Appends `value`.
    pub fn push<T: UStruct>(&mut self, value: T) {
        self.append(Value::new(value));
    }

    /// Appends a struct whose type is known only at run time.
    ///
    /// # Errors
    ///
    /// If `value` is not a struct.
    pub fn push_value(&mut self, value: Value) -> Result<()> {
        check_payload(value.ty(), None).map(|()| self.append(value))
    }

    fn append(&mut self, value: Value) {
        let entry = entry_after(self.entries.last(), value.ty());
        let (end, align) = (entry.offset + entry.ty.layout.size(), entry.ty.layout.align());
        if end > self.layout.size() || align > self.layout.align() {
            let (size, align) = (end.max(self.layout.size() * 2), align.max(self.layout.align()));
            let layout = Layout::from_size_align(size, align).expect("the container is too large");
            let block = allocate(layout);
            // SAFETY: the values keep their offsets in a block that is no smaller or less aligned.
            unsafe {
                block.copy_from_nonoverlapping(self.block, self.layout.size());
                release(self.block, self.layout);
            }
            (self.block, self.layout) = (block, layout);
        }
        self.entries.push(entry);
        // SAFETY: the place is aligned, inside the block, and after every other value.
        unsafe { value.move_to(self.block.add(entry.offset)) };
    }

    /// Takes out the struct at `index`, if there is one, and packs the later ones.
    pub fn remove(&mut self, index: usize) -> Option<InstancedStruct> {
        let removed = self.read_out(*self.entries.get(index)?);
        self.entries.remove(index);
        for at in index..self.entries.len() {
            let old = self.entries[at];
            let new = entry_after(self.entries[..at].last(), old.ty);
            // SAFETY: the value moves down, to an aligned place after the one before it.
            unsafe {
                self.block.add(old.offset).copy_to(self.block.add(new.offset), old.ty.layout.size())
            };
            self.entries[at] = new;
        }
        InstancedStruct::from_value(removed).ok()
    }

    /// Moves a value out. The caller must forget `entry` before anything can panic.
    fn read_out(&self, entry: Payload) -> Value {
        // SAFETY: the entry names a value of its type in the block.
        unsafe {
            let from = self.block.add(entry.offset);
            Value::build(entry.ty, |to| to.copy_from_nonoverlapping(from, entry.ty.layout.size()))
        }
    }

    /// Removes every struct.
    pub fn clear(&mut self) {
        *self = Self::new();
    }

    /// The struct at `index` as a `T`, if it is one or derives from it.
    #[must_use]
    pub fn get<T: UStruct>(&self, index: usize) -> Option<&T> {
        payload_as(self.value(index)?)
    }

    /// The struct at `index` as a `T` for writing, if it is one or derives from it.
    #[must_use]
    pub fn get_mut<T: UStruct>(&mut self, index: usize) -> Option<&mut T> {
        payload_as_mut(self.value_mut(index)?)
    }

    /// The type of the struct at `index`.
    #[must_use]
    pub fn struct_type(&self, index: usize) -> Option<&'static Struct> {
        self.entries.get(index)?.ty.as_struct()
    }

    /// The struct at `index`, for reflection.
    #[must_use]
    pub fn value(&self, index: usize) -> Option<ValueRef<'_>> {
        let entry = self.entries.get(index)?;
        // SAFETY: the entry names a value in the block, and `self` stays borrowed.
        Some(unsafe { ValueRef::from_raw(self.block.add(entry.offset), entry.ty) })
    }

    /// The struct at `index`, for writing by reflection.
    #[must_use]
    pub fn value_mut(&mut self, index: usize) -> Option<ValueMut<'_>> {
        let entry = self.entries.get(index)?;
        // SAFETY: the entry names a value in the block, and `self` stays borrowed uniquely.
        Some(unsafe { ValueMut::from_raw(self.block.add(entry.offset), entry.ty) })
    }

    /// The structs, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ValueRef<'_>> + Clone {
        (0..self.len()).map(|index| self.value(index).expect("the index is in range"))
    }

    /// The structs, in order, for writing.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = ValueMut<'_>> {
        let block = self.block;
        // SAFETY: the entries name disjoint values, each is given once, and `self` stays borrowed.
        self.entries
            .iter()
            .map(move |at| unsafe { ValueMut::from_raw(block.add(at.offset), at.ty) })
    }
}

impl Default for InstancedStructContainer {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for InstancedStructContainer {
    fn clone(&self) -> Self {
        let mut copy = Self::with_block(self.layout);
        copy.entries.reserve_exact(self.len());
        for entry in &self.entries {
            // SAFETY: the blocks have one layout, and the copy counts a value once it is written.
            unsafe {
                entry.ty.clone_to(self.block.add(entry.offset), copy.block.add(entry.offset))
            };
            copy.entries.push(*entry);
        }
        copy
    }
}

impl Drop for InstancedStructContainer {
    fn drop(&mut self) {
        // SAFETY: each value is dropped once, and the block came from `allocate` with this layout.
        // A panic leaks the rest.
        unsafe {
            self.entries
                .iter()
                .for_each(|entry| entry.ty.drop_in_place(self.block.add(entry.offset)));
            release(self.block, self.layout);
        }
    }
}

impl PartialEq for InstancedStructContainer {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for InstancedStructContainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Collects the payloads, and skips empty instanced structs.
impl<Base> FromIterator<InstancedStruct<Base>> for InstancedStructContainer {
    fn from_iter<I: IntoIterator<Item = InstancedStruct<Base>>>(structs: I) -> Self {
        let mut container = Self::new();
        let payloads = structs.into_iter().filter_map(InstancedStruct::into_value);
        payloads.for_each(|payload| container.append(payload));
        container
    }
}

// SAFETY: this kind stands for exactly this type.
reflect_as!(unsafe [] InstancedStructContainer => Kind::InstancedStructContainer);
