//! What the user has asked for while a frame was drawn. It is carried out afterwards, so that the
//! heap does not change under the rows.

use std::panic::{AssertUnwindSafe, catch_unwind};

use egui::{Context, Event, Id, Ui, ViewportCommand};
use uobject::prelude::*;
use uobject::{Error, ErrorKind, Result};

use crate::icons::Icon;
use crate::shown::Shown;

/// How many frames the system has to hand over its clipboard, before the last copy is used instead.
const PASTE_PATIENCE: u8 = 2;

pub(crate) enum Action {
    Edit(Edit),
    /// An edit for each of the selected objects, in their order.
    EditEach(Vec<Edit>),
    Copy,
    Paste,
    /// Presses a `call_in_editor` button.
    Call(&'static Function),
    /// Asks the host to show the target of a reference.
    Open(ObjectId),
    Fail(Error),
}

#[derive(Default)]
pub(crate) struct Requests {
    queue: Vec<(Id, Shown, Action)>,
    awaited_paste: Option<(Id, Shown, u8)>,
    last_copy: Option<String>,
    is_dragging: bool,
    /// The row whose last request failed, and why.
    failure: Option<(Id, String)>,
}

/// What happened in one frame of a [`DetailsPanel`](crate::DetailsPanel).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DetailsResponse {
    /// An edit was made, or a button's function ran.
    pub edited: bool,
    /// The user asked to see the target of a reference.
    pub open: Option<ObjectPtr<Object>>,
}

impl Requests {
    pub(crate) fn push(&mut self, row: Id, shown: &Shown, action: Action) {
        self.queue.push((row, shown.clone(), action));
    }

    pub(crate) fn has_pending(&self) -> bool {
        !self.queue.is_empty()
    }

    pub(crate) fn awaits_paste(&self) -> bool {
        self.awaited_paste.is_some()
    }

    pub(crate) fn forget_failure(&mut self) {
        self.failure = None;
    }

    /// Shows why the last request failed, if it came from `row`.
    pub(crate) fn show_failure(&mut self, ui: &mut Ui, row: Id) {
        let Some((_, message)) = self.failure.as_ref().filter(|(id, _)| row == *id) else {
            return;
        };
        let color = ui.visuals().error_fg_color;
        let frame = egui::Frame::new().fill(color.gamma_multiply(0.2)).inner_margin(4);
        let dismiss = frame.show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            ui.horizontal(|ui| {
                let dismiss = Icon::Dismiss.button(ui, "Dismiss");
                ui.add(egui::Label::new(egui::RichText::new(message).strong()).wrap());
                dismiss
            })
        });
        if dismiss.inner.inner.clicked() {
            self.failure = None;
        }
    }

    pub(crate) fn carry_out(&mut self, ctx: &Context, heap: &mut Heap) -> DetailsResponse {
        self.receive_paste(ctx);
        let mut response = DetailsResponse::default();
        for (row, shown, action) in std::mem::take(&mut self.queue) {
            // A hook or a button that panics has been rolled back, and must not cost unsaved work.
            let perform = || self.perform(ctx, heap, row, shown, action, &mut response);
            let result = catch_panic(perform).unwrap_or_else(|panic| {
                let what = "the program panicked, and the change was taken back";
                Err(Error::other(format!("{what}: {panic}")))
            });
            self.failure = result.err().map(|error| (row, words(&error)));
            ctx.request_repaint();
        }
        if self.is_dragging && !ctx.input(|input| input.pointer.any_down()) {
            self.is_dragging = false;
            heap.end_merging();
        }
        response
    }

    fn perform(
        &mut self,
        ctx: &Context,
        heap: &mut Heap,
        row: Id,
        shown: Shown,
        action: Action,
        response: &mut DetailsResponse,
    ) -> Result<()> {
        match action {
            Action::Edit(edit) => {
                let each = Action::EditEach(vec![edit; shown.all().count()]);
                return self.perform(ctx, heap, row, shown, each, response);
            }
            Action::EditEach(edits) => {
                let is_held =
                    ctx.input(|input| input.pointer.any_down()) || ctx.drag_stopped_id().is_some();
                let is_drag = is_held && matches!(edits[0], Edit::Set(_));
                self.is_dragging |= is_drag;
                shown.edit(heap, &edits, is_drag)?;
                response.edited = true;
            }
            Action::Copy => ctx.copy_text(self.last_copy.insert(shown.first.copy(heap)?).clone()),
            Action::Paste => {
                ctx.send_viewport_cmd(ViewportCommand::RequestPaste);
                self.awaited_paste = Some((row, shown, PASTE_PATIENCE));
            }
            Action::Call(function) => {
                heap.transact(function.display_name(), |heap| {
                    let call = |field: &uobject::edit::Field| {
                        heap.call::<Value>(field.object(), function.name(), ())
                    };
                    shown.all().map(call).try_for_each(|result| result.map(drop))
                })?;
                response.edited = true;
            }
            Action::Open(object) => response.open = Some(object.into()),
            Action::Fail(error) => return Err(error),
        }
        Ok(())
    }

    fn receive_paste(&mut self, ctx: &Context) {
        let Some((row, shown, patience)) = self.awaited_paste.take() else { return };
        ctx.request_repaint();
        let action =
            match pasted_text(ctx).or_else(|| self.last_copy.clone().filter(|_| patience == 0)) {
                Some(text) => Action::Edit(Edit::Paste(text)),
                None if patience == 0 => {
                    Action::Fail(Error::new(ErrorKind::NotFound, "the clipboard has no text"))
                }
                None => return self.awaited_paste = Some((row, shown, patience - 1)),
            };
        self.queue.push((row, shown, action));
    }
}

/// Runs the program's own code, and gives the message of its panic.
pub(crate) fn catch_panic<R>(code: impl FnOnce() -> R) -> std::result::Result<R, String> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}

pub(crate) fn pasted_text(ctx: &Context) -> Option<String> {
    let text =
        |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
    ctx.input(|input| input.events.iter().find_map(text))
}

/// The row that the message is shown under says which object it is.
fn words(error: &Error) -> String {
    let place = error.property_path().map(|path| format!("{path}: ")).unwrap_or_default();
    let faults = error.faults().iter().map(|fault| format!("\n{fault}"));
    format!("{place}{}{}", error.message(), faults.collect::<String>())
}
