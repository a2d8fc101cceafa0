//! Save games of a game instance, a world, a level, an actor or a component.
//!
//! An object is known by its Outer and its key, and a level by its name, so a save can be restored into
//! the objects that it was made of, or into those of another run. Saving is [`capture`] and then [`write`](mod@write), and restoring
//! is [`link`] and then [`restore`].

mod absent;
mod adopt;
mod capture;
mod changes;
mod class;
mod file;
mod index;
mod inherited;
mod kept;
mod link;
mod lists;
mod origin;
mod patched;
mod paths;
mod restore;
mod root;
mod state;
mod stream;
mod ticks;
mod timers;
mod write;

pub use state::{RestoredObjects, RestoredState, SavedState, SavedStateEntry, Saving};
pub use timers::SavedTimer;

use super::GameInstance;
use crate::serial::entries::GameRule;
use crate::serial::{Format, SaveOptions, SavedFile};
use crate::{Error, ErrorKind, Heap, ObjectId, Result};
use capture::Capture;
use class::{ClassInfo, Part};

/// The class of entries that have no other.
const OBJECT: &str = "/Script/CoreUObject.Object";

crate::__submit!(GameRule {
    save,
    restore: |heap, archive, class, options| restore::restore(heap, archive, class, options, None),
    unknown_data: kept::unknown_data,
    drop_unknown_data: kept::drop_unknown_data,
});

/// Gives `None` for a root that is saved as any object is.
fn save(heap: &Heap, root: ObjectId, options: &SaveOptions) -> Option<Result<SavedFile>> {
    let info = Some(ClassInfo::of(heap.resolve(root)?)).filter(|it| it.is_saved)?;
    let has_no_worlds =
        heap.cast::<GameInstance>(root).is_some_and(|it| heap[it].worlds().is_empty());
    match (info.part, options.format) {
        (Part::Other | Part::Subsystem, _) | (Part::Actor | Part::Component, Format::Text) => None,
        (_, Format::Text) if has_no_worlds => None,
        (_, Format::Text) => {
            let message = "object text cannot hold a game in play; save it as binary or JSON";
            Some(Err(Error::new(ErrorKind::Unsupported, message).in_object(heap.path_of(root))))
        }
        _ => {
            Some(Capture::new(heap, root, options, false).and_then(Capture::finish).map(|it| it.0))
        }
    }
}
