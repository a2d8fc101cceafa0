//! Loading `$unknown`: the removed fields that a save kept apart, each group with its own versions.

use super::Loader;
use super::recorder::versions_in;
use super::records::part_at;
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Struct, Value, ValueMut};
use crate::serial::migrate::Absent;
use crate::serial::node::{Node, Saved, excerpt};
use crate::serial::{NoteKind, fault};

impl Loader<'_> {
    /// Loads the groups in `node` over a struct whose other fields are loaded and migrated.
    #[cold]
    pub(crate) fn revive(
        &mut self,
        node: &Node<'_>,
        seen: &mut [bool],
        mut into: ValueMut<'_>,
    ) -> Result<()> {
        let damaged = || fault::damaged("`$unknown` must be a list of records, in a struct");
        let (Node::List(groups), Some(body)) = (node, into.ty().as_struct()) else {
            return Err(damaged());
        };
        for group in groups {
            let Node::Record(saved) = group else { return Err(damaged()) };
            let first = self.piece_count();
            self.revive_group(body, saved, seen, into.reborrow())?;
            self.date_pieces(first, &versions_in(saved));
        }
        Ok(())
    }

    /// The hooks have had the struct's other fields long ago, and must not convert them twice. So they
    /// run on a default value, once with the group and once without, and the difference is taken.
    fn revive_group(
        &mut self,
        body: &'static Struct,
        saved: Saved<'_>,
        seen: &mut [bool],
        mut into: ValueMut<'_>,
    ) -> Result<()> {
        let (first, default) = (self.piece_count(), self.fresh(body.ty())?);
        let (mut with, mut without) = (default.clone(), default.clone());
        let mut is_given = vec![false; seen.len()];
        let notes = self.aside(&mut |this| {
            let older = this.older_levels(body, saved)?;
            let older = (&older[..], Some(Absent::Default));
            this.aside(&mut |this| {
                this.migrate_fields(body, older, &[], &mut [], without.as_mut())
            })?;
            this.migrate_fields(body, older, saved, &mut is_given, with.as_mut())
        });
        let mut notes = match notes {
            Ok(notes) => notes,
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
            Err(error) => {
                self.retain_pieces(first, &|_| false);
                return self.leave_unknown(body, saved, error.message());
            }
        };

        let hashes = self.piece_hashes(first, with.as_ref());
        let mut is_revived = false;
        for (index, property) in body.properties().iter().enumerate() {
            let part = |value: &Value| value.as_ref().as_struct()?.get(property).map(Value::from);
            if is_given[index] || part(&with) != part(&without) {
                let mut own = part_at(into.reborrow(), index);
                // Any other value was written later.
                if !seen[index] || Some(own.as_ref().to_value()) == part(&default) {
                    own.swap(part_at(with.as_mut(), index))?;
                    (seen[index], is_revived) = (true, true);
                }
            }
        }
        let now = self.piece_hashes(first, into.as_ref());
        self.retain_pieces(first, &|at| hashes[at] == now[at]);
        notes.retain(|note| is_revived || note.is_loss());
        self.notes.absorb(notes)
    }

    /// A newer version saved the group, or a hook cannot take it. It stays as it is.
    fn leave_unknown(&mut self, body: &Struct, saved: Saved<'_>, reason: &str) -> Result<()> {
        for (name, node) in saved.iter().filter(|(name, _)| !name.starts_with('$')) {
            let detail = || {
                let message = format!("this removed field of `{body}` stays unknown: {reason}");
                Error::new(ErrorKind::NotFound, message).in_field(excerpt(name))
            };
            self.notes.add(NoteKind::UnknownProperty, format_args!("{body}.{name}"), detail)?;
            if self.is_recording() {
                self.record_removed(name, node, 0)?;
            }
        }
        Ok(())
    }
}
