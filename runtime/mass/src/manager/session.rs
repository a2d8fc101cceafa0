//! Changing the store while it is out of the heap, so that observers can have both.

use foldhash::HashSet;
use uobject_core::reflect::ObjectPtr;
use uobject_core::world::NetMode;
use uobject_core::{Error, ErrorKind, Heap, Result};

use super::{EntityManager, EntityManagerMethods, State};
use crate::bundle::BundleBatch;
use crate::commands::Action;
use crate::entity::{Reserver, Slots};
use crate::query::Matcher;
use crate::schedule::{Outputs, Plan, Runner, Selection};
use crate::store::{FragmentBatch, Gathered, Key, Span, Store};
use crate::threads::Threads;
use crate::{Commands, Entity, Phase, Schedule};

/// Entities, and the fragments that they have just gained or are about to lose.
pub(crate) type Change = (Span, Vec<Key>);

/// Holds a manager's state, and puts it back even after a panic.
struct StateGuard<'a> {
    heap: &'a mut Heap,
    manager: ObjectPtr<EntityManager>,
    state: Option<Box<State>>,
}

impl Drop for StateGuard<'_> {
    fn drop(&mut self) {
        // A processor may have marked it as garbage, which undo can take back.
        if self.heap.is_valid(self.manager) || self.heap.is_garbage(self.manager) {
            self.heap[self.manager].state.0 = self.state.take();
        }
    }
}

/// One public operation on a manager.
pub(crate) struct Session<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) heap: &'a mut Heap,
    manager: ObjectPtr<EntityManager>,
    plan: &'a mut Plan,
    threads: &'a Threads,
    outputs: &'a mut Outputs,
    mode: NetMode,
    dt: f32,
    /// What observers have asked for, and which of them asked.
    pending: Commands,
    pending_from: Vec<usize>,
}

/// When the settings of processors are compared with those that the plan was made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Settings {
    Reread,
    /// Comparing them would cost more than a small change does.
    AsLastRead,
}

impl EntityManagerMethods {
    /// Runs `work`, and then whatever the observers that it set off have asked for.
    pub(crate) fn session<R>(
        &self,
        heap: &mut Heap,
        settings: Settings,
        work: impl FnOnce(&mut Session<'_>) -> Result<R>,
    ) -> Result<R> {
        let (mut work, mut output) = (Some(work), None);
        let mut erased = |session: &mut Session<'_>| {
            output = work.take().map(|work| work(session)).transpose()?;
            Ok(())
        };
        let result =
            heap.defer_collection(|heap| run_session(self.manager(), heap, settings, &mut erased));
        heap.run_deferred_collection(|collector| collector.add(self.manager()));
        result.map(|()| output.expect("the work was done"))
    }
}

