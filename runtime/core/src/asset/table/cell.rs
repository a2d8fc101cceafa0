//! Stores the cells of a row, whichever format they come from.

use super::import::Import;
use crate::asset::rules::{check_imported, ruled_properties};
use crate::reflect::{Kind, Property, ValueMut, ValueRef};
use crate::reflect::{NoObjects, Value};
use crate::serial::NoteKind;
use crate::serial::layout::unboxed;
use crate::serial::loader::{Loader, Older};
use crate::serial::node::{CsvCell, Fields, Node, Saved, Unread, excerpt};
use crate::{Error, ErrorKind, Position, Result};

/// The name of a row, and where it is in the file.
pub(super) type RowAt<'a> = (&'a str, Position);

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Csv(CsvCell<'a>),
    Json(&'a Node<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) column: &'a str,
    /// What the column fills. A `migrate` hook may read a cell that fills nothing.
    pub(super) property: Option<&'static Property>,
    pub(super) position: Position,
    pub(super) content: Content<'a>,
}

impl Cell<'_> {
    pub(super) fn fills(&self, property: &Property) -> bool {
        self.property.is_some_and(|own| std::ptr::eq(own, property))
    }

    fn is_empty(&self) -> bool {
        matches!(self.content, Content::Csv(CsvCell { text: "", .. }) | Content::Json(Node::Null))
    }

    fn node(&self) -> Node<'_> {
        Node::Unread(match &self.content {
            Content::Csv(cell) => Unread::Csv(cell),
            Content::Json(value) => Unread::Json(value),
        })
    }

    fn locate(&self, error: Error, row: &str) -> Error {
        in_cell(error, (row, self.position), self.column, self.property.map_or("", Property::name))
    }
}

fn in_row(error: Error, (row, position): RowAt<'_>) -> Error {
    error.in_element(excerpt(row)).at(position)
}

fn in_cell(error: Error, at: RowAt<'_>, column: &str, property: &str) -> Error {
    let (row, column) = (excerpt(at.0), excerpt(column));
    in_row(error.context(format_args!("row `{row}`, column `{column}`")).in_field(property), at)
}

fn field_of<'a>(row: ValueMut<'a>, property: &'static Property) -> ValueMut<'a> {
    row.as_struct().and_then(|row| row.get(property)).expect("the row has the property")
}

/// Whether an empty cell is a value of this property, as it is of a string, a list or a reference.
pub(super) fn can_be_empty(property: &Property) -> bool {
    use Kind::{Adapted, Array, Bool, Char, Enum, Number, Struct, Tuple};
    let ty = property.ty();
    let kind = unboxed(ty).kind();
    if let (Adapted(_), Kind::String | Kind::Name) = (kind, ty.stand_in().kind()) {
        return Value::from("").convert(ty, &NoObjects).is_ok();
    }
    !matches!(
        kind,
        Bool | Char | Number(_) | Enum(_) | Adapted(_) | Struct(_) | Tuple(_) | Array(_)
    )
}

impl Import<'_, '_> {
    /// The row type and its bases, as far as they have a `migrate` hook and are newer than `versions`.
    /// A row that states no version has the present one, as all text does.
    pub(super) fn older(&mut self, versions: Saved<'_>, at: RowAt<'_>) -> Result<Vec<Older>> {
        if versions.is_empty() {
            return Ok(Vec::new());
        }
        match self.loader.older_levels(self.body, versions) {
            Ok(older) => {
                Ok(older.into_iter().filter(|(level, _)| level.hook().is_some()).collect())
            }
            Err(error) => self.fault(in_row(error, at)).map(|()| Vec::new()),
        }
    }

