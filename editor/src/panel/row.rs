//! Laying out one row: its name, its control, its reset button and its menu.

use egui::{
    Align, Align2, Button, Event, Id, Label, Layout, Popup, Rangef, Rect, RichText, Role, Sense,
    Shape, TextStyle, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};
use uobject::edit::{Access, Field};
use uobject::prelude::*;
use uobject::reflect::Kind;

use super::tree::{ElementPosition, Row, Tree};
use crate::controls::{Controls, name_of};
use crate::icons::{ICON_SIZE, Icon};
use crate::requests::{Action, pasted_text};
use crate::shown::Shown;

pub(super) const ROW_HEIGHT: f32 = 26.0;
const INDENT: f32 = 14.0;
const PADDING: f32 = (ROW_HEIGHT - ICON_SIZE) / 2.0;
/// Room for a floating scroll bar.
const GUTTER: f32 = 10.0;

impl Tree<'_> {
    fn indent(&self) -> f32 {
        self.span.min + INDENT * self.depth.saturating_sub(1) as f32
    }

    /// A part of a row, laid out from left to right and cut off at its ends.
    fn cell(&self, ui: &mut Ui, id: Id, span: Rangef, top: f32) -> Ui {
        let rect = Rect::from_x_y_ranges(
            span.min..=span.max.max(span.min),
            top + PADDING..=top + PADDING + ICON_SIZE,
        );
        let builder = UiBuilder::new().scope_id(self.subject.with(id)).max_rect(rect);
        let mut cell = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        cell.shrink_clip_rect(Rect::from_x_y_ranges(span.expand(2.0), Rangef::EVERYTHING));
        cell.spacing_mut().interact_size.y = ICON_SIZE;
        cell
    }

    /// Returns whether it was clicked.
    pub(super) fn heading(
        &self,
        ui: &mut Ui,
        id: Id,
        name: &str,
        is_open: bool,
        is_major: bool,
    ) -> bool {
        let rect = ui.allocate_space(vec2(self.span.span(), ROW_HEIGHT)).1;
        let response = ui.interact(rect, self.subject.with(id), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::DisclosureTriangle, true, name));
        let visuals = ui.visuals();
        if is_major {
            ui.painter().rect_filled(
                rect.shrink2(vec2(0.0, 1.0)),
                3.0,
                visuals.widgets.inactive.weak_bg_fill.gamma_multiply(0.7),
            );
        }
        let color = if is_major || response.hovered() {
            visuals.strong_text_color()
        } else {
            visuals.text_color()
        };
        let (left, middle) = (self.indent(), rect.center().y);
        Icon::fold(is_open).paint(ui.painter(), pos2(left + ICON_SIZE / 2.0, middle), color);
        let font = TextStyle::Body.resolve(ui.style());
        ui.painter().text(
            pos2(left + ICON_SIZE + 4.0, middle),
            Align2::LEFT_CENTER,
            name,
            font,
            color,
        );
        response.clicked()
    }

    /// A row with no name, whose widgets wrap.
    pub(super) fn wide_row(&mut self, ui: &mut Ui, id: Id, draw: impl FnOnce(&mut Self, &mut Ui)) {
        let top = ui.cursor().top();
        let span = Rangef::new(self.indent() + ICON_SIZE + 4.0, self.span.max - GUTTER);
        let mut cell = self.cell(ui, id, span, top);
        cell.spacing_mut().item_spacing = vec2(6.0, 4.0);
        cell.horizontal_wrapped(|ui| draw(self, ui));
        ui.allocate_space(vec2(self.span.span(), cell.min_rect().height() + 2.0 * PADDING));
        self.panel.requests.show_failure(ui, id);
    }

    /// Returns whether the user wants the row unfolded, if that was said in this frame.
    pub(super) fn row(&mut self, ui: &mut Ui, row: &Row<'_>) -> Option<bool> {
        let (field, top, background) =
            (&row.shown.first, ui.cursor().top(), ui.painter().add(Shape::Noop));
        let name = name_of(field);
        let split = self.span.min + (self.span.span() * 0.38).clamp(120.0, 280.0);
        let tools = self.span.max - GUTTER - 2.0 * ICON_SIZE;
        // This comes first, so that the widgets lie on top of it.
        let behind = Rect::from_x_y_ranges(self.span, top..=top + ROW_HEIGHT);
        let behind = ui.interact(behind, self.subject.with((row.id, "row")), Sense::CLICK);

        let mut wants_open = row.is_open.filter(|_| behind.clicked()).map(|is_open| !is_open);
        let mut cell =
            self.cell(ui, row.id.with("name"), Rangef::new(self.indent(), split - 8.0), top);
        match row.is_open {
            Some(is_open)
                if Icon::fold(is_open).button(&mut cell, &format!("Fold {name}")).clicked() =>
            {
                wants_open = Some(!is_open);
            }
            Some(_) => {}
            None => _ = cell.allocate_space(vec2(ICON_SIZE, ICON_SIZE)),
        }
        match row.key {
            Some(key) => _ = self.control(&mut cell, row.id, key, true),
            None => self.name(&mut cell, row),
        }

        let mut cell = self.cell(ui, row.id.with("value"), Rangef::new(split, tools - 4.0), top);
        if self.control(&mut cell, row.id, row.shown, row.is_in_set()) {
            wants_open = Some(true);
        }
        let height = (cell.min_rect().height() + 2.0 * PADDING).max(ROW_HEIGHT).round();
        let rect = ui.allocate_space(vec2(self.span.span(), height)).1;

        let is_changed = row.shown.all().any(|field| field.is_changed(self.heap));
        let mut cell = self.cell(ui, row.id.with("tools"), Rangef::new(tools, self.span.max), top);
        cell.spacing_mut().item_spacing.x = 0.0;
        if !is_changed || !row.shown.is_editable() {
            cell.allocate_space(vec2(ICON_SIZE, ICON_SIZE));
        } else if Icon::Reset
            .button(&mut cell, &format!("Reset {name}"))
            .on_hover_text("Reset to default")
            .clicked()
        {
            self.panel.requests.push(row.id, row.shown, Action::Edit(Edit::Reset));
        }
        let is_hovered = ui.rect_contains_pointer(rect);
        if !is_hovered {
            cell.multiply_opacity(0.35);
        }
        let menu = Icon::Menu.button(&mut cell, &format!("Actions for {name}"));
        Popup::menu(&menu).show(|ui| self.menu(ui, row, is_changed));
        behind.context_menu(|ui| self.menu(ui, row, is_changed));

        if is_hovered {
            let fill = ui.visuals().widgets.hovered.weak_bg_fill.gamma_multiply(0.2);
            ui.painter().set(background, Shape::rect_filled(rect, 2.0, fill));
            self.clipboard_keys(ui, row);
        }
        self.panel.requests.show_failure(ui, row.id);
        wants_open
    }

    fn name(&self, ui: &mut Ui, row: &Row<'_>) {
        let field = &row.shown.first;
        let mut text = match &row.place {
            Some(place) => format!("[{}]", place.index),
            None => field.label(),
        };
        if row.place.is_some()
            && let Some(title) = field.title(self.heap).filter(|_| !row.shown.is_mixed(self.heap))
        {
            text = format!("{text}  {title}");
        }
        let mut text = RichText::new(text);
        if row.shown.access() == Access::Disabled {
            text = text.weak();
        }
        let label = Label::new(text).truncate().selectable(false).show_tooltip_when_elided(false);
        ui.add(label).on_hover_ui(|ui| tool_tip(ui, field));
    }

    /// Returns whether the control asked for something that makes new rows.
    fn control(&mut self, ui: &mut Ui, id: Id, shown: &Shown, is_key: bool) -> bool {
        let mut controls = Controls { is_key, ..Controls::new(self.heap, &mut self.panel.custom) };
        controls.show(ui, shown);
        let mut makes_rows = false;
        for (shown, action) in controls.asked {
            makes_rows |= matches!(
                action,
                Action::Edit(Edit::Add | Edit::Push(_) | Edit::SetClass(_) | Edit::SetStruct(_))
            );
            self.panel.requests.push(id, &shown, action);
        }
        makes_rows
    }

    /// Copy and paste go to the row under the pointer, unless a text box has the keys.
    fn clipboard_keys(&mut self, ui: &Ui, row: &Row<'_>) {
        if ui.ctx().text_edit_focused() {
            return;
        }
        if ui.input(|input| input.events.contains(&Event::Copy)) {
            self.panel.requests.push(row.id, row.shown, Action::Copy);
        }
        if !self.panel.requests.awaits_paste()
            && let Some(text) = pasted_text(ui.ctx())
        {
            self.panel.requests.push(row.id, row.shown, Action::Edit(Edit::Paste(text)));
        }
    }

    pub(super) fn menu(&mut self, ui: &mut Ui, row: &Row<'_>, is_changed: bool) {
        ui.set_min_width(150.0);
        let (shown, is_editable) = (row.shown, row.shown.is_editable());
        let mut item = |ui: &mut Ui, is_enabled, text, target: &Shown, action| {
            if ui.add_enabled(is_enabled, Button::new(text)).clicked() {
                self.panel.requests.push(row.id, target, action);
            }
        };
        item(ui, true, "Copy", shown, Action::Copy);
        item(ui, is_editable, "Paste", shown, Action::Paste);
        item(ui, is_editable && is_changed, "Reset to default", shown, Action::Edit(Edit::Reset));
        if shown.all().all(|field| field.is_overridden(self.heap)) {
            item(ui, is_editable, "Apply to template", shown, Action::Edit(Edit::ApplyToBase));
        }
        if shown.first.is_resizable() {
            item(ui, is_editable, "Remove all", shown, Action::Edit(Edit::Clear));
        }
        if let Some((target, edit)) =
            row.place.as_ref().and_then(|place| element_menu(ui, place, shown))
        {
            self.panel.requests.push(row.id, target, Action::Edit(edit));
        }
    }
}

