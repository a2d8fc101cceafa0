//! Reflection, calls, worlds and the collector, without saving, assets or editing.
//!
//! Run it alone, with `cargo run -p uobject-test-minimal`: beside other packages, it gets their features.

use uobject::prelude::*;

/// A torch that burns down. Its specifiers for saving, config and editing still compile.
#[uclass(extends = Actor, config = Game, version = 2)]
pub struct Torch {
    #[uproperty(edit_anywhere, config, save_game, default = 10, meta(clamp_min = 0))]
    fuel: i32,
    #[uproperty(transient)]
    flame: ObjectPtr<Flame>,
}

/// Lives as long as a torch refers to it.
#[uclass]
pub struct Flame {}

#[uclass]
impl Torch {
    #[ufunction(blueprint_callable, exec)]
    fn burn(&mut self, amount: i32) -> i32 {
        self.fuel -= amount;
        self.fuel
    }
}

fn main() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap.add_to_root(world);
    let torch = world.spawn_actor::<Torch>(&mut heap)?;
    let flame = heap.add(Flame::default());
    heap.set_property(torch, "flame", flame)?;
    assert_eq!(heap.call::<i32>(torch, "burn", (3,))?, 7);
    assert_eq!(heap.world_of(torch), Some(world));

    heap.collect();
    assert!(heap.is_valid(flame));
    heap[torch].flame = ObjectPtr::default();
    heap.collect();
    assert!(heap.is_valid(torch) && !heap.is_valid(flame));
    Ok(())
}
