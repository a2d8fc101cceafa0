//! The editor on the items of a small game: `cargo run --example editor [folder]`.
//!
//! Without a folder it opens the `content` beside this file, which changes only if you save.

mod game;

use std::path::PathBuf;

use uobject::prelude::*;
use uobject_editor::Editor;

fn main() -> uobject::Result<()> {
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/editor/content");
    let mut heap = Heap::new();
    heap.mount("/Game", std::env::args_os().nth(1).map_or(samples.into(), PathBuf::from))?;

    // With no control of your own, `uobject_editor::run(heap)` is all that it takes.
    let mut editor = Editor::new(heap);
    editor.details_mut().register_control(game::Tint::control);
    editor.run()
}
