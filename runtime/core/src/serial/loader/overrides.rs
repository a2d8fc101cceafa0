//! Finding which values a file overrides, in the record of an object that inherits.

use std::borrow::Cow;

use super::migrate::Older;
use super::{Fitted, Found, Loader};
use crate::error::{ErrorKind, Result};
use crate::heap::{FieldPath, ListOverride, Override, SubobjectKey, inline_elements};
use crate::reflect::{
    ClassFlags, Kind, ObjectId, Property, Struct, StructRef, Value, ValueMut, ValuePart, ValueRef,
};
use crate::serial::fault;
use crate::serial::migrate::Absent;
use crate::serial::node::{Fields, Node, Saved, key};

fn key_of(node: &Node<'_>) -> Result<SubobjectKey> {
    let bits =
        if let Node::Str(digits) = node { u64::from_str_radix(digits, 16).ok() } else { None };
    let fault = || fault::damaged(format_args!("the key of an element is {}", node.describe()));
    bits.map(SubobjectKey::from_bits).ok_or_else(fault)
}

fn items<'a, 'n>(list: &'a Node<'n>, name: &str) -> Result<Option<&'a [Node<'n>]>> {
    match list.field(name) {
        None => Ok(None),
        Some(Node::List(items)) => Ok(Some(items)),
        Some(other) => Err(fault::damaged(format_args!("{name:?} is {}", other.describe()))),
    }
}

/// The override of a list, into which the added elements of `node` have been read.
fn list_override(node: &Node<'_>, value: ValueRef<'_>) -> Result<Option<ListOverride>> {
    // A list that is not one of inline objects any more is overridden by what was added.
    let Some(own) = inline_elements(value, true) else { return Ok(None) };
    let keys = |name| {
        items(node, name)?.map(|it| it.iter().map(key_of).collect::<Result<Vec<_>>>()).transpose()
    };
    let before = items(node, key::BEFORE)?.unwrap_or_default();
    let place =
        |at: usize| before.get(at).filter(|it| !matches!(it, Node::Null)).map(key_of).transpose();
    let added = own.into_iter().enumerate().map(|(at, id)| Ok((id, place(at)?)));
    let mut removed = keys(key::REMOVED)?.unwrap_or_default();
    removed.sort_unstable();
    Ok(Some(ListOverride {
        removed,
        added: added.collect::<Result<_>>()?,
        order: keys(key::ORDER)?,
    }))
}

/// The fields of `value`, if `node` overrides them one by one.
fn separate_fields<'a>(node: &Node<'_>, value: ValueRef<'a>) -> Option<StructRef<'a>> {
    let body = match value.ty().kind() {
        Kind::InstancedStruct(_) => {
            node.field(key::PARTIAL).and(value.part_at(ValuePart::Content))?
        }
        _ => value,
    };
    body.as_struct().filter(|it| !it.struct_type().flags().contains(ClassFlags::ATOMIC))
}

/// How to change the values of a record, in order to see what a hook makes of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Altering {
    /// Leave them out.
    Away,
    /// Change numbers and `bool`s a little.
    Numbers,
    /// Change strings and lists too, which may then not fit.
    All,
}

pub(super) fn altered<'a>(saved: &[(Cow<'a, str>, Node<'a>)], how: Altering) -> Fields<'a> {
    // This keeps an index in range, and a divisor from being zero.
    let next = |number: i64| Node::Int(if number > 1 { number - 1 } else { number + 1 });
    Vec::from_iter(saved.iter().filter_map(|(name, node)| {
        let node = match node {
            _ if name.starts_with('$') => node.clone(),
            Node::Record(fields) if node.field(key::ADDED).is_none() => {
                Node::Record(altered(fields, how))
            }
            _ if how == Altering::Away => return None,
            Node::Bool(it) => Node::Bool(!it),
            Node::Int(it) => next(*it),
            Node::UInt(it) => i64::try_from(*it).map_or(Node::UInt(it.wrapping_sub(1)), next),
            Node::F32(it) => Node::F32(it + 1.0),
            Node::F64(it) => Node::F64(it + 1.0),
            Node::Number(it) => Node::Int(if it.parse() == Ok(1.0) { 2 } else { 1 }),
            Node::Str(it) if how == Altering::All => Node::Str(format!("{it}1").into()),
            Node::List(_) if how == Altering::All => Node::List(Vec::new()),
            other => other.clone(),
        };
        Some((name.clone(), node))
    }))
}

