//! Saving and loading plain values, with no heap.

use foldhash::HashSet;

use super::emit::Emitter;
use super::loader::{Access, Loader};
use super::node::{Node, Tree};
use super::report::{Author, Tolerance};
use super::stage::Document;

use super::walk::Graph;
use super::{
    Archive, Format, Imported, Limits, LoadOptions, Note, NoteKind, Report, SaveOptions, binary,
    detect, json, text,
};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Reflect, ValueMut, ValueRef, default_of};

fn write_json(graph: &Graph<'_>, root: ValueRef<'_>) -> Result<String> {
    let table = graph.whole_table();
    let text = json::write(&table, !graph.imports.is_empty(), &mut |object, out| match object {
        None => Emitter::new(graph, out).value(root, 0),
        Some(object) if graph.link(object).is_some() => {
            let mut node = Tree::build(|sink| Emitter::new(graph, sink).object(object))?;
            if let Node::Record(record) = &mut node {
                json::add_dividers(record, graph.values(object), graph.filter);
            }
            node.emit(out);
            Ok(())
        }
        Some(object) => Emitter::new(graph, out).object(object),
    })?;
    graph.check_memory()?;
    graph.limits.check_size(text.len()).map(|()| text)
}

/// The file whose root value is `root`, and whose objects are those of `graph`.
pub(super) fn write(graph: &Graph<'_>, root: ValueRef<'_>, format: Format) -> Result<Vec<u8>> {
    match format {
        Format::Binary => {
            let bytes = binary::write(graph, root)?;
            graph.check_memory()?;
            graph.limits.check_size(bytes.len()).map(|()| bytes)
        }
        Format::Json => write_json(graph, root).map(String::into_bytes),
        Format::Text => {
            let text = text::write(graph, root)?;
            graph.check_memory().map(|()| text.into_bytes())
        }
    }
}

fn read(document: &dyn Document, into: ValueMut<'_>, options: &LoadOptions) -> Result<Report> {
    let mut loader = Loader::new(options, &options.redirects, Access::None);
    let fitted = document.bodies().read(None, into, &mut loader);
    loader.expect_fit(fitted)?;
    document.report_skipped(&mut loader)?;
    let report = loader.finish();
    report.log();
    Ok(report)
}

fn read_without_report(archive: &Archive<'_>, into: ValueMut<'_>) -> Result<()> {
    let author = if archive.format() == Format::Binary { Author::Program } else { Author::Either };
    let tolerance = Tolerance::RemovalsButTypos(author);
    let options = LoadOptions { tolerance, ..LoadOptions::new() };
    let ty = into.ty();
    let report = read(archive, into, &options)?;
    let removed = report.losses().filter(|loss| loss.kind() == NoteKind::UnknownProperty);
    let removed: HashSet<_> = removed.filter_map(Note::property_path).collect();
    // A default value would pass for the saved one.
    let was_migrated = report.iter().any(|note| note.kind() == NoteKind::Migrated);
    let is_lost = |name: &String| removed.contains(&**name) || name.starts_with('$');
    if ty.as_struct().is_some()
        && !removed.is_empty()
        && !was_migrated
        && archive.field_names(None)?.iter().all(is_lost)
    {
        let message = format!(
            "none of the saved fields is one of `{ty}`; check the type, or use `renamed_from` or a \
             `migrate` hook"
        );
        return Err(Error::new(ErrorKind::TypeMismatch, message));
    }
    Ok(())
}

/// Saves a plain value in the binary format.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// #[derive(Debug, PartialEq)]
/// pub struct Score {
///     #[uproperty]
///     pub points: u32,
/// }
///
/// let bytes = uobject::to_bytes(&Score { points: 7 })?;
/// assert_eq!(uobject::from_bytes::<Score>(&bytes)?, Score { points: 7 });
/// # uobject::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// If it refers to an object, which needs [`Heap::save_value`](crate::Heap::save_value), or exceeds
/// the default [`Limits`].
pub fn to_bytes<T: Reflect>(value: &T) -> Result<Vec<u8>> {
    save_value(value, &Format::Binary.into())
}

/// Saves a plain value as JSON.
///
/// # Errors
///
/// As for [`to_bytes`].
pub fn to_json<T: Reflect>(value: &T) -> Result<String> {
    write_json(&Graph::empty(&Format::Json.into()), ValueRef::new(value))
}

impl json::Json {
    /// A plain value as [`to_json`] saves it.
    ///
    /// # Errors
    ///
    /// As for [`to_bytes`].
    pub fn of(value: ValueRef<'_>) -> Result<Self> {
        Self::parse(&write_json(&Graph::empty(&Format::Json.into()), value)?)
    }

    /// Loads this over a plain value. A struct keeps the fields that are left out.
    ///
    /// # Errors
    ///
    /// As for [`load_value`]; a position is one in `self.to_string()`. The value may be partly written.
    pub fn store(&self, into: ValueMut<'_>, options: &LoadOptions) -> Result<Report> {
        read(&Archive::json(self.to_string().into(), options.limits)?, into, options)
    }
}

/// Saves a plain value, with options.
///
/// # Errors
///
/// As for [`to_bytes`].
pub fn save_value<T: Reflect>(value: &T, options: &SaveOptions) -> Result<Vec<u8>> {
    write(&Graph::empty(options), ValueRef::new(value), options.format)
}

/// Loads a plain value from the binary format.
///
/// Properties and instanced structs that the program no longer has are skipped and logged. Since
/// there is no report to look in, a value that does not fit its type is an error. [`load_value`]
/// loads the rest instead, and reports it.
///
/// # Errors
///
/// If the data is damaged, is from a newer version, exceeds the default [`Limits`], refers to
/// objects, holds a value that does not fit or an unknown class, or has none of the fields of a `T`.
pub fn from_bytes<T: Reflect>(bytes: &[u8]) -> Result<T> {
    let (archive, mut value) = (Archive::parse(bytes, Limits::new())?, default_of::<T>());
    read_without_report(&archive, ValueMut::new(&mut value)).map(|()| value)
}

/// Loads a plain value from JSON, as [`from_bytes`] does from binary.
///
/// ```
/// let error = uobject::from_json::<Vec<u8>>("[1, 300]").unwrap_err();
/// assert_eq!(error.property_path(), Some("[1]"));
/// ```
///
/// # Errors
///
/// As for [`from_bytes`], and if an unknown key is one letter away from a property that is left
/// out, as a typo is.
pub fn from_json<T: Reflect>(json: &str) -> Result<T> {
    let (archive, mut value) = (Archive::json(json.into(), Limits::new())?, default_of::<T>());
    read_without_report(&archive, ValueMut::new(&mut value)).map(|()| value)
}

/// Loads a plain value from any format, with options and a report.
///
/// # Errors
///
/// If the data is damaged, is from a newer version, exceeds the limits, refers to objects, or is
/// not a `T` at all.
pub fn load_value<T: Reflect>(bytes: &[u8], options: &LoadOptions) -> Result<Imported<T>> {
    let mut value = default_of::<T>();
    let report = read_any(bytes, ValueMut::new(&mut value), options)?;
    Ok(Imported { value, report })
}

fn read_any(bytes: &[u8], mut into: ValueMut<'_>, options: &LoadOptions) -> Result<Report> {
    detect::with_document(bytes, Some(into.ty()), options, &mut |document| {
        read(document, into.reborrow(), options)
    })
}
