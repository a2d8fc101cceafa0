//! Entities and processors for `uobject`. Programs depend on that crate with the feature `mass`,
//! and find all of this in `uobject::mass`.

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
