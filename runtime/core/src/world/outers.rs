//! Keeping the lists of levels and actors true when an object is made in an Outer, or is moved.

use super::members::world_listing;
use super::{
    Actor, ActorComponent, GameInstance, Level, World, actor, identity, join, level, subsystem,
};
use crate::heap::{FirstPanic, OuterRule};
use crate::{Error, ErrorKind, Heap, ObjectId, ObjectPtr, Result, UClass};

crate::__submit!(OuterRule {
    class: Actor::CLASS,
    check: check_actor,
    entered: actor_entered,
    loaded: |heap, id| join::join_level(heap, ObjectPtr::from_id(id)),
});
crate::__submit!(OuterRule {
    class: World::CLASS,
    check: |_, _, _| Ok(()),
    entered: |heap, id, _| {
        heap.cast(id).into_iter().for_each(|it| identity::note_world(heap, it));
        start_subsystems(heap, id);
    },
    loaded: |_, _| {},
});
crate::__submit!(OuterRule {
    class: GameInstance::CLASS,
    check: |_, _, _| Ok(()),
    entered: |heap, id, _| start_subsystems(heap, id),
    loaded: |_, _| {},
});
crate::__submit!(OuterRule {
    class: Level::CLASS,
    check: check_level,
    entered: |_, _, _| {},
    loaded: |_, _| {},
});
crate::__submit!(OuterRule {
    class: ActorComponent::CLASS,
    check: check_component,
    entered: component_entered,
    loaded: |_, _| {},
});

/// An owner in a named package is content. It has no subsystems until it is played.
fn start_subsystems(heap: &mut Heap, owner: ObjectId) {
    if heap.is_valid(owner) && heap.package_id(owner) == heap.transient {
        FirstPanic::scope(|panics| subsystem::start(heap, owner, panics));
    }
}

fn refuse(message: &str) -> Result<()> {
    Err(Error::new(ErrorKind::NotAllowed, message))
}

fn check_actor(heap: &Heap, moved: Option<ObjectId>, outer: ObjectId) -> Result<()> {
    let is_listed = |actor: ObjectPtr<Actor>| {
        let home = heap.cast::<Level>(heap.raw_outer(actor.id()));
        home.is_some_and(|home| heap[home].actors().contains(&actor))
    };
    if moved.and_then(|id| heap.cast(id)).is_some_and(is_listed) {
        return refuse(
            "an actor cannot leave its level; `duplicate` it into the other, and `destroy` this one",
        );
    }
    match heap.cast::<Level>(outer) {
        Some(_) if moved.is_some() => {
            refuse("an actor cannot move into a level; use `spawn_actor`, or `duplicate` it there")
        }
        Some(level) => level::check_is_open(heap, level),
        None if heap.cast::<World>(outer).is_some() => {
            refuse("the Outer of a world's actor is one of its levels; use `spawn_actor`")
        }
        None => Ok(()),
    }
}

fn actor_entered(heap: &mut Heap, id: ObjectId, _: Option<ObjectId>) {
    let (Some(actor), Some(level)) = (heap.cast::<Actor>(id), heap.cast(heap.raw_outer(id))) else {
        return;
    };
    if !heap[actor].is_listed {
        actor::clear_doomed(heap, actor);
        identity::share_template(heap, actor);
        level::enlist(heap, level, actor);
    }
}

fn check_level(heap: &Heap, moved: Option<ObjectId>, _: ObjectId) -> Result<()> {
    match moved.and_then(|id| world_listing(heap, heap.cast(id)?)) {
        Some(_) => refuse(
            "a level cannot leave its world; copy it with `load_level` or `duplicate`, and unload this one",
        ),
        None => Ok(()),
    }
}

fn check_component(heap: &Heap, moved: Option<ObjectId>, outer: ObjectId) -> Result<()> {
    if moved.and_then(|id| heap.cast::<ActorComponent>(id)).is_some_and(|it| heap[it].is_playing())
    {
        return refuse(
            "a playing component cannot leave its actor; use `add_component` on the other, and `destroy` this one",
        );
    }
    heap.cast(outer).map_or(Ok(()), |owner| actor::check_takes_components(heap, owner))
}

fn component_entered(heap: &mut Heap, id: ObjectId, from: Option<ObjectId>) {
    let Some(component) = heap.cast::<ActorComponent>(id) else { return };
    if let Some(former) = from.and_then(|from| heap.cast::<Actor>(from)) {
        heap[former].unlist(component);
    }
    // `post_init` runs on copies too, so listing what it makes would give each copy one more.
    let owner = heap.raw_outer(id);
    if let Some(actor) = heap.cast::<Actor>(owner)
        && !heap.is_in_post_init(owner)
    {
        actor::change_components(heap, actor, |heap| {
            Actor::COMPONENTS.push(heap, actor, component)
        });
    }
}
