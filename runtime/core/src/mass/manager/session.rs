//! Changing the store while it is out of the heap, so that observers can have both.

use foldhash::HashSet;

use super::{EntityManager, State};
use crate::mass::bundle::Batch;
use crate::mass::commands::{Action, Matcher};
use crate::mass::schedule::{Plan, Roster, Runner, Threads};
use crate::mass::store::{Gathered, Key, Lot, Prototype, Span, Store};
use crate::mass::{Commands, Entity, Phase, Schedule};
use crate::reflect::ObjectPtr;
use crate::world::NetMode;
use crate::{Error, ErrorKind, Heap, Result};

/// Entities, and the fragments that they have just gained or are about to lose.
pub(in crate::mass) type Change = (Span, Vec<Key>);

/// Holds a manager's state, and puts it back even after a panic.
struct Loan<'a> {
    heap: &'a mut Heap,
    manager: ObjectPtr<EntityManager>,
    state: Option<Box<State>>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let object = self.heap.object_mut_even_if_garbage(self.manager.id());
        if let Some(manager) = object.and_then(|object| object.downcast_mut::<EntityManager>()) {
            manager.state.0 = self.state.take();
        }
    }
}

/// One public operation on a manager.
pub(in crate::mass) struct Session<'a> {
    pub(in crate::mass) store: &'a mut Store,
    pub(in crate::mass) heap: &'a mut Heap,
    manager: ObjectPtr<EntityManager>,
    plan: &'a mut Plan,
    threads: &'a Threads,
    mode: NetMode,
    dt: f32,
    /// What observers have asked for, and which of them asked.
    raised: Commands,
    raisers: Vec<usize>,
}

/// When the settings of processors are compared with those that the plan was made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mass) enum Settings {
    Reread,
    /// Comparing them would cost more than a small change does.
    AsLastRead,
}

impl ObjectPtr<EntityManager> {
    /// Runs `work`, and then whatever the observers that it set off have asked for.
    pub(in crate::mass) fn session<R>(
        self,
        heap: &mut Heap,
        settings: Settings,
        work: impl FnOnce(&mut Session<'_>) -> Result<R>,
    ) -> Result<R> {
        let (mut work, mut output) = (Some(work), None);
        let mut erased = |session: &mut Session<'_>| {
            output = work.take().map(|work| work(session)).transpose()?;
            Ok(())
        };
        let result = heap.defer_collection(|heap| lend(self, heap, settings, &mut erased));
        heap.run_deferred_collection(|collector| collector.add(self));
        result.map(|()| output.expect("the work was done"))
    }
}

