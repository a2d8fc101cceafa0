//! The schedule, for people to read.

use std::fmt;
use std::time::Duration;

use uobject_core::Name;
use uobject_core::reflect::{Class, Struct};
use uobject_core::world::NetMode;

use super::Plan;
use crate::Phase;
use crate::processor::Event;

/// Why a processor waits for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It has this name of the other in its `after`.
    After(Name),
    /// The other has this name of it in its `before`.
    Before(Name),
    /// Both use this fragment, and at least one writes it.
    Fragment(&'static Struct),
    /// One of them has the game thread and the heap to itself.
    GameThread,
    /// It reads the other's output.
    Output,
    /// One of them has `before_chunks` or `after_chunks`, which may touch any entity.
    OnceATick,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::After(name) => write!(f, "declared after `{name}`"),
            Self::Before(name) => write!(f, "which is declared before `{name}`"),
            Self::Fragment(ty) => write!(f, "both use `{ty}`, and one writes it"),
            Self::GameThread => f.write_str("one has the game thread to itself"),
            Self::Output => f.write_str("reads its output"),
            Self::OnceATick => f.write_str("one works on all entities once a tick"),
        }
    }
}

/// One line of a [`Schedule`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScheduledProcessor {
    /// The processor.
    pub class: &'static Class,
    /// Its phase; `None` for an observer.
    pub phase: Option<Phase>,
    /// Its turn in the phase, from 1. Processors with the same turn run in parallel.
    pub turn: usize,
    /// The processors that it waits for, and why, without those that they wait for in turn.
    pub waits_for: Vec<(&'static Class, Reason)>,
    /// Whether its execution flags allow the world's net mode.
    pub runs: bool,
    /// How long it took the last time that it ran.
    pub time: Option<Duration>,
    notes: String,
}

/// The processors of a manager in the order they run. Its `Display` gives every reason and time.
#[derive(Clone, Debug)]
pub struct Schedule(Vec<ScheduledProcessor>);

impl Schedule {
    /// The processors of each phase in order, and then the observers.
    #[must_use]
    pub fn processors(&self) -> &[ScheduledProcessor] {
        &self.0
    }
}

impl Plan {
    pub(crate) fn report(&self, mode: NetMode) -> Schedule {
        let turns = self.waves.iter().flat_map(|waves| waves.iter().enumerate());
        let processors = turns.flat_map(|(turn, wave)| wave.iter().map(move |at| (turn, at)));
        let all = processors.chain(self.observers.iter().enumerate());
        Schedule(all.map(|(turn, &at)| self.line(at, turn + 1, mode)).collect())
    }

    fn direct_waits(&self, at: usize) -> Vec<(&'static Class, Reason)> {
        let waits = |node: usize| self.nodes[node].waits.iter().map(|&(other, _)| other);
        let mut pending: Vec<_> = waits(at).flat_map(waits).collect();
        let mut is_implied = vec![false; self.nodes.len()];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_implied[node], true) {
                pending.extend(waits(node));
            }
        }
        let direct = self.nodes[at].waits.iter().filter(|(other, _)| !is_implied[*other]);
        direct.map(|&(other, why)| (self.nodes[other].class, why)).collect()
    }

    fn line(&self, at: usize, turn: usize, mode: NetMode) -> ScheduledProcessor {
        let node = &self.nodes[at];
        let runs = node.settings.execution_flags.allows(mode);
        let list =
            |keys: &[_]| keys.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ");
        let notes = [
            match &node.event {
                Event::Frame => None,
                Event::Signal(keys) => Some(format!("on the signal {}", list(keys))),
                Event::Add(keys) => Some(format!("on adding {}", list(keys))),
                Event::Remove(keys) => Some(format!("on removing {}", list(keys))),
            },
            (!node.settings.group.is_none()).then(|| format!("in {}", node.settings.group)),
            node.is_on_game_thread().then(|| "on the game thread".to_owned()),
            (!runs).then(|| format!("skipped in {mode:?} mode")),
        ];
        ScheduledProcessor {
            class: node.class,
            phase: node.phase(),
            turn,
            waits_for: self.direct_waits(at),
            runs,
            time: node.time,
            notes: notes.into_iter().flatten().map(|note| format!(", {note}")).collect(),
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for section in self.0.chunk_by(|a, b| a.phase == b.phase) {
            match section[0].phase {
                Some(phase) => writeln!(f, "{phase:?}")?,
                None => writeln!(f, "Observers")?,
            }
            for line in section {
                let time = line.time.map(|time| format!(": {time:.1?}")).unwrap_or_default();
                writeln!(f, "  {}. {}{}{time}", line.turn, line.class.name(), line.notes)?;
                for (other, reason) in &line.waits_for {
                    writeln!(f, "       waits for {} ({reason})", other.name())?;
                }
            }
        }
        Ok(())
    }
}
