//! Closures that listen to assets and actors, while everything else happens to those.

use std::sync::{Arc, Mutex};

use uobject::Result;
use uobject::call::{DelegateHandle, ScriptDelegate};
use uobject::prelude::*;

use super::campaign::LifeSoldier;
use super::project::{Project, ensure};
use super::types::LifeItem;

struct Bound {
    number: i32,
    target: ObjectId,
    owner: ObjectId,
    handle: DelegateHandle,
}

#[derive(Default)]
pub struct Closures {
    bound: Vec<Bound>,
    /// The numbers of those that have been called. Each closure has a share of it.
    calls: Arc<Mutex<Vec<i32>>>,
}

impl Project {
    /// The objects that have the delegate `on_signal`.
    fn senders(&self) -> Vec<ObjectId> {
        let items = self.heap.objects::<LifeItem>().map(ObjectId::from);
        items.chain(self.heap.objects::<LifeSoldier>().map(ObjectId::from)).collect()
    }

    pub fn listen(&mut self, target: usize, owner: usize) -> Result<()> {
        // Handles differ between runs, so their order cannot choose.
        let items = self.model.assets.keys().copied().collect::<Vec<_>>().into_iter();
        let mut all =
            items.map(|id| self.item(id).map(ObjectId::from)).collect::<Result<Vec<_>>>()?;
        all.extend(self.soldiers().into_iter().map(ObjectId::from));
        let [Some(&target), Some(&owner)] = [target, owner].map(|at| all.iter().cycle().nth(at))
        else {
            return Ok(());
        };
        let (number, calls) = (self.model.fresh_number(), Arc::clone(&self.closures.calls));
        let note = move |_: &mut Heap, ()| calls.lock().unwrap().push(number);
        let handle = self.heap.listen_property(target, "on_signal", owner, note)?;
        self.closures.bound.push(Bound { number, target, owner, handle });
        Ok(())
    }

    pub fn unlisten(&mut self, index: usize) -> Result<()> {
        if let Some(index) = index.checked_rem(self.closures.bound.len()) {
            self.heap.unlisten(self.closures.bound.remove(index).handle);
        }
        Ok(())
    }

    /// With `is_collected`, those whose objects have gone must have been dropped too.
    pub fn expect_closures(&mut self, is_collected: bool) -> Result<()> {
        let exists = |id| self.heap.is_valid(id) || self.heap.is_garbage(id);
        let living = self.closures.bound.iter().filter(|it| exists(it.target) && exists(it.owner));
        let (living, held) = (living.count(), Arc::strong_count(&self.closures.calls) - 1);
        ensure(held == living || (held > living && !is_collected), || {
            format!("the heap holds {held} closures, and {living} are alive")
        })?;
        for sender in self.senders() {
            let property = self.heap.class_of(sender).property("on_signal").unwrap();
            ScriptDelegate::of(property).unwrap().broadcast(&mut self.heap, sender, &[])?;
            let found = std::mem::take(&mut *self.closures.calls.lock().unwrap());
            let bound = self.closures.bound.iter();
            let due = bound.filter(|it| it.target == sender && self.heap.is_valid(it.owner));
            let expected = Vec::from_iter(due.map(|it| it.number));
            ensure(found == expected, || {
                format!("the closures {found:?} were called, and not {expected:?}")
            })?;
        }
        Ok(())
    }
}
