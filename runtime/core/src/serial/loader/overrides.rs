//! Finding which values a file overrides, in the record of an object that inherits.

use super::{Found, Loader};
use crate::error::Result;
use crate::heap::{ListOverride, Override, SubobjectKey, inline_elements};
use crate::reflect::{
    ClassFlags, Kind, ObjectId, Property, PropertyFlags, StructRef, Value, ValuePart, ValueRef,
};
use crate::serial::fault;
use crate::serial::node::{Node, Saved, key};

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

impl Loader<'_> {
    /// The overrides of an object whose record has been read over the values of `defaults`, and has
    /// given `values`.
    pub(crate) fn overrides(
        &mut self,
        record: &Node<'_>,
        defaults: ObjectId,
        values: ValueRef<'_>,
        has_losses: bool,
    ) -> Result<Vec<Override>> {
        let mut found = Vec::new();
        if let (Node::Record(saved), Some(values)) = (record, values.as_struct()) {
            let mut search = Search { path: Vec::new(), found: &mut found, has_losses };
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
        Ok(found)
    }
}

struct Search<'a> {
    path: Vec<&'static Property>,
    found: &'a mut Vec<Override>,
    /// Some of the values may not have been stored.
    has_losses: bool,
}

impl Search<'_> {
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
        let (mut seen, mut has_old_fields) = (vec![false; body.properties().len()], false);
        for (name, node) in records.into_iter().flatten().filter(|(name, _)| !name.starts_with('$'))
        {
            let Found::Property(index) = loader.find_field(body.ty(), body.properties(), name)?
            else {
                has_old_fields = true;
                continue;
            };
            let property = &body.properties()[index];
            has_old_fields |= property.flags().contains(PropertyFlags::DEPRECATED);
            let value = values.get(property).filter(|_| !std::mem::replace(&mut seen[index], true));
            let Some(value) = value.map(ValueRef::unboxed) else { continue };
            self.path.push(property);
            let start = start.and_then(|it| it.get(property));
            let is_converted = is_migrated && start.map(ValueRef::unboxed) != Some(value);
            self.value(loader, node, start, value, is_converted)
                .map_err(|error| error.in_field(property.name()))?;
            self.path.pop();
        }
        // What a `migrate` hook has made of an override is one too.
        if is_migrated && has_old_fields {
            let fresh = loader.fresh(body.ty())?;
            let start = start.or(fresh.as_ref().as_struct());
            for ((property, value), _) in values.fields().zip(seen).filter(|(_, seen)| !seen) {
                if start.and_then(|it| it.get(property)) != Some(value) {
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
                return Ok(());
            }
        }
        self.found.push(Override { path: self.path.clone(), list });
        Ok(())
    }
}
