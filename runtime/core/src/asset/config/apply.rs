//! What the lines of one key do to the value of a property.

use super::files::File;
use super::ini::{Operator, Setting};
use crate::compact::TextMap;
use crate::reflect::{Kind, Property, Type, Value, ValueMut, ValueRef, ViewMut};
use crate::serial::NoteKind;
use crate::serial::loader::Loader;
use crate::serial::node::{Node, excerpt};
use crate::serial::report::Tolerance;
use crate::serial::text::{LiteralWriter, Unread, is_string, line_start, syntax};
use crate::serial::walk::Graph;
use crate::{Error, ErrorKind, Result};

/// A list under the operators. Elements are told apart by a text, so each step takes constant time.
pub(super) struct Elements<T> {
    slots: Vec<Option<T>>,
    places: TextMap<std::collections::VecDeque<usize>>,
}

impl<T> Default for Elements<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), places: TextMap::default() }
    }
}

impl<T> Elements<T> {
    /// `+` on an element that is there replaces it in its place, which matters where `identity`
    /// is only its key.
    pub(super) fn apply(&mut self, operator: Operator, identity: &str, element: T) {
        let places = self.places.or_insert(identity, Default::default());
        match (operator, places.front()) {
            (Operator::Clear, _) => *self = Self::default(),
            (Operator::KeyBy, _) => {}
            (Operator::Remove, _) => {
                places.pop_front().into_iter().for_each(|at| self.slots[at] = None)
            }
            (Operator::AddUnique, Some(&place)) => self.slots[place] = Some(element),
            _ => {
                places.push_back(self.slots.len());
                self.slots.push(Some(element));
            }
        }
    }

    pub(super) fn finish(self) -> impl Iterator<Item = T> {
        self.slots.into_iter().flatten()
    }
}

/// An element, and in a map the value that it is the key of.
type Element = (Value, Option<Value>);

/// One line, and the file and section that it is in.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) setting: &'a Setting,
    /// The same for all lines of one file and section.
    pub(super) group: (usize, usize),
    pub(super) file: &'a File,
    pub(super) line: usize,
}

pub(super) struct Applier<'a> {
    pub(super) loader: Loader<'a>,
    pub(super) graph: Graph<'a>,
    pub(super) faults: Vec<Error>,
}

/// Whether the operators apply to a value of this type.
pub(super) fn is_collection(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::List(_) | Kind::Set(_) | Kind::Map(_))
}

/// The type of one element, or `ty` itself if it is no list or set.
pub(super) fn element_of(ty: &Type) -> &Type {
    match ty.kind() {
        Kind::List(list) => list.element(),
        Kind::Set(set) => set.element(),
        _ => ty,
    }
}

/// Whether `text` is the literal of the whole collection, and not of one element.
fn is_whole(ty: &Type, text: &str) -> bool {
    let element = element_of(ty);
    let has_parentheses = is_collection(element)
        || matches!(
            element.kind(),
            Kind::Struct(_) | Kind::Tuple(_) | Kind::Array(_) | Kind::Option(_)
        );
    let is_list =
        |inner| !has_parentheses || syntax::items(inner).all(|item| item.starts_with('('));
    text.is_empty() || syntax::group(text).is_some_and(is_list)
}

fn drain(collection: ValueMut<'_>) -> Vec<Element> {
    match collection.view() {
        ViewMut::Map(mut map) => {
            map.drain().into_iter().map(|(key, value)| (key, Some(value))).collect()
        }
        ViewMut::Set(mut set) => set.drain().into_iter().map(|element| (element, None)).collect(),
        ViewMut::List(mut list) => {
            let last_first = (0..list.len()).rev().filter_map(|index| list.remove(index).ok());
            let mut all: Vec<_> = last_first.map(|element| (element, None)).collect();
            all.reverse();
            all
        }
        _ => Vec::new(),
    }
}

fn refill(collection: ValueMut<'_>, mut elements: impl Iterator<Item = Element>) -> Result<()> {
    match collection.view() {
        ViewMut::Map(mut map) => elements
            .filter_map(|(key, value)| Some((key, value?)))
            .try_for_each(|(key, value)| map.insert(key, value).map(drop)),
        ViewMut::Set(mut set) => {
            elements.try_for_each(|(element, _)| set.insert(element).map(drop))
        }
        ViewMut::List(mut list) => elements.try_for_each(|(element, _)| list.push(element)),
        _ => Ok(()),
    }
}

/// The state of one property while its lines are applied.
#[derive(Default)]
struct Progress<'a> {
    /// The elements, while they are out of the collection.
    elements: Option<Elements<Element>>,
    /// The group whose plain lines are adding to the list that the first of them began.
    listing: Option<(usize, usize)>,
    /// The field that `@` has named.
    key_field: Option<&'a str>,
}

impl Progress<'_> {
    fn put_back(&mut self, collection: ValueMut<'_>) -> Result<()> {
        self.elements.take().map_or(Ok(()), |elements| refill(collection, elements.finish()))
    }
}

