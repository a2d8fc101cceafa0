//! A world in play, and its save game.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use uobject::Result;
use uobject::prelude::*;

use super::model::Guard;
use super::project::{Project, ensure};
use super::types::LifeGuard;

impl Project {
    fn guards(&self) -> Vec<ObjectPtr<LifeGuard>> {
        self.world.actors_of(&self.heap)
    }

    pub fn expect_guards(&self) -> Result<()> {
        let observe = |guard: ObjectPtr<LifeGuard>| {
            let &LifeGuard { number, ticks, panics, follows, .. } = &self.heap[guard];
            Guard { number, ticks, panics, follows: self.heap.get(follows).map(|it| it.number) }
        };
        let (found, expected) =
            (Vec::from_iter(self.guards().into_iter().map(observe)), &self.model.guards);
        ensure(found == *expected, || {
            format!("the guards are {found:?}, and should be {expected:?}")
        })
    }

    pub fn spawn(&mut self, follows: usize, panics: bool) -> Result<()> {
        let (leader, number) = (self.guards().get(follows).copied(), self.model.fresh_number());
        let guard = self.world.spawn_actor::<LifeGuard>(&mut self.heap)?;
        let guard = &mut self.heap[guard];
        (guard.number, guard.panics, guard.follows) = (number, panics, leader.unwrap_or_default());
        let follows = self.model.guards.get(follows).map(|leader| leader.number);
        self.model.guards.push(Guard { number, ticks: 0, panics, follows });
        Ok(())
    }

    /// Destroys a guard, and ticks so that it ends.
    pub fn destroy(&mut self, index: usize) -> Result<()> {
        let Some(index) = index.checked_rem(self.model.guards.len()) else { return Ok(()) };
        let (guard, gone) = (self.guards()[index], self.model.guards.remove(index));
        for other in &mut self.model.guards {
            other.follows.take_if(|leader| *leader == gone.number);
        }
        guard.destroy(&mut self.heap);
        self.tick()?;
        ensure(!self.heap.is_valid(guard), || "a destroyed guard has not ended".into())
    }

    pub fn tick(&mut self) -> Result<()> {
        self.model.guards.iter_mut().for_each(|guard| guard.ticks += 1);
        let panicked =
            catch_unwind(AssertUnwindSafe(|| self.world.tick(&mut self.heap, 0.1))).is_err();
        let should_panic = self.model.guards.iter().any(|guard| guard.panics);
        ensure(panicked == should_panic, || format!("the tick panicked: {panicked}"))
    }

    fn slot(&self) -> PathBuf {
        self.folder.path().join("slot.sav")
    }

    pub fn save_game(&mut self, format: Format) -> Result<()> {
        self.model.saved_guards = Some(self.model.guards.clone());
        self.heap.save_file(self.world, self.slot(), format)
    }

    pub fn restore_game(&mut self) -> Result<()> {
        let Some(guards) = self.model.saved_guards.clone() else { return Ok(()) };
        self.model.guards = guards;
        self.world.shut_down(&mut self.heap);
        self.heap.remove_from_root(self.world);
        self.world = self.heap.load_file_with(self.slot(), &LoadOptions::new().strict())?.root;
        self.heap.add_to_root(self.world);
        Ok(())
    }
}
