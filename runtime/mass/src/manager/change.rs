//! The methods of a manager's handle: all that may run processors or observers.

use uobject_core::reflect::{InstancedStruct, ObjectPtr, Struct, UStruct, reserve_huge};
use uobject_core::{Error, ErrorKind, Heap, Result};

use super::direct::Direct;
use super::{EntityManagerMethods, Session, Settings};
use crate::bundle::{BundleBatch, Row, keys_of};
use crate::query::matcher;
use crate::store::{BundleType, Delay, FragmentBatch, Key};
use crate::unknown;
use crate::{Bundle, Commands, Entity, EntityManager, EntityTemplate, Phase, Query, Schedule};

/// Changes of structure, and the running of processors.
///
/// Each change runs its observers, and applies their commands, before it returns.
///
/// # Errors
///
/// Before it changes anything, each method fails if the manager is not valid, if one of its
/// processors is running, if its processors cannot be ordered, or if an entity that is given is not
/// alive. After the change, it fails if observers set each other off without end.
///
/// # Panics
///
/// If a bundle has one fragment twice, or an observer panics. The manager remains usable.
impl EntityManagerMethods {
    #[inline]
    pub(crate) fn manager(&self) -> ObjectPtr<EntityManager> {
        ObjectPtr::from_methods(self)
    }

    /// Makes an entity with these fragments.
    #[track_caller]
    pub fn spawn(&self, heap: &mut Heap, bundle: impl Bundle) -> Result<Entity> {
        let (direct, ty) = (Direct::of(heap, self.manager()), BundleType::of_value(&bundle));
        if let Some((entity, columns)) = direct.and_then(|direct| direct.spawn(ty)) {
            bundle.write_row(&mut Row::in_archetype(columns));
            return Ok(entity);
        }
        Ok(self.spawn_batch(heap, [bundle])?[0])
    }

    /// Makes an entity for each bundle, and gives their handles in the same order.
    #[track_caller]
    pub fn spawn_batch(
        &self,
        heap: &mut Heap,
        bundles: impl IntoIterator<Item = impl Bundle>,
    ) -> Result<Vec<Entity>> {
        self.spawn_batches(heap, BundleBatch::collect(bundles).split_by_shared_values())
    }

    /// Makes `count` entities with the fragments of a template.
    ///
    /// # Errors
    ///
    /// Also if the template has an empty element, or one type twice.
    pub fn spawn_from(
        &self,
        heap: &mut Heap,
        template: ObjectPtr<EntityTemplate>,
        count: usize,
    ) -> Result<Vec<Entity>> {
        self.spawn_from_with(heap, template, std::iter::repeat_n((), count))
    }

    /// Makes an entity for each bundle, with the fragments of a template besides. Where both have
    /// a fragment, the bundle's counts.
    ///
    /// # Errors
    ///
    /// As for [`spawn_from`](Self::spawn_from).
    #[track_caller]
    pub fn spawn_from_with(
        &self,
        heap: &mut Heap,
        template: ObjectPtr<EntityTemplate>,
        bundles: impl IntoIterator<Item = impl Bundle>,
    ) -> Result<Vec<Entity>> {
        let prototype = FragmentBatch::from_template(heap, template)?;
        let (batches, batch_of) = BundleBatch::collect(bundles).split_by_shared_values();
        let batches = batches.into_iter().map(|batch| batch.completed_from(&prototype)).collect();
        self.spawn_batches(heap, (batches, batch_of))
    }

    fn spawn_batches(
        &self,
        heap: &mut Heap,
        (batches, batch_of): (Vec<FragmentBatch>, Vec<u32>),
    ) -> Result<Vec<Entity>> {
        self.change(heap, &[], |session| {
            let spawned = session.spawn(batches, &[]);
            let mut batches: Vec<_> =
                spawned.iter().map(|(span, _)| session.store.entities(span)).collect();
            let mut entities = Vec::new();
            reserve_huge(&mut entities, batches.iter().map(|batch| batch.len()).sum());
            match batches[..] {
                [only] => entities.extend_from_slice(only),
                _ => entities.extend(
                    batch_of.iter().filter_map(|&batch| batches[batch as usize].split_off_first()),
                ),
            }
            entities
        })
    }

