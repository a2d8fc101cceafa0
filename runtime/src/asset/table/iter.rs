//! The iterators of a table, which keep its storage out of the API.

use std::iter::{Copied, FusedIterator, Zip};
use std::{slice, vec};

use crate::Name;

type Names<'a> = Copied<slice::Iter<'a, Name>>;

/// Each name of a [`DataTable`](super::DataTable) with its row, in order.
#[derive(Debug)]
#[must_use = "iterators do nothing until they are used"]
pub struct Rows<'a, Row>(pub(super) Zip<Names<'a>, slice::Iter<'a, Row>>);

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
        Self(self.0.clone())
    }
}

macro_rules! iterator {
    ($rows:ident $(<$life:lifetime>)?, $row:ty) => {
        impl<$($life,)? Row> Iterator for $rows<$($life,)? Row> {
            type Item = (Name, $row);

            fn next(&mut self) -> Option<Self::Item> {
                self.0.next()
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            fn nth(&mut self, index: usize) -> Option<Self::Item> {
                self.0.nth(index)
            }
        }

        impl<$($life,)? Row> DoubleEndedIterator for $rows<$($life,)? Row> {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.0.next_back()
            }
        }

        impl<$($life,)? Row> ExactSizeIterator for $rows<$($life,)? Row> {}
        impl<$($life,)? Row> FusedIterator for $rows<$($life,)? Row> {}
    };
}

iterator!(Rows<'a>, &'a Row);
iterator!(RowsMut<'a>, &'a mut Row);
iterator!(IntoRows, Row);
