//! A data table as a grid. Only the rows on screen are looked at.

use egui::{
    Align, Button, Id, Label, Layout, Popup, Rect, RichText, ScrollArea, Ui, UiBuilder, pos2, vec2,
};
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::Kind;

use super::Command;
use crate::DetailsPanel;
use crate::controls::Controls;
use crate::icons::{ICON_SIZE, Icon};
use crate::panel::{ElementPosition, element_menu};
use crate::requests::Action;
use crate::shown::Shown;

const ROW_HEIGHT: f32 = 26.0;
/// The row's number, and its menu.
const MARGIN_WIDTH: f32 = 72.0;
const NAME_WIDTH: f32 = 130.0;

/// The properties of an object that are data tables.
pub(super) fn tables_of(heap: &Heap, object: ObjectPtr<Object>) -> Vec<Field> {
    let mut fields = heap.field(object, "").map(|it| it.children(heap)).unwrap_or_default();
    fields.retain(|it| matches!(it.ty().kind(), Kind::Map(map) if map.name() == "DataTable"));
    fields
}

fn width_of(column: &Field) -> f32 {
    let control: f32 = match column.ty().kind() {
        Kind::Bool => 50.0,
        Kind::Number(_) => 90.0,
        Kind::Enum(_) | Kind::Name => 120.0,
        _ => 180.0,
    };
    control.max(column.label().len() as f32 * 7.0 + 16.0)
}

#[derive(Default)]
pub(super) struct TableView {
    search: String,
    /// The table and the name of the row whose details are shown.
    selected: Option<(Id, Value)>,
    /// A row has been added, and is to be brought into view.
    shows_end: bool,
}

/// One frame of the grid.
struct Grid<'a> {
    id: Id,
    table: &'a Shown,
    heap: &'a mut Heap,
    panel: &'a mut DetailsPanel,
    widths: Vec<f32>,
    len: usize,
}

impl TableView {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        heap: &mut Heap,
        panel: &mut DetailsPanel,
        field: &Field,
        commands: &mut Vec<Command>,
    ) {
        let (id, table) = (
            ui.scope_id().with((field.root(), field.path().to_string())),
            Shown::one(field.clone()),
        );
        ui.horizontal(|ui| {
            if ui.add_enabled(field.is_resizable(), Button::new("Add row")).clicked() {
                panel.requests.push(id, &table, Action::Edit(Edit::Add));
                (self.search, self.shows_end) = (String::new(), true);
            }
            let import = ui.add_enabled(table.is_editable(), Button::new("Import CSV…"));
            commands.extend(import.clicked().then(|| Command::AskImport(field.clone())));
            commands.extend(
                ui.button("Export CSV…").clicked().then(|| Command::AskExport(field.clone())),
            );
            let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search row names");
            ui.add(search.desired_width(180.0).margin(3)).accessible_name("Search rows");
            ui.weak(format!("Rows: {}", field.count(heap).unwrap_or(0)));
        });

        let selected = self.selected.as_ref().filter(|(of, _)| *of == id);
        match selected.and_then(|(_, name)| field.entry(heap, name)) {
            Some(row) => {
                let details = egui::Panel::bottom("row").resizable(true).default_size(260.0);
                let response = details.show(ui, |ui| panel.show_field(ui, heap, &row)).inner;
                commands.extend(response.open.map(|object| Command::Select(vec![object])));
            }
            None => self.selected = None,
        }
        self.grid(ui, &mut Grid { id, table: &table, heap, panel, widths: Vec::new(), len: 0 });
        commands
            .extend(panel.finish_frame(ui, heap).open.map(|object| Command::Select(vec![object])));
    }

    fn grid(&mut self, ui: &mut Ui, grid: &mut Grid<'_>) {
        grid.panel.requests.show_failure(ui, grid.id);
        let names = grid.panel.keys.keys(ui, grid.id, grid.heap, &grid.table.first);
        let Some(columns) = names.first().and_then(|first| grid.cells(first)) else {
            ui.weak("The table has no rows.");
            return grid.panel.keys.clear();
        };
        grid.len = names.len();
        grid.widths = columns.iter().map(|column| width_of(&column.first)).collect();
        let search = self.search.to_lowercase();
        let is_found = |name: &Value| {
            name.downcast_ref::<Name>()
                .is_some_and(|it| it.as_str().to_lowercase().contains(&search))
        };
        let found: Option<Vec<_>> = (!search.is_empty())
            .then(|| (0..names.len()).filter(|&at| is_found(&names[at])).collect());
        let lines = found.as_ref().map_or(names.len(), Vec::len);
        let size = vec2(
            MARGIN_WIDTH + NAME_WIDTH + grid.widths.iter().sum::<f32>(),
            (lines + 1) as f32 * ROW_HEIGHT + 12.0,
        );

        let mut area = ScrollArea::both().id_salt(grid.id).auto_shrink(false);
        if self.shows_end && !grid.panel.requests.has_pending() {
            self.shows_end = false;
            area = area.vertical_scroll_offset((size.y - ui.available_height()).max(0.0));
        }
        area.show_viewport(ui, |ui, viewport| {
            let origin = ui.allocate_space(size).1.min;
            let strip = |y: f32| {
                Rect::from_min_size(
                    origin + vec2(0.0, y),
                    vec2(size.x.max(viewport.max.x), ROW_HEIGHT),
                )
            };
            let header = strip(viewport.min.y);
            grid.header(ui, header, &columns);
            ui.shrink_clip_rect(Rect::everything_below(header.bottom()));
            for line in (viewport.min.y / ROW_HEIGHT) as usize
                ..lines.min((viewport.max.y / ROW_HEIGHT) as usize)
            {
                let (index, rect) = (
                    found.as_ref().map_or(line, |found| found[line]),
                    strip((line + 1) as f32 * ROW_HEIGHT),
                );
                let is_selected =
                    self.selected.as_ref().is_some_and(|(_, name)| *name == names[index]);
                if is_selected {
                    ui.painter().rect_filled(
                        rect,
                        0.0,
                        ui.visuals().selection.bg_fill.gamma_multiply(0.35),
                    );
                } else if line % 2 == 1 {
                    ui.painter().rect_filled(rect, 0.0, ui.visuals().faint_bg_color);
                }
                match grid.row(ui, rect, index, &names[index], is_selected) {
                    Some(true) => {
                        self.selected = (!is_selected).then(|| (grid.id, names[index].clone()))
                    }
                    Some(false) => {}
                    None => grid.panel.keys.clear(),
                }
            }
        });
    }
}

