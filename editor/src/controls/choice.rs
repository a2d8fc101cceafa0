//! A drop-down list that stays quick and searchable however long it is.

use std::sync::Arc;

use egui::{Atom, Button, Popup, PopupCloseBehavior, Response, ScrollArea, TextEdit, Ui, vec2};

use crate::icons::Icon;

/// Longer lists get a search box.
const SHORT_LIST: usize = 10;
const MAX_WIDTH: f32 = 320.0;

#[derive(Clone)]
pub(crate) struct Choice<T> {
    label: String,
    /// `None` for a heading in a tree.
    value: Option<T>,
    tool_tip: Option<&'static str>,
    depth: usize,
    is_current: bool,
}

impl<T> Choice<T> {
    pub(crate) fn new(label: impl Into<String>, value: T) -> Self {
        Self { value: Some(value), ..Self::heading(label) }
    }

    pub(crate) fn heading(label: impl Into<String>) -> Self {
        Self { label: label.into(), value: None, tool_tip: None, depth: 0, is_current: false }
    }

    pub(crate) fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }

    pub(crate) fn tool_tip(self, tool_tip: Option<&'static str>) -> Self {
        Self { tool_tip, ..self }
    }

    pub(crate) fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }
}

/// What an open list keeps between frames.
#[derive(Clone)]
struct Opened<T> {
    choices: Arc<[Choice<T>]>,
    search: String,
}

pub(crate) fn button(ui: &mut Ui, name: &str, current: &str) -> Response {
    let size = vec2(ui.available_width().min(MAX_WIDTH), ui.spacing().interact_size.y);
    let button = Button::new((current, Atom::grow(), "    ")).truncate().min_size(size);
    let response = ui.add(button).accessible_name(name);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(current));
    let color = ui.style().interact(&response).fg_stroke.color;
    Icon::Open.paint(ui.painter(), response.rect.right_center() - vec2(10.0, 0.0), color);
    response
}

/// A button that shows `current`, and opens a list. Returns what was picked in this frame.
pub(crate) fn choose<T: Clone + Send + Sync + 'static>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    choices: impl FnOnce() -> Vec<Choice<T>>,
) -> Option<T> {
    popup(&button(ui, name, current), choices)
}

/// The list under `button`. `choices` runs once, when it opens.
pub(super) fn popup<T: Clone + Send + Sync + 'static>(
    button: &Response,
    choices: impl FnOnce() -> Vec<Choice<T>>,
) -> Option<T> {
    let kept = button.ctx.data_mut(|data| {
        let kept = data.get_temp::<Opened<T>>(button.id);
        data.remove::<Opened<T>>(button.id);
        kept
    });
    let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.show(|ui| {
        let is_new = kept.is_none();
        let mut opened =
            kept.unwrap_or_else(|| Opened { choices: choices().into(), search: String::new() });
        ui.set_width(button.rect.width().max(220.0) - 12.0);
        if opened.choices.len() > SHORT_LIST {
            let search = TextEdit::singleline(&mut opened.search).hint_text("Search");
            let search = ui
                .add(search.desired_width(f32::INFINITY).margin(4))
                .accessible_name("Search choices");
            if is_new || ui.is_sizing_pass() || ui.memory(|memory| memory.focused().is_none()) {
                search.request_focus();
            }
        }
        let picked = list(ui, &opened);
        ui.data_mut(|data| data.insert_temp(button.id, opened));
        picked.inspect(|_| ui.close())
    });
    shown?.inner
}

fn list<T: Clone>(ui: &mut Ui, opened: &Opened<T>) -> Option<T> {
    let search = opened.search.to_lowercase();
    let matches =
        |choice: &&Choice<T>| search.is_empty() || choice.label.to_lowercase().contains(&search);
    let found: Vec<_> = opened.choices.iter().filter(matches).collect();
    if found.is_empty() {
        ui.weak("Nothing to choose");
    }
    let (height, mut picked) = (ui.spacing().interact_size.y, None);
    let all = (height + ui.spacing().item_spacing.y) * found.len() as f32;
    let area = ScrollArea::vertical().max_height(320.0).min_scrolled_height(all.min(320.0));
    area.show_rows(ui, height, found.len(), |ui, rows| {
        for choice in &found[rows] {
            let label = format!("{}{}", "     ".repeat(choice.depth), choice.label);
            let button = Button::selectable(choice.is_current, label).truncate();
            let mut response =
                ui.add_enabled(choice.value.is_some(), button).accessible_name(&choice.label);
            if let Some(tool_tip) = choice.tool_tip {
                response = response.on_hover_text(tool_tip);
            }
            if response.clicked() {
                picked = choice.value.clone();
            }
        }
    });
    picked
}
