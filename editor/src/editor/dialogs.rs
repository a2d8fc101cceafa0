//! The questions that the editor asks.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Grid, Id, Key, Layout, Modal, ScrollArea, TextEdit, Ui};
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::{Struct, type_of};
use uobject::{Error, ErrorKind, Result};

use super::project::{Blank, Project};
use super::{Command, Editor, csv, reports};
use crate::controls::{Choice, choose};

pub(super) enum Question {
    New {
        blank: Option<Blank>,
        folder: String,
        name: String,
    },
    Rename {
        asset: ObjectPtr<Object>,
        name: String,
    },
    Import {
        table: Field,
        file: String,
    },
    Export {
        table: Field,
        file: String,
    },
    Imported(Report),
    NotSaved {
        errors: Vec<Error>,
        /// The files that earlier answers in this save have given up.
        given_up: Vec<PathBuf>,
        then_close: bool,
    },
    /// With nothing to save, only edits of class defaults are at stake.
    Close {
        can_save: bool,
    },
}

pub(super) struct Dialog {
    question: Question,
    /// Why the last answer did not work.
    failure: Option<Error>,
    is_new: bool,
}

impl From<Question> for Dialog {
    fn from(question: Question) -> Self {
        Self { question, failure: None, is_new: true }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Yes,
    Discard,
    Cancel,
}

impl Blank {
    fn label(self) -> String {
        match self {
            Self::Object(class) => class.display_name(),
            Self::Table(row) => format!("Table of {}", row.display_name()),
            Self::CopyOf(_) => String::new(),
        }
    }

    fn all() -> Vec<Choice<Self>> {
        let is_offered = |flags: ClassFlags| {
            !flags.intersects(
                ClassFlags::ABSTRACT
                    | ClassFlags::DEPRECATED
                    | ClassFlags::HIDE_DROPDOWN
                    | ClassFlags::TRANSIENT,
            )
        };
        let is_built_in = |class| class == DataAsset::class() || class == DataTableAsset::class();
        let classes = registry().classes().filter(|&it| {
            it.is_a(DataAsset::class()) && !is_built_in(it) && is_offered(it.flags())
        });
        // The runtime's own structs are no rows.
        let is_row = |it: &Struct| {
            !it.properties().is_empty()
                && it.module() != "Mass"
                && Some(it) != type_of::<RowHandle<()>>().as_struct()
        };
        let rows = registry().structs().filter(|it| is_offered(it.flags()) && is_row(it));
        let (mut classes, mut tables): (Vec<_>, Vec<_>) =
            (classes.map(Self::Object).collect(), rows.map(Self::Table).collect());
        classes.sort_by_cached_key(|blank| blank.label());
        tables.sort_by_cached_key(|blank| blank.label());
        classes.into_iter().chain(tables).map(|blank| Choice::new(blank.label(), blank)).collect()
    }
}

/// A line of a form. Returns whether Enter was pressed in it.
fn input(ui: &mut Ui, label: &str, text: &mut String, takes_focus: bool) -> bool {
    ui.label(label);
    let input = ui
        .add(TextEdit::singleline(text).desired_width(320.0).margin(4))
        .accessible_name(format!("{label} box"));
    ui.end_row();
    if takes_focus {
        input.request_focus();
        let mut state = TextEdit::load_state(ui.ctx(), input.id).unwrap_or_default();
        let ends = [0, text.chars().count()].map(egui::text::CCursor::new);
        state.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
        state.store(ui.ctx(), input.id);
    }
    input.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

impl Dialog {
    /// The title, and the words on the button that says yes, if there is one.
    fn wording(&self) -> (&'static str, Option<&'static str>) {
        match &self.question {
            Question::New { blank: Some(Blank::CopyOf(_)), .. } => {
                ("Duplicate asset", Some("Duplicate"))
            }
            Question::New { .. } => ("New asset", Some("Create")),
            Question::Rename { .. } => ("Rename asset", Some("Rename")),
            Question::Import { .. } => ("Replace the rows from a file", Some("Import")),
            Question::Export { file, .. } => (
                "Export the rows",
                Some(if Path::new(file).is_file() { "Overwrite" } else { "Export" }),
            ),
            Question::Imported(_) => ("The rows were imported, with these notes", None),
            Question::NotSaved { errors, .. } => {
                let can_insist = errors.iter().any(|error| error.kind() == ErrorKind::DataLoss);
                ("Not everything was saved", can_insist.then_some("Save anyway"))
            }
            Question::Close { can_save: true } => ("Save before closing?", Some("Save and close")),
            Question::Close { can_save: false } => ("Closing loses these edits", None),
        }
    }

    /// Returns whether Enter was pressed.
    fn body(&mut self, ui: &mut Ui, unsaved: &[String]) -> bool {
        let (is_new, form) = (self.is_new, Grid::new("form").num_columns(2).spacing([12.0, 8.0]));
        let list = ScrollArea::vertical().max_height(260.0).auto_shrink([false, true]);
        match &mut self.question {
            Question::New { blank, folder, name } => {
                let inputs = form.show(ui, |ui| {
                    if !matches!(blank, Some(Blank::CopyOf(_))) {
                        ui.label("Type");
                        let current = blank.map_or("Choose…".to_owned(), Blank::label);
                        let picker = ui.allocate_ui(egui::vec2(320.0, 22.0), |ui| {
                            choose(ui, "Type of asset", &current, Blank::all)
                        });
                        *blank = picker.inner.or(*blank);
                        ui.end_row();
                    }
                    input(ui, "Folder", folder, false) | input(ui, "Name", name, is_new)
                });
                return inputs.inner;
            }
            Question::Rename { name, .. } => {
                return form.show(ui, |ui| input(ui, "Name", name, is_new)).inner;
            }
            Question::Import { file, .. } | Question::Export { file, .. } => {
                return form.show(ui, |ui| input(ui, "File", file, is_new)).inner;
            }
            Question::Imported(report) => list.show(ui, |ui| reports::notes(ui, report)),
            Question::NotSaved { errors, .. } => {
                list.show(ui, |ui| errors.iter().for_each(|it| _ = ui.label(it.to_string())))
            }
            Question::Close { .. } => {
                list.show(ui, |ui| unsaved.iter().for_each(|line| _ = ui.label(line)))
            }
        };
        false
    }

    fn show(&mut self, ui: &mut Ui, unsaved: &[String]) -> Option<Answer> {
        let (title, yes) = self.wording();
        ui.set_width(400.0);
        ui.label(egui::RichText::new(title).heading().strong());
        ui.add_space(6.0);
        let mut answer = self.body(ui, unsaved).then_some(Answer::Yes);
        self.is_new &= ui.is_sizing_pass();
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().warn_fg_color, failure.to_string());
        }
        ui.add_space(8.0);
        let discard =
            matches!(self.question, Question::Close { .. }).then_some("Close without saving");
        let cancel = Some(if yes.or(discard).is_some() { "Cancel" } else { "OK" });
        let buttons = [(yes, Answer::Yes), (discard, Answer::Discard), (cancel, Answer::Cancel)];
        let layout = Layout::right_to_left(Align::Center);
        ui.allocate_ui_with_layout(egui::vec2(400.0, 24.0), layout, |ui| {
            for (text, meaning) in buttons {
                if let Some(text) = text
                    && ui.add(Button::new(text).min_size(egui::vec2(72.0, 24.0))).clicked()
                {
                    answer = Some(meaning);
                }
            }
        });
        answer
    }
}

