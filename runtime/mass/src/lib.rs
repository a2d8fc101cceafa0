//! Entities and processors for `uobject`. Programs depend on that crate with the feature `mass`,
//! and find all of this in `uobject::mass`.

#![forbid(unsafe_code)]

// The macros name the library by this path.
extern crate uobject_core as uobject;

mod bundle;
mod commands;
mod entities;
mod entity;
mod entry;
mod manager;
mod processor;
mod query;
mod save;
mod schedule;
mod settings;
mod store;
mod template;
mod threads;
mod unknown;

pub use bundle::{Bundle, Shared};
pub use commands::Commands;
pub use entities::Entities;
pub use entity::Entity;
#[doc(hidden)]
pub use entry::ProcessorEntry as __ProcessorEntry;
pub use manager::{EntityManager, EntityManagerMethods};
pub use processor::{
    AnyThread, Chunk, EachFrame, GameThread, OnAdd, OnRemove, OnSignal, Processor, ProcessorInput,
    Thread, Tick, Trigger,
};
pub use query::{Added, Changed, Fragments, Lookup, Query, ReadOnlyQuery, With, WithAny, Without};
pub use save::{EntityMap, EntitySnapshot};
pub use schedule::{Reason, Schedule, ScheduledProcessor};
pub use settings::{ExecutionFlags, MassProcessor, Phase, names};
pub use template::EntityTemplate;
