//! Entities and stateless processors, for the many things in a game that need not be objects.
//!
//! Any `#[ustruct]` is a fragment, and an empty one is a tag. An [`EntityManager`] stores entities
//! with the same fragments together, and runs each [`Processor`] over those that match its
//! [`Query`], in parallel wherever that cannot change the result.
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

#[doc(inline)]
pub use uobject_mass::*;
