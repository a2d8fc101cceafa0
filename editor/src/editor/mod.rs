//! The whole editor: its views and its commands.

mod browser;
mod csv;
mod defaults;
mod dialogs;
mod heap_view;
mod project;
mod reports;
mod table;
mod toolbar;

use std::path::PathBuf;

use egui::{CentralPanel, Frame, Panel, RichText, Ui, ViewportCommand};
use uobject::edit::Field;
use uobject::prelude::*;

use self::browser::Browser;
use self::defaults::EditedDefaults;
use self::dialogs::{Dialog, Question};
use self::heap_view::HeapView;
use self::project::{Blank, Project};
use self::table::TableView;
use crate::DetailsPanel;
use crate::requests::catch_panic;

#[derive(Clone, Copy, PartialEq)]
enum View {
    Assets,
    Heap,
    Reports,
}

/// Commands run once the frame is drawn, so that a box that has just lost the focus has stored
/// what was typed in it.
enum Command {
    Select(Vec<ObjectPtr<Object>>),
    Show(View),
    Undo,
    Redo,
    Refresh,
    Save { given_up: Vec<PathBuf>, then_close: bool },
    AskNew,
    AskDuplicate(ObjectPtr<Object>),
    AskRename(ObjectPtr<Object>),
    AskImport(Field),
    AskExport(Field),
    AskClose,
    Close,
}

/// An editor for the assets under a heap's mounts.
///
/// It loads every package, a few in each frame, and keeps them alive. It writes no file until the
/// user saves or exports. It calls [`Heap::tick_gc`], so root any other object that must stay.
///
/// With the feature `window`, `run` opens it. Any other egui program calls [`show`](Self::show) in
/// each frame.
pub struct Editor {
    heap: Heap,
    details: DetailsPanel,
    project: Project,
    defaults: EditedDefaults,
    browser: Browser,
    table_view: TableView,
    heap_view: HeapView,
    view: View,
    selection: Vec<ObjectPtr<Object>>,
    /// Which of the selected asset's tables is shown in place of its details.
    table: Option<usize>,
    dialog: Option<Dialog>,
    status: String,
    may_close: bool,
}

impl Editor {
    /// An editor for what `heap` has mounted.
    #[must_use]
    pub fn new(mut heap: Heap) -> Self {
        let project = Project::new(&mut heap);
        Self {
            heap,
            details: DetailsPanel::new(),
            project,
            defaults: EditedDefaults::default(),
            browser: Browser::default(),
            table_view: TableView::default(),
            heap_view: HeapView::default(),
            view: View::Assets,
            selection: Vec::new(),
            table: None,
            dialog: None,
            status: String::new(),
            may_close: false,
        }
    }

