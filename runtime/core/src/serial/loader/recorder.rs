//! Recording where the values of one object did not find a place.
//!
//! The fast readers know nothing of this. An object that they read with a loss is read once more
//! from its tree, with a [`Recorder`]. Each piece that is recorded says how many losses it makes up
//! for, so a loss that nothing here expects leaves the object's data counted as not kept.

use foldhash::HashMap;

use super::{Fitted, Link, Loader};
use crate::error::{ErrorKind, Result};
use crate::reflect::{Kind, ObjectId, Property, Value, ValueMut, ValueRef, View};
use crate::serial::layout::{Filter, Layout, core_of};
use crate::serial::node::{Node, Saved, key};
use crate::serial::report::Losses;
use crate::serial::unknown::{
    ElementHash, Elements, Entries, Entry, Fields, Kept, LeftOut, RemovedField, Source, Unplaced,
    Versions, hash_of, owner_of,
};

/// What a load needs in order to keep unknown data.
#[derive(Default)]
pub(crate) struct Keeping {
    pub(crate) source: Source,
    /// The place of each stand-in in [`Loader::skipped`].
    pub(crate) stand_ins: HashMap<ObjectId, usize>,
    pub(super) recorder: Option<Box<Recorder>>,
}

#[derive(Default)]
pub(super) struct Recorder {
    /// The value that is being read.
    frame: Frame,
    /// The values around it, outermost first.
    outer: Vec<Frame>,
    /// A reference leads to an object that has no stand-in.
    has_broken_reference: bool,
}

#[derive(Default)]
struct Frame {
    /// The parts that have been read, and not yet given a place.
    read: Vec<ReadPart>,
    /// Each with the number of losses that it makes up for.
    pieces: Vec<(Piece, usize)>,
    /// How many elements or entries the file has given, and how many of them were stored.
    given: usize,
    stored: usize,
    /// The properties that the file has given.
    seen: Vec<&'static str>,
    /// The key of the entry that was just read, if it fits, and whether the entry was stored.
    entry: (Option<Value>, bool),
}

#[derive(Default)]
struct ReadPart {
    unplaced: Option<Unplaced>,
    covered: usize,
    losses: Losses,
}

enum Piece {
    Field(&'static Property, Unplaced),
    Removed(RemovedField),
    Element(usize, Unplaced),
    Entry(Entry),
    LeftOut(LeftOut),
}

pub(crate) fn versions_in(saved: Saved<'_>) -> Versions {
    let versions = saved.iter().filter(|(name, _)| name.starts_with(key::VERSION));
    let number = |node: &Node<'_>| u64::try_from(node.integer()?).ok();
    versions.filter_map(|(name, node)| Some((name.to_string(), number(node)?))).collect()
}

impl Frame {
    fn last_read(&mut self) -> ReadPart {
        self.read.pop().unwrap_or_default()
    }