fn lend(
    manager: ObjectPtr<EntityManager>,
    heap: &mut Heap,
    settings: Settings,
    work: &mut dyn FnMut(&mut Session<'_>) -> Result<()>,
) -> Result<()> {
    let mode = heap.net_mode_of(manager.id());
    let Some(object) = heap.get_mut(manager) else { return Err(heap.invalid_handle(manager.id())) };
    let state = object.state.0.take().ok_or_else(super::busy)?;
    let mut loan = Loan { heap, manager, state: Some(state) };
    let (heap, Some(state)) = (&mut *loan.heap, loan.state.as_deref_mut()) else { unreachable!() };
    let State { store, plan, threads } = state;
    let object = &heap[manager];
    threads.resize(object.threads)?;
    let kept = plan.take().filter(|plan| {
        plan.is_for(object.auto_register, &object.chosen)
            && (settings == Settings::AsLastRead || plan.is_current(heap))
    });
    let plan = plan.insert(match kept {
        Some(kept) => kept,
        None => {
            let roster =
                Roster { auto_register: object.auto_register, chosen: object.chosen.clone() };
            Box::new(Plan::new(heap, roster)?)
        }
    });
    let (raised, raisers) = Default::default();
    let mut session =
        Session { store, heap, manager, plan, threads, mode, dt: 0.0, raised, raisers };
    work(&mut session)?;
    session.settle()
}

impl Session<'_> {
    pub(super) fn schedule(&self) -> Schedule {
        self.plan.report(self.mode)
    }

    pub(super) fn run_phase(&mut self, phase: Phase, dt: f32) {
        self.dt = dt;
        let (runner, mut commands) =
            (Runner { threads: self.threads, mode: self.mode, dt }, Commands::default());
        for wave in self.plan.waves[phase as usize].clone() {
            commands.append(runner.run(self.plan, &wave, None, self.store, self.heap));
        }
        self.flush(commands);
    }

    /// Applies the manager's own queue, and then `later`.
    pub(super) fn flush(&mut self, later: Commands) {
        let mut commands = std::mem::take(&mut self.heap[self.manager].queue);
        commands.append(later);
        self.apply(commands);
    }

    /// Applies what observers ask for, round after round, until they ask for nothing.
    fn settle(&mut self) -> Result<()> {
        let (mut rounds, mut total) = (0, 0);
        let mut last_round_of = Vec::new();
        while !self.raised.is_empty() {
            rounds += 1;
            // The first round answers the user's own change, so it may be of any size.
            total += if rounds > 1 { self.raised.len() } else { 0 };
            last_round_of.resize(self.plan.nodes.len(), 0);
            self.raisers.drain(..).for_each(|node| last_round_of[node] = rounds);
            let manager = &self.heap[self.manager];
            if rounds > manager.max_chain_rounds || total > manager.max_chain_commands {
                self.store.tidy();
                return Err(self.endless(rounds, total, &last_round_of));
            }
            let commands = std::mem::take(&mut self.raised);
            self.apply(commands);
        }
        self.store.tidy();
        Ok(())
    }

    #[cold]
    fn endless(&self, rounds: usize, total: usize, last_round_of: &[usize]) -> Error {
        // Those that fell silent in the first half only started it.
        let nodes =
            self.plan.nodes.iter().zip(last_round_of).filter(|(_, last)| **last > rounds / 2);
        let names: Vec<_> =
            nodes.map(|(node, _)| format!("`{}`", node.entry.class.name())).collect();
        let message = format!(
            "the chain of observers {} has not ended after {} rounds and {total} commands, so the \
             last were dropped; narrow a query so that it stops, or raise the manager's \
             `max_chain_rounds` or `max_chain_commands`",
            names.join(", "),
            rounds - 1,
        );
        Error::new(ErrorKind::LimitExceeded, message)
    }

    fn apply(&mut self, commands: Commands) {
        for step in commands.steps {
            let mut skipped = 0;
            match step.action {
                Action::Spawn(batch) => drop(self.spawn(batch.sort().0)),
                Action::Add(batch) => skipped = self.add(&step.entities, batch),
                Action::Remove(keys) => skipped = self.remove(&step.entities, &keys),
                Action::Destroy => skipped = self.destroy(&step.entities),
                Action::AddAll(query, prototype) => drop(self.add_all(query, &prototype)),
                Action::RemoveAll(query, keys) => drop(self.remove_all(query, &keys)),
                Action::DestroyAll(query) => drop(self.destroy_all(query)),
            }
            if skipped > 0 {
                self.heap[self.manager].skipped += skipped as u64;
            }
        }
    }

    /// Runs each observer on the entities whose change it watches.
    pub(in crate::mass) fn observe(&mut self, changes: &[Change], are_added: bool) {
        let runner = Runner { threads: self.threads, mode: self.mode, dt: self.dt };
        for turn in 0..self.plan.observers.len() {
            let node = self.plan.observers[turn];
            let watched = self.plan.nodes[node].event.watched(are_added);
            let seen =
                changes.iter().filter(|(_, keys)| keys.iter().any(|key| watched.contains(key)));
            let mut spans: Vec<_> = seen.map(|(span, _)| span.clone()).collect();
            if spans.is_empty() {
                continue;
            }
            spans.sort_unstable_by_key(|span| (span.archetype, span.rows.start));
            let commands = runner.run(self.plan, &[node], Some(&spans), self.store, self.heap);
            if !commands.is_empty() {
                self.raisers.push(node);
                self.raised.append(commands);
            }
        }
    }

    /// The spans stay good until the next change.
    pub(super) fn spawn(&mut self, lots: Vec<Lot>) -> Vec<Change> {
        let spawn = |lot: Lot| {
            let keys = lot.keys().collect();
            (self.store.spawn(lot), keys)
        };
        let changes: Vec<_> = lots.into_iter().map(spawn).collect();
        self.observe(&changes, true);
        changes
    }

    /// Like the next two, this gives the number of entities that were dead.
    pub(super) fn add(&mut self, entities: &[Entity], batch: Batch) -> usize {
        let (lots, lot_of) = batch.sort();
        if lot_of.is_empty() {
            return lots.into_iter().map(|lot| self.add_lot(entities, lot)).sum();
        }
        // Lots apply one by one, so an entity must stay only in the lot that names it last.
        let (mut members, mut seen, mut repeated) =
            (vec![Vec::new(); lots.len()], HashSet::default(), 0);
        for (&entity, &lot) in entities.iter().zip(&lot_of).rev() {
            let is_repeat = self.store.locate(entity).is_some() && !seen.insert(entity);
            repeated += usize::from(is_repeat);
            members[lot as usize].push(if is_repeat { Entity::null() } else { entity });
        }
        members.iter_mut().for_each(|members| members.reverse());
        members.iter().zip(lots).map(|(members, lot)| self.add_lot(members, lot)).sum::<usize>()
            - repeated
    }

    pub(super) fn add_lot(&mut self, entities: &[Entity], lot: Lot) -> usize {
        let Gathered { tails, mut tail_of, dead, repeated } = self.store.gather(entities);
        let lots = if tails.len() == 1 && dead + repeated == 0 {
            vec![lot]
        } else {
            // One more lot takes the values that no entity gets.
            tail_of.iter_mut().for_each(|tail| *tail = (*tail).min(tails.len() as u32));
            lot.deal(&tail_of, tails.len() + 1)
        };
        self.add_to_tails(tails, lots);
        dead
    }

    pub(super) fn remove(&mut self, entities: &[Entity], keys: &[Key]) -> usize {
        let gathered = self.store.gather(entities);
        self.remove_from_tails(gathered.tails, keys);
        gathered.dead
    }

    pub(super) fn destroy(&mut self, entities: &[Entity]) -> usize {
        let gathered = self.store.gather(entities);
        self.destroy_tails(gathered.tails);
        gathered.dead + gathered.repeated
    }

    /// Like the next two, this gives the number of entities that matched.
    pub(super) fn add_all(&mut self, query: Matcher, prototype: &Prototype) -> usize {
        let (tails, count) = self.matching(query);
        let lots = tails.iter().map(|tail| prototype.repeat(tail.rows.len())).collect();
        self.add_to_tails(tails, lots);
        count
    }

    pub(super) fn remove_all(&mut self, query: Matcher, keys: &[Key]) -> usize {
        let (tails, count) = self.matching(query);
        self.remove_from_tails(tails, keys);
        count
    }

    pub(super) fn destroy_all(&mut self, query: Matcher) -> usize {
        let (tails, count) = self.matching(query);
        self.destroy_tails(tails);
        count
    }

    fn matching(&self, query: Matcher) -> (Vec<Span>, usize) {
        let tails: Vec<_> = self.store.matching(query).collect();
        let count = tails.iter().map(|tail| tail.rows.len()).sum();
        (tails, count)
    }

    fn add_to_tails(&mut self, tails: Vec<Span>, lots: Vec<Lot>) {
        let aim = |(tail, lot)| (self.store.archetype_with(&tail, &lot), tail, lot);
        let mut moves: Vec<_> = tails.into_iter().zip(lots).map(aim).collect();
        // Entities that stay go first, while they are still at the end. An archetype that others
        // join already has the fragments, so nothing leaves it.
        moves.sort_by_key(|(target, tail, _)| *target != tail.archetype);
        let relocate = |(target, tail, lot): (usize, Span, Lot)| {
            let gained = lot.keys().filter(|&key| !self.store.signature(&tail).has(key)).collect();
            (self.store.relocate(&tail, target, lot.columns), gained)
        };
        let changes: Vec<_> = moves.into_iter().map(relocate).collect();
        self.observe(&changes, true);
    }

    fn remove_from_tails(&mut self, tails: Vec<Span>, keys: &[Key]) {
        let lose = |tail: Span| {
            let lost: Vec<_> =
                keys.iter().copied().filter(|&key| self.store.signature(&tail).has(key)).collect();
            (!lost.is_empty()).then_some((tail, lost))
        };
        let changes: Vec<_> = tails.into_iter().filter_map(lose).collect();
        self.observe(&changes, false);
        for (tail, lost) in changes {
            let signature = self.store.signature(&tail).clone().without(&lost);
            let target = self.store.archetype_of(signature);
            self.store.relocate(&tail, target, Vec::new());
        }
    }

    fn destroy_tails(&mut self, tails: Vec<Span>) {
        let lose = |tail: Span| {
            let lost = self.store.signature(&tail).keys().collect();
            (tail, lost)
        };
        let changes: Vec<Change> = tails.into_iter().map(lose).collect();
        self.observe(&changes, false);
        changes.iter().for_each(|(tail, _)| self.store.destroy(tail));
    }
}
