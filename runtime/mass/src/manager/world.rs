//! How a world ticks the managers in it.

use std::mem::take;

use uobject_core::Heap;
use uobject_core::reflect::ObjectPtr;
use uobject_core::world::{TickGroup, World};

use super::EntityManager;
use crate::Phase;

/// How many of the phases come before the actors.
const BEFORE_ACTORS: usize = Phase::EndPhysics as usize;

type Phases = [bool; Phase::ALL.len()];

/// What keeps a program that ticks a manager itself from running a phase that its world has just run.
#[derive(Clone, Copy, Default)]
pub(super) struct WorldTicks {
    /// The phases that the world has run in its latest tick.
    ran: Phases,
    /// Those of them that the program has yet to ask for, since it took over.
    to_skip: Phases,
}

impl EntityManager {
    /// The program is about to run `phase`. Says whether the world has done that for it.
    pub(super) fn take_over(&mut self, phase: Phase) -> bool {
        let WorldTicks { ran, to_skip } = &mut self.world_ticks;
        let ran = take(ran);
        if take(&mut self.ticks_with_world) {
            *to_skip = ran;
        }
        let is_done = take(&mut to_skip[phase as usize]);
        if !is_done {
            *to_skip = Phases::default();
        }
        is_done
    }
}

/// Has each world of the heap tick its managers.
pub(super) fn tick_managers(heap: &mut Heap) {
    heap.on_world_tick_in(TickGroup::BeforeActors, before_actors);
    heap.on_world_tick_in(TickGroup::AfterActors, after_actors);
}

fn before_actors(heap: &mut Heap, world: ObjectPtr<World>, seconds: f32) {
    run(heap, world, &Phase::ALL[..BEFORE_ACTORS], seconds);
}

fn after_actors(heap: &mut Heap, world: ObjectPtr<World>, seconds: f32) {
    run(heap, world, &Phase::ALL[BEFORE_ACTORS..], seconds);
}

fn run(heap: &mut Heap, world: ObjectPtr<World>, phases: &[Phase], seconds: f32) {
    let all = heap.objects::<EntityManager>();
    let mut managers: Vec<_> = all.filter(|&it| heap.world_of(it) == Some(world)).collect();
    // Their slots are in another order after a load.
    managers.sort_by_cached_key(|&it| heap.path_of(it));
    for &phase in phases {
        managers.retain(|&manager| {
            // One whose actor or level has ended is valid until it is collected, and must not run on.
            let mut outers = std::iter::successors(heap.outer(manager), |&it| heap.outer(it));
            if outers.any(|it| !heap.is_valid(it)) {
                return false;
            }
            let Some(object) = heap.get_mut(manager) else { return false };
            if phase == Phase::PrePhysics {
                object.world_ticks = WorldTicks::default();
            }
            // One that comes in the middle of a tick starts with the next.
            let ran = &mut object.world_ticks.ran;
            if !object.ticks_with_world || !(phase == Phase::PrePhysics || ran[0]) {
                return false;
            }
            ran[phase as usize] = true;
            let Err(error) = manager.run_processors(heap, phase, seconds) else { return true };
            log::error!(target: "uobject::mass", "{}", error.in_object(heap.path_of(manager)));
            false
        });
    }
}
