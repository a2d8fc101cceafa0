//! Walking the categories and fields, and deciding what is unfolded.

use egui::{Id, Rangef, RichText, Ui};
use uobject::edit::{Category, Field};
use uobject::prelude::*;
use uobject::reflect::Kind;

use super::DetailsPanel;
use super::search::Search;
use crate::controls::components;
use crate::icons::Icon;
use crate::requests::Action;
use crate::shown::Shown;

/// Containers with more elements than this start folded.
const FEW: usize = 8;
/// Of a container with more elements than this, only those on screen are drawn.
pub(super) const LONG: usize = 50;

/// Where an element is in its container.
pub(crate) struct ElementPosition<'a> {
    pub(crate) list: Id,
    pub(crate) container: &'a Shown,
    pub(crate) index: usize,
    pub(crate) len: usize,
}

impl ElementPosition<'_> {
    pub(super) fn is_long(&self) -> bool {
        self.len > LONG
    }
}

pub(super) struct Row<'a> {
    pub(super) id: Id,
    pub(super) shown: &'a Shown,
    /// The key of a map's entry, which is edited where other rows have their name.
    pub(super) key: Option<&'a Shown>,
    pub(super) place: Option<ElementPosition<'a>>,
    /// `None` if there is nothing below it.
    pub(super) is_open: Option<bool>,
}

impl<'a> Row<'a> {
    pub(super) fn new(id: Id, shown: &'a Shown) -> Self {
        Self { id, shown, key: None, place: None, is_open: None }
    }

    pub(super) fn is_in_set(&self) -> bool {
        self.place.as_ref().is_some_and(|it| matches!(it.container.first.ty().kind(), Kind::Set(_)))
    }
}

