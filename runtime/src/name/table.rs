//! A fixed table for exact look-ups by name on hot paths.

/// Names of up to this many bytes are told apart by their [`Key`] alone.
const WHOLE: usize = 16;

/// The length of a name with its first and last bytes, which saves a hash loop and a `memcmp`.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    len: usize,
    head: u64,
    tail: u64,
}

impl Key {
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
        let mixed = self.head ^ self.tail.rotate_left(21) ^ self.len as u64;
        ((mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize
    }
}

/// An open-addressed table from names to small values, at most half full.
pub(crate) struct NameTable<T> {
    slots: Box<[Option<(Key, &'static str, T)>]>,
}

impl<T: Copy> NameTable<T> {
    /// Builds the table. Of two entries with one name, the later stands.
    pub(crate) fn new(entries: impl ExactSizeIterator<Item = (&'static str, T)>) -> Self {
        let mask = (entries.len() * 2 + 1).next_power_of_two() - 1;
        let mut slots = vec![None; mask + 1].into_boxed_slice();
        for (name, value) in entries {
            let key = Key::of(name.as_bytes());
            let mut at = key.hash() & mask;
            while slots[at].is_some_and(|(_, other, _)| other != name) {
                at = (at + 1) & mask;
            }
            slots[at] = Some((key, name, value));
        }
        Self { slots }
    }

    #[inline(always)]
    pub(crate) fn get(&self, name: &str) -> Option<T> {
        let key = Key::of(name.as_bytes());
        let mut at = key.hash();
        loop {
            let (known, text, value) = self.slots.get(at & (self.slots.len() - 1))?.as_ref()?;
            if *known == key && (key.len <= WHOLE || *text == name) {
                return Some(*value);
            }
            at += 1;
        }
    }
}
