//! The list of assets, by folder.

use std::collections::BTreeSet;

use egui::{Atom, Button, Response, RichText, ScrollArea, TextEdit, Ui, vec2};
use uobject::prelude::*;

use super::Command;
use super::project::Project;
use crate::icons::Icon;

const LINE_HEIGHT: f32 = 22.0;

enum Line {
    Folder(&'static str),
    Asset(ObjectPtr<Object>),
}

#[derive(Default)]
pub(super) struct Browser {
    search: String,
    folded: BTreeSet<&'static str>,
}

/// The folder that an asset is shown in: that of its package, if the two have one name, and else
/// the package itself.
fn shown_in(heap: &Heap, package: ObjectPtr<Package>, asset: ObjectPtr<Object>) -> &'static str {
    let name = heap.name_of(package).as_str();
    name.rsplit_once('/')
        .filter(|(_, last)| heap.name_of(asset) == *last)
        .map_or(name, |(folder, _)| folder)
}

/// The selection may also be an object inside an asset, such as an actor of a level.
fn is_asset(heap: &Heap, object: ObjectPtr<Object>) -> bool {
    heap.package_of(object).is_some_and(|package| heap[package].assets.contains(&object))
}

impl Browser {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        heap: &Heap,
        project: &Project,
        selection: &[ObjectPtr<Object>],
        commands: &mut Vec<Command>,
    ) {
        ui.horizontal(|ui| {
            commands.extend(ui.button("New…").clicked().then_some(Command::AskNew));
            let only = if let [only] = selection { Some(*only) } else { None };
            let only = only.filter(|&it| is_asset(heap, it));
            ui.add_enabled_ui(only.is_some(), |ui| {
                commands.extend(asset_buttons(ui, only.unwrap_or_default()))
            });
        });
        let search = TextEdit::singleline(&mut self.search).hint_text("Search");
        ui.add(search.desired_width(f32::INFINITY).margin(4)).accessible_name("Search assets");

        let lines = self.lines(heap, project);
        if lines.is_empty() {
            ui.weak(match heap.mounts().next() {
                Some(_) => "No assets.",
                None => "Nothing is mounted. Call heap.mount(\"/Game\", folder) first.",
            });
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            LINE_HEIGHT,
            lines.len(),
            |ui, shown| {
                for line in &lines[shown] {
                    match *line {
                        Line::Folder(folder) => self.folder(ui, folder),
                        Line::Asset(asset) => {
                            commands.extend(asset_line(ui, heap, asset, selection))
                        }
                    }
                }
            },
        );
    }

    fn lines(&self, heap: &Heap, project: &Project) -> Vec<Line> {
        let search = self.search.to_lowercase();
        let is_found = |asset| {
            let words =
                || format!("{} {}", heap.path_of(asset), heap.class_of(asset).display_name());
            search.is_empty() || words().to_lowercase().contains(&search)
        };
        let mut assets = Vec::new();
        for package in project.packages(heap) {
            let found =
                heap[package].assets.iter().filter(|&&it| heap.is_valid(it) && is_found(it));
            assets.extend(found.map(|&it| (shown_in(heap, package, it), heap.name_of(it), it)));
        }
        assets.sort_unstable();
        let mut lines = Vec::new();
        for folder in assets.chunk_by(|a, b| a.0 == b.0) {
            lines.push(Line::Folder(folder[0].0));
            if !search.is_empty() || !self.folded.contains(folder[0].0) {
                lines.extend(folder.iter().map(|&(.., asset)| Line::Asset(asset)));
            }
        }
        lines
    }

    fn folder(&mut self, ui: &mut Ui, folder: &'static str) {
        let response = line(
            ui,
            Button::selectable(false, ("     ", RichText::new(folder).strong(), Atom::grow())),
        );
        let icon = Icon::fold(!self.folded.contains(folder));
        icon.paint(
            ui.painter(),
            response.rect.left_center() + vec2(10.0, 0.0),
            ui.visuals().text_color(),
        );
        if response.accessible_name(folder).clicked() && !self.folded.remove(folder) {
            self.folded.insert(folder);
        }
    }
}

fn line(ui: &mut Ui, button: Button<'_>) -> Response {
    ui.add(button.truncate().min_size(vec2(ui.available_width(), LINE_HEIGHT)))
}

fn asset_buttons(ui: &mut Ui, asset: ObjectPtr<Object>) -> Option<Command> {
    let duplicate = ui.button("Duplicate…").clicked().then_some(Command::AskDuplicate(asset));
    duplicate.or(ui.button("Rename…").clicked().then_some(Command::AskRename(asset)))
}

fn asset_line(
    ui: &mut Ui,
    heap: &Heap,
    asset: ObjectPtr<Object>,
    selection: &[ObjectPtr<Object>],
) -> Option<Command> {
    use egui::AtomExt;

    let (name, is_dirty, is_selected) =
        (heap.name_of(asset), heap.is_dirty(asset), selection.contains(&asset));
    let class = RichText::new(heap.class_of(asset).display_name()).size(11.0);
    let class = if is_selected { class } else { class.weak() };
    let response = line(
        ui,
        Button::selectable(
            is_selected,
            ("     ", name.as_str(), Atom::grow(), class.atom_shrink(true)),
        ),
    );
    if is_dirty {
        ui.painter().circle_filled(
            response.rect.left_center() + vec2(14.0, 0.0),
            3.0,
            ui.visuals().warn_fg_color,
        );
    }
    let response =
        response.accessible_name(format!("{name}{}", if is_dirty { " (unsaved)" } else { "" }));
    let mut command = None;
    response.context_menu(|ui| command = asset_buttons(ui, asset));
    if response.on_hover_text(heap.path_of(asset)).clicked() {
        let mut chosen = vec![asset];
        if ui.input(|input| input.modifiers.command || input.modifiers.shift) {
            chosen = selection.iter().copied().filter(|&it| it != asset).collect();
            chosen.extend((!is_selected).then_some(asset));
        }
        command = Some(Command::Select(chosen));
    }
    command
}
