//! The choices of one import or export of a table.

use crate::serial::report::Tolerance;
use crate::serial::{Limits, LoadOptions, Redirects};

/// A file format for tables. Importing detects it, and reads either spelling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TableFormat {
    /// A header, then one line a row. An export has the Rust names, and states each type's version.
    #[default]
    Csv,
    /// An array with one object a row. An export is spelt as for `Csv`.
    Json,
    /// CSV for Unreal to import: `MaxStack` and `bLocked` for `max_stack` and `locked`, at every
    /// depth, and no versions.
    UnrealCsv,
    /// JSON for Unreal to import, spelt as for `UnrealCsv`.
    UnrealJson,
}

impl TableFormat {
    pub(super) fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::UnrealJson)
    }
}

/// The character before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,250.5`
    Point,
    /// `1.250,5`
    Comma,
}

/// How to import a table. What is not stated is worked out from the file, and what the file leaves
/// open is an error that names the option to state.
///
/// ```
/// use uobject::asset::{DecimalMark, TableOptions};
///
/// let options = TableOptions::new().key_column("Identifier").decimal_mark(DecimalMark::Comma);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TableOptions {
    pub(super) format: Option<TableFormat>,
    pub(super) key_column: Option<String>,
    pub(super) delimiter: Option<char>,
    pub(super) decimal_mark: Option<DecimalMark>,
    pub(super) encoding: Option<String>,
    pub(super) header_line: Option<usize>,
    pub(super) short_header: bool,
    pub(super) short_rows: bool,
    pub(super) totals_row: Option<bool>,
    pub(super) ignore_extra_columns: bool,
    pub(super) ignore_missing_columns: bool,
    pub(super) ignore_rules: bool,
    pub(super) load: LoadOptions,
}

impl From<TableFormat> for TableOptions {
    fn from(format: TableFormat) -> Self {
        Self::new().format(format)
    }
}

impl TableOptions {
    /// The loader's options. A cell that does not fit is an error, even where a load would go on.
    pub(super) fn load_options(&self) -> LoadOptions {
        let is_strict = self.load.tolerance == Tolerance::Nothing;
        let tolerance = if is_strict { Tolerance::Nothing } else { Tolerance::Removals };
        LoadOptions { tolerance, ..self.load.clone() }
    }

    /// Detects all that it can, and reports missing and extra columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// States the format.
    pub fn format(mut self, format: TableFormat) -> Self {
        self.format = Some(format);
        self
    }

    /// Takes row names from this column, in place of the first one in CSV or `"Name"` in JSON.
    pub fn key_column(mut self, name: impl Into<String>) -> Self {
        self.key_column = Some(name.into());
        self
    }

    /// States the ASCII character between the cells of a CSV file.
    pub fn delimiter(mut self, delimiter: char) -> Self {
        self.delimiter = Some(delimiter);
        self
    }

    /// Says how to read a cell such as `1,250` or `1.250`.
    pub fn decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.decimal_mark = Some(mark);
        self
    }

    /// States the encoding of a file that has no byte order mark, by a label such as
    /// `"windows-1250"`, `"shift_jis"` or `"euc-kr"`.
    pub fn encoding(mut self, label: impl Into<String>) -> Self {
        self.encoding = Some(label.into());
        self
    }

    /// States the line of a CSV file, from 1, that is its header. All above it is skipped.
    pub fn header_line(mut self, line: usize) -> Self {
        self.header_line = Some(line);
        self
    }

    /// States that the header of a CSV file has no cell above the row names, not even an empty one,
    /// as R's `write.table` leaves it.
    pub fn short_header(mut self) -> Self {
        self.short_header = true;
        self
    }

    /// States that a CSV row with too few cells lacks its last ones, which then count as empty.
    pub fn short_rows(mut self) -> Self {
        self.short_rows = true;
        self
    }

    /// States whether the last row of a CSV file sums the others, whatever its name. If so, it is skipped.
    pub fn totals_row(mut self, has_one: bool) -> Self {
        self.totals_row = Some(has_one);
        self
    }

    /// Takes values that a checked edit would refuse or clamp, as from an export of what Rust code wrote.
    pub fn ignore_rules(mut self) -> Self {
        self.ignore_rules = true;
        self
    }

    /// Does not report columns that name no property, such as a designer's notes.
    pub fn ignore_extra_columns(mut self) -> Self {
        self.ignore_extra_columns = true;
        self
    }

    /// Does not report properties that have no column, or empty cells.
    pub fn ignore_missing_columns(mut self) -> Self {
        self.ignore_missing_columns = true;
        self
    }

    /// Makes every loss an error, such as an extra column or a reference that is not found.
    pub fn strict(mut self) -> Self {
        self.load = self.load.strict();
        self
    }

    /// Sets the limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.load.limits = limits;
        self
    }

    /// Applies these redirects, on top of the heap's.
    pub fn redirects(mut self, redirects: Redirects) -> Self {
        self.load.redirects = redirects;
        self
    }
}
