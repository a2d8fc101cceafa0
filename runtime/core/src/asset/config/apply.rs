//! What the lines of one key do to the value of a property.

use super::files::Located;
use super::lines::Setting;
use super::operators::{Operator, OperatorList};
use super::value::{element_of, is_collection};
use crate::reflect::{Kind, Property, SetMut, Type, Value, ValueMut, ValueRef, ViewMut};
use crate::serial::emit::LiteralWriter;
use crate::serial::layout::is_string;
use crate::serial::literal::{syntax, tags};
use crate::serial::loader::{Access, Loader};
use crate::serial::node::{Node, Operation, Unread, excerpt};
use crate::serial::report::Tolerance;
use crate::serial::walk::Graph;
use crate::serial::{Limits, LoadOptions, NoteKind, Redirects};
use crate::{Error, ErrorKind, Heap, Position, Result};

/// A key and its value, or an element of a list or a set and `()`.
type Element = (Value, Value);

/// Reads the values of lines, and collects the faults of all of them.
pub(super) struct Applier<'a> {
    pub(super) loader: Loader<'a>,
    pub(super) graph: Graph<'a>,
    pub(super) faults: Vec<Error>,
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
    let is_one_tag = element.is_gameplay_tag() && tags::tag_name(Unread::Literal(text)).is_some();
    text.is_empty() || !is_one_tag && syntax::group(text).is_some_and(is_list)
}

/// The literal that a number stands for, if `ty` is a struct of `bool`s. Unreal writes flags so.
fn flags_of(ty: &Type, text: &str) -> Option<String> {
    let (bits, fields) = (text.parse::<u64>().ok()?, ty.as_struct()?.properties());
    let is_flags = (2..=64).contains(&fields.len())
        && fields.iter().all(|it| matches!(it.ty().kind(), Kind::Bool));
    let flag =
        |(at, field): (usize, &Property)| format!("{}={}", field.name(), bits >> at & 1 == 1);
    is_flags.then(|| format!("({})", Vec::from_iter(fields.iter().enumerate().map(flag)).join(",")))
}

fn drain(collection: ValueMut<'_>) -> Vec<Element> {
    match collection.view() {
        ViewMut::Map(mut map) | ViewMut::Set(SetMut(mut map)) => map.drain(),
        ViewMut::List(mut list) => {
            let last_first = (0..list.len()).rev().filter_map(|index| list.remove(index).ok());
            let mut all = Vec::from_iter(last_first.map(|element| (element, Value::new(()))));
            all.reverse();
            all
        }
        _ => Vec::new(),
    }
}

/// A collection while the lines of its key are applied.
#[derive(Default)]
struct PendingCollection<'a> {
    /// The elements, while they are out of the collection.
    elements: Option<OperatorList<Element>>,
    /// Whether a line with no sign adds to the list. The first in each file and section replaces it.
    plain_lines_add: bool,
    /// The field that `@` has named.
    key_field: Option<&'a str>,
}

impl PendingCollection<'_> {
    fn put_back(&mut self, collection: ValueMut<'_>) -> Result<()> {
        let Some(elements) = self.elements.take() else { return Ok(()) };
        let mut elements = elements.finish();
        match collection.view() {
            ViewMut::Map(mut map) | ViewMut::Set(SetMut(mut map)) => {
                elements.try_for_each(|(key, value)| map.insert(key, value).map(drop))
            }
            ViewMut::List(mut list) => elements.try_for_each(|(element, _)| list.push(element)),
            _ => Ok(()),
        }
    }
}

impl<'a> Applier<'a> {
    pub(super) fn new(heap: &'a Heap, limits: Limits, redirects: &'a Redirects) -> Self {
        let options = LoadOptions { tolerance: Tolerance::Removals, limits, ..LoadOptions::new() };
        let loader = Loader::new(&options, redirects, Access::Shared(heap));
        Self { loader, graph: Graph::by_path(heap), faults: Vec::new() }
    }

    /// Fails with all the faults so far, if there are any.
    pub(super) fn check(&mut self) -> Result<()> {
        let line = |fault: &Error| {
            if let Some(Position::Text { line, .. }) = fault.position() { line } else { 0 }
        };
        self.faults.sort_by(|a, b| (a.file(), line(a)).cmp(&(b.file(), line(b))));
        let Some(kind) = self.faults.first().map(Error::kind) else { return Ok(()) };
        let heading = "the config was not applied; correct these lines";
        Err(Error::several(kind, heading, std::mem::take(&mut self.faults)))
    }