fn run_session(
    manager: ObjectPtr<EntityManager>,
    heap: &mut Heap,
    settings: Settings,
    work: &mut dyn FnMut(&mut Session<'_>) -> Result<()>,
) -> Result<()> {
    let mode = heap.net_mode_of(manager.into());
    let Some(object) = heap.get_mut(manager) else {
        return Err(heap.invalid_handle(manager.into()));
    };
    let state = object.state.0.take().ok_or_else(super::busy)?;
    let mut guard = StateGuard { heap, manager, state: Some(state) };
    let (heap, Some(state)) = (&mut *guard.heap, guard.state.as_deref_mut()) else {
        unreachable!()
    };
    let State { store, plan, threads, outputs } = state;
    let object = &heap[manager];
    threads.resize(object.threads)?;
    let kept = plan.take().filter(|plan| {
        plan.is_for(object.auto_register, &object.chosen)
            && (settings == Settings::AsLastRead || plan.is_current(heap))
    });
    let plan = plan.insert(match kept {
        Some(kept) => kept,
        None => {
            let selection =
                Selection { auto_register: object.auto_register, chosen: object.chosen.clone() };
            Box::new(Plan::new(heap, selection)?)
        }
    });
    let (pending, pending_from) = Default::default();
    let mut session = Session {
        store,
        heap,
        manager,
        plan,
        threads,
        outputs,
        mode,
        dt: 0.0,
        pending,
        pending_from,
    };
    work(&mut session)?;
    session.apply_observer_commands()
}

impl Session<'_> {
    pub(super) fn schedule(&self) -> Schedule {
        self.plan.report(self.mode)
    }

    pub(super) fn run_phase(&mut self, phase: Phase, dt: f32) {
        self.dt = dt;
        self.store.signals.start_phase(phase, dt, &|signal| self.plan.woken_by(signal));
        let mut commands = Commands::default();
        for wave in self.plan.waves[phase as usize].clone() {
            commands.append(self.run(&wave, None));
        }
        self.flush(commands);
    }

    fn run(&mut self, wave: &[usize], spans: Option<&[Span]>) -> Commands {
        let Self { store, heap, plan, threads, outputs, mode, dt, .. } = self;
        Runner { nodes: &mut plan.nodes, store, outputs, heap, threads, mode: *mode, dt: *dt }
            .run(wave, spans)
    }

    /// Starts the manager afresh with these slots. No observer sees its entities go.
    pub(crate) fn reset(&mut self, slots: Slots) {
        self.heap[self.manager].state.1 = slots.reservations.clone();
        (*self.store, *self.outputs) = Default::default();
        self.store.slots = slots;
    }

    /// Applies the manager's own queue, and then `later`.
    pub(super) fn flush(&mut self, later: Commands) {
        let mut commands = std::mem::take(&mut self.heap[self.manager].queue);
        commands.append(later);
        self.apply(commands);
    }

    /// Applies what observers ask for, round after round, until they ask for nothing.
    fn apply_observer_commands(&mut self) -> Result<()> {
        let (mut rounds, mut total) = (0, 0);
        let mut last_round_of = Vec::new();
        while !self.pending.is_empty() {
            rounds += 1;
            // The first round answers the user's own change, so it may be of any size.
            total += if rounds > 1 { self.pending.len() } else { 0 };
            last_round_of.resize(self.plan.nodes.len(), 0);
            self.pending_from.drain(..).for_each(|node| last_round_of[node] = rounds);
            let manager = &self.heap[self.manager];
            if rounds > manager.max_chain_rounds || total > manager.max_chain_commands {
                self.store.drop_discarded();
                return Err(self.endless(rounds, total, &last_round_of));
            }
            let commands = std::mem::take(&mut self.pending);
            self.apply(commands);
        }
        self.store.drop_discarded();
        Ok(())
    }

    #[cold]
    fn endless(&self, rounds: usize, total: usize, last_round_of: &[usize]) -> Error {
        // Observers that gave no command in the second half only started the chain.
        let nodes =
            self.plan.nodes.iter().zip(last_round_of).filter(|(_, last)| **last > rounds / 2);
        let names: Vec<_> = nodes.map(|(node, _)| format!("`{}`", node.name())).collect();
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
        for entry in commands.entries {
            let mut skipped = 0;
            match entry.action {
                Action::Spawn(batch) => self.spawn_reserved(&entry.entities, batch),
                Action::Add(batch) => skipped = self.add(&entry.entities, batch),
                Action::Remove(keys) => skipped = self.remove(&entry.entities, &keys),
                Action::Destroy => skipped = self.destroy(&entry.entities),
                Action::AddAll(query, prototype) => drop(self.add_all(query, &prototype)),
                Action::RemoveAll(query, keys) => drop(self.remove_all(query, &keys)),
                Action::DestroyAll(query) => drop(self.destroy_all(query)),
            }
            if skipped > 0 {
                self.heap[self.manager].skipped += skipped as u64;
            }
        }
        for (ty, entity, delay) in commands.signals {
            match self.store.locate(entity) {
                Some(_) => self.store.signals.send(ty, entity, delay),
                None => self.heap[self.manager].skipped += 1,
            }
        }
    }

    /// Runs each observer on the entities whose change it watches.
    pub(crate) fn observe(&mut self, changes: &[Change], are_added: bool) {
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
            let commands = self.run(&[node], Some(&spans));
            if !commands.is_empty() {
                self.pending_from.push(node);
                self.pending.append(commands);
            }
        }
    }

    /// `reserved` has the handles for each batch, or is empty. The spans stay valid until the next change.
    pub(crate) fn spawn(
        &mut self,
        batches: Vec<FragmentBatch>,
        reserved: &[Vec<Entity>],
    ) -> Vec<Change> {
        let changes = self.spawn_unobserved(batches, reserved);
        self.observe(&changes, true);
        changes
    }

    pub(crate) fn spawn_unobserved(
        &mut self,
        batches: Vec<FragmentBatch>,
        reserved: &[Vec<Entity>],
    ) -> Vec<Change> {
        let spawn = |(at, batch): (usize, FragmentBatch)| {
            let keys = batch.keys().collect();
            (self.store.spawn(batch, reserved.get(at).map_or(&[], |it| it)), keys)
        };
        batches.into_iter().enumerate().map(spawn).collect()
    }

    fn spawn_reserved(&mut self, entities: &[Entity], batch: BundleBatch) {
        let (batches, batch_of) = batch.split_by_shared_values();
        let mut reserved = vec![Vec::new(); batches.len()];
        let slots = &self.store.slots;
        for (row, &entity) in entities.iter().enumerate() {
            // The queue may have been filled for another manager, or for none.
            let is_own = !entity.is_null() && !slots.is_foreign(entity);
            let entity =
                if is_own { entity } else { Reserver::new(&slots.reservations, None).reserve() };
            reserved[batch_of.get(row).map_or(0, |&at| at as usize)].push(entity);
        }
        self.spawn(batches, &reserved);
    }

    /// Gives the number of entities that were dead, as `add_fragments`, `remove` and `destroy` do.
    pub(super) fn add(&mut self, entities: &[Entity], batch: BundleBatch) -> usize {
        let (batches, batch_of) = batch.split_by_shared_values();
        if batch_of.is_empty() {
            return batches.into_iter().map(|batch| self.add_fragments(entities, batch)).sum();
        }
        // Batches apply one by one, so an entity must stay only in the batch that names it last.
        let (mut members, mut seen, mut repeated) =
            (vec![Vec::new(); batches.len()], HashSet::default(), 0);
        for (&entity, &batch) in entities.iter().zip(&batch_of).rev() {
            let is_repeat = self.store.locate(entity).is_some() && !seen.insert(entity);
            repeated += usize::from(is_repeat);
            members[batch as usize].push(if is_repeat { Entity::null() } else { entity });
        }
        members.iter_mut().for_each(|members| members.reverse());
        members
            .iter()
            .zip(batches)
            .map(|(members, batch)| self.add_fragments(members, batch))
            .sum::<usize>()
            - repeated
    }

    pub(super) fn add_fragments(&mut self, entities: &[Entity], batch: FragmentBatch) -> usize {
        let Gathered { tails, mut tail_of, dead, repeated } = self.store.gather(entities);
        let batches = if tails.len() == 1 && dead + repeated == 0 {
            vec![batch]
        } else {
            // One more batch takes the values that no entity gets.
            tail_of.iter_mut().for_each(|tail| *tail = (*tail).min(tails.len() as u32));
            batch.partition(&tail_of, tails.len() + 1)
        };
        self.add_to_tails(tails, batches);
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

    /// Gives the number of entities that matched, as `remove_all` and `destroy_all` do.
    pub(super) fn add_all(&mut self, query: Matcher, prototype: &FragmentBatch) -> usize {
        let (tails, count) = self.matching(query);
        let batches = tails
            .iter()
            .map(|tail| FragmentBatch::empty(tail.rows.len()).completed_from(prototype))
            .collect();
        self.add_to_tails(tails, batches);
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

    fn add_to_tails(&mut self, tails: Vec<Span>, batches: Vec<FragmentBatch>) {
        let with_target = |(tail, batch)| (self.store.archetype_with(&tail, &batch), tail, batch);
        let mut moves: Vec<_> = tails.into_iter().zip(batches).map(with_target).collect();
        // Entities that stay go first, while they are still at the end. An archetype that others
        // join already has the fragments, so nothing leaves it.
        moves.sort_by_key(|(target, tail, _)| *target != tail.archetype);
        let relocate = |(target, tail, batch): (usize, Span, FragmentBatch)| {
            let gained =
                batch.keys().filter(|&key| !self.store.signature(&tail).has(key)).collect();
            (self.store.relocate(&tail, target, batch.columns), gained)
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