    /// What was recorded for `value`, which has been stored from `node`.
    fn close(mut self, node: &Node<'_>, value: ValueRef<'_>) -> (Option<Unplaced>, usize) {
        let is_wrapper = matches!(
            value.ty().kind(),
            Kind::Option(_) | Kind::Adapted(_) | Kind::InstancedStruct(_)
        );
        if is_wrapper || node.some_content().is_some() {
            let ReadPart { unplaced, covered, .. } = self.last_read();
            return (unplaced, covered);
        }
        let (mut fields, mut removed, mut elements, mut entries, mut left_out, mut covered) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
        for (piece, count) in self.pieces {
            covered += count;
            match (piece, value.view()) {
                (Piece::Element(index, part), View::Enum(body)) => {
                    fields.push((&body.variant().fields()[index], part));
                }
                (Piece::Field(property, part), _) => fields.push((property, part)),
                (Piece::Removed(field), _) => removed.push(field),
                (Piece::Element(index, part), _) => elements.push((index, part)),
                (Piece::Entry(entry), _) => entries.push(entry),
                (Piece::LeftOut(element), _) => left_out.push(element),
            }
        }
        let unplaced = match value.ty().kind() {
            Kind::Struct(_) | Kind::Enum(_) => {
                let absent = complete(&mut removed, &self.seen, node, value);
                let owner = owner_of(value);
                Unplaced::Fields(Box::new(Fields { owner, parts: fields, removed, absent }))
            }
            Kind::Map(_) | Kind::Set(_) => {
                let mut entries = Entries { loaded: Default::default(), parts: entries, left_out };
                entries.remember_keys(value);
                Unplaced::Entries(Box::new(entries))
            }
            kind => {
                let can_move = !matches!(kind, Kind::Array(_) | Kind::Tuple(_));
                let loaded =
                    (can_move && !elements.is_empty()).then(|| ElementHash::of_each(value));
                let parts = elements;
                Unplaced::Elements(Box::new(Elements { loaded, parts, left_out, is_tidied: false }))
            }
        };
        ((!unplaced.is_empty()).then_some(unplaced), covered)
    }
}

/// Gives removed fields the versions of their record, unless those are today's, and returns what
/// [`Fields::absent`] is.
fn complete(
    removed: &mut [RemovedField],
    seen: &[&str],
    node: &Node<'_>,
    value: ValueRef<'_>,
) -> Box<[&'static str]> {
    let (Some(body), Node::Record(saved), false) =
        (value.ty().as_struct(), node, removed.is_empty())
    else {
        return Box::default();
    };
    let (layout, versions) = (Layout::of(body), versions_in(saved));
    let is_present = |(key, number): &(String, u64)| {
        layout.levels.iter().any(|level| level.key == *key && u64::from(level.version) == *number)
    };
    if versions.len() != layout.levels.len() || !versions.iter().all(is_present) {
        removed.iter_mut().for_each(|field| _ = field.versions.get_or_insert(versions.clone()));
    }
    let names = layout.fields(Filter::default()).iter().map(|field| field.property.name());
    names.filter(|name| !seen.contains(name)).collect()
}

impl Loader<'_> {
    /// Reads again what has been read as `values`. It returns what found no place, and whether that
    /// is all that was lost.
    pub(crate) fn find_unplaced(
        &mut self,
        node: &Node<'_>,
        values: ValueRef<'_>,
    ) -> Result<(Option<Unplaced>, bool)> {
        let (mut scratch, budget) = (Value::default_of(values.ty()), self.budget.clone());
        self.unknown.recorder = Some(Box::default());
        let read = self.aside(&mut |this| this.assign(node, scratch.as_mut()).map(drop));
        let mut recorder = self.unknown.recorder.take().expect("it has just been set");
        // What stays is a part of the tree, which has been accounted for.
        self.budget = budget;
        let ReadPart { mut unplaced, covered, losses } = match read {
            Ok(_) => recorder.frame.last_read(),
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
            // A hook may depend on values that the object started with.
            Err(_) => ReadPart::default(),
        };
        unplaced.iter_mut().for_each(|unplaced| unplaced.remember_fixed(values));
        Ok((unplaced, covered > 0 && covered == losses.all && !recorder.has_broken_reference))
    }

    pub(crate) fn keep(&mut self, node: &Node<'_>) -> Result<Kept> {
        Kept::new(node, self.unknown.source, &mut |reference| self.kept_target(reference))
    }

    /// The object that a reference in a kept value leads to.
    fn kept_target(&mut self, reference: &Node<'_>) -> Result<Option<ObjectId>> {
        if let Some((handle, _)) = self.absent_entry(reference) {
            return Ok(Some(handle).filter(|it| !it.is_null()));
        }
        let link = match reference {
            Node::Import(path) => return self.find_object(path),
            Node::Object(index) => self.links.get(*index as usize).copied().and_then(Link::object),
            _ => None,
        };
        match (link, &mut self.unknown.recorder) {
            (Some((id, _)), _) if let Some(&at) = self.unknown.stand_ins.get(&id) => {
                self.skipped[at].is_held = true;
            }
            (None, Some(recorder)) => recorder.has_broken_reference = true,
            _ => {}
        }
        Ok(link.map(|(id, _)| id))
    }

