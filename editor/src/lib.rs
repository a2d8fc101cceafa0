//! A details panel and an asset editor for [`uobject`], drawn with [`egui`].
//!
//! - [`DetailsPanel`] is a widget that edits objects, for any egui program.
//! - [`Editor`] puts it in a whole editor: a browser of mounted assets, a grid for data tables,
//!   undo, saving, load reports and a view of the heap.
//! - With the feature `window`, `run(heap)` opens that editor in a native window.
//!
//! The rules are not here. Every change goes through [`uobject::edit`], which checks and records it.

mod controls;
mod editor;
mod icons;
mod panel;
mod requests;
mod shown;
#[cfg(feature = "window")]
mod window;

/// The version of egui that this crate draws with.
pub use egui;

pub use crate::editor::Editor;
pub use crate::panel::DetailsPanel;
pub use crate::requests::DetailsResponse;
#[cfg(feature = "window")]
pub use crate::window::run;

#[cfg(all(doctest, feature = "window"))]
#[doc = include_str!("../../docs/editor.md")]
struct Manual;
