//! What importing CSV and importing JSON have in common: columns, row names and faults.

use std::ops::Range;

use super::faults::{Faults, line_and_column};
use super::header::same_header;
use super::{DataTable, TableOptions};
use crate::asset::rules::ruled_properties;
use crate::name::lookup;
use crate::reflect::{Property, Struct, Value, ValueMut};
use crate::serial::NoteKind;
use crate::serial::layout::{Filter, Layout};
use crate::serial::loader::Loader;
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Name, Position, Result, UStruct};

/// How many rows are named at once. Interning a name and indexing it each miss the cache, and in a
/// batch those misses overlap.
const NAME_BATCH: usize = 256;

/// Where the rows go, so that the readers are compiled once for all row types.
pub(super) trait RowStore {
    /// Empties the store, and makes room for about this many rows.
    fn start(&mut self, rows: usize);
    /// Adds a default row, with no name yet.
    fn add(&mut self, body: &'static Struct) -> ValueMut<'_>;
    /// Names the first row that has none, or gives the index of the row that has this name.
    fn name(&mut self, name: Name) -> Result<(), usize>;
}

impl<Row: UStruct> RowStore for DataTable<Row> {
    fn start(&mut self, rows: usize) {
        *self = Self::with_capacity(rows);
    }

    fn add(&mut self, _: &'static Struct) -> ValueMut<'_> {
        ValueMut::new(self.push_unnamed(Row::default()))
    }

    fn name(&mut self, name: Name) -> Result<(), usize> {
        self.push_name(name)
    }
}

/// Rows of a type that is known only at run time.
impl RowStore for DataTable<Value> {
    fn start(&mut self, rows: usize) {
        *self = Self::with_capacity(rows);
    }

    fn add(&mut self, body: &'static Struct) -> ValueMut<'_> {
        self.push_unnamed(Value::default_of(body.ty())).as_mut()
    }

    fn name(&mut self, name: Name) -> Result<(), usize> {
        self.push_name(name)
    }
}

pub(super) struct Import<'a, 'h> {
    pub(super) body: &'static Struct,
    pub(super) options: &'a TableOptions,
    pub(super) loader: &'a mut Loader<'h>,
    pub(super) faults: Faults,
    /// A default row, if a value of a row can break a rule.
    pub(super) default_row: Option<Value>,
    /// The properties of the present row whose cells could not be read.
    pub(super) unreadable: Vec<&'static Property>,
    /// The line of each named row in the store.
    lines: Vec<usize>,
    /// The rows that wait for their names: where each is in `names`, and in the file.
    unnamed: Vec<(Range<usize>, Position)>,
    names: String,
}

impl<'a, 'h> Import<'a, 'h> {
    pub(super) fn new(
        loader: &'a mut Loader<'h>,
        body: &'static Struct,
        options: &'a TableOptions,
    ) -> Self {
        let (faults, unreadable, lines, unnamed, names) = Default::default();
        let has_rules = !options.ignore_rules && !ruled_properties(body).is_empty();
        let default_row = has_rules.then(|| Value::default_of(body.ty()));
        Self { body, options, loader, faults, default_row, unreadable, lines, unnamed, names }
    }

    /// The property that a header names: by the usual rules, with spaces left out, or by its
    /// display name.
    pub(super) fn column(&self, header: &str) -> Option<&'static Property> {
        if header.is_empty() || header.len() > 256 {
            return None;
        }
        self.loader.peek_property(self.body, header).or_else(|| {
            let joined: String =
                header.chars().filter(|&c| !c.is_whitespace() && c != '-').collect();
            let shows = |it: &&Property| {
                it.meta().text("display_name").is_some_and(|it| same_header(it, header))
            };
            self.loader
                .peek_property(self.body, &joined)
                .or_else(|| self.body.properties().iter().find(shows))
        })
    }

    /// Records a fault and goes on, unless a limit has been reached.
    #[cold]
    pub(super) fn fault(&mut self, error: Error) -> Result<()> {
        if matches!(error.kind(), ErrorKind::LimitExceeded | ErrorKind::NewerVersion) {
            return Err(error);
        }
        self.faults.push(error);
        Ok(())
    }

    /// Reports a column that names no property.
    pub(super) fn extra(&mut self, header: &str, position: Position) -> Result<()> {
        if self.options.ignore_extra_columns {
            return Ok(());
        }
        let (body, header) = (self.body, excerpt(header));
        let noted = self.loader.notes.add(NoteKind::UnknownProperty, &header, || {
            let hint = lookup::suggest(&header, body.properties().iter().map(Property::name));
            let message = match &*header {
                "" => "this column has no header, and was skipped".to_owned(),
                _ => format!(
                    "`{body}` has no property for the column `{header}`, which was skipped{hint}"
                ),
            };
            Error::new(ErrorKind::NotFound, message).in_field(&header).at(position)
        });
        noted.or_else(|error| self.fault(error))
    }

