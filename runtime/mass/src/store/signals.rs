//! Signals that wait for their time, and entities that wait for the processors that were woken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use uobject_core::reflect::{Struct, Value, type_of};
use uobject_core::serial::UnknownStruct;
use uobject_core::{Error, ErrorKind, Name, Result};

use super::signature::Key;
use crate::Phase;
use crate::entity::Entity;

/// Seconds that are finite and not negative.
#[derive(Clone, Copy)]
pub(crate) struct Delay(f64);

impl Delay {
    pub(crate) fn new(seconds: f32) -> Result<Self> {
        // In `f32`, three steps of 0.1 fall short of 0.3, and that must not cost a tick.
        Self::exact(f64::from(seconds) * (1.0 - 1e-6)).ok_or_else(|| {
            let message = format!(
                "a signal cannot wait for {seconds} seconds; give a finite time of 0 or more"
            );
            Error::new(ErrorKind::InvalidArguments, message)
        })
    }

    pub(crate) fn exact(seconds: f64) -> Option<Self> {
        (seconds >= 0.0 && seconds.is_finite()).then_some(Self(seconds))
    }
}

#[derive(Default)]
pub(crate) struct Signals {
    /// The sum of the time steps.
    now: f64,
    last_phase: Option<Phase>,
    /// A value of each type of signal, or the stand-in for one of a type that the program lacks.
    kinds: Vec<Value>,
    /// The time, whose bits are in the same order as it is never negative; the kind; the entity.
    waiting: BinaryHeap<Reverse<(u64, u32, Entity)>>,
    /// The signals of unknown types, each with its kind and its seconds left. Their time stands still.
    pub(crate) dormant: Vec<(usize, Entity, f64)>,
    /// By the path of the processor.
    pub(crate) woken: HashMap<Name, Vec<Entity>>,
}

impl Signals {
    pub(crate) fn send(&mut self, ty: &'static Struct, entity: Entity, delay: Delay) {
        let kind = self.kinds.iter().position(|it| it.ty() == ty.ty());
        let kind = kind.unwrap_or_else(|| self.add_kind(Value::default_of(ty.ty())));
        self.send_kind(kind, entity, delay);
    }

    pub(crate) fn add_kind(&mut self, signal: Value) -> usize {
        self.kinds.iter().position(|it| *it == signal).unwrap_or_else(|| {
            self.kinds.push(signal);
            self.kinds.len() - 1
        })
    }

    pub(crate) fn send_kind(&mut self, kind: usize, entity: Entity, Delay(seconds): Delay) {
        if self.kinds[kind].ty() == type_of::<UnknownStruct>() {
            return self.dormant.push((kind, entity, seconds));
        }
        self.waiting.push(Reverse(((self.now + seconds).to_bits(), kind as u32, entity)));
    }

    /// Each kind of signal, with its entities and their seconds left, soonest first.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = (&Value, Vec<(Entity, f64)>)> {
        let mut by_kind = vec![Vec::new(); self.kinds.len()];
        for Reverse((time, kind, entity)) in
            self.waiting.clone().into_sorted_vec().into_iter().rev()
        {
            by_kind[kind as usize].push((entity, (f64::from_bits(time) - self.now).max(0.0)));
        }
        self.dormant.iter().for_each(|&(kind, entity, left)| by_kind[kind].push((entity, left)));
        self.kinds.iter().zip(by_kind)
    }

    /// Hands the signals that are due to the processors that `woken_by` gives for each type.
    pub(crate) fn start_phase(
        &mut self,
        phase: Phase,
        dt: f32,
        woken_by: &dyn Fn(Key) -> Vec<Name>,
    ) {
        // A program may leave out phases, so a tick starts wherever they start over.
        if self.last_phase.replace(phase).is_none_or(|last| phase <= last) {
            self.now += Delay::exact(dt.into()).map_or(0.0, |it| it.0);
        }
        let mut listeners = Vec::new();
        while let Some(&Reverse((time, kind, entity))) = self.waiting.peek()
            && time <= self.now.to_bits()
        {
            self.waiting.pop();
            listeners.resize(self.kinds.len(), None);
            let find = || woken_by(Key::own(self.kinds[kind as usize].ty()));
            for &processor in &*listeners[kind as usize].get_or_insert_with(find) {
                self.woken.entry(processor).or_default().push(entity);
            }
        }
    }
}