impl Applier<'_> {
    /// Applies `steps` to `value`. A line that cannot be read becomes a fault.
    pub(super) fn apply(
        &mut self,
        property: &Property,
        steps: &[Step<'_>],
        value: &mut Value,
    ) -> Result<()> {
        let mut progress = Progress::default();
        for step in steps {
            let mark = self.loader.notes.mark();
            let done = self.step(step, &mut progress, value.as_mut().unboxed());
            let blame = |error: Error| {
                step.file.blame(error.in_field(property.name()).at(line_start(step.line)))
            };
            match self.loader.notes.locate(mark, done, blame) {
                Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
                done => self.faults.extend(done.err()),
            }
        }
        self.loader.notes.tolerance = Tolerance::Removals;
        progress.put_back(value.as_mut())
    }

    fn read(&mut self, text: &str, into: ValueMut<'_>) -> Result<()> {
        self.loader.assign(&Node::Unread(Unread::Literal(text)), into).map(drop)
    }

    fn step<'s>(
        &mut self,
        step: &Step<'s>,
        progress: &mut Progress<'s>,
        mut value: ValueMut<'_>,
    ) -> Result<()> {
        let (Setting { operator, index, comment, versions, .. }, ty) = (step.setting, value.ty());
        let text = &*step.setting.literal(ty);
        self.loader.text.is_saved = versions.is_some();
        // A player's saved choice of a variant that is gone must not keep the program from starting.
        self.loader.notes.tolerance =
            if versions.is_some() { Tolerance::RemovalsAndVariants } else { Tolerance::Removals };
        if !comment.is_empty() && is_string(ty) && !text.ends_with(['"', ')']) {
            let message = "the end of this line was read as a comment; if it is part of the text, put the text in quotes";
            self.loader.notes.add(NoteKind::Converted, "comment", || Error::other(message))?;
        }
        match (*operator, index) {
            (Operator::Set, Some(index)) => {
                progress.put_back(value.reborrow())?;
                let element = Unread::Elements {
                    parts: &[(syntax::Operation::SetElement(*index), text)],
                    replaces: false,
                };
                self.loader.assign(&Node::Unread(element), value).map(drop)
            }
            (Operator::Set, None) if !is_collection(ty) => self.read(text, value),
            (Operator::Clear, None) if !is_collection(ty) => {
                value.reset();
                Ok(())
            }
            _ if index.is_some() || !is_collection(ty) => {
                let message =
                    "`+`, `-`, `.` and `@` apply to a whole list, set or map; write `Key=value`";
                Err(Error::new(ErrorKind::TypeMismatch, message))
            }
            (Operator::KeyBy, _) => {
                let name = step
                    .setting
                    .value
                    .split(';')
                    .next()
                    .unwrap_or_default()
                    .trim()
                    .trim_matches('"');
                // Checked here, since the lines that use it may be in a section that is checked apart.
                let keyed = if let Kind::Map(map) = ty.kind() { map.key() } else { element_of(ty) };
                if let Some(body) = keyed.as_struct() {
                    body.find_property(&excerpt(name))?;
                }
                progress.key_field = Some(name);
                progress.put_back(value)
            }
            (Operator::Clear, _) => {
                (progress.elements, progress.listing) = (None, Some(step.group));
                value.reset();
                Ok(())
            }
            (Operator::Set, _) if is_whole(ty, text) => {
                (progress.elements, progress.listing) = (None, None);
                self.read(text, value)
            }
            (operator, _) => {
                // A list that lacks a parenthesis must not pass for one bare name.
                if text.starts_with('(')
                    || operator == Operator::Set && text.ends_with(')') && text.contains(',')
                {
                    syntax::check(text, &self.loader.budget.limits).map_err(|error| {
                        Error::new(
                            error.kind(),
                            format!("{}, or put the text in quotes", error.message()),
                        )
                    })?;
                }
                if operator == Operator::Set
                    && progress.listing.replace(step.group) != Some(step.group)
                {
                    progress.elements = None;
                    value.reset();
                }
                let mut single = Value::default_of(ty);
                self.loader.collection(&[text], single.as_mut())?;
                // Lines that keep putting the elements back would otherwise take quadratic time.
                let had = drain(value);
                self.loader.budget.allocate(had.len(), 512)?;
                let had = had.into_iter().map(|element| (Operator::Add, element));
                let elements = progress.elements.get_or_insert_default();
                for (operator, element) in
                    had.chain(drain(single.as_mut()).into_iter().map(|it| (operator, it)))
                {
                    // A set or a map holds each element once, however it was added.
                    let is_unique =
                        operator != Operator::Remove && !matches!(ty.kind(), Kind::List(_));
                    let identity = self.identity(element.0.as_ref(), progress.key_field)?;
                    elements.apply(
                        if is_unique { Operator::AddUnique } else { operator },
                        &identity,
                        element,
                    );
                }
                Ok(())
            }
        }
    }

    /// The text by which `element` is recognised: that of its value, or of its key field.
    fn identity(&self, element: ValueRef<'_>, key_field: Option<&str>) -> Result<String> {
        let key = match (key_field, element.as_struct()) {
            (Some(name), Some(fields)) => fields.get(fields.struct_type().find_property(name)?),
            _ => None,
        };
        LiteralWriter::new(&self.graph).capture(|writer| writer.value(key.unwrap_or(element), 0))
    }
}
