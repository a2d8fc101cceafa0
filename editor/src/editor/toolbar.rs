//! The toolbar, and the keys that do the same.

use egui::{Button, Key, KeyboardShortcut, Modifiers, RichText, Ui};

use super::{Command, Editor, View, reports};

const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
const REDO: KeyboardShortcut =
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z);
const REDO_TOO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Y);

const PLAIN_SAVE: Command = Command::Save { given_up: Vec::new(), then_close: false };

/// Returns whether it was clicked. It is disabled if there is nothing that it would act on.
fn action(ui: &mut Ui, verb: &str, what: Option<&str>, keys: KeyboardShortcut) -> bool {
    let tool_tip = format!("{verb} {} ({})", what.unwrap_or(""), ui.ctx().format_shortcut(&keys));
    ui.add_enabled(what.is_some(), Button::new(verb)).on_hover_text(tool_tip).clicked()
}

impl Editor {
    pub(super) fn keys(&self, ui: &Ui) -> Vec<Command> {
        let pressed = |shortcut| {
            self.dialog.is_none() && ui.input_mut(|input| input.consume_shortcut(&shortcut))
        };
        let mut commands = Vec::new();
        if ui.input(|input| input.viewport().close_requested()) && !self.may_close {
            commands.push(Command::AskClose);
        }
        if pressed(SAVE) {
            commands.push(PLAIN_SAVE);
        }
        if !commands.is_empty() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        // A text box has an undo of its own.
        if !ui.ctx().text_edit_focused() {
            commands.extend((pressed(REDO) || pressed(REDO_TOO)).then_some(Command::Redo));
            commands.extend(pressed(UNDO).then_some(Command::Undo));
        }
        commands
    }

    pub(super) fn toolbar(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (heap, warning) = (&self.heap, ui.visuals().warn_fg_color);
        let reports = match reports::count(heap, &self.project) {
            0 => RichText::new("Reports"),
            count => RichText::new(format!("Reports ({count})")).color(warning),
        };
        let views = [
            (View::Assets, "Assets".into()),
            (View::Heap, "Heap".into()),
            (View::Reports, reports),
        ];
        let unsaved = self.project.unsaved(heap);
        let to_save = (!unsaved.is_empty()).then(|| unsaved.join(", "));

        ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
        ui.horizontal(|ui| {
            for (view, name) in views {
                if ui.selectable_label(self.view == view, name).clicked() {
                    commands.push(Command::Show(view));
                }
            }
            ui.separator();
            if action(ui, "Save", to_save.as_deref(), SAVE) {
                commands.push(PLAIN_SAVE);
            }
            if action(ui, "Undo", heap.undo_labels().next(), UNDO) {
                commands.push(Command::Undo);
            }
            if action(ui, "Redo", heap.redo_labels().next(), REDO) {
                commands.push(Command::Redo);
            }
            let tool_tip = "Load files that are new, or have changed on disk";
            if ui.button("Refresh").on_hover_text(tool_tip).clicked() {
                commands.push(Command::Refresh);
            }
            if !unsaved.is_empty() {
                ui.colored_label(warning, format!("{} unsaved", unsaved.len()));
            }
        });
    }
}