    /// The heap.
    #[must_use]
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// The heap, for writing.
    pub fn heap_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }

    /// The details panel, to register controls with. The table grid uses them too.
    pub fn details_mut(&mut self) -> &mut DetailsPanel {
        &mut self.details
    }

    /// The objects whose details are shown.
    #[must_use]
    pub fn selection(&self) -> &[ObjectPtr<Object>] {
        &self.selection
    }

    /// Shows the details of these objects.
    pub fn select(&mut self, objects: impl IntoIterator<Item = impl Into<ObjectId>>) {
        self.selection = objects.into_iter().map(|object| object.into().into()).collect();
        (self.view, self.table) = (View::Assets, None);
    }

    /// Draws the editor in all the room that `ui` has, and handles its keys. If the window is asked
    /// to close while something is unsaved, it stops that and asks.
    pub fn show(&mut self, ui: &mut Ui) {
        self.project.update(&mut self.heap);
        if self.project.waiting() > 0 {
            ui.ctx().request_repaint();
        } else if let Some(stats) = self.heap.tick_gc(ui.input(|input| input.unstable_dt)) {
            self.heap_view.note_cycle(stats);
        }
        let mut commands = self.keys(ui);
        // Most of this screen is labels, for which egui's own grey is too faint.
        let visuals = ui.visuals_mut();
        visuals.widgets.noninteractive.fg_stroke = visuals.widgets.inactive.fg_stroke;
        visuals.weak_text_alpha = 0.7;

        let frame = Frame::side_top_panel(ui.style());
        Panel::top("toolbar")
            .frame(frame.inner_margin(6))
            .show(ui, |ui| self.toolbar(ui, &mut commands));
        Panel::bottom("status").show(ui, |ui| match self.project.waiting() {
            0 => ui.add(egui::Label::new(RichText::new(&self.status).weak()).truncate()),
            count => ui.weak(format!("Loading: {count} to go")),
        });
        match self.view {
            View::Assets => {
                let side = Panel::left("browser").frame(frame.inner_margin(8)).default_size(260.0);
                let Self { browser, heap, project, selection, .. } = self;
                side.show(ui, |ui| browser.show(ui, heap, project, selection, &mut commands));
                CentralPanel::default().show(ui, |ui| self.show_selection(ui, &mut commands));
            }
            View::Heap => {
                self.heap_view.show(ui, &mut self.heap, &mut self.details, &mut self.defaults)
            }
            View::Reports => {
                _ = CentralPanel::default()
                    .show(ui, |ui| reports::show(ui, &self.heap, &self.project))
            }
        }
        self.show_dialog(ui, &mut commands);
        for command in commands {
            self.obey(ui, command);
            ui.ctx().request_repaint();
        }
    }

    fn show_selection(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let table =
            if let [only] = self.selection[..] { self.header(ui, only, commands) } else { None };
        let Self { heap, details, selection, .. } = self;
        match table {
            Some(table) => self.table_view.show(ui, heap, details, &table, commands),
            None => {
                let response = self.defaults.show_details(ui, heap, details, selection);
                commands.extend(response.open.map(|object| Command::Select(vec![object])));
            }
        }
    }

    /// Draws what stands above one object, and returns the table to show in place of its details.
    fn header(
        &mut self,
        ui: &mut Ui,
        object: ObjectPtr<Object>,
        commands: &mut Vec<Command>,
    ) -> Option<Field> {
        let heap = &self.heap;
        reports::banner(ui, heap, object);
        if let Some(outer) = heap.outer(object).filter(|&it| heap.cast::<Package>(it).is_none())
            && ui.link(format!("Back to {}", heap.name_of(outer))).clicked()
        {
            commands.push(Command::Select(vec![outer]));
        }
        let tables = table::tables_of(heap, object);
        if let Some(table) = heap.cast::<DataTableAsset>(object) {
            self.table = Some(0);
            ui.horizontal(|ui| {
                ui.label(RichText::new(heap.name_of(table).as_str()).heading().strong());
                if let Some(row) = heap[table].row_struct() {
                    ui.weak(format!("Table of {}", row.display_name()));
                }
            });
        } else if !tables.is_empty() {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.table, None, "Details");
                for (at, table) in tables.iter().enumerate() {
                    let name = format!("{} table", table.label());
                    ui.selectable_value(&mut self.table, Some(at), name);
                }
            });
        }
        tables.into_iter().nth(self.table?)
    }

    fn obey(&mut self, ui: &Ui, command: Command) {
        self.heap_view.forget_chain();
        match command {
            Command::Select(objects) => self.select(objects),
            Command::Show(view) => {
                if let (View::Heap, View::Assets, &[asset]) = (view, self.view, &self.selection[..])
                {
                    self.heap_view.inspect(&self.heap, asset);
                }
                self.view = view;
            }
            Command::Undo => {
                let label = self.heap.undo_labels().next().map(|label| format!("Undone: {label}"));
                self.travel(label, Heap::try_undo);
            }
            Command::Redo => {
                let label = self.heap.redo_labels().next().map(|label| format!("Redone: {label}"));
                self.travel(label, Heap::try_redo);
            }
            Command::Refresh => self.refresh(),
            Command::Save { given_up, then_close } => {
                let errors = self.project.save(&mut self.heap, &given_up);
                self.status =
                    if errors.is_empty() { "Saved" } else { "Not everything was saved" }.to_owned();
                if !errors.is_empty() {
                    self.ask(Question::NotSaved { errors, given_up, then_close });
                } else if then_close {
                    self.obey(ui, Command::Close);
                }
            }
            Command::AskNew => {
                let folder = self.folder_of(self.selection.first().copied().unwrap_or_default());
                self.ask(Question::New { blank: None, folder, name: "NewAsset".to_owned() });
            }
            Command::AskDuplicate(asset) => {
                let (folder, name) =
                    (self.folder_of(asset), format!("{}Copy", self.heap.name_of(asset)));
                self.ask(Question::New { blank: Some(Blank::CopyOf(asset)), folder, name });
            }
            Command::AskRename(asset) => {
                self.ask(Question::Rename { asset, name: self.heap.name_of(asset).to_string() })
            }
            Command::AskImport(table) => {
                self.ask(Question::Import { file: csv::usual_file(&self.heap, &table), table })
            }
            Command::AskExport(table) => {
                self.ask(Question::Export { file: csv::usual_file(&self.heap, &table), table })
            }
            Command::AskClose if self.lost_by_closing().is_empty() => {}
            Command::AskClose => {
                ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
                self.ask_to_close();
            }
            Command::Close => {
                self.may_close = true;
                ui.ctx().send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    /// A hidden window is not drawn, so [`Self::show`] cannot stop it from closing.
    #[cfg(feature = "window")]
    pub(crate) fn guard_closing(&mut self, ctx: &egui::Context) {
        let is_closing = ctx.input(|input| input.viewport().close_requested()) && !self.may_close;
        if is_closing && !self.lost_by_closing().is_empty() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.ask_to_close();
        }
    }

    /// In words.
    fn lost_by_closing(&self) -> Vec<String> {
        let mut lines = self.project.unsaved(&self.heap);
        lines.extend(self.defaults.lines());
        lines
    }

    fn ask_to_close(&mut self) {
        self.ask(Question::Close { can_save: !self.project.unsaved(&self.heap).is_empty() });
    }

    fn ask(&mut self, question: Question) {
        self.dialog = Some(question.into());
    }

    fn travel(&mut self, label: Option<String>, travel: fn(&mut Heap) -> uobject::Result<bool>) {
        // The step is taken before any hook runs, so a panic in one leaves the history in order.
        match catch_panic(|| travel(&mut self.heap)) {
            Ok(Ok(false)) => return,
            Ok(Ok(true)) => self.status = label.unwrap_or_default(),
            Ok(Err(refusal)) => self.status = refusal.to_string(),
            Err(panic) => self.status = format!("A `post_edit_change` hook panicked: {panic}"),
        }
        self.details.keys.clear();
    }

    fn refresh(&mut self) {
        let reloaded = self.project.refresh(&mut self.heap);
        if reloaded > 0 {
            // The steps lead back to values that the new files never had.
            self.heap.clear_undo_history();
            self.details.keys.clear();
        }
        self.status = format!("Files reloaded: {reloaded}");
    }

    /// The folder of an asset's package, or else the first mount.
    fn folder_of(&self, asset: ObjectPtr<Object>) -> String {
        let package =
            self.project.packages(&self.heap).find(|&it| self.heap.package_of(asset) == Some(it));
        let folder =
            package.and_then(|it| Some(self.heap.name_of(it).as_str().rsplit_once('/')?.0));
        folder
            .or(self.heap.mounts().next().map(|(root, _)| root.as_str()))
            .unwrap_or("/Game")
            .to_owned()
    }
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Editor").field("selection", &self.selection).finish_non_exhaustive()
    }
}
