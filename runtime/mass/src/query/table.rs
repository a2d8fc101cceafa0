//! Lending the columns of one archetype to several queries at once.

use uobject_core::reflect::{Column, UStruct};

use crate::Entity;
use crate::store::{Archetype, Signature};

const CHECKED: &str = "queries that borrow together were checked for conflicts";

enum Borrow<'a> {
    Free(&'a mut Column),
    Read(&'a Column),
    Written,
}

impl<'a> Borrow<'a> {
    fn read(&mut self) -> &'a Column {
        let column = match std::mem::replace(self, Self::Written) {
            Self::Free(column) => &*column,
            Self::Read(column) => column,
            Self::Written => unreachable!("{CHECKED}"),
        };
        *self = Self::Read(column);
        column
    }
}

enum Columns<'a> {
    /// Not split yet, since most archetypes interest no query.
    Whole(&'a mut [Column]),
    Split(Vec<Borrow<'a>>),
    ReadOnly(&'a [Column]),
    Chosen(&'a [Option<&'a Column>]),
}

/// An archetype, whose columns go each to one writer or to any number of readers.
pub struct Table<'a> {
    pub(crate) signature: &'a Signature,
    pub(crate) entities: &'a [Entity],
    columns: Columns<'a>,
    writes: &'a mut [u64],
}

/// Some of the columns of a [`Table`], for reading.
pub(crate) struct ReadColumns<'a> {
    signature: &'a Signature,
    entities: &'a [Entity],
    columns: Vec<Option<&'a Column>>,
}

impl ReadColumns<'_> {
    #[inline]
    pub(crate) fn table(&self) -> Table<'_> {
        let Self { signature, entities, columns } = self;
        Table { signature, entities, columns: Columns::Chosen(columns), writes: &mut [] }
    }
}

impl<'a> Table<'a> {
    pub(crate) fn new(archetype: &'a mut Archetype) -> Self {
        let Archetype { signature, entities, columns, writes, .. } = archetype;
        Self { signature, entities, columns: Columns::Whole(columns), writes }
    }

    pub(crate) fn read_only(archetype: &'a Archetype) -> Self {
        let Archetype { signature, entities, columns, .. } = archetype;
        Self { signature, entities, columns: Columns::ReadOnly(columns), writes: &mut [] }
    }

    fn borrows(&mut self) -> &mut [Borrow<'a>] {
        if let Columns::Whole(columns) = &mut self.columns {
            self.columns =
                Columns::Split(std::mem::take(columns).iter_mut().map(Borrow::Free).collect());
        }
        let Columns::Split(borrows) = &mut self.columns else { unreachable!("{CHECKED}") };
        borrows
    }

    #[inline]
    fn read_column(&mut self, at: usize) -> &'a Column {
        match self.columns {
            Columns::ReadOnly(columns) => &columns[at],
            Columns::Chosen(columns) => columns[at].expect(CHECKED),
            _ => self.borrows()[at].read(),
        }
    }

    #[inline]
    fn position<T: UStruct>(&self) -> usize {
        self.signature.column(T::static_struct()).expect("the query matched this archetype")
    }

    #[inline]
    pub(super) fn read<T: UStruct>(&mut self) -> &'a [T] {
        self.read_column(self.position::<T>()).as_slice().expect("the column is of this type")
    }

    pub(super) fn write<T: UStruct>(&mut self) -> &'a mut [T] {
        let at = self.position::<T>();
        self.writes[at] += 1;
        match std::mem::replace(&mut self.borrows()[at], Borrow::Written) {
            Borrow::Free(column) => column.as_mut_slice().expect("the column is of this type"),
            _ => unreachable!("{CHECKED}"),
        }
    }

    /// Borrows the columns that `access` reads, but for those that `copy_of` has a copy of.
    pub(crate) fn read_columns(
        &mut self,
        access: &super::access::Access,
        copy_of: &dyn Fn(usize) -> Option<&'a Column>,
    ) -> ReadColumns<'a> {
        let (signature, entities) = (self.signature, self.entities);
        let columns = signature.own().iter().enumerate().map(|(at, own)| {
            access.reads(own).then(|| copy_of(at).unwrap_or_else(|| self.read_column(at)))
        });
        ReadColumns { signature, entities, columns: columns.collect() }
    }
}
