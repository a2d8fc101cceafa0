//! Comparing saved versions with today's, and running the hooks of those that are older.

use std::collections::BTreeSet;

use super::Loader;
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Struct, Type, Value, ValueMut};
use crate::serial::layout::{Layout, Level, lineage};
pub(super) use crate::serial::migrate::ALL_FIELDS;
use crate::serial::migrate::{Absent, OldFields};
use crate::serial::node::{Node, Saved, excerpt};
use crate::serial::report::{NoteKind, Notes, Report, Tolerance};
use crate::serial::sample::Sample;
use crate::serial::{fault, key};

/// A level of a hierarchy, and the older version of it that a file has.
pub(crate) type Older = (&'static Level, u32);

/// The state of the `migrate` hooks of one file.
#[derive(Default)]
pub(crate) struct Hooks {
    /// How many records have been migrated.
    pub(crate) count: usize,
    /// Without one, the hooks do not run on a record of overrides. Their `reads` are repeated.
    pub(super) sample: Option<Sample>,
    /// Whether the hooks add to `reads` and `unknown_fields`.
    pub(super) is_logging: bool,
    /// By the owner of the hook: the name of a field, and its type unless it was discarded.
    pub(crate) reads: Vec<(&'static Struct, String, Option<&'static Type>)>,
    /// Those that a sample has stood in for.
    pub(super) unknown_fields: BTreeSet<String>,
}

impl Loader<'_> {
    /// The levels of `body` that `saved` has an older version of. Fails if it has a newer one.
    pub(crate) fn older_levels(
        &mut self,
        body: &'static Struct,
        saved: Saved<'_>,
    ) -> Result<Vec<Older>> {
        // A live object may be of a base or a subclass of the class that was saved.
        let saved_as = self.saved_as.filter(|_| body.as_class().is_some()).unwrap_or(body);
        let levels = Layout::of(body).levels.iter();
        let levels = levels.filter(|level| saved_as.is_a(level.owner));
        let mut older: Vec<Older> = levels.map(|level| (level, 0)).collect();
        let mut unknown_base = None;
        for (name, node) in saved {
            let Some(rest) = name.strip_prefix(key::VERSION) else { continue };
            let owner = match rest.strip_prefix(':') {
                Some(path) if let Some(base) = self.generic_base(body, path) => Ok(base),
                Some(path) => self.find_type(path, body.as_class().is_some())?.map_err(|_| path),
                None if rest.is_empty() => Ok(saved_as),
                None => continue,
            };
            unknown_base = unknown_base.or(owner.err());
            let Some(owner) = owner.ok().filter(|&owner| body.is_a(owner)) else { continue };
            let version = node.integer().and_then(|it| u64::try_from(it).ok());
            let version = version
                .ok_or_else(|| fault::damaged(format_args!("a version is {}", node.describe())))?;
            let level = older.iter_mut().find(|(level, _)| level.owner == owner);
            let known = level.as_ref().map_or(0, |(level, _)| level.version);
            if version > known.into() {
                return Err(fault::newer_version(format_args!("`{owner}`"), version, known.into()));
            }
            level.into_iter().for_each(|(_, saved)| *saved = version as u32);
        }
        older.retain(|(level, saved)| *saved < level.version);
        if let Some(path) = unknown_base {
            self.doubt_bases(saved_as, path, &mut older)?;
        }
        Ok(older)
    }

    /// The base of `body` that is an instance of the generic struct at `path`. All have one version.
    fn generic_base(&self, body: &'static Struct, path: &str) -> Option<&'static Struct> {
        let path = self.redirects.type_path(path);
        lineage(body).find(|base| crate::registry().is_instance_of(base, &path))
    }

    /// The file has a version for the unknown base `path`, which a base of `body` that it has none
    /// for may once have been called. That one's hook would then convert converted values.
    #[cold]
    fn doubt_bases(&mut self, body: &Struct, path: &str, older: &mut Vec<Older>) -> Result<()> {
        let is_in_doubt = |&mut (level, version): &mut Older| {
            version == 0 && level.owner != body && level.hook().is_some()
        };
        for (level, _) in older.extract_if(.., is_in_doubt) {
            let (owner, path) = (level.owner, excerpt(path));
            let message = format!(
                "`{owner}` was not migrated, as the file gives a version for the unknown base \
                 `{path}` instead; if that is its old name, use `renamed_from` or a redirect"
            );
            self.lose(NoteKind::Mismatch, owner.ty(), Error::new(ErrorKind::NotFound, message))?;
        }
        Ok(())
    }

    /// Runs `read` with notes of its own, and returns them.
    pub(crate) fn aside(
        &mut self,
        read: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<Report> {
        let fresh = Notes::new(Tolerance::Losses, self.budget.limits.repeats);
        let outer = std::mem::replace(&mut self.notes, fresh);
        let result = read(self);
        let notes = std::mem::replace(&mut self.notes, outer);
        result.map(|()| notes.finish())
    }

    /// Loads what fits, runs the hooks, and reports the losses that no hook read.
    pub(crate) fn migrate(
        &mut self,
        body: &'static Struct,
        older: &[Older],
        saved: Saved<'_>,
        mut into: ValueMut<'_>,
    ) -> Result<()> {
        let mut seen = vec![false; body.properties().len()];
        let absent = match self.is_in_overrides {
            true => self.hooks.sample.map(Absent::Sampled),
            false => Some(Absent::Error),
        };
        self.migrate_fields(body, (older, absent), saved, &mut seen, into.reborrow())?;
        let kept_apart = saved.iter().find(|(name, _)| name == key::UNKNOWN);
        kept_apart.map_or(Ok(()), |(_, node)| self.revive(node, &mut seen, into))
    }

    /// The same, without `$unknown`. Without `absent`, the hooks do not run.
    pub(crate) fn migrate_fields(
        &mut self,
        body: &'static Struct,
        (older, absent): (&[Older], Option<Absent>),
        saved: Saved<'_>,
        seen: &mut [bool],
        mut into: ValueMut<'_>,
    ) -> Result<()> {
        // `origins` has the field that each recorded piece is of.
        let (first, mut held, mut origins) = (self.piece_count(), Vec::new(), Vec::new());
        for index in 0..saved.len() {
            let field = if saved[index].0 == key::UNKNOWN { &[] } else { &saved[index..=index] };
            held.push(
                self.aside(&mut |this| {
                    this.fields(field, body.properties(), seen, into.reborrow())
                })?,
            );
            origins.resize(self.piece_count() - first, index);
        }
        let (before, mut was_read) =
            (self.piece_hashes(first, into.as_ref()), vec![false; saved.len()]);
        for &(level, version) in older {
            self.run_hook(level, (version, absent), saved, &mut was_read, into.reborrow())?;
        }
        // What a hook has moved or converted cannot go back to where it was.
        let after = self.piece_hashes(first, into.as_ref());
        self.retain_pieces(first, &|at| !was_read[origins[at]] && before[at] == after[at]);
        for (index, notes) in held.into_iter().enumerate() {
            if !was_read[index] {
                self.notes.absorb(notes)?;
            }
        }
        Ok(())
    }

    /// Runs the hook of each level, and says which of `saved` they read or discarded.
    pub(crate) fn run_hooks(
        &mut self,
        older: &[Older],
        saved: Saved<'_>,
        mut into: ValueMut<'_>,
    ) -> Result<Vec<bool>> {
        let mut was_read = vec![false; saved.len()];
        for &(level, version) in older {
            self.run_hook(
                level,
                (version, Some(Absent::Error)),
                saved,
                &mut was_read,
                into.reborrow(),
            )?;
        }
        Ok(was_read)
    }

    fn run_hook(
        &mut self,
        level: &Level,
        (version, absent): (u32, Option<Absent>),
        saved: Saved<'_>,
        was_read: &mut [bool],
        into: ValueMut<'_>,
    ) -> Result<()> {
        let Some(hook) = level.hook() else { return Ok(()) };
        let (owner, now, mut held) = (level.owner, level.version, Vec::new());
        self.hooks.count += 1;
        let reads = if absent.is_none() { self.hooks.reads.clone() } else { Vec::new() };
        let (is_logging, is_whole) = (self.hooks.is_logging, absent.is_some());
        let take = &mut |index: usize, into: Option<ValueMut<'_>>| {
            let ((name, node), ty) = (&saved[index], into.as_ref().map(ValueMut::ty));
            if let Some(mut into) = into {
                held.push(self.aside(&mut |this| {
                    let is_record = is_whole && matches!(node, Node::Record(_));
                    let whole = is_record.then(|| this.whole_field(into.ty(), saved, name));
                    let whole = whole.transpose()?.flatten();
                    let fitted = this.assign_field(whole.as_ref().unwrap_or(node), into.reborrow());
                    this.expect_fit(fitted)
                })?);
            }
            if is_logging && !self.hooks.reads.iter().any(|it| it.0 == owner && it.1 == *name) {
                self.hooks.reads.push((owner, name.to_string(), ty));
            }
            was_read[index] = true;
            Ok(())
        };
        let value =
            into.as_struct().and_then(|body| body.upcast(owner)).expect("a level is a base");
        let result = if let Some(absent) = absent {
            let start = matches!(absent, Absent::Sampled(_)).then(|| value.as_ref().to_value());
            let (start, sampled) = (start.as_ref().map(Value::as_ref), Default::default());
            let mut old = OldFields { version, saved, absent, sampled, take, start };
            let result = hook(value, &mut old);
            let sampled = old.sampled.into_inner();
            self.hooks.unknown_fields.extend(sampled.into_iter().filter(|_| is_logging));
            result
        } else {
            reads.into_iter().filter(|it| it.0 == owner).try_for_each(|(_, name, ty)| {
                let Some(index) = saved.iter().position(|it| it.0 == name) else { return Ok(()) };
                take(index, ty.map(Value::default_of).as_mut().map(Value::as_mut))
            })
        };
        result
            .map_err(|it| it.context(format_args!("migrating `{owner}` from version {version}")))?;
        held.into_iter().try_for_each(|notes| self.notes.absorb(notes))?;
        let words = format!("`{owner}` was migrated from version {version} to {now}");
        self.notes.add(NoteKind::Migrated, &words, || Error::other(&words))
    }
}
