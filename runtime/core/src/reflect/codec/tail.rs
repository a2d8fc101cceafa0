//! Appending to a buffer with its end held in a register, and with short copies done in line.

use crate::reflect::copy::copy_bytes;

/// The most bytes that an integer takes.
pub(super) const MAX_UINT_BYTES: usize = 9;

/// The little-endian word for a value below 2^56, and how many of its bytes count.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pack(value: u64) -> (u64, usize) {
    // 37/256 divides exactly by seven over this range.
    let extra = ((63 - (value | 1).leading_zeros()) * 37) >> 8;
    ((value << 1 | 1) << extra, extra as usize + 1)
}

/// `out.push_str(text)`, for text that is usually short.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append(out: &mut String, text: &str) {
    // SAFETY: a whole `str` is added to the end of a whole `String`.
    Tail::new(unsafe { out.as_mut_vec() }).bytes(text.as_bytes());
}

/// The end of a buffer. The buffer learns its new length when this is dropped.
pub(super) struct Tail<'a> {
    buffer: &'a mut Vec<u8>,
    start: *mut u8,
    /// Every byte before this is written.
    length: usize,
    capacity: usize,
}

#[cold]
#[inline(never)]
fn grow(buffer: &mut Vec<u8>, more: usize) -> (*mut u8, usize) {
    buffer.reserve(more);
    (buffer.as_mut_ptr(), buffer.capacity())
}

impl<'a> Tail<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(buffer: &'a mut Vec<u8>) -> Self {
        Self {
            start: buffer.as_mut_ptr(),
            length: buffer.len(),
            capacity: buffer.capacity(),
            buffer,
        }
    }

    /// The end, with room for `more` bytes after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn room(&mut self, more: usize) -> *mut u8 {
        // SAFETY: `length` covers written bytes only, and never exceeds the capacity.
        unsafe {
            if self.capacity - self.length < more {
                self.buffer.set_len(self.length);
                (self.start, self.capacity) = grow(self.buffer, more);
            }
            self.start.add(self.length)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        // SAFETY: there is room, and the buffer is borrowed exclusively, so `bytes` is elsewhere.
        unsafe { copy_bytes(bytes.as_ptr(), self.room(bytes.len()), bytes.len()) };
        self.length += bytes.len();
    }

    /// As [`put_uint`](super::wire::put_uint).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn uint(&mut self, value: u64) {
        let end = self.room(MAX_UINT_BYTES);
        // SAFETY: there is room for the nine bytes that are written at most.
        unsafe {
            if value >> 56 == 0 {
                let (word, used) = pack(value);
                end.cast::<u64>().write_unaligned(word.to_le());
                self.length += used;
            } else {
                end.write(0);
                end.add(1).cast::<u64>().write_unaligned(value.to_le());
                self.length += MAX_UINT_BYTES;
            }
        }
    }
}

impl Drop for Tail<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        // SAFETY: as in `room`.
        unsafe { self.buffer.set_len(self.length) }
    }
}