impl Loader<'_> {
    /// Stores the value of a field. Among overrides, only a struct can be given in part.
    #[inline]
    pub(crate) fn assign_field(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Fitted {
        if !self.is_in_overrides {
            return self.assign(node, into);
        }
        let body = into.as_ref().unboxed().ty().as_struct();
        self.is_in_overrides = node.field(key::PARTIAL).is_some()
            || body.is_some_and(|it| !it.flags().contains(ClassFlags::ATOMIC));
        let fitted = self.assign(node, into);
        self.is_in_overrides = true;
        fitted
    }

    /// What the hooks make of a default value and these overrides, if they take them.
    fn migrated(
        &mut self,
        body: &'static Struct,
        older: &[Older],
        saved: Saved<'_>,
    ) -> Result<Option<Value>> {
        let (mut value, first) = (self.fresh(body.ty())?, self.piece_count());
        let mut seen = vec![false; body.properties().len()];
        self.is_in_overrides = true;
        let older = (older, Some(Absent::Default));
        let result = self.migrate_fields(body, older, saved, &mut seen, value.as_mut());
        self.is_in_overrides = false;
        self.retain_pieces(first, &|_| false);
        match result {
            Err(error) if error.kind() == ErrorKind::LimitExceeded => Err(error),
            result => Ok(result.ok().map(|()| value)),
        }
    }

    /// Marks the properties whose migrated values depend on the removed fields in `saved`. A hook
    /// also writes other fields, so it is run again without those. It is
    /// run with others as well, since an override may be the very zero that stands in for none.
    fn find_migrated(
        &mut self,
        body: &'static Struct,
        saved: Saved<'_>,
        depends: &mut [bool],
    ) -> Result<()> {
        let older = self.older_levels(body, saved)?;
        let saved = Vec::from_iter(saved.iter().filter(|it| !it.0.starts_with('$')).cloned());
        let Some(with) = self.migrated(body, &older, &saved)? else { return Ok(()) };
        let others = altered(&saved, Altering::Numbers);
        let without =
            self.migrated(body, &older, &[])?.map_or_else(|| self.fresh(body.ty()), Ok)?;
        for other in self.migrated(body, &older, &others)?.into_iter().chain([without]) {
            let [with, other] = [&with, &other].map(|it| it.as_ref().as_struct());
            for (property, depends) in body.properties().iter().zip(&mut *depends) {
                *depends |=
                    with.and_then(|it| it.get(property)) != other.and_then(|it| it.get(property));
            }
        }
        Ok(())
    }

    /// The overrides of an object whose record has been read over the values of `defaults`, and has
    /// given `values`; and the places whose values did not fit.
    pub(crate) fn overrides(
        &mut self,
        record: &Node<'_>,
        defaults: ObjectId,
        values: ValueRef<'_>,
        has_losses: bool,
    ) -> Result<(Vec<Override>, Vec<FieldPath>)> {
        let mut search = Search { has_losses, ..Search::default() };
        if let (Node::Record(saved), Some(values)) = (record, values.as_struct()) {
            let start = self
                .heap()
                .and_then(|heap| heap.object(defaults))
                .filter(|_| !saved.is_empty())
                .map(ValueRef::to_value);
            // The reading has made the notes already.
            self.aside(&mut |this| {
                search.fields(this, saved, start.as_ref().map(Value::as_ref), values)
            })?;
        }
        Ok((search.found, search.lost))
    }
}

#[derive(Default)]
struct Search {
    path: Vec<&'static Property>,
    found: Vec<Override>,
    lost: Vec<FieldPath>,
    /// Some of the values may not have been stored.
    has_losses: bool,
}

impl Search {
    fn fields(
        &mut self,
        loader: &mut Loader<'_>,
        saved: Saved<'_>,
        start: Option<ValueRef<'_>>,
        values: StructRef<'_>,
    ) -> Result<()> {
        let (body, start) = (values.struct_type(), start.and_then(|it| it.unboxed().as_struct()));
        let mut is_migrated = !loader.older_levels(body, saved)?.is_empty();
        // A removed field that has come back is an override again.
        let mut records = vec![saved];
        for (_, node) in saved.iter().filter(|(name, _)| name == key::UNKNOWN) {
            let Node::List(groups) = node else { continue };
            for group in groups {
                let Node::Record(group) = group else { continue };
                let Ok(older) = loader.older_levels(body, group) else { continue };
                is_migrated |= !older.is_empty();
                records.push(group);
            }
        }
        let mut seen = vec![false; body.properties().len()];
        for (name, node) in
            records.iter().copied().flatten().filter(|(name, _)| !name.starts_with('$'))
        {
            let Found::Property(index) = loader.find_field(body.ty(), body.properties(), name)?
            else {
                continue;
            };
            let property = &body.properties()[index];
            let value = values.get(property).filter(|_| !std::mem::replace(&mut seen[index], true));
            let Some(value) = value.map(ValueRef::unboxed) else { continue };
            self.path.push(property);
            let start = start.and_then(|it| it.get(property));
            let is_converted = is_migrated && start.map(ValueRef::unboxed) != Some(value);
            self.value(loader, node, start, value, is_converted)
                .map_err(|error| error.in_field(property.name()))?;
            self.path.pop();
        }
        // What a `migrate` hook has made of such a field is an override too.
        if is_migrated {
            let mut depends = vec![false; seen.len()];
            for record in &records[1..] {
                loader.find_migrated(body, record, &mut depends)?;
            }
            for (index, property) in body.properties().iter().enumerate() {
                if depends[index] && !seen[index] {
                    self.found.push(Override::whole(&[&self.path[..], &[property]].concat()));
                }
            }
        }
        Ok(())
    }

    fn value(
        &mut self,
        loader: &mut Loader<'_>,
        node: &Node<'_>,
        start: Option<ValueRef<'_>>,
        value: ValueRef<'_>,
        is_converted: bool,
    ) -> Result<()> {
        if let (Node::Record(saved), Some(fields)) = (node, separate_fields(node, value)) {
            return self.fields(loader, saved, start, fields);
        }
        let list =
            node.field(key::ADDED).map(|_| list_override(node, value)).transpose()?.flatten();
        // In place of a value that was lost, the base's is better than the default of the class.
        if self.has_losses
            && !is_converted
            && list.is_none()
            && !super::collections::can_be_null(value.ty())
        {
            let mut trial = loader.fresh(value.ty())?;
            if !loader.assign(node, trial.as_mut())? {
                self.lost.push(self.path.clone());
                return Ok(());
            }
        }
        self.found.push(Override { path: self.path.clone(), list });
        Ok(())
    }
}
