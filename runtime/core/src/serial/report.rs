//! What a load had to skip or convert.

use std::fmt;

use foldhash::HashMap;

pub(crate) use super::tolerance::{Author, Tolerance};
use crate::error::{Error, ErrorKind, Position, Result};
use crate::reflect::ObjectPtr;

/// A loaded object, and what the load had to skip or convert.
#[non_exhaustive]
pub struct Loaded<T> {
    /// The object that was saved. It is not a root: store it or root it before the next collection.
    pub root: ObjectPtr<T>,
    /// Empty if the file fitted the types exactly.
    pub report: Report,
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        Self { root: self.root, report: self.report.clone() }
    }
}

impl<T> fmt::Debug for Loaded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loaded").field("root", &self.root).field("report", &self.report).finish()
    }
}

/// A plain value that was read, and what the reading had to skip or convert.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported<T> {
    /// The value.
    pub value: T,
    /// Empty if the input fitted the type exactly.
    pub report: Report,
}

impl<T> Imported<T> {
    /// A value that was made from what a load read, with that load's report.
    pub fn new(value: T, report: Report) -> Self {
        Self { value, report }
    }
}

/// What happened at one place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// The value was saved as another type, and has been converted.
    Converted,
    /// A name was found through `renamed_from` or a redirect.
    Renamed,
    /// A `migrate` hook brought the value up from an older version.
    Migrated,
    /// The input lacks a column, or a weak reference's target is not loaded. The default stays.
    Missing,
    /// Loss: the type no longer has this property, or the line means nothing here.
    UnknownProperty,
    /// Loss: no class or struct has this name, so the object or value was skipped.
    UnknownType,
    /// Loss: the enum no longer has this variant.
    UnknownVariant,
    /// Loss: the value does not fit its property's present type.
    Mismatch,
    /// Loss: the target of a reference was not found, and the reference is null.
    UnresolvedReference,
    /// Loss: a save game could not hold this.
    NotSaved,
}

impl NoteKind {
    /// Whether something that the file holds was not loaded.
    #[must_use]
    pub fn is_loss(self) -> bool {
        !matches!(self, Self::Converted | Self::Renamed | Self::Migrated | Self::Missing)
    }
}

/// One entry of a [`Report`].
#[derive(Clone)]
pub struct Note {
    kind: NoteKind,
    /// The words and the place, which are an error's.
    detail: Error,
    count: usize,
    cause: Cause,
    is_kept: bool,
}

impl Note {
    /// What happened.
    #[must_use]
    pub fn kind(&self) -> NoteKind {
        self.kind
    }

    /// Whether something that the file holds was not loaded.
    #[must_use]
    pub fn is_loss(&self) -> bool {
        self.kind.is_loss()
    }

    /// Whether it is a loss whose data [stays with its owner](crate::Heap::unknown_data), and so is
    /// written back by the next save.
    #[must_use]
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    /// The cause and the cure, without the place.
    #[must_use]
    pub fn message(&self) -> &str {
        self.detail.message()
    }

    /// The object concerned; `None` in a plain value.
    #[must_use]
    pub fn object(&self) -> Option<&str> {
        self.detail.object()
    }

    /// The property concerned, such as `party[2].weapon`.
    #[must_use]
    pub fn property_path(&self) -> Option<&str> {
        self.detail.property_path()
    }

    /// The file concerned, where a load reads several, as that of a config does.
    #[must_use]
    pub fn file(&self) -> Option<&std::path::Path> {
        self.detail.file()
    }

    /// The place in the file, where the format gives one.
    #[must_use]
    pub fn position(&self) -> Option<Position> {
        self.detail.position()
    }

    /// How many places this stands for: one, unless the same cause went on past
    /// [`Limits::repeats`](super::Limits::repeats).
    #[must_use]
    pub fn count(&self) -> usize {
        self.count
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.detail.fmt(f)?;
        match self.count {
            0 | 1 => Ok(()),
            2 => f.write_str(" (and in 1 more place)"),
            count => write!(f, " (and in {} more places)", count - 1),
        }
    }
}

impl fmt::Debug for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

/// Everything that a load skipped or converted, in the order of the file.
///
/// Its `Display` gives one note a line. Losses are also logged, as warnings with the target
/// `uobject::serial`.
///
/// ```
/// use uobject::serial::{LoadOptions, NoteKind, load_value};
///
/// let read = load_value::<Vec<u8>>(b"[1, 300]", &LoadOptions::new())?;
/// let loss = read.report.losses().next().unwrap();
/// assert_eq!((loss.kind(), loss.property_path()), (NoteKind::Mismatch, Some("[1]")));
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Report {
    notes: Vec<Note>,
}

impl Report {
    /// Whether nothing was skipped or converted.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    /// The number of notes.
    #[must_use]
    pub fn len(&self) -> usize {
        self.notes.len()
    }

