//! The parts of an actor.

use super::ticking::{self, FirstTick};
use super::{Actor, EndPlayReason, Stage, World, resume, scheduler};
use crate::heap::FirstPanic;
use crate::{Heap, ObjectPtr, uclass};

/// A part of an [`Actor`], which is its Outer. It plays, ticks and is destroyed with that actor.
#[uclass(blueprintable, edit_inline_new, module = "Engine")]
#[derive(Debug)]
pub struct ActorComponent {
    pub(super) stage: Stage,
    pub(super) first_tick: FirstTick,
}

#[uclass]
impl ActorComponent {
    /// The world of its actor.
    #[ufunction(override)]
    pub fn get_world(this: ObjectPtr<Self>, heap: &Heap) -> Option<ObjectPtr<World>> {
        heap.typed_outer(this)
    }

    /// The actor that it is part of, or null.
    #[ufunction(blueprint_pure, category = "Component")]
    pub fn get_owner(this: ObjectPtr<Self>, heap: &Heap) -> ObjectPtr<Actor> {
        heap.typed_outer(this).unwrap_or_default()
    }

    /// Runs once, before its actor's `begin_play`, or when it is added to a playing actor.
    #[ufunction(blueprint_native_event)]
    pub fn begin_play(&mut self) {}

    /// Runs in each tick of the world, after its actor's `tick`.
    #[ufunction(blueprint_native_event)]
    pub fn tick(&mut self, _delta_seconds: f32) {}

    /// Turns its `tick` on or off. Its actor and its timers go on. One that is turned on during a tick
    /// has its first next time.
    #[ufunction(blueprint_callable, category = "Component")]
    pub fn set_tick_enabled(this: ObjectPtr<Self>, heap: &mut Heap, is_enabled: bool) {
        ticking::set_enabled(heap, this.id(), is_enabled);
    }

    /// Whether its `tick` is on, as it is at first.
    #[ufunction(blueprint_pure, category = "Component")]
    #[must_use]
    pub fn is_tick_enabled(&self) -> bool {
        self.first_tick != FirstTick::NEVER
    }

    /// Runs once if it began play, after its actor's `end_play`.
    #[ufunction(blueprint_native_event)]
    pub fn end_play(&mut self, _reason: EndPlayReason) {}

    /// Ends its play at once, takes it from its actor and marks it as garbage.
    #[ufunction(blueprint_callable, category = "Component")]
    pub fn destroy(this: ObjectPtr<Self>, heap: &mut Heap) {
        let owner = this.get_owner(heap);
        let inherited = heap.template_of(this.id()).map(|it| heap.raw_key(it));
        let inherited = inherited.filter(|&key| heap.key_of(this) == Some(key));
        FirstPanic::scope(|panics| {
            end(heap, this, EndPlayReason::Destroyed, panics);
            super::actor::change_components(heap, owner, |heap| {
                if let Some(owner) = heap.get_mut(owner) {
                    owner.destroyed_components.extend(inherited.map(|key| (key, this.id())));
                    owner.unlist(this);
                }
            });
        });
    }

    /// Whether it has begun play and not yet ended it.
    #[must_use]
    pub fn is_playing(&self) -> bool {
        self.stage.has_begun()
    }
}

pub(super) fn begin(
    heap: &mut Heap,
    component: ObjectPtr<ActorComponent>,
    panics: &mut FirstPanic,
) {
    if let Some(dormant) = heap.get_mut(component).filter(|it| it.stage == Stage::Dormant) {
        dormant.stage = Stage::Playing;
        resume::run(heap, (component.id(), false), panics, |heap, panics| {
            if panics.catch(|| component.begin_play(heap)).is_none()
                && heap.exists(component.id())
                && heap[component].stage == Stage::Playing
            {
                heap[component].stage = Stage::Failed;
            }
        });
    }
}

pub(super) fn end(
    heap: &mut Heap,
    component: ObjectPtr<ActorComponent>,
    reason: EndPlayReason,
    panics: &mut FirstPanic,
) {
    let Some(live) = heap.get_mut(component) else { return };
    if std::mem::replace(&mut live.stage, Stage::Ending).has_begun() {
        panics.catch(|| component.end_play(heap, reason));
    }
    if heap.exists(component.id()) {
        heap[component].stage = Stage::Dormant;
    }
    scheduler::end_timers(heap, component.id());
    heap.retire(component.id());
}