    /// Gives an entity fragments, in place of any that it has of the same types.
    #[track_caller]
    pub fn add(&self, heap: &mut Heap, entity: Entity, bundle: impl Bundle) -> Result<()> {
        if let Some(mut direct) = Direct::of(heap, self.manager())
            && let Some(columns) = direct.add(entity, BundleType::of_value(&bundle))
        {
            bundle.write_row(&mut Row::in_archetype(columns));
            direct.finish();
            return Ok(());
        }
        self.add_batch(heap, [(entity, bundle)])
    }

    /// Gives each entity its own bundle. For an entity that is listed twice, the last counts.
    #[track_caller]
    pub fn add_batch(
        &self,
        heap: &mut Heap,
        bundles: impl IntoIterator<Item = (Entity, impl Bundle)>,
    ) -> Result<()> {
        let bundles = bundles.into_iter();
        let mut entities = Vec::with_capacity(bundles.size_hint().0);
        let batch = BundleBatch::collect(bundles.map(|(entity, bundle)| {
            entities.push(entity);
            bundle
        }));
        self.change(heap, &entities, |session| session.add(&entities, batch)).map(drop)
    }

    /// Gives a clone of `bundle` to each entity that matches `Q`, and says how many did.
    #[track_caller]
    pub fn add_all<Q: Query>(&self, heap: &mut Heap, bundle: impl Bundle) -> Result<usize> {
        let prototype = FragmentBatch::prototype(bundle);
        self.change(heap, &[], |session| session.add_all(matcher::<Q>(), &prototype))
    }

    /// As [`add`](Self::add), for a type that is known only at run time.
    ///
    /// # Errors
    ///
    /// Also if `fragment` is empty.
    pub fn add_fragment(
        &self,
        heap: &mut Heap,
        entity: Entity,
        fragment: InstancedStruct,
    ) -> Result<()> {
        let batch = FragmentBatch::from_lists(&[fragment], &[])?;
        self.change(heap, &[entity], |session| session.add_fragments(&[entity], batch)).map(drop)
    }

    /// Takes from an entity those fragments of `B` that it has.
    pub fn remove<B: Bundle>(&self, heap: &mut Heap, entity: Entity) -> Result<()> {
        let direct = Direct::of(heap, self.manager());
        let done = direct.and_then(|direct| direct.remove(entity, BundleType::of::<B>()));
        done.map_or_else(|| self.remove_batch::<B>(heap, &[entity]), Ok)
    }

    /// Takes from each entity those fragments of `B` that it has.
    pub fn remove_batch<B: Bundle>(&self, heap: &mut Heap, entities: &[Entity]) -> Result<()> {
        self.remove_keys(heap, entities, &keys_of::<B>())
    }

    /// Takes the fragments of `B` from each entity that matches `Q`, and says how many did.
    pub fn remove_all<Q: Query, B: Bundle>(&self, heap: &mut Heap) -> Result<usize> {
        self.change(heap, &[], |session| session.remove_all(matcher::<Q>(), &keys_of::<B>()))
    }

    /// As [`remove`](Self::remove), for a type that is known only at run time.
    pub fn remove_fragment(
        &self,
        heap: &mut Heap,
        entity: Entity,
        ty: &'static Struct,
    ) -> Result<()> {
        self.remove_keys(heap, &[entity], &[Key { ty, is_shared: false }])
    }

    fn remove_keys(&self, heap: &mut Heap, entities: &[Entity], keys: &[Key]) -> Result<()> {
        self.change(heap, entities, |session| session.remove(entities, keys)).map(drop)
    }

    /// Destroys an entity.
    pub fn destroy(&self, heap: &mut Heap, entity: Entity) -> Result<()> {
        let done = Direct::of(heap, self.manager()).and_then(|direct| direct.destroy(entity));
        done.map_or_else(|| self.destroy_batch(heap, &[entity]), Ok)
    }

    /// Destroys several entities.
    pub fn destroy_batch(&self, heap: &mut Heap, entities: &[Entity]) -> Result<()> {
        self.change(heap, entities, |session| session.destroy(entities)).map(drop)
    }

    /// Destroys each entity that matches `Q`, and says how many did.
    pub fn destroy_all<Q: Query>(&self, heap: &mut Heap) -> Result<usize> {
        self.change(heap, &[], |session| session.destroy_all(matcher::<Q>()))
    }

