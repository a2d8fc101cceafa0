//! Rows that state an older version of their type, and so go through its `migrate` hook.

use super::import::{Import, Place, can_be_empty, field_of};
use crate::reflect::{Property, ValueMut};
use crate::serial::migrate::Older;
use crate::serial::node::{Fields, Node, Saved, excerpt};
use crate::{Error, Position, Result};

/// One cell of such a row. The hook may read it even if no property takes it.
pub(super) struct OldCell<'a> {
    pub(super) column: &'a str,
    pub(super) property: Option<&'static Property>,
    pub(super) position: Position,
    pub(super) value: Node<'a>,
    pub(super) is_empty: bool,
}

fn blame(error: Error, row: &str, position: Position) -> Error {
    error.in_element(excerpt(row)).at(position)
}

impl Import<'_, '_> {
    /// The levels of the row type that `versions` are older than, if a hook waits for any. A row
    /// that states no version is of the present one, as all text is.
    pub(super) fn older(
        &mut self,
        versions: Saved<'_>,
        row: &str,
        position: Position,
    ) -> Result<Vec<Older>> {
        if versions.is_empty() {
            return Ok(Vec::new());
        }
        match self.loader.older_levels(self.body, versions) {
            Ok(mut older) => {
                older.retain(|(level, _)| level.hook.is_some());
                Ok(older)
            }
            Err(error) => self.fault(blame(error, row, position)).map(|()| Vec::new()),
        }
    }

    /// Loads the cells that fit, runs the hooks, and reports what no hook made good.
    pub(super) fn migrate(
        &mut self,
        older: &[Older],
        cells: &[OldCell<'_>],
        mut row: ValueMut<'_>,
        (name, position): (&str, Position),
    ) -> Result<()> {
        let (mut saved, mut held) = (Fields::new(), Vec::new());
        for cell in cells {
            saved.push((cell.column.replace(' ', "").into(), cell.value.clone()));
            held.push(self.loader.aside(&mut |loader| {
                let Some(property) = cell.property else { return Ok(()) };
                let into = field_of(row.reborrow(), property);
                if cell.is_empty {
                    clear(into, property);
                    Ok(())
                } else {
                    loader.assign(&cell.value, into).map(drop)
                }
            })?);
        }
        let mark = self.loader.notes.mark();
        let ran = self.loader.run_hooks(older, &saved, row.reborrow());
        let was_read = match self.loader.notes.locate(mark, ran, |it| blame(it, name, position)) {
            Ok(was_read) => was_read,
            Err(error) => return self.fault(error),
        };
        for (index, notes) in held.into_iter().enumerate() {
            let OldCell { column, property, position, is_empty, .. } = cells[index];
            match property {
                _ if was_read[index] || is_empty => {}
                None => self.extra(column, position)?,
                Some(property) => {
                    let (place, mark) =
                        (Place { position, row: name, column, property }, self.loader.notes.mark());
                    let noted = self.loader.notes.absorb(notes);
                    let noted = self.loader.notes.locate(mark, noted, |error| place.blame(error));
                    noted.or_else(|error| self.unreadable(error, property))?;
                }
            }
        }
        self.check_rules(row.as_ref(), (name, position), &|property| {
            let cell =
                cells.iter().find(|it| it.property.is_some_and(|it| std::ptr::eq(it, property)))?;
            Some((cell.column, cell.position, cell.is_empty))
        });
        Ok(())
    }
}

fn clear(mut into: ValueMut<'_>, property: &Property) {
    if can_be_empty(property) {
        into.reset();
    }
}