    /// Stores the cells of a row, runs the hooks if it is `older`, and checks its rules.
    pub(super) fn fill(
        &mut self,
        mut row: ValueMut<'_>,
        cells: &[Cell<'_>],
        older: &[Older],
        at: RowAt<'_>,
    ) -> Result<()> {
        if older.is_empty() {
            for cell in cells {
                match cell.property {
                    Some(property) => self.store(cell, field_of(row.reborrow(), property), at.0)?,
                    None => self.extra(cell.column, cell.position)?,
                }
            }
        } else if let Err(error) = self.migrate(row.reborrow(), cells, older, at) {
            return self.fault(error);
        }
        self.check_rules(row.as_ref(), at, &|it| cells.iter().find(|cell| cell.fills(it)).copied());
        Ok(())
    }

    /// Stores one cell in its property.
    pub(super) fn store(
        &mut self,
        cell: &Cell<'_>,
        mut into: ValueMut<'_>,
        row: &str,
    ) -> Result<()> {
        let property = cell.property.expect("the cell fills a property");
        if !cell.is_empty() {
            return self.in_cell(cell, row, |loader| loader.assign(&cell.node(), into).map(drop));
        }
        if can_be_empty(property) {
            into.reset();
        } else if !self.is_optional(property) {
            let message = "the cell is empty, so it keeps its default";
            let detail = || cell.locate(Error::new(ErrorKind::NotFound, message), row);
            self.loader.notes.add(
                NoteKind::Missing,
                format_args!("empty {}", property.name()),
                detail,
            )?;
        }
        Ok(())
    }

    /// Runs `read`, and places its notes at `cell`. Its error becomes a fault there.
    fn in_cell(
        &mut self,
        cell: &Cell<'_>,
        row: &str,
        read: impl FnOnce(&mut Loader<'_>) -> Result<()>,
    ) -> Result<()> {
        self.loader.at(|error| cell.locate(error, row), read).or_else(|error| {
            self.unreadable.extend(cell.property.filter(|_| self.has_rules()));
            self.fault(error)
        })
    }

    /// Loads the cells that fit, runs the hooks, and reports the losses that no hook read.
    fn migrate(
        &mut self,
        mut row: ValueMut<'_>,
        cells: &[Cell<'_>],
        older: &[Older],
        at: RowAt<'_>,
    ) -> Result<()> {
        let (mut saved, mut held) = (Fields::new(), Vec::new());
        for cell in cells {
            saved.push((cell.column.replace(' ', "").into(), cell.node()));
            held.push(self.loader.aside(&mut |loader| {
                let Some(property) = cell.property else { return Ok(()) };
                let mut into = field_of(row.reborrow(), property);
                if !cell.is_empty() {
                    loader.assign(&cell.node(), into)?;
                } else if can_be_empty(property) {
                    into.reset();
                }
                Ok(())
            })?);
        }
        let was_read =
            self.loader.at(|it| in_row(it, at), |it| it.run_hooks(older, &saved, row))?;
        for ((cell, notes), was_read) in cells.iter().zip(held).zip(was_read) {
            match cell.property {
                _ if was_read || cell.is_empty() => {}
                None => self.extra(cell.column, cell.position)?,
                Some(_) => self.in_cell(cell, at.0, |loader| loader.notes.absorb(notes))?,
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn has_rules(&self) -> bool {
        self.default_row.is_some()
    }

    /// Refuses each value of a finished row that a checked edit would refuse or clamp.
    pub(super) fn check_rules<'c>(
        &mut self,
        row: ValueRef<'_>,
        at: RowAt<'_>,
        cell_of: &dyn Fn(&Property) -> Option<Cell<'c>>,
    ) {
        let Some(defaults) = &self.default_row else { return };
        for &property in ruled_properties(self.body) {
            let cell = cell_of(property).filter(|cell| !cell.is_empty() || can_be_empty(property));
            // Without a cell, a `migrate` hook may still have set it from the file.
            let (heap, rows) = (self.loader.heap(), [row, defaults.as_ref()]);
            if !self.unreadable.iter().any(|it| std::ptr::eq(*it, property))
                && let Err(error) = check_imported(heap, property, rows, cell.is_some())
            {
                self.faults.push(match cell {
                    Some(cell) => cell.locate(error, at.0),
                    None => in_cell(error, at, property.name(), property.name()),
                });
            }
        }
        self.unreadable.clear();
    }
}
