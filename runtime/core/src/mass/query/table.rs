//! Lending the columns of one archetype to several queries at once.

use crate::mass::Entity;
use crate::mass::store::{Archetype, Signature};
use crate::reflect::{Column, UStruct};

const CHECKED: &str = "queries that borrow together were checked for conflicts";

enum Loan<'a> {
    Free(&'a mut Column),
    Read(&'a Column),
    Written,
}

impl<'a> Loan<'a> {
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
    Split(Vec<Loan<'a>>),
    ReadOnly(&'a [Column]),
    Chosen(&'a [Option<&'a Column>]),
}

/// An archetype, whose columns go each to one writer or to any number of readers.
pub struct Table<'a> {
    pub(crate) signature: &'a Signature,
    pub(crate) entities: &'a [Entity],
    columns: Columns<'a>,
}

/// Some of the columns of a [`Table`], for reading.
pub(crate) struct Excerpt<'a> {
    signature: &'a Signature,
    entities: &'a [Entity],
    columns: Vec<Option<&'a Column>>,
}

impl Excerpt<'_> {
    #[inline]
    pub(crate) fn table(&self) -> Table<'_> {
        let Self { signature, entities, columns } = self;
        Table { signature, entities, columns: Columns::Chosen(columns) }
    }
}

impl<'a> Table<'a> {
    pub(in crate::mass) fn new(archetype: &'a mut Archetype) -> Self {
        let Archetype { signature, entities, columns, .. } = archetype;
        Self { signature, entities, columns: Columns::Whole(columns) }
    }

    pub(in crate::mass) fn read_only(archetype: &'a Archetype) -> Self {
        let Archetype { signature, entities, columns, .. } = archetype;
        Self { signature, entities, columns: Columns::ReadOnly(columns) }
    }

    fn loans(&mut self) -> &mut [Loan<'a>] {
        if let Columns::Whole(columns) = &mut self.columns {
            self.columns =
                Columns::Split(std::mem::take(columns).iter_mut().map(Loan::Free).collect());
        }
        let Columns::Split(loans) = &mut self.columns else { unreachable!("{CHECKED}") };
        loans
    }

    #[inline]
    fn read_column(&mut self, at: usize) -> &'a Column {
        match self.columns {
            Columns::ReadOnly(columns) => &columns[at],
            Columns::Chosen(columns) => columns[at].expect(CHECKED),
            _ => self.loans()[at].read(),
        }
    }

    #[inline]
    fn position<T: UStruct>(&self) -> usize {
        self.signature.column(T::STRUCT).expect("the query matched this archetype")
    }

    #[inline]
    pub(super) fn read<T: UStruct>(&mut self) -> &'a [T] {
        self.read_column(self.position::<T>()).as_slice().expect("the column is of this type")
    }

    pub(super) fn write<T: UStruct>(&mut self) -> &'a mut [T] {
        let at = self.position::<T>();
        match std::mem::replace(&mut self.loans()[at], Loan::Written) {
            Loan::Free(column) => column.as_mut_slice().expect("the column is of this type"),
            _ => unreachable!("{CHECKED}"),
        }
    }

    /// Borrows the columns that `access` reads.
    pub(crate) fn excerpt(&mut self, access: &super::Access) -> Excerpt<'a> {
        let (signature, entities) = (self.signature, self.entities);
        let own = signature.own().iter().enumerate();
        let columns = own.map(|(at, own)| access.reads.contains(own).then(|| self.read_column(at)));
        Excerpt { signature, entities, columns: columns.collect() }
    }
}
