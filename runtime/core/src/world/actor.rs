//! Actors, and the steps of their lives.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::members::{Joined, MemberList, position_near_end, world_listing};
use super::ticking::{self, FirstTick};
use super::{ActorComponent, Level, Stage, World, component, handle, resume, scheduler};
use crate::heap::{FirstPanic, ObjectFlags, SubobjectKey};
use crate::reflect::Concrete;
use crate::reflect::path::PathStep;
use crate::reflect::trace::for_each_reference;
use crate::{
    Class, Heap, IsA, NewObject, ObjectId, ObjectPtr, Result, SubclassOf, UClass, uclass, uenum,
};

/// Up to this many components, searching and shifting their list is as fast as anything else.
const FEW: usize = 32;

/// Why an actor or a component stops playing.
#[uenum(blueprint_type, module = "Engine")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndPlayReason {
    /// It, or the actor that owns it, was destroyed.
    Destroyed,
    /// Its level was unloaded.
    LevelUnloaded,
    /// Its world was shut down.
    WorldShutDown,
}

/// An object that lives in a [`World`] and ticks with it. Extend it, and override its events.
///
/// Its components are those that are made with it as their Outer, as by `add_component`, and those
/// inside it that its properties point at when it begins play, such as a `default_subobject`.
#[uclass(blueprintable, module = "Engine")]
#[derive(Debug)]
pub struct Actor {
    #[uproperty(instanced)]
    pub(super) owned_components: Vec<ObjectPtr<ActorComponent>>,
    pub(super) joined_components: Joined,
    /// How many nulls [`Self::unlist`] has left at the start of `owned_components`.
    pub(super) component_gap: u32,
    /// The key and the handle of each component that it came with, and that has been destroyed.
    pub(super) destroyed_components: BTreeMap<SubobjectKey, ObjectId>,
    pub(super) stage: Stage,
    pub(super) first_tick: FirstTick,
    pub(super) is_restored: bool,
    /// Saves searching its level's list. If it is false, the list may have it all the same.
    pub(super) is_listed: bool,
    // Saved, since its level lists it until the tick ends, and it must not come back with that.
    #[uproperty]
    pub(super) is_doomed_actor: bool,
}

impl Actor {
    pub(super) const COMPONENTS: MemberList<Self, ActorComponent> = MemberList {
        property: "owned_components",
        fields: |it| (&mut it.owned_components, &mut it.joined_components),
    };

    /// Its components, oldest first.
    #[must_use]
    pub fn components(&self) -> &[ObjectPtr<ActorComponent>] {
        let gap = self.component_gap as usize;
        // A write through reflection may have replaced the list.
        let has_gap = gap > 0 && self.owned_components.get(gap - 1).is_some_and(|it| it.is_null());
        &self.owned_components[if has_gap { gap } else { 0 }..]
    }

    /// Takes a component off the list. A long list in play closes up from its nearer end, as a
    /// `VecDeque` would, so that destroying all of them in either order is linear.
    pub(super) fn unlist(&mut self, component: ObjectPtr<ActorComponent>) {
        let (len, is_playing) = (self.components().len(), self.is_playing());
        let Some(at) = position_near_end(self.components(), component) else { return };
        let list = &mut self.owned_components;
        let mut gap = list.len() - len;
        if is_playing && len > FEW && at < len / 2 {
            list.copy_within(gap..gap + at, gap + 1);
            list[gap] = ObjectPtr::null();
            gap += 1;
        } else {
            list.remove(gap + at);
        }
        if gap > len {
            list.drain(..std::mem::take(&mut gap));
        }
        self.component_gap = gap as u32;
    }

    #[inline]
    pub(super) fn has_no_components(&self) -> bool {
        self.owned_components.is_empty() && self.destroyed_components.is_empty()
    }

    /// Whether it has begun play and not yet ended it.
    #[must_use]
    pub fn is_playing(&self) -> bool {
        self.stage == Stage::Beginning || self.stage.has_begun()
    }