/// One frame's walk.
pub(super) struct Tree<'a> {
    pub(super) panel: &'a mut DetailsPanel,
    pub(super) heap: &'a mut Heap,
    /// Stands for the selection in the ids of widgets.
    pub(super) subject: Id,
    pub(super) search: Search,
    pub(super) span: Rangef,
    pub(super) depth: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn new(
        panel: &'a mut DetailsPanel,
        heap: &'a mut Heap,
        subject: Id,
        ui: &Ui,
    ) -> Self {
        let (search, span) =
            (Search::new(&panel.search), ui.available_rect_before_wrap().x_range());
        Self { panel, heap, subject, search, span, depth: 0 }
    }

    pub(super) fn title(&mut self, ui: &mut Ui, shown: &Shown) {
        let (field, id) = (&shown.first, Id::unique("title"));
        let name = match shown.all().count() {
            1 if field.is_object() => self.heap.name_of(field.object()).to_string(),
            1 => field.label(),
            count => format!("{count} objects"),
        };
        let type_of = |field: &Field| Shown::one(field.clone()).innermost(self.heap).first.ty();
        let body = type_of(field).as_struct().filter(|_| !shown.differs_in(type_of));
        let name_and_type = |ui: &mut Ui| {
            ui.label(RichText::new(name).heading().strong());
            if let Some(body) = body {
                let label = ui.weak(body.display_name());
                body.tool_tip().map(|tool_tip| label.on_hover_text(tool_tip));
            }
        };
        let sides = egui::Sides::new().height(26.0).shrink_left().truncate();
        let (_, menu) =
            sides.show(ui, name_and_type, |ui| Icon::Menu.button(ui, "Actions for the selection"));
        egui::Popup::menu(&menu).show(|ui| self.menu(ui, &Row::new(id, shown), true));
        self.panel.requests.show_failure(ui, id);
    }

    pub(super) fn root(&mut self, ui: &mut Ui, shown: &Shown) {
        let (id, top, body) = (Id::unique("root"), ui.cursor().top(), shown.innermost(self.heap));
        if body.first.is_object() {
            self.categories(ui, id, &body, &body.first.categories(self.heap));
        } else {
            self.nested(false, |tree| tree.below(ui, id, &body));
        }
        if ui.cursor().top() == top {
            ui.weak(if self.search.is_active() {
                "Nothing matches."
            } else {
                "There is nothing to edit."
            });
        }
    }

    /// Runs `draw` one level in. Below a row that matches the search, everything is shown.
    fn nested(&mut self, is_match: bool, draw: impl FnOnce(&mut Self)) {
        let search = is_match.then(|| std::mem::take(&mut self.search));
        self.depth += 1;
        draw(self);
        self.depth -= 1;
        self.search = search.unwrap_or_else(|| std::mem::take(&mut self.search));
    }

    /// A heading that folds. A search unfolds it without changing what is remembered.
    fn section(
        &mut self,
        ui: &mut Ui,
        id: Id,
        name: &str,
        starts_open: bool,
        is_major: bool,
    ) -> bool {
        let is_open = *self.panel.is_open.entry(id).or_insert(starts_open);
        let is_shown_open = is_open || self.search.is_active();
        if self.heading(ui, id, name, is_shown_open, is_major) {
            self.panel.is_open.insert(id, !is_open);
        }
        is_shown_open
    }

    fn categories(&mut self, ui: &mut Ui, parent: Id, object: &Shown, categories: &[Category]) {
        for category in categories {
            let (id, is_major) = (parent.with(("category", &category.name)), self.depth == 0);
            if !self.has_rows(object, category)
                || !self.search.finds_in_category(self.heap, category)
                || !self.section(ui, id, &category.name, true, is_major)
            {
                continue;
            }
            self.nested(self.search.matches(&category.name), |tree| {
                tree.fields(ui, id, object, &category.fields);
                tree.buttons(ui, id, object, category.buttons.clone());
                tree.categories(ui, id, object, &category.categories);
            });
        }
    }

    /// With several objects, a category may have nothing that all of them share.
    fn has_rows(&self, object: &Shown, category: &Category) -> bool {
        category.fields.iter().any(|field| object.below(self.heap, field.clone()).is_some())
            || category.buttons.iter().any(|function| self.all_have(object, function))
            || category.categories.iter().any(|inner| self.has_rows(object, inner))
    }

    fn all_have(&self, object: &Shown, function: &Function) -> bool {
        let class_of = |field: &Field| self.heap.get_class(field.object());
        object
            .all()
            .all(|field| class_of(field).is_some_and(|it| it.function(function.name()).is_some()))
    }

    fn fields(&mut self, ui: &mut Ui, parent: Id, owner: &Shown, fields: &[Field]) {
        let found = fields.iter().filter(|field| self.search.finds_in(self.heap, field));
        let (advanced, plain): (Vec<_>, Vec<_>) = found
            .filter_map(|field| owner.below(self.heap, field.clone()))
            .partition(|shown| shown.first.is_advanced());
        let draw = |tree: &mut Self, ui: &mut Ui, all: &[Shown]| {
            for shown in all {
                let id =
                    parent.with(shown.first.path().segments().last().map(|it| format!("{it:?}")));
                tree.node(ui, Row::new(id, shown), true);
            }
        };
        draw(self, ui, &plain);
        if !advanced.is_empty()
            && self.section(ui, parent.with("advanced"), "Advanced", false, false)
        {
            self.nested(false, |tree| draw(tree, ui, &advanced));
        }
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        parent: Id,
        object: &Shown,
        mut functions: Vec<&'static Function>,
    ) {
        functions.retain(|it| self.search.matches(&it.display_name()) && self.all_have(object, it));
        if functions.is_empty() {
            return;
        }
        let id = parent.with("buttons");
        self.wide_row(ui, id, |tree, ui| {
            for function in functions {
                let mut button = ui.button(function.display_name());
                if let Some(tool_tip) = function.tool_tip() {
                    button = button.on_hover_text(tool_tip);
                }
                if button.clicked() {
                    tree.panel.requests.push(id, object, Action::Call(function));
                }
            }
        });
    }

    /// A row and, if it is unfolded, the rows below it.
    pub(super) fn node(&mut self, ui: &mut Ui, mut row: Row<'_>, may_start_open: bool) {
        let (id, body) = (row.id, row.shown.innermost(self.heap));
        let is_match = self.search.matches_field(&row.shown.first);
        let long_list =
            row.place.as_ref().filter(|place| place.is_long()).map(|it| (it.list, it.index));
        if self.can_unfold(&body) {
            let is_open = match long_list {
                Some((list, index)) => {
                    self.panel.open_elements.get(&list).is_some_and(|it| it.contains(&index))
                }
                None => {
                    let starts_open = may_start_open && self.starts_open(&body);
                    *self.panel.is_open.entry(id).or_insert(starts_open) || !is_match
                }
            };
            row.is_open = Some(is_open);
        }
        if let Some(is_open) = self.row(ui, &row) {
            match long_list {
                Some((list, index)) => {
                    let open = self.panel.open_elements.entry(list).or_default();
                    _ = if is_open { open.insert(index) } else { open.remove(&index) };
                }
                None => _ = self.panel.is_open.insert(id, is_open),
            }
            ui.ctx().request_repaint();
        }
        if row.is_open == Some(true) {
            self.nested(is_match, |tree| tree.below(ui, id, &body));
        }
    }

    fn can_unfold(&self, body: &Shown) -> bool {
        let field = &body.first;
        !self.panel.custom.has(field.ty())
            && match body.count(self.heap) {
                Some(count) => count > 0,
                None => !body.children(self.heap).is_empty() || !self.buttons_of(field).is_empty(),
            }
    }

    fn starts_open(&self, body: &Shown) -> bool {
        self.depth < 6
            && body.count(self.heap).is_none_or(|count| count <= FEW)
            && components(self.heap, body).is_none()
    }

    fn buttons_of(&self, object: &Field) -> Vec<&'static Function> {
        let (mut pending, mut buttons) = (object.categories(self.heap), Vec::new());
        while let Some(category) = pending.pop() {
            buttons.splice(..0, category.buttons);
            pending.extend(category.categories);
        }
        buttons
    }

    /// The rows inside a struct, an inline object, a variant or a container.
    fn below(&mut self, ui: &mut Ui, id: Id, body: &Shown) {
        match (body.count(self.heap), body.first.ty().kind()) {
            (Some(_), Kind::Map(_) | Kind::Set(_)) => self.entries(ui, id, body),
            (Some(len), _) => self.each_element(ui, id, len, |tree, ui, index| {
                let element = body.first.element(tree.heap, index);
                let Some(element) = element.and_then(|it| body.below(tree.heap, it)) else {
                    return;
                };
                let place = ElementPosition { list: id, container: body, index, len };
                tree.element(ui, place, &element, None);
            }),
            (None, _) => {
                self.fields(ui, id, body, &body.first.children(self.heap));
                self.buttons(ui, id, body, self.buttons_of(&body.first));
            }
        }
    }

    pub(super) fn element(
        &mut self,
        ui: &mut Ui,
        place: ElementPosition<'_>,
        shown: &Shown,
        key: Option<&Shown>,
    ) {
        if place.is_long() || self.search.finds_in(self.heap, &shown.first) {
            let (id, may_start_open) = (place.list.with(place.index), place.len <= FEW);
            self.node(ui, Row { place: Some(place), key, ..Row::new(id, shown) }, may_start_open);
        }
    }
}
