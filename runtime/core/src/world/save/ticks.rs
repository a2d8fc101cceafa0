//! Time dilation, and ticks that have been turned on or off, in save games. Few objects have either,
//! so they are attached to those, and are no properties of all.

use super::state::{RestoredObjects, RestoredState, SavedState, Saving};
use crate::reflect::Value;
use crate::world::ticking::{self, Choice, Ticking};
use crate::world::{World, play, resume};
use crate::{Heap, ObjectId, Result, ustruct};

#[ustruct(module = "Engine")]
struct TickEnabled {
    #[uproperty]
    is_enabled: bool,
}

crate::saved_state!(TickEnabled);

impl SavedState for TickEnabled {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        let Some(Ticking { chosen, .. }) = heap.extension() else { return Ok(()) };
        for owner in saving.among(&mut chosen.keys().copied()) {
            if chosen.contains_key(&owner)
                && let Some(is_enabled) = ticking::is_enabled(heap, owner)
                && saving.contains(owner)
            {
                saving.attach(owner, Self { is_enabled });
            }
        }
        Ok(())
    }

    fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        let chosen = heap.extension::<Ticking>().into_iter().flat_map(|it| it.chosen.keys());
        let restored = chosen.copied().filter(|&it| objects.has_slot_of(it) && heap.exists(it));
        for owner in Vec::from_iter(restored) {
            let chosen = &mut heap.extension_mut::<Ticking>().chosen;
            let initial = chosen.remove(&owner).and_then(|it| it.initial);
            chosen.extend(initial.map(|_| (owner, Choice { restored: None, initial })));
            ticking::store(heap, owner, initial.unwrap_or(true));
        }
        for RestoredState { owner, state, .. } in states {
            let ticks = resume::ticks(heap, heap.typed_outer(owner).unwrap_or_default());
            heap.extension_mut::<Ticking>().chosen.entry(owner).or_default().restored = Some(ticks);
            ticking::store(heap, owner, state.is_enabled);
        }
    }
}

#[ustruct(module = "Engine")]
struct TimeDilation {
    #[uproperty]
    factor: f32,
}

crate::saved_state!(TimeDilation);

impl SavedState for TimeDilation {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        for world in heap.objects::<World>() {
            let factor = heap[world].time_dilation();
            if factor != 1.0 && saving.contains(world) {
                saving.attach(world, Self { factor });
            }
        }
        Ok(())
    }

    fn prepare(&self, _: &Heap, _: ObjectId) -> Result<Vec<(String, Value)>> {
        play::check_dilation(self.factor).map(|()| Vec::new())
    }

    fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        for world in heap.objects::<World>().filter(|it| objects.has_slot_of(it.id())) {
            let saved = states.iter().find(|it| it.owner == world.id());
            heap[world].time_dilation = saved.map_or(1.0, |it| it.state.factor);
        }
    }
}