    /// Drops the [unknown fragments](EntityManager::unknown_fragments) of every entity, and the
    /// unknown data inside its others, so that no later save has them. It says how many entities had any.
    pub fn drop_unknown_data(&self, heap: &mut Heap) -> Result<usize> {
        let keys = unknown::keys();
        self.change(heap, &[], |session| {
            session.store.signals.dormant.clear();
            session.store.dormant_watches.clear();
            session.remove_all(unknown::has_any, &keys)
        })
    }

    /// Wakes an entity for the processors whose trigger is [`OnSignal<S>`](crate::OnSignal). Each
    /// gets it the next time that its phase runs.
    pub fn signal<S: UStruct>(&self, heap: &mut Heap, entity: Entity) -> Result<()> {
        self.signal_batch::<S>(heap, &[entity], 0.0)
    }

    /// As [`signal`](Self::signal), once the manager's ticks have added up to `seconds`.
    ///
    /// # Errors
    ///
    /// Also if `seconds` is negative or not finite.
    pub fn signal_after<S: UStruct>(
        &self,
        heap: &mut Heap,
        entity: Entity,
        seconds: f32,
    ) -> Result<()> {
        self.signal_batch::<S>(heap, &[entity], seconds)
    }

    /// As [`signal_after`](Self::signal_after), for several entities.
    pub fn signal_batch<S: UStruct>(
        &self,
        heap: &mut Heap,
        entities: &[Entity],
        seconds: f32,
    ) -> Result<()> {
        let (ty, delay) = (S::static_struct(), Delay::new(seconds)?);
        self.change(heap, entities, |session| {
            entities.iter().for_each(|&entity| session.store.signals.send(ty, entity, delay));
        })
    }

    /// Applies the commands that were queued with [`EntityManager::defer`].
    pub fn flush(&self, heap: &mut Heap) -> Result<()> {
        self.change(heap, &[], |session| session.flush(Commands::default()))
    }

    /// Runs every phase in order, with a time step in seconds.
    ///
    /// A manager in a world needs no such call: see [`run_phase`](Self::run_phase).
    ///
    /// # Panics
    ///
    /// As [`run_phase`](Self::run_phase).
    pub fn tick(&self, heap: &mut Heap, dt: f32) -> Result<()> {
        Phase::ALL.into_iter().try_for_each(|phase| self.run_phase(heap, phase, dt))
    }

    /// Runs the processors of one phase, and then applies the commands that wait.
    ///
    /// The first call takes the manager over from its world, and turns
    /// [`ticks_with_world`](EntityManager::ticks_with_world) off. The phases that the world has run in
    /// its latest tick are then not run a second time.
    ///
    /// # Panics
    ///
    /// If a processor does. What was written to fragments stays, the commands of the phase are
    /// dropped, and the manager remains usable.
    pub fn run_phase(&self, heap: &mut Heap, phase: Phase, dt: f32) -> Result<()> {
        if heap.get_mut(self.manager()).is_some_and(|manager| manager.take_over(phase)) {
            return self.flush(heap);
        }
        self.run_processors(heap, phase, dt)
    }

    pub(super) fn run_processors(&self, heap: &mut Heap, phase: Phase, dt: f32) -> Result<()> {
        self.session(heap, Settings::Reread, |session| {
            session.run_phase(phase, dt);
            Ok(())
        })
    }

    /// The order in which the processors run, with the reasons for it and their latest times.
    pub fn schedule(&self, heap: &mut Heap) -> Result<Schedule> {
        self.session(heap, Settings::Reread, |session| Ok(session.schedule()))
    }

    /// Runs `work` if all of `entities` are alive.
    fn change<R>(
        &self,
        heap: &mut Heap,
        entities: &[Entity],
        work: impl FnOnce(&mut Session<'_>) -> R,
    ) -> Result<R> {
        self.session(heap, Settings::AsLastRead, |session| {
            match entities.iter().find(|&&entity| session.store.slots.location(entity).is_none()) {
                Some(&dead) => Err(not_alive(dead, session.store.slots.is_foreign(dead))),
                None => Ok(work(session)),
            }
        })
    }
}

#[cold]
fn not_alive(entity: Entity, is_foreign: bool) -> Error {
    let cause = if is_foreign {
        "belongs to another manager; use the one that made it"
    } else {
        "is not alive in this manager; test it with `contains`, or use `defer()`, whose commands \
         skip the dead and wait for a queued spawn"
    };
    Error::new(ErrorKind::InvalidHandle, format!("{entity:?} {cause}"))
}
