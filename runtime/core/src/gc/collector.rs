//! The sink to which code reports references that reflection cannot see.

use std::fmt;
use std::panic::Location;

use crate::reflect::{Column, ObjectId, ObjectPtr, Reflect, ValueRef, trace};

/// What holds a reference without being an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Root {
    /// The object was given to `Heap::add_to_root`.
    RootSet,
    /// The object is in the permanent pool.
    PermanentPool,
    /// A `StrongObjectPtr` that was made at this place, or a clone of it.
    Pin(&'static Location<'static>),
    /// A `Rooted` value that was made at this place.
    Rooted(&'static Location<'static>),
    /// A `GcObject` of this name.
    GcObject(String),
    /// A part of this library, such as the undo history.
    Runtime(&'static str),
}

impl fmt::Display for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RootSet => f.write_str("the root set"),
            Self::PermanentPool => f.write_str("the permanent pool"),
            Self::Pin(place) => write!(f, "a StrongObjectPtr made at {place}"),
            Self::Rooted(place) => write!(f, "a Rooted value made at {place}"),
            Self::GcObject(name) => write!(f, "the GcObject `{name}`"),
            Self::Runtime(name) => write!(f, "the runtime's {name}"),
        }
    }
}

/// Receives the references that `add_referenced_objects` and `collect_with` report.
///
/// Null, stale and foreign handles are ignored. Leaving one out is safe too: its object is
/// collected, and the handle then reads as invalid.
#[derive(Debug)]
pub struct Collector {
    pub(super) strong: Vec<ObjectId>,
    /// References that keep even an object that is marked as garbage.
    pub(super) kept: Vec<ObjectId>,
    /// When explaining: each root, with the lengths that the two lists had before it reported.
    sources: Option<Vec<(Root, usize, usize)>>,
    pub(super) filter: Option<super::filter::Filter>,
}

impl Collector {
    pub(crate) const fn new() -> Self {
        Self { strong: Vec::new(), kept: Vec::new(), sources: None, filter: None }
    }

    /// What has been reported through the public methods.
    pub(crate) fn into_ids(self) -> Vec<ObjectId> {
        self.strong
    }

    pub(super) const fn explaining() -> Self {
        Self { strong: Vec::new(), kept: Vec::new(), sources: Some(Vec::new()), filter: None }
    }

    /// Keeps an object alive.
    #[inline]
    pub fn add<T>(&mut self, object: ObjectPtr<T>) {
        self.add_id(object.id());
    }

    /// Keeps alive every object that a reflected value strongly refers to.
    pub fn add_value<T: Reflect>(&mut self, value: &T) {
        self.add_reflected(ValueRef::new(value));
    }

    /// As [`add_value`](Self::add_value), for a value whose type is known only at run time.
    pub fn add_reflected(&mut self, value: ValueRef<'_>) {
        match &self.filter {
            Some(filter) => filter.add_value(value, &mut self.strong),
            None => trace::append_references(value, &mut self.strong),
        }
    }

    /// Keeps alive every object that the rows of a column strongly refer to.
    ///
    /// When an object's `add_referenced_objects` reports long columns, incremental marking reads them
    /// over several steps, and calls the hook in each. It reads them once more, in one quick pass, as
    /// marking ends, so they may change meanwhile. A column of a type with no references is not read.
    pub fn add_column(&mut self, column: &Column) {
        match &mut self.filter {
            Some(filter) => filter.add_column(column, &mut self.strong),
            None => trace::append_column_references(column, &mut self.strong),
        }
    }

    /// As [`add`](Self::add), for a handle with no type.
    #[inline]
    pub fn add_id(&mut self, id: ObjectId) {
        self.strong.push(id);
    }

    pub(crate) fn add_even_if_garbage(&mut self, id: ObjectId) {
        self.kept.push(id);
    }

    /// Reports again what another collector was told.
    pub(crate) fn add_all(&mut self, other: &Self) {
        self.strong.extend_from_slice(&other.strong);
        self.kept.extend_from_slice(&other.kept);
    }

    /// Names the holder of the references that follow.
    pub(crate) fn begin(&mut self, root: impl FnOnce() -> Root) {
        if let Some(sources) = &mut self.sources {
            sources.push((root(), self.strong.len(), self.kept.len()));
        }
    }

    /// Each named root with its strong and its kept references.
    pub(super) fn by_root(&self) -> impl Iterator<Item = (&Root, &[ObjectId], &[ObjectId])> {
        let sources = self.sources.as_deref().unwrap_or_default();
        sources.iter().enumerate().map(|(n, (root, strong, kept))| {
            let ends = (self.strong.len(), self.kept.len());
            let ends = sources.get(n + 1).map_or(ends, |&(_, strong, kept)| (strong, kept));
            (root, &self.strong[*strong..ends.0], &self.kept[*kept..ends.1])
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.strong.is_empty() && self.kept.is_empty()
    }
}

impl<T> Extend<ObjectPtr<T>> for Collector {
    fn extend<I: IntoIterator<Item = ObjectPtr<T>>>(&mut self, objects: I) {
        self.strong.extend(objects.into_iter().map(|object| object.id()));
    }
}

impl<'a, T> Extend<&'a ObjectPtr<T>> for Collector {
    fn extend<I: IntoIterator<Item = &'a ObjectPtr<T>>>(&mut self, objects: I) {
        self.extend(objects.into_iter().copied());
    }
}
