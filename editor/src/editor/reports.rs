//! What loads and imports had to skip or convert, and what could not be loaded.

use egui::{RichText, ScrollArea, Ui};
use uobject::prelude::*;

use super::project::Project;

fn with_notes<'a>(
    heap: &'a Heap,
    project: &'a Project,
) -> impl Iterator<Item = (Name, &'a Report)> {
    let reports =
        project.packages(heap).filter_map(|it| Some((heap.name_of(it), heap.load_report(it)?)));
    reports.filter(|(_, report)| !report.is_empty())
}

/// The packages that have something to report.
pub(super) fn count(heap: &Heap, project: &Project) -> usize {
    project.failures.len() + with_notes(heap, project).count()
}

pub(super) fn notes(ui: &mut Ui, report: &Report) {
    for note in report {
        let color =
            if note.is_loss() { ui.visuals().warn_fg_color } else { ui.visuals().text_color() };
        ui.label(RichText::new(note.to_string()).color(color));
    }
}

/// A tinted box across the whole width.
pub(super) fn warning(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().fill(ui.visuals().warn_fg_color.gamma_multiply(0.1));
    frame.inner_margin(6).corner_radius(3).show(ui, |ui| {
        ui.take_available_width();
        content(ui);
    });
}

/// The report of the package that an asset is in, above its properties.
pub(super) fn banner(ui: &mut Ui, heap: &Heap, asset: ObjectPtr<Object>) {
    let report = heap.package_of(asset).and_then(|package| heap.load_report(package));
    let Some(report) = report.filter(|report| !report.is_empty()) else { return };
    warning(ui, |ui| {
        ui.strong(if report.has_losses() {
            "Some of its file could not be loaded"
        } else {
            "Its file was converted"
        });
        ScrollArea::vertical()
            .id_salt("report")
            .max_height(80.0)
            .auto_shrink([false, true])
            .show(ui, |ui| notes(ui, report));
    });
}

pub(super) fn show(ui: &mut Ui, heap: &Heap, project: &Project) {
    if count(heap, project) == 0 {
        ui.weak("Every package loaded as it was saved.");
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (name, error) in &project.failures {
            ui.strong(format!("{name} could not be loaded"));
            ui.indent(name, |ui| ui.colored_label(ui.visuals().error_fg_color, error.to_string()));
            ui.add_space(8.0);
        }
        for (name, report) in with_notes(heap, project) {
            ui.strong(name.as_str());
            ui.indent(name, |ui| notes(ui, report));
            ui.add_space(8.0);
        }
    });
}
