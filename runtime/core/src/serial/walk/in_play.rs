//! How the save game of a plain object refers to the actors of a world, of which it holds no copies.

use foldhash::HashMap;

use crate::heap::Heap;
use crate::reflect::ObjectId;

/// The paths that objects in play go by. Worlds, which lie above this module, register it.
pub(crate) struct PlayPaths {
    /// Gives `None` for an object that a save game of the second one, which may be null, embeds.
    pub(crate) path_of: fn(&Heap, ObjectId, ObjectId) -> Option<String>,
    pub(crate) find: fn(&Heap, &str) -> Option<ObjectId>,
    /// The path of each dead handle that stands for an object which a world keeps as data.
    pub(crate) absent: fn(&Heap) -> HashMap<ObjectId, String>,
}

inventory::collect!(PlayPaths);

impl PlayPaths {
    pub(crate) fn get() -> &'static Self {
        inventory::iter::<Self>().next().expect("the module of worlds registers it")
    }
}
