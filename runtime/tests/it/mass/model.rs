//! Random changes, by every route, against a plain map of entities.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    spot: Option<i32>,
    name: Option<String>,
    squad: Option<i32>,
    is_asleep: bool,
}

type Model = BTreeMap<Entity, Row>;

fn rows(manager: &EntityManager) -> Model {
    type All = (Entity, Option<&'static Spot>, Option<&'static Nickname>, Option<Shared<Squad>>);
    let rows = manager.query::<All>().map(|(entity, spot, name, squad)| {
        assert_eq!(manager.get::<Spot>(entity), spot);
        let (spot, squad) = (spot.map(|it| it.x), squad.map(|it| it.number));
        let is_asleep = manager.has::<Asleep>(entity);
        (entity, Row { spot, name: name.map(|it| it.text.clone()), squad, is_asleep })
    });
    rows.collect()
}

/// The entities that observers believe to have a nickname.
#[uclass(module = "MassTests")]
struct NamedEntities {
    entities: BTreeSet<Entity>,
}

#[uclass(module = "MassTests", extends = OptIn)]
struct CountNamed;

#[uclass]
impl Processor for CountNamed {
    type Trigger = OnAdd<Nickname>;
    type Thread = GameThread;
    type Query = &Nickname;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        let seen = chunk.heap.default_object::<NamedEntities>();
        assert!(chunk.entities.iter().all(|&entity| chunk.heap[seen].entities.insert(entity)));
    }
}

#[uclass(module = "MassTests", extends = OptIn)]
struct UncountNamed;

#[uclass]
impl Processor for UncountNamed {
    type Trigger = OnRemove<Nickname>;
    type Thread = GameThread;
    type Query = &Nickname;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        let seen = chunk.heap.default_object::<NamedEntities>();
        assert!(chunk.entities.iter().all(|entity| chunk.heap[seen].entities.remove(entity)));
    }
}

struct Trial {
    heap: Heap,
    mass: ObjectPtr<EntityManager>,
    model: Model,
    ever: Vec<Entity>,
    rng: Rng,
}

impl Trial {
    /// A few live entities, maybe with repeats, each with a number.
    fn some(&mut self) -> Vec<(Entity, i32)> {
        let live: Vec<_> = self.model.keys().copied().collect();
        let count = self.rng.usize(..=live.len().min(12));
        (0..count).map(|_| (live[self.rng.usize(..live.len())], self.rng.i32(..))).collect()
    }

    fn change_directly(&mut self) {
        let (picks, n) = (self.some(), self.rng.i32(..));
        let entities: Vec<_> = picks.iter().map(|pick| pick.0).collect();
        let Self { heap, mass, model, .. } = self;
        let mut edit = |change: &dyn Fn(&mut Row, i32)| {
            picks.iter().for_each(|(entity, n)| change(model.get_mut(entity).unwrap(), *n));
        };
        match self.rng.u8(..11) {
            0..3 => {
                let count = self.rng.i32(0..14);
                let bundles = (0..count).map(|x| (Spot { x }, nickname(x), squad(x % 2)));
                for (entity, x) in mass.spawn_batch(heap, bundles).unwrap().into_iter().zip(0..) {
                    let row = Row {
                        spot: Some(x),
                        name: Some(x.to_string()),
                        squad: Some(x % 2),
                        is_asleep: false,
                    };
                    assert!(!self.ever.contains(&entity) && model.insert(entity, row).is_none());
                    self.ever.push(entity);
                }
            }
            3 => {
                mass.add_batch(heap, picks.iter().map(|&(it, n)| (it, (nickname(n), Asleep))))
                    .unwrap();
                edit(&|row, n| (row.name, row.is_asleep) = (Some(n.to_string()), true));
            }
            4 => {
                mass.add_batch(heap, picks.iter().map(|&(it, x)| (it, (squad(x & 3), Spot { x }))))
                    .unwrap();
                edit(&|row, x| (row.squad, row.spot) = (Some(x & 3), Some(x)));
            }
            5 => {
                mass.remove_batch::<(Nickname, Shared<Squad>)>(heap, &entities).unwrap();
                edit(&|row, _| (row.name, row.squad) = (None, None));
            }
            6 => {
                mass.remove_batch::<Spot>(heap, &entities).unwrap();
                edit(&|row, _| row.spot = None);
            }
            7 => {
                mass.destroy_batch(heap, &entities).unwrap();
                model.retain(|entity, _| !entities.contains(entity));
            }
            8 => {
                let count = mass.add_all::<With<Spot>>(heap, nickname(n)).unwrap();
                let matching = model.values_mut().filter(|row| row.spot.is_some());
                assert_eq!(matching.map(|row| row.name = Some(n.to_string())).count(), count);
            }
            9 => {
                mass.remove_all::<Without<Spot>, (Asleep, Nickname)>(heap).unwrap();
                let matching = model.values_mut().filter(|row| row.spot.is_none());
                matching.for_each(|row| (row.name, row.is_asleep) = (None, false));
            }
            _ => {
                mass.destroy_all::<(With<Asleep>, Without<Shared<Squad>>)>(heap).unwrap();
                model.retain(|_, row| !row.is_asleep || row.squad.is_some());
            }
        }
    }

