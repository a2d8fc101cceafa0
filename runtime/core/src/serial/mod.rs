//! Saving and loading: objects with [`Heap::save`](crate::Heap::save) and
//! [`Heap::load`](crate::Heap::load), and plain values with [`to_bytes`](crate::to_bytes) and
//! [`to_json`](crate::to_json).
//!
//! One walk decides which objects a file holds, and one set of rules converts what was saved to
//! today's types, whatever the format. What a load had to skip or convert is in its [`Report`].

// Saving: `walk` numbers the objects and `layout` chooses the fields; `binary` writes them by plan,
// and `emit` writes them in the document model of `node`.
// Loading: `archive` checks a file and `stage` makes its objects; the readers of `binary` and `json`
// store what fits exactly, and hand the rest to `loader`.

mod archive;
mod binary;
mod detect;
pub(crate) mod emit;
pub(crate) mod entries;
pub(crate) mod fault;
mod float;
pub mod json;
pub(crate) mod key;
pub(crate) mod layout;
pub(crate) mod limits;
mod list_order;
pub(crate) mod literal;
pub(crate) mod loader;
pub(crate) mod migrate;
pub(crate) mod node;
mod objects;
mod options;
mod overrides;
mod redirects;
pub(crate) mod report;
mod sample;
#[cfg(feature = "serde")]
mod serde_bridge;
pub(crate) mod sink;
pub(crate) mod stage;
mod strings;
pub(crate) mod table;
pub(crate) mod text;
mod tolerance;
mod type_loader;
pub(crate) mod unknown;
pub(crate) mod values;
pub(crate) mod walk;

pub use archive::Archive;
pub use fault::newer_version;
pub use limits::Limits;
pub use node::excerpt;
pub use text::encoding::decode_text;

pub(crate) use entries::SavedFile;
pub use migrate::OldFields;
pub use options::{Format, LoadOptions, SaveOptions};
pub use redirects::Redirects;
pub use report::{Imported, Loaded, Note, NoteKind, Report};
#[cfg(feature = "serde")]
pub use serde_bridge::Serde;
pub(crate) use stage::Resolver;

pub use type_loader::TypeLoader;

#[doc(hidden)]
pub use unknown::HandleStruct;
pub use unknown::{AnyOrUnknown, PartlyUnknown, UnknownData, UnknownStruct};
pub use values::{load_value, save_value};
