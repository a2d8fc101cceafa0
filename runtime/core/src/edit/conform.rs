//! Making a new value obey the specifiers of its property.

use super::rules::Rules;
use crate::Result;
pub(super) use crate::asset::rules::Origin;
use crate::heap::Heap;
use crate::reflect::{Number, NumberKind, ValueMut, ValueRef};

pub(super) struct Conformer<'h> {
    pub(super) heap: &'h Heap,
    pub(super) origin: Origin,
}

impl Conformer<'_> {
    pub(super) fn conform(
        &self,
        rules: Rules,
        new: ValueMut<'_>,
        old: Option<ValueRef<'_>>,
    ) -> Result<()> {
        rules.conform(self.heap, self.origin, new, old)
    }
}

pub(super) fn clamp(rules: Rules, number: Number, kind: NumberKind) -> Result<Number> {
    rules.clamp(number, kind)
}
