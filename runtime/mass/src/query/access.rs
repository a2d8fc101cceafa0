//! What a query touches, and whether two can run together.

use uobject_core::reflect::Struct;

use super::Query;
use crate::store::Key;

/// The columns that a query borrows. Shared values are never written, so they are not listed.
#[derive(Default)]
pub struct Access {
    pub(super) reads: Vec<&'static Struct>,
    pub(super) writes: Vec<&'static Struct>,
    /// What every match has.
    pub(super) required: Vec<Key>,
    /// What no match has.
    pub(super) excluded: Vec<Key>,
}

impl Access {
    pub(crate) fn of<Q: Query>() -> Self {
        let mut access = Self::default();
        Q::describe(&mut access);
        access
    }

    /// Says what is wrong if the query writes a fragment that it also names elsewhere.
    pub(crate) fn overlap(&self) -> Option<String> {
        let mut writes = self.writes.iter().enumerate();
        let (_, ty) =
            writes.find(|(at, ty)| self.reads.contains(ty) || self.writes[..*at].contains(ty))?;
        Some(format!("the query borrows `{ty}` twice, once for writing; keep only `&mut {ty}`"))
    }

    /// A fragment that one writes and the other uses, unless no entity can match both.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&'static Struct> {
        let rules_out = |a: &Self, b: &Self| a.excluded.iter().any(|key| b.required.contains(key));
        let clash = |a: &Self, b: &Self| {
            a.writes.iter().copied().find(|ty| b.reads.contains(ty) || b.writes.contains(ty))
        };
        if rules_out(self, other) || rules_out(other, self) {
            return None;
        }
        clash(self, other).or_else(|| clash(other, self))
    }
}