impl Grid<'_> {
    fn cells(&self, name: &Value) -> Option<Vec<Shown>> {
        let row = Shown::one(self.table.first.entry(self.heap, name)?).innermost(self.heap);
        // Every row has every column, even one that its own `edit_condition` hides.
        let properties =
            row.first.ty().as_struct().map_or(&[][..], |body| body.properties()).iter();
        let fields = properties.filter_map(|it| {
            self.heap.field(row.first.root(), &row.first.path().field(it.name())).ok()
        });
        let is_column = |it: &Field| {
            it.access() != uobject::edit::Access::Hidden || it.meta().has("edit_condition_hides")
        };
        Some(fields.filter(is_column).map(Shown::one).collect())
    }

    fn cell(&self, ui: &mut Ui, salt: impl egui::AsIdSalt, row: Rect, left: f32, width: f32) -> Ui {
        let rect = Rect::from_min_size(pos2(row.left() + left, row.top()), vec2(width, ROW_HEIGHT));
        let builder =
            UiBuilder::new().scope_id(self.id.with(salt)).max_rect(rect.shrink2(vec2(4.0, 3.0)));
        let mut cell = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        cell.shrink_clip_rect(rect);
        cell.spacing_mut().interact_size.y = ICON_SIZE;
        cell.spacing_mut().item_spacing.x = 4.0;
        cell
    }

    fn header(&self, ui: &mut Ui, rect: Rect, columns: &[Shown]) {
        ui.painter().rect_filled(
            rect,
            0.0,
            ui.visuals().widgets.inactive.weak_bg_fill.gamma_multiply(0.7),
        );
        let titles = columns
            .iter()
            .map(|it| (it.first.label(), it.first.property().and_then(Property::tool_tip)));
        let mut left = MARGIN_WIDTH;
        for (at, ((title, tool_tip), width)) in [(("Name".to_owned(), None), &NAME_WIDTH)]
            .into_iter()
            .chain(titles.zip(&self.widths))
            .enumerate()
        {
            let label = Label::new(RichText::new(title).strong()).truncate().selectable(false);
            let label = self.cell(ui, ("header", at), rect, left, *width).add(label);
            tool_tip.map(|tool_tip| label.on_hover_text(tool_tip));
            left += width;
        }
    }

    /// Returns whether the row's number was clicked, or `None` if there is no such row any more.
    fn row(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        index: usize,
        name: &Value,
        is_selected: bool,
    ) -> Option<bool> {
        let entry = Shown::one(self.table.first.entry(self.heap, name)?);
        let (key, label) =
            (Shown::one(self.table.first.key(self.heap, name)?), entry.first.label());

        let mut margin = self.cell(ui, (&label, "margin"), rect, 0.0, MARGIN_WIDTH);
        let menu = Icon::Menu.button(&mut margin, &format!("Actions for row {label}"));
        Popup::menu(&menu).show(|ui| {
            let place =
                ElementPosition { list: self.id, container: self.table, index, len: self.len };
            for (text, action) in [("Copy", Action::Copy), ("Paste", Action::Paste)] {
                if ui.button(text).clicked() {
                    self.panel.requests.push(self.id, &entry, action);
                }
            }
            if let Some((target, edit)) = element_menu(ui, &place, &entry) {
                self.panel.requests.push(self.id, target, Action::Edit(edit));
            }
        });
        let number = Button::selectable(is_selected, (index + 1).to_string())
            .min_size(margin.available_size());
        let number = margin.add(number).accessible_name(format!("Details of row {label}"));

        let mut left = MARGIN_WIDTH;
        let cells = self.cells(name)?.into_iter().zip(self.widths.clone());
        for (at, (shown, width)) in [(key, NAME_WIDTH)].into_iter().chain(cells).enumerate() {
            let mut cell = self.cell(ui, (&label, at), rect, left, width);
            let mut controls = Controls {
                is_key: at == 0,
                is_cell: true,
                ..Controls::new(self.heap, &mut self.panel.custom)
            };
            controls.show(&mut cell, &shown);
            for (shown, action) in controls.asked {
                self.panel.requests.push(self.id, &shown, action);
            }
            left += width;
        }
        Some(number.on_hover_text("Show all of this row").clicked())
    }
}
