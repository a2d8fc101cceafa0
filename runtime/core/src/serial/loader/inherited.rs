//! Running `migrate` hooks for an object whose record has only overrides.
//!
//! A hook may combine an override with a field that the object inherits. So it is given the record
//! that a full save would have had: the overrides, and under them the old records of the bases.
//! Where a base has been saved in another version since, the hook is tried with [`Sample`] values
//! for what the object inherits, and the load is refused if those change one of its overrides.

use super::Loader;
use super::migrate::ALL_FIELDS;
use super::overrides::{Altering, altered};
use super::recorder::versions_in;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{FieldPath, FirstPanic, copy_at, differing_fields, path_text};
use crate::reflect::{ClassFlags, Kind, Property, PropertyFlags, Struct, Type, Value};
use crate::serial::node::{Fields, Node, Saved, key};
use crate::serial::sample::Sample;

/// A part of a record of overrides that is migrated on its own.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// The class has a hook to run.
    Object,
    Property(&'static Property),
}

/// What an object inherits in one [`Scope`].
pub(crate) struct Inherited<'a> {
    /// What its bases saved, nearest first, or nothing if that is not known.
    pub(crate) saved: Vec<Fields<'a>>,
    /// Their values of today, unless one is missing.
    pub(crate) present: Option<&'a Value>,
}

/// The values that the hooks have made, and those among them that depend on the overrides.
pub(crate) struct Migrated {
    pub(crate) values: Value,
    pub(crate) overridden: Vec<FieldPath>,
}

type Field<'a> = (std::borrow::Cow<'a, str>, Node<'a>);

fn is_field((name, _): &&Field<'_>) -> bool {
    !name.starts_with('$')
}

/// `saved` without the values that are kept beside the overrides, at any depth.
pub(crate) fn without_kept<'a>(saved: Saved<'a>) -> Fields<'a> {
    let fields = saved.iter().filter(|it| it.0 != key::UNKNOWN && it.0 != key::INHERITED);
    Vec::from_iter(fields.map(|(name, node)| match node {
        Node::Record(inner) => (name.clone(), Node::Record(without_kept(inner))),
        _ => (name.clone(), node.clone()),
    }))
}