    /// What the lines of these sections make of `value`. A line that cannot be read becomes a fault.
    pub(super) fn apply(
        &mut self,
        property: &Property,
        sections: &[&[Located]],
        mut value: Value,
    ) -> Result<Value> {
        let Some(last) = sections.iter().rev().find_map(|lines| lines.last()) else {
            return Ok(value);
        };
        // A foreign list judges what all the lines make of it, and not each step on the way.
        let faults = self.faults.len();
        let apply = |vec: ValueMut<'_>| {
            self.apply_lines(property, sections, vec).map(|()| self.faults.len() == faults)
        };
        match value.as_mut().unboxed().with_vec(apply, |is_read| matches!(is_read, Ok(true))) {
            Ok(applied) => _ = applied?,
            Err(refusal) => self.faults.push(last.locate(refusal.in_field(property.name()))),
        }
        Ok(value)
    }

    fn apply_lines(
        &mut self,
        property: &Property,
        sections: &[&[Located]],
        mut value: ValueMut<'_>,
    ) -> Result<()> {
        let mut pending = PendingCollection::default();
        for in_one_file in sections.iter().flat_map(|all| all.chunk_by(|a, b| a.file == b.file)) {
            pending.plain_lines_add = false;
            for line in in_one_file {
                let mark = self.loader.notes.mark();
                let done = self.apply_line(&line.setting, &mut pending, value.reborrow());
                let locate = |error: Error| line.locate(error.in_field(property.name()));
                match self.loader.notes.locate(mark, done, locate) {
                    Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
                    done => self.faults.extend(done.err()),
                }
            }
        }
        self.loader.notes.tolerance = Tolerance::Removals;
        pending.put_back(value)
    }

    fn read(&mut self, text: &str, into: ValueMut<'_>) -> Result<()> {
        self.loader.assign(&Node::Unread(Unread::Literal(text)), into).map(drop)
    }

    fn apply_line<'s>(
        &mut self,
        setting: &'s Setting,
        pending: &mut PendingCollection<'s>,
        mut value: ValueMut<'_>,
    ) -> Result<()> {
        let (Setting { operator, index, comment, versions, .. }, ty) = (setting, value.ty());
        let text = &*setting.literal(ty);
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
                pending.put_back(value.reborrow())?;
                let element = Unread::Elements {
                    parts: &[(Operation::SetElement(*index), text)],
                    replaces: false,
                };
                self.loader.assign(&Node::Unread(element), value).map(drop)
            }
            (Operator::Set, None) if let Some(flags) = flags_of(ty, text) => {
                self.read(&flags, value)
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
                let name = setting.value.split(';').next().unwrap_or_default();
                let name = name.trim().trim_matches('"');
                // Checked here, since the lines that use it may be in a section that is checked apart.
                let keyed = if let Kind::Map(map) = ty.kind() { map.key() } else { element_of(ty) };
                if let Some(body) = keyed.as_struct() {
                    body.find_property(&excerpt(name))?;
                }
                pending.key_field = Some(name);
                pending.put_back(value)
            }
            (Operator::Clear, _) => {
                (pending.elements, pending.plain_lines_add) = (None, true);
                value.reset();
                Ok(())
            }
            (Operator::Set, _) if is_whole(ty, text) => {
                (pending.elements, pending.plain_lines_add) = (None, false);
                self.read(text, value)
            }
            _ => self.apply_to_element(*operator, text, pending, value),
        }
    }

    /// Adds or removes the one element that `text` gives.
    fn apply_to_element(
        &mut self,
        operator: Operator,
        text: &str,
        pending: &mut PendingCollection<'_>,
        mut collection: ValueMut<'_>,
    ) -> Result<()> {
        let (ty, is_plain) = (collection.ty(), operator == Operator::Set);
        // A list that lacks a parenthesis must not pass for one bare name.
        if text.starts_with('(') || is_plain && text.ends_with(')') && text.contains(',') {
            syntax::check(text, &self.loader.budget.limits).map_err(|error| {
                Error::new(error.kind(), format!("{}, or put the text in quotes", error.message()))
            })?;
        }
        if is_plain && !std::mem::replace(&mut pending.plain_lines_add, true) {
            pending.elements = None;
            collection.reset();
        }
        let mut single = Value::default_of(ty);
        self.loader.collection(&[text], single.as_mut())?;
        // Lines that keep putting the elements back would otherwise take quadratic time.
        let had = drain(collection);
        self.loader.budget.allocate(had.len(), 512)?;
        let had = had.into_iter().map(|element| (Operator::Add, element));
        let given = drain(single.as_mut()).into_iter().map(|element| (operator, element));
        let elements = pending.elements.get_or_insert_with(OperatorList::new);
        for (operator, element) in had.chain(given) {
            // A set or a map holds each element once, however it was added.
            let is_unique = operator != Operator::Remove && !matches!(ty.kind(), Kind::List(_));
            let operator = if is_unique { Operator::AddUnique } else { operator };
            let identity = self.identity(element.0.as_ref(), pending.key_field)?;
            elements.apply(operator, identity, element);
        }
        Ok(())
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
