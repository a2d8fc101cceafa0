//! The editor in a native window.

use uobject::{Error, Heap, Result};

use crate::Editor;

/// Opens the [`Editor`] on the mounted assets of `heap`, and returns when the window is closed.
///
/// Call it from the main thread of a program that links your types.
///
/// ```no_run
/// let mut heap = uobject::Heap::new();
/// heap.mount("/Game", "content")?;
/// uobject_editor::run(heap)?;
/// # uobject::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// If no window can be opened.
pub fn run(heap: Heap) -> Result<()> {
    Editor::new(heap).run()
}

impl Editor {
    /// As [`run`], for an editor that has been given controls of its own, or a selection.
    ///
    /// # Errors
    ///
    /// If no window can be opened.
    pub fn run(self) -> Result<()> {
        let viewport = egui::ViewportBuilder::default().with_inner_size([1100.0, 720.0]);
        let viewport = viewport.with_min_inner_size([640.0, 400.0]);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        eframe::run_native("uobject editor", options, Box::new(|_| Ok(Box::new(Window(self)))))
            .map_err(|error| {
                Error::other(format!(
                    "cannot open the editor's window, which needs a display with OpenGL: {error}"
                ))
            })
    }
}

struct Window(Editor);

impl eframe::App for Window {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.0.guard_closing(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}
