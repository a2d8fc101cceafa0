//! Turning ticks off, and leaving the actors that need none out of their world's tick.
//!
//! Such an actor is asleep: it and its components are watched by the write barrier. Whatever could
//! need a tick's attention is a write to one of them, be it `destroy`, a new component, a load or an
//! undo. A write to the world may have changed its list of actors.

use foldhash::HashMap;

use super::{Actor, ActorComponent, World, resume};
use crate::heap::{Extension, Watch};
use crate::{Class, Heap, ObjectId, ObjectPtr, UClass};

/// The number of the first tick of its world that an actor or a component takes part in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FirstTick(u64);

impl FirstTick {
    pub(super) const NEVER: Self = Self(u64::MAX);

    #[inline]
    pub(super) fn is_reached_by(self, tick: u64) -> bool {
        self.0 <= tick
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    /// If a restore has made it, the [ticks](resume::ticks) of that time.
    pub(super) restored: Option<u64>,
    /// What the object chose as it began play. That holds where a save game has no choice.
    pub(super) initial: Option<bool>,
}

#[derive(Default)]
pub(super) struct Ticking {
    /// The objects whose tick has been turned on or off.
    pub(super) chosen: HashMap<ObjectId, Choice>,
    /// When there are more of those, the end of a cycle drops the dead.
    chosen_to_prune: usize,
    /// It is there once an actor has slept.
    watch: Option<Watch>,
    /// The actors that were not asleep, of each world that has not been written since.
    awake: HashMap<ObjectId, Vec<ObjectPtr<Actor>>>,
    /// Sleeping actors and their components that have been written.
    written: Vec<ObjectId>,
}

impl Extension for Ticking {
    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|it: &mut Self, heap| {
            if it.chosen.len() > it.chosen_to_prune {
                it.chosen.retain(|&id, _| heap.exists(id));
                it.chosen_to_prune = 2 * it.chosen.len();
            }
            it.awake.retain(|&id, _| heap.exists(id));
        });
    }
}

/// Whether the tick of this actor or component is on.
pub(super) fn is_enabled(heap: &Heap, id: ObjectId) -> Option<bool> {
    let of_actor = heap.cast::<Actor>(id).map(|it| heap[it].first_tick);
    let first = of_actor.or_else(|| Some(heap[heap.cast::<ActorComponent>(id)?].first_tick));
    first.map(|it| it != FirstTick::NEVER)
}

pub(super) fn set_enabled(heap: &mut Heap, id: ObjectId, is_on: bool) {
    if !heap.is_valid(id) {
        return;
    }
    let since = resume::winning_since(heap, heap.typed_outer(id).unwrap_or_default());
    let initial = resume::is_beginning(heap, id).then_some(is_on);
    let choice = heap.extension_mut::<Ticking>().chosen.entry(id).or_default();
    choice.initial = initial.or(choice.initial);
    if choice.restored.zip(since).is_none_or(|(restored, since)| restored < since) {
        store(heap, id, is_on);
    }
}

pub(super) fn store(heap: &mut Heap, id: ObjectId, is_on: bool) {
    if is_enabled(heap, id) != Some(!is_on) {
        return;
    }
    // One that is asleep misses a tick that has begun. So that sleep never shows, all do.
    let next = resume::ticks(heap, heap.typed_outer(id).unwrap_or_default()) + 1;
    let first = if is_on { FirstTick(next) } else { FirstTick::NEVER };
    match heap.cast::<Actor>(id) {
        Some(actor) => heap.write_unrecorded(actor, |it| it.first_tick = first),
        None => {
            let component = ObjectPtr::<ActorComponent>::from_id(id);
            heap.write_unrecorded(component, |it| it.first_tick = first);
        }
    }
}

/// Whether a class of components has the empty `tick` of their base.
struct HasNoTick(bool);

fn has_no_tick(class: &'static Class) -> bool {
    let owner = || class.function("tick").and_then(|it| it.owner());
    class.cached(|| HasNoTick(owner() == Some(ActorComponent::CLASS))).0
}

fn watch(heap: &Heap) -> Option<Watch> {
    heap.extension::<Ticking>()?.watch
}

/// Puts the actor to sleep if a tick has nothing to do for it, and returns whether that is so.
pub(super) fn try_to_sleep(heap: &mut Heap, actor: ObjectPtr<Actor>) -> bool {
    let is_idle = |&part: &ObjectPtr<ActorComponent>| {
        heap.get(part).is_some_and(|it| {
            it.is_playing()
                && (it.first_tick == FirstTick::NEVER || has_no_tick(heap.class_of(part)))
        })
    };
    let idle = heap.get(actor).filter(|it| {
        it.first_tick == FirstTick::NEVER
            && it.stage.has_begun()
            && !it.is_doomed_actor
            && it.components().iter().all(is_idle)
    });
    let Some(components) = idle.map(|it| it.components().len()) else { return false };
    let watch = watch(heap).unwrap_or_else(|| {
        let watch = heap.listener_calling(|heap, id| {
            let ticking = heap.extension_mut::<Ticking>();
            if ticking.awake.remove(&id).is_none() {
                ticking.written.push(id);
            }
        });
        *heap.extension_mut::<Ticking>().watch.insert(watch)
    });
    heap.watch(actor.id(), watch);
    (0..components).for_each(|at| heap.watch(heap[actor].components()[at].id(), watch));
    true
}

/// Runs `write`, which writes to the world but leaves its list of actors as it is.
#[inline]
pub(super) fn keeping_actors<R>(
    heap: &mut Heap,
    world: ObjectPtr<World>,
    write: impl FnOnce(&mut Heap) -> R,
) -> R {
    let watch = watch(heap).filter(|&watch| heap.unwatch(world.id(), watch));
    let result = write(heap);
    watch.into_iter().for_each(|watch| heap.watch(world.id(), watch));
    result
}

/// Those on the world's list that are not asleep, in its order.
pub(super) fn awake_actors(heap: &mut Heap, world: ObjectPtr<World>) -> Vec<ObjectPtr<Actor>> {
    let Some(watch) = watch(heap) else { return heap[world].actors().to_vec() };
    for id in std::mem::take(&mut heap.extension_mut::<Ticking>().written) {
        let is_actor = heap.class_even_if_garbage(id).map(|it| it.is_a(Actor::CLASS));
        let actor = if is_actor == Some(false) { heap.raw_outer(id) } else { id };
        if try_to_sleep(heap, ObjectPtr::from_id(actor)) {
            continue;
        }
        heap.unwatch(actor, watch);
        let home = heap.is_valid(actor).then(|| heap.typed_outer::<World>(actor)).flatten();
        let awake = &mut heap.extension_mut::<Ticking>().awake;
        match home {
            Some(home) => drop(awake.remove(&home.id())),
            None => awake.clear(),
        }
    }
    let known = heap.extension_mut::<Ticking>().awake.remove(&world.id());
    let mut awake = known.unwrap_or_else(|| heap[world].actors().to_vec());
    awake.retain(|actor| !heap.is_watched_by(actor.id(), watch));
    heap.extension_mut::<Ticking>().awake.insert(world.id(), awake.clone());
    heap.watch(world.id(), watch);
    awake
}
