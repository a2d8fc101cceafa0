//! Unreal's text: the literals of properties, and `Begin Object` blocks. `docs/text.md` has the syntax.

// `blocks` finds the objects, `paste` makes them a document, and `copy` writes them. The literals
// inside are for `loader` and `emit`.

mod blocks;
mod copy;
pub(crate) mod encoding;
mod paste;

pub(crate) use blocks::line_start;
pub(crate) use copy::write;
use paste::ObjectCheck;
pub(crate) use paste::TextDocument;

use super::emit::LiteralWriter;
use super::layout::{core_of, is_string};
use super::loader::{Access, Loader};
use super::report::{Author, Tolerance};
use super::stage::{Document, Goal};
use super::walk::Graph;
use super::{Format, Imported, LoadOptions, NoteKind, Report};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Heap;
use crate::reflect::{
    Object, ObjectId, ObjectPtr, Reflect, Type, Value, ValueMut, ValueRef, default_of,
};

/// Writes a plain value as Unreal's property text. Floats keep their exact value.
///
/// A type that gains its first `version` later takes this text to be of that version. For text that
/// must last, use [`save_value`](super::save_value) with [`Format::Text`].
///
/// ```
/// let tags = vec![("fire".to_owned(), 1.5_f32)];
/// assert_eq!(uobject::to_text(&tags)?, r#"(("fire",1.5))"#);
/// # uobject::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// If it refers to an object, which needs [`Heap::export_text`], or nests deeper than the default
/// [`Limits`](super::Limits).
pub fn to_text<T: Reflect>(value: &T) -> Result<String> {
    export(&Graph::empty(&Format::Text.into()), ValueRef::new(value))
}

fn export(graph: &Graph<'_>, value: ValueRef<'_>) -> Result<String> {
    LiteralWriter::new(graph).capture(|writer| writer.top(value))
}

/// Reads a plain value from Unreal's property text. Fields that it leaves out keep their defaults.
///
/// As in [`from_json`](crate::from_json), fields that the type no longer has are skipped and
/// logged. But it is an error if none of a struct's fields match, or if an unknown one resembles a
/// field that is left out, as a typo does.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// struct Axis {
///     #[uproperty]
///     dead_zone: f32,
///     #[uproperty]
///     invert: bool,
/// }
///
/// let axis: Axis = uobject::from_text("(DeadZone=0.25f, bInvert=True)")?;
/// assert!(axis.dead_zone == 0.25 && axis.invert);
/// # uobject::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// If the text is not a `T`, exceeds the default [`Limits`](super::Limits), or refers to an object,
/// which needs [`Heap::import_text`].
pub fn from_text<T: Reflect>(text: &str) -> Result<T> {
    let mut value = default_of::<T>();
    read_without_report(text, ValueMut::new(&mut value)).map(|()| value)
}

fn read_without_report(text: &str, into: ValueMut<'_>) -> Result<()> {
    let report = import(None, text, into, Tolerance::RemovalsButTypos(Author::Person))?;
    if let Some(note) = report.iter().find(|note| note.kind() == NoteKind::UnresolvedReference) {
        return Err(Error::new(ErrorKind::Unsupported, note.message())
            .in_field(note.property_path().unwrap_or_default()));
    }
    report.log();
    Ok(())
}

fn import(
    heap: Option<&Heap>,
    text: &str,
    into: ValueMut<'_>,
    tolerance: Tolerance,
) -> Result<Report> {
    let options = LoadOptions { tolerance, ..LoadOptions::new() };
    options.limits.check_size(text.len())?;
    let redirects = heap.map(|heap| heap.redirects_for(&options)).unwrap_or_default();
    let mut loader = Loader::new(&options, &redirects, heap.map_or(Access::None, Access::Shared));
    let may_be_saved = !is_string(core_of(into.ty()));
    let document = TextDocument::of_literal(text.trim_start_matches('\u{feff}'), may_be_saved);
    let fitted = document.bodies().read(None, into, &mut loader);
    loader.expect_fit(fitted).map(|()| loader.finish())
}

/// Calls `read` with the document that `bytes` are.
pub(crate) fn with_document<R>(
    bytes: &[u8],
    options: &LoadOptions,
    read: &mut dyn FnMut(&mut TextDocument<'_>) -> Result<R>,
) -> Result<R> {
    let (text, _) = encoding::decode(bytes, None, &options.limits)?;
    read(&mut TextDocument::parse(&encoding::unix_lines(text), options.limits)?)
}

impl Heap {
    /// The property text of any value, with each reference as the path of its target.
    ///
    /// # Errors
    ///
    /// If it nests deeper than the default [`Limits`](super::Limits).
    pub fn export_text<'a>(&self, value: impl Into<ValueRef<'a>>) -> Result<String> {
        export(&Graph::by_path(self), value.into())
    }

    /// Reads property text as a value of `ty`, and finds the objects that it names in this heap.
    /// Nothing is loaded; [`load_value`](Self::load_value) reads the same text and does load.
    ///
    /// # Errors
    ///
    /// If any of it would be lost: a value that does not fit, an unknown field or a missing object.
    pub fn import_text(&self, text: &str, ty: &'static Type) -> Result<Imported<Value>> {
        let mut value = Value::default_of(ty);
        import(Some(self), text, value.as_mut(), Tolerance::Nothing)
            .map(|report| Imported { value, report })
    }

    /// The clipboard text of some objects, with what they own: the objects inside them that they
    /// refer to, and the targets of their `instanced` and `export` properties.
    ///
    /// Any other reference is written as a path, so a paste shares its target, as a duplicate does.
    /// [`save`](Self::save) with [`Format::Text`] embeds those too.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Waypoint {
    ///     #[uproperty]
    ///     next: ObjectPtr<Waypoint>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let end = heap.add(Waypoint::default());
    /// let start = heap.add(Waypoint { next: end });
    ///
    /// let text = heap.copy_objects(&[start.into(), end.into()])?;
    /// let pasted = heap.paste_objects(text.as_bytes(), &LoadOptions::new())?.value;
    /// let new_start = heap.cast::<Waypoint>(pasted[0]).unwrap();
    /// assert_eq!(heap[new_start].next.upcast(), pasted[1]);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a handle is not valid, or its class is `transient` or `deprecated`.
    pub fn copy_objects(&self, objects: &[ObjectId]) -> Result<String> {
        let (graph, roots) = Graph::of_copies(self, objects)?;
        copy::blocks(&graph, roots, None)
    }

    /// The clipboard text of a value, with the `inline` objects that it points at written out.
    pub(crate) fn copy_value(&self, value: ValueRef<'_>, inline: &[ObjectId]) -> Result<String> {
        copy::blocks(&Graph::of_copies(self, inline)?.0, 0, Some(value))
    }

    /// [`paste_objects`](Self::paste_objects), with the check that objects from typed text must pass.
    pub(crate) fn paste_with(
        &mut self,
        text: &[u8],
        options: &LoadOptions,
        check: Option<ObjectCheck>,
    ) -> Result<Imported<Vec<ObjectPtr<Object>>>> {
        let mut value = Vec::<ObjectPtr<Object>>::new();
        let report = with_document(text, options, &mut |document| {
            (document.lists_roots, document.check) = (true, check);
            let goal = Goal::Value(ValueMut::new(&mut value));
            Ok(self.load_document(document, goal, options, None)?.1)
        })?;
        value.retain(|object| !object.is_null());
        Ok(Imported { value, report })
    }
}
