//! Tests that drive the real widgets, with no display.

mod driver;
mod files;
#[allow(dead_code, reason = "the example uses more of it")]
#[path = "../../examples/editor/game.rs"]
mod game;
mod panel;
mod types;
mod window;