    #[inline(always)]
    pub(crate) fn is_recording(&self) -> bool {
        self.unknown.recorder.is_some()
    }

    fn recorder(&mut self) -> &mut Recorder {
        self.unknown.recorder.as_mut().expect("the caller found one")
    }

    fn frame(&mut self) -> &mut Frame {
        &mut self.recorder().frame
    }

    /// Reads one part of a value, and records what it did not place.
    #[inline(never)]
    pub(super) fn convert_recording(&mut self, node: &Node<'_>, mut into: ValueMut<'_>) -> Fitted {
        let before = self.notes.losses;
        self.open_frame();
        let fitted = self.convert(node, into.reborrow());
        self.close_frame(node, into.as_ref().unboxed(), before, fitted)
    }

    #[inline(never)]
    fn open_frame(&mut self) {
        let Recorder { frame, outer, .. } = self.recorder();
        outer.push(std::mem::take(frame));
    }

    #[inline(never)]
    fn close_frame(
        &mut self,
        node: &Node<'_>,
        value: ValueRef<'_>,
        before: Losses,
        fitted: Fitted,
    ) -> Fitted {
        let Recorder { frame, outer, .. } = self.recorder();
        let frame = std::mem::replace(frame, outer.pop().expect("it has been opened"));
        let (fitted, losses) = (fitted?, self.notes.losses.since(before));
        let (unplaced, covered) = match fitted {
            _ if losses.all == 0 => (None, 0),
            true => frame.close(node, value),
            false if losses.can_be_kept() => {
                let mut saved = self.keep(node)?;
                let kind = core_of(value.ty()).kind();
                saved.is_weak = matches!(kind, Kind::Weak(_) | Kind::Soft(_) | Kind::Delegate(_));
                (Some(Unplaced::Whole { saved, loaded: hash_of(value) }), losses.all)
            }
            false => (None, 0),
        };
        self.frame().read.push(ReadPart { unplaced, covered, losses });
        Ok(fitted)
    }

    /// What was just read is `property`.
    #[cold]
    pub(super) fn record_field(&mut self, property: &'static Property) {
        let frame = self.frame();
        let ReadPart { mut unplaced, covered, .. } = frame.last_read();
        if let Some(Unplaced::Elements(list)) = &mut unplaced {
            list.is_tidied = property.owner().is_some_and(|owner| owner.is_built_in());
        }
        frame.seen.push(property.name());
        frame.pieces.extend(unplaced.map(|part| (Piece::Field(property, part), covered)));
    }

    /// A field that the type does not have, and which has had its note.
    #[cold]
    pub(crate) fn record_removed(&mut self, name: &str, node: &Node<'_>, at: usize) -> Result<()> {
        let saved = self.keep(node)?;
        let field = RemovedField { name: name.into(), saved, position: at, versions: None };
        self.frame().pieces.push((Piece::Removed(field), 1));
        Ok(())
    }

    /// What was just read from `node` is the next element, or was left out.
    #[cold]
    pub(super) fn record_element(&mut self, node: &Node<'_>, is_stored: bool) -> Result<()> {
        let frame = self.frame();
        let (ReadPart { unplaced, covered, losses }, index) = (frame.last_read(), frame.stored);
        if !is_stored {
            let is_weak = matches!(unplaced, Some(Unplaced::Whole { saved, .. }) if saved.is_weak);
            return self.record_left_out(node, None, losses, is_weak);
        }
        frame.pieces.extend(unplaced.map(|part| (Piece::Element(index, part), covered)));
        (frame.given, frame.stored) = (frame.given + 1, index + 1);
        Ok(())
    }

