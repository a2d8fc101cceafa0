//! The primitives of the binary format: variable-length integers and a checked cursor.
//!
//! An integer's first byte gives its length in its trailing zeros, so both directions are one
//! eight-byte access and a shift, with no branch that depends on the value.

use super::tail::Tail;

/// Why bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As one byte, it makes the compiler move a `Result`'s payload in unaligned pieces, which stalls.
#[repr(usize)]
pub(crate) enum WireError {
    /// The data ends inside a value.
    End,
    /// The bytes are not a value of the stated type.
    Invalid,
    /// The allocation allowance is spent.
    Allocation,
}

#[inline]
pub(crate) fn put_uint(out: &mut Vec<u8>, value: u64) {
    Tail::new(out).uint(value);
}

/// Writes several numbers at once.
#[inline]
pub(crate) fn put_uints<const N: usize>(out: &mut Vec<u8>, values: [u64; N]) {
    let mut tail = Tail::new(out);
    for value in values {
        tail.uint(value);
    }
}

#[inline]
pub(crate) fn put_count(out: &mut Vec<u8>, count: usize) {
    put_uint(out, count as u64);
}

#[inline]
pub(crate) fn put_str(out: &mut Vec<u8>, text: &str) {
    put_count(out, text.len());
    out.extend_from_slice(text.as_bytes());
}

pub(crate) fn put_u128(out: &mut Vec<u8>, value: u128) {
    put_uint(out, value as u64);
    put_uint(out, (value >> 64) as u64);
}

pub(crate) fn put_i128(out: &mut Vec<u8>, value: i128) {
    put_u128(out, ((value << 1) ^ (value >> 127)) as u128);
}

/// Maps small negative numbers to small unsigned ones.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

/// How far a value that has no parts reaches.
#[derive(Clone, Copy)]
pub(crate) enum Extent {
    Uint,
    Fixed(u8),
    /// A length, then that many bytes.
    Counted,
}

/// The bytes of a file that are still to be read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// How far into `file`, of which this reads a part, the cursor is.
    pub(crate) fn offset_in(&self, file: &[u8]) -> usize {
        self.rest.as_ptr().addr().saturating_sub(file.as_ptr().addr())
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], WireError> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(WireError::End)?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8], WireError> {
        self.rest.split_off(..length).ok_or(WireError::End)
    }

    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8, WireError> {
        self.array().map(|[byte]| byte)
    }

    #[inline]
    pub(crate) fn bool(&mut self) -> Result<bool, WireError> {
        match self.byte()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(WireError::Invalid),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn uint(&mut self) -> Result<u64, WireError> {
        if let Some(head) = self.rest.first_chunk::<8>() {
            let word = u64::from_le_bytes(*head);
            if word as u8 != 0 {
                let length = (word as u8).trailing_zeros() + 1;
                self.rest = &self.rest[length as usize..];
                return Ok(word << (64 - 8 * length) >> (64 - 7 * length));
            }
        }
        let (value, rest) = Self::long_or_last_uint(self.rest)?;
        self.rest = rest;
        Ok(value)
    }

    /// [`uint`](Self::uint), for one that is nearly always a single byte. The branch is predicted, so
    /// the next read need not wait for this one's length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_uint(&mut self) -> Result<u64, WireError> {
        match self.rest {
            [first, rest @ ..] if first & 1 == 1 => {
                self.rest = rest;
                Ok((first >> 1).into())
            }
            _ => self.uint(),
        }
    }

    /// Takes the slice by value, so that a caller's cursor can stay in registers.
    #[inline(never)]
    fn long_or_last_uint(rest: &'a [u8]) -> Result<(u64, &'a [u8]), WireError> {
        let mut cursor = Self { rest };
        let first = *rest.first().ok_or(WireError::End)?;
        if first == 0 {
            let [_, word @ ..] = cursor.array::<9>()?;
            return Ok((u64::from_le_bytes(word), cursor.rest));
        }
        let length = first.trailing_zeros() as usize + 1;
        let mut word = [0; 8];
        word[..length].copy_from_slice(cursor.take(length)?);
        Ok((u64::from_le_bytes(word) >> length, cursor.rest))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn int(&mut self) -> Result<i64, WireError> {
        self.uint().map(|raw| (raw >> 1) as i64 ^ -((raw & 1) as i64))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn uint_as<T: TryFrom<u64>>(&mut self) -> Result<T, WireError> {
        T::try_from(self.uint()?).map_err(|_| WireError::Invalid)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn int_as<T: TryFrom<i64>>(&mut self) -> Result<T, WireError> {
        T::try_from(self.int()?).map_err(|_| WireError::Invalid)
    }

    pub(crate) fn u128(&mut self) -> Result<u128, WireError> {
        Ok(u128::from(self.uint()?) | u128::from(self.uint()?) << 64)
    }

    pub(crate) fn i128(&mut self) -> Result<i128, WireError> {
        self.u128().map(|raw| (raw >> 1) as i128 ^ -((raw & 1) as i128))
    }

    #[inline]
    pub(crate) fn f32(&mut self) -> Result<f32, WireError> {
        self.array().map(f32::from_le_bytes)
    }

    #[inline]
    pub(crate) fn f64(&mut self) -> Result<f64, WireError> {
        self.array().map(f64::from_le_bytes)
    }

    #[inline]
    pub(crate) fn char(&mut self) -> Result<char, WireError> {
        char::from_u32(self.uint_as()?).ok_or(WireError::Invalid)
    }

    /// A number of items. Each takes at least a byte, so a false count is refused before anything
    /// is allocated for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn count(&mut self) -> Result<usize, WireError> {
        let count = self.small_uint()?;
        if count > self.rest.len() as u64 {
            return Err(WireError::End);
        }
        Ok(count as usize)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bytes(&mut self) -> Result<&'a [u8], WireError> {
        let length = self.count()?;
        self.take(length)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn skip(&mut self, extent: Extent) -> Result<(), WireError> {
        match extent {
            Extent::Uint => self.uint().map(drop),
            Extent::Fixed(length) => self.take(length.into()).map(drop),
            Extent::Counted => self.bytes().map(drop),
        }
    }

    #[inline]
    pub(crate) fn str(&mut self) -> Result<&'a str, WireError> {
        std::str::from_utf8(self.bytes()?).map_err(|_| WireError::Invalid)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tail::MAX_UINT_BYTES;
    use super::*;

    #[test]
    fn integers_round_trip_at_every_width_with_and_without_bytes_after_them() {
        for bits in 0..=64 {
            let top = 1u64.checked_shl(bits).unwrap_or(0);
            for value in [top.wrapping_sub(1), top] {
                let mut out = Vec::new();
                put_uint(&mut out, value);
                let width = (64 - (value | 1).leading_zeros()).div_ceil(7) as usize;
                assert_eq!(out.len(), width.min(MAX_UINT_BYTES));
                assert_eq!(Cursor::new(&out).uint(), Ok(value));
                assert_eq!(Cursor::new(&out[..out.len() - 1]).uint(), Err(WireError::End));
                out.extend([0xff; 8]);
                let mut cursor = Cursor::new(&out);
                assert_eq!((cursor.uint(), cursor.remaining()), (Ok(value), 8));
            }
        }
    }
}
