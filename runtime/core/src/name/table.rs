//! A fixed table for exact look-ups by name on hot paths.

/// Names of up to this many bytes are told apart by their [`Fingerprint`] alone.
const WHOLE: usize = 16;

/// The length of a name with its first and last bytes, which saves a hash loop and a `memcmp`.
#[derive(Clone, Copy, PartialEq)]
struct Fingerprint {
    len: usize,
    head: u64,
    tail: u64,
}

impl Fingerprint {
    #[inline(always)]
    fn of(name: &[u8]) -> Self {
        let len = name.len();
        let (head, tail) = if let (Some(a), Some(b)) = (name.first_chunk(), name.last_chunk()) {
            (u64::from_le_bytes(*a), u64::from_le_bytes(*b))
        } else if let (Some(a), Some(b)) = (name.first_chunk(), name.last_chunk()) {
            (u32::from_le_bytes(*a).into(), u32::from_le_bytes(*b).into())
        } else if let (Some(&a), Some(&b)) = (name.first(), name.last()) {
            (u64::from(a) << 8 | u64::from(name[len / 2]), b.into())
        } else {
            (0, 0)
        };
        Self { len, head, tail }
    }

    #[inline(always)]
    fn hash(self) -> usize {
        // The top bits of a product depend on all of its input, and `swap_bytes` brings them down.
        let mixed = self.head.wrapping_add(self.tail.rotate_left(21));
        mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15).swap_bytes() as usize
    }
}

/// Out of line, so that the look-up of a short name saves no registers for a call.
#[cold]
#[inline(never)]
fn is_same(known: &str, name: &[u8]) -> bool {
    known.as_bytes() == name
}

/// A whole cache line, and a shift away from its index.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket<T> {
    /// No name has the key of an empty slot, so a hit needs no test for emptiness.
    key: Fingerprint,
    name: &'static str,
    value: Option<T>,
}

/// An open-addressed table from names to small values, at most half full.
pub(crate) struct NameTable<T> {
    slots: Box<[Bucket<T>]>,
}

impl<T: Copy> NameTable<T> {
    /// Builds the table. Of two entries with one name, the later stands.
    pub(crate) fn new(entries: impl ExactSizeIterator<Item = (&'static str, T)>) -> Self {
        let mask = (entries.len() * 2 + 1).next_power_of_two() - 1;
        let empty = Bucket {
            key: Fingerprint { len: usize::MAX, head: 0, tail: 0 },
            name: "",
            value: None,
        };
        let mut slots = vec![empty; mask + 1].into_boxed_slice();
        for (name, value) in entries {
            let key = Fingerprint::of(name.as_bytes());
            let mut at = key.hash() & mask;
            while slots[at].value.is_some() && slots[at].name != name {
                at = (at + 1) & mask;
            }
            slots[at] = Bucket { key, name, value: Some(value) };
        }
        Self { slots }
    }

    /// Finds only names of up to [`WHOLE`] bytes, for which the comparison of long ones folds away.
    #[inline(always)]
    pub(crate) fn get_short(&self, name: &str) -> Option<T> {
        if name.len() <= WHOLE { self.get(name) } else { None }
    }

    #[inline(always)]
    pub(crate) fn get(&self, name: impl AsRef<[u8]>) -> Option<T> {
        let name = name.as_ref();
        let key = Fingerprint::of(name);
        let mut at = key.hash();
        loop {
            let slot = self.slots.get(at & self.slots.len().wrapping_sub(1))?;
            if slot.key == key && (key.len <= WHOLE || is_same(slot.name, name)) {
                return slot.value;
            }
            slot.value?;
            at += 1;
        }
    }
}
