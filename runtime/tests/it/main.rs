//! Integration tests, one module a topic.
mod assets;
#[cfg(feature = "blueprint")]
mod blueprints;
mod calls;
mod collector;
mod declarations;
mod edit;
mod gameplay_tags;
mod generics;
mod imports;
mod life_cycle;
mod mass;
mod objects;
mod prefabs;
mod reflection;
mod save_games;
mod saving;
mod services;
mod tables;
mod text;
mod types;