impl Loader<'_> {
    /// The struct and its fields, if `node` overrides those of a `ty` one by one.
    fn partial_struct<'a, 'n>(
        &mut self,
        ty: &'static Type,
        node: &'a Node<'n>,
    ) -> Option<(&'static Struct, &'a [Field<'n>])> {
        let Node::Record(saved) = node else { return None };
        let body = match (ty.kind(), node.field(key::PARTIAL).and(node.field(key::TYPE))) {
            (Kind::Box(inner), _) => return self.partial_struct(inner, node),
            (_, Some(Node::Str(path))) => self.find_type(path, false).ok()?.ok()?,
            _ => ty.as_struct().filter(|it| !it.flags().contains(ClassFlags::ATOMIC))?,
        };
        Some((body, saved))
    }

    fn has_hook_to_run(&mut self, body: &'static Struct, saved: Saved<'_>) -> bool {
        // Reading the record reports any error.
        self.older_levels(body, saved).is_ok_and(|it| it.iter().any(|it| it.0.hook().is_some()))
    }

    fn scopes_of(&mut self, body: &'static Struct, saved: Saved<'_>) -> Vec<Scope> {
        if self.has_hook_to_run(body, saved) {
            return vec![Scope::Object];
        }
        let records = saved.iter().filter(|it| matches!(it.1, Node::Record(_)));
        Vec::from_iter(records.filter(is_field).filter_map(|(name, node)| {
            let property = self.peek_property(body, name)?;
            let (body, saved) = self.partial_struct(property.ty(), node)?;
            (!self.scopes_of(body, saved).is_empty()).then_some(Scope::Property(property))
        }))
    }

    /// Where hooks have to run on the overrides in `saved`.
    pub(crate) fn scopes(&mut self, body: &'static Struct, saved: Saved<'_>) -> Result<Vec<Scope>> {
        let mut scopes = Vec::new();
        self.aside(&mut |this| {
            scopes = this.scopes_of(body, saved);
            Ok(())
        })?;
        Ok(scopes)
    }

    /// The versions of a record, and its fields in `scope`.
    pub(crate) fn within<'a>(
        &self,
        scope: Scope,
        body: &'static Struct,
        saved: Saved<'a>,
    ) -> Fields<'a> {
        let mut fields = without_kept(saved);
        if let Scope::Property(property) = scope {
            fields.retain(|it| {
                !is_field(&it) || self.peek_property(body, &it.0).is_some_and(|it| it == property)
            });
        }
        fields
    }

    /// `own` with the fields that it inherits from `base`, unless their versions differ.
    fn merged<'a>(
        &mut self,
        body: &'static Struct,
        own: &[Field<'a>],
        base: &[Field<'a>],
    ) -> Option<Fields<'a>> {
        let [own_versions, base_versions] = [own, base].map(versions_in);
        if own_versions.len() != base_versions.len()
            || !own_versions.iter().all(|it| base_versions.contains(it))
        {
            return None;
        }
        let mut fields = own.to_vec();
        for (name, node) in base.iter().filter(is_field) {
            let property = self.peek_property(body, name);
            let is_it = |own: &str| {
                own == name || property.is_some() && self.peek_property(body, own) == property
            };
            match (own.iter().position(|it| is_it(&it.0)), property) {
                (Some(at), Some(property)) => {
                    fields[at].1 = self.merged_value(property.ty(), &own[at].1, node)?;
                }
                (None, _) if property.is_none_or(Property::is_copied) => {
                    fields.push((name.clone(), node.clone()));
                }
                _ => {}
            }
        }
        // Only the hook that reads a removed field knows whether that was a struct.
        fields.push((key::INHERITED.into(), Node::Record(base.to_vec())));
        Some(fields)
    }

    fn merged_value<'a>(
        &mut self,
        ty: &'static Type,
        own: &Node<'a>,
        base: &Node<'a>,
    ) -> Option<Node<'a>> {
        let parts = self.partial_struct(ty, own).filter(|_| own.field(key::INHERITED).is_none());
        let Some((body, saved)) = parts else { return Some(own.clone()) };
        let Node::Record(inherited) = base else { return None };
        let path = |node: &Node<'a>| match node.field(key::TYPE) {
            Some(Node::Str(path)) => Some(path.clone()),
            _ => None,
        };
        (path(own) == path(base)).then(|| self.merged(body, saved, inherited))?.map(Node::Record)
    }

    /// The field `name` of `saved` as a hook should read it into a `ty`: with all that it inherits.
    pub(super) fn whole_field<'a>(
        &mut self,
        ty: &'static Type,
        saved: &[Field<'a>],
        name: &str,
    ) -> Result<Option<Node<'a>>> {
        let field = |name| saved.iter().find(|it| it.0 == name).map(|it| &it.1);
        let Some(own) = field(name) else { return Ok(None) };
        let base = match field(key::INHERITED) {
            Some(Node::Record(base)) => self.whole_field(ty, base, name)?,
            _ => None,
        };
        let whole = match &base {
            Some(Node::List(inherited)) if inherited.is_empty() => Some(own.clone()),
            _ if own.field(key::ADDED).is_some() => None,
            Some(base) => self.merged_value(ty, own, base),
            None => Some(own.clone()),
        };
        let message = "the object overrides a part of this value, which a hook cannot join with the \
                       inherited part; use `renamed_from` for the field, or reset the override";
        whole.ok_or_else(|| Error::new(ErrorKind::DataLoss, message)).map(Some)
    }

    /// Reads `saved` over `start`, with no notes. With a `sample` it is a record of overrides.
    fn run(&mut self, start: &Value, saved: Saved<'_>, sample: Option<Sample>) -> Result<Value> {
        let (mut values, record) = (start.clone(), Node::Record(saved.to_vec()));
        (self.is_in_overrides, self.hooks.sample) = (sample.is_some(), sample);
        let read = self.aside(&mut |this| this.assign(&record, values.as_mut()).map(drop));
        (self.is_in_overrides, self.hooks.sample) = (false, None);
        read.map(|_| values)
    }

    /// The same with values that no file has had, which a hook may refuse, or panic on.
    fn attempt(
        &mut self,
        start: &Value,
        saved: Saved<'_>,
        sample: Option<Sample>,
    ) -> Result<Option<Value>> {
        let mut result = None;
        self.aside(&mut |this| {
            result = FirstPanic::default().catch(|| this.run(start, saved, sample));
            Ok(())
        })?;
        (self.is_in_overrides, self.hooks.sample) = (false, None);
        match result {
            Some(Err(error)) if error.kind() == ErrorKind::LimitExceeded => Err(error),
            result => Ok(result.and_then(Result::ok)),
        }
    }

    /// Reads a record of overrides over `start`. Its hooks do not run, but their reads are repeated.
    pub(crate) fn read_overrides(
        &mut self,
        record: &Node<'_>,
        start: &Value,
        has_notes: bool,
    ) -> Result<Value> {
        let mut values = start.clone();
        let mut read = |this: &mut Self| this.assign(record, values.as_mut()).map(drop);
        self.is_in_overrides = true;
        let read = if has_notes { read(self) } else { self.aside(&mut read).map(drop) };
        self.is_in_overrides = false;
        read.map(|()| values)
    }

    /// Migrates `own`, which is one scope of a record. It is `None` if that overrides nothing.
    pub(crate) fn migrate_overrides(
        &mut self,
        own: Saved<'_>,
        defaults: &Value,
        inherited: &Inherited<'_>,
    ) -> Result<Option<Migrated>> {
        if !own.iter().any(|it| is_field(&it)) {
            return Ok(None);
        }
        let body = defaults.ty().as_struct().expect("an object's values are a struct");
        // What differs with one of these depends on the overrides. The record without any is not
        // enough, since an override may equal the base.
        let others = [Altering::Away, Altering::Numbers, Altering::All].map(|it| altered(own, it));
        let (mut records, mut whole) = (inherited.saved.iter().rev().cloned(), Vec::new());
        self.aside(&mut |this| {
            let base = records
                .next()
                .and_then(|top| records.try_fold(top, |base, own| this.merged(body, &own, &base)));
            let all = std::iter::once(own).chain(others.iter().map(Vec::as_slice));
            let all = all.map(|it| this.merged(body, it, base.as_ref()?));
            whole = all.collect::<Option<_>>().unwrap_or_default();
            Ok(())
        })?;
        let Some((with, others)) = whole.split_first() else {
            return self
                .migrate_with_samples((own, &others), defaults, inherited.present)
                .map(Some);
        };
        let values = self.logging(|this| this.run(defaults, with, None))?;
        let mut overridden = Vec::new();
        for other in others {
            add_differences(
                &mut overridden,
                &values,
                self.attempt(defaults, other, None)?.as_ref(),
            );
        }
        overridden.retain(|path| path.iter().all(|it| it.is_copied()));
        Ok(Some(Migrated { values, overridden }))
    }

    fn logging<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        self.hooks.is_logging = true;
        let result = run(self);
        self.hooks.is_logging = false;
        result
    }

    fn migrate_with_samples(
        &mut self,
        (own, others): (Saved<'_>, &[Fields<'_>]),
        defaults: &Value,
        present: Option<&Value>,
    ) -> Result<Migrated> {
        let (base, mut first) = (present.unwrap_or(defaults), None::<Value>);
        let (mut written, mut overridden, mut unsteady) = Default::default();
        self.hooks.unknown_fields.clear();
        for sample in Sample::all() {
            // The base still has its old value in a field that is saved, and that no hook writes.
            add_differences(&mut written, base, self.attempt(base, own, Some(sample))?.as_ref());
            let (mut start, mut sampled) = (base.clone(), base.clone());
            sample.store("", sampled.as_mut());
            for path in differing_fields(base.as_ref(), sampled.as_ref()) {
                if present.is_none() && path.iter().all(|it| it.is_copied())
                    || path.iter().any(|it| it.flags().contains(PropertyFlags::DEPRECATED))
                    || overlaps(&written, &path)
                {
                    copy_at(start.as_mut(), sampled.as_ref(), &path);
                }
            }
            let with = self.logging(|this| this.attempt(&start, own, Some(sample)))?;
            let Some(with) = with else { continue };
            for other in others {
                let other = self.attempt(&start, other, Some(sample))?;
                add_differences(&mut overridden, &with, other.as_ref());
            }
            add_differences(&mut unsteady, &with, first.as_ref());
            overridden.retain(|path| path.iter().all(|it| it.is_copied()));
            let is_unknown = |path: &&FieldPath| {
                overlaps(&unsteady, path) || self.hooks.unknown_fields.contains(ALL_FIELDS)
            };
            if let Some(path) = overridden.iter().find(is_unknown) {
                return Err(self.cannot_migrate(present.is_some()).in_field(path_text(path)));
            }
            first.get_or_insert(with);
        }
        let mut values = first.ok_or_else(|| self.cannot_migrate(present.is_some()))?;
        unsteady.iter().for_each(|path| copy_at(values.as_mut(), base.as_ref(), path));
        Ok(Migrated { values, overridden })
    }

    #[cold]
    fn cannot_migrate(&self, has_base: bool) -> Error {
        let names = self.hooks.unknown_fields.iter().filter(|&it| it != ALL_FIELDS);
        let names = Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ");
        let names = if names.is_empty() { names } else { format!(" (it reads {names})") };
        let why = if has_base { "has no file of that version" } else { "is missing" };
        let message = format!(
            "a `migrate` hook needs old values that the object inherits{names}, and its base {why}; \
             load and save this package with the base's old file in place, or add those fields to \
             the object's record"
        );
        Error::new(ErrorKind::DataLoss, message)
    }
}

fn overlaps(paths: &[FieldPath], path: &[&Property]) -> bool {
    paths.iter().any(|it| it.iter().zip(path).all(|(a, b)| a == b))
}

/// Adds the fields in which two values differ, so that no path starts with another.
fn add_differences(paths: &mut Vec<FieldPath>, a: &Value, b: Option<&Value>) {
    for path in b.into_iter().flat_map(|b| differing_fields(a.as_ref(), b.as_ref())) {
        paths.retain(|it| !it.starts_with(&path));
        if !overlaps(paths, &path) {
            paths.push(path);
        }
    }
}