    /// Every note.
    pub fn iter(&self) -> std::slice::Iter<'_, Note> {
        self.notes.iter()
    }

    /// The notes on what was not loaded.
    pub fn losses(&self) -> impl Iterator<Item = &Note> {
        self.iter().filter(|note| note.is_loss())
    }

    /// Whether something that the file holds was not loaded, even if it [is kept](Note::is_kept).
    #[must_use]
    pub fn has_losses(&self) -> bool {
        self.losses().next().is_some()
    }

    pub(crate) fn retain(&mut self, stays: impl Fn(&Note) -> bool) {
        self.notes.retain(stays);
    }

    /// Fails as a strict load would have.
    pub(crate) fn check(&self, tolerance: Tolerance) -> Result<()> {
        let loss = self.losses().next().filter(|_| tolerance == Tolerance::Nothing);
        loss.map_or(Ok(()), |loss| Err(loss.detail.clone().with_kind(ErrorKind::DataLoss)))
    }

    pub(crate) fn log(&self) {
        self.losses().for_each(|note| log::warn!(target: "uobject::serial", "{note}"));
    }
}

impl<'a> IntoIterator for &'a Report {
    type Item = &'a Note;
    type IntoIter = std::slice::Iter<'a, Note>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, note) in self.iter().enumerate() {
            write!(f, "{}{note}", if at == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// One reason for notes, such as one removed field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cause(usize);

#[derive(Debug)]
struct Tally {
    kind: NoteKind,
    /// How many more places are listed before they are only counted.
    room: usize,
    /// The last note that was listed.
    last: usize,
    /// It is among [`Notes::unsettled`].
    is_unsettled: bool,
    /// The data of one of its places has not been kept.
    is_lost: bool,
}

/// A count of losses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Losses {
    pub(crate) all: usize,
    /// Those of values that do not fit a type which the program has. They are never kept.
    misfits: usize,
}

impl Losses {
    pub(crate) fn since(self, before: Self) -> Self {
        Self { all: self.all - before.all, misfits: self.misfits - before.misfits }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self { all: self.all + other.all, misfits: self.misfits + other.misfits }
    }

    pub(crate) fn can_be_kept(self) -> bool {
        self.all > 0 && self.misfits == 0
    }
}

/// The losses up to some point of a load.
#[derive(Clone, Copy)]
pub(crate) struct LossMark {
    pub(crate) losses: Losses,
    unsettled: usize,
}

/// How many causes are told apart, so that a report's size has a bound.
const MAX_CAUSES: usize = 4096;
/// How many causes' worth of places are listed before each further cause gets just one.
const FULL_CAUSES: usize = 64;

/// A [`Report`] in the making.
///
/// A note starts with no place. Each level of the reader takes a [`mark`](Self::mark) before it
/// reads a part, and afterwards [`locate`](Self::locate)s whatever is new, so a file that fits pays
/// nothing for paths.
#[derive(Debug)]
pub(crate) struct Notes {
    notes: Vec<Note>,
    /// The index in `tallies` of each kind and subject.
    causes: HashMap<String, usize>,
    tallies: Vec<Tally>,
    pub(crate) tolerance: Tolerance,
    repeats: usize,
    pub(crate) losses: Losses,
    /// The causes of the losses since the last [`settle`](Self::settle).
    unsettled: Vec<Cause>,
}

impl Notes {
    pub(crate) fn new(tolerance: Tolerance, repeats: usize) -> Self {
        let (notes, causes, tallies, losses, unsettled) = Default::default();
        Self { notes, causes, tallies, tolerance, repeats: repeats.max(1), losses, unsettled }
    }

    /// The cause that `subject` names.
    pub(crate) fn cause(&mut self, kind: NoteKind, subject: &dyn fmt::Display) -> Cause {
        let mut key = format!("{kind:?} {subject}");
        if self.tallies.len() >= MAX_CAUSES && !self.causes.contains_key(&key) {
            key = format!("{kind:?}");
        }
        let cause = *self.causes.entry(key).or_insert(self.tallies.len());
        if cause == self.tallies.len() {
            // A loss is listed at each place, and anything else once.
            let room = if kind.is_loss() { self.repeats } else { 1 };
            self.tallies.push(Tally { kind, room, last: 0, is_unsettled: false, is_lost: false });
        }
        Cause(cause)
    }

    /// Records one place of `cause`. In a strict load, a loss is an error instead.
    #[inline]
    pub(crate) fn repeat(&mut self, cause: Cause, detail: impl FnOnce() -> Error) -> Result<()> {
        if self.only_counts(cause) {
            self.count(cause, 1);
            return Ok(());
        }
        self.list(cause, detail())
    }

