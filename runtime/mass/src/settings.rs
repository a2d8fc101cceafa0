//! The base class of processors, and the types of its settings.

use std::ops::{BitOr, BitOrAssign};

use uobject_core::world::NetMode;
use uobject_core::{Name, uclass, uenum, ustruct};

/// The part of a frame in which a processor runs. Commands apply after each.
#[uenum(module = "Mass")]
#[derive(Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// Before the physics step. This is the default.
    PrePhysics,
    /// As the physics step starts.
    StartPhysics,
    /// While the physics step runs.
    DuringPhysics,
    /// As the physics step ends.
    EndPhysics,
    /// After the physics step.
    PostPhysics,
    /// Last in the frame.
    FrameEnd,
}

impl Phase {
    /// Every phase, in order.
    pub const ALL: [Self; 6] = [
        Self::PrePhysics,
        Self::StartPhysics,
        Self::DuringPhysics,
        Self::EndPhysics,
        Self::PostPhysics,
        Self::FrameEnd,
    ];
}

/// The net modes in which a processor runs. Combine the constants with `|`.
#[ustruct(module = "Mass")]
#[derive(Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExecutionFlags {
    #[uproperty(edit_anywhere, default = true)]
    standalone: bool,
    #[uproperty(edit_anywhere, default = true)]
    server: bool,
    #[uproperty(edit_anywhere)]
    client: bool,
}

impl ExecutionFlags {
    /// Nowhere.
    pub const NONE: Self = Self { standalone: false, server: false, client: false };
    /// In a game with no network, and outside any world.
    pub const STANDALONE: Self = Self { standalone: true, ..Self::NONE };
    /// On a server.
    pub const SERVER: Self = Self { server: true, ..Self::NONE };
    /// On a client.
    pub const CLIENT: Self = Self { client: true, ..Self::NONE };
    /// Everywhere.
    pub const ALL: Self = Self { standalone: true, server: true, client: true };

    /// Whether these flags let a processor run in `mode`.
    #[must_use]
    pub fn allows(self, mode: NetMode) -> bool {
        match mode {
            NetMode::Standalone => self.standalone,
            NetMode::Server => self.server,
            NetMode::Client => self.client,
            _ => false,
        }
    }
}

impl BitOr for ExecutionFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            standalone: self.standalone || other.standalone,
            server: self.server || other.server,
            client: self.client || other.client,
        }
    }
}

impl BitOrAssign for ExecutionFlags {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// The base class of processors. Its properties say when one runs.
///
/// A processor has no instances: its class default object is its settings. Give them with
/// `defaults(..)`, and change them by config or by writing to that object. They are read again at
/// the start of each phase. See [`Processor`](crate::Processor). A subclass of a processor does the
/// same work with its own settings, unless it has an `impl Processor` of its own.
#[uclass(abstract, module = "Mass", config = "Mass")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProcessor {
    // The old names are the keys of Unreal's INI files.
    /// When in the frame it runs. An observer has no phase.
    #[uproperty(edit_defaults_only, config, renamed_from = "ProcessingPhase")]
    pub phase: Phase,
    /// The group that it is in. Dots nest groups: `"Ai.Steering"` is also in `"Ai"`.
    #[uproperty(edit_defaults_only, config, renamed_from = "ExecutionOrder_ExecuteInGroup")]
    pub group: Name,
    /// The processors and groups that must wait for it. See [`names`].
    #[uproperty(edit_defaults_only, config, renamed_from = "ExecutionOrder_ExecuteBefore")]
    pub before: Vec<Name>,
    /// The processors and groups that it waits for. See [`names`].
    #[uproperty(edit_defaults_only, config, renamed_from = "ExecutionOrder_ExecuteAfter")]
    pub after: Vec<Name>,
    /// Where `before` and `after` leave the order open, a higher number runs first.
    #[uproperty(edit_defaults_only, config)]
    pub execution_priority: i16,
    /// Whether it runs alone and on the caller's thread, even if its type allows any thread.
    #[uproperty(edit_defaults_only, config)]
    pub requires_game_thread_execution: bool,
    /// The net modes in which it runs: by default, standalone and server.
    #[uproperty(edit_defaults_only, config)]
    pub execution_flags: ExecutionFlags,
    /// Whether every entity manager runs it without being told to.
    #[uproperty(
        edit_defaults_only,
        config,
        default = true,
        renamed_from("AutoRegisterWithProcessingPhases", "AutoRegisterWithObserverRegistry")
    )]
    pub auto_register: bool,
    /// The most entities in a chunk, which is the least work that a thread takes. Lower it for a
    /// processor that does much for each of a few entities.
    #[uproperty(edit_defaults_only, config, default = 2048, meta(clamp_min = 1))]
    pub chunk_size: u32,
}

/// A list of names, for a processor's `before` and `after`: `after = names(["Steering", "Ai"])`.
#[must_use]
pub fn names(names: impl IntoIterator<Item = impl Into<Name>>) -> Vec<Name> {
    names.into_iter().map(Into::into).collect()
}