    /// Whether it has been told to go, even if that has not yet taken effect.
    #[must_use]
    pub fn is_being_destroyed(&self) -> bool {
        self.is_doomed_actor || self.stage == Stage::Ending
    }
}

#[uclass]
impl Actor {
    /// The world that it was spawned in.
    #[ufunction(override)]
    pub fn get_world(this: ObjectPtr<Self>, heap: &Heap) -> Option<ObjectPtr<World>> {
        heap.typed_outer(this)
    }

    /// Runs once, when it enters a world, after the `begin_play` of its components.
    #[ufunction(blueprint_native_event)]
    pub fn begin_play(&mut self) {}

    /// Whether it has its values from a save game, or from a level that was streamed out. Then what its
    /// `begin_play` spawned or added the first time is back too, and must not be made again.
    #[ufunction(blueprint_pure, category = "Actor")]
    #[must_use]
    pub fn was_restored(&self) -> bool {
        self.is_restored
    }

    /// Runs in each tick of its world, before the `tick` of its components.
    #[ufunction(blueprint_native_event)]
    pub fn tick(&mut self, _delta_seconds: f32) {}

    /// Turns its `tick` on or off. Its components and timers go on. One that is turned on during a tick
    /// has its first next time.
    #[ufunction(blueprint_callable, category = "Actor")]
    pub fn set_tick_enabled(this: ObjectPtr<Self>, heap: &mut Heap, is_enabled: bool) {
        ticking::set_enabled(heap, this.id(), is_enabled);
    }

    /// Whether its `tick` is on, as it is at first.
    #[ufunction(blueprint_pure, category = "Actor")]
    #[must_use]
    pub fn is_tick_enabled(&self) -> bool {
        self.first_tick != FirstTick::NEVER
    }

    /// Runs once if it began play, while it and its components are still valid.
    #[ufunction(blueprint_native_event)]
    pub fn end_play(&mut self, _reason: EndPlayReason) {}

    /// Destroys it and its components at the end of the world's current or next tick. It does not
    /// tick again. An actor that is in no world goes at once, and one that has gone is left alone.
    #[ufunction(blueprint_callable, category = "Actor")]
    pub fn destroy(this: ObjectPtr<Self>, heap: &mut Heap) {
        if heap.get(this).is_none_or(|it| it.stage == Stage::Ending) {
            return;
        }
        let was_doomed = std::mem::replace(&mut heap[this].is_doomed_actor, true);
        match heap.typed_outer::<Level>(this).and_then(|home| world_listing(heap, home)) {
            Some(_) if was_doomed => {}
            Some(world) => heap.write_unrecorded(world, |it| it.doomed_actors.push(this)),
            None => FirstPanic::scope(|panics| end(heap, this, EndPlayReason::Destroyed, panics)),
        }
    }

    /// Gives it a new component of `class`, which begins play at once if the actor has.
    ///
    /// # Errors
    ///
    /// If the actor is not valid or has ended play, or the class is null or abstract.
    #[ufunction(blueprint_callable, category = "Actor", meta(determines_output_type = class))]
    pub fn add_component_by_class(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        class: SubclassOf<ActorComponent>,
    ) -> Result<ObjectPtr<ActorComponent>> {
        heap.expect_valid(this)?;
        check_takes_components(heap, this)?;
        let added = heap.create(NewObject::of(class).outer(this).without_joining())?;
        change_components(heap, this, |heap| Self::COMPONENTS.push(heap, this, added));
        if heap[this].is_playing() {
            FirstPanic::scope(|panics| component::begin(heap, added, panics));
        }
        Ok(added)
    }

    /// Its oldest component of `class` or a subclass, or null.
    #[ufunction(blueprint_pure, category = "Actor", meta(determines_output_type = class))]
    pub fn get_component_by_class(
        this: ObjectPtr<Self>,
        heap: &Heap,
        class: SubclassOf<ActorComponent>,
    ) -> ObjectPtr<ActorComponent> {
        let fits =
            |&it: &ObjectPtr<_>| class.get().is_some_and(|class| heap.class_of(it).is_a(class));
        gather(heap, this).into_iter().find(fits).unwrap_or_default()
    }
}

