//! Tests that drive the real widgets, with no display.

mod driver;
#[path = "../../examples/editor/game.rs"]
mod game;
mod panel;
mod window;
