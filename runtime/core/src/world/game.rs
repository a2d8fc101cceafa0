//! What outlives any one world.

use super::members::{Joined, MemberList};
use super::{KeptState, Subsystem, Subsystems, World, handle};
use crate::{Heap, NewObject, ObjectId, ObjectPtr, Result, uclass};

/// The state of a running game that is kept from one world to the next. Extend it with your own.
///
/// It is the Outer of its worlds, and keeps each alive until that is shut down.
#[uclass(blueprintable, module = "Engine")]
#[derive(Debug)]
pub struct GameInstance {
    #[uproperty]
    pub(super) owned_worlds: Vec<ObjectPtr<World>>,
    joined_worlds: Joined,
    #[uproperty]
    pub(super) kept_state: Vec<KeptState>,
    #[uproperty]
    pub(super) owned_subsystems: Vec<ObjectPtr<Subsystem>>,
    pub(super) subsystems: Subsystems,
    /// The worlds that have ticked since its subsystems last did.
    pub(super) ticked_worlds: Vec<ObjectId>,
}

impl GameInstance {
    pub(super) const WORLDS: MemberList<Self, World> = MemberList {
        property: "owned_worlds",
        fields: |it| (&mut it.owned_worlds, &mut it.joined_worlds),
    };
}

#[uclass]
impl GameInstance {
    /// The newest of its worlds.
    #[ufunction(override)]
    pub fn get_world(&self, heap: &Heap) -> Option<ObjectPtr<World>> {
        self.owned_worlds.iter().copied().rfind(|&world| heap.is_valid(world))
    }

    /// Its worlds, oldest first.
    #[must_use]
    pub fn worlds(&self) -> &[ObjectPtr<World>] {
        &self.owned_worlds
    }

    pub(super) fn forget(&mut self, world: ObjectPtr<World>) {
        self.owned_worlds.retain(|&known| known != world);
    }
}

impl GameInstanceMethods {
    /// Makes an empty world that belongs to this instance.
    ///
    /// # Errors
    ///
    /// If the instance is not valid.
    pub fn create_world(&self, heap: &mut Heap) -> Result<ObjectPtr<World>> {
        let this: ObjectPtr<GameInstance> = handle(self);
        heap.expect_valid(this)?;
        let world = heap.create(NewObject::<World>::new().outer(this))?;
        GameInstance::WORLDS.push(heap, this, world);
        Ok(world)
    }
}
