//! How a [`Collector`] that marking has set up reads reflected values: it leaves out what is marked,
//! and may stop inside a [`Column`].

use super::Collector;
use super::white::White;
use crate::reflect::trace::Cursor;
use crate::reflect::{Column, ObjectId, StrongHandles, ValueRef};

/// The elements of columns that one call of a hook reads. Each call passes over the earlier columns.
const STRETCH: usize = if cfg!(test) { 2 } else { 16 << 10 };

/// How far the columns that an `add_referenced_objects` reports have been read.
#[derive(Default)]
pub(super) struct ColumnCursor {
    column: usize,
    inside: Cursor,
}

impl ColumnCursor {
    pub(super) fn whole() -> Self {
        Self { column: 0, inside: Cursor::whole() }
    }

    /// The next stretch of this cursor.
    pub(super) fn stretch(mut self) -> Self {
        self.inside.allow(STRETCH.max(self.column), true);
        self
    }
}

pub(super) struct Filter {
    white: White,
    cursor: ColumnCursor,
    /// How many columns have been reported in this call.
    columns: usize,
    /// An earlier call has read all but the rest of the columns.
    is_resumed: bool,
    has_stopped: bool,
}

// A panic discards the marking that the filter belongs to. These keep a `Collector` unwind safe.
impl std::panic::UnwindSafe for Filter {}
impl std::panic::RefUnwindSafe for Filter {}

impl std::fmt::Debug for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Filter").finish_non_exhaustive()
    }
}

impl Filter {
    /// Runs `report` with a filter on `found`. Returns where to go on, if it stopped in a column.
    pub(super) fn around(
        found: &mut Collector,
        white: &mut White,
        (cursor, is_resumed): (ColumnCursor, bool),
        report: impl FnOnce(&mut Collector),
    ) -> Option<ColumnCursor> {
        let lent = std::mem::take(white);
        found.filter =
            Some(Self { white: lent, cursor, columns: 0, is_resumed, has_stopped: false });
        report(found);
        let filter = found.filter.take().expect("only this takes the filter");
        *white = filter.white;
        filter.has_stopped.then_some(filter.cursor)
    }

    pub(super) fn add_value(&self, value: ValueRef<'_>, out: &mut Vec<ObjectId>) {
        if !self.is_resumed {
            Cursor::whole().read(value, self.white.unmarked(), out);
        }
    }

    pub(super) fn add_column(&mut self, column: &Column, out: &mut Vec<ObjectId>) {
        if !self.has_stopped
            && self.columns >= self.cursor.column
            && column.ty().can_hold::<StrongHandles>()
        {
            self.has_stopped = !self.cursor.inside.read_column(column, self.white.unmarked(), out);
            self.cursor.column = self.columns;
        }
        self.columns += 1;
    }
}
