//! What a query touches, and whether two can run together.

use uobject_core::reflect::{Column, Struct};

use super::Query;
use crate::store::{Filter, Key};

/// Clones a column of one type, at the speed of a slice.
pub(crate) type CloneColumn = fn(&Column) -> Column;

/// The columns that a query borrows. Shared values are never written, so they are not listed.
#[derive(Default)]
pub struct Access {
    pub(super) reads: Vec<(&'static Struct, CloneColumn)>,
    pub(super) writes: Vec<&'static Struct>,
    /// What every match has.
    pub(super) required: Vec<Key>,
    /// What no match has.
    pub(super) excluded: Vec<Key>,
    pub(crate) filters: Vec<Filter>,
}

impl Access {
    pub(crate) fn of<Q: Query>() -> Self {
        let mut access = Self::default();
        Q::describe(&mut access);
        access
    }

    pub(super) fn reads(&self, ty: &Struct) -> bool {
        self.reads.iter().any(|it| it.0 == ty)
    }

    pub(crate) fn writes(&self, ty: &'static Struct) -> bool {
        self.writes.contains(&ty)
    }

    /// How to clone a column of `ty`, if the query reads those.
    pub(crate) fn cloner(&self, ty: &Struct) -> Option<CloneColumn> {
        self.reads.iter().find(|it| it.0 == ty).map(|it| it.1)
    }

    fn uses(&self, ty: &'static Struct) -> bool {
        self.reads(ty)
            || self.writes(ty)
            || self.filters.iter().any(|filter| filter.ty == ty && filter.compare.is_some())
    }

    /// Says what is wrong if the query writes a fragment that it also names elsewhere.
    pub(crate) fn overlap(&self) -> Option<String> {
        let mut writes = self.writes.iter().enumerate();
        let (_, ty) = writes.find(|(at, ty)| self.reads(ty) || self.writes[..*at].contains(ty))?;
        Some(format!("the query borrows `{ty}` twice, once for writing; keep only `&mut {ty}`"))
    }

    /// A fragment that one writes and the other uses, unless no entity can match both.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&'static Struct> {
        let rules_out = |a: &Self, b: &Self| a.excluded.iter().any(|key| b.required.contains(key));
        let clash = |a: &Self, b: &Self| a.writes.iter().copied().find(|ty| b.uses(ty));
        if rules_out(self, other) || rules_out(other, self) {
            return None;
        }
        clash(self, other).or_else(|| clash(other, self))
    }
}