impl ActorMethods {
    /// Gives it a new component of the class `T`, which begins play at once if the actor has.
    ///
    /// # Errors
    ///
    /// If the actor is not valid or has ended play.
    pub fn add_component<T: Concrete + IsA<ActorComponent>>(
        &self,
        heap: &mut Heap,
    ) -> Result<ObjectPtr<T>> {
        let added = self.add_component_by_class(heap, SubclassOf::of::<T>())?;
        Ok(ObjectPtr::from_id(added.id()))
    }

    /// Its oldest component of the class `T` or a subclass.
    #[must_use]
    pub fn find_component<T: UClass + IsA<ActorComponent>>(
        &self,
        heap: &Heap,
    ) -> Option<ObjectPtr<T>> {
        gather(heap, handle(self)).into_iter().find_map(|component| heap.cast(component))
    }
}

/// Runs `change`, which adds or removes a component. The instances of a template get the same.
pub(super) fn change_components(
    heap: &mut Heap,
    actor: ObjectPtr<Actor>,
    change: impl FnOnce(&mut Heap),
) {
    if !heap.flags(actor.id()).contains(ObjectFlags::TEMPLATE) || heap.is_unlisted(actor.id()) {
        return change(heap);
    }
    let list = heap
        .class_of(actor)
        .property(Actor::COMPONENTS.property)
        .expect("the class has this property");
    let changed = heap.write_and_propagate(actor.id(), vec![list], |heap| {
        change(heap);
        heap.mark_edit(actor.id(), &[PathStep::Property(list)]);
        Ok(())
    });
    if let Err(error) = changed {
        log::error!("an instance cannot follow its template: {error}");
    }
}

pub(super) fn check_takes_components(heap: &Heap, actor: ObjectPtr<Actor>) -> Result<()> {
    if heap[actor].stage != Stage::Ending {
        return Ok(());
    }
    let message = "this actor is ending play, and takes no more components";
    Err(crate::Error::new(crate::ErrorKind::NotAllowed, message).in_object(heap.path_of(actor)))
}

/// The actor's valid components: those on its list, then any others that its properties hold.
pub(super) fn gather(heap: &Heap, actor: ObjectPtr<Actor>) -> Vec<ObjectPtr<ActorComponent>> {
    let Some(fields) = heap.object(actor) else { return Vec::new() };
    let mut found = heap.valid_among(&heap[actor].owned_components);
    let mut seen = HashSet::default();
    for_each_reference(fields, |id| {
        let Some(component) = heap.cast(id).filter(|_| heap.raw_outer(id) == actor.id()) else {
            return;
        };
        let is_known = if found.len() <= FEW {
            found.contains(&component)
        } else {
            if seen.is_empty() {
                seen.extend(found.iter().copied());
            }
            !seen.insert(component)
        };
        if !is_known {
            found.push(component);
        }
    });
    found
}

/// Those of `actors` that are of `class` and are staying, as handles to `T`, which `class` must be.
pub(super) fn of_class<T>(
    heap: &Heap,
    actors: &[ObjectPtr<Actor>],
    class: &'static Class,
) -> Vec<ObjectPtr<T>> {
    let is_wanted = |&&actor: &&ObjectPtr<Actor>| {
        heap.get(actor).is_some_and(|it| !it.is_being_destroyed())
            && heap.class_of(actor).is_a(class)
    };
    actors.iter().filter(is_wanted).map(|actor| ObjectPtr::from_id(actor.id())).collect()
}

/// Closes the gap that a copy or a file has taken from an actor in play.
pub(super) fn close_gap(heap: &mut Heap, actor: ObjectPtr<Actor>) {
    let has_gap = |it: &Actor| it.components().len() >= FEW && it.components()[0].is_null();
    if heap.get(actor).is_some_and(has_gap) {
        heap[actor].owned_components.retain(|it| !it.is_null());
    }
}