    pub(super) fn is_optional(&self, property: &Property) -> bool {
        self.options.ignore_missing_columns || property.meta().has("data_table_import_optional")
    }

    /// Reports each property that `is_given` does not accept.
    pub(super) fn missing(
        &mut self,
        is_given: &dyn Fn(&Property) -> bool,
        position: Position,
    ) -> Result<()> {
        for field in Layout::of(self.body).fields(Filter { text: true, save_game: false }) {
            let name = field.property.name();
            if !is_given(field.property) && !self.is_optional(field.property) {
                self.loader.notes.add(NoteKind::Missing, name, || {
                    let message = format!("no column gives `{name}`, so it keeps its default");
                    Error::new(ErrorKind::NotFound, message).in_field(name).at(position)
                })?;
            }
        }
        Ok(())
    }

    /// Readies the store for about `rows` rows.
    pub(super) fn start(&mut self, store: &mut dyn RowStore, rows: usize) {
        // The guess comes from the file, so it may only ask for so much.
        let bytes = self.loader.budget.allocation.min(1 << 27);
        store.start(rows.min(bytes / self.row_size()));
    }

    fn row_size(&self) -> usize {
        self.body.ty().layout().size() + 48
    }

    /// Adds a default row. Its name is checked later, with others.
    #[inline]
    pub(super) fn row<'r>(
        &mut self,
        store: &'r mut dyn RowStore,
        name: &str,
        position: Position,
    ) -> Result<ValueMut<'r>> {
        if self.unnamed.len() == NAME_BATCH {
            self.name_rows(store)?;
        }
        self.loader.budget.allocate(1, self.row_size()).map_err(|error| error.at(position))?;
        let start = self.names.len();
        self.names.push_str(name);
        self.unnamed.push((start..self.names.len(), position));
        Ok(store.add(self.body))
    }

    /// The name and the position of the latest row, unless it is the only one.
    pub(super) fn last_of_several_rows(&self) -> Option<(&str, Position)> {
        let (range, position) = self.unnamed.last()?;
        (self.unnamed.len() + self.lines.len() > 1).then(|| (&self.names[range.clone()], *position))
    }

    pub(super) fn name_rows(&mut self, store: &mut dyn RowStore) -> Result<()> {
        let (names, unnamed) = (std::mem::take(&mut self.names), std::mem::take(&mut self.unnamed));
        let texts: Vec<_> = unnamed.iter().map(|(range, _)| &names[range.clone()]).collect();
        for ((name, text), &(_, position)) in
            self.loader.budget.names(&texts)?.into_iter().zip(texts).zip(&unnamed)
        {
            match (!name.is_none()).then(|| store.name(name)) {
                Some(Ok(())) => self.lines.push(line_and_column(Some(position)).0),
                Some(Err(first)) => self.fault(duplicate(text, self.lines[first]).at(position))?,
                None => self.fault(nameless(text).at(position))?,
            }
        }
        (self.names, self.unnamed) = (names, unnamed);
        self.names.clear();
        self.unnamed.clear();
        Ok(())
    }

    pub(super) fn given_twice(
        &mut self,
        first: &str,
        second: &str,
        position: Position,
    ) -> Result<()> {
        let (first, second) = (excerpt(first), excerpt(second));
        let message = format!("the columns `{first}` and `{second}` name one property; remove one");
        self.fault(Error::new(ErrorKind::Ambiguous, message).at(position))
    }

    /// The error for a file that has columns, none of which is a property.
    pub(super) fn wrong_table(&self, headers: &[&str]) -> Error {
        let body = self.body;
        if !headers.is_empty() && headers.iter().all(|header| header.parse::<f64>().is_ok()) {
            let message = format!(
                "the header holds numbers where the properties of `{body}` should be; this looks \
                 like a curve table, or a table without its header, and neither can be imported"
            );
            return Error::new(ErrorKind::Unsupported, message);
        }
        let shown = |names: Vec<&str>| excerpt(&names.join("`, `")).into_owned();
        let message = format!(
            "no column names a property of `{body}`: the header has `{}`, and the properties are \
             `{}`; check the row type, and that the header is there",
            shown(headers.to_vec()),
            shown(body.properties().iter().map(Property::name).collect()),
        );
        Error::new(ErrorKind::TypeMismatch, message)
    }
}

#[cold]
fn nameless(text: &str) -> Error {
    let cause = if text.is_empty() { "has no name" } else { "is called `None`, the empty name" };
    Error::new(ErrorKind::InvalidName, format!("this row {cause}; give it a name, or delete it"))
}

#[cold]
fn duplicate(name: &str, first_line: usize) -> Error {
    let name = excerpt(name);
    let message = format!(
        "row `{name}` is a duplicate of the one on line {first_line}; rename one (names compare \
         without case)"
    );
    Error::new(ErrorKind::NameTaken, message).in_element(name)
}
