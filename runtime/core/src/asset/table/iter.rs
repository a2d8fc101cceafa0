//! The iterators of a table, which keep its storage out of the API.

use std::iter::{Copied, FusedIterator, Zip};
use std::{fmt, slice, vec};

use super::order::Slots;
use crate::Name;

type Names<'a> = Copied<slice::Iter<'a, Name>>;

/// Each name of a [`DataTable`](super::DataTable) with its row, in order.
#[must_use = "iterators do nothing until they are used"]
pub struct Rows<'a, Row>(pub(super) Slots<'a>, pub(super) &'a [Name], pub(super) &'a [Row]);

/// As [`Rows`], for writing.
#[derive(Debug)]
#[must_use = "iterators do nothing until they are used"]
pub struct RowsMut<'a, Row>(pub(super) Zip<Names<'a>, slice::IterMut<'a, Row>>);

/// As [`Rows`], by value.
#[derive(Clone, Debug)]
#[must_use = "iterators do nothing until they are used"]
pub struct IntoRows<Row>(pub(super) Zip<vec::IntoIter<Name>, vec::IntoIter<Row>>);

impl<Row> Clone for Rows<'_, Row> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1, self.2)
    }
}

impl<Row: fmt::Debug> fmt::Debug for Rows<'_, Row> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

macro_rules! iterator {
    ($rows:ident $(<$life:lifetime>)?, $row:ty, |$this:ident, $next:ident| $item:expr) => {
        impl<$($life,)? Row> Iterator for $rows<$($life,)? Row> {
            type Item = (Name, $row);

            fn next(&mut self) -> Option<Self::Item> {
                let ($next, $this) = (self.0.next()?, self);
                Some($item)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            fn nth(&mut self, index: usize) -> Option<Self::Item> {
                let ($next, $this) = (self.0.nth(index)?, self);
                Some($item)
            }
        }

        impl<$($life,)? Row> DoubleEndedIterator for $rows<$($life,)? Row> {
            fn next_back(&mut self) -> Option<Self::Item> {
                let ($next, $this) = (self.0.next_back()?, self);
                Some($item)
            }
        }

        impl<$($life,)? Row> ExactSizeIterator for $rows<$($life,)? Row> {}
        impl<$($life,)? Row> FusedIterator for $rows<$($life,)? Row> {}
    };
}

iterator!(Rows<'a>, &'a Row, |rows, slot| (rows.1[slot], &rows.2[slot]));
iterator!(RowsMut<'a>, &'a mut Row, |_rows, entry| entry);
iterator!(IntoRows, Row, |_rows, entry| entry);
