//! A Blueprint class overrides Rust events and calls a world-context function.
//!
//! Pass the path of another Blueprint to run its class `Wasp` instead, or `--dot` to print the graphs
//! for Graphviz.

use uobject::blueprint::Blueprint;
use uobject::prelude::*;

/// What the Blueprint extends. Every actor is `blueprintable`.
#[uclass(extends = Actor)]
pub struct Creature {
    /// Graphs may read and write it.
    #[uproperty(blueprint_read_write, default = 100)]
    pub health: i32,
}

#[uclass]
impl Creature {
    /// Returns the health that is left.
    #[ufunction(blueprint_native_event, blueprint_callable)]
    pub fn take_hit(&mut self, damage: i32) -> i32 {
        self.health -= damage;
        self.health
    }
}

/// Prints a line with the time in the caller's world. A graph never passes `context`.
#[ufunction(blueprint_callable, world_context)]
pub fn announce(heap: &Heap, context: ObjectPtr<Object>, text: &str) {
    if let Some(world) = heap.world_of(context) {
        println!("[{:.1} s] {text}", heap[world].time_seconds());
    }
}

fn main() -> uobject::Result<()> {
    let blueprint = match std::env::args().nth(1).filter(|argument| argument != "--dot") {
        Some(path) => Blueprint::from_file(path)?,
        None => Blueprint::from_json(include_str!("Wasps.blueprint.json"))?,
    };
    if std::env::args().any(|argument| argument == "--dot") {
        blueprint.graphs().for_each(|(_, graph)| print!("{}", graph.to_dot()));
        return Ok(());
    }
    let class = blueprint.register()?.subclass::<Creature>("Wasp")?;

    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap.add_to_root(world);
    let wasp = world.spawn_actor_of(&mut heap, class)?;

    // This is an ordinary Rust call, and the graph answers it.
    println!("health after the hit: {}", wasp.take_hit(&mut heap, 8));
    for _ in 0..4 {
        world.tick(&mut heap, 0.5);
    }
    println!("actors in the world: {}", heap[world].actors().len());

    let saved = heap.save_with(wasp, &SaveOptions::new(Format::Json).save_game().only_owned())?;
    println!("{}", String::from_utf8_lossy(&saved));
    Ok(())
}