/// A copy of a destroyed actor is a new actor, unless it came with its level.
pub(super) fn clear_doomed(heap: &mut Heap, copy: ObjectPtr<Actor>) {
    if heap.get(copy).is_some_and(|it| it.is_doomed_actor) {
        heap[copy].is_doomed_actor = false;
    }
}

#[inline]
pub(super) fn begin(heap: &mut Heap, actor: ObjectPtr<Actor>, panics: &mut FirstPanic) {
    if let Some(it) = heap.get(actor).filter(|it| it.stage == Stage::Dormant && !it.is_doomed_actor)
    {
        let beginning = (actor.id(), it.is_restored);
        resume::run(heap, beginning, panics, |heap, panics| begin_dormant(heap, actor, panics));
    }
}

fn begin_dormant(heap: &mut Heap, actor: ObjectPtr<Actor>, panics: &mut FirstPanic) {
    let components = gather(heap, actor);
    let dormant = &mut heap[actor];
    dormant.stage = Stage::Beginning;
    dormant.owned_components.clone_from(&components);
    dormant.component_gap = 0;
    dormant.joined_components = components.iter().map(|it| it.id()).collect();
    components.into_iter().for_each(|it| component::begin(heap, it, panics));
    // A component may have unloaded the level.
    if let Some(ready) = heap.get_mut(actor).filter(|it| it.stage == Stage::Beginning) {
        ready.stage = Stage::Playing;
        if panics.catch(|| actor.begin_play(heap)).is_none()
            && heap.exists(actor.id())
            && heap[actor].stage == Stage::Playing
        {
            heap[actor].stage = Stage::Failed;
        }
    } else if heap.is_garbage(actor) && heap[actor].stage == Stage::Beginning {
        // Undo may bring it back.
        heap[actor].stage = Stage::Dormant;
    }
}

/// Gives the actor and its components their part in the world's tick with this number.
pub(super) fn advance(
    heap: &mut Heap,
    actor: ObjectPtr<Actor>,
    (tick, seconds): (u64, f32),
    panics: &mut FirstPanic,
) {
    let active = |heap: &Heap| {
        let active = heap.get(actor).filter(|it| it.stage.has_begun() && !it.is_doomed_actor);
        active.map(|it| (it.stage, it.first_tick))
    };
    let Some((stage, first_tick)) = active(heap) else { return };
    if stage == Stage::Playing && first_tick.is_reached_by(tick) {
        panics.catch(|| actor.tick(heap, seconds));
    }
    for component in heap[actor].components().to_vec() {
        let is_due = |heap: &Heap| {
            let playing = heap.get(component).filter(|it| it.stage == Stage::Playing);
            playing.is_some_and(|it| it.first_tick.is_reached_by(tick))
        };
        let mut is_due_now = is_due(heap);
        if !is_due_now && active(heap).is_some() {
            // A load, an undo or `Heap::create` may have brought it.
            component::begin(heap, component, panics);
            is_due_now = is_due(heap);
        }
        if is_due_now && active(heap).is_some() {
            panics.catch(|| component.tick(heap, seconds));
        }
    }
    if first_tick == FirstTick::NEVER {
        ticking::try_to_sleep(heap, actor);
    }
}

/// Ends the actor and its components.
pub(super) fn end(
    heap: &mut Heap,
    actor: ObjectPtr<Actor>,
    reason: EndPlayReason,
    panics: &mut FirstPanic,
) {
    let Some(live) = heap.get_mut(actor) else { return };
    if std::mem::replace(&mut live.stage, Stage::Ending).has_begun() {
        panics.catch(|| actor.end_play(heap, reason));
    }
    gather(heap, actor).into_iter().for_each(|it| component::end(heap, it, reason, panics));
    // An `end_play` may have marked it as garbage.
    if heap.exists(actor.id()) {
        let ended = &mut heap[actor];
        (ended.stage, ended.is_doomed_actor) = (Stage::Dormant, true);
    }
    scheduler::end_timers(heap, actor.id());
    heap.retire(actor.id());
}