impl Editor {
    pub(super) fn show_dialog(&mut self, ui: &Ui, commands: &mut Vec<Command>) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let unsaved = self.lost_by_closing();
        let id = Id::unique(("uobject editor", std::mem::discriminant(&dialog.question)));
        let frame = egui::Frame::popup(ui.style()).inner_margin(16);
        let modal = Modal::new(id).frame(frame).show(ui.ctx(), |ui| dialog.show(ui, &unsaved));
        match modal.inner.or(modal.should_close().then_some(Answer::Cancel)) {
            None => self.dialog = Some(dialog),
            Some(Answer::Cancel) => {}
            Some(Answer::Discard) => commands.push(Command::Close),
            Some(Answer::Yes) => match self.agree(&dialog.question) {
                Ok(command) => commands.extend(command),
                Err(error) => self.dialog = Some(Dialog { failure: Some(error), ..dialog }),
            },
        }
        if self
            .dialog
            .as_ref()
            .is_none_or(|dialog| dialog.failure.is_some() && modal.inner.is_some())
        {
            ui.ctx().request_repaint();
        }
    }

    fn agree(&mut self, question: &Question) -> Result<Option<Command>> {
        let heap = &mut self.heap;
        Ok(match question {
            Question::New { blank, folder, name } => {
                let blank = blank.ok_or_else(|| Error::other("choose a type first"))?;
                let asset = self.project.create(heap, folder.trim(), name.trim(), blank)?;
                Some(Command::Select(vec![asset]))
            }
            Question::Rename { asset, name } => {
                Project::rename(heap, *asset, name.trim()).map(|()| None)?
            }
            Question::Import { table, file } => {
                let report = csv::import(heap, table, Path::new(file))?;
                self.details.keys.clear();
                self.status = format!("Imported {file}");
                self.dialog = (!report.is_empty()).then(|| Question::Imported(report).into());
                None
            }
            Question::Export { table, file } => {
                csv::export(heap, table, Path::new(file))?;
                self.status = format!("Exported {file}");
                None
            }
            Question::NotSaved { errors, given_up, then_close } => {
                let at_stake = errors.iter().filter(|error| error.kind() == ErrorKind::DataLoss);
                let files = at_stake.filter_map(Error::file).map(Path::to_owned);
                let given_up = files.chain(given_up.iter().cloned()).collect();
                Some(Command::Save { given_up, then_close: *then_close })
            }
            Question::Close { .. } => {
                Some(Command::Save { given_up: Vec::new(), then_close: true })
            }
            Question::Imported(_) => None,
        })
    }
}