    /// What was just read is a binding of a multicast delegate, with these losses.
    #[cold]
    pub(super) fn record_binding(&mut self, node: &Node<'_>, losses: Losses) -> Result<()> {
        self.record_left_out(node, None, losses, true)
    }

    #[cold]
    pub(super) fn record_key(&mut self, key: Option<&Value>, is_stored: bool) {
        self.frame().entry = (key.cloned(), is_stored);
    }

    /// What was just read is the entry that [`record_key`](Self::record_key) was called for.
    pub(super) fn record_entry(
        &mut self,
        key_node: &Node<'_>,
        value_node: Option<&Node<'_>>,
    ) -> Result<()> {
        if !self.is_recording() {
            return Ok(());
        }
        let frame = self.frame();
        let (key, is_stored) = std::mem::take(&mut frame.entry);
        let of_value = value_node.map(|_| frame.last_read()).unwrap_or_default();
        let of_key = frame.last_read();
        match (key, value_node) {
            (Some(key), _) if is_stored => {
                let (in_key, in_value) = (of_key.unplaced, of_value.unplaced);
                let has_any = in_key.is_some() || in_value.is_some();
                let piece = has_any.then(|| Piece::Entry(Entry { key, in_key, in_value }));
                frame.pieces.extend(piece.map(|it| (it, of_key.covered + of_value.covered)));
                frame.given += 1;
                Ok(())
            }
            (key, Some(value_node)) => {
                let pair = Node::List(vec![key_node.clone(), value_node.clone()]);
                self.record_left_out(&pair, key, of_key.losses.plus(of_value.losses), false)
            }
            (_, None) => self.record_left_out(key_node, None, of_key.losses, false),
        }
    }

    fn record_left_out(
        &mut self,
        node: &Node<'_>,
        key: Option<Value>,
        losses: Losses,
        is_weak: bool,
    ) -> Result<()> {
        let position = self.frame().given;
        self.frame().given += 1;
        if losses.can_be_kept() {
            let mut saved = self.keep(node)?;
            saved.is_weak = is_weak;
            self.frame()
                .pieces
                .push((Piece::LeftOut(LeftOut { position, saved, key }), losses.all));
        }
        Ok(())
    }

    /// How many pieces the value that is being read has so far.
    pub(crate) fn piece_count(&self) -> usize {
        self.unknown.recorder.as_ref().map_or(0, |it| it.frame.pieces.len())
    }

    /// The hash of the property in `values` that each piece from `first` on lies in.
    pub(crate) fn piece_hashes(&self, first: usize, values: ValueRef<'_>) -> Vec<Option<u64>> {
        let pieces = self.unknown.recorder.iter().flat_map(|it| &it.frame.pieces[first..]);
        let hash = |(piece, _): &(Piece, _)| match piece {
            Piece::Field(property, _) => values.as_struct()?.get(property).map(hash_of),
            _ => None,
        };
        pieces.map(hash).collect()
    }

    /// Forgets each piece from `first` on that `stays` rejects by its number from there.
    pub(crate) fn retain_pieces(&mut self, first: usize, stays: &dyn Fn(usize) -> bool) {
        let Some(recorder) = &mut self.unknown.recorder else { return };
        let later = recorder.frame.pieces.split_off(first).into_iter().enumerate();
        recorder.frame.pieces.extend(later.filter(|(at, _)| stays(*at)).map(|(_, piece)| piece));
    }

    /// Says that the removed fields among the pieces from `first` on were saved by `versions`.
    pub(crate) fn date_pieces(&mut self, first: usize, versions: &Versions) {
        let pieces = self.unknown.recorder.iter_mut().flat_map(|it| &mut it.frame.pieces[first..]);
        for (piece, _) in pieces {
            if let Piece::Removed(field) = piece {
                field.versions = Some(versions.clone());
            }
        }
    }
}