/// The items that add, remove and move an element. Returns an edit, with the field that it is for.
pub(crate) fn element_menu<'a>(
    ui: &mut Ui,
    place: &ElementPosition<'a>,
    element: &'a Shown,
) -> Option<(&'a Shown, Edit)> {
    let (container, index, mut chosen) = (place.container, place.index, None);
    let (can_resize, can_move) =
        (container.all().all(Field::is_resizable), container.all().all(Field::is_reorderable));
    let mut item = |ui: &mut Ui, is_enabled, text, target, edit| {
        if ui.add_enabled(is_enabled, Button::new(text)).clicked() {
            chosen = Some((target, edit));
        }
    };
    ui.separator();
    if matches!(container.first.ty().kind(), Kind::List(_)) {
        item(ui, can_resize, "Insert above", container, Edit::Insert(index));
    }
    item(ui, can_resize, "Duplicate", element, Edit::Duplicate);
    item(ui, can_resize, "Remove", element, Edit::Remove);
    if can_move {
        item(ui, index > 0, "Move up", element, Edit::MoveTo(index.saturating_sub(1)));
        item(ui, index + 1 < place.len, "Move down", element, Edit::MoveTo(index + 1));
    }
    chosen
}

fn tool_tip(ui: &mut Ui, field: &Field) {
    ui.set_max_width(360.0);
    ui.strong(field.label());
    if let Some(text) = field.property().and_then(Property::tool_tip) {
        ui.label(text);
    }
    let meta = field.meta();
    match (meta.get("clamp_min"), meta.get("clamp_max")) {
        (Some(min), Some(max)) => _ = ui.label(format!("From {min} to {max}.")),
        (Some(min), None) => _ = ui.label(format!("At least {min}.")),
        (None, Some(max)) => _ = ui.label(format!("At most {max}.")),
        (None, None) => {}
    }
    if let Some(condition) = meta.text("edit_condition") {
        ui.label(format!("Editable while {condition}."));
    }
    ui.label(RichText::new(format!("{}: {}", field.path(), field.ty())).monospace().weak());
}
