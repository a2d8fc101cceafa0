//! The pages of the manual, included so that the tests compile their code.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/assets.md")]
mod assets {}

#[cfg(feature = "blueprint")]
#[doc = include_str!("../../docs/blueprints.md")]
mod blueprints {}

#[doc = include_str!("../../docs/calls.md")]
mod calls {}

#[doc = include_str!("../../docs/collection.md")]
mod collection {}

#[doc = include_str!("../../docs/config.md")]
mod config {}

#[doc = include_str!("../../docs/declarations.md")]
mod declarations {}

#[cfg(feature = "script")]
#[doc = include_str!("../../docs/extending.md")]
mod extending {}

#[doc = include_str!("../../docs/generics.md")]
mod generics {}

#[doc = include_str!("../../docs/gameplay-tags.md")]
mod gameplay_tags {}

#[doc = include_str!("../../docs/getting-started.md")]
mod getting_started {}

#[cfg(feature = "mass")]
#[doc = include_str!("../../docs/mass.md")]
mod mass {}

#[doc = include_str!("../../docs/objects.md")]
mod objects {}

#[doc = include_str!("../../docs/prefabs.md")]
mod prefabs {}

#[doc = include_str!("../../docs/reflection.md")]
mod reflection {}

#[doc = include_str!("../../docs/save-games.md")]
mod save_games {}

#[doc = include_str!("../../docs/saving.md")]
mod saving {}

#[doc = include_str!("../../docs/specifiers.md")]
mod specifiers {}

#[doc = include_str!("../../docs/subsystems.md")]
mod subsystems {}

#[doc = include_str!("../../docs/tables.md")]
mod tables {}

#[doc = include_str!("../../docs/text.md")]
mod text {}

#[doc = include_str!("../../docs/timers.md")]
mod timers {}

#[doc = include_str!("../../docs/world.md")]
mod world {}