    /// However they are batched, commands must do what they would do one by one.
    fn change_by_commands(&mut self) {
        let mut skipped = self.heap[self.mass].skipped_commands();
        let commands = self.heap[self.mass].defer();
        for _ in 0..self.rng.usize(..40).min(self.ever.len()) {
            let back = self.rng.usize(..self.ever.len().min(16));
            let (entity, x, choice) =
                (self.ever[self.ever.len() - 1 - back], self.rng.i32(..), self.rng.u8(..21));
            if choice == 20 {
                commands.add_all::<With<Nickname>>(Asleep);
                self.model.values_mut().for_each(|row| row.is_asleep |= row.name.is_some());
                continue;
            }
            skipped += u64::from(!self.model.contains_key(&entity));
            let mut nowhere = Row::default();
            let row = self.model.get_mut(&entity).unwrap_or(&mut nowhere);
            match choice {
                0..4 => {
                    commands.add(entity, Spot { x });
                    row.spot = Some(x);
                }
                4..8 => {
                    commands.add(entity, (Spot { x }, nickname(x), squad(x & 1)));
                    (row.spot, row.name, row.squad) = (Some(x), Some(x.to_string()), Some(x & 1));
                }
                8..12 => {
                    commands.remove::<Nickname>(entity);
                    row.name = None;
                }
                12..18 => {
                    commands.remove::<(Spot, Asleep)>(entity);
                    (row.spot, row.is_asleep) = (None, false);
                }
                _ => {
                    commands.destroy(entity);
                    self.model.remove(&entity);
                }
            }
        }
        self.mass.flush(&mut self.heap).unwrap();
        assert_eq!(self.heap[self.mass].skipped_commands(), skipped);
    }
}

#[test]
fn the_store_and_its_observers_agree_with_a_map() {
    for seed in 0..12 {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<CountNamed>().add_processor::<UncountNamed>();
        let seen = heap.default_object::<NamedEntities>();
        let mut trial =
            Trial { heap, mass, model: Model::new(), ever: Vec::new(), rng: Rng::with_seed(seed) };
        for step in 0..200 {
            if trial.rng.u8(..4) == 0 {
                trial.change_by_commands()
            } else {
                trial.change_directly()
            }
            let manager = &trial.heap[mass];
            assert_eq!(rows(manager), trial.model, "seed {seed}, step {step}");
            assert_eq!(manager.len(), trial.model.len());
            assert!(
                trial.ever.iter().all(|it| manager.contains(*it) == trial.model.contains_key(it))
            );
            let named =
                trial.model.iter().filter(|(_, row)| row.name.is_some()).map(|(entity, _)| entity);
            assert!(named.eq(&trial.heap[seen].entities), "seed {seed}, step {step}");
        }
    }
}
