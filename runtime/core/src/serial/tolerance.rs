//! How strict a load is.

/// Which losses a load goes on after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tolerance {
    #[default]
    Losses,
    /// Only those of properties and types that the program no longer has. This is for callers that
    /// get no report, to whom a default in place of a misfit would pass for the saved value.
    Removals,
    /// Those, and removed variants.
    RemovalsAndVariants,
    /// As `Removals`, but not an unknown class, or a name that may be a typo. This is for the readers
    /// of plain values that return no report.
    RemovalsButTypos(Author),
    Nothing,
}

/// Who wrote the data of a load, as far as its format tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    Person,
    Program,
    Either,
}
