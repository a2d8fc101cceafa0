//! The two loops over a map's entries that are compiled for each type of map. A virtual call for each
//! entry would take several times as long.

use std::ops::ControlFlow;

use super::{Unmarked, prefetch};
use crate::reflect::{ObjectId, Reflect, Type, ValueRef, type_of};

/// The addresses of some keys and their values.
pub(crate) struct Batch<'a> {
    pub(super) types: [&'static Type; 2],
    /// Each holds a value of the type on its side, which is borrowed with the batch.
    pub(super) entries: &'a [[*const u8; 2]],
}

pub(crate) type BatchReader<'a> = &'a mut dyn FnMut(&Batch<'_>) -> ControlFlow<()>;

impl Batch<'_> {
    pub(crate) fn read_one(
        (key, value): (ValueRef<'_>, ValueRef<'_>),
        read: BatchReader<'_>,
    ) -> ControlFlow<()> {
        read(&Batch { types: [key.ty(), value.ty()], entries: &[[key.address(), value.address()]] })
    }

    pub(crate) fn read_all<'a, K: Reflect, V: Reflect>(
        mut rest: impl Iterator<Item = (&'a K, &'a V)>,
        read: BatchReader<'_>,
    ) -> ControlFlow<()> {
        let mut entries = [[std::ptr::null(); 2]; 64];
        loop {
            let mut len = 0;
            while len < entries.len()
                && let Some((key, value)) = rest.next()
            {
                entries[len] = [key as *const K as *const u8, value as *const V as *const u8];
                len += 1;
            }
            if len == 0 {
                return ControlFlow::Continue(());
            }
            read(&Batch { types: [type_of::<K>(), type_of::<V>()], entries: &entries[..len] })?;
        }
    }
}

/// One pass over a whole map, for the handle that each entry has in one place. It tests each as it
/// goes, which overlaps the waits for memory and takes a third less time than batches do.
pub(crate) struct HandlePass<'a> {
    pub(super) types: [&'static Type; 2],
    /// The type on this side of `types` has a handle at `offset`.
    pub(super) side: usize,
    pub(super) offset: usize,
    pub(super) unmarked: Unmarked<'a>,
    pub(super) out: &'a mut Vec<ObjectId>,
}

impl HandlePass<'_> {
    pub(crate) fn run<'a, K: Reflect, V: Reflect>(self, all: impl Iterator<Item = (&'a K, &'a V)>) {
        /// The standard hash map lays its entries out downwards.
        const AHEAD: usize = 2048;

        let Self { types, side, offset, unmarked, out } = self;
        assert!(types == [type_of::<K>(), type_of::<V>()]);
        all.for_each(|(key, value)| {
            let at = if side == 0 { key as *const K as *const u8 } else { value as *const V as _ };
            prefetch(at.wrapping_sub(AHEAD));
            // SAFETY: the invariant of `side` and `offset`, whose types have just been checked.
            unmarked.keep(unsafe { at.add(offset).cast::<ObjectId>().read() }, out);
        });
    }
}
