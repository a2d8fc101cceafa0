//! One block of objects of one class.

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

use super::bitmap::PAGE_WORDS;
use super::{ClassTraits, PAGE_SLOTS};
use crate::reflect::Class;
use crate::reflect::trace::Schema;

/// An entry of the page table: everything that a look-up or the marker reads, in one cache line.
///
/// The block holds the serials, last slot first, and then the values. `values` points between the
/// two, so that one pointer finds both.
///
/// # Invariants
///
/// 1. A bit of `valid` is set only for a slot below `capacity` that holds a value of `class`.
/// 2. An entry without a class has no block and a capacity of zero.
#[repr(C, align(64))]
pub(super) struct Page {
    values: NonNull<u8>,
    pub(super) class: Option<&'static Class>,
    pub(super) schema: &'static Schema,
    stride: u32,
    capacity: u16,
    pub(super) traits: ClassTraits,
    pub(super) valid: [u64; PAGE_WORDS],
}

// SAFETY: a page owns its block, and every reflected type is `Send` and `Sync`.
unsafe impl Send for Page {}
// SAFETY: as above; nothing is written through a shared reference.
unsafe impl Sync for Page {}

/// Where the values of a page start.
#[derive(Clone, Copy)]
pub(super) struct FirstValue(pub(super) NonNull<u8>);

// SAFETY: it is only an address. What it points at is reached under the rules of its page.
unsafe impl Send for FirstValue {}
// SAFETY: as above.
unsafe impl Sync for FirstValue {}

/// The layout of a block, and the offset of its first value.
fn block_layout(class: &'static Class, capacity: usize) -> (Layout, usize) {
    let value = class.ty().layout().pad_to_align();
    let layout = || {
        let values = Layout::from_size_align(value.size().checked_mul(capacity)?, value.align());
        Layout::array::<u32>(capacity).ok()?.extend(values.ok()?).ok()
    };
    layout().expect("a page of this class is too large to allocate")
}

impl Page {
    pub(super) fn vacant() -> Self {
        Self {
            values: NonNull::dangling(),
            class: None,
            schema: Schema::empty(),
            stride: 0,
            capacity: 0,
            traits: ClassTraits::empty(),
            valid: [0; PAGE_WORDS],
        }
    }

    /// A page of vacant slots.
    pub(super) fn new(class: &'static Class, traits: ClassTraits, capacity: usize) -> Self {
        assert!((1..=PAGE_SLOTS).contains(&capacity));
        let stride = class.ty().layout().pad_to_align().size();
        let stride = u32::try_from(stride).expect("an object must be smaller than 4 GiB");
        let schema = Schema::of(class.ty());
        let (layout, offset) = block_layout(class, capacity);
        // SAFETY: the layout holds at least one serial, so its size is not zero.
        let block = unsafe { alloc::alloc(layout) };
        let block = NonNull::new(block).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // SAFETY: `offset` is within the block or at its end. It is a multiple of four and at least
        // `4 * capacity`, so the serials below it are aligned and within the block.
        let values = unsafe {
            let values = block.add(offset);
            values.cast::<u32>().sub(capacity).write_bytes(0, capacity);
            values
        };
        let capacity = capacity as u16;
        Self {
            values,
            class: Some(class),
            schema,
            stride,
            capacity,
            traits,
            valid: [0; PAGE_WORDS],
        }
    }

    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        self.stride as usize
    }

    /// The bits of one bitmap word that stand for slots of this page.
    pub(super) fn slots_mask(&self, word: usize) -> u64 {
        match usize::from(self.capacity).saturating_sub(word * 64) {
            slots @ 0..64 => (1 << slots) - 1,
            _ => u64::MAX,
        }
    }

    #[inline(always)]
    pub(super) fn is_valid(&self, slot: usize) -> bool {
        self.valid[slot / 64 % PAGE_WORDS] >> (slot % 64) & 1 != 0
    }

    /// Where the slot's serial is. Only a slot below the capacity has one.
    #[inline(always)]
    pub(super) fn serial_ptr(&self, slot: usize) -> *mut u32 {
        self.values.as_ptr().cast::<u32>().wrapping_sub(slot + 1)
    }

    /// Where the slot's value is. Only a slot below the capacity has one.
    #[inline(always)]
    pub(super) fn value_ptr(&self, slot: usize) -> *mut u8 {
        self.values.as_ptr().wrapping_add(slot * self.stride())
    }

    pub(super) fn first_value(&self) -> FirstValue {
        FirstValue(self.values)
    }

    /// Whether the page is of this class itself, and not of a subclass.
    #[inline(always)]
    pub(super) fn is_of(&self, class: &'static Class) -> bool {
        self.class.is_some_and(|actual| ptr::eq(actual, class))
    }

    /// Where the slot's value is, if this page holds `class` or a subclass.
    #[inline(never)]
    pub(super) fn base_ptr(&self, slot: usize, class: &'static Class) -> Option<NonNull<u8>> {
        NonNull::new(self.value_ptr(slot)).filter(|_| self.class.is_some_and(|it| it.is_a(class)))
    }

    pub(super) fn bytes(&self) -> usize {
        usize::from(self.capacity) * (self.stride() + size_of::<u32>())
    }

    /// The last serial issued for the slot.
    #[inline]
    pub(super) fn serial(&self, slot: usize) -> Option<u32> {
        // SAFETY: the slot is below the capacity, and `new` wrote every serial.
        (slot < self.capacity.into()).then(|| unsafe { self.serial_ptr(slot).read() })
    }

    /// The serials of the slots in one of the page's words, last slot first.
    pub(super) fn serials_mut(&mut self, word: usize) -> &mut [u32] {
        let [start, end] = [word, word + 1].map(|word| (word * 64).min(self.capacity.into()));
        // SAFETY: the serials of the slots below `end` are the `end` words before `values`, and the
        // page is borrowed exclusively.
        unsafe {
            std::slice::from_raw_parts_mut(self.values.cast::<u32>().sub(end).as_ptr(), end - start)
        }
    }

    /// Whether the slot is valid and has this serial.
    #[inline(always)]
    pub(super) fn holds(&self, slot: usize, serial: u32) -> bool {
        let slot = slot % PAGE_SLOTS;
        // SAFETY: a valid slot is below the capacity (invariant 1).
        self.is_valid(slot) && unsafe { self.serial_ptr(slot).read() } == serial
    }
}

impl Drop for Page {
    /// Frees the block. Its values must have been dropped, or they leak.
    fn drop(&mut self) {
        if let Some(class) = self.class {
            let (layout, offset) = block_layout(class, self.capacity.into());
            // SAFETY: `new` allocated the block with this layout, `offset` bytes before `values`.
            unsafe { alloc::dealloc(self.values.as_ptr().sub(offset), layout) };
        }
    }
}
