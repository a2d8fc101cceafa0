//! Entities and stateless processors, for the many things in a game that need not be objects.
//!
//! Any `#[ustruct]` is a fragment, and an empty one is a tag. An [`EntityManager`] stores entities
//! with the same fragments together, and runs each [`Processor`] over those that match its
//! [`Query`], in parallel wherever that cannot change the result.
//!
//! Programs depend on `uobject` with the feature `mass`, and find all of this in `uobject::mass`.
//!
//! ```
//! use uobject::mass::*;
//! use uobject::prelude::*;
//!
//! #[ustruct]
//! struct Position {
//!     #[uproperty]
//!     x: f32,
//! }
//!
//! #[ustruct]
//! struct Velocity {
//!     #[uproperty]
//!     x: f32,
//! }
//!
//! #[uclass(extends = MassProcessor)]
//! struct Movement;
//!
//! #[uclass]
//! impl Processor for Movement {
//!     type Query = (&mut Position, &Velocity);
//!
//!     fn execute(&self, chunk: Chunk<'_, Self>) {
//!         for (position, velocity) in chunk.fragments {
//!             position.x += velocity.x * chunk.dt;
//!         }
//!     }
//! }
//!
//! let mut heap = Heap::new();
//! let mass = heap.add(EntityManager::default());
//! let runner = mass.spawn(&mut heap, (Position::default(), Velocity { x: 4.0 }))?;
//! mass.tick(&mut heap, 0.5)?;
//! assert_eq!(heap[mass].get::<Position>(runner).unwrap().x, 2.0);
//! # uobject::Result::<()>::Ok(())
//! ```

#![forbid(unsafe_code)]

// The macros name the library by this path.
extern crate uobject_core as uobject;

mod bundle;
mod commands;
mod entity;
mod manager;
mod processor;
mod query;
mod save;
mod schedule;
mod settings;
mod store;
mod template;

pub use bundle::{Bundle, Shared};
pub use commands::Commands;
pub use entity::Entity;
pub use manager::{EntityManager, EntityManagerMethods};
#[doc(hidden)]
pub use processor::ProcessorEntry as __ProcessorEntry;
pub use processor::{
    AnyThread, Chunk, EachFrame, GameThread, OnAdd, OnRemove, Processor, Thread, Trigger,
};
pub use query::{Fragments, Lookup, Query, ReadOnlyQuery, With, WithAny, Without};
pub use save::{EntityMap, EntitySnapshot};
pub use schedule::{Reason, Schedule, ScheduledProcessor};
pub use settings::{ExecutionFlags, MassProcessor, Phase, names};
pub use template::EntityTemplate;
