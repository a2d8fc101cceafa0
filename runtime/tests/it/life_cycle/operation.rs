//! The things that can happen to a project.
//!
//! An index is taken modulo what there is, and an operation that has nothing to work on does nothing.
//! So any part of a sequence is a sequence too, which shrinking relies on.

use fastrand::Rng;
use uobject::Format;

use super::campaign::Step;
use super::model::Part;

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// `is_long` fills the containers past the length at which undo records single elements.
    Create {
        is_long: bool,
    },
    Copy {
        asset: usize,
        route: CopyRoute,
    },
    Change {
        asset: usize,
        part: Part,
        action: Action,
        index: usize,
        writer: Writer,
    },
    Reset {
        asset: usize,
        part: Part,
    },
    /// Overrides a part of a variant with the value that it has.
    Pin {
        asset: usize,
        part: Part,
    },
    ApplyToBase {
        asset: usize,
        part: Part,
    },
    MoveRule {
        asset: usize,
        from: usize,
        to: usize,
    },
    Rename {
        asset: usize,
    },
    Delete {
        asset: usize,
    },
    Undo,
    Redo,
    ClearHistory,
    Save(Format),
    /// Saves, and has another heap save a change. With `conflict`, this heap has changed it too.
    OtherWriter {
        asset: usize,
        conflict: bool,
    },
    /// Saves, has a heap that lacks `parts` of a mod save everything again, and reopens.
    SaveWithoutMod {
        parts: u8,
        from: Format,
        to: Format,
    },
    /// Drops the heap with whatever is unsaved, and opens the files in a new one.
    Reopen,
    Collect,
    CollectSteps(u8),
    TickGc,
    Spawn {
        follows: usize,
        panics: bool,
    },
    Destroy {
        guard: usize,
    },
    Tick,
    SaveGame(Format),
    RestoreGame,
    Campaign(Step),
    /// Binds a closure to an asset or a soldier, for the life of another.
    Listen {
        target: usize,
        owner: usize,
    },
    Unlisten {
        closure: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CopyRoute {
    Duplicate,
    Paste,
    Variant,
}

/// What happens to an element of a container. Any other part is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Set,
    Insert,
    Remove,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    /// A checked edit.
    Designer,
    /// Rust code in a transaction.
    Tool,
    /// Rust code outside any transaction.
    Game,
}

impl Operation {
    /// What may come next. By chance alone, an undo would seldom meet a write to its own part.
    pub fn next(self, rng: &mut Rng) -> Self {
        match self {
            Self::Change { writer: Writer::Game, .. } if rng.bool() => Self::Undo,
            Self::Change { asset, part, .. } if rng.u8(..3) == 0 => {
                let action = pick(rng, &[Action::Set, Action::Insert, Action::Remove]);
                Self::Change { asset, part, action, index: rng.usize(..20), writer: Writer::Game }
            }
            Self::Save(from) if rng.u8(..3) == 0 => {
                let to = pick(rng, &[Format::Binary, Format::Json]);
                Self::SaveWithoutMod { parts: rng.u8(1..16), from, to }
            }
            Self::Copy { route: CopyRoute::Variant, .. }
            | Self::Pin { .. }
            | Self::ApplyToBase { .. }
            | Self::MoveRule { .. }
                if rng.u8(..8) > 0 =>
            {
                Self::among_variants(rng, &Part::NUMBERS)
            }
            Self::Change { part, writer: Writer::Designer, .. } if rng.u8(..3) > 0 => {
                Self::among_variants(rng, &[part])
            }
            _ if rng.u8(..10) == 0 => Self::with_closures(rng),
            _ => Self::random(rng),
        }
    }

    pub fn with_closures(rng: &mut Rng) -> Self {
        match rng.u8(..4) {
            0 => Self::Unlisten { closure: rng.usize(..8) },
            _ => Self::Listen { target: rng.usize(..24), owner: rng.usize(..24) },
        }
    }

    /// Work on the first few assets and on a few parts, so that bases and variants meet.
    fn among_variants(rng: &mut Rng, parts: &[Part]) -> Self {
        let (asset, part) = (rng.usize(..3), pick(rng, &[parts, &[Part::Rules]].concat()));
        let action = pick(rng, &[Action::Set, Action::Insert, Action::Insert, Action::Remove]);
        match rng.u8(..16) {
            0 | 1 => Self::Copy { asset, route: CopyRoute::Variant },
            2 => Self::Pin { asset, part },
            3 => Self::ApplyToBase { asset, part },
            4 => Self::Reset { asset, part },
            5 | 6 => Self::MoveRule { asset, from: rng.usize(..20), to: rng.usize(..20) },
            _ => Self::Change {
                asset,
                part,
                action,
                index: rng.usize(..20),
                writer: Writer::Designer,
            },
        }
    }

    fn random(rng: &mut Rng) -> Self {
        // The first asset gets half of the work, so that operations meet.
        let asset = if rng.bool() { 0 } else { rng.usize(..8) };
        let part = match rng.u8(..3) {
            0 => pick(rng, &Part::NUMBERS),
            1 => pick(rng, &Part::CONTAINERS),
            _ => pick(rng, &Part::OTHERS),
        };
        match rng.u8(..100) {
            0..6 => Self::Create { is_long: rng.u8(..3) == 0 },
            6..12 => {
                let route =
                    pick(rng, &[CopyRoute::Duplicate, CopyRoute::Paste, CopyRoute::Variant]);
                Self::Copy { asset, route }
            }
            12..48 => Self::Change {
                asset,
                part,
                action: pick(rng, &[Action::Set, Action::Insert, Action::Insert, Action::Remove]),
                index: rng.usize(..20),
                writer: pick(
                    rng,
                    &[Writer::Designer, Writer::Designer, Writer::Tool, Writer::Game],
                ),
            },
            48..51 => Self::Reset { asset, part },
            51..54 => Self::Rename { asset },
            54..56 => Self::Delete { asset: rng.usize(..8) },
            56..64 => Self::Undo,
            64..68 => Self::Redo,
            68..70 => Self::ClearHistory,
            70..75 => Self::Save(pick(rng, &[Format::Binary, Format::Json])),
            75..77 => Self::OtherWriter { asset, conflict: rng.bool() },
            77..80 => Self::Reopen,
            80..83 => Self::Collect,
            83..87 => Self::CollectSteps(rng.u8(1..12)),
            87..89 => Self::TickGc,
            89..93 => Self::Spawn { follows: rng.usize(..8), panics: rng.u8(..4) == 0 },
            93..94 => Self::Destroy { guard: rng.usize(..8) },
            94..97 => Self::Tick,
            97..99 => Self::SaveGame(pick(rng, &[Format::Binary, Format::Json, Format::Text])),
            _ => Self::RestoreGame,
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