    /// Whether no more places of `cause` are listed.
    #[inline]
    pub(crate) fn only_counts(&self, cause: Cause) -> bool {
        self.tallies[cause.0].room == 0
    }

    /// Adds places to the last note of a cause that has one.
    #[inline]
    pub(crate) fn count(&mut self, cause: Cause, places: usize) {
        self.notes[self.tallies[cause.0].last].count += places;
        self.count_losses(cause, places);
    }

    #[inline]
    fn count_losses(&mut self, cause: Cause, places: usize) {
        let tally = &mut self.tallies[cause.0];
        if tally.kind.is_loss() {
            self.losses.all += places;
            self.losses.misfits += if tally.kind == NoteKind::Mismatch { places } else { 0 };
            if !std::mem::replace(&mut tally.is_unsettled, true) {
                self.unsettled.push(cause);
            }
        }
    }

    /// Whether there has been a loss since the last [`settle`](Self::settle).
    #[inline]
    pub(crate) fn has_unsettled(&self) -> bool {
        !self.unsettled.is_empty()
    }

    /// Says whether the data of the losses since the last call has been kept.
    pub(crate) fn settle(&mut self, is_kept: bool) {
        for cause in self.unsettled.drain(..) {
            let tally = &mut self.tallies[cause.0];
            (tally.is_unsettled, tally.is_lost) = (false, tally.is_lost || !is_kept);
        }
    }

    #[cold]
    fn list(&mut self, cause: Cause, detail: Error) -> Result<()> {
        let tally = &mut self.tallies[cause.0];
        match (self.tolerance, tally.kind) {
            (Tolerance::Nothing, kind) if kind.is_loss() => {
                return Err(detail.with_kind(ErrorKind::DataLoss));
            }
            (Tolerance::Losses, _) | (Tolerance::RemovalsAndVariants, NoteKind::UnknownVariant) => {
            }
            (_, NoteKind::Mismatch | NoteKind::UnknownVariant) => return Err(detail),
            _ => {}
        }
        let is_full = self.notes.len() >= self.repeats.saturating_mul(FULL_CAUSES);
        tally.room = if is_full { 0 } else { tally.room - 1 };
        tally.last = self.notes.len();
        self.notes.push(Note { kind: tally.kind, detail, count: 1, cause, is_kept: false });
        self.count_losses(cause, 1);
        Ok(())
    }

    /// [`cause`](Self::cause), then [`repeat`](Self::repeat).
    #[cold]
    pub(crate) fn add(
        &mut self,
        kind: NoteKind,
        subject: impl fmt::Display,
        detail: impl FnOnce() -> Error,
    ) -> Result<()> {
        let cause = self.cause(kind, &subject);
        self.repeat(cause, detail)
    }

    #[inline]
    pub(crate) fn loss_mark(&self) -> LossMark {
        LossMark { losses: self.losses, unsettled: self.unsettled.len() }
    }

    /// The losses since `mark` have been kept by the value itself, so its owner has none to keep.
    pub(crate) fn settle_as_kept(&mut self, mark: LossMark) {
        self.losses = mark.losses;
        self.unsettled
            .drain(mark.unsettled..)
            .for_each(|it| self.tallies[it.0].is_unsettled = false);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn mark(&self) -> usize {
        self.notes.len()
    }

    /// Applies `place` to the error of `result`, and to each note made since `mark`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn locate<T>(
        &mut self,
        mark: usize,
        result: Result<T>,
        place: impl Fn(Error) -> Error,
    ) -> Result<T> {
        if self.notes.len() != mark {
            self.place_since(mark, &place);
        }
        match result {
            Ok(value) => Ok(value),
            Err(error) => Err(place(error)),
        }
    }

    #[cold]
    fn place_since(&mut self, mark: usize, place: &dyn Fn(Error) -> Error) {
        let fresh = self.notes.split_off(mark);
        self.notes
            .extend(fresh.into_iter().map(|note| Note { detail: place(note.detail), ..note }));
    }

    /// Adds notes that were made apart.
    pub(crate) fn absorb(&mut self, report: Report) -> Result<()> {
        for Note { kind, detail, count, .. } in report.notes {
            let cause = self.cause(kind, &detail.message());
            self.repeat(cause, || detail)?;
            self.count(cause, count - 1);
        }
        Ok(())
    }

    /// The latest note, as an error.
    pub(crate) fn last_loss(&self) -> Error {
        self.notes.last().expect("a value that is not stored leaves a note").detail.clone()
    }

    /// The report, which the caller logs once the load has succeeded.
    pub(crate) fn finish(mut self) -> Report {
        self.settle(false);
        for note in &mut self.notes {
            note.is_kept = note.is_loss() && !self.tallies[note.cause.0].is_lost;
        }
        Report { notes: self.notes }
    }
}
